"""Gives back the work that earlier runs left: offered once right after a crash, and listed under File > Recover."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QHBoxLayout, QInputDialog, QListWidget, QVBoxLayout, QWidget

from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import recovery_store
from cycleswap_gui.storage.recovery_store import Copy
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import Request, Runner
from cycleswap_gui.ui.core.state import SaveState
from cycleswap_gui.ui.shell.keeper import lock_of
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.widgets.text import Label, button
from cycleswap_gui.workspace import Workspace

T = TypeVar("T")
Use = Callable[[list[Copy]], None]


def _ended_runs(root: Path) -> list[Path]:
    ended = []
    for run in sorted(root.glob("run-*/")):
        if (lock := lock_of(run)).tryLock(0):
            recovery_store.tidy(run)
            lock.unlock()
            ended.append(run)
    return ended


def _described(copy: Copy) -> str:
    """Never by the student's name or ID."""
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(copy.time))
    what = wording.clipped(copy.title, 60) or "a copy that cannot be read"
    return f"{when} · {what}" + " · needs its student ID" * bool(copy.student_id)


class Recovery(QObject):
    deleted = Signal()

    def __init__(
        self, document: Document, runner: Runner, messages: Messages, root: Path, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._document, self._runner, self._messages = document, runner, messages
        self._root, self._parent = root, parent
        self._offers: list[str] = []

    def _on_disk(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        self._runner.submit(Request(object(), work, done, self._messages.report, "disk"))

    def offer_after_a_crash(self) -> None:
        def find(_progress: Progress) -> list[list[Copy]]:
            runs = filter(recovery_store.crashed_just_now, _ended_runs(self._root))
            return [
                copies for run in runs if (copies := [c for c in recovery_store.copies_in(run) if c.title])
            ]

        def offer(runs: list[list[Copy]]) -> None:
            for copies in runs:
                self._offers.append(str(copies[0].folder))
                self._messages.banner.post(
                    f"CycleSwap did not close normally, and it kept the unsaved work ({_described(copies[-1])}). "
                    "It is also under File > Recover.",
                    ("Restore it", partial(self._unlock, copies, self._restore)),
                    ("Not now", dialogs.nothing),
                    key=self._offers[-1],
                )

        self._on_disk(find, offer)

    def choose(self) -> None:
        def find(_progress: Progress) -> list[Copy]:
            copies = (copy for run in _ended_runs(self._root) for copy in recovery_store.copies_in(run))
            return sorted(copies, key=lambda copy: copy.time)[::-1]

        self._messages.banner.withdraw(*self._offers)
        self._on_disk(find, self._list)

    def _list(self, copies: list[Copy]) -> None:
        def take(use: Use) -> None:
            dialog.close()
            self._unlock([copies[listing.currentRow()]], use)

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
            Label("Unsaved work on this computer. A copy stays here until it is saved or deleted.")
        )
        layout.addWidget(listing)
        layout.addLayout(buttons)
        dialog.resize(theme.px(700), theme.px(320))
        dialog.open()

    def _unlock(self, copies: list[Copy], use: Use) -> None:
        def check(student_id: str) -> None:
            mine = [copy for copy in copies if copy.opens_with(student_id)]
            if any(copy.student_id for copy in mine):
                use(mine)
            else:
                self._messages.report(
                    UserError(
                        "That is not the student ID of this work.", "To try again, choose File > Recover."
                    )
                )

        if not any(copy.student_id for copy in copies):
            use(copies)
            return
        dialog = QInputDialog(self._parent)
        dialog.setLabelText("This work has a student ID. Type that ID:")
        dialog.setWindowTitle("Student ID")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(check)
        dialog.open()

    def _restore(self, copies: list[Copy]) -> None:
        def restored(works: list[Workspace]) -> None:
            self._messages.alert.say()
            for copy, w in zip(copies, works, strict=True):
                self._document.open(
                    "restoring the unsaved work", w, SaveState(None, None, recovered=(copy, w))
                )
            if len(works) > 1:
                said = "The latest work is on screen. Undo brings back the work from before it."
                self._messages.banner.post(said, key="restored")

        self._on_disk(lambda progress: [copy.load(progress) for copy in copies], restored)

    def _ask_to_delete(self, copies: list[Copy]) -> None:
        def deleted(_: None) -> None:
            self.deleted.emit()
            self.choose()

        delete = partial(self._on_disk, lambda _: copies[0].delete(), deleted)
        dialogs.ask(
            self._parent,
            f"Delete this work? You cannot undo this.\n\n{_described(copies[0])}",
            ("Delete", delete),
        )
