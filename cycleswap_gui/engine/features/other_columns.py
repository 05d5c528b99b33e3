"""The table's other columns: numbers, their logs, dates and categories."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cycleswap_gui import limits
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.features.block import Block, Training, realistic_step, scale
from cycleswap_gui.engine.features.code.notebook import NotebookCode, in_data
from cycleswap_gui.engine.features.code.source import Code, call, chain
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.language.vocabulary import uses_trees
from cycleswap_gui.engine.linear import Matrix, one_hot
from cycleswap_gui.engine.table import Column, Indices, coded, numbers
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Evidence, wording
from cycleswap_gui.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Number(Block):
    """One column for a number, or for a date in years. A blank gets the training rows' median."""

    median: float
    logged: bool
    """It is log(1 + value). The 1 is added so that 0 has a log."""

    of_text = False

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        """Return the numbers, with shape (len(rows), 1): blanks filled, and as log(1 + value) if `logged`."""
        values = np.nan_to_num(numbers(column)[rows, None], nan=self.median)
        if self.logged and (values < 0).any():
            raise UserError(
                f"“{self.column.title}” has values below 0, which have no log.", "Use it as it is."
            )
        return np.log1p(values) if self.logged else values

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        """Return a realistic change in the column, and its words.

        For a log, that is a doubling from the median. For a yes-or-no column it is 1, and otherwise a power of ten.
        """
        column = self.column
        is_blank = column.missing()[train]
        values = numbers(column)[train[~is_blank]]
        if self.logged:
            median = column.usual() or 1  # doubling 0 would be no change
            low, high = wording.change(median, 2 * median, column.unit)
            return math.log1p(2 * median) - math.log1p(median), f"“{column.title}” goes from {low} to {high}"
        if column.levels or set(np.unique(values)) <= {0, 1}:
            no, yes = column.levels or ("0", "1")
            return 1, f"“{column.title}” is {yes}, not {no}"
        step = realistic_step(values)
        if column.kind == "date":
            years = "1 year" if step == 1 else f"{step:g} years"
            return step, f"“{column.title}” is {years} later"
        return step, f"“{column.title}” is {wording.amount(step, column.unit)} higher"


class Missing(Block):
    """One column that is 1 where a number is blank. It lets a model treat those rows differently from the median."""

    of_text = False

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return column.missing()[rows, None].astype(float)

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, name


class Category(Block):
    """A 0-or-1 column for each level seen in training, the most common first. Any other level is all zeros."""

    of_text = False
    has_reference = True

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        """Return the one-hot columns for these rows, as a sparse matrix of shape (len(rows), levels)."""
        levels, codes = coded(column)
        known = {level: index for index, level in enumerate(self.names)}
        column_of_level = np.array([known.get(level, -1) for level in levels])
        return one_hot(column_of_level[codes[rows]], len(known))

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"“{self.title}” is {wording.quoted(name)}, not {wording.quoted(self.names[0])}"

    def header(self, name: str) -> str:
        return f"{self.title}: {name}"

    def evidence(self, name: str) -> Evidence:
        """Return the rows that have this level."""
        levels, codes = coded(self.column)
        return Evidence(self.header(name), np.flatnonzero(levels[codes] == name))


def other_blocks(column: Column, logged: bool, train: Indices, scaling: str) -> Iterator[Block]:
    """Yield the blocks for one of the table's other columns, learned from the training rows.

    A category gives a 0-or-1 column for each of its most common levels. A number or a date gives one scaled column and, if
    any training cell is blank, a second one that shows which cells are.

    Parameters
    ----------
    logged
        Use log(1 + value) of a number.
    train : int array
        The places of the training rows.
    scaling
        "standardise" or "powers of ten".
    """
    if column.kind in ("category", "text"):
        levels, codes = coded(column)
        sizes = np.bincount(codes[train], minlength=len(levels))
        kept = largest(sizes, min(limits.LEVELS, np.count_nonzero(sizes)))
        yield Category(column, column.title, levels[kept])
        return
    is_blank = column.missing()[train]
    if is_blank.all():
        raise UserError(f"“{column.title}” is blank in every training row.", "Leave that column out.")
    title = f"log of {column.title}" if logged else column.title
    median = float(np.median(numbers(column)[train[~is_blank]]))
    number = Number(column, title, [title], median, logged)
    yield scale(number, number.values(column, train, silent)[:, 0], scaling)
    if is_blank.any():
        title = f"{column.title} is missing"
        yield Missing(column, title, [title])


def fit(training: Training, column: Column) -> Iterator[Block]:
    """Yield the blocks for one of the table's other columns, with the settings of the model that is being trained."""
    logged = column.name in training.plan.recipe.logged
    return other_blocks(column, logged, training.rows, training.plan.scaling)


def notebook(code: NotebookCode, column: Column) -> None:
    """Add the scikit-learn steps for one of the table's other columns to a notebook."""
    if column.kind in ("category", "text"):
        _notebook_category(code, column)
    else:
        _notebook_number(code, column)


def _notebook_category(code: NotebookCode, column: Column) -> None:
    """Add a one-hot encoder for a category column to a notebook.

    scikit-learn's own sorts the levels by name, and the app by how common they are. That changes the results only for
    trees, or if there are too many levels to keep. So only then does the notebook define an encoder like the app's.
    """
    levels, _ = coded(column)
    if uses_trees(code.recipe) or len(levels) > limits.LEVELS:
        order = column.own_order()
        code.others.append((call("CommonestLevels", categories=[order] if order else None), [column.name]))
    else:
        code.add(call("OneHotEncoder", handle_unknown="ignore"), column.name, of_text=False)


def _notebook_number(code: NotebookCode, column: Column) -> None:
    """Add the steps for a number or date column to a notebook: fill any blanks, take any log, and scale."""
    name = column.name
    if column.kind == "date":
        name = code.column(f"{name} in years", call("years", in_data(name)))
    has_blanks = column.missing()[code.problem.rows].any()
    steps = []
    if has_blanks:
        steps.append(call("SimpleImputer", strategy="median"))
    if column.name in code.recipe.logged:
        steps.append(call("FunctionTransformer", Code("np.log1p")))
    code.add(chain(*steps, code.scaler), name, of_text=False)
    if has_blanks:
        code.add(call("MissingIndicator", features="all"), name, of_text=False)
    else:
        code.never_blank.append(name)


def spark(code: SparkCode, column: Column) -> None:
    """Add one of the table's other columns to a Spark job: a category one-hot encoded, and a number or date scaled."""
    name = code.reads(column.name)
    if column.kind in ("category", "text"):
        code.column(name, call("category", name))
        indexed = code.stage("feature.StringIndexer", name, f"{name}_index", handleInvalid="keep")
        code.others.append(code.stage("feature.OneHotEncoder", indexed, f"{name}_values"))
        levels, _ = coded(column)
        if len(levels) > limits.LEVELS:
            code.differs(
                f"Every value of {wording.quoted(column.name)} gets a column, not only the most common {limits.LEVELS}."
            )
        return
    if column.kind == "date":
        code.column(name, call("years", name))
    code.scale(name, log=column.name in code.recipe.logged)
    code.others.append(name)
    if column.missing()[code.problem.rows].any():
        code.others.append(f"{name}_missing")
