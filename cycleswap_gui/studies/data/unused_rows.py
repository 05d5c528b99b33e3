"""The rows of a file that the models do not use, grouped by reason. Clean and the preview both list them."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, Removal, Table
from cycleswap_gui.panel import Action, Grid, Lazy, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import grids
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.cleaning import in_words, with_left_out

PUT_BACK = "Put back"


class ListedRow(NamedTuple):
    """A row's number in the file, why it is listed, and what it holds."""

    line: int
    why: str
    content: str


@dataclass(frozen=True, eq=False)
class Reason:
    """One reason for which rows are listed, and those rows. They are formatted only when they are shown."""

    label: str
    rows: Sequence[ListedRow]
    removes: bool = True
    """False if the rows are still used, and only have a cell that could not be read."""
    by_hand: bool = False
    """Whether the user left the rows out one by one, and can put them back."""
    rule: str = ""
    """If a rule removes the rows: what it keeps, in words."""


def reasons(w: Workspace, problem: Problem, progress: Progress) -> list[Reason]:
    """Return each reason for which some rows are not used, in the order in which they apply.

    After those come the cells of the models' other columns that could not be read.
    """
    source = tables.source_table(w.source, progress)
    cleaned = tables.cleaned_table(w, progress)
    table = problem.table
    found = [
        Reason("Could not be read", [ListedRow(row.line, row.reason, row.text) for row in table.skipped])
    ]
    for number, removal in enumerate(table.removals, 1):
        found.append(removed_by_cleaning(w, source, removal, number))
    if len(table) < len(cleaned):
        removed = np.flatnonzero(~np.isin(cleaned.row_numbers, table.row_numbers))
        found.append(_for_one_reason(w, cleaned, removed, "Removed by a leak fix"))
    unusable = problem.left_out
    if problem.target.unread:
        # This is the problem's first reason too, but it is listed here with the cells that were not read.
        found.append(_unread_cells(table, problem.target, removes=True))
        unusable = unusable[1:]
    found += [_for_one_reason(w, table, rows, wording.capital(why)) for why, rows in unusable]
    found += [_unread_cells(table, table[name], removes=False) for name in w.roles.others]
    return [reason for reason in found if reason.rows]


def removed_by_cleaning(w: Workspace, source: Table, removal: Removal, number: int) -> Reason:
    """List the rows of `source` that the rule with this `number` removed, or that the user left out one by one.

    Each row is shown with its value in the rule's column. With no rule, that is the target.
    """
    if removal.rule:
        column = source[removal.rule.column]
        label = f"Removed by rule {number}"
        cause = f"Rule {number}"
    else:
        column = source[w.roles.target]
        label = cause = "Left out by you"
    title = dict(w.source.cleaning.names).get(column.name, column.title)

    def cause_with_value(row: int) -> str:
        return f"{cause}: “{title}” is {grids.cell(column, row, w.roles) or 'blank'}"

    if column.kind == "text":
        rows = _listed(source, removal.rows, lambda _: cause, column.name)
    else:
        rows = _listed(source, removal.rows, cause_with_value, w.roles.text)
    if not removal.rule:
        return Reason(label, rows, by_hand=True)
    return Reason(label, rows, rule=in_words(removal.rule, title, removal.kind, w.roles))


def _for_one_reason(w: Workspace, table: Table, rows: Indices, label: str) -> Reason:
    """List some `rows` of a table with their texts, all for the reason `label`."""
    return Reason(label, _listed(table, rows, lambda _: label, w.roles.text))


def _listed(table: Table, rows: Indices, why: Callable[[int], str], shown_name: str) -> Lazy[ListedRow]:
    """List `rows` with their cells in the column `shown_name`, or in the first column if the table has no such one."""
    lines = table.row_numbers
    shown = next((column for column in table.columns if column.name == shown_name), table.columns[0])
    return Lazy(rows, lambda row: ListedRow(int(lines[row]), why(row), shown.show(shown.values[row])))


def _unread_cells(table: Table, column: Column, removes: bool) -> Reason:
    """List a column's cells that could not be read as numbers or dates. With `removes`, their rows are not used."""
    label = f"“{column.title}” could not be read as a {column.kind}"
    lines = table.row_numbers

    def listed(unread: tuple[int, str]) -> ListedRow:
        row, cell = unread
        return ListedRow(int(lines[row]), label, cell)

    return Reason(label, Lazy(column.unread, listed), removes)


def as_grid(reasons: Sequence[Reason], title: str) -> Grid:
    """Return the rows of all `reasons` as one grid. A row that was left out by hand has a link to put it back."""
    starts = list(accumulate((len(reason.rows) for reason in reasons), initial=0))
    has_links = any(reason.by_hand for reason in reasons)

    def find(index: int) -> tuple[Reason, ListedRow]:
        position = bisect(starts, index) - 1
        reason = reasons[position]
        return reason, reason.rows[index - starts[position]]

    def cells(index: int) -> tuple[str, ...]:
        reason, row = find(index)
        shown = (str(row.line), wording.capital(row.why), row.content)
        if not has_links:
            return shown
        return (*shown, PUT_BACK if reason.by_hand else "")

    def put_back(index: int) -> Action | None:
        reason, row = find(index)
        return Action(PUT_BACK, lambda w: with_left_out(w, [row.line], False)) if reason.by_hand else None

    indices = range(starts[-1])
    headers = trs("row", "why", "what_it_holds")
    return Grid(
        title,
        headers=(*headers, "") if has_links else headers,
        rows=Lazy(indices, cells),
        numeric=frozenset({0}),
        wide=2,
        actions=Lazy(indices, put_back) if has_links else (),
        id="left_out",
        on_paper=_counts(reasons, title),
    )


def _counts(reasons: Sequence[Reason], title: str) -> Grid:
    """Return how many rows each reason applies to. A report prints this, and not the rows themselves."""
    rows = []
    for reason in reasons:
        if reason.rule:
            why = f"{reason.label}, which keeps only rows where {reason.rule}"
        elif reason.by_hand:
            why = "Left out one by one"
        elif reason.removes:
            why = reason.label
        else:
            why = f"{reason.label}. These rows are still used"
        rows.append((why, wording.whole(len(reason.rows))))
    return Grid(title, trs("why", "rows"), rows, frozenset({1}), wide=0, wrap=True)
