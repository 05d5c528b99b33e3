"""VADER's word ratings, as shipped and as edited."""

from functools import cache, lru_cache
from typing import NamedTuple

from cycleswap_gui import assets

Edits = tuple[tuple[str, float | None], ...]


class Entry(NamedTuple):
    rating: float
    spread: float
    """The standard deviation of the ten raters' ratings."""


@cache
def entries() -> dict[str, Entry]:
    """Read here because `nltk.data` refuses absolute paths and links. As in NLTK, a word's last line wins."""
    lines = assets.data("lexicons/vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.strip().split("\t") for line in lines)
    return {row[0]: Entry(float(row[1]), float(row[2])) for row in rows}


@lru_cache(maxsize=8)
def ratings(edits: Edits = ()) -> dict[str, float]:
    merged = {word: entry.rating for word, entry in entries().items()} | dict(edits)
    return {word: rating for word, rating in merged.items() if rating is not None}


def stock_rating(word: str) -> float | None:
    return entries()[word].rating if word in entries() else None


def with_ratings(edits: Edits, changes: dict[str, float | None]) -> Edits:
    """None removes a word. A change back to the stock rating is no edit."""
    return tuple(
        sorted((word, new) for word, new in (dict(edits) | changes).items() if new != stock_rating(word))
    )
