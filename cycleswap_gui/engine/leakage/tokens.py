"""Texts as one long run of tokens. Unlike a model's tokens, these keep letter case and punctuation."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.corpus import RaggedStrings
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.engine.text import HAN
from cycleswap_gui.progress import Progress, paced

LETTER = rf"[^\W\d_{HAN}]"
DIGITS = r"\d+(?:[.,]\d+)*"
TOKEN = re.compile(rf"{LETTER}+|{DIGITS}|\S|\n")
NUMBER, EDGE = "{number}", "{edge}"
"""EDGE stands before and after every text."""
STOPS = frozenset(".!?\n。！？।؟") | {EDGE}


def value_of(token: str) -> float:
    """A mark before exactly three digits separates thousands. NaN if the token is no number."""
    if not token[0].isdecimal() or len(token) > 30:
        return np.nan
    *whole, last = re.split("[.,]", token)
    grouped = not whole or (len(last) == 3 and whole != ["0"])
    return float("".join(whole) + ("" if grouped else ".") + last)


def _merged(names: list[str], form: Callable[[str], str]) -> tuple[list[str], Indices]:
    number: dict[str, int] = {}
    codes = np.array([number.setdefault(form(name), len(number)) for name in names], np.intp)
    return list(number), codes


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
        runs = RaggedStrings.of(
            [EDGE, *TOKEN.findall(text), EDGE] for text in paced(texts, "Reading texts", progress)
        )
        return cls(runs.names, runs.ids.astype(np.intp), runs.owners(), len(texts))

    def _as(self, form: Callable[[str], str]) -> "Stream":
        names, codes = _merged(self.names, form)
        return Stream(names, codes[self.ids], self.owners, self.size)

    @cached_property
    def lower(self) -> "Stream":
        return self._as(str.lower)

    @cached_property
    def shapes(self) -> "Stream":
        """Every number is the same token."""
        return self._as(lambda name: NUMBER if name[0].isdecimal() else name)

    @cached_property
    def values(self) -> Floats:
        return self.each(value_of)

    @cached_property
    def is_word(self) -> NDArray[np.bool_]:
        return self.each(str.isalnum) | self.each(lambda name: name[0].isdecimal())

    @cached_property
    def lengths(self) -> Indices:
        """Words per text."""
        return np.bincount(self.owners[self.is_word], minlength=self.size)

    def each(self, function: Callable[[str], Any]) -> NDArray[Any]:
        """`function` of every token, worked out once per distinct one."""
        return np.array([function(name) for name in self.names])[self.ids]
