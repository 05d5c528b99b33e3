"""The one open document: its workspace, its undo history and its file. Every change enters here."""

import time
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from cycleswap_gui.content import catalog
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.core.state import State, work_in
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.workspace import Generated, Workspace, replace_at

MERGE_SECONDS = 1.5


@dataclass(eq=False)
class OpenFile:
    """Where the document is stored. Undo does not change this."""

    path: Path | None = None
    saved: Workspace | None = None
    """The document as it was opened or last saved. None if it exists nowhere else."""
    digest: bytes = b""
    """Of the file, when this document last read or wrote it."""
    identity: str = ""
    """It stays the same from one save to the next, and links the file to its recovery copy."""


@reports_errors
class _Edit(QUndoCommand):
    def __init__(self, document: "Document", label: str, after: State, merge: str) -> None:
        super().__init__(label.replace("&", "&&"))
        self.document, self.before, self.after, self.merge = document, document.state, after, merge
        self.at = time.monotonic()

    def id(self) -> int:
        return 1 if self.merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        """One drag of a slider, or one burst of typing, is one step."""
        if not isinstance(other, _Edit) or other.merge != self.merge or other.at - self.at > MERGE_SECONDS:
            return False
        self.after, self.at = other.after, other.at
        return True

    def redo(self) -> None:
        self.document.become(self.after)

    def undo(self) -> None:
        self.document.become(self.before)


class Document(QObject):
    changed = Signal()
    outlined = Signal()
    replaced = Signal()
    """Another document is open. `changed` follows."""

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state, self.file = State(workspace), OpenFile()
        self.outline = Outline()
        self.history = QUndoStack(self)

    @property
    def own(self) -> Workspace:
        """What Save writes. During a lesson, `workspace` is the step on screen."""
        return self.state.own

    @property
    def is_unsaved(self) -> bool:
        """Has the user made anything that is in no file? A built-in data set as it comes is nothing."""
        own = self.own
        if self.file.saved is None and isinstance(own.source, Generated):
            return own != work_in(catalog.card(own.source.dataset).preset)
        return own != self.file.saved

    @property
    def data(self) -> object:
        """Changes when other data comes on screen."""
        source = self.workspace.source
        return self.file, source.dataset if isinstance(source, Generated) else source.cells

    @property
    def workspace(self) -> Workspace:
        return self.state.workspace

    def become(self, state: State) -> None:
        self.state = state
        self.changed.emit()

    def edit(self, label: str, workspace: Workspace, merge: str = "") -> None:
        """Quick edits with the same `merge`, such as a control's id, are one step to undo."""
        state = replace(self.state, workspace=workspace)
        if work_in(workspace) != work_in(self.workspace):
            self.history.push(_Edit(self, label, state, merge))
        elif workspace != self.workspace:
            self.become(state)

    def look(self, part: str = "", /, **fields: Any) -> None:
        """Change what is selected: fields of `looking`, or of one of its parts."""
        path = f"looking.{part}".rstrip(".")
        selected = structs.replace(attrgetter(path)(self.workspace), **fields)
        self.edit("", replace_at(self.workspace, path, selected))

    def open(self, workspace: Workspace, file: OpenFile) -> None:
        """Replace the document, and forget its history. `Saver.before_replacing` must come first."""
        self.history.clear()
        self.state, self.file = State(workspace), file
        self.replaced.emit()
        self.changed.emit()

    def push(self, label: str, state: State) -> None:
        self.history.push(_Edit(self, label, state, merge=""))

    def amend(self, state: State) -> None:
        """Complete the last step, without making another."""
        last = self.history.command(self.history.index() - 1)
        if isinstance(last, _Edit):
            last.after = state
        self.become(state)

    def set_outline(self, outline: Outline) -> None:
        if outline != self.outline:
            self.outline = outline
            self.outlined.emit()
