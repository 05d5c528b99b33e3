"""VADER's word ratings, as shipped and as edited."""

from functools import cache, lru_cache
from typing import NamedTuple

from cycleswap_gui import assets

Edits = tuple[tuple[str, float | None], ...]
"""The user's own ratings, as (word, rating). A rating of None removes the word."""


class Entry(NamedTuple):
    """One word of VADER's lexicon."""

    rating: float
    """The mean of the ten raters' ratings, from −4 (most negative) to +4 (most positive)."""
    spread: float
    """The standard deviation of the ten raters' ratings."""


@cache
def entries() -> dict[str, Entry]:
    """Return the original lexicon, by word. As in NLTK, a word that has two lines gets the last one.

    The file is read here because `nltk.data` refuses absolute paths and links.
    """
    lines = assets.data("lexicons/vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    rows = (line.strip().split("\t") for line in lines)
    return {word: Entry(float(rating), float(spread)) for word, rating, spread, *_ in rows}


@lru_cache(maxsize=8)
def ratings(edits: Edits = ()) -> dict[str, float]:
    """Return each word's rating in the lexicon with these edits."""
    merged = {word: entry.rating for word, entry in entries().items()} | dict(edits)
    return {word: rating for word, rating in merged.items() if rating is not None}


def stock_rating(word: str) -> float | None:
    """Return a word's rating in the original lexicon, or None if it has none."""
    return entries()[word].rating if word in entries() else None


def with_ratings(edits: Edits, changes: dict[str, float | None]) -> Edits:
    """Return the edits with these changes. None removes a word, and a change back to the original is no edit."""
    merged = dict(edits) | changes
    return tuple(sorted((word, rating) for word, rating in merged.items() if rating != stock_rating(word)))
