"""The rows that the models do not use, and why."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cycleswap_gui.engine.table import Indices, Table
from cycleswap_gui.panel import Grid, Lazy, Panel, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace


def omitted(
    table: Table,
    left_out: Sequence[tuple[str, Indices]],
    text_column: str,
    read: Sequence[str],
    title: str = "",
) -> Grid:
    """Rows that could not be read, rows that models leave out, and unreadable cells of the `read` columns."""
    lines = table.lines if table.lines is not None else np.arange(1, len(table) + 1)
    entries: list[tuple[Any, str, str]] = [(each.line, each.reason, each.text) for each in table.skipped]
    for column in (table[name] for name in read):
        why = f"“{column.title}” could not be read as a {column.kind}"
        entries += [(lines[row], why, cell) for row, cell in column.unread]
    texts = table[text_column] if text_column else table.columns[0]
    for why, at in left_out:
        if not any(row == at[0] for row, _ in table[read[0]].unread):  # the target's are listed above
            entries += zip(
                lines[at].tolist(), [why] * len(at), map(texts.show, texts.values[at]), strict=True
            )
    rows = Lazy(entries, lambda entry: (str(entry[0]), wording.capital(entry[1]), entry[2]))
    return Grid(title, trs("row", "why", "what_it_holds"), rows, frozenset({0}), wide=2, id="left_out")


def study(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    table = problem.table
    grid = omitted(table, problem.left_out, w.roles.text, (w.roles.target, *w.roles.others))
    total = len(table) + len(table.skipped)
    if not grid.rows:
        return Panel(
            f"Nothing was left out: the models use all {total:,} {tables.noun(w)}.",
            note=" ".join(tables.caveats(problem))
            or "Rows that cannot be read, or that have no target, would be listed here.",
        )
    headline = f"The models use {len(problem.rows):,} of the {total:,} {tables.noun(w)}."
    return Panel(headline, ((grid,),), " ".join(tables.caveats(problem)))
