"""Bag of words: how often the text has each word."""

from collections.abc import Iterator

from cycleswap_gui.engine.features import vectoriser
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import Code
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress


class WordCounts(vectoriser.Words):
    @property
    def grows_with_length(self) -> bool:
        return True

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.vocabulary.count(corpus_of(column, progress), rows, self.sublinear, progress)

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"{self.text} has the word {wording.quoted(name)} once"


def fit(training: Training, column: Column) -> Iterator[Block]:
    words = vectoriser.learn(training, column)
    yield WordCounts(column, "word counts", words.names, words, training.plan.recipe.sublinear)


def notebook(code: NotebookCode, column: Column) -> None:
    damped = {"sublinear_tf": True, "use_idf": False, "norm": Code("None")} if code.recipe.sublinear else {}
    vectoriser.notebook(code, column, **damped)


def spark(code: SparkCode, column: Column) -> None:
    code.features.append(vectoriser.spark_counts(code, column))
