"""The table's other columns: numbers, their logs, dates and categories."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from cycleswap_gui import limits
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.features.block import Block, Training, realistic_step, scale
from cycleswap_gui.engine.features.code.notebook import NotebookCode, in_data
from cycleswap_gui.engine.features.code.source import Code, call, chain
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.linear import Matrix, one_hot
from cycleswap_gui.engine.table import Column, Indices, coded, numbers
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Evidence, wording
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import USUAL_DEPTH


@dataclass(frozen=True, eq=False)
class Number(Block):
    """A gap is filled with the training median. The log is of 1 + the value, so that 0 has one."""

    median: float
    logged: bool
    of_text = False

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        values = np.nan_to_num(numbers(column)[rows, None], nan=self.median)
        if self.logged and (values < 0).any():
            raise UserError(
                f"“{self.column.title}” has values below 0, which have no log.", "Use it as it is."
            )
        return np.log1p(values) if self.logged else values

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        column, values = self.column, numbers(self.column)[train[~self.column.missing()[train]]]
        if self.logged:
            usual = column.usual() or 1
            low, high = wording.change(usual, 2 * usual, column.unit)
            return math.log1p(2 * usual) - math.log1p(usual), f"“{column.title}” goes from {low} to {high}"
        if column.levels or set(np.unique(values)) <= {0, 1}:
            no, yes = column.levels or "01"
            return 1, f"“{column.title}” is {yes}, not {no}"
        step = realistic_step(values)
        if column.kind == "date":
            return step, f"“{column.title}” is {step:g} year{'' if step == 1 else 's'} later"
        return step, f"“{column.title}” is {wording.amount(step, column.unit)} higher"


class Missing(Block):
    of_text = False

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        return column.missing()[rows, None].astype(float)

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, name


class Category(Block):
    """One column per level seen in training, the commonest first. Any other level is all zeros."""

    of_text, has_reference = False, True

    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        (levels, codes), place = coded(column), {level: index for index, level in enumerate(self.names)}
        return one_hot(np.array([place.get(level, -1) for level in levels])[codes[rows]], len(place))

    def step(self, name: str, train: Indices) -> tuple[float, str]:
        return 1, f"“{self.title}” is {wording.quoted(name)}, not {wording.quoted(self.names[0])}"

    def header(self, name: str) -> str:
        return f"{self.title}: {name}"

    def evidence(self, name: str) -> Evidence:
        levels, codes = coded(self.column)
        return Evidence(self.header(name), np.flatnonzero(levels[codes] == name))


def other_blocks(column: Column, logged: bool, train: Indices, scaling: str) -> Iterator[Block]:
    if column.kind in ("category", "text"):
        levels, codes = coded(column)
        sizes = np.bincount(codes[train], minlength=len(levels))
        kept = largest(sizes, min(limits.LEVELS, np.count_nonzero(sizes)))
        yield Category(column, column.title, levels[kept])
        return
    gaps = column.missing()[train]
    if gaps.all():
        raise UserError(f"“{column.title}” is blank in every training row.", "Leave that column out.")
    title = f"log of {column.title}" if logged else column.title
    number = Number(column, title, [title], float(np.median(numbers(column)[train[~gaps]])), logged)
    yield scale(number, number.values(column, train, silent)[:, 0], scaling)
    if gaps.any():
        yield Missing(column, title := f"{column.title} is missing", [title])


def fit(training: Training, column: Column) -> Iterator[Block]:
    return other_blocks(
        column, column.name in training.plan.recipe.logged, training.rows, training.plan.scaling
    )


def notebook(code: NotebookCode, column: Column) -> None:
    name, add = column.name, partial(code.add, of_text=False)
    if column.kind in ("category", "text"):
        # Trees and the cap on levels need the commonest first, with ties in the column's own order.
        if code.recipe.learner in USUAL_DEPTH or len(coded(column)[0]) > limits.LEVELS:
            order = column.own_order()
            code.others.append((call("CommonestLevels", categories=[order] if order else None), [name]))
        else:
            add(call("OneHotEncoder", handle_unknown="ignore"), name)
        return
    if column.kind == "date":
        name = code.column(f"{name} in years", call("years", in_data(name)))
    gaps = bool(column.missing()[code.problem.rows].any())
    fill = [call("SimpleImputer", strategy="median")] * gaps
    log = [call("FunctionTransformer", Code("np.log1p"))] * (column.name in code.recipe.logged)
    add(chain(*fill, *log, code.scaler), name)
    if gaps:
        add(call("MissingIndicator", features="all"), name)
    else:
        code.never_blank.append(name)


def spark(code: SparkCode, column: Column) -> None:
    name = code.reads(column.name)
    if column.kind in ("category", "text"):
        code.column(name, call("category", name))
        code.stage("feature.StringIndexer", name, f"{name}_index", handleInvalid="keep")
        made = [code.stage("feature.OneHotEncoder", f"{name}_index", f"{name}_values")]
        if len(coded(column)[0]) > limits.LEVELS:
            code.differs(
                f"Every value of {wording.quoted(column.name)} gets a column, not only the most common {limits.LEVELS}."
            )
    else:
        if column.kind == "date":
            code.column(name, call("years", name))
        code.scale(name, column.name in code.recipe.logged)
        made = [name, *[f"{name}_missing"] * bool(column.missing()[code.problem.rows].any())]
    code.others += made
