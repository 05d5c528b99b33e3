"""The two groups of texts that Words compares."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.explore.groups import membership, tails
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.explore import shared
from cycleswap_gui.studies.explore.shared import Choices
from cycleswap_gui.workspace import Workspace

OTHERS = "the other texts"
COLUMN = "explore.contrast.column"
TAIL_SHARES = (0.01, 0.05, 0.1, 0.25, 0.5)
"""The shares of the rows that can be taken from each end of a number column."""


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two groups."""

    name: str
    """Such as: “price” is $180 or less."""
    rows: Indices

    @property
    def where(self) -> str:
        """The name as the end of a sentence."""
        return f"in {OTHERS}" if self.name == OTHERS else f"where {self.name}"


def sides_of(w: Workspace, progress: Progress, choices: Choices) -> tuple[Side, Side]:
    """Return the two groups of the chosen column, which is the target unless the user chose another.

    They are two classes, two values of a category, one value and all the others, or the highest and the lowest
    values of a number.
    """
    problem = tables.problem_of(w, progress)
    groupings = shared.groupings(problem, progress)
    others = [
        other.name for other in shared.usable(problem) if other.kind == "number" or other.name in groupings
    ]
    options = shared.titled(problem, [w.roles.target, *others])
    column = problem.table[choices.settle(COLUMN, options, w.explore.contrast.column, w.roles.target)]

    def rows_of_class(name: str) -> Indices:
        return problem.rows[problem.y[problem.rows] == problem.classes.index(name)]

    if column is problem.target and problem.classes:
        return _two_values(w, problem, column, list(problem.classes), rows_of_class, choices)
    if column.name in groupings:
        groups = membership(column, progress).within(problem.rows)
        return _two_values(w, problem, column, groups.commonest(shared.LISTED_VALUES), groups.having, choices)
    return _two_tails(w, problem, column, choices)


def _two_values(
    w: Workspace,
    problem: Problem,
    column: Column,
    values: list[str],
    rows_having: Callable[[str], Indices],
    choices: Choices,
) -> tuple[Side, Side]:
    """Return the rows with one of the column's values, and those with a second value or with any other."""
    first, second = _chosen_values(w, values, choices)

    def name(value: str) -> str:
        is_plain_number = column.kind == "number" and not column.levels
        return f"“{shared.short_title(column)}” is {value if is_plain_number else wording.quoted(value)}"

    first_rows = rows_having(first)
    if not second:
        filled_rows = problem.rows[~column.missing()[problem.rows]]
        return Side(name(first), first_rows), Side(OTHERS, np.setdiff1d(filled_rows, first_rows))
    # A row that lists both values says nothing about their difference, so it is on neither side.
    second_rows = rows_having(second)
    return (
        Side(name(first), np.setdiff1d(first_rows, second_rows)),
        Side(name(second), np.setdiff1d(second_rows, first_rows)),
    )


def _chosen_values(w: Workspace, values: list[str], choices: Choices) -> tuple[str, str]:
    """Return the two values to compare. The second is "" for all the others, which is usual among more than two."""
    wanted = w.explore.contrast
    has_two = len(values) == 2
    options = [(value, value) for value in values]
    first = choices.settle(
        "explore.contrast.first", options, wanted.first, values[-1] if has_two else values[0]
    )
    second_options = [(value, value) for value in values if value != first]
    if not has_two:
        second_options.insert(0, ("", "All the others"))
    second = choices.settle("explore.contrast.second", second_options, wanted.second, second_options[0][0])
    return first, second


def _two_tails(w: Workspace, problem: Problem, column: Column, choices: Choices) -> tuple[Side, Side]:
    """Return the rows with a number's highest values, and those with its lowest.

    Tied rows stay together, so a side can be larger than the chosen share.
    """
    share = w.explore.contrast.tail
    options = [(option, f"{100 * option:g}%") for option in sorted({*TAIL_SHARES, share})]
    choices.settle("explore.contrast.tail", options, share, share)
    unit = w.roles.unit if column is problem.target else column.unit

    def side(rows: Indices, beyond: str) -> Side:
        values = column.values[rows] if len(rows) else np.array([np.nan])
        edge = _exact_amount(values.max() if beyond == "less" else values.min(), unit)
        if values.min() == values.max():
            return Side(f"“{shared.short_title(column)}” is {edge}", rows)
        return Side(f"“{shared.short_title(column)}” is {edge} or {beyond}", rows)

    low_rows, high_rows = tails(column.values, problem.rows, share)
    return side(high_rows, "more"), side(low_rows, "less")


def _exact_amount(value: float, unit: str) -> str:
    """Write a value with all its decimals, if it has at most three."""
    for decimals in range(4):
        if round(value, decimals) == value:
            return wording.amount(value, unit, decimals)
    return wording.amount(value, unit)
