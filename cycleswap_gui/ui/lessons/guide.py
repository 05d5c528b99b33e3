"""Takes the window through a lesson's steps. The student's own work waits, untouched, until it ends."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.errors import UserError
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.core.state import LessonSession, Piece, SaveState, State, carrying, work_in
from cycleswap_gui.ui.lessons.panel import LessonPanel
from cycleswap_gui.ui.lessons.ring import Ring, control_at
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.text import Banner, button
from cycleswap_gui.workspace import Answer, Workspace, replace_at

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.lesson import StepResult

OFFER = "New here? The core lesson takes 30 minutes, and leaves your own work as it is."


def answer_at(w: Workspace, session: LessonSession) -> Answer | None:
    return next((a for a in w.answers if (a.lesson, a.step) == (session.lesson.id, session.step.id)), None)


def with_answer(w: Workspace, session: LessonSession, given: str, right: bool | None = None) -> Workspace:
    """`given` is a choice's id, or the student's own words. An empty one takes the answer back."""
    lesson, step, old = session.lesson, session.step, answer_at(w, session)
    text, choice = next(((c.text, c.id) for c in step.choices if c.id == given), (given, ""))
    new = Answer(lesson.id, step.id, step.question, text, right, choice, lesson.title)
    answers = [new if each is old else each for each in w.answers] if old else [*w.answers, new]
    return replace_at(w, "answers", tuple(each for each in answers if each.answer))


def _out_of_lesson(state: State) -> State:
    """The student's own work again. What they did in the steps is set aside."""
    if state.session is None:
        return state
    own = carrying(state.session.kept, state.workspace)
    return replace(state, workspace=own, session=None, aside=(*state.aside, *state.steps))


def _at_step(state: State, lesson: Lesson, index: int, done: dict[int, Piece]) -> State:
    """`done` holds the steps that the student changed."""
    now, step = state.workspace, lesson.steps[index]
    w = lessons.workspace_for(lesson, step, now)
    changed = done.pop(index, None)
    save_state = changed.save_state if changed else SaveState(None, work_in(w), step=step.title)
    w = carrying(changed.workspace if changed else w, now)
    session = LessonSession(
        lesson, index, False, state.session.kept if state.session else now, save_state, tuple(done.items())
    )
    revealed = not step.waits or answer_at(w, session) is not None
    return replace(state, workspace=w, session=replace(session, revealed=revealed))


class Guide(QObject):
    started = Signal()
    moved = Signal()
    """To another step, or out of the lesson."""
    turned = Signal(int)
    """A clicker was pressed outside a lesson."""
    told = Signal(str)

    def __init__(self, services: Services, view: Callable[[], View], banner: Banner, parent: QWidget) -> None:
        """`view` gives the view on screen."""
        super().__init__(parent)
        self._services, self._document = services, services.document
        self._view, self._banner, self._parent = view, banner, parent
        self._at: tuple[int, int] | None = None
        self._asked: object = None
        self.panel, self._ring = LessonPanel(self), Ring(parent)
        self._ring.missing.connect(self.panel.notice.say)
        self._document.changed.connect(self._follow)
        self._document.history.indexChanged.connect(self.withdraw_offer)

    @property
    def session(self) -> LessonSession | None:
        return self._document.state.session

    def offer(self) -> None:
        """The offer goes away by itself once the student starts on something else."""
        start = ("Start the lesson", lambda: self.start(lessons.shipped("core")))
        self._banner.post(OFFER, start, ("Not now", dialogs.nothing), key="lesson")

    def withdraw_offer(self) -> None:
        self._banner.withdraw("lesson")

    def choose_file(self) -> None:
        def start(path: Path) -> None:
            self._services.runner.submit(
                Request(
                    "lesson",
                    lambda p: studies.teaching.lesson.checked(lessons.read(path), p),
                    self.start,
                    self._services.report,
                    priority=URGENT,
                )
            )

        dialogs.ask_to_open(self._parent, "Open a lesson", "Lessons", [".toml"], start)

    def show_notes(self) -> None:
        dialog, form = QDialog(self._parent), Form(self._document)
        dialog.setWindowTitle("My name, ID and notes")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form.line("your_name", "student.name")
        form.line("your_student_id", "student.id")
        form.area("my_notes", "notes").setFixedHeight(min(theme.px(260), self._parent.height() // 3))
        form.add(button("Close", dialog.close))
        form.sync()
        self._document.changed.connect(form.sync)
        QVBoxLayout(dialog).addWidget(form)
        dialog.resize(theme.px(520), 0)
        dialog.show()

    def start(self, lesson: Lesson) -> None:
        self.started.emit()
        state = self._document.state
        self._enter(replace(state, aside=(*state.aside, *state.steps)), lesson, 0, {})

    def go(self, index: int) -> None:
        """Coming back to a step brings back what the student did in it. Going to the same step resets it."""
        state, session = self._document.state, self.session
        if session and 0 <= index < len(session.lesson.steps):
            done, piece = dict(session.done), state.steps[-1]
            if index != session.index and (piece.unsaved or piece.save_state.path):
                done[session.index] = Piece(state.workspace, piece.save_state)
            self._enter(state, session.lesson, index, done)

    def _enter(self, state: State, lesson: Lesson, index: int, done: dict[int, Piece]) -> None:
        self._at = None
        self._document.push("the lesson's step", _at_step(state, lesson, index, done))

    def forward(self) -> None:
        """What a clicker does. With no lesson, it moves through the views."""
        if self.session is None:
            self.turned.emit(1)
        elif self.session.revealed:
            self.go(self.session.index + 1)
        else:
            self.reveal()

    def back(self) -> None:
        if self.session:
            self.go(self.session.index - 1)
        else:
            self.turned.emit(-1)

    def reveal(self, answer: str | None = None, revealed: bool = True) -> None:
        state = self._document.state
        if state.session:
            w = state.workspace if answer is None else with_answer(state.workspace, state.session, answer)
            self._document.push(
                "the answer", replace(state, workspace=w, session=replace(state.session, revealed=revealed))
            )

    def write(self, text: str) -> None:
        """The answer to an open question, as it is typed."""
        if self.session:
            self._document.edit(
                "writing an answer", with_answer(self._document.workspace, self.session, text), merge="answer"
            )

    def leave(self) -> None:
        state = self._document.state
        if any(piece.unsaved for piece in state.steps):
            self.told.emit("You are back in your own work. Undo returns to the lesson, with your changes.")
        self._document.push("leaving the lesson", _out_of_lesson(state))

    def keep(self) -> None:
        """Leave the lesson, and carry on from what is on screen as a new piece of work."""
        self._document.open("keeping the lesson's set-up", self._document.workspace, SaveState(None, None))

    def _follow(self) -> None:
        session, w = self.session, self._document.workspace
        self.panel.show_step(session, answer_at(w, session) if session else None)
        at = (id(session.lesson), session.index) if session else None
        if at != self._at:
            self._at = at
            self.moved.emit()
            if session and session.step.view:
                self._services.go(session.step.view_id)
            self._ring.point_at(self._view(), session.step.point if session else "")
            if (
                session
                and session.step.point
                and theme.current().projector
                and control_at(self._view(), session.step.point)
            ):
                self.told.emit("F9 shows the control that this step is about.")
        asked = session and session.revealed and (at, replace_at(w, "answers", ()))
        if asked != self._asked:
            self._asked = asked
            self._services.runner.drop(self)
            self.panel.show_outcome(None)
            if session and asked:
                step = session.step

                work = Request(
                    self,
                    lambda p: studies.teaching.lesson.outcome(step, w, p),
                    self._explain,
                    self._failed,
                )
                self._services.runner.submit(work)

    def _explain(self, outcome: "StepResult") -> None:
        state = self._document.state
        assert state.session
        answer, ids = (
            answer_at(state.workspace, state.session),
            [choice.id for choice in state.session.step.choices],
        )
        if (
            answer and answer.right is None and answer.choice in ids
        ):  # marked once, against what was predicted
            marked = with_answer(
                state.workspace, state.session, answer.choice, outcome.right[ids.index(answer.choice)]
            )
            self._document.amend(replace(state, workspace=marked))
        self.panel.show_outcome(outcome)

    def _failed(self, error: Exception) -> None:
        self._asked = None
        problem = str(error) if isinstance(error, UserError) else "The explanation was not worked out."
        self.panel.notice.say(problem, ("Reset", lambda: self.go(self.session.index if self.session else 0)))
        if not isinstance(error, UserError):
            self._services.report(error)
