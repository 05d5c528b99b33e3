"""Topics, found by non-negative matrix factorisation (NMF) of the TF-IDF matrix.

NMF approximates that matrix as (texts × topics) @ (topics × words), with no negative number in either part. So a topic
is a set of words that occur together, and a text is a sum of topics.

References
----------
Lee and Seung (1999), "Learning the parts of objects by non-negative matrix factorization", Nature 401.
"""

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
"""The arguments of `NMF`, in the app and in notebooks. They give the same topics on every run."""
WORDS_IN_A_NAME = 2
"""A topic's column is named after so many of its top words."""


@dataclass(frozen=True, eq=False)
class Topics:
    """The topics of some texts. `model` is scikit-learn's fitted `NMF`, and `words` names its columns."""

    model: Any
    words: Vocabulary
    weights: Floats
    """A row for each text that it was fitted on, and a column per topic."""

    @classmethod
    def fit(cls, count: int, words: Vocabulary, tfidf: Matrix, progress: Progress) -> "Topics":
        """Find `count` topics by NMF.

        `tfidf` is a sparse matrix of shape (texts, words), whose columns are the vocabulary `words`.
        Raises a `UserError` if the texts are too few, or too alike, for so many topics.
        """
        if count > min(tfidf.shape):
            raise UserError(
                f"{count} topics need at least {count} words and {count} texts, "
                f"but there are {tfidf.shape[1]:,} and {tfidf.shape[0]:,}.",
                "Ask for fewer topics.",
            )
        # Topics that still change a little at the last iteration are as usable as ones that have converged.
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
        """Return up to `most` of a topic's words, with their weights, from the largest weight down. Topics count from 0."""
        row = self.model.components_[topic]
        return [(self.words.names[n], row[n]) for n in largest(row, most) if row[n] > 0]


@dataclass(frozen=True, eq=False)
class TopicWeights(vectoriser.Vectorised):
    """A column for each topic, with the topic's weight in the text.

    Each is scaled so that its largest training value is 1. Raw weights are so small that any penalty would remove them.
    """

    nmf: Any
    scaler: Any

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.scaler.transform(self.nmf.transform(super().values(column, rows, progress)))

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.1, f"the weight of {name}{self.within} is 0.1 higher"


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Find a text column's topics on the training rows, and yield their block. Each is named by its top words."""
    recipe = training.plan.recipe
    words, tfidf = vectoriser.training_tfidf(training, column)
    topics = Topics.fit(recipe.topics, words, tfidf, training.progress)
    names = []
    for topic in range(recipe.topics):
        top_words = ", ".join(word for word, _ in topics.top(topic, WORDS_IN_A_NAME))
        names.append(f"topic {topic + 1} ({top_words})")
    scaler = MaxAbsScaler().fit(topics.weights)
    yield TopicWeights(column, "topics", names, words, recipe.sublinear, topics.model, scaler)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add a `TfidfVectorizer`, followed by NMF, for a text column to a notebook."""
    topics = call("Topics", call("NMF", code.recipe.topics, **SETTINGS))
    vectoriser.notebook(code, column, topics, sublinear_tf=code.recipe.sublinear or None)


def spark(code: SparkCode, column: Column) -> None:
    """Note in a Spark job that it cannot have topics."""
    code.differs("Topics are left out, since Spark has no NMF.")
