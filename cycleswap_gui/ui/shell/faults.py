"""What happens after an error that nobody expected: the details to copy, and a log of where it arose."""

import platform
import time
import traceback
from contextlib import suppress
from pathlib import Path

from cycleswap_gui import __version__

MOST_LOG_BYTES = 1_000_000


def details(error: BaseException) -> str:
    return f"CycleSwap {__version__} on {platform.platform()}\n" + "".join(traceback.format_exception(error))


def log(error: BaseException, folder: Path) -> None:
    """The error's message stays out of the log, since it can quote a student's text."""
    place = "".join(traceback.format_tb(error.__traceback__))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "errors.log"
        full = path.exists() and path.stat().st_size > MOST_LOG_BYTES
        with path.open("w" if full else "a", encoding="utf-8") as file:
            file.write(
                f"{time.strftime('%Y-%m-%d %H:%M:%S')} {__version__} {type(error).__name__}\n{place}\n"
            )
