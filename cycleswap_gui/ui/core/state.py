"""What one step of Undo holds: the workspace on screen and, during a lesson, the document behind it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from msgspec import structs

from cycleswap_gui.content import changes
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.content.set_up import KEPT_IN_A_TRIAL, PERSONAL
from cycleswap_gui.workspace import Selection, Workspace
from cycleswap_gui.workspace.student import Changes

Mode = Literal["desk", "slides", "trial"]
"""How a lesson is run, which decides what the document keeps of it.

- "desk": a student works through it. The document keeps what is changed in each step.
- "slides": a lecturer presents it. Changes to a step are gone when the lesson ends.
- "trial": a lecturer previews it as a student. The name, the ID, the answers and the report are gone too.
"""


def work_in(w: Workspace) -> Workspace:
    """The workspace without what is merely selected on screen."""
    return structs.replace(w, looking=Selection())


@dataclass(frozen=True)
class LessonSession:
    """A lesson in progress."""

    lesson: Lesson
    index: int
    """The place of the step on screen, from 0."""
    mode: Mode
    kept: Workspace
    """The document when the lesson began."""
    work: Workspace
    """What a lesson on the user's own data starts from."""
    start: Workspace
    """This step, before any change."""
    revealed: bool = False
    """Whether this step's result is on show. It is covered while the step waits for a prediction."""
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
        """The key under which changes to this step are recorded."""
        return self.lesson.id, self.step.id


@dataclass(frozen=True)
class State:
    """The workspace on screen, and the lesson in progress if there is one."""

    workspace: Workspace
    session: LessonSession | None = None

    @cached_property
    def own(self) -> Workspace:
        """The document, as Save would write it."""
        session = self.session
        if session is None:
            return work_in(self.workspace)
        taken_from_the_screen = KEPT_IN_A_TRIAL if session.mode == "trial" else PERSONAL
        own = changes.with_fields_of(session.kept, self.workspace, taken_from_the_screen)
        if session.mode == "desk":
            recorded = changes.recorded(own.changes, session.place, session.start, self.workspace)
            own = structs.replace(own, changes=recorded)
        return work_in(own)

    @property
    def in_assignment(self) -> bool:
        """Whether a step of an assignment is on screen."""
        return self.session is not None and self.session.lesson.assignment

    def covers(self, view: str) -> bool:
        """Whether this view's result is hidden until the student has made a prediction."""
        return bool(self.session and not self.session.revealed and self.session.step.covered == view)
