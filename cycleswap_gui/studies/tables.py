"""The table and the problem behind a workspace, computed once. Needs numpy, but no learner."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from cycleswap_gui import limits
from cycleswap_gui.content import catalog
from cycleswap_gui.engine import datasets
from cycleswap_gui.engine.leakage.fixes import fixed
from cycleswap_gui.engine.leakage.planting import Plant, plant
from cycleswap_gui.engine.memo import Memo
from cycleswap_gui.engine.problem import Problem, build_problem
from cycleswap_gui.engine.table import Column, Indices, Table, coded, sampled
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Generated, Source, Workspace
from cycleswap_gui.workspace.leakage import Fix, Hunt

T = TypeVar("T")
MOST_POINTS = 2_000


@dataclass(frozen=True)
class _Data:
    """Results are kept with their table, so that both are freed together."""

    table: Table
    cleaned: Memo = field(default_factory=lambda: Memo(12))
    tables: Memo = field(default_factory=lambda: Memo(8))
    results: Memo = field(default_factory=lambda: Memo(96))


_RECENT = Memo(2)


def _data(source: Source, progress: Progress) -> _Data:
    def build() -> _Data:
        if isinstance(source, Generated):
            return _Data(datasets.generate(source, progress))
        from cycleswap_gui.engine.importing import build_table  # late: the lecture opens no file

        return _Data(build_table(source, progress))

    return _RECENT.get(source, build)


def forget() -> None:
    _RECENT.clear()


def source_table(source: Source, progress: Progress) -> Table:
    return _data(source, progress).table


def _fixed(data: _Data, table: Table, fixes: tuple[Fix, ...], progress: Progress) -> Table:
    """Each step is kept, so that undoing the last fix brings back the earlier table with all its results."""
    if not fixes:
        return table
    return data.cleaned.get(
        (table, fixes), lambda: fixed(_fixed(data, table, fixes[:-1], progress), fixes[-1], progress)
    )


def planted(w: Workspace, hunt: Hunt, progress: Progress) -> Plant:
    data = _data(w.source, progress)
    table = _fixed(data, data.table, w.leakage.fixes, progress)
    round_ = replace(hunt, answer=None, fixes=(), rulings=())
    return data.cleaned.get((table, round_), lambda: plant(table, round_, progress))


def table_of(w: Workspace, progress: Progress) -> Table:
    """The table that every tab sees: after the leak fixes, and with whatever a hunt has planted."""
    data, hunt = _data(w.source, progress), w.leakage.hunt
    if hunt:
        return _fixed(data, planted(w, hunt, progress).table, hunt.fixes, progress)
    return _fixed(data, data.table, w.leakage.fixes, progress)


def remembered(w: Workspace, key: Hashable, compute: Callable[[], T], progress: Progress) -> T:
    """A result that depends on the table, its roles, the split and `key`."""
    return _data(w.source, progress).results.get((table_of(w, progress), w.roles, w.split, key), compute)


def problem_of(w: Workspace, progress: Progress) -> Problem:
    table, by_time = table_of(w, progress), w.split.by == "time"
    return _data(w.source, progress).tables.get(
        (table, w.roles, by_time), lambda: build_problem(table, w.roles, by_time)
    )


def noun(w: Workspace) -> str:
    return catalog.card(w.source.dataset).noun if isinstance(w.source, Generated) else "rows"


def caveats(problem: Problem, with_lines: bool = False) -> list[str]:
    """What every result on this problem must own up to: a sample, and rows or cells that are not in it."""
    table, roles = problem.table, problem.roles
    notes = (
        [f"This is a sample of {len(table):,} of the {table.sampled_from:,} rows."]
        if table.sampled_from
        else []
    )
    if table.skipped:
        notes.append(f"{wording.counted(len(table.skipped), 'row')} of the file could not be read.")
        if with_lines:
            notes += [f"Line {each.line}: {each.reason}" for each in table.skipped[:20]]
    notes += [
        f"{wording.counted(len(rows), 'row')} left out because {why}." for why, rows in problem.left_out
    ]
    for column in (table[name] for name in roles.others):
        if column.values.dtype == object and (levels := len(coded(column)[0])) > limits.LEVELS:
            notes.append(
                f"“{column.title}” has {levels:,} values; models tell only the {limits.LEVELS} commonest apart."
            )
        if column.unread:
            cells = wording.counted(len(column.unread), "cell")
            notes.append(f"{cells} of “{column.title}” could not be read, and count as missing.")
    return notes


def thinned(rows: Indices, most: int = MOST_POINTS) -> Indices:
    """A seeded choice of rows, few enough to draw."""
    return sampled(rows, most)


def target_groups(problem: Problem, rows: Indices) -> list[tuple[str, Indices]]:
    """The rows by class, or by fifth of the target (by value, if it has few)."""
    y, unit = problem.y[rows], problem.roles.unit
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


def target_text(problem: Problem, row: int) -> str:
    target = problem.target
    value = target.values[row]
    if problem.classes or np.isnan(value):
        return f"{target.title} {target.show(value) or 'missing'}"
    return f"{target.title} {wording.amount(value, problem.roles.unit)}"
