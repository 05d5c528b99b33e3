"""A table's cells as a figure."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from cycleswap_gui.engine import writing
from cycleswap_gui.engine.table import Column, Indices, Table
from cycleswap_gui.panel import Action, Grid, Lazy, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Generated, Roles, Workspace
from cycleswap_gui.workspace.cleaning import with_left_out


def in_order(w: Workspace, table: Table, progress: Progress) -> list[Column]:
    """The target, the truth and the text come first, and columns of no use last.

    Built-in archived text is kept for the Leakage tab.
    """
    flaws = tables.flaws(w, progress)
    later = w.roles.archived if isinstance(w.source, Generated) and w.roles.archived != w.roles.text else ""
    visible = [c for c in table.columns if (w.reveal or not c.hidden) and c.name != later]
    return sorted(
        visible,
        key=lambda c: (
            c.name != w.roles.target,
            not c.hidden,
            c.name not in w.roles.others[:3],
            c.name != w.roles.text,
            c.name not in w.roles.more_texts,
            c.name in flaws and c.name not in w.roles.others,
        ),
    )


def cell(column: Column, row: int, roles: Roles | None = None) -> str:
    """With `roles`, a class has its new name."""
    shown = column.show(value := column.values[row])
    if roles and column.name == roles.target and roles.class_name(shown) != shown:
        return roles.class_name(shown)
    return wording.Cell(shown, value) if column.kind == "number" and not column.levels else shown


def cells_grid(
    title: str,
    columns: Sequence[Column],
    rows: Indices,
    wide: str = "",
    roles: Roles | None = None,
    **more: Any,
) -> Grid:
    names = [column.name for column in columns]
    return Grid(
        title,
        tuple(wording.with_unit(column.title, column.unit) for column in columns),
        Lazy(rows, lambda row: [cell(column, row, roles) for column in columns]),
        frozenset(n for n, column in enumerate(columns) if column.kind == "number" and not column.levels),
        names.index(wide) if wide in names else None,
        **more,
    )


def leave_out(w: Workspace, table: Table, row: int) -> tuple[str, Action] | None:
    """The link that leaves a row of `table` out, or puts it back. A hunt's rows are not the file's, so it has none."""
    if w.leakage.hunt:
        return None
    line = int(table.row_numbers[row])
    out = line not in w.source.cleaning.left_out
    label = "Leave this row out" if out else "Put this row back"
    return label, Action(label, lambda now: with_left_out(now, [line], out))


def published(w: Workspace, progress: Progress) -> pd.DataFrame:
    """All but the hidden truth, under the columns' own names and with 0 and 1 as numbers."""
    table = tables.table_of(w, progress)
    return table.frame[[column.name for column in table.columns if not column.hidden]]


def published_csv(w: Workspace, progress: Progress) -> bytes:
    return writing.as_csv(published(w, progress), progress, digits=15)
