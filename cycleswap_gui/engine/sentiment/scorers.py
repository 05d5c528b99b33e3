"""Any lexicon scorer, on one text or on a whole column."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from cycleswap_gui.content.lexicon import Edits, ratings
from cycleswap_gui.engine.corpus import Corpus
from cycleswap_gui.engine.sentiment import counting
from cycleswap_gui.engine.sentiment.vader import Vader
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Lexicon, Scope, Scorer


@dataclass(frozen=True)
class Scoring:
    """A scorer with only the settings that it reads, so that equal scorers share cached scores."""

    counts: bool = False
    negation: bool = False
    edits: Edits = ()
    lists: counting.Lists = None

    @classmethod
    def of(cls, scorer: Scorer, lexicon: Lexicon) -> "Scoring":
        if scorer in ("vader", "stock vader"):
            return cls(edits=lexicon.edits if scorer == "vader" else ())
        lists = (lexicon.positive, lexicon.negative) if lexicon.own_lists else None
        return cls(counts=True, negation=scorer == "counting with negation", lists=lists)

    @property
    def title(self) -> str:
        if not self.counts:
            return "VADER, edited" if self.edits else "VADER"
        return ("Your lists" if self.lists else "Counting") + (" with negation" if self.negation else "")

    def function(self) -> Callable[[str], float]:
        """Scores a text whose punctuation is already plain."""
        if self.counts:
            return partial(counting.score, counting.signs(self.lists), self.negation)
        return Vader(ratings(self.edits)).compound

    def column(self, corpus: Corpus, progress: Progress, scope: Scope = "whole") -> Floats:
        """One score per row. A text with no sentence scores 0."""
        if scope == "whole" and self.counts:
            return corpus.small.get(
                self, lambda: counting.scores(counting.signs(self.lists), self.negation, corpus, progress)
            )
        if scope == "whole":
            return corpus.each(self, self.function(), "Scoring sentiment", progress).astype(float)[
                corpus.of_row
            ]
        return corpus.small.get((self, scope), lambda: self._by_sentence(corpus, scope, progress))

    def _by_sentence(self, corpus: Corpus, scope: Scope, progress: Progress) -> Floats:
        runs, sentences = corpus.sentences(progress)
        scores = self.column(sentences, progress)[runs.ids]
        sizes = np.diff(runs.starts)
        combine: np.ufunc = {"lowest": np.minimum, "highest": np.maximum, "mean": np.add}[scope]
        combined = np.zeros(len(sizes))
        combined[sizes > 0] = combine.reduceat(scores, runs.starts[:-1][sizes > 0])
        return (combined / np.maximum(sizes, 1) if scope == "mean" else combined)[corpus.of_row]
