"""Saving the document, and the one question that comes before it is replaced."""

import secrets
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.storage.workspace_file import SUFFIX
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.dialogs import Action, nothing
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.widgets.controls import finish_typing
from cycleswap_gui.workspace import Workspace

QUESTION = "Save your work?"


class _ChangedOnDisk(Exception):
    pass


class Saver(QObject):
    saved = Signal(Path)

    def __init__(self, document: Document, writer: Writer, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._writer, self._parent = document, writer, parent

    @property
    def at_risk(self) -> bool:
        """Would closing lose anything?"""
        return bool(self._writer.pending) or self._document.is_unsaved

    def save(self, then: Action = nothing, name: str = "", title: str = "Save your work") -> None:
        """`then` follows once the file is written. `name` and `title` are for a document that has no file yet."""
        if path := self._document.file.path:
            self._write(then, path, check=True)
        else:
            self.save_as(then, name, title)

    def save_as(self, then: Action = nothing, name: str = "", title: str = "Save your work") -> None:
        path = self._document.file.path
        stem = "".join(c for c in name if c.isalnum() or c in " ()").strip() or (
            path.stem if path else "My work"
        )
        folder = path.parent if path else None
        dialogs.ask_where_to_save(
            self._parent, title, stem, {SUFFIX: "Workspaces"}, partial(self._write, then), folder
        )

    def before_replacing(self, then: Action, declined: Workspace | None = None) -> None:
        """Do `then` once the document is saved or given up, and no file is being written.

        `declined` is the document as it was when the user already chose not to save it.
        """
        finish_typing()
        again = partial(self.before_replacing, then, declined)
        if self._writer.pending:
            self._wait(again)
        elif self._document.is_unsaved and self._document.own != declined:
            path = self._document.file.path
            lost = f"your changes to “{path.name}”" if path else "all that you have changed and written"
            question = f"{QUESTION}\n\nIf you do not, you will lose {lost}."
            dialogs.ask(
                self._parent, question, ("Do not save", then), safe=("Save", partial(self.save, again))
            )
        else:
            then()

    def _wait(self, then: Action) -> None:
        """If the writing fails, nothing follows, so that its message is seen."""

        def stop() -> None:
            self._writer.stop()
            then()

        names = wording.joined([wording.quoted(path.name) for path in self._writer.pending.values()])
        box = dialogs.ask(
            self._parent, f"CycleSwap is still writing {names}. Please wait.", ("Do not write it", stop)
        )
        self._writer.ended.connect(box.done, Qt.ConnectionType.SingleShotConnection)
        box.finished.connect(lambda written: written and not box.clickedButton() and then())

    def _write(self, then: Action, path: Path, check: bool = False) -> None:
        """With no `check`, the user has already agreed to replace whatever is there."""
        w, file, path = self._document.own, self._document.file, path.absolute()
        identity = file.identity if path == file.path else secrets.token_hex(16)

        def work(progress: Progress) -> None:
            content = workspace_file.encode(w, progress, identity)
            if check and files.digest(path) not in (file.digest, b""):
                raise _ChangedOnDisk
            files.write(path, content)
            file.digest = files.digest(content)

        def done() -> None:
            file.path, file.saved, file.identity = path, w, identity
            self.saved.emit(path)
            then()

        def ask() -> None:
            dialogs.ask(
                self._parent,
                f"“{path.name}” was changed by another window or program. If you replace it, those changes are lost.",
                ("Replace it", partial(self._write, then, path)),
                safe=("Save with another name…", partial(self.save_as, then, f"{path.stem} (2)")),
            )

        self._writer.write(path, work, done, expected={_ChangedOnDisk: ask})
