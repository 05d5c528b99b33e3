"""How both programs set up and end their process."""

import gc
import os
import sys
from contextlib import suppress
from typing import NoReturn


def prepare() -> None:
    """Call before numpy loads."""
    # Collecting while the libraries load costs a tenth of the start. The window collects on its own thread.
    gc.disable()
    # The matrices are small. More threads mostly spin, on the core that the window needs.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")


def leave(status: int) -> NoReturn:
    """Exit without taking Qt and the libraries apart, or waiting for a cancelled tree to finish growing."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)
