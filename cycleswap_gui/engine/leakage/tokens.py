"""Texts as one long array of tokens, for the searches for leaks.

Unlike a model's tokens, these keep letter case and punctuation, because a leak can be in those too. A token is a run of
letters, a number, a line break, or any other single character that is not a space.
"""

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
DIGITS = r"\d+(?:[.,]\d+)*"
TOKEN = regex.compile(rf"{LETTER}+|{DIGITS}|[^\s\x1c-\x1f]|\n")
NUMBER = "{number}"
"""Stands for any number."""
EDGE = "{edge}"
"""The token before and after every text."""
STOPS = frozenset(".!?\n。！？।؟") | {EDGE}
"""The tokens that end a sentence."""
SIGN_OFF_SHARE = 0.25
"""A word that ends more than this share of the texts is a sign-off, such as a news agency's name."""
LONGEST_NUMBER = 30
"""A longer run of digits is not read as a number."""

# `re` is faster than `regex`, and finds the same tokens where a text has no vowel marks or separate accents.
_FAST_TOKEN = re.compile(rf"[^\W\d_\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff]+|{DIGITS}|\S|\n")
_MAY_HAVE_VOWEL_MARKS = re.compile(r"[^\0-\u02ff\u2000-\u20cf\u3000-\u3029\u3040-\u9fff\uff00-\uffef]")


def value_of(token: str) -> float:
    """Return the number that a token such as "1,200" or "3.5" writes, or NaN if it is no number.

    The last point or comma is the decimal mark, unless exactly three digits follow it: then it separates thousands.
    "0.125" is the exception.
    """
    if not token[0].isdecimal() or len(token) > LONGEST_NUMBER:
        return np.nan
    *leading_groups, last_group = re.split("[.,]", token)
    ends_in_thousands = len(last_group) == 3 and leading_groups != ["0"]
    if not leading_groups or ends_in_thousands:
        return float("".join(leading_groups) + last_group)
    return float("".join(leading_groups) + "." + last_group)


def _tokens_of(piece: str) -> list[str]:
    """Return the tokens of a piece of text that has no space in it. A single space stands for the edge of a text."""
    if piece == " ":
        return [EDGE]
    if _MAY_HAVE_VOWEL_MARKS.search(piece):
        return TOKEN.findall(piece)
    return _FAST_TOKEN.findall(piece)


@dataclass(frozen=True, eq=False)
class Stream:
    """The tokens of many texts, one text after another, with an EDGE before and after each text.

    The token at place i is `names[ids[i]]`, and belongs to text `owners[i]`. Unless a docstring says otherwise, every
    array here has shape (n_tokens,), with one entry for each place.
    """

    names: list[str]
    """The distinct tokens."""
    ids: Indices
    owners: Indices
    size: int
    """How many texts there are."""

    @classmethod
    def of(cls, texts: Collection[str], progress: Progress) -> "Stream":
        """Cut texts into tokens. For speed they are split at spaces first, and each distinct piece is cut only once."""
        pieces = RaggedStrings.of(
            [" ", *text.split(" "), " "] for text in paced(texts, "Reading texts", progress)
        )
        tokens_by_piece = RaggedStrings.of(map(_tokens_of, paced(pieces.names, "Reading texts", progress)))
        tokens = pieces.expand(tokens_by_piece)
        stream = cls(tokens.names, tokens.ids.astype(np.intp), tokens.owners(), len(texts))
        # An accent can be stored with its letter or after it. Both must give the same token.
        return stream._rewritten(partial(unicodedata.normalize, "NFC"))

    def _rewritten(self, rewrite: Callable[[str], str]) -> "Stream":
        """Return the stream with every token rewritten. Tokens that become equal get one id, and no place changes."""
        names, new_ids = numbered(map(rewrite, self.names))
        return Stream(names, new_ids[self.ids], self.owners, self.size)

    def per_token(self, function: Callable[[str], Any]) -> NDArray[Any]:
        """Return `function` of the token at each place. It is called only once for each distinct token."""
        return np.array([function(name) for name in self.names])[self.ids]

    def texts_with(self, run: Sequence[int]) -> Indices:
        """Return the numbers of the texts in which the tokens with these ids stand one after another."""
        starts = np.flatnonzero(self.ids == run[0])
        for step, token in enumerate(run[1:], 1):
            starts = starts[self.ids[starts + step] == token]
        return np.unique(self.owners[starts])

    @cached_property
    def lower(self) -> "Stream":
        """The same stream in lower case."""
        return self._rewritten(lower)

    @cached_property
    def shapes(self) -> "Stream":
        """The same stream, with the token NUMBER in place of every number."""
        return self._rewritten(lambda name: NUMBER if name[0].isdecimal() else name)

    @property
    def word_ids(self) -> Indices:
        """Each token's id when letter case is ignored and all numbers are alike."""
        return self.shapes.lower.ids

    @cached_property
    def values(self) -> Floats:
        """The number that each token writes, or NaN."""
        return self.per_token(value_of)

    @cached_property
    def is_word(self) -> Mask:
        """Whether each token is a word or a number."""
        return self.per_token(lambda name: name[0].isalnum())

    @cached_property
    def is_edge(self) -> Mask:
        """Whether each token is the EDGE before or after a text."""
        return self.per_token(lambda name: name == EDGE)

    @cached_property
    def is_stop(self) -> Mask:
        """Whether each token ends a sentence, or is the edge of a text."""
        return self.per_token(lambda name: name in STOPS)

    @cached_property
    def ends(self) -> Indices:
        """The place of the EDGE after each text. Its shape is (n_texts,)."""
        return np.searchsorted(self.owners, np.arange(self.size), "right") - 1

    @cached_property
    def is_sign_off(self) -> Mask:
        """Whether each token is a word that ends many texts, as a news agency's name does."""
        last_tokens = self.lower.ids[self.ends - 1]
        texts_ended = np.bincount(last_tokens, minlength=len(self.lower.names))
        return (texts_ended > SIGN_OFF_SHARE * self.size)[self.lower.ids] & self.per_token(str.isalpha)
