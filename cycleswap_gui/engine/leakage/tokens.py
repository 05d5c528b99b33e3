"""Texts as one long run of tokens. Unlike a model's tokens, these keep letter case and punctuation."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from cycleswap_gui.engine.arrays import numbered
from cycleswap_gui.engine.language.corpus import RaggedStrings
from cycleswap_gui.engine.language.text import NOT_LETTERS, UNSPACED, lower
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.progress import Progress, paced

LETTER = rf"[^\d{NOT_LETTERS}{UNSPACED}]"
UNMARKED_LETTER = r"[^\W\d_\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]"
"""For `re`. Fixes without `whole_words` use it, and where no text has marks it is a faster way to say LETTER."""
DIGITS = r"\d+(?:[.,]\d+)*"
TOKEN = regex.compile(rf"{LETTER}+|{DIGITS}|[^\s\x1c-\x1f]|\n")
UNMARKED_TOKEN = re.compile(rf"{UNMARKED_LETTER}+|{DIGITS}|\S|\n")
_MAY_HAVE_MARKS = re.compile(r"[^\0-\u02ff\u2000-\u20cf\u3000-\u3029\u3040-\u9fff\uff00-\uffef]")
NUMBER, EDGE = "{number}", "{edge}"
"""EDGE stands before and after every text."""
STOPS = frozenset(".!?\n。！？।؟") | {EDGE}
SIGN_OFF = 0.25


def value_of(token: str) -> float:
    """A mark before exactly three digits separates thousands. NaN if the token is no number."""
    if not token[0].isdecimal() or len(token) > 30:
        return np.nan
    *whole, last = re.split("[.,]", token)
    grouped = not whole or (len(last) == 3 and whole != ["0"])
    return float("".join(whole) + ("" if grouped else ".") + last)


@dataclass(frozen=True, eq=False)
class Stream:
    """Token i is `names[ids[i]]`, and belongs to text `owners[i]`."""

    names: list[str]
    ids: Indices
    owners: Indices
    size: int
    """How many texts there are."""

    @classmethod
    def of(cls, texts: Collection[str], progress: Progress) -> "Stream":
        def tokens(piece: str) -> list[str]:
            pattern = TOKEN if _MAY_HAVE_MARKS.search(piece) else UNMARKED_TOKEN
            return [EDGE] if piece == " " else pattern.findall(piece)

        pieces = RaggedStrings.of([" ", *t.split(" "), " "] for t in paced(texts, "Reading texts", progress))
        runs = pieces.expand(RaggedStrings.of(map(tokens, paced(pieces.names, "Reading texts", progress))))
        stream = cls(runs.names, runs.ids.astype(np.intp), runs.owners(), len(texts))
        return stream._as(partial(unicodedata.normalize, "NFC"))

    def _as(self, form: Callable[[str], str]) -> "Stream":
        names, codes = numbered(map(form, self.names))
        return Stream(names, codes[self.ids], self.owners, self.size)

    @cached_property
    def lower(self) -> "Stream":
        return self._as(lower)

    @cached_property
    def shapes(self) -> "Stream":
        """Every number is the same token."""
        return self._as(lambda name: NUMBER if name[0].isdecimal() else name)

    @property
    def words(self) -> Indices:
        """Each token's code, whatever its letter case or its number."""
        return self.shapes.lower.ids

    @cached_property
    def is_edge(self) -> Mask:
        return self.each(EDGE.__eq__)

    @cached_property
    def is_stop(self) -> Mask:
        return self.each(STOPS.__contains__)

    @cached_property
    def ends(self) -> Indices:
        """For each text, the place of the EDGE after it."""
        return np.searchsorted(self.owners, np.arange(self.size), "right") - 1

    @cached_property
    def is_sign_off(self) -> Mask:
        """Is the token a word that ends many texts, as an agency's name does?"""
        endings = np.bincount(self.lower.ids[self.ends - 1], minlength=len(self.lower.names))
        return (endings > SIGN_OFF * self.size)[self.lower.ids] & self.each(str.isalpha)

    def holding(self, run: Sequence[int]) -> Indices:
        """The texts that have these `ids` in a row."""
        places = np.flatnonzero(self.ids == run[0])
        for step, token in enumerate(run[1:], 1):
            places = places[self.ids[places + step] == token]
        return np.unique(self.owners[places])

    @cached_property
    def values(self) -> Floats:
        return self.each(value_of)

    @cached_property
    def is_word(self) -> Mask:
        return self.each(lambda name: name[0].isalnum())

    def each(self, function: Callable[[str], Any]) -> NDArray[Any]:
        """`function` of every token, worked out once per distinct one."""
        return np.array([function(name) for name in self.names])[self.ids]
