"""What a careful analyst would look at before fitting a model, each with the rule that removes those rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.cleaning import kept
from cycleswap_gui.engine.importing.roles import holds_prices
from cycleswap_gui.engine.lists import list_separator
from cycleswap_gui.engine.problem import check_roles
from cycleswap_gui.engine.table import Column, Indices, Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Action, Evidence, Grid, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.data.distribution import Quantity, is_counted
from cycleswap_gui.workspace import Roles
from cycleswap_gui.workspace.cleaning import with_rule
from cycleswap_gui.workspace.data import Condition

REMOVE = "Remove them"
MOST_EXTREME = 0.05
"""If a larger share of the rows is far from the rest, they are a kind of their own, and no errors."""
LOW_PRICE = 0.02
"""A price under this share of the median may only stand for "ask me"."""
MOST_NAMED = 10
"""A rule names at most so many values."""


@dataclass(frozen=True, eq=False)
class Suggestion:
    """`rule` removes `rows`, and no others."""

    finding: str
    rows: Indices
    rule: Condition


def _blank_texts(column: Column) -> Iterator[Suggestion]:
    rows = np.flatnonzero(column.missing())
    yield Suggestion(f"“{column.title}” is blank", rows, Condition(column.name, "filled"))


def _lists(column: Column) -> Iterator[Suggestion]:
    if separator := list_separator(column):
        rows = np.flatnonzero([separator in cell for cell in column.values])
        rule = Condition(column.name, "lacks", (separator,))
        yield Suggestion(f"“{column.title}” has several labels", rows, rule)


def _zero_prices(column: Column) -> Iterator[Suggestion]:
    """Where most rows have 0, as with a cost of delivery, that is a true value."""
    rows = np.flatnonzero(column.values == 0)
    if holds_prices(column) and len(rows) < (column.values > 0).sum():
        finding = f"“{column.title}” is 0, which may mean “not known”"
        yield Suggestion(finding, rows, Condition(column.name, "!=", ("0",)))


def _extremes(of: Quantity) -> tuple[Indices, Indices]:
    """The rows far below the others, and those far above.

    Prices and counts have a long upper tail by nature, so a high value must be extreme on a log scale too.
    That tail also hides a price of 1 among prices of hundreds, so low prices are compared with the median.
    """
    below, above = of.extremes()
    below = _below_a_gap(of, below)
    if of.at(0) < 0:
        return below, above
    logarithm = np.log1p if of.at(0) == 0 else np.log
    on_log_scale = np.full(len(of.values), np.nan)
    on_log_scale[of.rows] = logarithm(of.values[of.rows])
    _, also_above = replace(of, values=on_log_scale).extremes()
    if holds_prices(of.column):
        below = of.rows[of.values[of.rows] < LOW_PRICE * of.at(0.5)]
    return below, above[: len(also_above)]


def _below_a_gap(of: Quantity, lowest: Indices) -> Indices:
    """Those of the lowest rows that a gap parts from the rest. The bad end of a rating scale has no gap."""
    steps = np.diff(of.values[of.rows[: len(lowest) + 1]])
    gaps = np.flatnonzero(steps > 2 * (of.at(0.75) - of.at(0.25)))
    return lowest[: gaps[-1] + 1] if len(gaps) else lowest[:0]


def _round_limit(inside: float, outside: float) -> float:
    """A round number near `inside` that keeps `inside` and removes `outside`."""
    away = math.ceil if outside > inside else math.floor
    largest = math.floor(math.log10(abs(inside or outside)))
    for power in range(largest, largest - 12, -1):
        limit = round(away(inside / 10.0**power) * 10.0**power, -power)
        if inside <= limit < outside or outside < limit <= inside:
            return limit
    return inside


def _typed(number: float) -> str:
    """As a rule's value. A last 0 keeps 1.234 from meaning a thousand."""
    text = np.format_float_positional(number, trim="-")
    return f"{text}0" if len(text.partition(".")[2]) == 3 else text


def _extreme_values(column: Column, is_target: bool, progress: Progress) -> Iterator[Suggestion]:
    """A limit also removes the blank cells of any column but the target. There, the rule names the values."""
    if is_counted(column):
        return
    of = Quantity.of(column, column.unit, progress)
    if holds_prices(column) and any(_zero_prices(column)):
        of = replace(of, rows=of.rows[of.values[of.rows] != 0])
    below, above = _extremes(of)
    usual = of.values[of.rows[len(below) : len(of.rows) - len(above)]]
    for rows, is_high in ((above, True), (below, False)):
        if not 0 < len(rows) <= max(1, MOST_EXTREME * len(of.rows)):
            continue
        values = np.unique(of.values[rows])
        limit = _round_limit(usual[-1], values[0]) if is_high else _round_limit(usual[0], values[-1])
        by_limit = Condition(column.name, "<=" if is_high else ">=", (_typed(limit),))
        by_name = Condition(column.name, "!=", tuple(map(_typed, values[:MOST_NAMED])))
        span = " to ".join(dict.fromkeys(map(of.show, values[[0, -1]])))
        finding = (
            f"“{column.title}” is extremely {'high' if is_high else 'low'}: {span}. "
            f"The median is {of.show(of.at(0.5))}"
        )
        for rule in (by_limit, by_name):
            if _removes_only(column, rule, rows, is_target, progress):
                yield Suggestion(finding, np.sort(rows), rule)
                break


def _removes_only(
    column: Column, rule: Condition, rows: Indices, is_target: bool, progress: Progress
) -> bool:
    try:
        stays = kept(column, rule, progress)
    except UserError:
        return False
    if is_target:
        stays = stays | column.missing()
    return np.array_equal(np.flatnonzero(~stays), np.sort(rows))


@cached
def suggestions(table: Table, roles: Roles, progress: Progress) -> list[Suggestion]:
    """For the columns that the models read, the target first."""
    check_roles(table, roles)
    found: list[Suggestion] = []
    target = table[roles.target]
    if roles.task == "classes":
        found += _lists(target)
    numbers = [table[name] for name in roles.others]
    if roles.task == "number":
        numbers.insert(0, target)
    for column in numbers:
        if column.kind == "number":
            found += _zero_prices(column)
            found += _extreme_values(column, column is target, progress)
    found += _blank_texts(table[roles.text])
    return [each for each in found if 0 < len(each.rows) < len(table)]


def as_grid(found: Sequence[Suggestion]) -> Grid:
    """A click on a row shows its texts, and a click on the link adds the rule."""
    return Grid(
        "Suggestions: check these rows",
        (*trs("what_was_found", "rows"), ""),
        [(each.finding, wording.whole(len(each.rows)), REMOVE) for each in found],
        frozenset({1}),
        wide=0,
        wrap=True,
        evidence=[Evidence(each.finding, each.rows) for each in found],
        actions=[Action(REMOVE, partial(with_rule, rule=each.rule)) for each in found],
        id="suggestions",
    )
