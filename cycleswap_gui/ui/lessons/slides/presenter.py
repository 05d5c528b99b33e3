"""The lecturer's own screen: the answer, the notes and the next step."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from cycleswap_gui.content.lessons import letter
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.scene import Scene, Steering, is_last_step
from cycleswap_gui.ui.lessons.slides.slide import Slide
from cycleswap_gui.ui.widgets.text import Label, button

CLOCK_MS = 5000
"""How often the clock, which shows whole minutes, is brought up to date."""


@reports_errors
class Presenter(QWidget):
    """A window of its own. The keys of the main window and of the slide work in it too."""

    def __init__(self, guide: Steering, slide: Slide, swap: Action, parent: QWidget) -> None:
        """Build the window, and start its clock. `swap` exchanges the two screens."""
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Lecturer's notes – CycleSwap")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addActions(parent.actions())
        self._slide = slide
        self._began = time.monotonic()
        self._planned_minutes = 0
        self.place = Label(style="headline")
        self.clock = Label(style="headline", wrap=False)
        self.now = Label()
        self.answer = Label()
        self.notes = Label()
        self.next = Label()
        self._forward = button("Next", guide.forward, "primary")

        top = QHBoxLayout()
        top.addWidget(self.place, 1)
        top.addWidget(self.clock)
        bottom = QHBoxLayout()
        for control in (button("Swap the screens", swap), button("Back", guide.back), self._forward):
            control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            bottom.addWidget(control)
        bottom.setStretchFactor(self._forward, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self._two_columns(), 1)
        layout.addLayout(bottom)
        self.resize(960, 600)

        timer = QTimer(self, interval=CLOCK_MS)
        timer.timeout.connect(self._show_time)
        timer.start()

    def _two_columns(self) -> QScrollArea:
        """Return the middle of the window: the slide and its answer on the left, and the rest on the right."""
        page = QWidget()
        columns = QHBoxLayout(page)
        columns.setSpacing(24)
        columns.addLayout(_column({"On the slide": self.now, "The answer": self.answer}), 1)
        columns.addLayout(_column({"Your notes": self.notes, "Next": self.next}), 1)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(page)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        return area

    def _show_time(self) -> None:
        """Show the minutes since the window opened, and the lesson's planned length if it has one."""
        minutes = int(time.monotonic() - self._began) // 60
        if self._planned_minutes:
            self.clock.setText(f"{minutes} of {self._planned_minutes} min")
        else:
            self.clock.setText(f"{minutes} min")

    def show_scene(self, scene: Scene) -> None:
        """Show a scene with its answer, whether or not the class has seen that."""
        session = scene.session
        step = session.step
        self.place.setText(f"{scene.place}  {step.title}")
        if scene.blank:
            self.now.setText("The screen is blank. Press B to show the slide again.")
        else:
            choices = [f"{letter(index)}  {choice.text}" for index, choice in enumerate(step.choices)]
            self.now.setText(_lines(step.text, step.question, *choices) or step.title)
        if scene.result:
            self.answer.setText(_lines(*scene.right, scene.result.headline, *scene.result.words()))
        else:
            self.answer.setText(scene.message or "Working…")
        self.notes.setText(step.notes.strip() or "This step has no notes.")
        if is_last_step(session):
            self.next.setText("The end.")
        else:
            after = session.lesson.steps[session.index + 1]
            self.next.setText(_lines(after.title, after.question or after.text))
        self._forward.setText("Next" if session.revealed else "Reveal")
        self._planned_minutes = session.lesson.minutes
        self._show_time()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Give every key to the slide."""
        self._slide.keyPressEvent(event)


def _column(labels: dict[str, Label]) -> QVBoxLayout:
    """Return a column of labels, each under its title."""
    column = QVBoxLayout()
    for title, label in labels.items():
        column.addWidget(Label(title, "heading"))
        column.addWidget(label)
        column.addSpacing(16)
    column.addStretch(1)
    return column


def _lines(*texts: str) -> str:
    """Return the texts that are not empty, each on a new line."""
    return "\n".join(text.strip() for text in texts if text.strip())
