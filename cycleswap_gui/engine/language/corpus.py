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


@dataclass(frozen=True, eq=False)
class RaggedStrings:
    """Lists of strings, each string stored once. List i is `ids[starts[i]:starts[i + 1]]`."""

    names: list[str]
    ids: NDArray[np.int32]
    starts: Indices

    @classmethod
    def of(cls, lists: Iterable[list[str]]) -> "RaggedStrings":
        sizes = [0]

        def measured() -> Iterator[list[str]]:
            for items in lists:
                sizes.append(len(items))
                yield items

        return cls(*numbered(chain.from_iterable(measured()), np.int32), np.cumsum(sizes))

    def part(self, lists: slice) -> "RaggedStrings":
        starts = self.starts[lists.start : lists.stop + 1]
        return RaggedStrings(self.names, self.ids[starts[0] : starts[-1]], starts - starts[0])

    def owners(self) -> Indices:
        """The list that each item belongs to."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def sums(self, weights: Sequence[float] | NDArray[Any]) -> Floats:
        """For each list, the total of its strings' weights."""
        totals = np.bincount(self.owners(), np.asarray(weights, float)[self.ids], len(self.starts) - 1)
        return totals.astype(float)

    def expand(self, parts: "RaggedStrings") -> "RaggedStrings":
        """Each string replaced by its own list in `parts`."""
        sizes = np.diff(parts.starts)[self.ids]
        ends = np.concatenate([[0], np.cumsum(sizes)])
        places = np.repeat(parts.starts[self.ids] - ends[:-1], sizes) + np.arange(ends[-1])
        return RaggedStrings(parts.names, parts.ids[places], ends[self.starts])


class Corpus:
    """`texts` holds each distinct text once, in its plain form; `of_row` maps rows to it."""

    def __init__(self, texts: Any, progress: Progress = silent) -> None:
        distinct, self.of_row = numbered(paced(texts, "Reading texts", progress))
        self.texts = [text.plain(t) for t in paced(distinct, "Reading texts", progress)]

    def at(self, row: int) -> str:
        return self.texts[self.of_row[row]]

    @cached
    def pieces(self, progress: Progress) -> RaggedStrings:
        """The texts split on white space. Rules for words then run once per distinct piece."""
        return RaggedStrings.of(map(str.split, paced(self.texts, "Splitting texts into words", progress)))

    @cached
    def sentences(self, progress: Progress) -> tuple[RaggedStrings, "Corpus"]:
        """Each text's sentences, and the distinct sentences as a corpus of their own."""
        runs = RaggedStrings.of(map(text.sentences, paced(self.texts, "Finding sentences", progress)))
        return runs, Corpus(runs.names, progress)

    @cached
    def has_chinese(self) -> bool:
        return any(not each.isascii() and CHINESE.search(each) for each in self.texts)

    @cached
    def length_unit(self) -> str:
        """What its lengths mostly count: words or, in a script without spaces, characters."""
        sample = " ".join(each[:300] for each in self.texts[:: len(self.texts) // 200 + 1])
        return "character" if 2 * len(text.HAS_UNSPACED.findall(sample)) > text.length(sample) else "word"

    @cached
    def lengths(self, progress: Progress) -> Floats:
        """Words per row."""
        pieces = self.pieces(progress)
        words = list(map(text.length, paced(pieces.names, "Counting words", progress)))
        return pieces.sums(words)[self.of_row]


@cached
def corpus_of(column: Column, progress: Progress) -> Corpus:
    return Corpus(column.values, progress)
