"""Topics of a TF-IDF matrix. As a feature they are this pipeline, fitted on training rows:

make_pipeline(TfidfVectorizer(...), NMF(count, **SETTINGS), MaxAbsScaler())
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import MaxAbsScaler

from cycleswap_gui.engine.features.block import Block, Matrix
from cycleswap_gui.engine.features.words import Vocabulary
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, interruptible

SETTINGS = {"init": "nndsvda", "max_iter": 200, "random_state": 0}


@dataclass(frozen=True, eq=False)
class Topics:
    model: Any
    words: Vocabulary
    weights: Floats
    """A row for each text that it was fitted on, and a column per topic."""

    @classmethod
    def fit(cls, count: int, words: Vocabulary, tfidf: Matrix, progress: Progress) -> "Topics":
        if count > min(tfidf.shape):
            raise UserError(
                f"{count} topics need at least {count} words and {count} texts, "
                f"but there are {tfidf.shape[1]:,} and {tfidf.shape[0]:,}.",
                "Ask for fewer topics.",
            )
        # Topics that still drift a little at the last step are as usable as settled ones.
        warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.decomposition\._nmf")
        model = NMF(count, **SETTINGS)

        def run(_: Progress) -> Floats:
            with np.errstate(invalid="ignore"):  # more topics than the texts can tell apart
                return model.fit_transform(tfidf)

        weights = interruptible(run, "Finding topics", progress)
        if not np.isfinite(weights).all():
            raise UserError(f"The texts are too alike for {count} topics.", "Ask for fewer topics.")
        return cls(model, words, weights)

    def top(self, topic: int, most: int) -> list[tuple[str, float]]:
        """The topic's heaviest words, with their weights."""
        row = self.model.components_[topic]
        return [(self.words.names[n], row[n]) for n in np.argsort(-row, kind="stable")[:most] if row[n] > 0]


def topic_block(
    count: int,
    words: Vocabulary,
    tfidf: Callable[[Inputs, Indices, Progress], Matrix],
    inputs: Inputs,
    train: Indices,
    progress: Progress,
) -> Block:
    """A topic's heaviest training text weighs 1. Raw weights are so small that any penalty would mute them."""
    topics = Topics.fit(count, words, tfidf(inputs, train, progress), progress)
    scaler = MaxAbsScaler().fit(topics.weights)

    def values(inputs: Inputs, rows: Indices, progress: Progress) -> Matrix:
        matrix = tfidf(inputs, rows, progress)
        return scaler.transform(topics.model.transform(matrix))

    names = [f"topic {n + 1} ({', '.join(word for word, _ in topics.top(n, 2))})" for n in range(count)]
    return Block("topics", "topics", names, values, source=words)
