"""TF-IDF: word counts, weighted towards the rare words."""

from collections.abc import Iterator

from cycleswap_gui.engine.features import vectoriser
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import wording


class Tfidf(vectoriser.Words):
    """A column for each word of the vocabulary: its count times its IDF, with each row scaled to length 1."""

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.1, f"the TF-IDF weight of {wording.quoted(name)}{self.within} is 0.1 higher"

    def header(self, name: str) -> str:
        return self.named(f"“{name}” TF-IDF")


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Learn a text column's vocabulary and IDF from the training rows, and yield its block of TF-IDF weights."""
    words = vectoriser.learn(training, column)
    yield Tfidf(column, "TF-IDF", words.names, words, training.plan.recipe.sublinear)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add a `TfidfVectorizer` for a text column to a notebook."""
    vectoriser.notebook(code, column, sublinear_tf=code.recipe.sublinear or None)


def spark(code: SparkCode, column: Column) -> None:
    """Add the stages that count a text column's words, and weigh them by IDF, to a Spark job."""
    code.features.append(vectoriser.spark_tfidf(code, vectoriser.spark_counts(code, column)))
