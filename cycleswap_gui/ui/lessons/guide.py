"""Takes the window through a lesson's steps. The student's own work waits, untouched, until it ends."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs
from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QVBoxLayout

from cycleswap_gui import lessons, studies
from cycleswap_gui.errors import UserError
from cycleswap_gui.lessons import Lesson
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.document import Home, Visit
from cycleswap_gui.ui.lessons.panel import LessonPanel
from cycleswap_gui.ui.lessons.ring import Ring
from cycleswap_gui.ui.runner import URGENT, Request
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.workspace import Answer, Workspace, changed

if TYPE_CHECKING:
    from cycleswap_gui.studies.lesson import Outcome
    from cycleswap_gui.ui.window import Window

OFFER = "New here? The core lesson takes 30 minutes, and leaves your own work as it is."


def answer_at(w: Workspace, visit: Visit) -> Answer | None:
    return next((a for a in w.answers if (a.lesson, a.step) == (visit.lesson.title, visit.step.title)), None)


def with_answer(w: Workspace, visit: Visit, text: str, right: bool | None = None) -> Workspace:
    """An empty text takes the answer back."""
    old, new = (
        answer_at(w, visit),
        Answer(visit.lesson.title, visit.step.title, visit.step.question, text, right),
    )
    answers = [new if each is old else each for each in w.answers] if old else [*w.answers, new]
    return changed(w, "answers", tuple(each for each in answers if each.answer))


class Guide(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self._at: tuple[int, int] | None = None
        self._asked: object = None
        self.panel, self._ring = LessonPanel(self), Ring(window)
        self._ring.missing.connect(self.panel.notice.say)
        self._document.changed.connect(self._follow)

    @property
    def visit(self) -> Visit | None:
        return self._document.state.visit

    def offer(self) -> None:
        """The offer goes away by itself once the student starts on something else."""
        banner = self._window.banner
        banner.post(
            OFFER,
            ("Start the lesson", lambda: self.start(lessons.shipped("core"))),
            ("Not now", lambda: None),
        )
        for signal in (self._window.bar.currentChanged, self._document.history.indexChanged):
            signal.connect(self._withdraw)

    def _withdraw(self) -> None:
        self._window.banner.withdraw(OFFER)

    def choose_file(self) -> None:
        def start(path: Path) -> None:
            views = self._window.view_names()
            self._window.runner.submit(
                Request(
                    "lesson",
                    lambda p: studies.lesson.checked(lessons.read(path, views), p),
                    self.start,
                    self._window.report,
                    priority=URGENT,
                )
            )

        dialogs.ask_for_file(self._window, "Open a lesson", "Lessons (*.toml);;All files (*)", start)

    def show_notes(self) -> None:
        dialog, form = QDialog(self._window), Form(self._document)
        dialog.setWindowTitle("My notes")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form.area("Notes are saved with your work, and go into the report.", "notes").setFixedHeight(
            theme.px(260)
        )
        form.sync()
        self._document.changed.connect(form.sync)
        QVBoxLayout(dialog).addWidget(form)
        dialog.resize(theme.px(520), 0)
        dialog.show()

    def start(self, lesson: Lesson) -> None:
        self._window.alert.say()
        self.go(0, lesson)

    def go(self, index: int, lesson: Lesson | None = None) -> None:
        """Coming back to a step brings back what the student did in it. Going to the same step resets it."""
        state = self._document.state
        old = None if lesson else state.visit
        lesson = lesson or (old.lesson if old else None)
        if lesson and 0 <= index < len(lesson.steps):
            now, done = state.workspace, dict(old.done if old else ())
            if old:
                done.pop(old.index, None)
                if state.tinkered and old.index != index:
                    done[old.index] = now
            set_up = lessons.workspace_for(lesson, lesson.steps[index], now)
            w = structs.replace(done.get(index, set_up), answers=now.answers, notes=now.notes)
            visit = Visit(lesson, index, False, state.own, set_up, tuple(done.items()))
            revealed = not visit.step.waits or answer_at(w, visit) is not None
            self._at = None
            self._document.push(
                "the lesson's step", replace(state, workspace=w, visit=replace(visit, revealed=revealed))
            )

    def forward(self) -> None:
        """What a clicker does. With no lesson, it moves through the views."""
        if self.visit is None:
            self._window.turn(1)
        elif self.visit.revealed:
            self.go(self.visit.index + 1)
        else:
            self.reveal()

    def back(self) -> None:
        if self.visit:
            self.go(self.visit.index - 1)
        else:
            self._window.turn(-1)

    def reveal(self, answer: str | None = None, revealed: bool = True) -> None:
        state = self._document.state
        if state.visit:
            w = state.workspace if answer is None else with_answer(state.workspace, state.visit, answer)
            self._document.push(
                "the answer", replace(state, workspace=w, visit=replace(state.visit, revealed=revealed))
            )

    def write(self, text: str) -> None:
        """The answer to an open question, as it is typed."""
        if self.visit:
            self._document.edit(
                "writing an answer", with_answer(self._document.workspace, self.visit, text), merge=True
            )

    def leave(self) -> None:
        state = self._document.state
        if state.visit and (state.tinkered or state.visit.done):
            self._window.tell("You are back in your own work. Undo returns to the lesson, with your changes.")
        self._document.push("leaving the lesson", replace(state, workspace=state.own, visit=None))

    def keep(self) -> None:
        """Leave the lesson, and carry on from what is on screen as a new piece of work."""
        self._document.open("keeping the lesson's set-up", self._document.workspace, Home(None, None))

    def _follow(self) -> None:
        visit, w = self.visit, self._document.workspace
        self.panel.show_step(visit, answer_at(w, visit) if visit else None)
        at = (id(visit.lesson), visit.index) if visit else None
        if at != self._at:
            self._at = at
            if visit and visit.step.view:
                self._window.go(*visit.step.view.split("/", 1))
            self._ring.point_at(self._window.view, visit.step.point if visit else "")
            if (
                visit
                and visit.step.point
                and theme.current().projector
                and not visit.step.point.startswith("figure")
            ):
                self._window.tell("F9 shows the control that this step is about.")
        asked = visit and visit.revealed and (at, changed(w, "answers", ()))
        if asked != self._asked:
            self._asked = asked
            self._window.runner.drop(self)
            self.panel.show_outcome(None)
            if visit and asked:
                step = visit.step
                study = (
                    self._window.view_of(*step.view.split("/", 1)) if step.view else self._window.view
                ).study
                work = Request(
                    self, lambda p: studies.lesson.outcome(step, w, study, p), self._explain, self._failed
                )
                self._window.runner.submit(work)

    def _explain(self, outcome: "Outcome") -> None:
        state = self._document.state
        assert state.visit
        answer, texts = (
            answer_at(state.workspace, state.visit),
            [choice.text for choice in state.visit.step.choices],
        )
        if (
            answer and answer.right is None and answer.answer in texts
        ):  # marked once, against what was predicted
            marked = with_answer(
                state.workspace, state.visit, answer.answer, outcome.right[texts.index(answer.answer)]
            )
            self._document.amend(replace(state, workspace=marked))
        self.panel.show_outcome(outcome)

    def _failed(self, error: Exception) -> None:
        self._asked = None
        problem = str(error) if isinstance(error, UserError) else "The explanation was not worked out."
        self.panel.notice.say(problem, ("Reset", lambda: self.go(self.visit.index if self.visit else 0)))
        if not isinstance(error, UserError):
            self._window.report(error)
