"""What happens after an error that nobody expected: the details to copy, and a log of where it arose."""

import platform
import time
import traceback
from contextlib import suppress
from pathlib import Path

from cycleswap_gui import __version__

MOST_LOG_BYTES = 1_000_000
"""A log that is larger than this is started again."""


def details(error: BaseException) -> str:
    """The version, the system and the whole traceback, for the user to copy into a report."""
    return f"CycleSwap {__version__} on {platform.platform()}\n" + "".join(traceback.format_exception(error))


def log(error: BaseException, folder: Path) -> None:
    """Add the error's type and place to errors.log. Its message stays out, since it can quote a student's text."""
    place = "".join(traceback.format_tb(error.__traceback__))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "errors.log"
        is_full = path.exists() and path.stat().st_size > MOST_LOG_BYTES
        with path.open("w" if is_full else "a", encoding="utf-8") as file:
            file.write(
                f"{time.strftime('%Y-%m-%d %H:%M:%S')} {__version__} {type(error).__name__}\n{place}\n"
            )
