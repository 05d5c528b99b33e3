"""The rows, searched and sorted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.searching import containing
from cycleswap_gui.engine.table import Column, Indices, Table, coded, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Action, Evidence, Grid, Lazy, Panel, wording
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data.grids import cells_grid, in_order, leave_out
from cycleswap_gui.workspace import Generated, Roles, Workspace


@dataclass(frozen=True, eq=False)
class TablePanel(Panel):
    links: Sequence[tuple[str, Action] | None] = ()
    """For each row on show: what leaves it out."""


def study(w: Workspace, progress: Progress) -> TablePanel:
    table, look = tables.table_of(w, progress), w.looking
    names = tuple(column.name for column in in_order(w, table, progress))
    grid, rows = _grid(table, names, w.roles, look.search, look.sort, look.descending, progress)
    headline, notes, warning = f"{len(table):,} {tables.noun(w)}.", [], ""
    try:
        problem = tables.problem_of(w, progress)
    except UserError as error:
        warning = str(error)
    else:
        y, notes = problem.y[problem.rows], tables.caveats(problem)
        if problem.classes:
            sizes = np.bincount(y)
            commonest = wording.quoted(problem.classes[sizes.argmax()])
            spread = f"in {len(sizes)} classes; {wording.percent(sizes.max() / len(y))} are {commonest}"
        else:
            low, high = wording.change(y.min(), y.max(), w.roles.unit)
            spread = f"with {wording.quoted(problem.target.title)} from {low} to {high}"
        headline = f"{len(problem.rows):,} {tables.noun(w)}, {spread}."
    if look.search.strip():
        headline = (
            f"{len(grid.rows):,} of {len(table):,} {tables.noun(w)} contain {wording.quoted(look.search)}."
        )
    if isinstance(w.source, Generated):
        card = catalog.card(w.source.dataset)
        notes = ["Generated data." if card.generated else "Real data.", card.teaches, card.credit, *notes]
    links = Lazy(rows, lambda row: leave_out(w, table, row))
    return TablePanel(headline, ((grid,),), " ".join(filter(None, notes)), warning=warning, links=links)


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
    columns = [table[name] for name in names]
    found = _search(columns, roles, search, progress)
    if sort in names:
        found = _sorted(table[sort], found, descending, progress)
    evidence = Lazy(found, lambda row: Evidence("This row", np.array([row])))
    sorted_by = (sort, descending) if sort in names else None
    grid = cells_grid(
        "",
        columns,
        found,
        roles.text,
        roles,
        id="rows",
        evidence=evidence,
        sort_keys=names,
        sorted_by=sorted_by,
    )
    return grid, found


def _search(columns: list[Column], roles: Roles, search: str, progress: Progress) -> Indices:
    wanted = text.plain(search).strip().casefold()
    found = np.full(len(columns[0].values), not wanted)
    for column in columns if wanted else ():
        if column.name == roles.target and roles.class_names:
            levels, codes = coded(column)
            column = Column(
                column.name, "category", strings([roles.class_name(each) for each in levels])[codes]
            )
        if column.values.dtype == object or column.levels or not wanted.strip("0123456789.-: "):
            found |= containing(column, search, progress)
    return np.flatnonzero(found)


def _sorted(column: Column, rows: Indices, descending: bool, progress: Progress) -> Indices:
    """Blanks go last either way."""
    if column.kind == "text":
        keys = pd.Series(
            [text[:60].casefold() for text in paced(column.values[rows], "Sorting", progress)], dtype=object
        )
    else:
        keys = pd.Series(coded(column)[1][rows] if column.kind == "category" else column.values[rows])
    return rows[keys.mask(column.missing()[rows]).sort_values(ascending=not descending, kind="stable").index]
