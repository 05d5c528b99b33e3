"""A table's cells as a figure, and as a file."""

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

OTHERS_BEFORE_TEXT = 3
"""How many of the models' other columns are shown to the left of the text, which is wide."""
CSV_DIGITS = 15
"""The significant digits of a number in a saved table: as many as a spreadsheet keeps."""


def in_order(w: Workspace, table: Table, progress: Progress) -> list[Column]:
    """Return the columns to show: first the target, any revealed truth and the texts, and last those of no use.

    A built-in data set's archived text is left out, so that students first meet it in the Leakage tab.
    """
    roles = w.roles
    flaws = tables.flaws(w, progress)
    shown = [column for column in table.columns if w.reveal or not column.hidden]
    if isinstance(w.source, Generated) and roles.archived != roles.text:
        shown = [column for column in shown if column.name != roles.archived]
    return sorted(
        shown,
        key=lambda column: (  # False sorts before True
            column.name != roles.target,
            not column.hidden,
            column.name not in roles.others[:OTHERS_BEFORE_TEXT],
            column.name != roles.text,
            column.name not in roles.more_texts,
            column.name in flaws and column.name not in roles.others,
        ),
    )


def _shows_numbers(column: Column) -> bool:
    """Return whether a column is shown as numbers. One of 0 and 1 with words for the two is not."""
    return column.kind == "number" and not column.levels


def cell(column: Column, row: int, roles: Roles | None = None) -> str:
    """Return one cell as it is shown. With `roles`, a class that the user renamed has its new name."""
    value = column.values[row]
    shown = column.show(value)
    if roles and column.name == roles.target and roles.class_name(shown) != shown:
        return roles.class_name(shown)
    return wording.Cell(shown, value) if _shows_numbers(column) else shown


def cells_grid(
    title: str,
    columns: Sequence[Column],
    rows: Indices,
    wide: str = "",
    roles: Roles | None = None,
    **grid_fields: Any,
) -> Grid:
    """Return a grid of these `rows` of the `columns`. A row is formatted only when it is shown.

    `wide` names the column that takes the spare width. With `roles`, renamed classes have their new names.
    Any further keywords are fields of the `Grid`.
    """
    names = [column.name for column in columns]
    return Grid(
        title,
        headers=tuple(wording.with_unit(column.title, column.unit) for column in columns),
        rows=Lazy(rows, lambda row: [cell(column, row, roles) for column in columns]),
        numeric=frozenset(index for index, column in enumerate(columns) if _shows_numbers(column)),
        wide=names.index(wide) if wide in names else None,
        **grid_fields,
    )


def leave_out(w: Workspace, table: Table, row: int) -> tuple[str, Action] | None:
    """Return the words and the action of the link that leaves a `row` of `table` out, or puts it back.

    During a leak hunt it returns None, since the hunt's rows are not the file's.
    """
    if w.leakage.hunt:
        return None
    line = int(table.row_numbers[row])
    is_in_use = line not in w.source.cleaning.left_out
    label = "Leave this row out" if is_in_use else "Put this row back"
    return label, Action(label, lambda current: with_left_out(current, [line], is_in_use))


def published(w: Workspace, progress: Progress) -> pd.DataFrame:
    """Return the table for use outside the app: without hidden columns, under the file's names, with 0 and 1 as numbers."""
    table = tables.table_of(w, progress)
    return table.frame[[column.name for column in table.columns if not column.hidden]]


def published_csv(w: Workspace, progress: Progress) -> bytes:
    """Return the `published` table as the bytes of a CSV file."""
    return writing.as_csv(published(w, progress), progress, digits=CSV_DIGITS)
