"""What one step of Undo holds, and the one rule for which work is unsaved."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from cycleswap_gui.content import assignments
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.storage.recovery_store import Copy
from cycleswap_gui.workspace import Selection, Workspace

PERSONAL = ("student", "answers", "notes", "report", "game", "grades")
"""What is the student's in a lesson too."""
CARRIED = ("student", "answers", "notes", "game", "hard_cases")
"""What is about no one table, and so comes along to other data."""


def work_in(w: Workspace) -> Workspace:
    """The workspace without what is merely selected on screen."""
    return structs.replace(w, looking=Selection())


def carrying(w: Workspace, source: Workspace, names: tuple[str, ...] = PERSONAL) -> Workspace:
    return structs.replace(w, **{name: getattr(source, name) for name in names})


@dataclass(eq=False)
class SaveState:
    """Where a piece of work came from: its file, if any, and its state when it was opened or last saved.

    Undo does not change it.
    """

    path: Path | None
    saved: Workspace | None
    digest: bytes = b""
    """Of the file, when this work last read or wrote it."""
    step: str = ""
    """The title of the lesson step that set the work up."""
    recovered: tuple[Copy, Workspace] | None = None


class Piece(NamedTuple):
    """Work that can be saved as one file."""

    workspace: Workspace
    save_state: SaveState

    @property
    def unsaved(self) -> bool:
        """The answers in a lesson's step are saved with the student's own work, so they do not count here."""
        w, saved = self.workspace, self.save_state.saved
        return saved is None or saved != (carrying(w, saved) if self.save_state.step else w)


@dataclass(frozen=True)
class LessonSession:
    """A lesson in progress, and the work that the student had when it began."""

    lesson: Lesson
    index: int
    revealed: bool
    kept: Workspace
    work: Workspace
    """What a lesson on the user's own data starts from. It stays if other data is opened in the middle."""
    save_state: SaveState
    """Of this step."""
    done: tuple[tuple[int, Piece], ...] = ()
    """Other steps that the student changed, as they left them."""
    shown: frozenset[int] = frozenset()
    """The steps that have been revealed."""
    picked: str = ""
    """The choice of a later try at this step, which does not count."""

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]


@dataclass(frozen=True)
class State:
    workspace: Workspace
    save_state: SaveState
    session: LessonSession | None = None
    aside: tuple[Piece, ...] = ()
    """Work that other work has replaced. Undo brings it back."""

    @property
    def own(self) -> Piece:
        """The user's own work, which is what Save saves. A lesson adds only what is personal to it."""
        w = carrying(self.session.kept, self.workspace) if self.session else self.workspace
        return Piece(work_in(w), self.save_state)

    @property
    def steps(self) -> list[Piece]:
        """The work in the lesson's steps, with the one on screen last."""
        if self.session is None:
            return []
        done = (
            Piece(carrying(work_in(w), self.workspace, ("student",)), state)
            for _, (w, state) in self.session.done
        )
        return [*done, Piece(work_in(self.workspace), self.session.save_state)]

    @property
    def unsaved(self) -> list[Piece]:
        """All that closing would lose, the oldest first."""
        return [piece for piece in (*self.aside, self.own, *self.steps) if piece.unsaved]

    def replaced_by(self, new: Workspace, save_state: SaveState) -> "State":
        """Other work. All the present work is set aside, except for what the new work holds.

        An assignment's answers stay unsaved until they are in its own file.
        """
        own, saved = self.own, self.save_state.saved
        along = tuple(name for name in CARRIED if getattr(own.workspace, name) == getattr(new, name))
        if saved and carrying(own.workspace, saved, along) == saved and not assignments.in_work(saved):
            own = Piece(saved, self.save_state)
        left = [piece for piece in (own, *self.steps) if piece.workspace != work_in(new)]
        return State(new, save_state, aside=(*self.aside, *left))

    def back_to(self, piece: Piece) -> "State":
        """Work that was set aside, as the user's own again."""
        state = self.replaced_by(*piece)
        return replace(
            state, aside=tuple(each for each in state.aside if each.save_state is not piece.save_state)
        )

    def covers(self, view: str) -> bool:
        """Is this view's result hidden until the student commits to a prediction?"""
        return bool(self.session and not self.session.revealed and self.session.step.covered == view)
