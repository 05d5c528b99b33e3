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
    """A scorer with only the settings that it reads, so that equal scorers share cached scores."""

    counts: bool = False
    negation: bool = False
    edits: Edits = ()
    lists: counting.Lists = None
    chinese_words: bool = True

    @classmethod
    def of(cls, scorer: Scorer, lexicon: Lexicon) -> "Scoring":
        if scorer in ("vader", "stock vader"):
            return cls(edits=lexicon.edits if scorer == "vader" else ())
        lists = (lexicon.positive, lexicon.negative) if lexicon.own_lists else None
        return cls(True, scorer == "counting with negation", (), lists, lexicon.chinese_words or not lists)

    @property
    def title(self) -> str:
        if not self.counts:
            return tr("vader_edited" if self.edits else "vader")
        return tr(("your_lists" if self.lists else "counting") + "_with_negation" * self.negation)

    def counter(self) -> counting.WordCount:
        return counting.WordCount(counting.signs(self.lists), self.negation, self.chinese_words)

    def function(self) -> Callable[[str], float]:
        """Scores a text whose punctuation is already plain."""
        if self.counts:
            return self.counter().score
        return Vader(ratings(self.edits)).compound

    @cached
    def column(self, corpus: Corpus, progress: Progress) -> Floats:
        """One score per row."""
        if self.counts:
            return counting.scores(self.counter(), corpus, progress)
        scores = map(self.function(), paced(corpus.texts, "Scoring sentiment", progress))
        return np.fromiter(scores, float)[corpus.of_row]

    @cached
    def scoped(self, corpus: Corpus, scope: Scope, progress: Progress) -> Floats:
        """The score of each row's whole text, or one from its sentences. A text with no sentence scores 0."""
        if scope == "whole":
            return self.column(corpus, progress)
        runs, sentences = corpus.sentences(progress)
        scores = self.column(sentences, progress)[runs.ids]
        sizes = np.diff(runs.starts)
        combine: np.ufunc = {"lowest": np.minimum, "highest": np.maximum, "mean": np.add}[scope]
        combined = np.zeros(len(sizes))
        combined[sizes > 0] = combine.reduceat(scores, runs.starts[:-1][sizes > 0])
        return (combined / np.maximum(sizes, 1) if scope == "mean" else combined)[corpus.of_row]
