"""What the window tells the user: news in the status line, offers in the banner, and errors above both."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Cancelled
from cycleswap_gui.ui.shell import faults
from cycleswap_gui.ui.shell.status import Status
from cycleswap_gui.ui.widgets.text import Banner, Notice


class Messages:
    def __init__(self, alert: Notice, banner: Banner, status: Status, log_folder: Path) -> None:
        self.alert, self.banner, self._status, self._log_folder = alert, banner, status, log_folder
        self.faults: list[str] = []

    def tell(self, text: str, more: str = "") -> None:
        """Good news passes by in the status line, unless there is more to read."""
        if more:
            self.banner.post(f"{text} {more}")
        else:
            self._status.tell(text)

    def report(self, error: BaseException) -> None:
        close = ("Close", self.alert.say)
        if isinstance(error, UserError):
            self.alert.say(str(error), close)
        elif not isinstance(error, Cancelled):
            self.faults.append(faults.details(error))
            faults.log(error, self._log_folder)
            copy = ("Copy details", partial(QApplication.clipboard().setText, self.faults[-1]))
            self.alert.say(
                "Something went wrong inside CycleSwap. Your work is safe, and you can continue.", copy, close
            )
