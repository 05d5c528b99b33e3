"""Data > Table: the rows, searched and sorted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.language.searching import containing
from cycleswap_gui.engine.language.text import plain
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, Table, coded, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Action, Evidence, Grid, Lazy, Panel, wording
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data.grids import cells_grid, in_order, leave_out
from cycleswap_gui.workspace import Generated, Roles, Workspace

NUMBER_AND_DATE_CHARACTERS = "0123456789.-: "
"""A search for anything else cannot match a number or a date, so those columns need not be turned into text."""
SORTED_CHARACTERS = 60
"""Texts are sorted by this many of their first characters."""


@dataclass(frozen=True, eq=False)
class TablePanel(Panel):
    """The table, with what the view needs to leave a selected row out."""

    links: Sequence[tuple[str, Action] | None] = ()
    """For each row on show, the words and the action that leave it out."""


def study(w: Workspace, progress: Progress) -> TablePanel:
    """Show the rows that match the search, in the chosen order. They are shown even if the roles do not work."""
    table = tables.table_of(w, progress)
    look = w.looking
    noun = tables.noun(w)
    names = tuple(column.name for column in in_order(w, table, progress))
    grid, rows = _grid(table, names, w.roles, look.search, look.sort, look.descending, progress)

    notes = []
    if isinstance(w.source, Generated):
        card = catalog.card(w.source.dataset)
        notes += ["Generated data." if card.generated else "Real data.", card.teaches, card.credit]
    warning = ""
    try:
        problem = tables.problem_of(w, progress)
    except UserError as error:
        headline = f"{len(table):,} {noun}."
        warning = str(error)
    else:
        headline = _about_the_target(problem, noun, w.roles.unit)
        notes += tables.caveats(problem)
    if look.search.strip():
        headline = f"{len(rows):,} of {len(table):,} {noun} contain {wording.quoted(look.search)}."
    links = Lazy(rows, lambda row: leave_out(w, table, row))
    return TablePanel(headline, ((grid,),), " ".join(filter(None, notes)), warning=warning, links=links)


def _about_the_target(problem: Problem, noun: str, unit: str) -> str:
    """Return a sentence with the number of usable rows, and the target's range or its most common class."""
    y = problem.y[problem.rows]
    if problem.classes:
        sizes = np.bincount(y)
        commonest = wording.quoted(problem.classes[sizes.argmax()])
        share = wording.percent(sizes.max() / len(y))
        return f"{len(y):,} {noun}, in {len(sizes)} classes; {share} are {commonest}."
    low, high = wording.change(y.min(), y.max(), unit)
    return f"{len(y):,} {noun}, with {wording.quoted(problem.target.title)} from {low} to {high}."


@cached
def _grid(
    table: Table,
    names: tuple[str, ...],
    roles: Roles,
    search: str,
    sort: str,
    descending: bool,
    progress: Progress,
) -> tuple[Grid, Indices]:
    """Return the grid of the columns `names`, and its rows' positions in `table`. `sort` names a column, or none."""
    columns = [table[name] for name in names]
    rows = _matching_rows(columns, roles, search, progress)
    sorted_by = None
    if sort in names:
        rows = _sorted_rows(table[sort], rows, descending, progress)
        sorted_by = (sort, descending)
    grid = cells_grid(
        "",
        columns,
        rows,
        wide=roles.text,
        roles=roles,
        id="rows",
        evidence=Lazy(rows, lambda row: Evidence("This row", np.array([row]))),
        sort_keys=names,
        sorted_by=sorted_by,
    )
    return grid, rows


def _matching_rows(columns: list[Column], roles: Roles, search: str, progress: Progress) -> Indices:
    """Return the rows that show the `search` text in any of the `columns`; all rows if the search is empty."""
    row_count = len(columns[0].values)
    wanted = plain(search).strip()
    if not wanted:
        return np.arange(row_count)
    may_match_numbers = not wanted.strip(NUMBER_AND_DATE_CHARACTERS)
    matches = np.zeros(row_count, bool)
    for column in columns:
        if column.name == roles.target and roles.class_names:
            column = _with_new_class_names(column, roles)
        shows_words = column.kind in ("category", "text") or bool(column.levels)
        if shows_words or may_match_numbers:
            matches |= containing(column, search, progress)
    return np.flatnonzero(matches)


def _with_new_class_names(target: Column, roles: Roles) -> Column:
    """Return the target as it is shown, with the names that the user gave to its classes."""
    classes, codes = coded(target)
    new_names = strings([roles.class_name(name) for name in classes])
    return Column(target.name, "category", new_names[codes])


def _sorted_rows(column: Column, rows: Indices, descending: bool, progress: Progress) -> Indices:
    """Return `rows` in the order of a column's values. Blanks go last in both directions."""
    if column.kind == "text":
        texts = paced(column.values[rows], "Sorting", progress)
        keys = pd.Series([text[:SORTED_CHARACTERS].casefold() for text in texts], dtype=object)
    elif column.kind == "category":
        _, codes = coded(column)  # they follow the categories' natural order
        keys = pd.Series(codes[rows])
    else:
        keys = pd.Series(column.values[rows])
    keys = keys.mask(column.missing()[rows])
    return rows[keys.sort_values(ascending=not descending, kind="stable").index]
