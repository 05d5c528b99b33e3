"""A table's cells as a figure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import Grid, Lazy, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace


def _cell(column: Column, value: Any) -> str:
    is_number = column.kind == "number" and not column.levels
    return wording.Cell(column.show(value), value) if is_number else column.show(value)


def cells_grid(title: str, columns: Sequence[Column], rows: Indices, wide: str = "", **more: Any) -> Grid:
    names = [column.name for column in columns]
    return Grid(
        title,
        tuple(wording.with_unit(column.title, column.unit) for column in columns),
        Lazy(rows, lambda row: [_cell(column, column.values[row]) for column in columns]),
        frozenset(n for n, column in enumerate(columns) if column.kind == "number" and not column.levels),
        names.index(wide) if wide in names else None,
        **more,
    )


def published(w: Workspace, progress: Progress) -> Grid:
    """All but the hidden truth, under the columns' own names and with 0 and 1 as numbers."""
    columns = [
        replace(c, label="", unit="", levels=()) for c in tables.table_of(w, progress).columns if not c.hidden
    ]
    return cells_grid("", columns, np.arange(len(columns[0].values)))
