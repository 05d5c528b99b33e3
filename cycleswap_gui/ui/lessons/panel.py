"""The side panel that shows a lesson's step: its text, its question and, once revealed, its explanation."""

from functools import partial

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
from cycleswap_gui.ui.core.state import LessonSession
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.scene import Scene, Steering, is_last_step, step_key
from cycleswap_gui.ui.widgets.controls import Combo, LeaveToWindow, show_text
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.text import Label, Notice, button

WIDTH_PX = 320
MOST_OF_WINDOW = 0.3
"""Zoom widens the panel only up to this share of the window, so that the view keeps its room."""
NO_WIDTH_LIMIT = 16_777_215
"""Qt's own largest width."""
NUMBER_BOX_PX = 42
ANSWER_BOX_PX = 110
ESSAY_BOX_PX = 260
"""The heights of the box for a number, for a written answer in a lesson, and for one in an assignment."""
ALONE_FONT_PX = 20
LAYOUT_MS = 20
"""The time that Qt gets to lay out a new explanation, before the panel scrolls to it."""


@reports_errors
class Option(QFrame):
    """One choice: a radio button whose text can wrap."""

    def __init__(self, id: str, text: str) -> None:
        """Show the choice with this id and text."""
        super().__init__()
        self.id = id
        self.text = text
        self.setObjectName("choice")
        self.radio = QRadioButton()
        self.radio.setAccessibleName(text)
        self.radio.setAutoExclusive(False)
        self.label = Label(text)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 4, 6, 4)
        layout.addWidget(self.radio)
        layout.addWidget(self.label, 1)

    def mark(self, right: bool | None) -> None:
        """Show a tick if the choice is correct, and a cross if it was picked and is not. None shows neither."""
        if right:
            self.label.setText(f"✓ {self.text}")
        elif right is False and self.radio.isChecked():
            self.label.setText(f"✗ {self.text}")
        else:
            self.label.setText(self.text)
        self.setProperty("right", bool(right))
        self.style().polish(self)

    def mousePressEvent(self, _event: QMouseEvent) -> None:
        """Pick the choice, wherever its frame is clicked."""
        self.radio.click()


class LessonPanel(QFrame):
    """Shows a `Scene` beside the view. An assignment adds its own parts to `under_answer` and `footer`."""

    def __init__(self, guide: Steering) -> None:
        """Build the panel, which is hidden until it gets a scene."""
        super().__init__()
        self.setObjectName("card")
        self._guide = guide
        self._scene: Scene | None = None
        self._shown: tuple[object, bool] | None = None
        """The key of the step whose words are on show, and whether it was revealed."""
        self._just_revealed = False
        self.options: list[Option] = []
        self._choices = QVBoxLayout()
        self.under_answer = QVBoxLayout()
        self.footer = QVBoxLayout()

        self.heading = Label(style="heading")
        self.text = Label()
        self.question = Label(style="title")
        self.writing = self._answer_box()
        self.verdict = Label(style="title")
        self.explanation = Label()
        self.notice = Notice()
        self.again = button("Answer again", guide.ask_again, "link")
        self.whole = button("Show the whole view", guide.show_all, "link")
        self.review = Card(Grid("", (), ()), self)
        self.review.chosen.connect(lambda index: QTimer.singleShot(0, self, lambda: guide.go(index)))
        self.steps = self._step_list()
        self.back = button("Back", guide.back)
        self.next = button("Next", self._advance, "primary")
        self.scroll_area = self._scrolling_page()
        self._lay_out()
        self.hide()

    def _step_list(self) -> Combo:
        """Return the list that goes to any step."""
        steps = Combo()
        steps.setAccessibleName("Step")
        steps.currentIndexChanged.connect(self._guide.go)
        LeaveToWindow(steps)
        return steps

    def _answer_box(self) -> QPlainTextEdit:
        """Return the box for a written answer. Each key goes on record at once."""
        box = QPlainTextEdit(placeholderText="Your answer", tabChangesFocus=True, undoRedoEnabled=False)
        box.setAccessibleName("Your answer")
        box.textChanged.connect(lambda: self._guide.write(box.toPlainText()))
        LeaveToWindow(box, wheel=True)
        return box

    def _scrolling_page(self) -> QScrollArea:
        """Return the middle of the panel: the step's words, then the answer, and then what follows the reveal."""
        page = QWidget()
        column = QVBoxLayout(page)
        column.setContentsMargins(0, 0, 4, 0)
        column.setSpacing(12)
        for widget in (self.heading, self.text, self.question, self.writing):
            column.addWidget(widget)
        self._choices.setSpacing(4)
        column.addLayout(self._choices)
        column.addLayout(self.under_answer)
        for part in (self.verdict, self.explanation, self.notice, self.again, self.whole):
            column.addWidget(part)
        column.addWidget(self.review, 100)
        column.addStretch(1)

        area = QScrollArea(widgetResizable=True)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setAccessibleName("Lesson")
        area.setObjectName("lesson")
        area.setWidget(page)
        page.setAutoFillBackground(False)
        return area

    def _lay_out(self) -> None:
        """Put the list of steps above the page, and the buttons below it."""
        top = QHBoxLayout()
        top.addWidget(self.steps, 1)
        top.addWidget(button("Leave", self._guide.leave, "link"))
        bottom = QHBoxLayout()
        bottom.addWidget(self.back)
        bottom.addWidget(self.next, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.scroll_area, 1)
        layout.addLayout(self.footer)
        layout.addLayout(bottom)

    def fit(self, alone: bool) -> None:
        """Set the panel's sizes. If it is `alone`, it fills the window, and has larger type.

        A step with no view is shown alone, so that no other result seems to belong to it.
        """
        widest = max(WIDTH_PX, int(MOST_OF_WINDOW * self.window().width()))
        width = min(theme.px(WIDTH_PX), widest)
        self.setMinimumWidth(width)
        self.setMaximumWidth(NO_WIDTH_LIMIT if alone else width)
        self.writing.setFixedHeight(theme.px(self._answer_box_px()))
        if self.property("alone") != alone:
            self.setProperty("alone", alone)
            larger_type = f"QLabel {{ font-size: {theme.px(ALONE_FONT_PX)}px; }}"
            self.scroll_area.setStyleSheet(larger_type if alone else "")

    def _answer_box_px(self) -> int:
        """Return the height that suits the kind of answer that the step asks for."""
        if self._scene and self._scene.session.step.number:
            return NUMBER_BOX_PX
        if self._scene and self._scene.session.lesson.assignment:
            return ESSAY_BOX_PX
        return ANSWER_BOX_PX

    @property
    def picked(self) -> str:
        """The id of the choice that is picked; "" if none is."""
        return next((option.id for option in self.options if option.radio.isChecked()), "")

    def _advance(self) -> None:
        """Do what the main button says: reveal, go on, or finish."""
        session = self._scene.session if self._scene else None
        if session and session.revealed and is_last_step(session):
            self._guide.leave()
        else:
            self._guide.forward()

    def _pick(self, chosen: Option, _checked: bool = False) -> None:
        """Pick one choice. In an assignment that is the answer; in a lesson it must still be submitted."""
        for option in self.options:
            option.radio.setChecked(option is chosen)
        if self._scene and self._scene.session.lesson.assignment:
            self._guide.write(chosen.id)
        else:
            _rename(self.next, "Submit my answer")

    def show_scene(self, scene: Scene | None, whole: bool) -> None:
        """Show a scene, or hide if there is none. `whole` says that the view shows all its figures."""
        self._scene = scene
        self.setVisible(scene is not None)
        if scene is None:
            self._shown = None
            return
        session = scene.session
        step = session.step
        with QSignalBlocker(self.writing):
            show_text(self.writing, scene.answer.answer if scene.answer and not step.choices else "")
        shown = (step_key(session), session.revealed)
        if shown != self._shown:
            self._just_revealed = session.revealed and self._shown == (step_key(session), False)
            self._shown = shown
            self._show_step(scene)
        if session.lesson.assignment:  # its answers can be changed until it is handed in
            for option in self.options:
                option.radio.setEnabled(True)
                option.radio.setChecked(scene.answer is not None and scene.answer.choice == option.id)
        self.whole.setVisible(session.revealed and step.narrows)
        _rename(self.whole, "Show only this step's figure" if whole else "Show the whole view")
        self.notice.say(scene.message, *scene.actions)
        self._show_result(scene, view_has_headline=step.narrows and not whole)

    def _show_step(self, scene: Scene) -> None:
        """Show all that does not depend on the result: the step's words, its choices and the buttons."""
        session = scene.session
        step = session.step
        steps = session.lesson.steps
        titles = [f"{number} of {len(steps)}: {other.title}" for number, other in enumerate(steps, 1)]
        self.steps.offer(list(enumerate(titles)), session.index)
        texts = {self.heading: step.title, self.text: step.text, self.question: step.question}
        for label, text in texts.items():
            label.setText(text.strip())
            label.setVisible(bool(text))
        self.writing.setVisible(bool(step.question) and not (step.choices or step.report))
        self._show_choices(scene)
        self.again.setVisible(session.revealed and bool(step.choices) and step.waits)
        self.back.setEnabled(session.index > 0)
        self.next.setEnabled(not (session.lesson.assignment and is_last_step(session)))
        _rename(self.next, _label_of_next(session))
        self.scroll_area.verticalScrollBar().setValue(0)

    def _show_choices(self, scene: Scene) -> None:
        """Replace the radio buttons. Once the answer is revealed, they show what was picked, and cannot change."""
        session = scene.session
        for old in self.options:
            old.hide()
            old.deleteLater()
        self.options = [Option(choice.id, choice.text) for choice in session.step.choices]
        on_record = scene.answer.choice if scene.answer else ""
        picked = session.picked or on_record
        for option in self.options:
            self._choices.addWidget(option)
            option.radio.setChecked(session.revealed and picked == option.id)
            option.radio.setEnabled(not session.revealed)
            option.radio.clicked.connect(partial(self._pick, option))

    def _show_result(self, scene: Scene, view_has_headline: bool) -> None:
        """Show what follows the reveal: ticks, the verdict, the explanation and a review's table."""
        result = scene.revealed
        step = scene.session.step
        picked = next((index for index, option in enumerate(self.options) if option.radio.isChecked()), None)
        for index, option in enumerate(self.options):
            option.mark(result.right[index] if result and any(result.right) else None)

        verdict = self._verdict_on(scene, picked)
        self.verdict.setText(verdict)
        self.verdict.setVisible(bool(verdict))

        paragraphs = []
        if result and not step.review:
            if step.headline and not view_has_headline:
                paragraphs.append(result.headline)
            paragraphs += result.words(picked)
        self.explanation.setText("\n\n".join(paragraphs))
        self.explanation.setEnabled(not scene.stale)  # grey while it is calculated again

        self.review.setVisible(result is not None and step.review)
        if result and step.review and result.figure and result.figure is not self.review.figure:
            self.review.draw(result.figure)
        if result and self._just_revealed:
            self._just_revealed = False
            QTimer.singleShot(LAYOUT_MS, self, self._scroll_to_explanation)

    def _verdict_on(self, scene: Scene, picked: int | None) -> str:
        """Return whether the picked choice is correct, and what is on record if that differs; or a review's score."""
        result = scene.revealed
        if result is None:
            return ""
        if scene.session.step.review:
            return result.headline
        sentences = []
        if picked is not None and any(result.right):
            sentences.append("Correct." if result.right[picked] else "Incorrect.")
        if scene.answer and scene.session.step.choices:
            if scene.answer.revealed:
                sentences.append("The answer was revealed first, and that is recorded.")
            elif scene.answer.choice != self.picked:
                sentences.append("Your first answer is the one that counts.")
        return " ".join(sentences)

    def _scroll_to_explanation(self) -> None:
        """Bring the explanation into sight, since a long question can push it below the edge."""
        self.scroll_area.ensureWidgetVisible(self.explanation, 0, 0)


def _label_of_next(session: LessonSession) -> str:
    """Return the words on the main button, before any choice is picked."""
    if not session.revealed:
        return "Reveal" if session.step.choices else "Check my answer"
    if is_last_step(session) and not session.lesson.assignment:
        return "Finish"
    return "Next"


def _rename(control: QPushButton, text: str) -> None:
    """Give a button other words, for screen readers too."""
    control.setText(text)
    control.setAccessibleName(text)
