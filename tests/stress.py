"""A seeded random user of the real window. The tests run it briefly, and benchmarks/stress_run.py at length."""

import errno
import random
import time
from collections import Counter
from itertools import count
from operator import attrgetter
from unittest import mock

from driver import CTRL, LEFT, answer, choose_file, named, on_show
from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QListWidget,
    QMessageBox,
    QPlainTextEdit,
    QSlider,
)

from cycleswap_gui import cache
from cycleswap_gui.content import catalog, lessons, views
from cycleswap_gui.panel import Grid, spreadsheet
from cycleswap_gui.progress import silent
from cycleswap_gui.storage import recovery_store, workspace_file
from cycleswap_gui.ui.shell.documents.preview import Preview
from cycleswap_gui.ui.shell.documents.saver import QUESTION
from cycleswap_gui.ui.shell.window import Window
from cycleswap_gui.workspace import Generated, Student, replace_at

TEXTS = [
    "",
    " ",
    "rust",
    "not good!!!",
    "(",
    "a|",
    "好 不好",
    "😀",
    "<b>x</b>",
    "=1+1",
    "new tyres, bike",
    "1987-03, 5",
]
NUMBERS = ["0", "1", "2", "3", "0.5", "7", "40", "300"]
KEYS = [Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End]
PATIENCE = 10
"""Seconds that cancelled work may take to let go of its thread before it counts as a hang."""


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def from_a_cold_cache(view, w):
    """The warm cache is put back, so that a bad key can still show itself later."""
    warm, cache.entries = cache.entries, {}
    try:
        return view.study(w, silent)
    finally:
        cache.entries = warm


def contents(figure):
    """A figure's words and numbers. Of a long table, the first rows."""
    grid = spreadsheet.as_grid(figure)
    bars = [(bar.text, bar.tone) for bar in getattr(figure, "bars", ())]
    rows = [
        tuple(grid.rows[n]) for n in range(min(len(grid.rows), 200 if isinstance(figure, Grid) else 5000))
    ]
    return figure.title, grid.headers, len(grid.rows), rows, bars


def trigger(window, keys):
    next(each for each in window.actions() if each.shortcut().toString() == keys).trigger()


class SharedFile:
    """Two windows work on one file, on a disk that sometimes fails, and then both users leave.

    They answer every question by saving. So each edit must be on the disk in the end, or it was lost with no question.
    """

    def __init__(self, window, folder, rng):
        self.first, self.second = window, Window(folder / "home")
        self.folder, self.rng, self.names = folder, rng, count()
        self.file = folder / "shared.cycleswap"

    def run(self):
        windows, edits = (self.first, self.second), [f"<edit {n}>" for n in range(12)]
        self.folder.mkdir()
        workspace_file.save(catalog.lecture(), self.file)
        self.second.show()
        self.second.start()
        self.first.go("data/table")
        trigger(self.first, "Ctrl+N")
        self._agree(self.first)
        for window in windows:
            self.reopen(window)
        moves = [self.save] * 3 + [self.reopen, self.fail, self.dataset, self.lesson, self.lesson, self.leave]
        for edit in edits:
            window = self.rng.choice(windows)
            w, path = window.document.workspace, self.rng.choice(["typed.text", "typed.text", "notes"])
            window.document.edit("", replace_at(w, path, attrgetter(path)(w) + edit))
            self.rng.choice(moves)(window)
        self.rng.choice([self.second.close, self.second.log_off])()
        self._agree(self.second)
        assert not self.second.isVisible() and not self.second.faults, self.second.faults
        self.second.deleteLater()
        trigger(self.first, "Ctrl+N")
        self._agree(self.first)
        assert self.first.document.workspace == catalog.lecture()
        works = [workspace_file.load(path) for path in self.folder.glob("*.cycleswap")]
        works += [
            c.load(silent) for run in self.folder.glob("home/*/run-*/") for c in recovery_store.copies_in(run)
        ]
        kept = "".join(workspace_file.encode_settings(w).decode() for w in works)
        assert (lost := [edit for edit in edits if edit not in kept]) == [], f"lost with no question: {lost}"
        return len(edits)

    def _name(self):
        return self.folder / f"{next(self.names)}.cycleswap"

    def _agree(self, window):
        """Until nothing more is asked or written."""
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            if window.writer.pending or window.runner.working_for(window.files):
                pause(2)
            elif on_show(window, QFileDialog):
                choose_file(window, self._name())
            elif box := on_show(window, QMessageBox):
                answer(window, box.defaultButton().text())
            else:
                return
        raise AssertionError("the questions never end")

    def reopen(self, window):
        window.files.open(self.file)
        self._agree(window)

    def save(self, window):
        window.saver.save()
        self._agree(window)

    def fail(self, window):
        with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
            window.autosave.keep()
            self.save(window)

    def dataset(self, window):
        window.files.open_dataset(self.rng.choice(["cycleswap", "trap"]))

    def lesson(self, window):
        if window.guide.session and self.rng.random() < 0.7:
            window.guide.go(self.rng.choice([n for n in range(3) if n != window.guide.session.index]))
        else:
            window.guide.start(lessons.shipped("exercises"))

    def leave(self, window):
        window.guide.leave()


class SharedAccount(SharedFile):
    """Two people take turns on one account. Ana types her ID, and Bo does not.

    Each tries to open every recovery copy with what they know. They must get all their own work back, and see none of
    the other's.
    """

    PROOFS = (("Ana", "S-100"), ("Bo", "what Bo wrote in his notes"))

    def __init__(self, folder, rng):
        self.folder, self.rng, self.names = folder, rng, count()

    def run(self, turns=4):
        self.folder.mkdir()
        edits, window = [], None
        for turn in range(turns):
            self._become(turn)
            window = window or self._launch()
            self._resume(window)
            for _ in range(3):
                edits.append(f"<{self.person} edit {len(edits)}>")
                self._write(window, edits[-1])
                self.rng.choice([self.save, self.dataset, self.lesson, self.leave, self.lesson])(window)
                self._check(window)
            window = self._end_turn(window)
        found = ""
        for turn in range(2):
            self._become(turn)
            window = window or self._launch()
            self._resume(window)
            trigger(window, "Ctrl+N")
            self._agree(window)
            own = "".join(
                workspace_file.encode_settings(workspace_file.load(path)).decode() for path in self._files()
            )
            assert f"<{self.other} " not in own, "one person's file has the other's work"
            found += own
        self._close(window)
        assert (lost := [edit for edit in edits if edit not in found]) == [], f"lost with no question: {lost}"
        return len(edits)

    def _name(self):
        return self.folder / f"{self.person} {next(self.names)}.cycleswap"

    def _become(self, turn):
        self.person, self.proof = self.PROOFS[turn % 2]
        self.other = self.PROOFS[1 - turn % 2][0]

    def _files(self):
        return sorted(self.folder.glob(f"{self.person} *.cycleswap"))

    def _launch(self):
        window = Window(self.folder / "home")
        window.show()
        window.start()
        return window

    def _wait(self, window):
        while window.runner.busy:
            pause(2)
        self._agree(window)
        if window.runner.busy:
            self._wait(window)

    def _check(self, window):
        shown = [window.windowTitle(), window.banner.label.text(), *map(str, window.files.recent)]
        shown.append(workspace_file.encode_settings(window.document.own).decode())
        assert not any(f"{self.other} " in each for each in shown), f"{self.person} sees {self.other}'s work"
        assert not window.faults, window.faults

    def _prove(self, window):
        self._wait(window)
        if dialog := on_show(window, QInputDialog):
            dialog.setTextValue(self.proof)
            dialog.accept()
            self._wait(window)
        self._check(window)

    def _resume(self, window):
        """Open each own file, restore what it offers, and then try every copy in the list."""
        for path in self._files():
            window.files.open(path)
            self._agree(window)
            self._wait(window)
            if restore := next(
                (b for b in named(window.banner) if b.isVisible() and b.text() == "Restore them"), None
            ):
                restore.click()
                self._prove(window)
        row = 0
        while True:
            window.recovery.choose()
            while window.runner.busy:
                pause(2)
            listing = on_show(window, QListWidget) if not on_show(window, QMessageBox) else None
            if listing is None or row >= listing.count():
                on_show(window, QDialog).reject()
                return
            assert not any(self.other in listing.item(n).text() for n in range(listing.count()))
            before = window.document.file
            listing.setCurrentRow(row)
            QTest.keyClick(listing, Qt.Key.Key_Return)
            self._prove(window)
            row += window.document.file is before

    def _write(self, window, edit):
        w = window.document.workspace
        if self.person == "Ana":
            w = replace_at(w, "student", Student("Ana", self.proof))
        elif self.proof not in w.notes:
            w = replace_at(w, "notes", w.notes + self.proof)
        path = self.rng.choice(["typed.text", "notes", "report.purpose"])
        window.document.edit("", replace_at(w, path, attrgetter(path)(w) + edit))

    def _end_turn(self, window):
        """Returns the window, if the next person goes on in it."""
        way = self.rng.choice(["new", "close", "log off", "crash"])
        if way == "new":
            trigger(window, "Ctrl+N")
            self._agree(window)
            return window
        if way == "crash":
            self._wait(window)
            window.autosave.keep()
            self._wait(window)
            window.leave(keep_copies=True)
        elif way == "log off":
            window.log_off()
        self._close(window)
        return None

    def _close(self, window):
        window.close()
        self._agree(window)
        assert not window.isVisible()
        window.deleteLater()


class Stress:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.rng = window, folder, random.Random(seed)
        self.done, self.checked, self.last = Counter(), 0, ""
        self.edits_found = 0
        rng = random.Random(0)
        rows = [
            f"{rng.choice(TEXTS).replace(',', '')} {rng.choice(['fine old bike', 'awful rusty bike', '精装两房'])} {n % 7},"
            f"{rng.choice(['', n, n * 3, n])},{rng.choice('abc')},2020-{n % 12 + 1:02}-15,{rng.choice(['yes', 'no'])}"
            for n in range(90)
        ]
        (folder / "table.csv").write_text("\n".join(["text,price,town,date,sold", *rows]), encoding="utf-8")

    def step(self):
        weights = {
            self.control: 50,
            self.figure: 10,
            self.view: 16,
            self.undo: 6,
            self.cancel: 2,
            self.dataset: 2,
        }
        weights |= {
            self.lesson: 3,
            self.table: 1,
            self.save: 1,
            self.reopen: 1,
            self.look: 0.3,
            self.check: 8,
            self.share: 0.4,
            self.take_turns: 0.3,
            self.keep: 3,
            self.project: 0.5,
            self.new_rows: 0.5,
        }
        (action,) = self.rng.choices(list(weights), list(weights.values()))
        self.last = f"{action.__name__} in {self.window.view.id}"
        action()
        self.done[action.__name__] += 1
        pause(self.rng.choice([0, 0, 2, 20]))
        self._give_up_the_document()
        for dialog in self.window.findChildren(QDialog):
            if dialog.isVisible():
                dialog.reject()
        source = self.window.document.workspace.source
        if isinstance(source, Generated) and source.rows > 1000:  # small data reaches more results
            self.window.document.edit("", replace_at(self.window.document.workspace, "source.rows", 300))
        assert not self.window.faults, f"after {self.last}:\n{self.window.faults[0]}"

    def _give_up_the_document(self):
        if (box := on_show(self.window, QMessageBox)) and box.text().startswith(QUESTION):
            answer(self.window, "Do not save")

    def control(self):
        kinds = (
            QAbstractButton
            | QAbstractSpinBox
            | QComboBox
            | QSlider
            | QLineEdit
            | QPlainTextEdit
            | QAbstractItemView
        )
        view, rng = self.window.view, self.rng
        places = (view.controls, view.top, view.notice, self.window.guide.panel)
        found = [w for place in places for w in named(place) if isinstance(w, kinds)]
        usable = [w for w in (*found, view.fold) if w.isVisible() and w.isEnabled()]
        if not usable:
            return
        control = rng.choice(usable)
        self.last = f"{control.accessibleName()} in {view.id}"
        if isinstance(control, QAbstractButton):
            QTest.mouseClick(control, LEFT, pos=QPoint(8, control.height() // 2))
        elif isinstance(control, QAbstractSpinBox):
            control.selectAll()
            QTest.keyClicks(control, rng.choice(NUMBERS))
            QTest.keyClick(control, Qt.Key.Key_Return)
        elif isinstance(control, QLineEdit | QPlainTextEdit):
            if rng.random() < 0.7:
                control.selectAll()
            QApplication.clipboard().setText(rng.choice(TEXTS) or " ")
            QTest.keyClick(control, Qt.Key.Key_V, CTRL)
        elif isinstance(control, QComboBox) and rng.random() < 0.3:
            QTest.mouseClick(control, LEFT)
            for key in (rng.choice(KEYS), Qt.Key.Key_Return):
                QTest.keyClick(control.view(), key)
            control.hidePopup()
        else:
            QTest.keyClick(control, rng.choice(KEYS))
            if isinstance(control, QAbstractItemView):
                QTest.keyClick(control, Qt.Key.Key_Space)

    def figure(self):
        if cards := [card for card in self.window.view.board.cards if card.isVisible()]:
            drawer = self.rng.choice(cards).drawer
            header = isinstance(drawer, QAbstractItemView) and self.rng.random() < 0.2
            area = drawer.horizontalHeader() if header else drawer
            area = area.viewport() if hasattr(area, "viewport") else area
            QTest.mouseClick(
                area,
                LEFT,
                pos=QPoint(self.rng.randrange(area.width() + 1), self.rng.randrange(area.height() + 1)),
            )
            pause(10)

    def view(self):
        self.window.go(self.rng.choice(views.IDS))

    def keep(self):
        self.window.tabs.add_button.click()
        if self._finishes(1.5) and (dialog := QApplication.activeModalWidget()):
            dialog.accept()

    def undo(self):
        history = self.window.document.history
        for _ in range(self.rng.randint(1, 4)):
            (history.undo if self.rng.random() < 0.7 else history.redo)()

    def cancel(self):
        self.window.runner.cancel()
        self._let_go()

    def _let_go(self):
        deadline = time.monotonic() + PATIENCE
        while self.window.runner.stopping:
            assert time.monotonic() < deadline, f"a hang after {self.last}"
            pause(5)

    def dataset(self):
        self.window.files.open_dataset(self.rng.choice(catalog.NAMES))

    def lesson(self):
        if self.window.guide.session and self.rng.random() < 0.8:
            self.window.guide.forward()
        else:
            self.window.guide.start(lessons.shipped(self.rng.choice(lessons.SHIPPED)))

    def table(self):
        self.window.files.open(self.folder / "table.csv")
        preview = next(each for each in self.window.findChildren(Preview) if each.isVisible())
        if self._finishes(3):
            pause(20)
            QTest.mouseClick(preview.confirm, LEFT)

    def save(self):
        self.window.saver.save_as()
        choose_file(self.window, self.folder / "work.cycleswap")

    def reopen(self):
        if (self.folder / "work.cycleswap").exists():
            self.window.files.open(self.folder / "work.cycleswap")
            self._give_up_the_document()
            self._finishes(2)
            assert "damaged" not in self.window.banner.label.text(), self.window.banner.label.text()

    def share(self):
        self.edits_found += SharedFile(
            self.window, self.folder / f"shared-{self.rng.getrandbits(64)}", self.rng
        ).run()

    def take_turns(self):
        self.edits_found += SharedAccount(self.folder / f"account-{self.rng.getrandbits(64)}", self.rng).run()

    def look(self):
        self.window.look.toggle_projector()
        self.window.look.toggle_projector()

    def project(self):
        """A few keys of a projected lesson, with a visit to the full app."""
        self.lesson()
        self.window.look.toggle_projector()
        guide = self.window.guide
        for _ in range(self.rng.randint(1, 5)):
            self.rng.choice(
                [guide.forward, guide.forward, guide.back, self.window.teaching.toggle_controls]
            )()
            pause(self.rng.choice([0, 20, 100]))
        self.window.look.toggle_projector()

    def new_rows(self):
        QApplication.clipboard().setText((self.folder / "table.csv").read_text("utf-8"))
        view = self.window.go("models/predict_new_rows")
        for each in view.findChildren(QAbstractButton):
            if each.property("id") == "paste_new_rows" and each.isVisible():
                each.click()

    def _finishes(self, seconds):
        deadline = time.monotonic() + seconds
        while self.window.runner.busy and time.monotonic() < deadline:
            pause(5)
        return not self.window.runner.busy

    def check(self):
        """What is on screen and not dimmed must be what the study gives for the workspace as it is now."""
        if not self._finishes(1.5):
            self.cancel()
            return
        view, w = self.window.view, self.window.document.workspace
        if not view.isVisible():  # a slide, or a lesson's step with no view
            return
        if not view.board.veil.isVisible() and not view.covered:
            assert view.answered == w, f"a stale result in {view.id}"
            self._let_go()
            fresh = from_a_cold_cache(view, w)
            said, shown = view.headline.text(), [contents(card.figure) for card in view.board.cards]
            if view.shown is not view.panel:  # a lesson's step shows a part of it, in its own words
                said, shown = view.panel.headline, [contents(f) for row in view.panel.figures for f in row]
            elif view.panel.folded:
                on_show = view.panel if view.unfolded else view.panel.brief()
                assert shown == [contents(f) for row in on_show.figures for f in row], (
                    f"a wrong fold in {view.id}"
                )
                shown = [contents(f) for row in view.panel.figures for f in row]
            assert said == fresh.headline, f"a stale sentence in {view.id}"
            assert shown == [contents(each) for row in fresh.figures for each in row], (
                f"a stale figure in {view.id}"
            )
            self.checked += 1
        else:
            assert view.covered or view.notice.isVisible(), f"{view.id} is dimmed, and does not say why"
