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
    """A column for each word of the vocabulary, with the number of times that it is in the text."""

    @property
    def grows_with_length(self) -> bool:
        return True

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return self.vocabulary.count(corpus_of(column, progress), rows, self.sublinear, progress)

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"{self.text} has the word {wording.quoted(name)} once"


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Learn the vocabulary of a text column from the training rows, and yield its block of word counts."""
    words = vectoriser.learn(training, column)
    yield WordCounts(column, "word counts", words.names, words, training.plan.recipe.sublinear)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add a `CountVectorizer` for a text column to a notebook. The log of counts needs a `TfidfVectorizer` with no IDF."""
    if code.recipe.sublinear:
        vectoriser.notebook(code, column, sublinear_tf=True, use_idf=False, norm=Code("None"))
    else:
        vectoriser.notebook(code, column)


def spark(code: SparkCode, column: Column) -> None:
    """Add word counts for a text column to a Spark job."""
    code.features.append(vectoriser.spark_counts(code, column))
