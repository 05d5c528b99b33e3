"""Character n-grams: TF-IDF of the runs of three and four characters inside words."""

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
    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 0.1, f"the TF-IDF weight of the characters “{name}”{self.within} is 0.1 higher"

    def term(self, name: str) -> str:
        return self.named(f"characters “{name}”")

    header = term

    def evidence(self, name: str) -> Evidence:
        return replace(super().evidence(name), word=name.replace(EDGE, " "))


def fit(training: Training, column: Column) -> Iterator[Block]:
    runs = vectoriser.learn(training, column, CHARACTERS)
    names = [name.replace(" ", EDGE) for name in runs.names]
    yield Characters(column, "character n-grams", names, runs, training.plan.recipe.sublinear)


def notebook(code: NotebookCode, column: Column) -> None:
    lower = None if code.is_simple(column) else Code("lower")
    options: dict[str, object] = {"analyzer": "char_wb", "ngram_range": RUN_SIZES, "preprocessor": lower}
    steps = vectoriser.notebook_steps(code, options, {"sublinear_tf": code.recipe.sublinear or None})
    code.steps.append((chain(*steps), column.name))


def spark(code: SparkCode, column: Column) -> None:
    runs = code.column(code.own("runs", column), call("character_runs", code.text(column), RUN_SIZES))
    counts = vectoriser.spark_counted(code, runs, code.own("characters", column))
    code.features.append(vectoriser.spark_tfidf(code, counts))
