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
    """One column: the number of words between spaces or, in a script without spaces, of characters."""

    @property
    def grows_with_length(self) -> bool:
        return True

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return corpus_of(column, progress).lengths(progress)[rows, None]

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        """Return a realistic change in length, and its words, such as (10, "the text is 10 words longer")."""
        step = realistic_step(self.values(self.column, train, silent))
        unit = corpus_of(self.column, silent).length_unit()
        return step, f"{self.text} is {wording.counted(int(step), unit)} longer"


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Yield the block for a text column's length, scaled by the lengths of the training texts."""
    block = Length(column, "length", ["length"])
    training_lengths = block.values(column, training.rows, training.progress)[:, 0]
    yield scale(block, training_lengths, training.plan.scaling)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add a scaled column with each text's length to a notebook."""
    function = "lambda text: len(text.split())" if code.is_simple(column) else "length"
    code.add(code.scaler, code.applied(column, "length", function))


def spark(code: SparkCode, column: Column) -> None:
    """Add a scaled column with each text's length to a Spark job."""
    name = code.column(code.own("length", column), call("length", code.text(column)))
    code.scale(name)
    code.features.append(name)
