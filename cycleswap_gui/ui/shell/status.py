"""The status line: what the data is and, while work takes a moment, its progress and Cancel."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from cycleswap_gui.ui.core.runner import Runner
from cycleswap_gui.ui.widgets.text import Label, OneLine, button

SHOW_AFTER = 0.25
EVERY = 0.1


class Status(QStatusBar):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._due: float | None = None
        self.setSizeGripEnabled(False)
        self.setContentsMargins(12, 0, 12, 0)
        self._data = ""
        self._news = QTimer(self, singleShot=True, interval=4000)
        self._news.timeout.connect(self._end_news)
        self.about = OneLine()
        self.doing = Label(style="muted", wrap=False)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", runner.cancel, "link")
        self.addWidget(self.about, 1)
        for widget in (self.doing, self.bar, self.cancel):
            policy = widget.sizePolicy()
            policy.setRetainSizeWhenHidden(widget is self.cancel)
            widget.setSizePolicy(policy)
            self.addPermanentWidget(widget)
            widget.hide()
        runner.ticked.connect(self._tick)

    def describe(self, data: str) -> None:
        self._data = data
        if not self._news.isActive():
            self.about.setText(data)

    def tell(self, news: str) -> None:
        self.about.setText(news)
        self._news.start()

    def _end_news(self) -> None:
        self.about.setText(self._data)

    def _tick(self) -> None:
        status, now = self._runner.status(), time.monotonic()
        if status and self._due is None:
            self._due = now + SHOW_AFTER
        if status and self._due and now < self._due:
            return
        self._due = now + EVERY if status else None
        if status:
            self.doing.setText(status[0])
            self.bar.setValue(int(100 * status[1]))
        for widget in (self.doing, self.bar, self.cancel):
            widget.setVisible(bool(status))
