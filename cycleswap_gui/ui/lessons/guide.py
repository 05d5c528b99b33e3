"""Takes the window through a lesson's steps. The document's own data and models wait, untouched, until it ends."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui import __version__, studies
from cycleswap_gui.content import assignments, changes, lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Panel
from cycleswap_gui.progress import Cancelled, Progress
from cycleswap_gui.studies import stages
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.runner import BACKGROUND, URGENT, USUAL, Request
from cycleswap_gui.ui.core.state import PERSONAL, LessonSession, State, work_in
from cycleswap_gui.ui.lessons import moves
from cycleswap_gui.ui.lessons.moves import answer_at, with_answer
from cycleswap_gui.ui.lessons.panel import LessonPanel
from cycleswap_gui.ui.lessons.ring import Ring
from cycleswap_gui.ui.lessons.scene import Scene
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.workspace import Answer, Workspace, replace_at

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.lesson import Hands, StepResult

Message = tuple[str, tuple[tuple[str, dialogs.Action], ...]]
SILENT: Message = ("", ())


class Guide(QObject):
    started = Signal()
    moved = Signal()
    """To another step, or out of the lesson."""
    changed = Signal()
    """`scene` is new."""
    left_slide = Signal()
    turned = Signal(int)
    """A clicker was pressed outside a lesson."""

    def __init__(self, services: Services, view: Callable[[], View], parent: QWidget) -> None:
        """`view` gives the view on screen."""
        super().__init__(parent)
        self._services, self._document = services, services.document
        self._view, self._parent = view, parent
        self.scene: Scene | None = None
        self.projected = False
        """Steps are slides, and what is revealed is nobody's answer."""
        self.away: State | None = None
        """The slide that was left for the full app."""
        self.steering = False
        """It is the lesson, and not the user, that is changing the view."""
        self._at: object = None
        self._asked: object = None
        self._result: StepResult | None = None
        self._stale, self._problem, self._offer = False, SILENT, SILENT
        self._hands: Hands = {}
        self._first: dict[changes.Place, Answer] = {}
        """What was on record when each answer was first seen. Undo does not take that back."""
        self._narrowed: View | None = None
        self._step_view: View | None = None
        self._show_all = False
        self.panel, self._ring = LessonPanel(self), Ring(parent)
        self._ring.missing.connect(self._say)
        self._document.replaced.connect(self._first.clear)
        self._document.changed.connect(self._follow)

    @property
    def session(self) -> LessonSession | None:
        return self._document.state.session

    @property
    def on_slide(self) -> bool:
        return self.projected and self.session is not None and self.away is None

    def choose_file(self, then: Callable[[Lesson], None]) -> None:
        def start(path: Path) -> None:
            work = self._document.own

            def read(progress: Progress) -> Lesson:
                return studies.teaching.lesson.checked(lessons.read(path, work), work, progress)

            self._services.runner.submit(
                Request("lesson", read, then, self._services.report, priority=URGENT)
            )

        dialogs.ask_to_open(self._parent, "Open a lesson", "Lessons", [".toml"], start)

    def start(self, lesson: Lesson, index: int = 0) -> None:
        self.started.emit()
        self._hands = {}
        self._enter(
            moves.started(self._document.state, lesson, index, "slides" if self.projected else "desk")
        )

    def try_out(self, lesson: Lesson, index: int, work: Workspace) -> None:
        """As the student of this copy has it. The document keeps nothing of theirs."""
        self.started.emit()
        self._enter(moves.tried(self._document.state, lesson, index, work))

    def go(self, index: int) -> None:
        before, session = self._document.state, self.session
        if session and 0 <= index < len(session.lesson.steps):
            self._enter(moves.at_step(before, index))
            now = self._document.workspace
            if index != session.index and moves.with_rules_of(before, now) != now:
                use = (
                    "Use my rules",
                    lambda: self._use(moves.with_rules_of(before, self._document.workspace)),
                )
                self._say("This step does not have the rules that you changed.", use)

    def _use(self, w: Workspace) -> None:
        self._offer = SILENT
        self._document.edit(
            "using your changes", changes.with_fields_of(w, self._document.workspace, PERSONAL)
        )
        self._follow()

    def _enter(self, state: State) -> None:
        self._at = self.away = None
        self._document.push("the lesson's step", moves.opened(state, self.projected))
        session = state.session
        assert session
        if (
            session.mode == "desk"
            and not session.lesson.assignment
            and changes.at(state.own.changes, session.place)
        ):
            self._say("This step has your changes.", ("Reset", lambda: self.go(session.index)))

    def forward(self) -> None:
        """What a clicker does. With no lesson, it moves through the views."""
        if self.away:
            self.flip()
        elif self.session is None:
            self.turned.emit(1)
        elif self.session.revealed:
            self.go(self.session.index + 1)
        else:
            self.reveal("" if self.projected else self.panel.picked)

    def back(self) -> None:
        if self.away:
            self.flip()
        elif self.session:
            self.go(self.session.index - 1)
        else:
            self.turned.emit(-1)

    def project(self, on: bool) -> None:
        if on != self.projected:
            self.projected, self.away, self._at = on, None, None
            self._follow()

    def flip(self) -> bool:
        """From the slide to the full app, or back. False if there is no slide."""
        state, slide = self._document.state, self.away
        if slide:
            self.away, back = None, moves.back_at(slide, state)
            self._document.become(back)
            if state.session and work_in(state.workspace) != work_in(back.workspace):
                use = ("Use them", lambda: self._use(state.workspace))
                self._say("Your changes in the full app are not on this slide.", use)
        elif self.on_slide:
            self.away = state
            self._follow()
            self.left_slide.emit()
        else:
            return False
        return True

    def reveal(self, choice: str = "") -> None:
        """The first answer is the one that counts. With none, the step is on record as revealed."""
        state, session = self._document.state, self.session
        if session is None:
            return
        w, given = state.workspace, "" if self.projected else choice
        first = answer_at(w, session) or moves.new_answer(session, given, revealed=not given)
        first = self._first.setdefault(session.place, first)
        if session.step.choices and not self.projected and not answer_at(w, session):
            w = with_answer(w, session, first)
        session = replace(session, revealed=True, shown=session.shown | {session.index}, picked=given)
        self._show_view()
        self._document.push("the answer", replace(state, workspace=w, session=session))

    def ask_again(self) -> None:
        state, session = self._document.state, self.session
        if session:
            session = replace(session, revealed=False, shown=session.shown - {session.index}, picked="")
            self._document.push("asking again", replace(state, session=session))

    def write(self, text: str) -> None:
        """The answer to an open question, as it is typed. In an assignment, also a choice's id."""
        if session := self.session:
            w = self._document.workspace
            old = answer_at(w, session)
            seen = session.place in self._first or bool(old and old.revealed)
            new = moves.new_answer(session, text, seen) if text else None
            if new and session.lesson.assignment:
                set_up = assignments.set_up(w, self._view().id)
                new = structs.replace(new, set_up=set_up, time=time.time(), version=__version__)
            self._document.edit("writing an answer", with_answer(w, session, new), merge="answer")

    def count(self, choice: int, hands: int) -> None:
        if self.scene:
            counts = list(self.scene.hands)
            counts[choice] = max(0, hands)
            self._hands = self._hands | {self.scene.session.step.id: tuple(counts)}
            self._publish()

    def show_all(self) -> None:
        """The whole view in place of the step's one figure, or the other way."""
        self._show_all = not self._show_all
        self._show_view()
        self._publish()

    def leave(self) -> None:
        self.away = None
        if self.session:
            self._document.push("leaving the lesson", moves.out_of_lesson(self._document.state))

    def _show_view(self) -> None:
        if self.session and self.session.step.view:
            self.steering = True
            self._services.go(self.session.step.view_id)
            self.steering, self._step_view = False, self._view()

    def _follow(self) -> None:
        # The projector was switched, or Undo went back to a state from before that.
        state = moves.in_mode(self._document.state, "slides" if self.projected else "desk")
        if state is not self._document.state:
            self._document.become(moves.opened(state, self.projected))
            return
        session, w = self.session, self._document.workspace
        at = (id(session.lesson), session.index) if session else None
        if at != self._at and not self.away:
            self._at, self._result, self._asked, self._offer = at, None, None, SILENT
            self._show_all, self._step_view = False, None
            self.moved.emit()
            self._show_view()
            self._ring.point_at(self._view(), session.step.point if session and not self.projected else "")
        asked = session and (at, replace_at(w, "answers", ()), session.step.review and w.answers)
        if asked != self._asked and not self.away:
            self._asked, self._stale, self._problem = asked, True, SILENT
            self._services.runner.drop(self)
            if session:
                self._ask(session, w, wait_for_scan=False)
        self._publish()

    def _ask(self, session: LessonSession, w: Workspace, wait_for_scan: bool) -> None:
        """As a view does, it first asks without waiting for the leak scan."""
        lesson = session.lesson
        over = [lesson.steps[index].id for index in session.shown]
        hands = {id: self._hands.get(id, ()) for id in over} if self.projected else None

        def result_of(asked: Workspace, progress: Progress) -> "StepResult":
            if session.step.review:
                return studies.teaching.lesson.review(lesson, asked, session.work, hands, progress)
            return studies.teaching.lesson.outcome(session.step, asked, progress)

        def work(progress: Progress) -> "StepResult":
            if wait_for_scan:
                return result_of(w, progress)
            return stages.panel_without_waiting(lambda asked: result_of(asked, progress), w)

        def next_step(progress: Progress) -> None:
            for step in lesson.steps[session.index + 1 :][:1]:
                studies.teaching.lesson.outcome(
                    step, lessons.workspace_for(lesson, step, w, session.work), progress
                )

        def done(result: "StepResult") -> None:
            self._result, self._stale = result, False
            if result.checking:
                self._ask(session, w, wait_for_scan=True)
            elif self.projected:
                self._services.runner.prepare(self, next_step)
            self._publish()

        self._services.runner.submit(
            Request(self, work, done, self._failed, priority=BACKGROUND if wait_for_scan else USUAL)
        )

    def _failed(self, error: Exception) -> None:
        def again() -> None:
            self._asked = None
            self._follow()

        reset = ("Reset", lambda: self.go(self.session.index if self.session else 0))
        if isinstance(error, UserError):
            self._problem = (str(error), (reset,))
        elif isinstance(error, Cancelled):
            self._problem = (
                "The work was stopped, so this step shows an old result.",
                (("Run again", again),),
            )
        else:
            self._problem = ("This step could not be calculated.", (reset,))
            self._services.report(error)
        self._stale = True
        self._publish()

    def _say(self, text: str, *actions: tuple[str, dialogs.Action]) -> None:
        self._offer = (text, actions)
        self._publish()

    def _mark(self, session: LessonSession) -> None:
        """Once, against the result that the student predicted."""
        state, result = self._document.state, self._result
        answer, ids = answer_at(state.workspace, session), [choice.id for choice in session.step.choices]
        if result and any(result.right) and answer and answer.right is None and answer.choice in ids:
            marked = self._first[session.place] = replace_at(
                answer, "right", result.right[ids.index(answer.choice)]
            )
            self._document.amend(replace(state, workspace=with_answer(state.workspace, session, marked)))

    def _publish(self) -> None:
        session, self.scene = self.session, None
        if session and not self._stale and not self.projected:
            self._mark(session)
        if session:
            step, answer = session.step, answer_at(self._document.workspace, session)
            hands = self._hands.get(step.id, (0,) * len(step.choices))
            message = self._problem if self._problem[0] else self._offer
            self.scene = Scene(session, answer, self._result, self._stale, hands, *message)
        self._narrow()
        self.panel.show_scene(None if self.projected else self.scene, self._show_all)
        self.changed.emit()

    def _narrow(self) -> None:
        """At a desk too, a step that names a figure shows just that one, under its headline."""
        session, result, view = self.session, self._result, self._step_view
        wanted = session and session.step.narrows and session.revealed
        if (
            not wanted
            or self.projected
            or self._show_all
            or self._problem[0]
            or (result and not result.named)
        ):
            view = None
        if self._narrowed and self._narrowed is not view:
            self._narrowed.show_only({})
        self._narrowed = view
        if view and session:
            view.show_only({session.step.view_id: result or WAITING})


WAITING = Panel("Getting ready…")
