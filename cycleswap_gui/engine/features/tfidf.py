"""TF-IDF: word counts, weighted towards the rare words."""

from collections.abc import Iterator

from cycleswap_gui.engine.features import vectoriser
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import wording


class Tfidf(vectoriser.Words):
    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.1, f"the TF-IDF weight of {wording.quoted(name)}{self.within} is 0.1 higher"

    def header(self, name: str) -> str:
        return self.named(f"“{name}” TF-IDF")


def fit(training: Training, column: Column) -> Iterator[Block]:
    words = vectoriser.learn(training, column)
    yield Tfidf(column, "TF-IDF", words.names, words, training.plan.recipe.sublinear)


def notebook(code: NotebookCode, column: Column) -> None:
    vectoriser.notebook(code, column, sublinear_tf=code.recipe.sublinear or None)


def spark(code: SparkCode, column: Column) -> None:
    code.features.append(vectoriser.spark_tfidf(code, vectoriser.spark_counts(code, column)))
