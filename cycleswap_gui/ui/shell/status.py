"""The status line: what the data is and, while work takes a moment, its progress and Cancel."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from cycleswap_gui.ui.core.runner import Runner
from cycleswap_gui.ui.widgets.text import Label, OneLine, button

SHOW_AFTER_SECONDS = 0.25
"""Work that ends sooner than this shows no progress."""
UPDATE_EVERY_SECONDS = 0.1
NEWS_MS = 4000
"""How long news stays, before the description of the data comes back."""


class Status(QStatusBar):
    """On the left, the data's description or passing news. On the right, the runner's progress."""

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._next_update: float | None = None
        """When the progress is next drawn. None while there is no work."""
        self._description = ""
        self._news_timer = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._news_timer.timeout.connect(self._end_news)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(12, 0, 12, 0)
        self.about = OneLine()
        self.doing = Label(style="muted", wrap=False)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", runner.cancel, "link")
        policy = self.cancel.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # so that the line keeps its height
        self.cancel.setSizePolicy(policy)
        self.addWidget(self.about, 1)
        for widget in (self.doing, self.bar, self.cancel):
            self.addPermanentWidget(widget)
        self._show_progress(False)
        runner.ticked.connect(self._follow_work)

    def describe(self, description: str) -> None:
        """Say what the data is, as soon as no news is on show."""
        self._description = description
        if not self._news_timer.isActive():
            self.about.setText(description)

    def tell(self, news: str) -> None:
        """Show news for a few seconds."""
        self.about.setText(news)
        self._news_timer.start()

    def _end_news(self) -> None:
        """Show the data's description again."""
        self.about.setText(self._description)

    def _follow_work(self) -> None:
        """Draw the progress when that is due, and hide it once the work has ended."""
        status = self._runner.status()
        now = time.monotonic()
        if status is None:
            self._next_update = None
            self._show_progress(False)
        elif self._next_update is None:
            self._next_update = now + SHOW_AFTER_SECONDS
        elif now >= self._next_update:
            self._next_update = now + UPDATE_EVERY_SECONDS
            doing, share = status
            self.doing.setText(doing)
            self.bar.setValue(int(100 * share))
            self._show_progress(True)

    def _show_progress(self, shown: bool) -> None:
        """Show or hide what the work is doing, its bar and Cancel."""
        for widget in (self.doing, self.bar, self.cancel):
            widget.setVisible(shown)
