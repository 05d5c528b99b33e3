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
"""Edits with one control are one step to undo, while each follows the last within this time."""


@dataclass(eq=False)
class OpenFile:
    """Where the document is stored. Undo does not change this."""

    path: Path | None = None
    saved: Workspace | None = None
    """The document as it was opened or last saved. None if it exists nowhere else."""
    digest: bytes = b""
    """The file's checksum when this document last read or wrote it. Save uses it to notice changes by others."""
    identity: str = ""
    """It stays the same from one save to the next, and links the file to its recovery copy."""


@reports_errors
class _Edit(QUndoCommand):
    """One step of the undo history: the document's whole state before it, and after it."""

    def __init__(self, document: "Document", label: str, after: State, merge: str) -> None:
        super().__init__(label.replace("&", "&&"))  # in a menu, a single & would mean a shortcut
        self.document = document
        self.before = document.state
        self.after = after
        self.merge = merge
        self.made_at = time.monotonic()

    def id(self) -> int:
        """Tell Qt whether to try `mergeWith`. It does so for two steps with the same id, unless that is -1."""
        return 1 if self.merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        """Take in the next step if it continues this one, as in one drag of a slider or one burst of typing."""
        if not isinstance(other, _Edit) or other.merge != self.merge:
            return False
        if other.made_at - self.made_at > MERGE_SECONDS:
            return False
        self.after = other.after
        self.made_at = other.made_at
        return True

    def redo(self) -> None:
        """Make the change. Qt also calls this when the step is first added to the history."""
        self.document.become(self.after)

    def undo(self) -> None:
        """Take the change back."""
        self.document.become(self.before)


def data_of(w: Workspace) -> object:
    """What tells one table from another, whatever its settings: a built-in data set's name, or a file's cells."""
    return w.source.dataset if isinstance(w.source, Generated) else w.source.cells


class Document(QObject):
    """The state on screen, its history and its file. A workspace is frozen, so each change brings a new one."""

    changed = Signal()
    """There is a new state, after any edit, selection, Undo or Redo."""
    outlined = Signal()
    """There is a new `outline`, the list of the table's columns."""
    replaced = Signal()
    """Another document is open. `changed` follows."""

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = State(workspace)
        self.file = OpenFile()
        self.outline = Outline()
        self.history = QUndoStack(self)

    @property
    def workspace(self) -> Workspace:
        """The workspace on screen. During a lesson, that is the current step's."""
        return self.state.workspace

    @property
    def own(self) -> Workspace:
        """What Save writes. During a lesson, that is the user's own work behind the step."""
        return self.state.own

    @property
    def is_unsaved(self) -> bool:
        """Whether the user has made anything that is in no file. An unchanged built-in data set does not count."""
        own = self.own
        if self.file.saved is None and isinstance(own.source, Generated):
            return own != work_in(catalog.card(own.source.dataset).preset)
        return own != self.file.saved

    @property
    def data(self) -> object:
        """A value that changes when another document, or another table in this one, comes on screen."""
        return self.file, data_of(self.workspace)

    def edit(self, label: str, workspace: Workspace, merge: str = "") -> None:
        """Change the workspace, as a step that the Edit menu calls "Undo `label`".

        Quick edits with the same `merge`, such as a control's id, are one step. A change of only what is
        selected on screen is no step at all.
        """
        state = replace(self.state, workspace=workspace)
        if work_in(workspace) != work_in(self.workspace):
            self.history.push(_Edit(self, label, state, merge))
        elif workspace != self.workspace:
            self.become(state)

    def look(self, part: str = "", /, **fields: Any) -> None:
        """Change what is selected: fields of `looking`, or of one of its parts."""
        path = f"looking.{part}" if part else "looking"
        selected = structs.replace(attrgetter(path)(self.workspace), **fields)
        self.edit("", replace_at(self.workspace, path, selected))

    def push(self, label: str, state: State) -> None:
        """Change the whole state, the lesson in progress included, as one step to undo."""
        self.history.push(_Edit(self, label, state, merge=""))

    def amend(self, state: State) -> None:
        """Change the state as a part of the last step to undo, without making another."""
        last = self.history.command(self.history.index() - 1)
        if isinstance(last, _Edit):
            last.after = state
        self.become(state)

    def become(self, state: State) -> None:
        """Change the state, and leave the undo history as it is."""
        self.state = state
        self.changed.emit()

    def open(self, workspace: Workspace, file: OpenFile) -> None:
        """Replace the document, and forget its history. `Saver.before_replacing` must come first."""
        self.history.clear()
        self.state = State(workspace)
        self.file = file
        self.replaced.emit()
        self.changed.emit()

    def set_outline(self, outline: Outline) -> None:
        """Take a new outline, and tell the controls if it differs from the last."""
        if outline != self.outline:
            self.outline = outline
            self.outlined.emit()
