"""How long work reports progress, and where it can be stopped."""

from collections.abc import Callable, Iterator, Sequence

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


def paced(texts: Sequence[str], doing: str, progress: Progress) -> Iterator[str]:
    """Each text in turn, with progress reported by the amount of text that has passed."""
    left = 0
    for index, text in enumerate(texts):
        if left <= 0:
            progress(doing, index / len(texts))
            left = CHUNK_CHARACTERS
        left -= len(text) + 20
        yield text
