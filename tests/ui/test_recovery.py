"""Recovery gives unsaved work back after a crash or a log-off, and only to its owner."""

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
from driver import on_show
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit

from cycleswap_gui.content import catalog
from cycleswap_gui.storage import recovery_store, workspace_file
from cycleswap_gui.ui.shell.documents import autosave
from cycleswap_gui.ui.shell.window import Window
from cycleswap_gui.workspace import Student, replace_at
from cycleswap_gui.workspace.marking import Grade

FILES = Path(__file__).parents[1] / "files"
LECTURE, TRAP = catalog.card("cycleswap").title, catalog.card("trap").title


@pytest.fixture(autouse=True)
def quick_copies(monkeypatch):
    monkeypatch.setattr(autosave, "AFTER_MS", 0)
    monkeypatch.setattr(autosave, "RETRY_MS", 20)


@pytest.fixture
def copies(tmp_path):
    return lambda: [c for run in (tmp_path / "home").glob("*/run-*/") for c in recovery_store.copies_in(run)]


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
    listing = app.find("copies")
    return [listing.item(row).text() for row in range(listing.count())]


def prove(app, words):
    box = on_show(app.window, QInputDialog).findChild(QLineEdit)
    QTest.keyClicks(box, words)
    QTest.keyClick(box, Qt.Key.Key_Return)
    app.settle()


@pytest.mark.parametrize("may_ask", [True, False])
def test_the_session_manager_gets_a_copy_first_and_a_question_if_it_allows_one(launch, tmp_path, may_ask):
    app, manager = launch(), mock.Mock(**{"allowsInteraction.return_value": may_ask})
    app.type("seed", "7")
    app.window.before_log_off(manager)
    assert manager.cancel.called == bool(app.question) == may_ask
    again = launch(crash(app, tmp_path))
    assert not again.window.banner.isVisible() and len(listed(again)) == 1
    again.click("restore")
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
    monkeypatch.setattr(autosave, "lock_of", lambda _run: lock)
    app = launch()
    app.enter("seed", 7)
    app.qtbot.waitUntil(lambda: bool(copies()) and not app.window.runner.busy)
    lock.isLocked.return_value = False
    app.window.autosave.keep()
    assert taken.wait(10)
    app.window.log_off()
    assert not app.window.isVisible() and len(copies()) == 1


def test_a_crash_is_offered_once_with_its_time_and_data(launch, tmp_path):
    app = launch()
    app.enter("seed", 7)
    home = crash(app, tmp_path)
    offer = launch(home).window.banner.label.text()
    assert LECTURE in offer and time.strftime("%Y-") in offer
    later = launch(home)
    assert not later.window.banner.isVisible() and len(listed(later)) == 1


def test_the_offer_of_a_lesson_does_not_hide_a_crash(launch, tmp_path, monkeypatch):
    app, start_window = launch(), Window.start
    app.enter("seed", 7)
    monkeypatch.setattr(Window, "start", lambda window: (start_window(window), window.banner.post_welcome()))
    again = launch(crash(app, tmp_path))
    again.click("restore_it")
    assert again.w.source.seed == 7


def test_an_old_crash_is_not_offered(launch, tmp_path):
    app = launch()
    app.enter("seed", 7)
    home = crash(app, tmp_path)
    os.utime(next(home.rglob(recovery_store.RUNNING)), (time.time() - 3600,) * 2)
    later = launch(home)
    assert not later.window.banner.isVisible() and len(listed(later)) == 1


def test_a_copy_with_an_id_hides_it_and_opens_only_with_it(launch, copies):
    app = launch()
    app.write_notes(student_id="S123")
    app.pick("data_set", TRAP)
    app.window.log_off()
    other = launch()
    (row,) = listed(other)
    assert TRAP in row and "S123" not in row.upper() and "Wei" not in row
    for button in ("Restore", "Delete…"):
        other.click(button)
        prove(other, "S124")
        assert "does not match" in other.window.banner.label.text() and not other.question
        assert other.w == catalog.lecture() and len(listed(other)) == 1
    other.click("restore")
    prove(other, " s123")
    assert other.w.student == Student("Li Wei", "S123")


def test_a_restored_copy_becomes_this_runs_one_copy(launch, tmp_path, copies):
    for seed in (7, 8):
        app = launch()
        app.enter("seed", seed)
        app.window.log_off()
    app = launch()
    assert len(listed(app)) == 2
    app.click("restore")
    assert app.w.source.seed == 8 and app.window.isWindowModified()
    app.qtbot.waitUntil(lambda: len(copies()) == 2 and not app.window.runner.busy)
    assert len(listed(app)) == 1
    app.click("delete")
    app.answer("Delete")
    app.save(tmp_path / "a")
    app.qtbot.waitUntil(lambda: copies() == [])


@pytest.mark.parametrize(
    ("work", "wrong", "right"), [("notes", "my own", "Own thoughts, on"), ("table", "table", "Flats.csv")]
)
def test_work_with_no_id_opens_only_for_someone_who_knows_it(launch, flats, work, wrong, right):
    app = launch()
    app.open_table(flats)
    if work == "notes":
        app.write_notes("These are my own thoughts on rents.")
    else:
        app.set(replace_at(app.w, "split.seed", 5))
    app.window.log_off()
    other = launch()
    assert "flats" not in listed(other)[0]
    other.click("restore")
    prove(other, wrong)
    assert other.w == catalog.lecture()
    listed(other)
    other.click("restore")
    prove(other, right)
    assert other.w.source.name == "flats.csv"


def test_changes_to_a_saved_file_are_offered_with_that_file_and_only_so(launch, tmp_path, copies):
    app = launch()
    app.save(tmp_path / "mine.cycleswap")
    app.write_notes("Not saved yet")
    app.window.log_off()
    other = launch()
    assert listed(other)[0].endswith("open your saved file to get it")
    other.click("restore")
    assert other.w.notes == "" and "saved file" in other.window.banner.label.text()
    other.save(tmp_path / "theirs.cycleswap")
    other.start_opening(tmp_path / "theirs.cycleswap")
    assert not other.window.banner.isVisible()

    other.start_opening((tmp_path / "mine.cycleswap").rename(tmp_path / "moved.cycleswap"))
    other.click("restore_them")
    other.menu("File", "Save")
    assert workspace_file.load(tmp_path / "moved.cycleswap").notes == "Not saved yet"
    other.qtbot.waitUntil(lambda: copies() == [])


def test_unsaved_marks_are_offered_when_the_file_is_opened_for_marking(launch, tmp_path):
    app = launch()
    app.menu("Lessons", "For the lecturer", "Edit a copy of", "Does sentiment predict a price?")
    app.save(tmp_path / "key.cycleswap")
    app.set(replace_at(app.w, "grades", (Grade("an answer", 1),)))
    app.window.log_off()
    again = launch()
    again.menu("Lessons", "For the lecturer", "Mark a folder of hand-ins…")
    again.answer("Open my file…")
    again.choose_file(tmp_path / "key.cycleswap")
    on_show(again.window, QFileDialog).reject()
    again.click("restore_them")
    assert again.w.grades and not again.window.banner.isVisible()


def test_a_file_that_a_class_shares_does_not_give_one_students_work_to_the_next(launch, tmp_path):
    workspace_file.save(catalog.lecture(), tmp_path / "shared.cycleswap")
    first, second = launch(), launch()
    first.start_opening(tmp_path / "shared.cycleswap")
    first.write_notes("Mine", student_id="S123")
    first.window.log_off()
    second.start_opening(tmp_path / "shared.cycleswap")
    second.click("restore_them")
    prove(second, "S124")
    assert second.w.notes == ""


def test_a_previews_id_never_locks_the_key_and_no_id_never_shows_it(launch):
    app = launch()
    app.menu("Lessons", "For the lecturer", "Edit a copy of", "Does sentiment predict a price?")
    app.type("lesson_title", "Autumn homework on bicycles")
    app.click("preview_step")
    app.sign_in("Somebody", "999")
    app.window.log_off()
    other = launch()
    for typed, opens in (("999", False), ("homework on bicycles", True)):
        listed(other)
        other.click("restore")
        prove(other, typed)
        assert bool(other.w.lesson) == opens
    assert "{score" in other.w.lesson and other.w.student == Student()


def test_a_changed_step_of_an_assignment_is_in_the_one_copy(launch):
    app = launch()
    app.menu("Lessons", "Answer the example assignment")
    app.sign_in("Li Wei", "s1")
    app.click("next")
    app.type("your_answer", "31")
    app.go("Data", "Table")
    app.enter("seed", 5)
    app.window.log_off()
    again = launch()
    assert len(listed(again)) == 1
    again.click("restore")
    prove(again, "S 1")
    again.click("next")
    assert (again.window.guide.panel.writing.toPlainText(), again.w.source.seed) == ("31", 5)


def test_a_comment_in_the_dialog_survives_a_log_off(launch):
    app = launch()
    app.go("Models", "Compare")
    app.click("add_to_the_report")
    app.type("your_comment", "Half a thought about")
    app.window.log_off()
    QApplication.activeModalWidget().hide()
    again = launch()
    listed(again)
    again.click("restore")
    prove(again, "half a thought")
    assert again.w.report.sections[0].comment == "Half a thought about"


def test_a_copy_whose_lock_is_from_another_pc_is_listed(launch, tmp_path):
    app = launch()
    app.enter("seed", 7)
    home = crash(app, tmp_path)
    (run,) = home.glob("recovery/run-*/")
    run.with_suffix(".lock").write_text("4242\nCycleSwap\nlab-pc-17\n")
    again = launch(home)
    assert len(listed(again)) == 1
    again.click("restore")
    assert again.w.source.seed == 7


def test_each_piece_that_0_2_0_left_opens_whole(launch, tmp_path):
    for number, name in enumerate(("project", "hand-in")):
        (slot := tmp_path / f"home/recovery/run-old/{number:05}").mkdir(parents=True)
        shutil.copy(FILES / f"format-2-{name}.cycleswap", slot / "work.cycleswap")
    app = launch()
    for name in ("hand-in", "project"):
        stored = workspace_file.load(FILES / f"format-2-{name}.cycleswap")
        os.utime(
            next(tmp_path.glob(f"home/recovery/run-old/0000{int(name == 'hand-in')}/work.*")),
            (time.time() + 9,) * 2,
        )
        listed(app)
        app.click("restore")
        prove(app, stored.report.conclusion or stored.student.id)
        if app.question:
            app.answer("Do not save")
        restored = app.window.document.own
        assert workspace_file.encode_settings(restored) == workspace_file.encode_settings(stored)
        for member, cells in workspace_file.members_of(stored).items():
            assert workspace_file.members_of(restored)[member].columns == cells.columns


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
    assert source.name not in listed(app)[0]
    app.click("restore")
    prove(app, "later")
    assert (app.w.notes, app.w.answers[0].lesson_title) == ("later", "L")
    assert app.w.source.cells.columns == source.cells.columns


def test_a_damaged_copy_is_listed_and_can_be_deleted(launch, tmp_path, copies):
    (slot := tmp_path / "home/recovery/run-1/00000").mkdir(parents=True)
    (slot / "work.cycleswap").write_bytes(b"PK")
    app = launch()
    assert "cannot be read" in listed(app)[0]
    app.click("delete")
    app.answer("Delete")
    assert copies() == []


def test_recovery_tries_again_after_a_failed_write(app, copies):
    with mock.patch("os.fsync", side_effect=PermissionError(errno.EACCES, "Permission denied")):
        app.enter("seed", 7)
        app.qtbot.waitUntil(app.window.banner.isVisible)
    app.qtbot.waitUntil(lambda: len(copies()) == 1 and app.window.banner.isHidden())
