"""The lecturer's own screen: the answer, the notes and the next step."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from cycleswap_gui.content.lessons import letter
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.scene import Scene, Steering
from cycleswap_gui.ui.lessons.slide import Slide
from cycleswap_gui.ui.widgets.text import Label, button


@reports_errors
class Presenter(QWidget):
    """The keys of the main window and of the slide work here too."""

    def __init__(self, guide: Steering, slide: Slide, swap: Action, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Lecturer's notes – CycleSwap")
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.addActions(parent.actions())
        self._slide, self._began, self._minutes = slide, time.monotonic(), 0
        self.place, self.clock = Label(style="headline"), Label(style="headline", wrap=False)
        self.now, self.answer, self.notes, self.next = Label(), Label(), Label(), Label()
        page, top, bottom = QWidget(), QHBoxLayout(), QHBoxLayout()
        columns = QHBoxLayout(page)
        columns.setSpacing(24)
        for parts in (
            {"On the slide": self.now, "The answer": self.answer},
            {"Your notes": self.notes, "Next": self.next},
        ):
            column = QVBoxLayout()
            for title, label in parts.items():
                column.addWidget(Label(title, "heading"))
                column.addWidget(label)
                column.addSpacing(16)
            column.addStretch(1)
            columns.addLayout(column, 1)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(page)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        top.addWidget(self.place, 1)
        top.addWidget(self.clock)
        self._forward = button("Next", guide.forward, "primary")
        for each in (button("Swap the screens", swap), button("Back", guide.back), self._forward):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            bottom.addWidget(each, each is self._forward)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(area, 1)
        layout.addLayout(bottom)
        self.resize(960, 600)
        timer = QTimer(self, interval=5000)
        timer.timeout.connect(self._tick)
        timer.start()

    def _tick(self) -> None:
        planned = f" of {self._minutes}" * bool(self._minutes)
        self.clock.setText(f"{int(time.monotonic() - self._began) // 60}{planned} min")

    def show_scene(self, scene: Scene) -> None:
        session, step, result = scene.session, scene.session.step, scene.result
        choices = [f"{letter(n)}  {choice.text}" for n, choice in enumerate(step.choices)]
        answer = [*scene.right, result.headline, *result.words()] if result else [scene.message or "Working…"]
        after = session.lesson.steps[session.index + 1 :][:1]
        self.place.setText(f"{scene.place}  {step.title}")
        self.now.setText(_lines(step.text, step.question, *choices) or step.title)
        self.answer.setText(_lines(*answer))
        self.notes.setText(step.notes.strip() or "This step has no notes.")
        self.next.setText(_lines(after[0].title, after[0].question or after[0].text) if after else "The end.")
        self._forward.setText("Next" if session.revealed else "Reveal")
        self._minutes = session.lesson.minutes
        self._tick()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._slide.keyPressEvent(event)


def _lines(*texts: str) -> str:
    return "\n".join(text.strip() for text in texts if text.strip())
