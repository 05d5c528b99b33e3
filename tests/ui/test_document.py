"""One open document, with one owner: nothing is lost without a question, and nothing asks without need."""

import errno
import threading
from unittest import mock

import pytest
from driver import CTRL, answer, choose_file, on_show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog

from cycleswap_gui.content import catalog
from cycleswap_gui.export import documents
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.workspace import Student

TRAP = catalog.card("trap").title


def write_a_report(app):
    app.go("Models", "Compare")
    app.click("add_to_the_report")
    app.type("your_comment", "The words help.")
    app.click("add_it")


@pytest.mark.slow
@pytest.mark.parametrize("way", ["table", "workspace", "example", "new", "quit"])
def test_whatever_replaces_the_document_asks_once(app, flats, tmp_path, way):
    workspace_file.save(catalog.card("trap").preset, tmp_path / "other.cycleswap")
    replace_it = {
        "table": lambda: app.open_table(flats),
        "workspace": lambda: app.start_opening(tmp_path / "other.cycleswap"),
        "example": lambda: app.menu("Lessons", "Answer the example assignment"),
        "new": lambda: app.menu("File", "New"),
        "quit": lambda: app.menu("File", "Quit"),
    }[way]
    write_a_report(app)
    replace_it()
    assert app.question.startswith("Save your work?")
    app.answer("Cancel")
    assert app.w.report.sections[0].comment == "The words help."
    replace_it()
    app.answer("Save")
    app.choose_file(tmp_path / "mine")
    assert not app.question
    assert workspace_file.load(tmp_path / "mine.cycleswap").report.sections[0].comment == "The words help."
    if way == "quit":
        assert not app.window.isVisible()
    else:
        assert app.w.report.sections == () and app.window.document.history.count() == 0


def test_saving_to_the_file_that_is_being_opened_opens_what_was_saved(app, tmp_path):
    app.save(tmp_path / "a.cycleswap")
    app.enter("seed", 7)
    app.start_opening(tmp_path / "a.cycleswap")
    app.answer("Save")
    assert app.w.source.seed == 7 and not app.window.isWindowModified()


def test_a_file_that_does_not_open_leaves_the_work_unsaved(app, tmp_path):
    (tmp_path / "bad.cycleswap").write_text("no zip")
    app.enter("seed", 7)
    app.start_opening(tmp_path / "bad.cycleswap")
    app.answer("Do not save")
    app.window.close()
    assert app.w.source.seed == 7 and app.question.startswith("Save your work?")


def test_looking_through_data_sets_and_tables_never_asks(app, flats):
    for name in catalog.NAMES:
        app.pick("data_set", catalog.card(name).title)
        assert not app.question and not app.window.isWindowModified()
    app.open_table(flats)
    app.pick("data_set", TRAP)
    app.window.close()
    assert not app.window.isVisible()


def test_each_built_in_data_set_keeps_its_own_settings_in_the_document(app, tmp_path):
    rate_rust(app)
    write_a_report(app)
    edits = app.w.lexicon.edits
    app.menu("File", "Built-in data", TRAP)
    assert not app.question and app.w.lexicon.edits == () and app.w.report.sections
    app.save(tmp_path / "a.cycleswap")
    app.menu("File", "New")
    app.start_opening(tmp_path / "a.cycleswap")
    app.menu("File", "Built-in data", catalog.card(catalog.LECTURE).title)
    assert (app.w.lexicon.edits, app.w.changes) == (edits, ())


def test_a_cancelled_change_of_data_leaves_the_list_on_the_table(app, flats):
    app.open_table(flats)
    app.write_notes("Mine")
    app.pick("data_set", TRAP)
    app.answer("Cancel")
    assert app.find("data_set").currentText() == "Your table" and app.w.notes == "Mine"


def test_improvising_on_slides_never_asks(app):
    app.start_lesson("exercises")
    app.press(Qt.Key.Key_F11)
    app.press(Qt.Key.Key_F9)
    app.go("Data", "Table")
    app.pick("data_set", TRAP)
    app.enter("seed", 5)
    app.press(Qt.Key.Key_F9)
    app.click("use_them")
    app.press(Qt.Key.Key_PageDown)
    app.press(Qt.Key.Key_Escape)
    app.undo()
    app.window.close()
    assert not app.window.isVisible()


@pytest.mark.slow
@pytest.mark.parametrize("way_out", ["Next", "Leave", "another lesson", "slides"])
def test_a_change_in_a_lessons_step_is_kept_inside_the_document(app, tmp_path, way_out):
    app.start_lesson("exercises")
    app.click("new_flag")
    app.type("words_of_flag_1", "warranty")
    flags = app.w.draft.flags
    if way_out == "Next":
        app.press(Qt.Key.Key_PageDown)
        app.press(Qt.Key.Key_PageDown)
    elif way_out == "Leave":
        app.click("leave")
    elif way_out == "slides":
        app.press(Qt.Key.Key_F11)
    else:
        app.start_lesson("quiz")
    app.press(Qt.Key.Key_N, CTRL)
    app.answer("Save")
    app.choose_file(tmp_path / "mine")
    if way_out == "slides":
        app.press(Qt.Key.Key_Escape)
    app.start_opening(tmp_path / "mine.cycleswap")
    assert app.w.draft == catalog.lecture().draft
    app.start_lesson("exercises")
    assert app.w.draft.flags == flags and not app.window.isWindowModified()
    app.click("reset", app.window.guide.panel)
    assert app.w.draft.flags != flags and app.window.document.own.changes == ()


@pytest.fixture
def student(app, tmp_path):
    """Li Wei has an answer, a note and a report in a saved assignment."""
    app.menu("Lessons", "Answer the example assignment")
    app.sign_in("Li Wei", "s1")
    app.click("next")
    app.type("your_answer", "31")
    app.write_notes("Li's note")
    write_a_report(app)
    app.save(tmp_path / "li.cycleswap")
    return app


def test_another_person_starts_a_new_document_under_a_new_name(student, tmp_path):
    before, rows = (tmp_path / "li.cycleswap").read_bytes(), student.w.source
    student.click("change")
    student.answer("I am another person…")
    assert student.find("your_student_id").text() == ""
    student.sign_in("Bo", "s2")
    student.click("next")
    student.type("your_answer", "29")
    student.menu("File", "Save")
    assert "li" not in on_show(student.window, QFileDialog).selectedFiles()[0].rpartition("/")[2]
    student.choose_file(tmp_path / "bo")
    assert (tmp_path / "li.cycleswap").read_bytes() == before
    bo = workspace_file.load(tmp_path / "bo.cycleswap")
    assert (bo.student, bo.notes, bo.report.sections, bo.changes) == (Student("Bo", "s2"), "", (), ())
    assert [each.answer for each in bo.answers] == ["29"] and bo.source != rows
    for _ in range(10):
        student.undo()
    assert student.w.student.id == "s2"


def test_a_corrected_id_keeps_the_work_and_the_lecturer_is_told(student, tmp_path):
    rows = student.w.source
    student.click("change")
    student.answer("Correct my name or ID…")
    student.sign_in("Li Wei", "s7")
    assert student.w.source != rows and student.w.answers and student.w.report.sections
    student.menu("File", "Save")
    student.menu("Lessons", "For the lecturer", "Mark a folder of hand-ins…")
    student.answer("Use the example")
    (tmp_path / "class").mkdir()
    (tmp_path / "li.cycleswap").rename(tmp_path / "class" / "li.cycleswap")
    student.choose_file(tmp_path / "class")
    assert (
        "Before, it was Li Wei (s1)."
        in student.window.assignments.marking.gradebook.book.problems().rows[0][-1]
    )


def test_in_an_assignment_no_other_field_changes_the_id(student):
    student.go("Report", "Preview")
    student.window.document.look(section=-2)
    student.menu("Lessons", "My name, ID and notes…")
    with pytest.raises(AssertionError, match="no control"):
        student.find("your_student_id")


def test_a_comment_survives_escape_and_only_discard_removes_it(app):
    app.go("Models", "Compare")
    app.click("add_to_the_report")
    QTest.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape)
    assert app.w.report.sections == ()
    for comment in ("Kept.", "Discarded."):
        app.click("add_to_the_report")
        app.type("your_comment", comment)
        if comment == "Kept.":
            QTest.keyClick(app.find("your_comment"), Qt.Key.Key_Escape)
        else:
            app.click("discard_section")
    assert [each.comment for each in app.w.report.sections] == ["Kept."]


def test_save_refuses_what_open_would_refuse_and_the_good_file_stays(app, tmp_path, monkeypatch):
    monkeypatch.setattr(workspace_file, "MOST_SETTINGS_BYTES", 50_000)
    app.write_notes("Good")
    app.save(tmp_path / "a.cycleswap")
    app.write_notes("word " * 11_000)
    app.menu("File", "Save")
    assert "Most of that is in your notes" in app.window.banner.label.text()
    assert workspace_file.load(tmp_path / "a.cycleswap").notes == "Good" and app.window.isWindowModified()


def test_saving_over_another_windows_save_asks_first(launch, tmp_path):
    path, first, second = tmp_path / "a.cycleswap", launch(), launch()
    first.save(path)
    second.start_opening(path)
    for app, seed in ((first, 7), (first, 8), (second, 9)):
        app.enter("seed", seed)
        app.menu("File", "Save")
    assert not first.question and "changed by another window" in second.question
    second.answer("Cancel")
    assert workspace_file.load(path).source.seed == 8 and second.window.isWindowModified()
    second.menu("File", "Save")
    second.answer("Replace it")
    first.window.close()
    assert workspace_file.load(path).source.seed == 9 and not second.window.isWindowModified()


@pytest.mark.parametrize(("button", "written"), [(None, True), ("Do not write it", False)])
def test_closing_waits_for_an_export(app, tmp_path, monkeypatch, button, written):
    release, write = threading.Event(), documents.write

    def slow(w, path, progress):
        while not release.wait(0.01):
            progress("Waiting", 0)
        return write(w, path, progress)

    monkeypatch.setattr(documents, "write", slow)
    app.menu("File", "Export", "Spark job…")
    choose_file(app.window, tmp_path / "job")
    assert app.window.isWindowModified()
    app.window.close()
    assert "still writing “job.py”" in app.question
    answer(app.window, button) if button else release.set()
    app.qtbot.waitUntil(app.window.isHidden, timeout=60_000)
    assert (tmp_path / "job.py").exists() == written


def test_a_save_that_fails_keeps_the_window_open(app, tmp_path):
    app.enter("seed", 7)
    app.window.close()
    app.answer("Save")
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        app.choose_file(tmp_path / "a")
    assert app.window.isVisible() and "The disk is full" in app.window.banner.label.text()


def rate_rust(app):
    app.go("Lexicon", "Word list")
    app.type("word_to_rate", "rust")
    app.enter("rating", -3)
    assert app.w.lexicon.edits


def test_new_asks_and_then_leaves_nothing_of_the_last_student(app, tmp_path):
    app.save(tmp_path / "a")
    app.go("Models", "Tuning")
    rate_rust(app)
    app.write_notes(student_id="S123")
    app.start_lesson("quiz")
    app.click("bag_of_words", app.window.guide.panel)
    app.click("submit_my_answer")
    app.press(Qt.Key.Key_N, CTRL)
    app.answer("Cancel")
    assert app.w.answers and app.w.student.id == "S123"
    app.press(Qt.Key.Key_N, CTRL)
    app.answer("Do not save")
    app.undo()
    assert app.w == catalog.lecture() and app.window.files.recent == [] and len(app.rows(0)) == 600
    assert not app.window.guide.panel.isVisible() and not app.window.isWindowModified()
    assert "a.cycleswap" not in app.window.windowTitle()
    assert app.window.go("lexicon/word_list").panel is None, (
        "no old result shows while the new one is worked out"
    )
    app.press(Qt.Key.Key_4, CTRL)
    assert app.view.id == "models/compare"
