"""Gives back the work that earlier runs left, and only to its owner."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QSysInfo, Qt, Signal
from PySide6.QtWidgets import QDialog, QHBoxLayout, QInputDialog, QListWidget, QVBoxLayout, QWidget

from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import recovery_store
from cycleswap_gui.storage.recovery_store import Copy
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.document import Document, OpenFile
from cycleswap_gui.ui.core.runner import Request, Runner
from cycleswap_gui.ui.shell.banner import About, Rank
from cycleswap_gui.ui.shell.documents.autosave import Autosave, lock_of
from cycleswap_gui.ui.shell.documents.files import Files
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.widgets.text import Label, button
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.student import plain

T = TypeVar("T")
ASKED = {
    "student ID": "This work has a student ID. Type that ID:",
    "words": "Show that this work is yours. Type a few words in a row that you wrote in it:",
    "table": "Show that this work is yours. Type the name of the file that its table came from:",
}
"""For each kind of proof that can be typed, the request for it."""
NEEDS = {
    "student ID": " · needs its student ID",
    "words": " · needs words that you wrote in it",
    "table": " · needs its table's file name",
    "file": " · open your saved file to get it",
    "": "",
}
"""For each kind of proof, what follows a copy's time and data in the list."""
CRASH = "crash"
"""The key of the banner's message about a crash."""


def _ended_runs(root: Path) -> list[Path]:
    """The folders of the runs that have ended, which nobody holds the lock of. Each is tidied on the way."""
    ended = []
    for run in sorted(root.glob("run-*/")):
        lock = lock_of(run)
        if lock.tryLock(0):
            recovery_store.tidy(run)
            lock.unlock()
            ended.append(run)
    return ended


def _runs_on_another_pc(run: Path) -> bool:
    """Whether the run's lock file names another host. Qt writes three lines there: process, program and host."""
    try:
        lines = run.with_suffix(".lock").read_text("utf-8", "replace").splitlines()
    except OSError:
        return False
    return len(lines) >= 3 and lines[2] != QSysInfo.machineHostName()


def _copies(root: Path) -> list[Copy]:
    """The copies that can be recovered, the latest first.

    In a network home, nobody can tell whether another PC's run has ended. Its owner may be at this PC now, so
    its copy is listed too.
    """
    ended = _ended_runs(root)
    elsewhere = [run for run in sorted(root.glob("run-*/")) if run not in ended and _runs_on_another_pc(run)]
    copies = [copy for run in ended + elsewhere for copy in recovery_store.copies_in(run)]
    copies.sort(key=lambda copy: copy.time)
    return copies[::-1]


def _when(copy: Copy) -> str:
    """The local date and time at which a copy was written."""
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(copy.time))


def _described(copy: Copy) -> str:
    """A copy's time, its data and the proof that it needs. It shows no name, ID or file name."""
    title = copy.title or "a copy that cannot be read"
    return f"{_when(copy)} · {title}{NEEDS[copy.owner.proof]}"


class Recovery(QObject):
    """Offers unsaved work in three places: once right after a crash, when its file is opened, and in File > Recover."""

    restored = Signal()

    def __init__(
        self,
        document: Document,
        runner: Runner,
        messages: Messages,
        files: Files,
        autosave: Autosave,
        root: Path,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._document = document
        self._runner = runner
        self._messages = messages
        self._files = files
        self._autosave = autosave
        self._root = root
        self._parent = parent
        document.replaced.connect(self._offer_with_the_file)

    def _on_disk(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """Run work on the disk lane. Each request has an owner of its own, so none cancels another."""
        self._runner.submit(Request(object(), work, done, self._messages.report, "disk"))

    def offer_after_a_crash(self) -> None:
        """Offer the latest copy that a recent crash left, if there is one."""

        def find(_progress: Progress) -> list[Copy]:
            runs = filter(recovery_store.crashed_just_now, _ended_runs(self._root))
            return [copy for run in runs for copy in recovery_store.copies_in(run) if copy.title]

        def offer(copies: list[Copy]) -> None:
            if not copies:
                return
            latest = max(copies, key=lambda copy: copy.time)
            text = f"CycleSwap did not close normally, and it kept the unsaved work ({_described(latest)})."
            if latest.owner.proof == "file":
                self._messages.banner.post(text, key=CRASH, rank=Rank.WARNING, about=About.THE_APP)
            else:
                self._messages.banner.post(
                    f"{text} It is also under File > Recover.",
                    ("Restore it", partial(self._for_its_owner, latest, self._restore)),
                    ("Not now", dialogs.nothing),
                    key=CRASH,
                    about=About.THE_APP,
                )

        self._on_disk(find, offer)

    def _offer_with_the_file(self) -> None:
        """If a copy has unsaved changes to the file that was just opened, offer them."""
        file = self._document.file

        def find(_progress: Progress) -> Copy | None:
            return next((copy for copy in _copies(self._root) if copy.owner.file == file.identity), None)

        def with_proof(copy: Copy, use: Callable[[Copy], None]) -> None:
            """Use the copy, but first ask for its ID if the file lacks that ID. Several people may open one file."""
            assert file.saved
            if copy.owner.student_id in ("", plain(file.saved.student.id)) or copy.owner.has_key:
                use(copy)
            else:
                self._for_its_owner(copy, use)

        def offer(copy: Copy | None) -> None:
            if copy and self._document.file is file:
                self._messages.banner.withdraw(CRASH)
                self._messages.banner.post(
                    f"CycleSwap kept changes to this file that were not saved ({_when(copy)}).",
                    ("Restore them", partial(with_proof, copy, self._restore)),
                    ("Delete them…", partial(with_proof, copy, self._ask_to_delete)),
                    ("Not now", dialogs.nothing),
                    about=About.DOCUMENT,
                )

        if file.identity and not self._document.is_unsaved:  # if it is unsaved, it was just restored
            self._on_disk(find, offer)

    def choose(self) -> None:
        """Let the user choose among all copies. This is File > Recover."""
        self._messages.banner.withdraw(CRASH)
        self._on_disk(lambda _: _copies(self._root), self._list)

    def _list(self, copies: list[Copy]) -> None:
        """Show the copies in a dialog, from which one can be restored or deleted."""

        def take(use: Callable[[Copy], None]) -> None:
            dialog.close()
            self._for_its_owner(copies[listing.currentRow()], use)

        if not copies:
            dialogs.ask(self._parent, "There is no unsaved work to recover.", leave="OK")
            return
        dialog = QDialog(self._parent)
        dialog.setWindowTitle("Recover unsaved work")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        listing = QListWidget()
        listing.setAccessibleName("Copies")
        listing.addItems([f"{number}.  {_described(copy)}" for number, copy in enumerate(copies, 1)])
        listing.setCurrentRow(0)
        listing.activated.connect(lambda: take(self._restore))
        buttons = QHBoxLayout()
        buttons.addWidget(button("Delete…", partial(take, self._ask_to_delete)))
        buttons.addStretch()
        buttons.addWidget(button("Close", dialog.close))
        buttons.addWidget(button("Restore", partial(take, self._restore), "primary"))
        layout = QVBoxLayout(dialog)
        layout.addWidget(
            Label("Unsaved work on this computer. A copy stays here until it is restored or deleted.")
        )
        layout.addWidget(listing)
        layout.addLayout(buttons)
        dialog.resize(theme.px(700), theme.px(320))
        dialog.open()

    def _for_its_owner(self, copy: Copy, use: Callable[[Copy], None]) -> None:
        """Call `use` on the copy, once the user has given the proof that it needs."""

        def check(typed: str) -> None:
            if copy.owner.is_proved_by(typed):
                use(copy)
            else:
                self._messages.report(
                    UserError("That does not match this work.", "To try again, choose File > Recover.")
                )

        proof = copy.owner.proof
        if not proof:
            use(copy)
        elif proof == "file":
            remedy = "Open that file, and CycleSwap offers them."
            self._messages.report(UserError("These are changes to a saved file.", remedy))
        else:
            dialog = QInputDialog(self._parent)
            dialog.setLabelText(ASKED[proof])
            dialog.setWindowTitle("Recover unsaved work")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.textValueSelected.connect(check)
            dialog.open()

    def _restore(self, copy: Copy) -> None:
        """Make a copy the document. If it holds changes to the open file, it keeps that file."""

        def restored(w: Workspace) -> None:
            self._messages.clear_error()
            open_file = self._document.file
            is_of_open_file = bool(open_file.identity) and open_file.identity == copy.owner.file
            file = replace(open_file) if is_of_open_file else OpenFile()
            self._files.start(w, file, took_over)

        def took_over() -> None:
            self._autosave.take_over(copy)
            self.restored.emit()

        self._on_disk(copy.load, restored)

    def _ask_to_delete(self, copy: Copy) -> None:
        """Delete a copy, if the user confirms that."""

        def delete() -> None:
            self._on_disk(lambda _: copy.delete(), lambda _: self._messages.tell("The copy is deleted."))

        dialogs.ask(
            self._parent, f"Delete this work? You cannot undo this.\n\n{_when(copy)}", ("Delete", delete)
        )
