import re
from itertools import takewhile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies.teaching.lesson import DIFFERS, outcome
from cycleswap_gui.ui.lessons.ring import pointed
from cycleswap_gui.workspace import replace_at


def start(app, name):
    app.start_lesson(name)
    return lessons.shipped(name), app.window.guide.panel


@pytest.mark.slow
@pytest.mark.parametrize("name", lessons.SHIPPED)
def test_every_step_of_every_lesson_at_a_desk_with_another_seed(app, name):
    w = catalog.card(lessons.shipped(name).dataset).preset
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
        assert app.view.isVisible() == bool(step.view), "no unrelated view stands beside a question"
        if step.choices:
            assert not panel.explanation.text()
            app.click(step.choices[0].text, panel)
            app.click("submit_my_answer")
            marked = [option.label.text().startswith("✓") for option in panel.options]
            assert sum(marked) == 1, step.title
            assert app.w.answers[-1].right is marked[0]
        elif step.question:
            app.type("your_answer", "I think so.")
            if step.waits:
                app.click("check_my_answer")
            assert app.w.answers[-1].answer == "I think so."
        assert not panel.notice.isVisible(), panel.notice.label.text()
        result = app.window.guide.scene.result
        assert "{" not in panel.explanation.text() + result.headline
        assert panel.explanation.text() or not (step.explain or step.choices)
        if step.narrows and result.named:
            assert app.headline == result.headline and [card.figure for card in app.cards] == [result.figure]
        elif step.view:
            assert app.headline == app.view.panel.headline, step.title
        if step.view:
            assert app.notice == app.view.panel.warning and all(card.isVisible() for card in app.cards)
        assert not step.point or pointed(app.view, step.point).isVisible(), step.title
        app.click(panel.next.text())
    assert not panel.isVisible()
    assert len(app.w.answers) == sum(bool(step.question) for step in lesson.steps)
    assert replace_at(app.w, "answers", ()) == w


def test_the_right_answer_follows_the_results(app):
    _, panel = start(app, "core")
    app.pick("step", "6 of 15: Sentiment or flags?")
    app.press(Qt.Key.Key_PageDown)
    assert [option.label.text() for option in panel.options] == ["Sentiment", "✓ Keyword flags"]
    assert "$88.7" in app.headline and "$59.7" in app.headline and len(app.cards) == 1
    app.click_bar("+ Keyword flags")
    app.pick("learner", "Always the mean")
    assert [option.label.text() for option in panel.options] == ["✓ Sentiment", "Keyword flags"]
    app.click("remove")
    assert "no model called “+ Keyword flags”" in panel.notice.label.text()
    app.click("reset", panel)
    app.press(Qt.Key.Key_PageUp)
    assert panel.heading.text() == "Sentiment and flags"


def test_a_lesson_never_touches_the_students_own_work(app, tmp_path):
    QTest.keyClick(app.find("noise_in_prices"), Qt.Key.Key_End)
    mine = app.w
    _, panel = start(app, "quiz")
    assert app.w.source.rules == ()
    app.click("bag_of_words", panel)
    app.click("submit_my_answer")
    app.menu("File", "Save")
    app.choose_file(tmp_path / "mine")
    saved = workspace_file.load(tmp_path / "mine.cycleswap")
    assert [(answer.answer, answer.right) for answer in saved.answers] == [("Bag of words", True)]
    assert replace_at(saved, "answers", ()) == mine
    app.click("leave", panel)
    assert app.w == saved and not app.window.isWindowModified()
    app.undo()
    assert panel.isVisible() and panel.verdict.text() == "Correct."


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


@pytest.mark.slow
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
        ('holds = "{rule noise}"', "is not a condition"),
        ('view = "Data/Table"\ncontrols = ["a", "b", "c"]', "length <= 2"),
        ('view = "Data/Table"\nbars = [{label = "a", value = "3"}]', "the bar “a”"),
        ('dataset = "cars"', "no built-in data set called “cars”"),
        ('select = "Best"', "no model called “Best”"),
        ('explain = "{rmse Baseline}"', "{rmse Baseline} is not a live result"),
        ('explain = "{bar Baseline}"', "needs the step to have a view"),
        ('question = "?"\nchoices = [{text = "a"}]', "one that can be correct"),
        ('question = "?"\nchoices = [{text = "a", right = "1 <"}]', "is not a condition"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(app, tmp_path, line, named):
    path = tmp_path / "bad.toml"
    path.write_text(f'title = "T"\n[[step]]\ntitle = "A"\n[[step]]\ntitle = "B"\n{line}\n')
    app.menu("Lessons", "Open a lesson file…")
    app.choose_file(path)
    assert named in app.window.banner.label.text()
    assert app.w == catalog.lecture()


def test_coming_back_to_an_exercise_brings_its_work_back(app):
    start(app, "exercises")
    app.click("new_flag")
    app.type("words_of_flag_1", "warranty")
    for key in (Qt.Key.Key_PageDown, Qt.Key.Key_PageDown, Qt.Key.Key_PageUp):
        app.press(key)
    assert app.find("words_of_flag_1").text() == "warranty"


def test_answers_stay_in_the_document_on_another_data_set(app):
    _, panel = start(app, "quiz")
    app.click("bag_of_words", panel)
    app.click("submit_my_answer")
    app.menu("File", "Built-in data", catalog.card("trap").title)
    assert len(app.w.answers) == 1 and app.w.source.dataset == "trap" and not app.question


def choose(app, text):
    app.click(text, app.window.guide.panel)
    app.click("submit_my_answer")


def at(app, name, title):
    lesson, panel = start(app, name)
    app.window.guide.go([step.title for step in lesson.steps].index(title))
    app.settle()
    return panel


@pytest.mark.parametrize("again", ["Answer again", "Undo"])
@pytest.mark.parametrize(
    ("first", "kept"), [("Word pairs", ("Word pairs", False, False)), ("", ("", False, True))]
)
def test_the_first_answer_counts_and_a_revealed_one_is_recorded_as_revealed(app, first, kept, again):
    _, panel = start(app, "quiz")
    choose(app, first) if first else app.click("reveal")
    app.undo() if again == "Undo" else app.click(again)
    choose(app, "Bag of words")
    assert [(each.answer, each.right, each.revealed) for each in app.w.answers] == [kept]
    assert (
        panel.verdict.text().startswith("Correct.")
        and ("first answer" if first else "revealed") in panel.verdict.text()
    )


def test_words_written_after_the_explanation_are_recorded_as_revealed(app):
    start(app, "exercises")
    app.type("your_answer", "Shops")
    app.click("check_my_answer")
    assert not app.w.answers[0].revealed
    app.type("your_answer", "A proxy for the seller")
    assert app.w.answers[0].revealed


def test_a_quiz_ends_with_a_score_and_a_review(app):
    lesson, panel = start(app, "quiz")
    choose(app, "Bag of words")
    app.click("next")
    choose(app, "Nothing: 0.89 is high")
    app.click("next")
    app.click("reveal")
    app.pick("step", f"11 of 11: {lesson.steps[-1].title}")
    assert panel.verdict.text() == "Your score is 1 of 10." and panel.review.isVisible()
    rows = panel.review.figure.rows
    assert [row[2] for row in rows[:4]] == [
        "✓ right",
        "✗ Nothing: 0.89 is high",
        "✗ revealed",
        "not answered",
    ]
    assert rows[1][1] == "The R² with no text, on the same test rows" and rows[3][1] == "–", (
        "it gives no answer away"
    )
    grid = panel.review.drawer
    QTest.mouseClick(
        grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(grid.model().index(1, 0)).center()
    )
    app.qtbot.waitUntil(lambda: panel.verdict.text() == "Incorrect.")


def test_a_chosen_seed_goes_to_every_data_set_and_an_unchosen_one_does_not():
    lesson = lessons.shipped("sentiment")
    seeds = [
        lessons.workspace_for(lesson, lesson.steps[0], now).source.seed
        for now in (replace_at(catalog.lecture(), "source.seed", 101), catalog.lecture())
    ]
    assert seeds == [101, catalog.card("hotels").preset.source.seed]


def test_the_answer_is_revealed_beside_its_own_chart_and_stays_revealed(app):
    panel = at(app, "core", "Sentiment or flags?")
    app.go("Lexicon", "Word list")
    app.press(Qt.Key.Key_PageDown)
    assert app.view.id == "models/compare" and app.headline.startswith("Keyword flags")
    app.press(Qt.Key.Key_PageDown)
    app.press(Qt.Key.Key_PageUp)
    assert app.headline.startswith("Keyword flags")
    app.click("show_the_whole_view", panel)
    assert len(app.cards) > 1 and "$59.7" in panel.explanation.text()


def test_a_changed_rule_is_not_reset_silently(app):
    _, panel = start(app, "core")
    QTest.keyClick(app.find("noise_in_prices"), Qt.Key.Key_End)
    rules = app.w.source.rules
    app.press(Qt.Key.Key_PageDown)
    assert "rules that you changed" in panel.notice.label.text() and rules != app.w.source.rules
    app.click("use_my_rules")
    assert app.w.source.rules == rules and not panel.notice.isVisible()


@pytest.mark.parametrize(("shops", "said"), [(0.3, True), (0.0, False)])
def test_an_explanation_is_withdrawn_when_the_data_no_longer_bears_it_out(shops, said):
    result = result_of("core", "Are long texts worth more?", shop_share=shops)
    assert ("Shops write more" in result.explanation, result.explanation == DIFFERS) == (said, not said)


def result_of(name, title, **rules):
    lesson = lessons.shipped(name)
    (step,) = (step for step in lesson.steps if title in (step.title, step.id))
    return outcome(
        step, replace_at(lessons.workspace_for(lesson, step), "source.rules", tuple(rules.items())), silent
    )


def test_the_core_lesson_has_one_baseline_and_explains_its_terms_before_it_asks():
    lesson = lessons.shipped("core")
    before = list(takewhile(lambda step: not step.question, lesson.steps))
    results = [result_of("core", step.title) for step in before]
    said = " ".join(
        [*(step.text for step in before), *(each.headline + each.explanation for each in results)]
    )
    assert re.findall(r"\$[\d.]*\d", said) == ["$93.2"] and "VADER" in said and "keyword flag" in said
    assert all(each.named for each, step in zip(results, before, strict=True) if step.view)
    bars = result_of("core", "Lexicon mismatch").figure.bars
    assert [bar.text for bar in bars] == ["0.52", "0.54", "0.30", "0.30", "0.67", "0.34"], "on one scale"


def test_the_audit_shows_who_is_shortlisted():
    biased, fair = (result_of("applications", "Audit by group", bias=bias) for bias in (5.0, 0.0))
    (men, women), (fair_men, fair_women) = (
        [bar.value for bar in each.figure.bars] for each in (biased, fair)
    )
    assert men > 1.5 * women and abs(fair_men - fair_women) < 5 and abs(men + women - 40) < 1
    assert (biased.right, fair.right) == ((True, False, False), (False, False, True))


def test_tuning_has_a_u_and_breaking_the_rules_a_wide_gap():
    errors = result_of("extensions", "Choosing alpha").figure.series[0].y
    assert min(errors[0], errors[-1]) > 2 * errors.min()
    _, tested, real = result_of("checklist", "Is it learned from training rows?").figure.bars
    assert real.value - tested.value > 20


def test_the_hotel_lessons_hard_cases_are_about_hotels():
    sentences = " ".join(row[0] for row in result_of("sentiment", "Hard cases").figure.rows)
    assert "room" in sentences and not re.search("brake|saddle|bike|gear", sentences)


def test_a_lessons_own_bars_keep_a_leaks_mark():
    bars = '[{label = "Archive", value = "{score Archived text}", tone = "honest"}]'
    lesson = lessons.parse(
        f'title = "T"\n[[step]]\ntitle = "S"\nview = "Data/Table"\nbars = {bars}'.encode(), ""
    )
    (bar,) = outcome(lesson.steps[0], catalog.lecture(), silent).figure.bars
    assert (bar.label, bar.tone) == ("Archive (leaks)", "leak")
