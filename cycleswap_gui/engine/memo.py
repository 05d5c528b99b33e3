"""A small cache of recent results, shared by both worker threads."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")
MOST_BYTES = 400_000_000
ALWAYS_KEPT = 12
"""So many results stay whatever they weigh, or a large comparison would push out its own models."""


class Memo:
    """No lock is held while computing, so typing never waits for a fit. Failures are not kept.

    A result with an `nbytes` counts towards a budget of memory.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
                return self._results[key]
        result = compute()
        with self._lock:
            result = self._results.setdefault(key, result)
            heavy = [old for old, each in self._results.items() if getattr(each, "nbytes", 0)]
            for old in heavy[:-ALWAYS_KEPT]:
                if sum(getattr(each, "nbytes", 0) for each in self._results.values()) > MOST_BYTES:
                    del self._results[old]
            while len(self._results) > self._size:
                self._results.popitem(last=False)
        return result

    def clear(self) -> None:
        with self._lock:
            self._results.clear()
