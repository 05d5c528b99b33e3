"""Opening workspaces, tables, built-in data sets, and the list of recent files."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui.content import authoring, catalog, changes
from cycleswap_gui.content.set_up import PERSONAL
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.storage.suffixes import SUFFIXES
from cycleswap_gui.storage.workspace_file import SUFFIX
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.document import Document, OpenFile
from cycleswap_gui.ui.core.runner import URGENT, Request, Runner
from cycleswap_gui.ui.core.state import State, work_in
from cycleswap_gui.ui.dialogs import Action, nothing
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.workspace import Generated, Workspace

MOST_RECENT = 8
"""How many files the list of recent ones holds."""


class Files(QObject):
    """Opens whatever the user chooses, drops or pastes."""

    table_chosen = Signal(object)
    """A file or pasted text, which needs a preview."""
    table_opened = Signal()
    workspace_opened = Signal()

    def __init__(
        self, document: Document, runner: Runner, messages: Messages, saver: Saver, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._document = document
        self._runner = runner
        self._saver = saver
        self._messages = messages
        self._parent = parent
        self.recent: list[Path] = []
        """The newest first. It is never stored, since it would tell the next student what the last one did."""

    def start(
        self, w: Workspace, file: OpenFile, then: Action = nothing, declined: Workspace | None = None
    ) -> None:
        """Replace the document with `w`, once the user has saved it or given it up. `then` follows.

        `declined` is the document as it was when the user already chose not to save it.
        """

        def replace() -> None:
            self._document.open(w, file)
            then()

        self._saver.before_replacing(replace, declined)

    def choose(self) -> None:
        """Ask for a table or a workspace, and open it."""
        endings = (*SUFFIXES, SUFFIX)
        dialogs.ask_to_open(
            self._parent, "Open a table or a workspace", "Tables and workspaces", endings, self.open
        )

    def choose_folder(self) -> None:
        """Ask for a folder of texts, and open it as a table."""
        dialogs.ask_for_folder(self._parent, "Open a folder that has a subfolder for each class", self.open)

    def open(self, origin: Path | bytes) -> None:
        """Open a workspace, or start the preview of a table. `origin` is a path, or text that was pasted."""
        self._messages.clear_error()
        if isinstance(origin, Path) and workspace_file.is_workspace(origin):
            self._saver.before_replacing(partial(self._open_workspace, origin.absolute()))
        else:
            self.table_chosen.emit(origin)

    def _open_workspace(self, path: Path) -> None:
        """Read a workspace, and make it the document. The question about saving came first, as it may be this file."""
        declined = self._document.own

        def read(progress: Progress) -> OpenFile:
            digest = files.digest(path)
            w = workspace_file.load(path, progress)
            if authoring.is_blank_copy(w):  # a class may share that file, so Save must ask for another
                return OpenFile(saved=w)
            return OpenFile(path, w, digest, workspace_file.identity(path))

        def opened(file: OpenFile) -> None:
            assert file.saved
            self.remember(path)
            self.start(file.saved, file, self.workspace_opened.emit, declined)

        self._runner.submit(Request(self, read, opened, self._messages.report, priority=URGENT))

    def use_table(self, origin: Path | bytes | None, w: Workspace, continues: bool = False) -> None:
        """Start a document on a table that came from `origin`. A table that is in no file counts as unsaved work.

        With `continues`, `w` is the open document on a new version of its table, and the change can be undone.
        """

        def opened() -> None:
            self.table_opened.emit()
            if isinstance(origin, Path):
                self.remember(origin)

        w = work_in(w)
        if continues:
            self._document.push("opening the new version of the table", State(w))
            opened()
        else:
            self.start(w, OpenFile(saved=w if isinstance(origin, Path) else None), opened)

    def _use_in_step_only(self, preset: Workspace) -> bool:
        """On slides and in a trial, put other data in the current step, and not in the document. Return whether it did."""
        state = self._document.state
        if state.session is None or state.session.mode == "desk":
            return False
        self._document.edit(
            "opening other data", changes.with_fields_of(preset, state.workspace, (*PERSONAL, "sentences"))
        )
        return True

    def open_dataset(self, name: str) -> None:
        """Show a built-in data set.

        A document on built-in data goes on, and keeps the settings of each data set. One with a table is replaced.
        """
        own = self._document.own
        card = catalog.card(name)
        if self._use_in_step_only(card.preset):
            return
        if isinstance(own.source, Generated):
            self._document.push(f"opening “{card.title}”", State(changes.on_dataset(own, name)))
        else:
            self.start(card.preset, OpenFile())

    def reset(self, then: Action = nothing) -> None:
        """Start a new document with the lecture's data. `then` follows."""
        if self._use_in_step_only(catalog.lecture()):
            then()
        else:
            self.start(catalog.lecture(), OpenFile(), then)

    def take(self, mime: QMimeData) -> None:
        """Open what was dropped or pasted: a file, a folder, or cells copied from a spreadsheet."""
        dropped = [url.toLocalFile() for url in mime.urls() if url.isLocalFile()]
        if dropped:
            self.open(Path(dropped[0]))
        elif "\n" in mime.text().strip():
            self.open(mime.text().encode("utf-8", "replace"))
        else:
            self._messages.report(
                UserError("That is not a table.", "Copy the cells of a spreadsheet, with their header row.")
            )

    def remember(self, path: Path) -> None:
        """Put a file at the top of the list of recent ones."""
        self.recent = list(dict.fromkeys([path.absolute(), *self.recent]))[:MOST_RECENT]
