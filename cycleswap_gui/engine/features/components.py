"""Text components: the principal components of the TF-IDF matrix, which sum up thousands of words in a few columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sklearn.decomposition import PCA

from cycleswap_gui.engine.features import vectoriser
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import call
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, interruptible

WORDS_FOR_SPARK = 2_000
"""Spark's components use only so many words, since its PCA holds a dense matrix of every word against every other."""


@dataclass(frozen=True, eq=False)
class Components(vectoriser.Vectorised):
    """A column for each principal component, with the text's score on it. `pca` is scikit-learn's fitted `PCA`."""

    pca: Any

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.pca.transform(super().values(column, rows, progress))

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.1, f"{name} of {self.text} is 0.1 higher"


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Find the principal components of a text column's TF-IDF matrix on the training rows, and yield their block.

    ARPACK centres the matrix implicitly, so it stays sparse. It needs fewer components than words and than rows.
    """
    count = training.plan.recipe.components
    words, matrix = vectoriser.training_tfidf(training, column)
    if count >= min(matrix.shape):
        raise UserError(
            f"{count} components need more than {matrix.shape[1]:,} words and {matrix.shape[0]:,} training rows.",
            "Ask for fewer components.",
        )
    if (matrix.max(axis=0) - matrix.min(axis=0)).max() == 0:
        raise UserError(
            "All training texts have the same words, so they have no components.", "Switch them off."
        )
    pca = PCA(count, svd_solver="arpack", random_state=0)
    interruptible(lambda _: pca.fit(matrix), "Finding components", training.progress)
    names = [f"component {n + 1}" for n in range(count)]
    yield Components(column, "components", names, words, training.plan.recipe.sublinear, pca)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add a `TfidfVectorizer`, followed by PCA, for a text column to a notebook."""
    pca = call("Components", code.recipe.components)
    vectoriser.notebook(code, column, pca, sublinear_tf=code.recipe.sublinear or None)


def spark(code: SparkCode, column: Column) -> None:
    """Add TF-IDF of the most common words, followed by PCA, for a text column to a Spark job."""
    if vectoriser.has_words(code, WORDS_FOR_SPARK + 1, Components):
        code.differs(f"Components use only the {WORDS_FOR_SPARK:,} most common words.")
    counts = vectoriser.spark_counts(code, column, "commonest", WORDS_FOR_SPARK)
    tfidf = vectoriser.spark_tfidf(code, counts)
    code.features.append(
        code.stage("feature.PCA", tfidf, code.own("components", column), k=code.recipe.components)
    )
