"""How the words of two groups of texts differ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.language.vocabulary import Vocabulary
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress, chunks

SUREST = 30


@dataclass(frozen=True, eq=False)
class Tally:
    """Each array has a row for each of the two groups, and a column per word. Above 0 leans to the first."""

    words: Vocabulary
    sizes: Indices
    uses: Floats
    texts: Floats
    tfidf: Floats

    @cached_property
    def log_odds(self) -> Floats:
        """Each word counts once more in each group, as in naive Bayes, so that none is infinite."""
        smoothed = self.uses + 1
        first, second = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        return first - second

    @cached_property
    def doubt(self) -> Floats:
        """The log-odds' standard error. It counts texts, since one text often repeats a word."""
        return np.sqrt((1 / (self.texts + 1)).sum(axis=0))

    @cached_property
    def tfidf_gap(self) -> Floats:
        """The difference in summed TF-IDF per 100 texts, so that the larger group has no head start."""
        first, second = 100 * self.tfidf / self.sizes[:, None]
        return first - second

    @cached_property
    def _candidates(self) -> int:
        return claims.candidates(self.texts.sum(axis=0), int(self.sizes.sum()), int(self.sizes[0]))

    def leanings(self, columns: Indices) -> Indices:
        """+1 or −1 for a word that is in more of one group's texts by more than luck, among all words; else 0."""
        texts = self.texts[:, columns]
        return claims.counted_leanings(
            texts.sum(axis=0), texts[0], int(self.sizes.sum()), int(self.sizes[0]), self._candidates
        )

    def strongest(self, by_tfidf: bool, side: int, most: int) -> dict[int, bool]:
        """The words of the first (`side` 1) or the second group (−1), the strongest first. True is more than luck.

        Log-odds are taken from the surest words, or words seen three times would fill the list.
        """
        score = side * (self.tfidf_gap if by_tfidf else self.log_odds)
        merit = score if by_tfidf else score / self.doubt
        # Smoothing alone can tilt a word towards a small group that never uses it.
        first, second = self.uses / np.maximum(self.uses.sum(axis=1, keepdims=True), 1)
        real = np.flatnonzero((score > 0) & (by_tfidf | (side * (first - second) > 0)))
        chosen = real[largest(merit[real], most if by_tfidf else max(most, SUREST))]
        clear = self.leanings(chosen) == side
        kept = np.lexsort((-score[chosen], ~clear))[:most]
        return {int(chosen[n]): bool(clear[n]) for n in kept[largest(score[chosen[kept]])]}


def tally(words: Vocabulary, corpus: Corpus, groups: tuple[Indices, Indices], progress: Progress) -> Tally:
    width = len(words.columns)
    totals = np.zeros((3, 2, width))
    for side, rows in enumerate(groups):
        for part in chunks(len(rows), 5_000, "Comparing words", progress):
            counts = words.count(corpus, rows[part], False, progress)
            totals[0, side] += np.bincount(counts.indices, counts.data, width)
            totals[1, side] += np.bincount(counts.indices, minlength=width)
            totals[2, side] += np.bincount(counts.indices, words.weigh(counts).data, width)
    return Tally(words, np.array([len(rows) for rows in groups]), *totals)
