import zipfile

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from cycleswap_gui.content import authoring, catalog, lessons, views
from cycleswap_gui.errors import UserError
from cycleswap_gui.export.report import html
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.studies.teaching import handout
from cycleswap_gui.studies.teaching.live_results import LiveResults
from cycleswap_gui.workspace import Answer, replace_at

pytestmark = pytest.mark.slow

KEY, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def test_a_lesson_is_written_on_an_opened_table_and_handed_out(launch, flats, tmp_path):
    app = launch()
    app.open_table(flats)
    mine = replace_at(replace_at(app.w, "notes", "SECRET"), "student.name", "SECRET")
    app.set(
        replace_at(replace_at(mine, "answers", (Answer("L", "S", "Q", "SECRET"),)), "report.title", "SECRET")
    )
    app.go("Models", "Compare")
    app.press(KEY.Key_L, CTRL)
    app.type("lesson_title", "Flats")
    app.type("step_title", "Do words help?")
    app.type("step_question", "Which is better?")
    app.type("step_notes", "SECRET")
    for n, text in ((1, "Words"), (2, "No text")):
        app.click("new_choice")
        app.type(f"Choice {n}", text)
    app.pick("choice_1_is", "Correct if…")
    app.pick_starting("choice_1_first_result", "RMSE of “Bag of words”")
    app.pick_starting("choice_1_second_result", "RMSE of “Baseline”")
    app.pick("choice_2_is", "Correct if no other is")
    app.type("step_headline", "With words: ")
    app.pick_starting("result_in_headline", "RMSE of “Bag of words”")
    app.pick_starting("result_in_explanation", "The number of rows")
    app.pick("step_control_1", "Metric")
    score = app.bars()["Bag of words"]
    app.click("close", app.window.teaching.own.editor)

    app.pick("measure", "MAE")
    app.go("Data", "Table")
    app.press(KEY.Key_L, CTRL)
    app.type("step_text", "These are the flats.")
    app.click("up", app.window.teaching.own.editor)
    app.click("add_a_review")
    app.window.teaching.own.editor.select(1)
    app.click("preview_step")
    slide = app.window.teaching.slide
    assert slide.headline.text() == "Which is better?" and not app.window.teaching.own.editor.isVisible()
    app.press(KEY.Key_PageDown)
    assert slide.headline.text() == f"With words: {score}", "later work does not change a step"
    assert slide.body.text() == "160" and app.find("measure", slide) and not slide.problems()
    app.press(KEY.Key_Escape)
    assert app.window.guide.session is None and len(app.w.answers) == 1
    app.click("hand_out")
    app.choose_file(path := tmp_path / "for students.cycleswap")
    with zipfile.ZipFile(path) as archive:
        assert not any(b"SECRET" in archive.read(name) for name in archive.namelist())

    app.window.teaching.own.editor.close()
    app.save(own := tmp_path / "mine.cycleswap")
    assert lessons.own(workspace_file.load(own)).steps[1].notes == "SECRET"
    app.menu("Lessons", "For the lecturer", "Hand out my lesson…")
    app.choose_file(own)
    assert "your own file" in app.window.banner.label.text() and workspace_file.load(own).notes == "SECRET"

    student = launch(tmp_path / "student")
    student.start_opening(own)
    assert student.window.guide.session is None
    student.start_opening(path)
    panel = student.window.guide.panel
    assert panel.text.text() == "These are the flats." and len(student.rows(0)) == 160
    student.click("next")
    student.click("words", panel)
    student.click("submit_my_answer")
    assert panel.verdict.text() == "Correct." and student.bars()["Bag of words"] == score
    student.click("next")
    assert panel.verdict.text() == "Your score is 1 of 1."
    student.menu("File", "Save")
    student.choose_file(mine := tmp_path / "mine.cycleswap")
    assert not workspace_file.load(path).answers
    assert [(each.answer, each.right) for each in workspace_file.load(mine).answers] == [("Words", True)]


def test_the_editor_names_a_mistake_and_undo_takes_back_its_edits(app):
    app.press(KEY.Key_L, CTRL)
    editor = app.window.teaching.own.editor
    app.click("new_choice")
    app.type("step_question", "Why?")
    app.click("preview_step")
    assert (
        "step 1 (“Table”): a choice has no text" in editor.notice.label.text()
        and not app.window.guide.session
    )
    app.click("remove", editor)
    assert not app.w.lesson and not editor.isVisible()
    app.undo()
    assert lessons.own(app.w).steps[0].question == "Why?" and app.window.isWindowModified()


def test_the_editor_stands_beside_the_view_and_fits_its_width(app):
    app.go("Models", "Compare")
    size = app.window.size()
    app.press(KEY.Key_L, CTRL)
    editor = app.window.teaching.own.editor
    app.click("new_choice")
    app.pick("choice_1_is", "Correct if…")
    assert not editor.isWindow() and app.window.size() == size
    assert app.view.isVisible() and app.window.tabs.geometry().right() < editor.geometry().left()
    assert not editor.findChild(QScrollArea).horizontalScrollBar().maximum()
    app.go("Data", "Picture")
    app.click("add_this_screen")
    assert [step.view for step in lessons.own(app.w).steps] == ["models/compare", "data/picture"]
    app.menu("File", "New")
    app.answer("Do not save")
    assert app.window.teaching.own.editor is None


def test_a_step_about_a_typed_text_shows_that_text_on_its_slide(app):
    app.go("Lexicon", "Try a text")
    app.type("your_text", "A lovely bell")
    app.press(KEY.Key_L, CTRL)
    app.click("preview_step")
    assert app.find("your_text", app.window.teaching.slide).toPlainText() == "A lovely bell"


def test_any_screen_can_be_a_step(app):
    """At a desk with its own bars, and as a slide with a control."""
    w = app.w
    bars = (lessons.LiveBar("Rows", "{rows}"),)
    steps = [
        replace_at(replace_at(authoring.screen(w, id), "bars", bars), "controls", ("seed",))
        for id in views.IDS
    ]
    app.set(authoring.with_steps(w, steps))
    app.menu("Lessons", "Start “My lesson”")
    for projected in (False, True):
        app.window.guide.project(projected)
        for index, step in enumerate(steps):
            app.window.guide.go(index)
            app.settle()
            card = app.window.teaching.slide.card if projected else app.cards[0]
            assert (card.figure.bars[0].text, app.window.guide.scene.message) == ("600", ""), step.view
            assert app.w == w


def test_every_live_result_on_the_list_reads_as_it_is_listed():
    w = replace_at(catalog.lecture(), "looking.model", 2)
    w = replace_at(w, "recipes", (*w.recipes, replace_at(w.recipes[1], "name", "a {b} | c")))
    results = LiveResults(w, "models/compare", silent)
    listed = results.listed()
    assert {written.split()[0] for written, _, _ in listed} >= {"{score", "{bar", "{coefficient", "{cell"}
    assert all(words.endswith(": " + results.fill(written)) for written, words, _ in listed)


def test_a_damaged_lesson_makes_a_damaged_workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace_file, "decode_settings", lambda *_: None)  # Save would refuse it
    workspace_file.save(replace_at(catalog.lecture(), "lesson", '{"title": 3}'), tmp_path / "a.cycleswap")
    with pytest.raises(UserError, match="is damaged"):
        workspace_file.load(tmp_path / "a.cycleswap")


def test_a_handout_without_answers_gives_none_away():
    w, lesson = catalog.lecture(), lessons.shipped("core")
    without, answered = (html(handout.paper(lesson, w, w, answers, silent)) for answers in (False, True))
    for page in (without, answered):
        assert (
            "Which will reduce the error more?" in page and "<svg" in page and "Ask one student" not in page
        )
        assert "The text: No rust and no scratches." in page
    for answer in ("✓", "59.7", "+105.2", "−4.41", "19.6"):
        assert answer in answered and answer not in without


def test_a_lesson_prints_from_the_menu(app, tmp_path):
    app.window.guide.start(lessons.shipped("quiz"))
    app.menu("Lessons", "Print this lesson", "Without answers…")
    app.choose_file(tmp_path / "quiz.pdf")
    assert (tmp_path / "quiz.pdf").read_bytes().startswith(b"%PDF")
