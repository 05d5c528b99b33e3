"""No work is lost without a question, and none is shown to the next student."""

import errno
import json
import os
import shutil
import threading
import time
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from driver import CTRL, answer, choose_file, on_show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QInputDialog, QLineEdit

from cycleswap_gui.content import catalog, lessons
from cycleswap_gui.export import documents
from cycleswap_gui.storage import recovery_store, workspace_file
from cycleswap_gui.ui.shell import keeper
from cycleswap_gui.ui.shell.window import Window
from cycleswap_gui.workspace import Student

LECTURE, TRAP = catalog.card("cycleswap").title, catalog.card("trap").title


@pytest.fixture(autouse=True)
def quick_copies(monkeypatch):
    monkeypatch.setattr(keeper, "AFTER_MS", 0)
    monkeypatch.setattr(keeper, "RETRY_MS", 20)


@pytest.fixture
def copies(tmp_path):
    return lambda: [c for run in (tmp_path / "home").glob("*/run-*/") for c in recovery_store.copies_in(run)]


def start(app, name):
    lesson = lessons.shipped(name)
    app.menu("Lessons", f"{lesson.title} ({lesson.minutes} min)")


def sign(app, student_id="S123"):
    app.menu("Lessons", "My name, ID and notes…")
    app.type("Your name", "Li Wei")
    app.type("Your student ID", student_id)
    on_show(app.window, QDialog).close()


def crash(app, tmp_path):
    """The home folder as a crash would leave it."""
    app.qtbot.wait(50)
    app.settle()
    return shutil.copytree(tmp_path / "home", tmp_path / "crashed", ignore=shutil.ignore_patterns("*.lock"))


def listed(app):
    app.menu("File", "Recover…")
    if app.question:
        app.answer("OK")
        return []
    listing = app.find("Copies")
    return [listing.item(row).text() for row in range(listing.count())]


def give_id(app, student_id):
    box = on_show(app.window, QInputDialog).findChild(QLineEdit)
    QTest.keyClicks(box, student_id)
    QTest.keyClick(box, Qt.Key.Key_Return)
    app.settle()


def test_saving_over_another_windows_save_asks_first(launch, tmp_path):
    path, first, second = tmp_path / "a.cycleswap", launch(), launch()
    first.save(path)
    second.start_opening(path)
    for app, seed in ((first, 7), (first, 8), (second, 9)):
        app.enter("Seed", seed)
        app.menu("File", "Save")
    assert not first.question and "changed by another window" in second.question
    second.answer("Cancel")
    assert workspace_file.load(path).source.seed == 8 and second.window.isWindowModified()
    second.menu("File", "Save")
    second.answer("Replace it")
    first.window.close()
    assert workspace_file.load(path).source.seed == 9 and not second.window.isWindowModified()


@pytest.mark.parametrize("way_out", ["Next", "Leave", "other data", "another lesson"])
def test_a_change_in_any_lesson_step_is_unsaved_copied_and_savable(app, tmp_path, copies, way_out):
    start(app, "exercises")
    app.click("New flag")
    app.type("Words of flag 1", "warranty")
    flags = app.w.draft.flags
    app.press(Qt.Key.Key_PageDown)
    app.press(Qt.Key.Key_PageDown)
    if way_out == "Leave":
        app.click("Leave")
    elif way_out == "other data":
        app.menu("File", "Built-in data", TRAP)
    elif way_out == "another lesson":
        start(app, "quiz")
    assert app.window.isWindowModified()
    app.qtbot.waitUntil(lambda: [b"warranty" in copy.settings for copy in copies()] == [True])
    app.press(Qt.Key.Key_Q, CTRL)
    assert f"lesson step “{lessons.shipped('exercises').steps[0].title}” is not saved" in app.question
    app.answer("Save")
    app.choose_file(tmp_path / "step")
    assert (
        not app.window.isVisible() and workspace_file.load(tmp_path / "step.cycleswap").draft.flags == flags
    )


def test_after_a_save_the_earlier_work_is_named_and_can_be_saved_too(app, tmp_path):
    app.enter("Seed", 7)
    app.pick("Data set", TRAP)
    app.save(tmp_path / "new")
    assert f"on “{LECTURE}”, is not in it" in app.window.banner.label.text() and app.window.isWindowModified()
    app.press(Qt.Key.Key_Q, CTRL)
    assert app.question.startswith(
        f"“new.cycleswap” is saved.\n\nYour earlier work on “{LECTURE}” is not saved."
    )
    app.answer("Cancel")
    app.click("Save all…")
    app.answer("Save")
    app.choose_file(tmp_path / "old")
    assert (
        workspace_file.load(tmp_path / "old.cycleswap").source.seed == 7 and not app.window.isWindowModified()
    )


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
    app.enter("Seed", 7)
    app.window.close()
    app.answer("Save")
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        app.choose_file(tmp_path / "a")
    assert app.window.isVisible() and "The disk is full" in app.window.alert.label.text()


@pytest.mark.parametrize("may_ask", [True, False])
def test_the_session_manager_gets_a_copy_first_and_a_question_if_it_allows_one(launch, tmp_path, may_ask):
    app, manager = launch(), mock.Mock(**{"allowsInteraction.return_value": may_ask})
    app.type("Seed", "7")
    app.window.before_log_off(manager)
    assert manager.cancel.called == bool(app.question) == may_ask
    again = launch(crash(app, tmp_path))
    assert not again.window.banner.isVisible() and len(listed(again)) == 1
    again.click("Restore")
    assert again.w.source.seed == 7


def test_a_log_off_while_the_run_is_taking_its_lock_still_keeps_the_work(launch, monkeypatch, copies):
    taken = threading.Event()

    def slow_lock(_milliseconds):
        first = not taken.is_set()
        taken.set()
        time.sleep(0.3 * first)
        lock.isLocked.return_value |= first
        return first

    lock = mock.Mock(**{"isLocked.return_value": True, "tryLock.side_effect": slow_lock})
    monkeypatch.setattr(keeper, "lock_of", lambda _run: lock)
    app = launch()
    app.enter("Seed", 7)
    app.qtbot.waitUntil(lambda: bool(copies()) and not app.window.runner.busy)
    lock.isLocked.return_value = False
    app.window.keeper.keep()
    assert taken.wait(10)
    app.window.log_off()
    assert not app.window.isVisible() and len(copies()) == 1


def test_a_crash_is_offered_once_with_its_time_and_data(launch, tmp_path):
    app = launch()
    app.enter("Seed", 7)
    home = crash(app, tmp_path)
    offer = launch(home).window.banner.label.text()
    assert LECTURE in offer and time.strftime("%Y-") in offer
    later = launch(home)
    assert not later.window.banner.isVisible() and len(listed(later)) == 1


def test_the_offer_of_a_lesson_does_not_hide_a_crash(launch, tmp_path, monkeypatch):
    app, start_window = launch(), Window.start
    app.enter("Seed", 7)
    monkeypatch.setattr(Window, "start", lambda window: (start_window(window), window.welcome.show()))
    again = launch(crash(app, tmp_path))
    again.click("Restore it")
    assert again.w.source.seed == 7


def test_an_old_crash_is_not_offered(launch, tmp_path):
    app = launch()
    app.enter("Seed", 7)
    home = crash(app, tmp_path)
    os.utime(next(home.rglob(recovery_store.RUNNING)), (time.time() - 3600,) * 2)
    later = launch(home)
    assert not later.window.banner.isVisible() and len(listed(later)) == 1


def test_a_copy_with_an_id_hides_it_and_opens_only_with_it(launch, copies):
    app = launch()
    sign(app)
    app.pick("Data set", TRAP)
    app.window.log_off()
    other = launch()
    (row,) = listed(other)
    assert TRAP in row and "S123" not in row.upper() and "Wei" not in row
    for button in ("Restore", "Delete…"):
        other.click(button)
        give_id(other, "S124")
        assert "not the student ID" in other.window.alert.label.text() and not other.question
        assert other.w == catalog.lecture() and len(listed(other)) == 1
    other.click("Restore")
    give_id(other, " s123")
    assert other.w.student == Student("Li Wei", "S123")


def test_only_saving_or_delete_removes_a_copy(launch, tmp_path, copies):
    for seed in (7, 8):
        app = launch()
        app.enter("Seed", seed)
        app.window.log_off()
    for undo in (True, False):
        app = launch()
        assert len(set(listed(app))) == 2
        app.click("Restore")
        if undo:
            app.undo()
        app.window.close()
        if not undo:
            app.answer("Do not save")
        assert not app.window.isVisible() and len(copies()) == 2
    app = launch()
    listed(app)
    app.click("Restore")
    app.save(tmp_path / "a")
    assert app.w.source.seed == 8 and len(listed(app)) == 1
    app.click("Delete…")
    assert len(copies()) == 1
    app.answer("Delete")
    assert copies() == []


def test_a_copy_that_the_first_release_left_opens_whole(launch, tmp_path):
    old, slot = (
        Path(__file__).parents[1] / "files/format-1-table.cycleswap",
        tmp_path / "home/recovery/run-x_1/00000",
    )
    slot.mkdir(parents=True)
    shutil.copy(old, slot / "work.cycleswap")
    with zipfile.ZipFile(old) as archive:
        stored = json.loads(archive.read("workspace.json"))
    stored["workspace"] |= {
        "notes": "later",
        "answers": [{"lesson": "L", "step": "S", "question": "Q", "answer": "A"}],
    }
    (slot / "latest.json").write_text(json.dumps(stored))
    app, source = launch(), workspace_file.load(old).source
    assert source.name in listed(app)[0]
    app.click("Restore")
    assert (app.w.notes, app.w.answers[0].lesson_title) == ("later", "L")
    assert app.w.source.cells.columns == source.cells.columns


def test_a_damaged_copy_is_listed_and_can_be_deleted(launch, tmp_path, copies):
    (slot := tmp_path / "home/recovery/run-1/00000").mkdir(parents=True)
    (slot / "work.cycleswap").write_bytes(b"PK")
    app = launch()
    assert "cannot be read" in listed(app)[0]
    app.click("Delete…")
    app.answer("Delete")
    assert copies() == []


def test_recovery_tries_again_after_a_failed_write(app, copies):
    with mock.patch("os.fsync", side_effect=PermissionError(errno.EACCES, "Permission denied")):
        app.enter("Seed", 7)
        app.qtbot.waitUntil(app.window.banner.isVisible)
    app.qtbot.waitUntil(lambda: len(copies()) == 1 and app.window.banner.isHidden())


def rate_rust(app):
    app.go("Lexicon", "Word list")
    app.type("Word to rate", "rust")
    app.enter("Rating", -3)
    assert app.w.lexicon.edits


def test_new_asks_and_then_leaves_nothing_of_the_last_student(app, tmp_path, copies):
    app.save(tmp_path / "a")
    app.go("Models", "Tuning")
    rate_rust(app)
    sign(app)
    start(app, "quiz")
    app.click("Bag of words", app.window.guide.panel)
    app.click("Submit my answer")
    app.press(Qt.Key.Key_N, CTRL)
    app.answer("Cancel")
    assert app.w.answers and app.w.student.id == "S123"
    app.press(Qt.Key.Key_N, CTRL)
    app.answer("Do not save")
    app.undo()
    assert app.w == catalog.lecture() and app.window.files.recent == [] and len(app.rows(0)) == 600
    assert not app.window.guide.panel.isVisible() and not app.window.isWindowModified()
    assert "a.cycleswap" not in app.window.windowTitle()
    app.qtbot.waitUntil(lambda: copies() == [])
    assert app.window.go("lexicon/word_list").panel is None, (
        "no old result shows while the new one is worked out"
    )
    app.press(Qt.Key.Key_4, CTRL)
    assert app.view.id == "models/compare"


def test_lexicon_edits_reach_other_data_only_when_asked_for(app):
    rate_rust(app)
    edits = app.w.lexicon.edits
    app.menu("File", "Built-in data", TRAP)
    assert app.w.lexicon.edits == () and app.window.isWindowModified()
    app.click("Use my edits here too")
    assert app.w.lexicon.edits == edits


def test_a_table_can_be_handed_out_without_the_lecturers_answers_and_they_are_not_lost(app, tmp_path):
    (tmp_path / "t.csv").write_text("text,price\n" + "".join(f"a fine old bike {n},{n}\n" for n in range(40)))
    start(app, "quiz")
    app.click("Bag of words", app.window.guide.panel)
    app.click("Submit my answer")
    app.open_table(tmp_path / "t.csv")
    assert app.window.banner.label.text().endswith("will also have your answers.")
    app.click("Use only the table")
    app.save(tmp_path / "handout")
    assert workspace_file.load(tmp_path / "handout.cycleswap").answers == ()
    app.window.close()
    app.answer("Save")
    app.choose_file(tmp_path / "mine")
    assert len(workspace_file.load(tmp_path / "mine.cycleswap").answers) == 1
