"""Opening workspaces, tables, built-in data sets, and the list of recent files."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.storage.suffixes import SUFFIXES
from cycleswap_gui.storage.workspace_file import SUFFIX
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import URGENT, Request, Runner
from cycleswap_gui.ui.core.state import CARRIED, SaveState, carrying, work_in
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.workspace import Imported, Lexicon, Workspace, replace_at

MOST_RECENT = 8
KEPT = {"student": "name and ID", "answers": "answers", "notes": "notes", "game": "bike listings"}
"""What is personal, and comes along to a table."""


class Files(QObject):
    table_chosen = Signal(object)
    """A file or pasted text, which needs a preview."""
    table_opened = Signal()
    workspace_opened = Signal()

    def __init__(self, document: Document, runner: Runner, messages: Messages, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._runner = document, runner
        self._messages, self._parent = messages, parent
        self._offered_for = document.state.save_state
        document.changed.connect(self._withdraw_offers)
        self.recent: list[Path] = []
        """For this run only: names and folders would tell the next student what the last one did."""

    def _withdraw_offers(self) -> None:
        """They are about the work that was on screen when they were made."""
        if self._offered_for is not self._document.state.save_state:
            self._offered_for = self._document.state.save_state
            self._messages.banner.withdraw("lexicon", "personal", "restored")

    def choose(self) -> None:
        endings = (*SUFFIXES, SUFFIX)
        dialogs.ask_to_open(
            self._parent, "Open a table or a workspace", "Tables and workspaces", endings, self.open
        )

    def open(self, origin: Path | bytes) -> None:
        self._messages.alert.say()
        if isinstance(origin, Path) and workspace_file.is_one(origin):
            self._open_workspace(origin.absolute())
        else:
            self.table_chosen.emit(origin)

    def _open_workspace(self, path: Path) -> None:
        def read(progress: Progress) -> tuple[bytes, Workspace]:
            return files.digest(path), workspace_file.load(path, progress)

        def opened(found: tuple[bytes, Workspace]) -> None:
            digest, w = found
            self._document.open(f"opening “{path.name}”", w, SaveState(path, w, digest))
            self.remember(path)
            self.workspace_opened.emit()

        self._runner.submit(Request(self, read, opened, self._messages.report, priority=URGENT))

    def use_table(self, origin: Path | bytes, w: Workspace) -> None:
        def without() -> None:
            """As other work, so that the answers and notes are set aside and not lost."""
            plain = carrying(self._document.workspace, w)
            self._document.open("removing the answers and notes", plain, SaveState(None, None))

        assert isinstance(w.source, Imported)
        self._open_data(w.source.name, work_in(w), None)
        now = self._document.workspace
        if kept := [words for name, words in KEPT.items() if getattr(now, name) != getattr(w, name)]:
            offer = f"When you save this table, the file will also have your {wording.joined(kept)}."
            self._messages.banner.post(
                offer, ("OK", dialogs.nothing), ("Use only the table", without), key="personal"
            )
        self.table_opened.emit()
        if isinstance(origin, Path):
            self.remember(origin)

    def open_dataset(self, name: str) -> None:
        card = catalog.card(name)
        self._open_data(card.title, card.preset, card.preset)

    def _open_data(self, title: str, w: Workspace, saved: Workspace | None) -> None:
        """Lexicon edits would change the new data's results, so they come along only when asked for."""

        def bring() -> None:
            self._document.edit(
                "using your lexicon", replace_at(self._document.workspace, "lexicon", own.lexicon)
            )

        own = self._document.state.own.workspace
        self._document.open(f"opening “{title}”", carrying(w, own, CARRIED), SaveState(None, saved))
        if own.lexicon not in (Lexicon(), w.lexicon):
            offer = "This data starts with the original lexicon. Your edits stay with the data that you had before."
            self._messages.banner.post(
                offer, ("OK", dialogs.nothing), ("Use my edits here too", bring), key="lexicon"
            )

    def reset(self) -> None:
        self._document.open("“Reset to the lecture”", catalog.lecture(), SaveState(None, catalog.lecture()))

    def take(self, mime: QMimeData) -> None:
        """Open what was dropped or pasted: a file, or cells copied from a spreadsheet."""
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
        self.recent = list(dict.fromkeys([path.absolute(), *self.recent]))[:MOST_RECENT]
