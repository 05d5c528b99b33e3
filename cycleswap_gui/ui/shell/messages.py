"""What the window tells the user: short news in the status line, and all that needs reading in the banner."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication

from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Cancelled
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.shell import faults
from cycleswap_gui.ui.shell.banner import About, Banner, Rank
from cycleswap_gui.ui.shell.status import Status
from cycleswap_gui.ui.widgets.text import Choice

ERROR = "error"
"""The key of an error in the banner. All errors share it, so only the latest is kept."""


class Messages:
    """The way from any part of the window to the user. Questions are posted to `banner` directly."""

    def __init__(self, banner: Banner, status: Status, log_folder: Path) -> None:
        self.banner = banner
        self._status = status
        self._log_folder = log_folder
        self.faults: list[str] = []
        """The details of each unexpected error in this run."""

    def tell(self, text: str, more: str = "", about: About = About.WORK_ON_SCREEN) -> None:
        """Show news for a moment in the status line or, if there is `more` to read, as a note in the banner."""
        if more:
            self.banner.post(f"{text} {more}", rank=Rank.NOTE, about=about)
        else:
            self._status.tell(text)

    def report(self, error: BaseException) -> None:
        """Show an error. One that nobody expected is also logged. Work that the user stopped is no error."""
        if isinstance(error, UserError):
            self._post_error(str(error))
        elif not isinstance(error, Cancelled):
            details = faults.details(error)
            self.faults.append(details)
            faults.log(error, self._log_folder)
            self._post_error(
                "Something went wrong inside CycleSwap. Your work is safe, and you can continue.",
                ("Copy details", partial(QApplication.clipboard().setText, details)),
            )

    def _post_error(self, text: str, *tools: Choice) -> None:
        """Put an error in the banner, before any other message."""
        close = ("Close", dialogs.nothing)
        self.banner.post(text, close, key=ERROR, rank=Rank.ERROR, about=About.WORK_ON_SCREEN, tools=tools)

    def clear_error(self) -> None:
        """Take the last error away, because the user has tried again or begun something else."""
        self.banner.withdraw(ERROR)
