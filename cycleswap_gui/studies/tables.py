"""The table and the problem behind a workspace. Needs numpy, but no learner."""

from functools import reduce

import numpy as np
from msgspec.structs import replace

from cycleswap_gui import limits
from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine import datasets
from cycleswap_gui.engine.leakage.fixes import fixed
from cycleswap_gui.engine.leakage.planting import Plant, plant
from cycleswap_gui.engine.problem import Problem, build_problem
from cycleswap_gui.engine.table import Column, Indices, Table, coded
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Generated, Source, Workspace
from cycleswap_gui.workspace.edits import is_careful
from cycleswap_gui.workspace.leakage import Fix, Hunt
from cycleswap_gui.workspace.models import MEASURES

MOST_POINTS = 2_000


_problem = cached(build_problem)


@cached
def source_table(source: Source, progress: Progress) -> Table:
    if isinstance(source, Generated):
        return datasets.generate(source, progress)
    from cycleswap_gui.engine.importing import build_table  # late: the lecture opens no file

    return build_table(source, progress)


def _after(table: Table, fixes: tuple[Fix, ...], progress: Progress) -> Table:
    return reduce(lambda table, fix: fixed(table, fix, progress), fixes, table)


def planted(w: Workspace, hunt: Hunt, progress: Progress) -> Plant:
    table = _after(source_table(w.source, progress), w.leakage.fixes, progress)
    return plant(table, replace(hunt, answer=None, fixes=(), rulings=()), progress)


def table_of(w: Workspace, progress: Progress) -> Table:
    """The table that every tab sees: after the leak fixes, and with whatever a hunt has planted."""
    if hunt := w.leakage.hunt:
        return _after(planted(w, hunt, progress).table, hunt.fixes, progress)
    return _after(source_table(w.source, progress), w.leakage.fixes, progress)


def problem_of(w: Workspace, progress: Progress) -> Problem:
    """The unit is only a word beside the numbers, so it is no part of the problem."""
    return _problem(table_of(w, progress), replace(w.roles, unit=""), w.split.by == "time")


def noun(w: Workspace) -> str:
    return catalog.card(w.source.dataset).noun if isinstance(w.source, Generated) else "rows"


def caveats(problem: Problem, with_lines: bool = False) -> list[str]:
    """What every result on this problem must own up to: a sample, what is not in it, and how cells were read."""
    table, roles = problem.table, problem.roles
    notes = (
        [f"This is a sample of {len(table):,} of the {table.sampled_from:,} rows."]
        if table.sampled_from
        else []
    )
    if table.skipped:
        notes.append(f"{wording.counted(len(table.skipped), 'row')} of the file could not be read.")
        if with_lines:
            notes += [f"Row {each.line}: {each.reason}" for each in table.skipped[:20]]
    notes += [
        f"{wording.counted(len(rows), 'row')} left out because {why}." for why, rows in problem.left_out
    ]
    notes += [table[name].note for name in (roles.target, *roles.others) if table[name].note]
    for column in (table[name] for name in roles.others):
        if column.values.dtype == object and (levels := len(coded(column)[0])) > limits.LEVELS:
            notes.append(
                f"“{column.title}” has {levels:,} values; models tell only the {limits.LEVELS} commonest apart."
            )
        if column.unread:
            cells = wording.counted(len(column.unread), "cell")
            notes.append(f"{cells} of “{column.title}” could not be read, and count as missing.")
    return notes


def target_groups(problem: Problem, rows: Indices, unit: str = "") -> list[tuple[str, Indices]]:
    """The rows by class, or by fifth of the target (by value, if it has few)."""
    y = problem.y[rows]
    if problem.classes:
        return [(name, rows[y == index]) for index, name in enumerate(problem.classes) if (y == index).any()]
    values = np.unique(y)
    edges = values[:-1] if len(values) <= 6 else np.unique(np.quantile(y, [0.2, 0.4, 0.6, 0.8]))
    fifth = np.searchsorted(edges, y)
    groups = []
    for index in np.unique(fifth):
        low, high = (wording.amount(end, unit) for end in (y[fifth == index].min(), y[fifth == index].max()))
        groups.append((low if low == high else f"{low} to {high}", rows[fifth == index]))
    return groups


def column_groups(column: Column, rows: Indices, most: int = 8) -> list[tuple[str, Indices]]:
    """The rows by the column's commonest values, in the column's own order."""
    levels, codes = coded(column)
    sizes = np.bincount(codes[rows], minlength=len(levels))
    kept = np.sort(np.argsort(-sizes, kind="stable")[:most])
    return [(levels[index], rows[codes[rows] == index]) for index in kept if sizes[index]]


def has_few_values(column: Column, most: int = 8) -> bool:
    return column.kind in ("category", "number") and 2 <= len(coded(column)[0]) <= most


def target_text(w: Workspace, problem: Problem, row: int) -> str:
    target = problem.target
    value = target.values[row]
    if problem.classes or np.isnan(value):
        return f"{target.title} {target.show(value) or 'missing'}"
    return f"{target.title} {wording.amount(value, w.roles.unit)}"


def usual_measure(w: Workspace, problem: Problem) -> str:
    """With a rare class, accuracy rewards never predicting it. So where classes are balanced by themselves, it is F1."""
    rare = problem.has_rare_class and is_careful(w)
    return (
        "f1"
        if rare and problem.class_sizes.min() >= limits.FEWEST_ROWS
        else next(iter(MEASURES[w.roles.task]))
    )
