import json
import os
import random
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from driver import LEFT
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QScrollArea

from cycleswap_gui.content import catalog, lessons, views
from cycleswap_gui.studies.teaching.lesson import DIFFERS
from cycleswap_gui.ui.lessons.ring import controls_of
from cycleswap_gui.ui.shell.app import SIZE
from cycleswap_gui.ui.view import CONTROLS_PX
from cycleswap_gui.ui.widgets.form import Folded

KEY = Qt.Key
SIZES = ((1280, 720), (1024, 768))


def project(app, lesson, title=None):
    lesson = lessons.shipped(lesson) if isinstance(lesson, str) else lesson
    app.press(KEY.Key_F11)
    app.window.showNormal()
    app.window.resize(*SIZES[0])
    app.window.guide.start(lesson, [step.title for step in lesson.steps].index(title) if title else 0)
    app.settle()
    return app.window.teaching.slide


def written(step):
    return lessons.parse(f'title = "T"\n[[step]]\ntitle = "S"\n{step}'.encode(), "mine")


@pytest.mark.slow
@pytest.mark.parametrize("name", lessons.SHIPPED)
def test_no_slide_has_text_that_is_cut_off_or_scrolls(app, name):
    slide = project(app, name)
    unexplained = {"RMSE": "typical", "ridge": "keeps its coefficients small"}
    for step in lessons.shipped(name).steps:
        for asking in [True] * step.waits + [False]:
            for size in SIZES:
                app.window.resize(*size)
                app.settle()
                assert app.window.size().toTuple() == size
                assert (slide.problems(), slide.scene.message, slide.controls.missing) == ([], "", ""), (
                    step.title
                )
                assert slide.headline.font().pixelSize() >= 28 and slide.body.font().pixelSize() >= 20, (
                    step.title
                )
                assert bool(slide.card) == (step.pictured and not (asking and step.covered)), step.title
                assert not slide.card or slide.card.width() > 0.93 * size[0]
            words = " ".join(part.text() for part in (slide.lead, slide.headline, slide.body))
            shown = f"{words} {slide.card.figure.title if slide.card else ''}".lower()
            for term in [term for term in unexplained if term.lower() in shown]:
                assert unexplained.pop(term) in words, f"{step.title} is the first to show {term}"
            result = slide.scene.result
            assert result.explanation != DIFFERS and (result.named or not step.narrows), step.title
            app.press(KEY.Key_PageDown)
    assert app.w.answers == (), "a lecturer's reveal is nobody's answer"


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        (f'text = "{"Many words. " * 600}"', "too long"),
        (f'text = "{"w" * 300}"', "is cut off"),
        (f'question = "Q"\nchoices = [{{text = "{"w" * 200}", right = true}}]', "The choice"),
        (f'view = "Data/Table"\nbars = [{{label = "{"long name " * 20}", value = "{{rows}}"}}]', "long name"),
        (
            f'view = "Lexicon/Try a text"\ncontrols = ["your_text"]\nset.typed.text = "{"Good. " * 200}"',
            "scrolls",
        ),
    ],
    ids=["text", "word", "choice", "bar", "box"],
)
def test_the_measurement_finds_text_that_does_not_fit(app, step, problem):
    assert problem in " ".join(project(app, written(step)).problems())


def test_a_table_wraps_its_long_cells_and_the_measurement_sees_when_it_does_not(app):
    slide = project(app, "core")
    assert slide.card.drawer.wordWrap() and not slide.problems()
    slide.card.drawer.setWordWrap(False)
    assert "is cut off" in slide.problems()[0]


def test_a_question_fills_the_screen_and_its_answer_is_one_figure(app):
    slide = project(app, "core", "Sentiment or flags?")
    assert slide.headline.text() == "Which will reduce the error more?" and slide.card is None
    assert not any(part.isVisible() for part in (app.view, app.window.tabs.bar, app.window.guide.panel))
    QTest.keyClicks(slide, "41\r2")
    QTest.mouseClick(slide.tally, LEFT, pos=slide.tally.rows()[1][0].center())
    assert slide.tally.hands == (41, 3)
    QTest.keyClicks(slide, "23")
    app.press(KEY.Key_PageDown)
    assert slide.headline.text() == "Keyword flags: $93.2 → $59.7. Sentiment: $93.2 → $88.7."
    assert "Keyword flags" in slide.right.text() and "23 of 64 hands" in slide.right.text()
    assert [bar.text for bar in slide.card.figure.bars] == ["93.2", "88.7", "59.7"]
    app.press(KEY.Key_PageDown)
    app.press(KEY.Key_PageUp)
    assert "23 of 64 hands" in slide.right.text()
    app.click("ask_again")
    assert slide.card is None and slide.tally.hands == (41, 23)


def test_page_up_hides_the_answer_before_it_goes_back(app):
    slide = project(app, "core", "Sentiment or flags?")
    app.press(KEY.Key_PageDown)
    assert slide.card
    app.press(KEY.Key_PageUp)
    assert slide.card is None and slide.headline.text() == "Which will reduce the error more?"
    assert not slide.tally.right
    app.press(KEY.Key_PageUp)
    assert slide.scene.session.step.title == "Sentiment and flags"


@pytest.mark.parametrize("key", [KEY.Key_B, KEY.Key_Period])
def test_a_clickers_blank_key_blanks_the_screen_and_is_never_a_vote(app, key):
    slide = project(app, "core", "Sentiment or flags?")
    blank = app.window.teaching.slide_show.blank
    for way_back in (key, KEY.Key_PageDown, KEY.Key_PageUp):
        app.press(key)
        picture = app.window.grab().toImage()
        assert {picture.pixelColor(*at).name() for at in ((0, 0), (640, 360), (1279, 719))} == {"#000000"}
        app.press(KEY.Key_5)
        app.press(way_back)
        assert not blank.isVisible() and slide.tally.hands == (0, 0)
        assert slide.headline.text() == "Which will reduce the error more?"
    app.press(key)
    app.press(KEY.Key_Escape)
    app.press(key)
    assert not blank.isVisible(), "outside slides, the key does nothing"


def test_a_b_in_a_slides_text_box_is_a_letter(app):
    slide = project(app, "core", "Flags count mentions")
    app.type("your_text", "a bit of rust.")
    assert app.w.typed.text == "a bit of rust." and not app.window.teaching.slide_show.blank.isVisible()
    assert len(app.find("your_text", slide).extraSelections()) > 0, "its words have their highlights"


def test_the_step_on_rewriting_shows_a_rewritten_text(app):
    slide = project(app, "core", "Rewriting changes only the prediction")
    assert "Amazing, you will love it!" in slide.card.drawer.toPlainText() and "+$56" in slide.headline.text()


def test_the_lessons_menu_is_short_and_is_offered_once(app):
    def buttons():
        return [
            button for button in app.window.findChildren(QPushButton) if button.menu() and button.isVisible()
        ]

    assert not buttons()
    app.menu("Lessons")
    menu = QApplication.activePopupWidget()
    assert len([entry for entry in menu.actions() if entry.isVisible() and not entry.isSeparator()]) == 7
    QTest.keyClick(menu, KEY.Key_Escape)
    QTest.keyClick(app.window.menuBar(), KEY.Key_Escape)
    project(app, "core")
    assert len(buttons()) == 1 and not app.window.menuBar().isVisible()
    app.press(KEY.Key_F9)
    assert len(buttons()) == 1


def test_a_step_with_no_word_on_slides_gets_the_chart_that_it_quotes_and_the_control_that_it_points_at(app):
    step = (
        'view = "Lexicon/Fit to this data"\npoint = "Also compare groups of"\nexplain = "Shops: {bar shop}."'
    )
    slide = project(app, written(step))
    assert slide.card.figure.id == "groups" and app.find("also_compare_groups_of", slide)


def test_no_order_of_keys_loses_the_lesson_or_changes_a_first_answer(app):
    keys = (KEY.Key_F9, KEY.Key_PageDown, KEY.Key_PageDown, KEY.Key_PageUp, KEY.Key_1)
    guide, history, first = app.window.guide, app.window.document.history, {}
    acts = [
        *(partial(app.press, key) for key in keys),
        lambda: guide.project(not guide.projected),
        lambda: (
            guide.reveal(rng.choice(guide.session.step.choices).id) if guide.session.step.choices else None
        ),
        lambda: history.undo() if history.index() > 1 else None,
        guide.ask_again,
    ]
    rng = random.Random(0)
    guide.start(lessons.shipped("quiz"))
    for _ in range(150):
        rng.choice(acts)()
        app.settle()
        assert app.window.teaching.slide.isVisible() + guide.panel.isVisible() + bool(guide.away) == 1
        assert all(first.setdefault(each.step, each) == each for each in app.w.answers)
    assert len(first) > 2


@pytest.mark.slow
def test_every_control_on_screen_has_a_definition_for_slides(app):
    for id in views.IDS:
        view = app.window.go(id)
        app.settle()
        defined = {found.name.id for form in (view.controls, view.top) for found in form.definitions()}
        switches = [folded.switch for folded in view.findChildren(Folded)]
        shown = [control for control in controls_of(view) if control.isVisible() and control not in switches]
        assert {control.property("id") for control in shown} - {""} <= defined, id


def test_a_steps_controls_work_on_its_slide(app):
    slide = project(
        app, written('view = "Lexicon/Try a text"\nfigure = "sentences"\ncontrols = ["Your text", "Seed"]')
    )
    app.type("your_text", "Awful. A bell.")
    app.enter("seed", 5)
    assert [row[1] for row in slide.card.figure.rows] == ["Awful.", "A bell."] and app.w.source.seed == 5
    app.window.guide.start(written('view = "Data/Table"\ncontrols = ["Nowhere"]'))
    app.settle()
    assert "“Nowhere” is not in this view" in slide.hint.text()


@pytest.mark.slow
@pytest.mark.parametrize("key", [KEY.Key_F9, KEY.Key_PageDown, KEY.Key_PageUp])
@pytest.mark.parametrize("other_data", [False, True])
def test_one_key_leaves_for_the_full_app_and_returns_to_the_slide_as_it_was(app, key, other_data):
    slide = project(app, "core", "Sentiment or flags?")
    QTest.keyClicks(slide, "7")
    app.press(KEY.Key_PageDown)
    w, words = app.w, (slide.headline.text(), slide.right.text(), slide.card.geometry())
    app.press(KEY.Key_F9)
    assert app.view.side.isVisible() and not slide.isVisible() and not app.window.guide.panel.isVisible()
    app.go("Data", "Table")
    if other_data:
        app.pick("data_set", catalog.card("trap").title)
    app.enter("seed", 5)
    app.press(key)
    assert slide.isVisible() and app.w == w
    assert (slide.headline.text(), slide.right.text(), slide.card.geometry()) == words
    app.click("use_them")
    app.press(KEY.Key_PageDown)
    assert app.w.source.seed == 5 and not app.window.isWindowModified()


def test_the_views_keep_no_size_of_a_slide(app):
    project(app, "core")
    app.window.look.toggle_dark()
    app.window.teaching.end_show()
    app.settle()
    assert app.view.side.width() == CONTROLS_PX


@pytest.mark.slow
def test_the_full_app_fits_the_projector_in_the_middle_of_a_lesson(app):
    project(app, "core")
    app.press(KEY.Key_F9)
    for name in views.IDS:
        view = app.window.go(name)
        app.settle()
        assert app.window.size().toTuple() == SIZES[0], name
        assert not any(area.horizontalScrollBar().maximum() for area in view.findChildren(QScrollArea)), name
        assert view.headline.height() >= view.headline.heightForWidth(view.headline.width()), name


def test_a_projected_quiz_scores_the_class_and_hides_what_the_lecturer_answered_before(app):
    app.window.guide.start(lessons.shipped("quiz"))
    app.click("reveal")
    slide = project(app, "quiz")
    assert not slide.tally.right
    for keys in ("30\r10", "9\r2"):
        QTest.keyClicks(slide, keys + "  ")
    app.window.guide.go(10)
    app.settle()
    assert slide.headline.text() == "Most of the class was correct on 1 of 2."
    assert [row[2] for row in slide.card.figure.rows[:2]] == [
        "✓ 30 of 40",
        "✗ 2 of 11",
    ] and not slide.problems()
    app.press(KEY.Key_Escape)
    app.window.resize(*SIZE)
    assert not slide.isVisible() and app.window.guide.panel.verdict.text() == "Your score is 0 of 10."


def show_notes(app):
    """A slide hides the menu bar, so the menu opens from the slide's own button."""
    [opener] = [each for each in app.window.teaching.slide.findChildren(QPushButton) if each.menu()]
    app.menu_of(opener, "For the lecturer", "Show the lecturer's notes")


def test_the_lecturer_sees_the_notes_the_answer_and_the_next_step(app):
    slide = project(app, "core", "Sentiment or flags?")
    show_notes(app)
    notes = app.window.teaching.slide_show.presenter
    assert "✓ B  Keyword flags" in notes.answer.text() and "$59.7" in notes.answer.text()
    assert notes.notes.text().startswith("Ask one student") and "below 0?" in notes.next.text()
    assert slide.card is None and "59.7" not in slide.headline.text() + slide.body.text()
    notes.activateWindow()
    app.qtbot.waitUntil(notes.isActiveWindow)
    QTest.keyClicks(notes, "\r12b")
    assert app.window.teaching.slide_show.blank.isVisible() and "blank" in notes.now.text()
    QTest.keyClicks(notes, "b")
    QTest.keyClick(notes, KEY.Key_PageDown)
    assert "12 of 12 hands" in slide.right.text()
    app.press(KEY.Key_Escape)
    assert app.window.teaching.slide_show.presenter is None


def test_the_answers_close_when_a_screen_is_unplugged(app):
    project(app, "core", "Sentiment or flags?")
    show_notes(app)
    notes = app.window.teaching.slide_show.presenter
    assert notes.isVisible()
    QApplication.instance().screenRemoved.emit(QApplication.primaryScreen())
    assert not notes.isVisible()
    app.press(KEY.Key_PageDown)
    assert app.window.teaching.slide_show.presenter is None and app.window.teaching.slide.isVisible()


TWO_SCREENS = """
import tempfile, pathlib, os
from PySide6.QtWidgets import QApplication
from cycleswap_gui.content import lessons
from cycleswap_gui.ui.shell.window import Window
app = QApplication([])
window = Window(pathlib.Path(tempfile.mkdtemp(dir=".")))
window.show()
window.guide.start(lessons.shipped("quiz"))
stage = window.teaching.slide_show
for act in (window.look.toggle_projector, stage.swap, stage.swap, window.look.toggle_projector):
    act()
    app.processEvents()
    print(window.screen().name(), stage.presenter and stage.presenter.screen().name(), flush=True)
os._exit(0)
"""


def run(*arguments, folder, platform="offscreen"):
    env = os.environ | {"QT_QPA_PLATFORM": platform, "PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(
        [sys.executable, *arguments], env=env, cwd=folder, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_with_two_screens_the_slides_go_to_the_second_and_the_notes_to_the_first(tmp_path):
    screens = [
        {"name": name, "x": x, "y": 0, "width": 1280, "height": 720}
        for name, x in (("desk", 0), ("wall", 1280))
    ]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    said = run("-c", TWO_SCREENS, folder=tmp_path, platform="offscreen:configfile=screens.json")
    assert said.splitlines() == ["wall desk", "desk wall", "wall desk", "desk None"]


@pytest.mark.slow
def test_the_self_test_saves_each_slide(tmp_path):
    steps = (
        '[[step]]\ntitle = "A"\n[[step]]\ntitle = "B"\nquestion = "Q"\nchoices = [{text = "a", right = true}]'
    )
    (tmp_path / "mine.toml").write_text(f'title = "T"\n{steps}')
    run("-m", "cycleswap_gui", "--self-test", "out", "mine.toml", folder=tmp_path)
    sizes = {path.name: QImage(path).size().toTuple() for path in (tmp_path / "out").glob("step-*.png")}
    assert sizes == dict.fromkeys(["step-01.png", "step-02a.png", "step-02b.png"], (1280, 720))
