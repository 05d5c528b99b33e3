"""The interface that every kind of feature meets, and the kinds that a recipe uses."""

from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from typing import Protocol, cast

from cycleswap_gui.engine.features import other_columns
from cycleswap_gui.engine.features.block import Block, Training
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Recipe
from cycleswap_gui.workspace.models import FEATURES


class Kind(Protocol):
    """The three functions of a kind of feature. Each kind is a module here, named after its switch in `Recipe`."""

    def fit(self, training: Training, column: Column) -> Iterator[Block]:
        """Learn the feature from the training rows of one column, and yield its blocks."""

    def notebook(self, code: NotebookCode, column: Column) -> None:
        """Add the same feature, as pandas and scikit-learn code, to a notebook that is being written."""

    def spark(self, code: SparkCode, column: Column) -> None:
        """Add it to a Spark job. What Spark cannot calculate goes to `code.carry`, or is reported to `code.differs`."""


KINDS = {field: cast(Kind, import_module(f"{__package__}.{field}")) for field in FEATURES}


def kinds_of(problem: Problem, recipe: Recipe) -> list[tuple[Kind, Column]]:
    """Return each kind of feature that a recipe uses, with the column that it reads, in the order of the model's columns.

    The table's other columns come first. Then each text column has every text feature that is switched on.
    """
    kinds: list[tuple[Kind, Column]] = [
        (other_columns, problem.table[name]) for name in problem.roles.others if name not in recipe.without
    ]
    for text in problem.texts(recipe):
        kinds += [(KINDS[field], text) for field in recipe.features]
    return kinds


def fit_blocks(training: Training) -> list[Block]:
    """Fit all the features of `training.plan.recipe` on the training rows, and return their blocks in order.

    If the table has several text columns, each text feature's block, and each error, says which one it is about.
    """
    for kind, column in kinds_of(training.problem, training.plan.recipe):
        is_one_of_several_texts = kind is not other_columns and training.problem.roles.more_texts
        source = column.title if is_one_of_several_texts else ""
        try:
            training.blocks.extend(replace(block, source=source) for block in kind.fit(training, column))
        except UserError as error:
            if source:
                raise UserError(f"In “{source}”: {error.problem}", error.remedy) from error
            raise
    return training.blocks
