"""What a new user sees first: what the app is for, and the ways to start."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QVBoxLayout

from cycleswap_gui.panel import tr
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import Label, button

PURPOSE = (
    "CycleSwap shows how text becomes numbers that a model can use to predict, and how that can go wrong.\n"
    "Start with the prices of used bikes, or use your own table."
)


@reports_errors
class Welcome(QFrame):
    """A sentence over three buttons and two links. The banner decides when it is on show."""

    def __init__(
        self,
        follow_lesson: Action,
        describe_bike: Action,
        open_table: Action,
        see_chart: Action,
        close: Action,
    ) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.purpose = Label(PURPOSE, "heading")
        self._buttons = QHBoxLayout()
        self._buttons.addWidget(button(tr("follow_the_lesson", "controls"), follow_lesson, "primary"))
        self._buttons.addWidget(button(tr("describe_a_bike", "controls"), describe_bike))
        self._buttons.addWidget(button(tr("open_my_table", "controls"), open_table))
        self._links = QHBoxLayout()
        self._links.addWidget(button(tr("see_the_lecture_s_chart", "controls"), see_chart, "link"))
        self._links.addStretch()
        self._links.addWidget(button(tr("close_the_welcome", "controls"), close, "link"))
        self._ways = QHBoxLayout()
        self._ways.addLayout(self._buttons)
        self._ways.addLayout(self._links, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(14, 8, 14, 8)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        layout.addWidget(self.purpose)
        layout.addLayout(self._ways)
        self.setMinimumWidth(1)
        self.hide()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """Put the links beside the buttons or, in a narrow window, below them."""
        needed = self._buttons.sizeHint().width() + self._links.sizeHint().width() + 40
        if needed < self.width():
            self._ways.setDirection(QBoxLayout.Direction.LeftToRight)
        else:
            self._ways.setDirection(QBoxLayout.Direction.TopToBottom)
