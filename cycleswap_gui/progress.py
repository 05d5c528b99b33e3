"""How long work reports progress, and where it can be stopped."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import Future, wait
from threading import Event, Thread
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, float], None]
"""Called with what is being done and the share of it that is finished.

The call is also where work is cancelled (it raises) and where it gives way to the window,
so Python loops call it every few milliseconds.
"""

CHUNK_CHARACTERS = 20_000


def silent(_doing: str, _share: float) -> None:
    """Progress that nobody watches."""


def chunks(count: int, size: int, doing: str, progress: Progress) -> Iterator[slice]:
    """Slices that cover `count` items, with progress reported before each."""
    for start in range(0, count, size):
        progress(doing, start / count)
        yield slice(start, min(start + size, count))


def paced(texts: Collection[str], doing: str, progress: Progress) -> Iterator[str]:
    """Each text in turn, with progress reported by the amount of text that has passed."""
    left = 0
    for index, text in enumerate(texts):
        if left <= 0:
            progress(doing, index / len(texts))
            left = CHUNK_CHARACTERS
        left -= len(text) + 20
        yield text


class TimeLeft(str):
    """The words of a step so long that it shows its own progress, whatever job it is a part of."""


def timed(items: Sequence[T], costs: Sequence[int], doing: str, progress: Progress) -> Iterator[T]:
    """Each item in turn. After a second, progress also says how long the rest will take at this speed."""
    start = monotonic()
    total = sum(costs)
    done = 0
    for item, cost in zip(items, costs, strict=True):
        passed = monotonic() - start
        if done and passed > 1:
            left = passed * (total - done) / done
            progress(TimeLeft(f"{doing}: about {_roughly(left)} left"), done / total)
        else:
            progress(doing, done / total)
        yield item
        done += cost


def _roughly(seconds: float) -> str:
    """A time in whole minutes, or in steps of five seconds, so that the words do not flicker."""
    if seconds > 90:
        return f"{round(seconds / 60)} minutes"
    return f"{5 * math.ceil(seconds / 5)} seconds"


def part(progress: Progress, title: str, index: int, count: int) -> Progress:
    """The progress of one of `count` equal parts of a job."""

    def of_the_part(doing: str, share: float) -> None:
        if isinstance(doing, TimeLeft):
            progress(doing, share)
        else:
            progress(title, (index + share) / count)

    return of_the_part


class Cancelled(Exception):
    """Raised by a progress callback to stop the work."""


def interruptible(work: Callable[[Progress], T], doing: str, progress: Progress) -> T:
    """Run library code that releases the GIL but has few places to stop, such as growing a tree.

    Cancelling returns at once. The abandoned work ends at its own next call of progress.
    """
    future: Future[T] = Future()
    abandoned = Event()
    done = 0.0

    def report(_doing: str, share: float) -> None:
        nonlocal done
        if abandoned.is_set():
            raise Cancelled
        done = share

    def run() -> None:
        try:
            future.set_result(work(report))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    try:
        while not wait([future], timeout=0.05).done:
            progress(doing, done)
    finally:
        abandoned.set()
    return future.result()
