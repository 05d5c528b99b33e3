"""Garbage collection on the window's thread only. On a worker it would destroy widgets, and crash."""

import gc
import sys

from pyqtgraph.util.garbage_collector import GarbageCollector

EVERY_SECONDS = 0.25
MODULES_OF_A_LIBRARY = 10
"""If more modules than this were imported since the last check, a library is loading."""


class Collector(GarbageCollector):
    """Switches Python's automatic collection off, and collects on a timer in its place."""

    def __init__(self) -> None:
        super().__init__(interval=EVERY_SECONDS)
        self._modules = 0

    def check(self) -> None:
        """Collect, unless a library is loading.

        Its objects stay for good, and going through them would stop the window for over 0.1 s. So they are frozen,
        which leaves them out of every collection.
        """
        new_modules = len(sys.modules) - self._modules
        self._modules = len(sys.modules)
        if new_modules > MODULES_OF_A_LIBRARY:
            gc.freeze()
        else:
            super().check()
