"""Any lexicon scorer, on one text or on a whole column."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.content.lexicon import Edits, ratings
from cycleswap_gui.engine.language.corpus import Corpus
from cycleswap_gui.engine.sentiment import counting
from cycleswap_gui.engine.sentiment.vader import Vader
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.panel import tr
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace import Lexicon, Scope, Scorer


@dataclass(frozen=True)
class Scoring:
    """A lexicon scorer. It holds only the settings that it reads, so that equal scorers share their cached scores."""

    counts: bool = False
    """It counts positive and negative words. Otherwise it is VADER."""
    negation: bool = False
    """For counting: a word after a negation counts the other way."""
    edits: Edits = ()
    """For VADER: the user's changes to its ratings."""
    lists: counting.Lists = None
    """For counting: the user's own positive and negative words, or None for the built-in ones."""
    chinese_words: bool = True
    """For counting: a Chinese entry counts only where it is a word, and not wherever its characters are."""

    @classmethod
    def of(cls, scorer: Scorer, lexicon: Lexicon) -> "Scoring":
        """Return the named scorer, with those of the workspace's lexicon settings that it reads."""
        if scorer == "stock vader":
            return cls()
        if scorer == "vader":
            return cls(edits=lexicon.edits)
        negation = scorer == "counting with negation"
        if not lexicon.own_lists:
            return cls(counts=True, negation=negation)
        lists = (lexicon.positive, lexicon.negative)
        return cls(counts=True, negation=negation, lists=lists, chinese_words=lexicon.chinese_words)

    @property
    def title(self) -> str:
        """The scorer's name on screen."""
        if not self.counts:
            return tr("vader_edited" if self.edits else "vader")
        if self.lists:
            return tr("your_lists_with_negation" if self.negation else "your_lists")
        return tr("counting_with_negation" if self.negation else "counting")

    def counter(self) -> counting.WordCount:
        """Return the object that counts positive and negative words with these settings."""
        return counting.WordCount(counting.signs(self.lists), self.negation, self.chinese_words)

    def function(self) -> Callable[[str], float]:
        """Return a function from one text to its score. The text must already have plain punctuation."""
        if self.counts:
            return self.counter().score
        return Vader(ratings(self.edits)).compound

    @cached
    def column(self, corpus: Corpus, progress: Progress) -> Floats:
        """Return the score of each row's whole text, with shape (rows,): a count of words, or VADER's −1 to +1."""
        if self.counts:
            return counting.scores(self.counter(), corpus, progress)
        scores = map(self.function(), paced(corpus.texts, "Scoring sentiment", progress))
        return np.fromiter(scores, float)[corpus.of_row]

    @cached
    def scoped(self, corpus: Corpus, scope: Scope, progress: Progress) -> Floats:
        """Return one score for each row of a corpus, with shape (rows,).

        `scope` is "whole" for the score of the whole text. "lowest", "highest" and "mean" score each sentence alone, and
        combine those scores. A text with no sentence scores 0.
        """
        if scope == "whole":
            return self.column(corpus, progress)
        of_texts, sentences = corpus.sentences(progress)
        scores = self.column(sentences, progress)[of_texts.ids]  # every sentence, one text after another
        sentence_counts = np.diff(of_texts.starts)
        has_sentences = sentence_counts > 0
        combine: np.ufunc = {"lowest": np.minimum, "highest": np.maximum, "mean": np.add}[scope]
        combined = np.zeros(len(sentence_counts))
        combined[has_sentences] = combine.reduceat(scores, of_texts.starts[:-1][has_sentences])
        if scope == "mean":
            combined /= np.maximum(sentence_counts, 1)
        return combined[corpus.of_row]
