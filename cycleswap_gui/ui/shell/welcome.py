"""The first minute: what the app is for, and the ways in. It stays until the user starts something, or closes it."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QHBoxLayout, QVBoxLayout

from cycleswap_gui.panel import tr
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import Label, button

PURPOSE = (
    "CycleSwap shows how text becomes numbers that a model can use to predict, and how that can go wrong.\n"
    "Start with the prices of used bikes, or use your own table."
)
Action = Callable[[], object]


@reports_errors
class Welcome(QFrame):
    def __init__(self, lesson: Action, bike: Action, table: Action, chart: Action) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.purpose = Label(PURPOSE, "heading")

        def describe() -> None:
            self.hide()
            bike()

        ways = (
            ("follow_the_lesson", lesson, "primary"),
            ("describe_a_bike", describe, ""),
            ("open_my_table", table, ""),
        )
        links = (("see_the_lecture_s_chart", chart, "link"), ("close_the_welcome", self.hide, "link"))
        layout, self._rows = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(14, 8, 14, 8)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        layout.addWidget(self.purpose)
        layout.addLayout(self._rows)
        for buttons in (ways, links):
            self._rows.addLayout(row := QHBoxLayout(), buttons is links)
            for id, action, style in buttons:
                row.addWidget(button(tr(id, "controls"), action, style))
        row.insertStretch(1)
        self.setMinimumWidth(1)
        self.hide()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """In a narrow window the links go below the buttons."""
        needed = sum(self._rows.itemAt(n).sizeHint().width() + 20 for n in range(2))
        across = needed < self.width()
        self._rows.setDirection(
            QBoxLayout.Direction.LeftToRight if across else QBoxLayout.Direction.TopToBottom
        )
