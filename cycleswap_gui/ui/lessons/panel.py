"""The side panel that shows a lesson's step: its text, its question and, once revealed, its explanation."""

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QPlainTextEdit,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from cycleswap_gui.panel import Grid
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.scene import Scene, Steering
from cycleswap_gui.ui.widgets.controls import Combo, Polite, show_text
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.text import Label, Notice, button

WIDTH_PX, WIDEST = 320, 16_777_215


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
        self._scene: Scene | None = None
        self._shown: object = None
        self._asking: object = None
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
        self.again = button("Answer again", guide.ask_again, "link")
        self.whole = button("Show the whole view", guide.show_all, "link")
        self.review = Card(Grid("", (), ()), self)
        self.review.chosen.connect(lambda index: QTimer.singleShot(0, self, lambda: guide.go(index)))
        self.back, self.next = button("Back", guide.back), button("Next", self._advance, "primary")

        page, self._choices = QWidget(), QVBoxLayout()
        self._choices.setSpacing(4)
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 4, 0)
        column.setSpacing(12)
        for widget in (self.heading, self.text, self.question, self.writing):
            column.addWidget(widget)
        column.addLayout(self._choices)
        self.under_answer, self.footer = QVBoxLayout(), QVBoxLayout()
        column.addLayout(self.under_answer)
        for part in (self.verdict, self.explanation, self.notice, self.again, self.whole):
            column.addWidget(part)
        column.addWidget(self.review, 100)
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
        layout.addLayout(self.footer)
        layout.addLayout(bottom)
        self.hide()

    def fit(self, alone: bool) -> None:
        """A step with no view has the whole window, so that no other result seems to belong to it."""
        width = min(theme.px(WIDTH_PX), max(WIDTH_PX, self.window().width() * 3 // 10))
        self.setMinimumWidth(width)
        self.setMaximumWidth(WIDEST if alone else width)
        tall = self._scene and self._scene.session.lesson.assignment
        short = self._scene and self._scene.session.step.number
        self.writing.setFixedHeight(theme.px(42 if short else 260 if tall else 110))
        if self.property("alone") != alone:
            self.setProperty("alone", alone)
            self.scroll_area.setStyleSheet(f"QLabel {{ font-size: {theme.px(20)}px; }}" * alone)

    @property
    def picked(self) -> str:
        return next((option.id for option in self.options if option.radio.isChecked()), "")

    def _advance(self) -> None:
        session = self._scene.session if self._scene else None
        if session and session.revealed and session.index + 1 == len(session.lesson.steps):
            self._guide.leave()
        else:
            self._guide.forward()

    def _pick(self, chosen: Option) -> None:
        for option in self.options:
            option.radio.setChecked(option is chosen)
        if self._scene and self._scene.session.lesson.assignment:
            self._guide.write(chosen.id)
        else:
            _name(self.next, "Submit my answer")

    def show_scene(self, scene: Scene | None, whole: bool) -> None:
        """`whole` says that the view shows all its figures."""
        self._scene = scene
        self.setVisible(scene is not None)
        if scene is None:
            self._shown = None
            return
        session, step, answer = scene.session, scene.session.step, scene.answer
        with QSignalBlocker(self.writing):
            show_text(self.writing, answer.answer if answer and not step.choices else "")
        if self._shown != (id(session.lesson), session.index, session.revealed):
            self._shown = (id(session.lesson), session.index, session.revealed)
            self._show_step(scene)
        for option in self.options if session.lesson.assignment else ():  # its answers stay open
            option.radio.setEnabled(True)
            option.radio.setChecked(bool(answer and answer.choice == option.id))
        self.whole.setVisible(session.revealed and step.narrows)
        _name(self.whole, "Show only this step's figure" if whole else "Show the whole view")
        self.notice.say(scene.message, *scene.actions)
        self._show_result(scene, headed=not whole and step.narrows)

    def _show_step(self, scene: Scene) -> None:
        session, step, steps = scene.session, scene.session.step, scene.session.lesson.steps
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
        self.writing.setVisible(bool(step.question and not (step.choices or step.report)))
        for old in self.options:
            old.hide()
            old.deleteLater()
        self.options = [Option(choice.id, choice.text) for choice in step.choices]
        picked = session.picked or (scene.answer.choice if scene.answer else "")
        for option in self.options:
            self._choices.addWidget(option)
            option.radio.setAutoExclusive(False)
            option.radio.setChecked(session.revealed and picked == option.id)
            option.radio.setEnabled(not session.revealed)
            option.radio.clicked.connect(lambda _=False, option=option: self._pick(option))
        self.again.setVisible(session.revealed and bool(step.choices) and step.waits)
        self.next.setEnabled(session.index + 1 < len(steps) or not session.lesson.assignment)
        self.back.setEnabled(session.index > 0)
        waiting = "Reveal" if step.choices else "Check my answer"
        _name(
            self.next,
            ("Next" if session.index + 1 < len(steps) or session.lesson.assignment else "Finish")
            if session.revealed
            else waiting,
        )
        self.scroll_area.verticalScrollBar().setValue(0)
        self._fresh = session.revealed and step.waits and self._asking == (id(session.lesson), session.index)
        self._asking = None if session.revealed else (id(session.lesson), session.index)

    def _show_result(self, scene: Scene, headed: bool) -> None:
        """An explanation that is being worked out again is grey. With `headed`, the view shows the headline."""
        result, step, answer = scene.revealed, scene.session.step, scene.answer
        self.explanation.setEnabled(not scene.stale)
        picked = next((n for n, option in enumerate(self.options) if option.radio.isChecked()), None)
        for n, option in enumerate(self.options):
            option.mark(result.right[n] if result and any(result.right) else None)
        verdict, parts = "", []
        if result and step.review:
            verdict = result.headline
        elif result:
            if picked is not None and any(result.right):
                verdict = "Correct." if result.right[picked] else "Incorrect."
            if answer and step.choices and answer.revealed:
                verdict += " The answer was revealed first, and that is recorded."
            elif answer and step.choices and answer.choice != self.picked:
                verdict += " Your first answer is the one that counts."
            parts = [result.headline] * bool(step.headline and not headed) + result.words(picked)
        self.verdict.setText(verdict.strip())
        self.verdict.setVisible(bool(verdict))
        self.explanation.setText("\n\n".join(parts))
        self.review.setVisible(bool(result and step.review))
        if result and step.review and result.figure and result.figure is not self.review.figure:
            self.review.draw(result.figure)
        if result and self._fresh:
            self._fresh = False
            QTimer.singleShot(20, self, lambda: self.scroll_area.ensureWidgetVisible(self.explanation, 0, 0))


def _name(control: QPushButton, text: str) -> None:
    control.setText(text)
    control.setAccessibleName(text)
