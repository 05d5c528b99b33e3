"""The current workspace and its undo history. Every change enters here."""

import time
from dataclasses import replace
from operator import attrgetter
from typing import Any
from weakref import WeakSet

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.core.state import SaveState, State, work_in
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.workspace import Workspace, replace_at

MERGE_SECONDS = 1.5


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

    def __init__(self, workspace: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = State(workspace, SaveState(None, work_in(workspace)))
        self.save_states: WeakSet[SaveState] = WeakSet()
        """All that have had a file, wherever they are in the history."""
        self.outline = Outline()
        self.history = QUndoStack(self)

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

    def open(self, label: str, workspace: Workspace, save_state: SaveState) -> None:
        """Start on other work. Undo brings the earlier work back, with its own file."""
        self.save_states.add(save_state)
        self.push(label, self.state.replaced_by(workspace, save_state))

    def restart(self, workspace: Workspace) -> None:
        """Forget all earlier work."""
        self.history.clear()
        self.become(State(workspace, SaveState(None, work_in(workspace))))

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
