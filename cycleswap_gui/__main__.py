"""The `cycleswap` program."""

import argparse
import os
import signal
import sys
import time
from pathlib import Path

from cycleswap_gui import __version__, process

SCREEN_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
"""On Linux, Qt can open a window only if one of these is set."""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cycleswap", description="How text becomes features for a model.")
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a table, a folder of texts or a workspace to open"
    )
    parser.add_argument(
        "--self-test",
        type=Path,
        metavar="DIR",
        help="save a picture of every view or, if FILE is a lesson, of every slide, and exit",
    )
    parser.add_argument("--version", action="version", version=f"CycleSwap {__version__}")
    return parser


def main() -> None:
    """Read the command line, and run the window until it closes."""
    started = time.perf_counter()
    process.prepare()
    parser = _parser()
    arguments = parser.parse_args()
    has_screen = sys.platform != "linux" or any(os.environ.get(name) for name in SCREEN_VARIABLES)
    if not has_screen:
        if not arguments.self_test:
            parser.exit(2, "There is no screen to open the window on. Use a desktop, or cycleswap-cli.\n")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in a terminal; recovery keeps the work
    os.environ.setdefault("PYQTGRAPH_QT_LIB", "PySide6")

    from cycleswap_gui.ui.shell.app import run  # late, since Qt reads the variables as it loads

    process.leave(run(arguments.file, arguments.self_test, started))


if __name__ == "__main__":
    main()
