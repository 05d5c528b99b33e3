"""Gives back the work that earlier runs left, and only to its owner."""

import time
from collections.abc import Callable
from contextlib import suppress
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
from cycleswap_gui.ui.shell.documents.autosave import Keeper, lock_of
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
NEEDS = {
    "student ID": " · needs its student ID",
    "words": " · needs words that you wrote in it",
    "table": " · needs its table's file name",
    "file": " · open your saved file to get it",
    "": "",
}


def _ended_runs(root: Path) -> list[Path]:
    ended = []
    for run in sorted(root.glob("run-*/")):
        if (lock := lock_of(run)).tryLock(0):
            recovery_store.tidy(run)
            lock.unlock()
            ended.append(run)
    return ended


def _runs_elsewhere(root: Path) -> list[Path]:
    """In a network home, nobody can tell if another PC's run has ended. Its owner may be at this PC now."""
    found = []
    for run in sorted(root.glob("run-*/")):
        lines = []
        with suppress(OSError):
            lines = run.with_suffix(".lock").read_text("utf-8", "replace").splitlines()
        if lines[2:3] not in (
            [],
            [QSysInfo.machineHostName()],
        ):  # Qt writes the process, the program and the host
            found.append(run)
    return found


def _copies(root: Path) -> list[Copy]:
    """The latest first."""
    runs = dict.fromkeys([*_ended_runs(root), *_runs_elsewhere(root)])
    return sorted(
        (copy for run in runs for copy in recovery_store.copies_in(run)), key=lambda copy: copy.time
    )[::-1]


def _when(copy: Copy) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(copy.time))


def _described(copy: Copy) -> str:
    return f"{_when(copy)} · {copy.title or 'a copy that cannot be read'}{NEEDS[copy.owner.proof]}"


class Recovery(QObject):
    """Work is offered once right after a crash, when its file is opened again, and under File > Recover."""

    restored = Signal()

    def __init__(
        self,
        document: Document,
        runner: Runner,
        messages: Messages,
        files: Files,
        keeper: Keeper,
        root: Path,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._document, self._runner, self._messages = document, runner, messages
        self._files, self._keeper, self._root, self._parent = files, keeper, root, parent
        document.replaced.connect(self._offer_with_the_file)

    def _on_disk(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        self._runner.submit(Request(object(), work, done, self._messages.report, "disk"))

    def offer_after_a_crash(self) -> None:
        def find(_progress: Progress) -> list[Copy]:
            runs = filter(recovery_store.crashed_just_now, _ended_runs(self._root))
            return [copy for run in runs for copy in recovery_store.copies_in(run) if copy.title]

        def offer(copies: list[Copy]) -> None:
            if not copies:
                return
            latest = max(copies, key=lambda copy: copy.time)
            said = f"CycleSwap did not close normally, and it kept the unsaved work ({_described(latest)})."
            if latest.owner.proof == "file":
                self._messages.banner.post(said, key="crash")
            else:
                restore = ("Restore it", partial(self._for_its_owner, latest, self._restore))
                later = ("Not now", dialogs.nothing)
                self._messages.banner.post(
                    f"{said} It is also under File > Recover.", restore, later, key="crash"
                )

        self._on_disk(find, offer)

    def _offer_with_the_file(self) -> None:
        file = self._document.file

        def find(_progress: Progress) -> Copy | None:
            return next((copy for copy in _copies(self._root) if copy.owner.file == file.identity), None)

        def with_proof(copy: Copy, use: Callable[[Copy], None]) -> None:
            """Several people may open one file. A copy with another ID than the file's is that person's."""
            assert file.saved
            if copy.owner.student_id in ("", plain(file.saved.student.id)) or copy.owner.has_key:
                use(copy)
            else:
                self._for_its_owner(copy, use)

        def offer(copy: Copy | None) -> None:
            if copy and self._document.file is file:
                self._messages.banner.withdraw("crash")
                self._messages.banner.post(
                    f"CycleSwap kept changes to this file that were not saved ({_when(copy)}).",
                    ("Restore them", partial(with_proof, copy, self._restore)),
                    ("Delete them…", partial(with_proof, copy, self._ask_to_delete)),
                    ("Not now", dialogs.nothing),
                    key="unsaved changes",
                )

        self._messages.banner.withdraw("unsaved changes")
        if file.identity and not self._document.is_unsaved:  # or else it was just restored
            self._on_disk(find, offer)

    def choose(self) -> None:
        self._messages.banner.withdraw("crash")
        self._on_disk(lambda _: _copies(self._root), self._list)

    def _list(self, copies: list[Copy]) -> None:
        def take(use: Callable[[Copy], None]) -> None:
            dialog.close()
            self._for_its_owner(copies[listing.currentRow()], use)

        if not copies:
            dialogs.ask(self._parent, "There is no unsaved work to recover.", leave="OK")
            return
        dialog, listing, buttons = QDialog(self._parent), QListWidget(), QHBoxLayout()
        dialog.setWindowTitle("Recover unsaved work")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        listing.setAccessibleName("Copies")
        listing.addItems([f"{number}.  {_described(copy)}" for number, copy in enumerate(copies, 1)])
        listing.setCurrentRow(0)
        listing.activated.connect(lambda: take(self._restore))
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
        """Changes to the open file go on with that file."""

        def restored(w: Workspace) -> None:
            self._messages.alert.say()
            now = self._document.file
            file = replace(now) if now.identity and now.identity == copy.owner.file else OpenFile()
            self._files.start(w, file, took_over)

        def took_over() -> None:
            self._keeper.take_over(copy)
            self.restored.emit()

        self._on_disk(copy.load, restored)

    def _ask_to_delete(self, copy: Copy) -> None:
        delete = partial(
            self._on_disk, lambda _: copy.delete(), lambda _: self._messages.tell("The copy is deleted.")
        )
        dialogs.ask(
            self._parent, f"Delete this work? You cannot undo this.\n\n{_when(copy)}", ("Delete", delete)
        )
