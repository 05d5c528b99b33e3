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
from cycleswap_gui.content.set_up import PERSONAL
from cycleswap_gui.panel import Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.core.state import LessonSession, Mode, State, work_in
from cycleswap_gui.ui.lessons import moves
from cycleswap_gui.ui.lessons.calculator import Calculator
from cycleswap_gui.ui.lessons.moves import answer_at, with_answer
from cycleswap_gui.ui.lessons.panel import LessonPanel
from cycleswap_gui.ui.lessons.ring import Ring
from cycleswap_gui.ui.lessons.scene import Message, Scene, step_key
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.workspace import Answer, Workspace, replace_at

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.lesson import Hands

WAITING = Panel("Getting ready…")


class Guide(QObject):
    """Runs a lesson.

    Each move only puts a new `State` into the document. `_follow` then brings the screen up to date, and publishes
    a new `scene`. So Undo and Redo work in a lesson as they do outside one.
    """

    started = Signal()
    moved = Signal()
    """To another step, or out of the lesson."""
    changed = Signal()
    """`scene` is new."""
    left_slide = Signal()
    turned = Signal(int)
    """A clicker was pressed outside a lesson: +1 for forward, and -1 for back."""

    def __init__(self, services: Services, view: Callable[[], View], parent: QWidget) -> None:
        """Start with no lesson. `view` gives the view on screen."""
        super().__init__(parent)
        self._services = services
        self._document = services.document
        self._view = view
        self._parent = parent
        self.scene: Scene | None = None
        self.projected = False
        """Steps are slides, and what is revealed is nobody's answer."""
        self.away: State | None = None
        """The slide that was left for the full app."""
        self.steering = False
        """It is the lesson, and not the user, that is changing the view."""
        self._blank = False
        self._step_key: object = None
        """Of the step that the screen was last prepared for."""
        self._offer = Message()
        self._hands: Hands = {}
        self._first_answers: dict[changes.Place, Answer] = {}
        """What was on record when each correct answer was first seen. Undo does not take that back."""
        self._step_view: View | None = None
        self._narrowed_view: View | None = None
        """The view that shows only the step's figure."""
        self._show_all = False
        self._calculator = Calculator(services, self._publish, self._follow, self._reset_step)
        self.panel = LessonPanel(self)
        self._ring = Ring(parent)
        self._ring.missing.connect(self._say)
        self._document.replaced.connect(self._first_answers.clear)
        self._document.changed.connect(self._follow)

    @property
    def session(self) -> LessonSession | None:
        return self._document.state.session

    @property
    def on_slide(self) -> bool:
        return self.projected and self.session is not None and self.away is None

    @property
    def _mode(self) -> Mode:
        return "slides" if self.projected else "desk"

    # Starting and leaving

    def choose_file(self, then: Callable[[Lesson], None]) -> None:
        """Ask for a lesson file, read and check it on a worker, and give the lesson to `then`."""

        def open_file(path: Path) -> None:
            work = self._document.own

            def read(progress: Progress) -> Lesson:
                return studies.teaching.lesson.checked(lessons.read(path, work), work, progress)

            self._services.runner.submit(
                Request("lesson", read, then, self._services.report, priority=URGENT)
            )

        dialogs.ask_to_open(self._parent, "Open a lesson", "Lessons", [".toml"], open_file)

    def start(self, lesson: Lesson, index: int = 0) -> None:
        """Start a lesson, at the step with this index."""
        self.started.emit()
        self._hands = {}
        self._enter(moves.started(self._document.state, lesson, index, self._mode))

    def try_out(self, lesson: Lesson, index: int, work: Workspace) -> None:
        """Start a lesson as the student of the copy `work` has it. The document keeps nothing of theirs."""
        self.started.emit()
        self._enter(moves.tried(self._document.state, lesson, index, work))

    def leave(self) -> None:
        """End the lesson, and show the user's own document again."""
        self.away = None
        if self.session:
            self._document.push("leaving the lesson", moves.out_of_lesson(self._document.state))

    # Moving between steps

    def go(self, index: int) -> None:
        """Go to the step with this index, if there is one. Going to the step on screen resets it."""
        before = self._document.state
        if before.session is None or not 0 <= index < len(before.session.lesson.steps):
            return
        self._enter(moves.at_step(before, index))

        def use_my_rules() -> None:
            self._use(moves.with_rules_of(before, self._document.workspace))

        now = self._document.workspace
        if index != before.session.index and moves.with_rules_of(before, now) != now:
            self._say("This step does not have the rules that you changed.", ("Use my rules", use_my_rules))

    def forward(self) -> None:
        """Do what a clicker's forward key does: reveal the answer, or else go to the next step.

        With no lesson, it moves through the views.
        """
        if self._return_to_slide():
            return
        if self.session is None:
            self.turned.emit(1)
        elif self.session.revealed:
            self.go(self.session.index + 1)
        else:
            self.reveal("" if self.projected else self.panel.picked)

    def back(self) -> None:
        """Do what a clicker's back key does: hide the answer on a slide, or else go to the step before.

        With no lesson, it moves through the views.
        """
        if self._return_to_slide():
            return
        if self.session is None:
            self.turned.emit(-1)
        elif self.projected and self.session.revealed and self.session.step.waits:
            self.ask_again()
        else:
            self.go(self.session.index - 1)

    def _reset_step(self) -> None:
        """Remove the user's changes in the step on screen."""
        if self.session:
            self.go(self.session.index)

    def _enter(self, state: State) -> None:
        """Put a step on screen, as one step of Undo."""
        self._step_key = None
        self.away = None
        self._document.push("the lesson's step", moves.opened(state, self.projected))
        session = state.session
        assert session
        has_changes = session.mode == "desk" and changes.at(state.own.changes, session.place) is not None
        if has_changes and not session.lesson.assignment:  # an assignment has a warning of its own
            self._say("This step has your changes.", ("Reset", self._reset_step))

    def _use(self, w: Workspace) -> None:
        """Put the settings of `w` into the step on screen."""
        self._offer = Message()
        with_answers = changes.with_fields_of(w, self._document.workspace, PERSONAL)
        self._document.edit("using your changes", with_answers)
        self._follow()

    # Slides

    def project(self, on: bool) -> None:
        """Show steps as slides, or beside the view."""
        if on != self.projected:
            self.projected = on
            self.away = None
            self._step_key = None
            self._follow()

    def flip(self) -> bool:
        """Go from the slide to the full app, or back. Return False if there is no slide."""
        if self.away:
            self._come_back(self.away)
        elif self.on_slide:
            self.away = self._document.state
            self._follow()
            self.left_slide.emit()
        else:
            return False
        return True

    def toggle_blank(self) -> None:
        """Make the slide black, so that the class looks at the lecturer, or show it again."""
        self._blank = not self._blank
        self._publish()

    def count(self, choice: int, hands: int) -> None:
        """Record how many hands the choice with this index got. The counts last until another lesson starts."""
        if self.scene:
            counts = list(self.scene.hands)
            counts[choice] = max(0, hands)
            self._hands[self.scene.session.step.id] = tuple(counts)
            self._publish()

    def _return_to_slide(self) -> bool:
        """Show the slide again if it is blank, or was left for the full app. Return whether it was."""
        if self._blank:
            self.toggle_blank()
        elif self.away:
            self._come_back(self.away)
        else:
            return False
        return True

    def _come_back(self, slide: State) -> None:
        """Show a slide as it was left, and offer to use what was changed in the full app."""
        in_the_app = self._document.state
        back = moves.back_at(slide, in_the_app)
        self.away = None
        self._document.become(back)
        if in_the_app.session and work_in(in_the_app.workspace) != work_in(back.workspace):
            use = ("Use them", lambda: self._use(in_the_app.workspace))
            self._say("Your changes in the full app are not on this slide.", use)

    # Answers

    def reveal(self, choice: str = "") -> None:
        """Show the correct answer. `choice` is the id of the student's own, or "" if they gave none.

        Only the first answer goes on record. With no choice, the record says that the step was revealed.
        On slides nothing does.
        """
        state = self._document.state
        session = state.session
        if session is None:
            return
        given = "" if self.projected else choice
        w = state.workspace
        on_record = answer_at(w, session)
        answer = on_record or moves.new_answer(session, given, revealed=not given)
        first = self._first_answers.setdefault(session.place, answer)
        if session.step.choices and not self.projected and on_record is None:
            w = with_answer(w, session, first)
        session = replace(session, revealed=True, shown=session.shown | {session.index}, picked=given)
        self._show_view()
        self._document.push("the answer", replace(state, workspace=w, session=session))

    def ask_again(self) -> None:
        """Hide the correct answer again. What is on record stays."""
        session = self.session
        if session:
            session = replace(session, revealed=False, shown=session.shown - {session.index}, picked="")
            self._document.push("asking again", replace(self._document.state, session=session))

    def write(self, text: str) -> None:
        """Record the answer to an open question, as it is typed. In an assignment, it can also be a choice's id."""
        session = self.session
        if session is None:
            return
        w = self._document.workspace
        old = answer_at(w, session)
        saw_the_answer = session.place in self._first_answers or (old is not None and old.revealed)
        new = moves.new_answer(session, text, saw_the_answer) if text else None
        if new and session.lesson.assignment:
            set_up = assignments.set_up(w, self._view().id)
            new = structs.replace(new, set_up=set_up, time=time.time(), version=__version__)
        self._document.edit("writing an answer", with_answer(w, session, new), merge="answer")

    def _mark_answer(self, session: LessonSession) -> None:
        """Mark the student's choice once, against the result that they predicted. Later changes leave the mark."""
        state = self._document.state
        result = self._calculator.result
        answer = answer_at(state.workspace, session)
        if result is None or not any(result.right) or answer is None or answer.right is not None:
            return
        ids = [choice.id for choice in session.step.choices]
        if answer.choice in ids:
            marked = replace_at(answer, "right", result.right[ids.index(answer.choice)])
            self._first_answers[session.place] = marked
            self._document.amend(replace(state, workspace=with_answer(state.workspace, session, marked)))

    # Keeping the screen up to date

    def show_all(self) -> None:
        """Show the whole view in place of the step's one figure, or the other way."""
        self._show_all = not self._show_all
        self._show_view()
        self._publish()

    def _follow(self) -> None:
        """Bring the screen up to date with the document. In the full app, the slide's result waits as it is."""
        state = moves.in_mode(self._document.state, self._mode)
        if state is not self._document.state:
            # The projector was switched, or Undo went back to a state from before that.
            self._document.become(moves.opened(state, self.projected))
            return
        if not self.away:
            key = step_key(state.session) if state.session else None
            if key != self._step_key:
                self._step_key = key
                self._begin_step(state.session)
            self._calculator.follow(state.session, state.workspace, self._hands_to_review(state.session))
        self._publish()

    def _begin_step(self, session: LessonSession | None) -> None:
        """Forget all about the last step, and show this one's view and ring."""
        self._calculator.forget()
        self._offer = Message()
        self._blank = False
        self._show_all = False
        self._step_view = None
        self.moved.emit()
        self._show_view()
        target = session.step.point if session and not self.projected else ""
        self._ring.point_at(self._view(), target)

    def _hands_to_review(self, session: LessonSession | None) -> "Hands | None":
        """Return the hands of each step whose answer the class has seen. At a desk there is no class."""
        if session is None or not self.projected:
            return None
        ids = [session.lesson.steps[index].id for index in session.shown]
        return {id: self._hands.get(id, ()) for id in ids}

    def _show_view(self) -> None:
        """Go to the step's view, if it has one."""
        if self.session and self.session.step.view:
            self.steering = True
            self._services.go(self.session.step.view_id)
            self.steering = False
            self._step_view = self._view()

    def _say(self, text: str, *actions: tuple[str, dialogs.Action]) -> None:
        """Show a message until the next step. An error in the step's result comes before it."""
        self._offer = Message(text, actions)
        self._publish()

    def _publish(self) -> None:
        """Make a new scene, and have all parts show it."""
        session = self.session
        if not self.on_slide:
            self._blank = False
        if session and not self._calculator.stale and not self.projected:
            self._mark_answer(session)
        self.scene = self._scene_of(session) if session else None
        self._narrow_view()
        self.panel.show_scene(None if self.projected else self.scene, self._show_all)
        self.changed.emit()

    def _scene_of(self, session: LessonSession) -> Scene:
        """Return the scene of the step on screen."""
        calculator = self._calculator
        message = calculator.problem if calculator.problem.text else self._offer
        return Scene(
            session=session,
            answer=answer_at(self._document.workspace, session),
            result=calculator.result,
            stale=calculator.stale,
            hands=self._hands.get(session.step.id, (0,) * len(session.step.choices)),
            blank=self._blank,
            message=message.text,
            actions=message.actions,
        )

    def _narrow_view(self) -> None:
        """Have the step's view show just the figure that the step names, under the step's headline, or all again."""
        view = self._step_view if self._shows_one_figure() else None
        if self._narrowed_view and self._narrowed_view is not view:
            self._narrowed_view.show_only({})
        self._narrowed_view = view
        if view and self.session:
            view.show_only({self.session.step.view_id: self._calculator.result or WAITING})

    def _shows_one_figure(self) -> bool:
        """Return whether the view at a desk should show only the step's figure."""
        session = self.session
        if session is None or not (session.step.narrows and session.revealed):
            return False
        if self.projected or self._show_all or self._calculator.problem.text:
            return False
        result = self._calculator.result
        return result is None or result.named
