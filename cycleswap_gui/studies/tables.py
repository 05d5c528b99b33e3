"""The table and the problem behind a workspace. Needs numpy, but no learner."""

from collections.abc import Callable
from functools import reduce

import numpy as np
import pandas as pd
from msgspec.structs import astuple, replace

from cycleswap_gui import limits
from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine import datasets
from cycleswap_gui.engine.leakage.fixes import fixed
from cycleswap_gui.engine.leakage.planting import Plant, plant
from cycleswap_gui.engine.lists import about_lists, list_separator
from cycleswap_gui.engine.problem import Problem, build_problem, check_roles, opened_problem
from cycleswap_gui.engine.table import Column, Floats, Indices, Removal, Table, coded, rows_by
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Generated, Roles, Source, Workspace
from cycleswap_gui.workspace.cleaning import in_words
from cycleswap_gui.workspace.data import Cleaning
from cycleswap_gui.workspace.leakage import Fix, Hunt
from cycleswap_gui.workspace.models import MEASURES

MOST_POINTS = 2_000


_problem, _opened_problem = cached(build_problem), cached(opened_problem)


def source_table(source: Source, progress: Progress) -> Table:
    """All its rows, before any cleaning."""
    return _read(replace(source, cleaning=Cleaning()), progress)


@cached
def _read(source: Source, progress: Progress) -> Table:
    if isinstance(source, Generated):
        return datasets.generate(source, progress)
    from cycleswap_gui.engine.importing import build_table  # late: the lecture opens no file

    return build_table(source, progress)


def cleaned_table(w: Workspace, progress: Progress) -> Table:
    """With the user's rules and names, and before any leak fix."""
    table, (rules, left_out, names) = source_table(w.source, progress), astuple(w.source.cleaning)
    if not (rules or left_out or names):
        return table
    from cycleswap_gui.engine import cleaning  # late, as above

    target = w.roles.target * any(rule.column == w.roles.target for rule in rules)
    return cleaning.renamed(cleaning.filtered(table, rules, left_out, target, progress), names)


def _after(table: Table, fixes: tuple[Fix, ...], progress: Progress) -> Table:
    return reduce(lambda table, fix: fixed(table, fix, progress), fixes, table)


def planted(w: Workspace, hunt: Hunt, progress: Progress) -> Plant:
    table = _after(cleaned_table(w, progress), w.leakage.fixes, progress)
    return plant(table, replace(hunt, answer=None, fixes=(), rulings=()), progress)


def table_of(w: Workspace, progress: Progress) -> Table:
    """The table that every tab sees: after the cleaning and the leak fixes, and with whatever a hunt has planted."""
    if hunt := w.leakage.hunt:
        return _after(planted(w, hunt, progress).table, hunt.fixes, progress)
    return _after(cleaned_table(w, progress), w.leakage.fixes, progress)


def _as_opened(w: Workspace, progress: Progress) -> Problem:
    """It has only the roles that a split reads, and none that cleaning or a fix can change."""
    hunt, roles = w.leakage.hunt, w.roles
    table = planted(w, hunt, progress).table if hunt else source_table(w.source, progress)
    dropped = {fix.column for fix in w.leakage.all_fixes if fix.action == "drop"}
    more_texts = tuple(
        column.name
        for column in table.columns
        if column.name in roles.more_texts or (column.name in dropped and column.kind == "text")
    )
    for_split = Roles(
        roles.text,
        roles.target,
        group=roles.group,
        time=roles.time,
        task=roles.task,
        cut=roles.cut,
        more_texts=more_texts,
    )
    return _opened_problem(table, for_split, w.split.by == "time")


def problem_of(w: Workspace, progress: Progress) -> Problem:
    """The unit is only a word beside the numbers, so it is no part of the problem."""
    table, roles = table_of(w, progress), replace(w.roles, unit="")
    check_roles(table, roles)
    return _problem(table, roles, w.split.by == "time", _as_opened(w, progress))


def flaws(w: Workspace, progress: Progress) -> dict[str, str]:
    """The columns that a model has no use for, by name, each with the reason."""
    if isinstance(w.source, Generated):
        return {}
    from cycleswap_gui.engine.importing.roles import flaw_of  # late, as above

    found = {column.name: flaw_of(column, progress) for column in source_table(w.source, progress).columns}
    return {
        name: flaw for name, flaw in found.items() if flaw and name not in (w.roles.target, *w.roles.texts)
    }


def noun(w: Workspace) -> str:
    return catalog.card(w.source.dataset).noun if isinstance(w.source, Generated) else "rows"


def rule_text(removal: Removal, table: Table, roles: Roles) -> str:
    assert removal.rule
    name = removal.rule.column
    title = next((column.title for column in table.columns if column.name == name), name)
    return in_words(removal.rule, title, removal.kind, roles)


def removal_notes(table: Table, roles: Roles) -> list[str]:
    """What each rule removes, and what was left out row by row."""
    notes = []
    for each in table.removals:
        rows = wording.counted(len(each.rows), "row")
        if each.rule:
            blanks = f" ({each.blanks:,} blank)" * (each.blanks > 0 and each.rule.comparison != "filled")
            notes.append(
                f"A rule keeps only rows where {rule_text(each, table, roles)}. It removes {rows}{blanks}."
            )
        elif len(each.rows):
            notes.append(f"You left out {rows}.")
    return notes


def cleaning_caution(table: Table, roles: Roles) -> str:
    """Cleaning by the answer makes the test easier."""
    done = [each.rule for each in table.removals if len(each.rows)]
    if any(rule and rule.column == roles.target and rule.comparison != "filled" for rule in done):
        return (
            "A rule on the target removes test rows too, and cannot be applied to new rows. "
            "So the scores are true only for rows that meet the rule."
        )
    return "Leaving out rows that are hard to predict makes the scores look too good." * (None in done)


def caveats(problem: Problem, with_lines: bool = False) -> list[str]:
    """What every result on this problem must own up to: a sample, what is not in it, and how cells were read."""
    table, roles = problem.table, problem.roles
    drawn = len(table) + sum(len(each.rows) for each in table.removals)
    notes = [f"This is a sample of {drawn:,} of the {table.sampled_from:,} rows."] * bool(table.sampled_from)
    if table.skipped:
        notes.append(f"{wording.counted(len(table.skipped), 'row')} of the file could not be read.")
        if with_lines:
            notes += [f"Row {each.line}: {each.reason}" for each in table.skipped[:20]]
    notes += [*removal_notes(table, roles), *filter(None, [cleaning_caution(table, roles)])]
    notes += [
        f"{wording.counted(len(rows), 'row is', 'rows are')} left out because {why}."
        for why, rows in problem.left_out
    ]
    if problem.classes and list_separator(problem.target):
        notes.append(" ".join(about_lists(problem.target)))
    notes += [table[name].note for name in (roles.target, *roles.texts, *roles.others) if table[name].note]
    for column in (table[name] for name in roles.others):
        if column.values.dtype == object and (levels := len(coded(column)[0])) > limits.LEVELS:
            notes.append(
                f"“{column.title}” has {levels:,} values. "
                f"The models treat all but the {limits.LEVELS} most common as one value."
            )
        if column.unread:
            cells = wording.counted(len(column.unread), "cell")
            notes.append(f"{cells} of “{column.title}” could not be read, and count as missing.")
    return notes


def target_groups(problem: Problem, rows: Indices, unit: str = "") -> list[tuple[str, Indices]]:
    """The rows by class, or by fifth of the target (by value, if it has few)."""
    y = problem.y[rows]
    if problem.classes:
        return [(problem.classes[index], group) for index, group in rows_by(y, rows).items()]
    return by_fifth(problem.y, rows, lambda value: wording.amount(value, unit))


def by_fifth(values: Floats, rows: Indices, show: Callable[[float], str]) -> list[tuple[str, Indices]]:
    """The rows in five groups of about one size, or by value if there are few. Each is named by its range."""
    own = pd.Series(values[rows])
    fifths = own if own.nunique() <= 6 else np.searchsorted(own.quantile([0.2, 0.4, 0.6, 0.8]), own)
    groups = []
    for group in rows_by(np.asarray(fifths), rows).values():
        low, high = show(values[group].min()), show(values[group].max())
        groups.append((low if low == high else f"{low} to {high}", group))
    return groups


def column_groups(column: Column, rows: Indices, most: int = 8) -> list[tuple[str, Indices]]:
    """The rows by the column's commonest values, in the column's own order."""
    levels, codes = coded(column)
    groups = rows_by(codes[rows], rows)
    kept = sorted(groups, key=lambda code: -len(groups[code]))[:most]
    return [(levels[code], groups[code]) for code in sorted(kept)]


def has_few_values(column: Column, most: int = 8) -> bool:
    return column.kind in ("category", "number") and 2 <= len(coded(column)[0]) <= most


def target_text(w: Workspace, problem: Problem, row: int) -> str:
    target = problem.target
    value = target.values[row]
    if problem.classes or np.isnan(value):
        return f"{target.title}: {w.roles.class_name(target.show(value)) or 'missing'}"
    return f"{target.title}: {wording.amount(value, w.roles.unit)}"


def usual_measure(w: Workspace, problem: Problem) -> str:
    """With a rare class, accuracy rewards never predicting it. So a tuned workspace uses F1, if each class can have one."""
    if w.tuned and problem.has_rare_class and problem.class_sizes.min() >= limits.FEWEST_ROWS:
        return "f1"
    return next(iter(MEASURES[w.roles.task]))
