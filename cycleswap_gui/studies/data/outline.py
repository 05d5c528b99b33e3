"""The data's title line, and its columns as the controls list them."""

from contextlib import suppress

import numpy as np

from cycleswap_gui import limits
from cycleswap_gui.cache import cached
from cycleswap_gui.engine.table import Column, coded
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.panel.outline import Field, Outline
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace


def outline(w: Workspace, progress: Progress) -> Outline:
    table = tables.table_of(w, progress)
    fields = tuple(
        _field(column, column.name in (*w.roles.others, w.roles.target)) for column in table.columns
    )
    size = f"{len(table):,} {tables.noun(w)}"
    if table.sampled_from:
        size = f"a sample of {size} from {table.sampled_from:,}"
    if w.leakage.hunt:
        size += ", changed for a leak hunt"
    elif w.leakage.fixes:
        size += f", after {wording.counted(len(w.leakage.fixes), 'leak fix', 'leak fixes')}"
    with suppress(UserError):  # each view reports what is wrong with the roles
        problem = tables.problem_of(w, progress)
        job = f"predict {problem.target.title} from {table[w.roles.text].title}"
        return Outline(
            f"{table.name} · {size} · {job}", fields, problem.classes, tables.usual_measure(w, problem)
        )
    return Outline(f"{table.name} · {size}", fields)


@cached
def _field(column: Column, detailed: bool) -> Field:
    """Only the target and the other columns need their levels."""
    levels: tuple[str, ...] = ()
    if detailed and (column.values.dtype == object or column.levels):
        names, codes = coded(column)
        levels = tuple(names[np.argsort(-np.bincount(codes), kind="stable")[: limits.LEVELS]])
        levels = column.levels if column.kind == "number" else levels
    usual = column.usual() if column.values.dtype != object else levels[0] if levels else ""
    known = column.values[~column.missing()] if column.kind == "number" else None
    classes = known is None or (len(known) > 0 and bool(np.isin(known, [known.min(), known.max()]).all()))
    return Field(column.name, column.title, column.kind, column.unit, column.hidden, levels, usual, classes)
