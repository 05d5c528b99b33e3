"""The start of a table that is too large for a page or a slide, under a title that says where it was cut."""

from dataclasses import replace
from typing import NamedTuple

from cycleswap_gui.panel.figures import Grid


class Share(NamedTuple):
    """How many of a figure's rows, columns or texts are shown."""

    shown: int
    total: int
    noun: str


def title_of(title: str, *shares: Share) -> str:
    """The title, followed by whatever was cut: "Prices (the first 15 of 99 rows and 8 of 10 columns)"."""
    cuts = [f"{shown} of {total:,} {noun}" for shown, total, noun in shares if shown < total]
    if not cuts:
        return str(title).strip()
    if not title:
        return f"The first {' and '.join(cuts)}"
    return f"{title} (the first {' and '.join(cuts)})"


def of_grid(grid: Grid, most_rows: int, most_columns: int) -> Grid:
    """The first rows and columns of a table, for a place where nothing can be clicked or sorted.

    The wide column, which holds the text, is always among the columns. A last column of links never is.
    """
    column_count = len(grid.headers) - 1 if len(grid.actions) else len(grid.headers)
    wide_first = sorted(range(column_count), key=lambda column: column != grid.wide)
    columns = sorted(wide_first[:most_columns])
    rows = [[row[column] for column in columns] for row in grid.rows[:most_rows]]
    shares = Share(len(rows), len(grid.rows), "rows"), Share(len(columns), column_count, "columns")
    return replace(
        grid,
        title=title_of(grid.title, *shares),
        headers=tuple(grid.headers[column] for column in columns),
        rows=rows,
        numeric=frozenset(place for place, column in enumerate(columns) if column in grid.numeric),
        wide=columns.index(grid.wide) if grid.wide in columns else None,
        keys=grid.keys[:most_rows],
        tones=grid.tones[:most_rows],
        actions=(),
        sort_keys=(),
        sorted_by=None,
    )
