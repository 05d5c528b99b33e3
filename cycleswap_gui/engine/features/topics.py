"""Topics of the TF-IDF matrix, found by NMF."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import MaxAbsScaler

from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.features import vectoriser
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import call
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language.vocabulary import Vocabulary
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Column, Floats, Indices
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
        return [(self.words.names[n], row[n]) for n in largest(row, most) if row[n] > 0]


@dataclass(frozen=True, eq=False)
class TopicWeights(vectoriser.Vectorised):
    """A topic's heaviest training text weighs 1. Raw weights are so small that any penalty would mute them."""

    nmf: Any
    scaler: Any

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.scaler.transform(self.nmf.transform(super().values(column, rows, progress)))

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.1, f"the weight of {name}{self.within} is 0.1 higher"


def fit(training: Training, column: Column) -> Iterator[Block]:
    recipe, (words, matrix) = training.plan.recipe, vectoriser.training_tfidf(training, column)
    found = Topics.fit(recipe.topics, words, matrix, training.progress)
    names = [
        f"topic {n + 1} ({', '.join(word for word, _ in found.top(n, 2))})" for n in range(recipe.topics)
    ]
    yield TopicWeights(
        column, "topics", names, words, recipe.sublinear, found.model, MaxAbsScaler().fit(found.weights)
    )


def notebook(code: NotebookCode, column: Column) -> None:
    topics = call("Topics", call("NMF", code.recipe.topics, **SETTINGS))
    vectoriser.notebook(code, column, topics, sublinear_tf=code.recipe.sublinear or None)


def spark(code: SparkCode, column: Column) -> None:
    code.differs("Topics are left out, since Spark has no NMF.")
