"""What one step of Undo holds: the workspace on screen and, during a lesson, the document behind it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from msgspec import structs

from cycleswap_gui.content import changes
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.workspace import Selection, Workspace
from cycleswap_gui.workspace.student import Changes

OF_THE_STUDENT = ("student", "answers", "notes", "report")
KEPT_IN_A_TRIAL = ("game", "grades", "marking", "new_rows", "changes")
PERSONAL = (*OF_THE_STUDENT, *KEPT_IN_A_TRIAL)
"""The document's own parts, which are on screen in every step of a lesson too."""

Mode = Literal["desk", "slides", "trial"]
"""At a desk, the document keeps what is changed in each step. On slides it does not.

In a trial, a lecturer acts as a student. Then it does not keep the name, the ID, the answers or the report either.
"""


def work_in(w: Workspace) -> Workspace:
    """The workspace without what is merely selected on screen."""
    return structs.replace(w, looking=Selection())


@dataclass(frozen=True)
class LessonSession:
    """A lesson in progress."""

    lesson: Lesson
    index: int
    mode: Mode
    kept: Workspace
    """The document when the lesson began."""
    work: Workspace
    """What a lesson on the user's own data starts from."""
    start: Workspace
    """This step, before any change."""
    revealed: bool = False
    improvised: tuple[Changes, ...] = ()
    """Changes that last only as long as this session."""
    shown: frozenset[int] = frozenset()
    """The steps that have been revealed."""
    picked: str = ""
    """The choice of a later try at this step, which does not count."""

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def place(self) -> changes.Place:
        return self.lesson.id, self.step.id


@dataclass(frozen=True)
class State:
    workspace: Workspace
    session: LessonSession | None = None

    @cached_property
    def own(self) -> Workspace:
        """The document, as Save would write it."""
        w, session = self.workspace, self.session
        if session is None:
            return work_in(w)
        own = changes.with_fields_of(
            session.kept, w, KEPT_IN_A_TRIAL if session.mode == "trial" else PERSONAL
        )
        if session.mode == "desk":
            own = structs.replace(own, changes=changes.recorded(own.changes, session.place, session.start, w))
        return work_in(own)

    @property
    def in_assignment(self) -> bool:
        """Is a step of an assignment on screen?"""
        return self.session is not None and self.session.lesson.assignment

    def covers(self, view: str) -> bool:
        """Is this view's result hidden until the student commits to a prediction?"""
        return bool(self.session and not self.session.revealed and self.session.step.covered == view)
