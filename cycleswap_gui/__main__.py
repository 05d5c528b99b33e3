"""The `cycleswap` program."""

import argparse
import os
import signal
import sys
import time
from pathlib import Path

from cycleswap_gui import __version__, process


def main() -> None:
    started = time.perf_counter()
    process.prepare()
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
    arguments = parser.parse_args()
    if sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        if not arguments.self_test:
            parser.exit(2, "There is no screen to open the window on. Use a desktop, or cycleswap-cli.\n")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl+C in a terminal; recovery keeps the work
    os.environ.setdefault("PYQTGRAPH_QT_LIB", "PySide6")

    from cycleswap_gui.ui.shell.app import run

    process.leave(run(arguments.file, arguments.self_test, started))


if __name__ == "__main__":
    main()
