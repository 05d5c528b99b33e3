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
    """A module of this package, named after the field of `Recipe` that switches it on."""

    def fit(self, training: Training, column: Column) -> Iterator[Block]: ...

    def notebook(self, code: NotebookCode, column: Column) -> None: ...

    def spark(self, code: SparkCode, column: Column) -> None: ...


KINDS = {field: cast(Kind, import_module(f"{__package__}.{field}")) for field in FEATURES}


def kinds_of(problem: Problem, recipe: Recipe) -> list[tuple[Kind, Column]]:
    """Each kind that the recipe uses, with the column that it reads, in the order of the model's columns."""
    others = (name for name in problem.roles.others if name not in recipe.without)
    return [
        *((other_columns, problem.table[name]) for name in others),
        *((KINDS[field], text) for text in problem.texts(recipe) for field in recipe.features),
    ]


def fit_blocks(training: Training) -> list[Block]:
    """Among several text columns, each block and each error says which one it is about."""
    for kind, column in kinds_of(training.problem, training.plan.recipe):
        source = column.title if training.problem.roles.more_texts and kind is not other_columns else ""
        try:
            training.blocks.extend(replace(block, source=source) for block in kind.fit(training, column))
        except UserError as error:
            if source:
                raise UserError(f"In “{source}”: {error.problem}", error.remedy) from error
            raise
    return training.blocks
