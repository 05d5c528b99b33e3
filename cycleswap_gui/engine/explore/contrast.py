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

SUREST_WORDS = 30
"""The largest log-odds are taken from so many words with the largest z-scores, or rare words would fill the list."""
ROWS_PER_CHUNK = 5_000


@dataclass(frozen=True, eq=False)
class Tally:
    """Word counts in two groups of texts. In every comparison, a value above 0 favours the first group."""

    words: Vocabulary
    sizes: Indices
    """Shape (2,): the number of texts in each group."""
    uses: Floats
    """Shape (2, n_words): how often each group uses each word."""
    texts: Floats
    """Shape (2, n_words): how many of each group's texts have the word."""
    tfidf: Floats
    """Shape (2, n_words): the sum of the word's TF-IDF over each group's texts."""

    @cached_property
    def log_odds(self) -> Floats:
        """For each word: the log of the ratio of its shares of all words in the two groups.

        Each word counts once more in each group, as in naive Bayes, so that no ratio is infinite.
        """
        smoothed = self.uses + 1
        first, second = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        return first - second

    @cached_property
    def standard_errors(self) -> Floats:
        """For each word: the standard error of its log-odds. It counts texts, since one text often repeats a word."""
        return np.sqrt((1 / (self.texts + 1)).sum(axis=0))

    @cached_property
    def tfidf_gap(self) -> Floats:
        """For each word: the difference in summed TF-IDF per 100 texts, so that the larger group is not favoured."""
        first, second = 100 * self.tfidf / self.sizes[:, None]
        return first - second

    @cached_property
    def _testable_words(self) -> int:
        """How many words a test is corrected for. Those that are too rare ever to pass do not count."""
        return claims.candidates(self.texts.sum(axis=0), int(self.sizes.sum()), int(self.sizes[0]))

    def _significant_sides(self, words: Indices) -> Indices:
        """Return, for each of these words, 1 or −1 if more of the first or of the second group's texts have it, else 0.

        The difference must pass Fisher's exact test, corrected for all the words that could have been picked.
        """
        texts = self.texts[:, words]
        return claims.fisher_directions_from_counts(
            texts.sum(axis=0), texts[0], int(self.sizes.sum()), int(self.sizes[0]), self._testable_words
        )

    def _shortlist(self, by_tfidf: bool, side: int, most: int) -> Indices:
        """Return the words to consider for the first (`side` 1) or the second group (−1).

        They are the `most` with the largest gap in TF-IDF, or else the 30 whose log-odds have the largest z-scores.
        """
        if by_tfidf:
            gaps = side * self.tfidf_gap
            favouring = np.flatnonzero(gaps > 0)
            return favouring[largest(gaps[favouring], most)]
        log_odds = side * self.log_odds
        # Smoothing alone can tilt a word towards a small group that never uses it, so the raw shares must agree.
        first, second = self.uses / np.maximum(self.uses.sum(axis=1, keepdims=True), 1)
        favouring = np.flatnonzero((log_odds > 0) & (side * (first - second) > 0))
        z_scores = log_odds / self.standard_errors
        return favouring[largest(z_scores[favouring], max(most, SUREST_WORDS))]

    def strongest(self, by_tfidf: bool, side: int, most: int) -> dict[int, bool]:
        """Choose the words that are most typical of one group. Those that are more than luck are chosen first.

        Parameters
        ----------
        by_tfidf : bool
            Whether words are ranked by the gap in summed TF-IDF, and not by log-odds. Log-odds are taken from the 30
            words with the largest z-scores, which keeps rare words out.
        side : int
            1 for the first group, and −1 for the second.
        most : int
            At most how many words are returned.

        Returns
        -------
        dict
            For each word's column, the strongest first: whether its difference is more than luck.
        """
        words = self._shortlist(by_tfidf, side, most)
        scores = side * (self.tfidf_gap if by_tfidf else self.log_odds)[words]
        is_significant = self._significant_sides(words) == side
        chosen = np.lexsort((-scores, ~is_significant))[:most]  # the last key sorts first
        return {int(words[n]): bool(is_significant[n]) for n in chosen[largest(scores[chosen])]}


def tally(words: Vocabulary, corpus: Corpus, groups: tuple[Indices, Indices], progress: Progress) -> Tally:
    """Count each word in two groups of texts.

    Parameters
    ----------
    words : Vocabulary
        The n_words words to count, with their IDF.
    corpus : Corpus
        The texts of a column.
    groups : two arrays of rows
        The first group and the second.

    Returns
    -------
    Tally
        The uses, the texts and the summed TF-IDF of every word in each group.
    """
    word_count = len(words.columns)
    uses = np.zeros((2, word_count))
    texts = np.zeros((2, word_count))
    tfidf = np.zeros((2, word_count))
    for group, rows in enumerate(groups):
        for chunk in chunks(len(rows), ROWS_PER_CHUNK, "Comparing words", progress):
            counts = words.count(corpus, rows[chunk], False, progress)
            # In a CSR matrix, `indices` has the column of each value in `data`.
            uses[group] += np.bincount(counts.indices, counts.data, word_count)
            texts[group] += np.bincount(counts.indices, minlength=word_count)
            tfidf[group] += np.bincount(counts.indices, words.weigh(counts).data, word_count)
    return Tally(words, np.array([len(rows) for rows in groups]), uses, texts, tfidf)
