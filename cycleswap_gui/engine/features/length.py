"""The number of words in the text."""

from collections.abc import Iterator

from cycleswap_gui.engine.features.block import Block, Training, realistic_step, scale
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import call
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, silent


class Length(Block):
    @property
    def grows_with_length(self) -> bool:
        return True

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return corpus_of(column, progress).lengths(progress)[rows, None]

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        step = realistic_step(self.values(self.column, train, silent))
        return (
            step,
            f"{self.text} is {wording.counted(int(step), corpus_of(self.column, silent).length_unit())} longer",
        )


def fit(training: Training, column: Column) -> Iterator[Block]:
    block = Length(column, "length", ["length"])
    yield scale(block, block.values(column, training.rows, training.progress)[:, 0], training.plan.scaling)


def notebook(code: NotebookCode, column: Column) -> None:
    function = "lambda text: len(text.split())" if code.is_simple(column) else "length"
    code.add(code.scaler, code.applied(column, "length", function))


def spark(code: SparkCode, column: Column) -> None:
    name = code.column(code.own("length", column), call("length", code.text(column)))
    code.scale(name)
    code.features.append(name)
