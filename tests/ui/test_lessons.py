import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.ui.lessons.ring import pointed
from cycleswap_gui.workspace import replace_at


def start(app, name):
    lesson = lessons.shipped(name)
    app.menu("Lessons", f"{lesson.title} ({lesson.minutes} min)")
    return lesson, app.window.guide.panel


@pytest.mark.parametrize("other_seed", [False, True])
@pytest.mark.parametrize("name", lessons.SHIPPED)
def test_every_step_of_every_lesson(app, name, other_seed):
    w = catalog.card(lessons.shipped(name).dataset).preset
    if other_seed:
        w = replace_at(replace_at(w, "source.seed", 2027), "source.rows", min(w.source.rows, 3000))
    app.set(w)
    lesson, panel = start(app, name)
    for step in lesson.steps:
        assert panel.heading.text() == step.title
        assert not step.view or app.view.id == step.view_id
        assert step.dataset or app.w.source.seed == w.source.seed
        if step.covered:
            assert app.headline == "What do you predict?"
            assert not any(part.isVisible() for part in (*app.cards, app.view.side))
        if step.choices:
            assert not panel.explanation.text()
            app.click(step.choices[0].text, panel)
            app.click("Commit to my answer")
            marked = [option.label.text().startswith("✓") for option in panel.options]
            assert sum(marked) == 1, step.title
            assert app.w.answers[-1].right is marked[0]
        elif step.question:
            app.type("Your answer", "I think so.")
            if step.explain:
                app.click("Check my answer")
            assert app.w.answers[-1].answer == "I think so."
        assert not panel.notice.isVisible(), panel.notice.label.text()
        assert app.notice == app.view.panel.warning, step.title
        assert app.headline == app.view.panel.headline
        assert all(card.isVisible() for card in app.cards)
        assert bool(panel.explanation.text()) == bool(step.explain or step.choices)
        assert "{" not in panel.explanation.text()
        assert not step.point or pointed(app.view, step.point).isVisible(), step.title
        app.click(panel.next.text())
    assert not panel.isVisible()
    assert len(app.w.answers) == sum(bool(step.question) for step in lesson.steps)
    assert replace_at(app.w, "answers", ()) == w


def test_the_right_answer_follows_the_results(app):
    _, panel = start(app, "core")
    app.pick("Step", "4 of 14: Sentiment or flags?")
    app.press(Qt.Key.Key_PageDown)
    assert [option.label.text() for option in panel.options] == ["Sentiment", "✓ Keyword flags"]
    assert "like new" not in str(app.rows(2)), "that would answer a later question"
    assert "$88.7" in panel.explanation.text() and "$59.7" in panel.explanation.text()
    assert app.w.answers == (), "a lecturer's reveal is nobody's answer"
    app.click_bar("+ Keyword flags")
    app.pick("Learner", "Always the mean")
    assert [option.label.text() for option in panel.options] == ["✓ Sentiment", "Keyword flags"]
    app.click("Remove")
    assert "no model called “+ Keyword flags”" in panel.notice.label.text()
    app.click("Reset", panel)
    app.press(Qt.Key.Key_PageUp)
    assert panel.heading.text() == "Start with a baseline"


def test_a_lesson_never_touches_the_students_own_work(app, tmp_path):
    QTest.keyClick(app.find("Noise in prices"), Qt.Key.Key_End)
    mine = app.w
    _, panel = start(app, "quiz")
    assert app.w.source.rules == ()
    app.click("Bag of words", panel)
    app.click("Commit to my answer")
    app.menu("File", "Save")
    app.choose_file(tmp_path / "mine")
    saved = workspace_file.load(tmp_path / "mine.cycleswap")
    assert [(answer.answer, answer.right) for answer in saved.answers] == [("Bag of words", True)]
    assert replace_at(saved, "answers", ()) == mine
    app.click("Leave", panel)
    assert app.w == saved and not app.window.isWindowModified()
    app.undo()
    assert panel.isVisible() and panel.verdict.text() == "Right."


def test_the_first_start_offers_the_core_lesson_without_blocking(app):
    app.window.guide.offer()
    assert app.window.banner.isVisible() and len(app.rows(0)) == 600
    app.click("Start the lesson")
    assert app.window.guide.panel.heading.text() == "The job"
    assert not app.window.banner.isVisible()


def test_a_lecturers_own_lesson_opens_and_its_text_stays_text(app, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        'title = "Mine"\n[[step]]\ntitle = "<b>One</b>"\nview = "Models/Compare"\n'
        'point = "Nowhere"\nexplain = "It is {score Baseline}."',
        encoding="utf-8-sig",
    )
    app.menu("Lessons", "Open a lesson file…")
    app.choose_file(path)
    panel = app.window.guide.panel
    assert (panel.heading.text(), panel.heading.textFormat()) == ("<b>One</b>", Qt.TextFormat.PlainText)
    assert panel.explanation.text() == "It is 93.2."
    app.qtbot.waitUntil(lambda: "points at “Nowhere”" in panel.notice.label.text())


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("view = Models", "line 6"),
        ('veiw = "x"', "unknown field `veiw` - at step 2"),
        ('view = "Models/Bars"', "step 2 (“B”): there is no view “Models/Bars”"),
        ("set.draft.lenght = true", "`lenght`"),
        ("set.draft.alpha = -1", "draft.alpha"),
        ('set.source.rules = [["noise", 9999]]', "“noise” cannot be 9999"),
        ('set.notes = "Hint"', "cannot set the student's notes"),
        ('set.metric = "rsme"', "“rsme” is not one of"),
        ('set.roles.target = "nope"', "step 2 (“B”): The table has no column “nope”"),
        ('dataset = "cars"', "no built-in data set called “cars”"),
        ('select = "Best"', "no model called “Best”"),
        ('explain = "{rmse Baseline}"', "{rmse Baseline} is not a live result"),
        ('explain = "{bar Baseline}"', "needs the step to have a view"),
        ('question = "?"\nchoices = [{text = "a"}]', "one that can be right"),
        ('question = "?"\nchoices = [{text = "a", right = "1 <"}]', "is not a condition"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(app, tmp_path, line, named):
    path = tmp_path / "bad.toml"
    path.write_text(f'title = "T"\n[[step]]\ntitle = "A"\n[[step]]\ntitle = "B"\n{line}\n')
    app.menu("Lessons", "Open a lesson file…")
    app.choose_file(path)
    assert named in app.window.alert.label.text()
    assert app.w == catalog.lecture()


def test_coming_back_to_an_exercise_brings_its_work_back(app):
    start(app, "exercises")
    app.click("New flag")
    app.type("Words of flag 1", "warranty")
    for key in (Qt.Key.Key_PageDown, Qt.Key.Key_PageDown, Qt.Key.Key_PageUp):
        app.press(key)
    assert app.find("Words of flag 1").text() == "warranty"


def test_answers_that_come_along_to_other_data_are_not_counted_as_left_behind(app):
    _, panel = start(app, "quiz")
    app.click("Bag of words", panel)
    app.click("Commit to my answer")
    app.pick("Data set", catalog.card("trap").title)
    assert len(app.w.answers) == 1 and [piece.workspace for piece in app.window.document.state.unsaved] == [
        app.w
    ]
