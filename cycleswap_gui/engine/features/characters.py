"""Character n-grams: TF-IDF of the sequences of three and four characters inside words.

They match parts of words, so "rusty" and a misspelt "rustty" share columns. This is scikit-learn's `char_wb`. Of the
word options, it reads only `min_df`, `max_df` and the log of counts.
"""

from collections.abc import Iterator
from dataclasses import replace

from cycleswap_gui.engine.features import vectoriser
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import Code, call, chain
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language.vocabulary import CHARACTERS, RUN_SIZES
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import Evidence

EDGE = "␣"
"""In a column's name, it shows where a word starts or ends."""


class Characters(vectoriser.Words):
    """A column of TF-IDF weights for each sequence of characters in the vocabulary."""

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.1, f"the TF-IDF weight of the characters “{name}”{self.within} is 0.1 higher"

    def term(self, name: str) -> str:
        return self.named(f"characters “{name}”")

    header = term

    def evidence(self, name: str) -> Evidence:
        """Return how to find the texts that have this sequence. In the vocabulary, a word's edge is a space."""
        return replace(super().evidence(name), word=name.replace(EDGE, " "))


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Learn a text column's character n-grams and their IDF from the training rows, and yield their block."""
    ngrams = vectoriser.learn(training, column, CHARACTERS)
    names = [name.replace(" ", EDGE) for name in ngrams.names]
    yield Characters(column, "character n-grams", names, ngrams, training.plan.recipe.sublinear)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add a `TfidfVectorizer` of character n-grams for a text column to a notebook."""
    lower = None if code.is_simple(column) else Code("lower")
    options: dict[str, object] = {"analyzer": "char_wb", "ngram_range": RUN_SIZES, "preprocessor": lower}
    steps = vectoriser.notebook_steps(code, options, {"sublinear_tf": code.recipe.sublinear or None})
    code.steps.append((chain(*steps), column.name))


def spark(code: SparkCode, column: Column) -> None:
    """Add the stages that find, count and weigh a text column's character n-grams to a Spark job."""
    runs = code.column(code.own("runs", column), call("character_runs", code.text(column), RUN_SIZES))
    counts = vectoriser.spark_counted(code, runs, code.own("characters", column))
    code.features.append(vectoriser.spark_tfidf(code, counts))
