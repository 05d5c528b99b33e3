"""The current workspace and its undo history. Every change enters here."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.workspace import Selection, Workspace

MERGE_SECONDS = 1.5
PERSONAL = ("lexicon", "hard_cases", "answers", "notes")
"""What belongs to no data set, and so comes along to the next one."""


def work_in(w: Workspace) -> Workspace:
    """The workspace without what is merely selected on screen."""
    return structs.replace(w, looking=Selection())


@dataclass(eq=False)
class SaveState:
    """Where a piece of work came from: its file, if any, and its state when it was opened or last saved."""

    path: Path | None
    saved: Workspace | None


@dataclass(frozen=True)
class LessonSession:
    """A lesson in progress, and the work that the student had when it began."""

    lesson: Lesson
    index: int
    revealed: bool
    kept: Workspace
    set_up: Workspace
    """The workspace as the step made it."""
    done: tuple[tuple[int, Workspace], ...] = ()
    """Other steps that the student changed, as they left them."""

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]


@dataclass(frozen=True)
class State:
    workspace: Workspace
    save_state: SaveState
    session: LessonSession | None = None
    aside: tuple[tuple[Workspace, SaveState], ...] = ()
    """Work that other work has replaced. Only Undo reaches it."""

    @property
    def own(self) -> Workspace:
        """The user's own work, which is what is saved. A lesson adds only answers and notes to it."""
        if self.session is None:
            return self.workspace
        return structs.replace(self.session.kept, answers=self.workspace.answers, notes=self.workspace.notes)

    @property
    def unsaved(self) -> bool:
        return work_in(self.own) != self.save_state.saved

    @property
    def unsaved_aside(self) -> list[Workspace]:
        return [w for w, save_state in self.aside if w != save_state.saved]

    @property
    def tinkered(self) -> bool:
        """Has the student changed what a lesson's step set up?"""
        if self.session is None:
            return False
        now, then = (
            structs.replace(work_in(w), answers=(), notes="") for w in (self.workspace, self.session.set_up)
        )
        return now != then

    @property
    def at_risk(self) -> list[Workspace]:
        """All that a crash would lose, the oldest first."""
        return [*self.unsaved_aside, *[self.own] * self.unsaved, *[self.workspace] * self.tinkered]

    def covers(self, view: str) -> bool:
        """Is this view's result hidden until the student commits to a prediction?"""
        return bool(self.session and not self.session.revealed and self.session.step.covered == view)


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

    def look(self, **fields: Any) -> None:
        self.edit(
            "", structs.replace(self.workspace, looking=structs.replace(self.workspace.looking, **fields))
        )

    def open(self, label: str, workspace: Workspace, save_state: SaveState) -> None:
        """Start on other work. Undo brings the earlier work back, with its own file."""
        old, saved = work_in(self.state.own), self.state.save_state.saved
        if saved:  # what comes along to the new work is not left behind
            along = {
                name: getattr(saved, name)
                for name in PERSONAL
                if getattr(old, name) == getattr(workspace, name)
            }
            old = saved if structs.replace(old, **along) == saved else old
        self.push(
            label, State(workspace, save_state, aside=(*self.state.aside, (old, self.state.save_state)))
        )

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
