"""Rows that an analyst would check before fitting a model, each with the rule that removes them."""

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
from cycleswap_gui.studies.data.distribution import Quantity, has_bar_per_value
from cycleswap_gui.workspace import Roles
from cycleswap_gui.workspace.cleaning import with_rule
from cycleswap_gui.workspace.data import Condition

REMOVE = "Remove them"
MOST_EXTREME_SHARE = 0.05
"""If a larger share of the rows is far from the rest, they are a kind of their own, and not errors."""
LOW_PRICE_SHARE = 0.02
"""A price under this share of the median may only stand for "ask me"."""
LEAST_GAP_RANGES = 2
"""Low values are suggested only below a gap that is wider than this many interquartile ranges."""
MOST_NAMED_VALUES = 10
"""A rule names at most so many values."""
MOST_LIMIT_DIGITS = 12
"""The most significant digits that are tried for a round limit."""


@dataclass(frozen=True, eq=False)
class Suggestion:
    """Some rows to check, and what was found about them. `rule` removes `rows`, and no others."""

    finding: str
    rows: Indices
    rule: Condition


@cached
def suggestions(table: Table, roles: Roles, progress: Progress) -> list[Suggestion]:
    """Return the rows to check in the columns that the models read, with the target first.

    They are rows with several labels, prices of 0, extreme values, and blank texts. A finding that applies to
    every row is left out, since its rule would leave none.
    """
    check_roles(table, roles)
    found: list[Suggestion] = []
    target = table[roles.target]
    columns = [table[name] for name in roles.others]
    if roles.task == "classes":
        found += _several_labels(target)
    else:
        columns.insert(0, target)
    for column in columns:
        if column.kind == "number":
            found += _zero_prices(column)
            found += _extreme_values(column, column is target, progress)
    found.append(_blank_texts(table[roles.text]))
    return [suggestion for suggestion in found if 0 < len(suggestion.rows) < len(table)]


def as_grid(suggested: Sequence[Suggestion]) -> Grid:
    """Return the table of suggestions. A click on a row shows its texts, and a click on its link adds the rule."""
    return Grid(
        "Suggestions: check these rows",
        headers=(*trs("what_was_found", "rows"), ""),
        rows=[(suggestion.finding, wording.whole(len(suggestion.rows)), REMOVE) for suggestion in suggested],
        numeric=frozenset({1}),
        wide=0,
        wrap=True,
        evidence=[Evidence(suggestion.finding, suggestion.rows) for suggestion in suggested],
        actions=[Action(REMOVE, partial(with_rule, rule=suggestion.rule)) for suggestion in suggested],
        id="suggestions",
    )


def _blank_texts(column: Column) -> Suggestion:
    """Suggest the rows whose text is blank. There may be none."""
    rows = np.flatnonzero(column.missing())
    return Suggestion(f"“{column.title}” is blank", rows, Condition(column.name, "filled"))


def _several_labels(target: Column) -> Iterator[Suggestion]:
    """Suggest the rows whose class is a list, such as "quality, price". Each different list would be one class."""
    if separator := list_separator(target):
        rows = np.flatnonzero([separator in cell for cell in target.values])
        rule = Condition(target.name, "lacks", (separator,))
        yield Suggestion(f"“{target.title}” has several labels", rows, rule)


def _zero_may_be_unknown(column: Column) -> bool:
    """Return whether a column holds prices that are mostly above 0. Where most are 0, as for delivery, 0 is true."""
    return holds_prices(column) and bool((column.values == 0).sum() < (column.values > 0).sum())


def _zero_prices(column: Column) -> Iterator[Suggestion]:
    """Suggest the rows with a price of 0, if that may mean "not known". There may be none."""
    if _zero_may_be_unknown(column):
        finding = f"“{column.title}” is 0, which may mean “not known”"
        yield Suggestion(finding, np.flatnonzero(column.values == 0), Condition(column.name, "!=", ("0",)))


def _extreme_values(column: Column, is_target: bool, progress: Progress) -> Iterator[Suggestion]:
    """Suggest a column's extremely high rows, and then its extremely low ones, if they are few.

    The rule is a round limit where possible. But a limit also removes the blank cells of any column except the
    target. In that case the rule names the extreme values, and if they are too many, nothing is suggested.
    """
    if has_bar_per_value(column):
        return
    quantity = Quantity.of(column, column.unit, progress)
    if _zero_may_be_unknown(column):  # those rows have a suggestion of their own
        quantity = replace(quantity, rows=quantity.rows[quantity.values[quantity.rows] != 0])
    below, above = _suspect_rows(quantity)
    usual_values = quantity.values[quantity.rows[len(below) : len(quantity.rows) - len(above)]]
    most_rows = max(1, MOST_EXTREME_SHARE * len(quantity.rows))
    median = quantity.show(quantity.median)

    for rows, is_high in ((above, True), (below, False)):
        if not 0 < len(rows) <= most_rows:
            continue
        values = np.unique(quantity.values[rows])
        span = quantity.show_range(values[0], values[-1])
        if is_high:
            finding = f"“{column.title}” is extremely high: {span}. The median is {median}"
            by_limit = Condition(column.name, "<=", (_as_typed(_round_limit(usual_values[-1], values[0])),))
        else:
            finding = f"“{column.title}” is extremely low: {span}. The median is {median}"
            by_limit = Condition(column.name, ">=", (_as_typed(_round_limit(usual_values[0], values[-1])),))
        by_value = Condition(column.name, "!=", tuple(map(_as_typed, values[:MOST_NAMED_VALUES])))
        for rule in (by_limit, by_value):
            if _removes_only(column, rule, rows, is_target, progress):
                yield Suggestion(finding, np.sort(rows), rule)
                break


def _suspect_rows(quantity: Quantity) -> tuple[Indices, Indices]:
    """Return the rows that are so low, and those that are so high, that they may be errors. The farthest are first.

    It starts from the extreme values, over three interquartile ranges outside the middle half. Low ones must also
    lie below a gap. Prices and counts have a long upper tail by nature, so without negative values, a high one
    must be extreme on a log scale too. That tail also hides a price of 1 among prices of hundreds, so low prices
    are compared with the median instead.
    """
    below, above = quantity.extremes()
    below = _below_a_gap(quantity, below)
    if quantity.lowest < 0:
        return below, above
    sorted_values = quantity.values[quantity.rows]
    logarithms = np.full(len(quantity.values), np.nan)
    logarithms[quantity.rows] = np.log1p(sorted_values) if quantity.lowest == 0 else np.log(sorted_values)
    _, above_on_log_scale = replace(quantity, values=logarithms).extremes()
    if holds_prices(quantity.column):
        below = quantity.rows[sorted_values < LOW_PRICE_SHARE * quantity.median]
    # Both lists start with the highest row, so the shorter one has the rows that are in both.
    return below, above[: len(above_on_log_scale)]


def _below_a_gap(quantity: Quantity, lowest_rows: Indices) -> Indices:
    """Return those of the `lowest_rows` that a wide gap parts from the rest. The bad end of a rating scale has none."""
    steps = np.diff(quantity.values[quantity.rows[: len(lowest_rows) + 1]])
    gaps = np.flatnonzero(steps > LEAST_GAP_RANGES * quantity.interquartile_range)
    count = gaps[-1] + 1 if len(gaps) else 0
    return lowest_rows[:count]


def _round_limit(inside: float, outside: float) -> float:
    """Return a limit near `inside`, with as few digits as possible, that keeps `inside` and removes `outside`."""
    towards_outside = math.ceil if outside > inside else math.floor
    largest_power = math.floor(math.log10(abs(inside or outside)))
    for power in range(largest_power, largest_power - MOST_LIMIT_DIGITS, -1):
        step = 10.0**power
        limit = round(towards_outside(inside / step) * step, -power)
        if inside <= limit < outside or outside < limit <= inside:
            return limit
    return inside


def _as_typed(number: float) -> str:
    """Return a number as a rule's value. Three decimals get a fourth, so that 1.234 cannot mean over a thousand."""
    text = np.format_float_positional(number, trim="-")
    _, _, decimals = text.partition(".")
    return f"{text}0" if len(decimals) == 3 else text


def _removes_only(
    column: Column, rule: Condition, rows: Indices, is_target: bool, progress: Progress
) -> bool:
    """Return whether a rule on a column removes these `rows`, and no others. Rows with a blank target always stay."""
    try:
        stays = kept(column, rule, progress)
    except UserError:
        return False
    if is_target:
        stays = stays | column.missing()
    return np.array_equal(np.flatnonzero(~stays), np.sort(rows))
