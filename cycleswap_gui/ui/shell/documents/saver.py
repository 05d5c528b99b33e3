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
    """The file is no longer as this document last read or wrote it."""


class Saver(QObject):
    """Saves the document, and guards it from being replaced while it is unsaved."""

    saved = Signal(Path)

    def __init__(self, document: Document, writer: Writer, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._writer = writer
        self._parent = parent

    @property
    def at_risk(self) -> bool:
        """Whether closing would lose anything: unsaved work, or a file that is still being written."""
        return bool(self._writer.pending) or self._document.is_unsaved

    def save(self, then: Action = nothing, name: str = "", title: str = "Save your work") -> None:
        """Write the document to its file or, if it has none yet, do what `save_as` does."""
        path = self._document.file.path
        if path:
            self._write(then, path, check_unchanged=True)
        else:
            self.save_as(then, name, title)

    def save_as(self, then: Action = nothing, name: str = "", title: str = "Save your work") -> None:
        """Ask for a file in a dialog with this title, which suggests `name`. `then` follows once it is written."""
        path = self._document.file.path
        stem = dialogs.as_file_name(name)
        if not stem:
            stem = path.stem if path else "My work"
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
            self._wait_for_writer(again)
        elif self._document.is_unsaved and self._document.own != declined:
            path = self._document.file.path
            if path:
                question = f"{QUESTION}\n\nIf you do not, you will lose your changes to “{path.name}”."
            else:
                question = (
                    f"{QUESTION}\n\nIf you do not, you will lose all that you have changed and written."
                )
            dialogs.ask(
                self._parent, question, ("Do not save", then), safe=("Save", partial(self.save, again))
            )
        else:
            then()

    def _wait_for_writer(self, then: Action) -> None:
        """Show a box until a file has been written or given up, and then do `then`.

        If the writing fails, nothing follows, so that its message is seen.
        """

        def stop() -> None:
            self._writer.stop()
            then()

        def continue_if_written(written: int) -> None:
            if written and not box.clickedButton():
                then()

        names = wording.joined([wording.quoted(path.name) for path in self._writer.pending.values()])
        box = dialogs.ask(
            self._parent, f"CycleSwap is still writing {names}. Please wait.", ("Do not write it", stop)
        )
        self._writer.ended.connect(box.done, Qt.ConnectionType.SingleShotConnection)
        box.finished.connect(continue_if_written)

    def _write(self, then: Action, path: Path, check_unchanged: bool = False) -> None:
        """Write the document to `path`, which becomes its file. A new path gets a new identity.

        With `check_unchanged`, the user is asked before someone else's changes to the file are replaced. Without
        it, they have already agreed to replace whatever is there.
        """
        w = self._document.own
        file = self._document.file
        path = path.absolute()
        identity = file.identity if path == file.path else secrets.token_hex(16)

        def work(progress: Progress) -> None:
            content = workspace_file.encode(w, progress, identity)
            if check_unchanged and files.digest(path) not in (file.digest, b""):  # b"": there is no such file
                raise _ChangedOnDisk
            files.write(path, content)
            file.digest = files.digest(content)

        def done() -> None:
            file.path = path
            file.saved = w
            file.identity = identity
            self.saved.emit(path)
            then()

        def ask_to_replace() -> None:
            dialogs.ask(
                self._parent,
                f"“{path.name}” was changed by another window or program. If you replace it, those changes are lost.",
                ("Replace it", partial(self._write, then, path)),
                safe=("Save with another name…", partial(self.save_as, then, f"{path.stem} (2)")),
            )

        self._writer.write(path, work, done, expected={_ChangedOnDisk: ask_to_replace})
