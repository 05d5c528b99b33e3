"""The side panel that shows a lesson's step: its text, its question and, once revealed, its explanation."""

from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.state import LessonSession
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.controls import Combo, Polite, show_text
from cycleswap_gui.ui.widgets.text import Label, Notice, button
from cycleswap_gui.workspace import Answer

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.lesson import StepResult

WIDTH_PX = 320


class Steering(Protocol):
    """What the panel's controls do."""

    def go(self, index: int) -> None: ...
    def forward(self) -> None: ...
    def back(self) -> None: ...
    def reveal(self, answer: str | None, revealed: bool = True) -> None: ...
    def write(self, text: str) -> None: ...
    def leave(self) -> None: ...
    def keep(self) -> None: ...


@reports_errors
class Option(QFrame):
    """A radio button whose text can wrap."""

    def __init__(self, id: str, text: str) -> None:
        super().__init__()
        self.id = id
        self.setObjectName("choice")
        self.text, self.radio, self.label = text, QRadioButton(), Label(text)
        self.radio.setAccessibleName(text)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 4, 6, 4)
        layout.addWidget(self.radio)
        layout.addWidget(self.label, 1)

    def mark(self, right: bool | None) -> None:
        sign = "✓ " if right else "✗ " if right is False and self.radio.isChecked() else ""
        self.label.setText(sign + self.text)
        self.setProperty("right", bool(right))
        self.style().polish(self)

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        self.radio.click()


class LessonPanel(QFrame):
    def __init__(self, guide: Steering) -> None:
        super().__init__()
        self.setObjectName("card")
        self._guide = guide
        self._session: LessonSession | None = None
        self._shown: object = None
        self._explained: object = None
        self._fresh = False
        self.options: list[Option] = []
        self.steps = Combo()
        self.steps.setAccessibleName("Step")
        self.steps.currentIndexChanged.connect(guide.go)
        Polite(self.steps)
        self.heading, self.text, self.question = Label(style="heading"), Label(), Label(style="title")
        self.verdict, self.explanation, self.notice = Label(style="title"), Label(), Notice()
        self.writing = QPlainTextEdit(
            placeholderText="Your answer", tabChangesFocus=True, undoRedoEnabled=False
        )
        self.writing.setAccessibleName("Your answer")
        self.writing.textChanged.connect(lambda: guide.write(self.writing.toPlainText()))
        Polite(self.writing, wheel=True)
        self.again = button("Answer again", lambda: guide.reveal("", revealed=False), "link")
        self.keep = button("Leave, and keep this set-up", guide.keep, "link")
        self.back, self.next = button("Back", guide.back), button("Next", self._advance, "primary")

        page, self._choices = QWidget(), QVBoxLayout()
        self._choices.setSpacing(4)
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 4, 0)
        column.setSpacing(12)
        for widget in (self.heading, self.text, self.question, self.writing):
            column.addWidget(widget)
        column.addLayout(self._choices)
        for part in (self.verdict, self.explanation, self.notice, self.again):
            column.addWidget(part)
        column.addStretch(1)
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroll_area.setAccessibleName("Lesson")
        self.scroll_area.setWidget(page)
        self.scroll_area.setObjectName("lesson")
        page.setAutoFillBackground(False)
        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.steps, 1)
        top.addWidget(button("Leave", guide.leave, "link"))
        bottom.addWidget(self.back)
        bottom.addWidget(self.next, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.scroll_area, 1)
        layout.addWidget(self.keep)
        layout.addLayout(bottom)
        self.hide()

    def fit(self) -> None:
        self.setFixedWidth(min(theme.px(WIDTH_PX), max(WIDTH_PX, self.window().width() * 3 // 10)))
        self.writing.setFixedHeight(theme.px(110))
        self.keep.setVisible(not theme.current().projector)

    def _picked(self) -> str | None:
        return next((option.id for option in self.options if option.radio.isChecked()), None)

    def _advance(self) -> None:
        session = self._session
        if session and not session.revealed:
            self._guide.reveal(self._picked())
        elif session and session.index + 1 == len(session.lesson.steps):
            self._guide.leave()
        else:
            self._guide.forward()

    def _pick(self, chosen: Option) -> None:
        for option in self.options:
            option.radio.setChecked(option is chosen)
        self._name_button("Commit to my answer")

    def _name_button(self, text: str) -> None:
        self.next.setText(text)
        self.next.setAccessibleName(text)

    def show_step(self, session: LessonSession | None, answer: Answer | None) -> None:
        self._session = session
        self.setVisible(session is not None)
        if session is None:
            self._shown = None
            return
        step, steps = session.step, session.lesson.steps
        with QSignalBlocker(self.writing):
            show_text(self.writing, answer.answer if answer and not step.choices else "")
        if self._shown == (session.lesson, session.index, session.revealed):
            return
        self._shown = (session.lesson, session.index, session.revealed)
        self.fit()
        self.steps.offer(
            [(n, f"{n + 1} of {len(steps)}: {each.title}") for n, each in enumerate(steps)], session.index
        )
        for label, text in (
            (self.heading, step.title),
            (self.text, step.text),
            (self.question, step.question),
        ):
            label.setText(text.strip())
            label.setVisible(bool(text))
        self.writing.setVisible(bool(step.question and not step.choices))
        for old in self.options:
            old.hide()
            old.deleteLater()
        self.options = [Option(choice.id, choice.text) for choice in step.choices]
        for option in self.options:
            self._choices.addWidget(option)
            option.radio.setAutoExclusive(False)
            option.radio.setChecked(answer is not None and answer.choice == option.id)
            option.radio.setEnabled(not session.revealed)
            option.radio.clicked.connect(lambda _=False, option=option: self._pick(option))
        self.again.setVisible(session.revealed and bool(step.choices))
        self.back.setEnabled(session.index > 0)
        waiting = "Reveal" if step.choices else "Check my answer"
        self._name_button(
            ("Next" if session.index + 1 < len(steps) else "Finish") if session.revealed else waiting
        )
        self.scroll_area.verticalScrollBar().setValue(0)
        self._fresh = session.revealed and step.waits

    def show_outcome(self, outcome: "StepResult | None") -> None:
        """None greys an explanation that is being worked out again, and clears one that is not wanted."""
        self.notice.say()
        self.explanation.setEnabled(outcome is not None)
        if outcome is None and self._explained == self._shown:
            return
        self._explained = self._shown if outcome else None
        picked = next((n for n, option in enumerate(self.options) if option.radio.isChecked()), None)
        for n, option in enumerate(self.options):
            option.mark(outcome.right[n] if outcome else None)
        verdict, parts = "", []
        if outcome:
            verdict = "" if picked is None else "Right." if outcome.right[picked] else "Incorrect."
            shown = dict.fromkeys(
                [
                    *([] if picked is None else [picked]),
                    *(n for n, right in enumerate(outcome.right) if right),
                ]
            )
            parts = [*(outcome.feedback[n] for n in shown), outcome.explanation.strip()]
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))
        self.explanation.setText("\n\n".join(filter(None, parts)))
        if outcome and self._fresh:
            self._fresh = False
            QTimer.singleShot(20, self, lambda: self.scroll_area.ensureWidgetVisible(self.explanation, 0, 0))
