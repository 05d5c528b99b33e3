"""Opening and saving: workspaces, tables, built-in data sets, and the list of recent files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from weakref import WeakSet

from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.storage.suffixes import SUFFIXES
from cycleswap_gui.storage.workspace_file import SUFFIX
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.document import PERSONAL, Document, SaveState, work_in
from cycleswap_gui.ui.core.runner import URGENT, Request, Runner
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.shell.writer import Writer
from cycleswap_gui.workspace import Imported, Workspace

MOST_RECENT = 8


class Files(QObject):
    saved = Signal()
    table_chosen = Signal(object)
    """A file or pasted text, which needs a preview."""
    table_opened = Signal()

    def __init__(
        self, document: Document, runner: Runner, writer: Writer, messages: Messages, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._document, self._runner, self._writer = document, runner, writer
        self._messages, self._parent = messages, parent
        self._save_states: WeakSet[SaveState] = WeakSet()
        self.recent: list[Path] = []
        """For this run only: names and folders would tell the next student what the last one did."""

    def choose(self) -> None:
        endings = (*SUFFIXES, SUFFIX)
        dialogs.ask_to_open(
            self._parent, "Open a table or a workspace", "Tables and workspaces", endings, self.open
        )

    def open(self, origin: Path | bytes) -> None:
        self._messages.alert.say()
        if isinstance(origin, Path) and workspace_file.is_one(origin):
            path = origin

            def opened(w: Workspace) -> None:
                save_state = SaveState(path.absolute(), w)
                self._save_states.add(save_state)
                self._document.open(f"opening “{path.name}”", w, save_state)
                self._remember(path)

            work = Request(
                self, lambda p: workspace_file.load(path, p), opened, self._messages.report, priority=URGENT
            )
            self._runner.submit(work)
        else:
            self.table_chosen.emit(origin)

    def use_table(self, origin: Path | bytes, w: Workspace) -> None:
        assert isinstance(w.source, Imported)
        self._document.open(
            f"opening “{w.source.name}”", self._with_own_work(work_in(w)), SaveState(None, None)
        )
        self.table_opened.emit()
        if isinstance(origin, Path):
            self._remember(origin)

    def open_dataset(self, name: str) -> None:
        card = catalog.card(name)
        w = self._with_own_work(card.preset)
        self._document.open(f"opening “{card.title}”", w, SaveState(None, card.preset))

    def reset(self) -> None:
        self._document.open("“Reset to the lecture”", catalog.lecture(), SaveState(None, catalog.lecture()))

    def _with_own_work(self, w: Workspace) -> Workspace:
        return replace(w, **{name: getattr(self._document.state.own, name) for name in PERSONAL})

    def take(self, mime: QMimeData) -> None:
        """Open what was dropped or pasted: a file, or cells copied from a spreadsheet."""
        files = [url.toLocalFile() for url in mime.urls() if url.isLocalFile()]
        if files:
            self.open(Path(files[0]))
        elif "\n" in mime.text().strip():
            self.open(mime.text().encode("utf-8", "replace"))
        else:
            self._messages.report(
                UserError("That is not a table.", "Copy the cells of a spreadsheet, with their header row.")
            )

    def _remember(self, path: Path) -> None:
        self.recent = list(dict.fromkeys([path.absolute(), *self.recent]))[:MOST_RECENT]

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        if path := self._document.state.save_state.path:
            self._write(path, then)
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        stem = (self._document.state.save_state.path or Path("My work")).stem
        dialogs.ask_where_to_save(
            self._parent, "Save the workspace", stem, {SUFFIX: "Workspaces"}, partial(self._write, then=then)
        )

    def _write(self, path: Path, then: Callable[[], object]) -> None:
        save_state, w = self._document.state.save_state, work_in(self._document.state.own)

        def done() -> None:
            for other in self._save_states:
                if other.path == path.absolute():  # its file now holds this work instead
                    other.path = other.saved = None
            save_state.path, save_state.saved = path.absolute(), w
            self._save_states.add(save_state)
            self._remember(path)
            self.saved.emit()
            then()

        def work(progress: Progress) -> str:
            workspace_file.save(w, path, progress)
            return (
                "It holds your own work and your answers, but not the lesson's set-up." if in_lesson else ""
            )

        in_lesson = self._document.state.session is not None
        self._writer.write(path, work, done)
