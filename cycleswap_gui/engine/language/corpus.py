"""A column of texts, and what can be worked out from it with no training."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import numbered
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.chinese import CHINESE
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.progress import Progress, paced, silent

SAMPLE_TEXTS = 200
SAMPLE_CHARACTERS = 300
"""The starts of so many texts, with so many characters each, decide whether a corpus's script has spaces."""


@dataclass(frozen=True, eq=False)
class RaggedStrings:
    """Many lists of strings, such as each text's words, stored as integers so that NumPy can work on them all at once.

    The layout is that of a CSR matrix. [["a", "b"], ["b"]] has the names ["a", "b"], the ids [0, 1, 1] and the
    starts [0, 2, 3].
    """

    names: list[str]
    """The distinct strings."""
    ids: NDArray[np.int32]
    """The items of all the lists, one list after another, as places in `names`."""
    starts: Indices
    """Where each list starts in `ids`, and then where the last one ends."""

    @classmethod
    def of(cls, lists: Iterable[list[str]]) -> "RaggedStrings":
        """Store these lists. They are read once, so a generator need not hold them all in memory."""
        sizes = [0]

        def lists_noting_sizes() -> Iterator[list[str]]:
            for items in lists:
                sizes.append(len(items))
                yield items

        names, ids = numbered(chain.from_iterable(lists_noting_sizes()), np.int32)
        return cls(names, ids, np.cumsum(sizes))

    def part(self, lists: slice) -> "RaggedStrings":
        """Return only the lists in a slice, which must have a start and a stop. The `names` stay the same."""
        starts = self.starts[lists.start : lists.stop + 1]
        return RaggedStrings(self.names, self.ids[starts[0] : starts[-1]], starts - starts[0])

    def owners(self) -> Indices:
        """Return, for each item of `ids`, the number of the list that it is in."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def sums(self, weights: Sequence[float] | NDArray[Any]) -> Floats:
        """Return the total weight of each list's items. `weights` has one number for each of `names`."""
        totals = np.bincount(self.owners(), np.asarray(weights, float)[self.ids], len(self.starts) - 1)
        return totals.astype(float)

    def expand(self, parts: "RaggedStrings") -> "RaggedStrings":
        """Return these lists with each string replaced by several: `names[i]` by list i of `parts`.

        For example, texts as lists of pieces between spaces, and each piece's tokens, give texts as lists of tokens.
        """
        sizes = np.diff(parts.starts)[self.ids]
        ends = np.concatenate([[0], np.cumsum(sizes)])
        # Item i's replacement moves from `parts.starts[self.ids[i]]` in `parts.ids` to `ends[i]` in the result.
        places = np.repeat(parts.starts[self.ids] - ends[:-1], sizes) + np.arange(ends[-1])
        return RaggedStrings(parts.names, parts.ids[places], ends[self.starts])


class Corpus:
    """A column's texts, each distinct one stored once, so that no text is scored or counted twice.

    `texts` holds the distinct texts, with plain punctuation. `of_row` has shape (rows,), and gives each row's place in
    `texts`. So `values[corpus.of_row]` turns a value for each text into a value for each row.
    """

    def __init__(self, texts: Any, progress: Progress = silent) -> None:
        distinct, self.of_row = numbered(paced(texts, "Reading texts", progress))
        self.texts = [text.plain(typed) for typed in paced(distinct, "Reading texts", progress)]

    def at(self, row: int) -> str:
        """Return the text of the row at this place."""
        return self.texts[self.of_row[row]]

    @cached
    def pieces(self, progress: Progress) -> RaggedStrings:
        """Return each distinct text as the list of its pieces between white space, such as "Great" and "bike!".

        Most pieces occur many times, so a rule for words need only run once for each distinct piece.
        """
        return RaggedStrings.of(map(str.split, paced(self.texts, "Splitting texts into words", progress)))

    @cached
    def sentences(self, progress: Progress) -> tuple[RaggedStrings, "Corpus"]:
        """Return each distinct text as the list of its sentences, and a corpus with a row for each distinct sentence."""
        of_texts = RaggedStrings.of(map(text.sentences, paced(self.texts, "Finding sentences", progress)))
        return of_texts, Corpus(of_texts.names, progress)

    @cached
    def has_chinese(self) -> bool:
        """Say whether any text has a Chinese character."""
        return any(not passage.isascii() and CHINESE.search(passage) for passage in self.texts)

    @cached
    def length_unit(self) -> str:
        """Return what its lengths mostly count: "word" or, in a script without spaces, "character"."""
        step = len(self.texts) // SAMPLE_TEXTS + 1
        sample = " ".join(passage[:SAMPLE_CHARACTERS] for passage in self.texts[::step])
        unspaced_characters = len(text.HAS_UNSPACED.findall(sample))
        return "character" if unspaced_characters > text.length(sample) / 2 else "word"

    @cached
    def lengths(self, progress: Progress) -> Floats:
        """Return each row's number of words, with shape (rows,). Without spaces, each character counts as a word."""
        pieces = self.pieces(progress)
        words = list(map(text.length, paced(pieces.names, "Counting words", progress)))
        return pieces.sums(words)[self.of_row]


@cached
def corpus_of(column: Column, progress: Progress) -> Corpus:
    """Return the corpus of a text column. It is always the same object, so results are cached under it."""
    return Corpus(column.values, progress)
