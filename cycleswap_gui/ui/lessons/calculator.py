"""Gets the result of the step on screen from a worker, and knows whether it is up to date."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from cycleswap_gui import studies
from cycleswap_gui.content import lessons
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Cancelled, Progress
from cycleswap_gui.studies import stages
from cycleswap_gui.ui.core.runner import BACKGROUND, USUAL, Request
from cycleswap_gui.ui.core.state import LessonSession
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons.scene import Message, is_last_step, step_key
from cycleswap_gui.ui.view import Services
from cycleswap_gui.workspace import Workspace, replace_at

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.lesson import Hands, StepResult


class Calculator:
    """Holds the latest result of a step. It stays while a newer one is calculated, and after an error."""

    def __init__(
        self, services: Services, changed: Callable[[], None], run_again: Action, reset: Action
    ) -> None:
        """`changed` is called when a result or an error arrives. The two actions are offered after an error."""
        self._services = services
        self._changed = changed
        self._run_again = run_again
        self._reset = reset
        self.result: StepResult | None = None
        self.stale = False
        """The result is being calculated again, or could not be."""
        self.problem = Message()
        self._inputs: object = None
        """All that the latest request depends on."""

    def forget(self) -> None:
        """Drop the result, because another step is on screen."""
        self.result = None
        self._inputs = None

    def follow(self, session: LessonSession | None, w: Workspace, hands: "Hands | None") -> None:
        """Ask for the step's result, unless that was done for the same step and settings.

        `hands` are the class's votes on slides, and None at a desk. Only a review depends on the answers.
        """
        inputs = None
        if session:
            answers = w.answers if session.step.review else ()
            inputs = (step_key(session), replace_at(w, "answers", answers))
        if inputs == self._inputs:
            return
        self._inputs = inputs
        self.stale = True
        self.problem = Message()
        self._services.runner.drop(self)
        if session:
            self._ask(session, w, hands, wait_for_scan=False)

    def _ask(self, session: LessonSession, w: Workspace, hands: "Hands | None", wait_for_scan: bool) -> None:
        """Submit the work. As a view does, it first asks without waiting for the leak scan."""

        def result_of(asked: Workspace, progress: Progress) -> "StepResult":
            if session.step.review:
                return studies.teaching.lesson.review(session.lesson, asked, session.work, hands, progress)
            return studies.teaching.lesson.outcome(session.step, asked, progress)

        def work(progress: Progress) -> "StepResult":
            if wait_for_scan:
                return result_of(w, progress)
            return stages.panel_without_waiting(lambda asked: result_of(asked, progress), w)

        def done(result: "StepResult") -> None:
            self.result = result
            self.stale = False
            if result.checking:
                self._ask(session, w, hands, wait_for_scan=True)
            elif hands is not None and not is_last_step(session):
                self._prepare_next_slide(session, w)
            self._changed()

        priority = BACKGROUND if wait_for_scan else USUAL
        self._services.runner.submit(Request(self, work, done, self._failed, priority=priority))

    def _prepare_next_slide(self, session: LessonSession, w: Workspace) -> None:
        """Fill the cache for the next step while the lecturer talks, so that its slide appears at once."""

        def work(progress: Progress) -> None:
            step = session.lesson.steps[session.index + 1]
            start = lessons.workspace_for(session.lesson, step, w, session.work)
            studies.teaching.lesson.outcome(step, start, progress)

        self._services.runner.prepare(self, work)

    def _failed(self, error: Exception) -> None:
        """Turn an error into a message, with an action that may help."""

        def run_again() -> None:
            self._inputs = None
            self._run_again()

        reset = (("Reset", self._reset),)
        if isinstance(error, UserError):
            self.problem = Message(str(error), reset)
        elif isinstance(error, Cancelled):
            stopped = "The work was stopped, so this step shows an old result."
            self.problem = Message(stopped, (("Run again", run_again),))
        else:
            self.problem = Message("This step could not be calculated.", reset)
            self._services.report(error)
        self.stale = True
        self._changed()
