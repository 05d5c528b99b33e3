"""The table and the problem behind a workspace, and what must be said about them. It loads no learner.

A table is made in layers, each of them cached: the source's cells, the user's cleaning, the leak fixes, and
whatever a leak hunt has planted.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from msgspec.structs import replace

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
"""A scatter plot of more rows shows a sample."""
MOST_SKIPPED_ROWS_LISTED = 20
MOST_VALUES_AS_GROUPS = 6
"""A number with so few values, such as a rating, is grouped by value and not in fifths."""

_problem = cached(build_problem)
_opened_problem = cached(opened_problem)


def source_table(source: Source, progress: Progress) -> Table:
    """Return all the source's rows, before any cleaning."""
    return _read(replace(source, cleaning=Cleaning()), progress)


@cached
def _read(source: Source, progress: Progress) -> Table:
    """Generate a built-in data set, or make a table of an opened file's cells."""
    if isinstance(source, Generated):
        return datasets.generate(source, progress)
    from cycleswap_gui.engine.importing import build_table  # imported late, since the lecture opens no file

    return build_table(source, progress)


def cleaned_table(w: Workspace, progress: Progress) -> Table:
    """Return the table after the user's rules, left-out rows and new names, and before any leak fix."""
    table = source_table(w.source, progress)
    wanted = w.source.cleaning
    if wanted == Cleaning():
        return table
    from cycleswap_gui.engine import cleaning  # imported late, since the lecture needs no cleaning

    # The target is part of the cache's key only if a rule reads it, so that choosing another keeps the table.
    has_rule_on_target = any(rule.column == w.roles.target for rule in wanted.rules)
    target = w.roles.target if has_rule_on_target else ""
    kept = cleaning.filtered(table, wanted.rules, wanted.left_out, target, progress)
    return cleaning.renamed(kept, wanted.names)


def _with_fixes(table: Table, fixes: tuple[Fix, ...], progress: Progress) -> Table:
    """Apply the leak fixes in order."""
    for fix in fixes:
        table = fixed(table, fix, progress)
    return table


def planted(w: Workspace, hunt: Hunt, progress: Progress) -> Plant:
    """Return what the hunt adds to the table. The student's answers and fixes during the hunt do not change it."""
    table = _with_fixes(cleaned_table(w, progress), w.leakage.fixes, progress)
    return plant(table, replace(hunt, answer=None, fixes=(), rulings=()), progress)


def table_of(w: Workspace, progress: Progress) -> Table:
    """Return the table that every tab sees: cleaned, with the leak fixes, and with whatever a hunt has planted."""
    if hunt := w.leakage.hunt:
        return _with_fixes(planted(w, hunt, progress).table, hunt.fixes, progress)
    return _with_fixes(cleaned_table(w, progress), w.leakage.fixes, progress)


def _as_opened(w: Workspace, progress: Progress) -> Problem:
    """Return the same task on the table as it was opened, where the split gives each row its side.

    It has only the roles that a split reads, and nothing that cleaning or a fix can change. So the scores before and
    after a change are for the same test rows. A text column that a fix has dropped still counts here, because copies
    are found in the texts. A hunt is a table of its own.
    """
    hunt = w.leakage.hunt
    table = planted(w, hunt, progress).table if hunt else source_table(w.source, progress)
    roles = w.roles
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
    """Return the prediction task: the table, its roles, the target and the usable rows. Raise if the roles do not fit."""
    table = table_of(w, progress)
    roles = replace(
        w.roles, unit=""
    )  # the unit is only a word beside the numbers, so changing it fits nothing again
    check_roles(table, roles)
    return _problem(table, roles, w.split.by == "time", _as_opened(w, progress))


def flaws(w: Workspace, progress: Progress) -> dict[str, str]:
    """Return the reason why a model has no use for a column, by the name of each such column."""
    if isinstance(w.source, Generated):
        return {}
    from cycleswap_gui.engine.importing.roles import flaw_of  # imported late, as in `_read`

    reasons = {}
    for column in source_table(w.source, progress).columns:
        flaw = flaw_of(column, progress)
        if flaw and column.name not in (w.roles.target, *w.roles.texts):
            reasons[column.name] = flaw
    return reasons


def noun(w: Workspace) -> str:
    """Return what the rows are called, such as "listings"."""
    return catalog.card(w.source.dataset).noun if isinstance(w.source, Generated) else "rows"


def rule_text(removal: Removal, table: Table, roles: Roles) -> str:
    """Return the rule that removed some rows, in words."""
    assert removal.rule
    name = removal.rule.column
    title = next((column.title for column in table.columns if column.name == name), name)
    return in_words(removal.rule, title, removal.kind, roles)


def removal_notes(table: Table, roles: Roles) -> list[str]:
    """Return a note on what each rule removes, and on the rows that were left out one by one."""
    notes = []
    for removal in table.removals:
        rows = wording.counted(len(removal.rows), "row")
        if removal.rule:
            rule = f"A rule keeps only rows where {rule_text(removal, table, roles)}."
            if removal.blanks and removal.rule.comparison != "filled":
                notes.append(f"{rule} It removes {rows} ({removal.blanks:,} blank).")
            else:
                notes.append(f"{rule} It removes {rows}.")
        elif len(removal.rows):
            notes.append(f"You left out {rows}.")
    return notes


def cleaning_caution(table: Table, roles: Roles) -> str:
    """Return a warning if the cleaning can make the test easier: by a rule on the target, or by rows left out by hand."""
    removals = [removal for removal in table.removals if len(removal.rows)]
    rules = [removal.rule for removal in removals if removal.rule]
    if any(rule.column == roles.target and rule.comparison != "filled" for rule in rules):
        return (
            "A rule on the target removes test rows too, and cannot be applied to new rows. "
            "So the scores are true only for rows that meet the rule."
        )
    if any(removal.rule is None for removal in removals):
        return "Leaving out rows that are hard to predict makes the scores look too good."
    return ""


def missing_rows_notes(problem: Problem, with_lines: bool = False) -> list[str]:
    """Return which of the file's rows the problem lacks, and why. `with_lines` lists those that could not be read."""
    table = problem.table
    roles = problem.roles
    notes = []
    if table.sampled_from:
        drawn = len(table) + sum(len(removal.rows) for removal in table.removals)
        notes.append(f"This is a sample of {drawn:,} of the {table.sampled_from:,} rows.")
    if table.skipped:
        notes.append(f"{wording.counted(len(table.skipped), 'row')} of the file could not be read.")
        if with_lines:
            notes += [f"Row {row.line}: {row.reason}" for row in table.skipped[:MOST_SKIPPED_ROWS_LISTED]]
    notes += removal_notes(table, roles)
    if caution := cleaning_caution(table, roles):
        notes.append(caution)
    for why, rows in problem.left_out:
        notes.append(f"{wording.counted(len(rows), 'row is', 'rows are')} left out because {why}.")
    return notes


def _column_notes(problem: Problem) -> list[str]:
    """Return how the cells of the columns in use were read, where a reader might expect something else."""
    table = problem.table
    roles = problem.roles
    notes = []
    if problem.classes and list_separator(problem.target):
        notes.append(" ".join(about_lists(problem.target)))
    notes += [table[name].note for name in (roles.target, *roles.texts, *roles.others) if table[name].note]
    for name in roles.others:
        column = table[name]
        if column.values.dtype == object:
            levels, _ = coded(column)
            if len(levels) > limits.LEVELS:
                notes.append(
                    f"“{column.title}” has {len(levels):,} values. "
                    f"The models treat all but the {limits.LEVELS} most common as one value."
                )
        if column.unread:
            cells = wording.counted(len(column.unread), "cell")
            notes.append(f"{cells} of “{column.title}” could not be read, and count as missing.")
    return notes


def caveats(problem: Problem, with_lines: bool = False) -> list[str]:
    """Return what every result on this problem must say: which rows are missing, and how the cells were read."""
    return [*missing_rows_notes(problem, with_lines), *_column_notes(problem)]


def target_groups(problem: Problem, rows: Indices, unit: str = "") -> list[tuple[str, Indices]]:
    """Return the rows in named groups: by class, or by fifth of the target."""
    if problem.classes:
        return [(problem.classes[index], group) for index, group in rows_by(problem.y[rows], rows).items()]
    return by_fifth(problem.y, rows, lambda value: wording.amount(value, unit))


def by_fifth(values: Floats, rows: Indices, show: Callable[[float], str]) -> list[tuple[str, Indices]]:
    """Return the rows in five groups of about one size, or by value if there are few values.

    `values` has an entry for every row of the table. Each group is named by its range, which `show` writes.
    """
    of_rows = pd.Series(values[rows])
    if of_rows.nunique() <= MOST_VALUES_AS_GROUPS:
        keys = of_rows.to_numpy()
    else:
        keys = np.searchsorted(of_rows.quantile([0.2, 0.4, 0.6, 0.8]), of_rows)
    groups = []
    for group in rows_by(keys, rows).values():
        low, high = show(values[group].min()), show(values[group].max())
        groups.append((low if low == high else f"{low} to {high}", group))
    return groups


def column_groups(column: Column, rows: Indices, most: int = 8) -> list[tuple[str, Indices]]:
    """Return the rows in a group for each of the column's most common values, in the column's own order."""
    levels, codes = coded(column)
    groups = rows_by(codes[rows], rows)
    largest = sorted(groups, key=lambda code: -len(groups[code]))[:most]
    return [(levels[code], groups[code]) for code in sorted(largest)]


def has_few_values(column: Column, most: int = 8) -> bool:
    """Return whether the column can divide the rows into a few groups."""
    if column.kind not in ("category", "number"):
        return False
    levels, _ = coded(column)
    return 2 <= len(levels) <= most


def target_text(w: Workspace, problem: Problem, row: int) -> str:
    """Return one row's target for a caption, such as "price: $120"."""
    target = problem.target
    value = target.values[row]
    if problem.classes or np.isnan(value):
        return f"{target.title}: {w.roles.class_name(target.show(value)) or 'missing'}"
    return f"{target.title}: {wording.amount(value, w.roles.unit)}"


def usual_measure(w: Workspace, problem: Problem) -> str:
    """Return the key of the metric to use until the user chooses one: RMSE, accuracy or F1.

    With a rare class, accuracy rewards never predicting it. So a tuned workspace then uses F1, if each class has
    enough rows for one.
    """
    if w.tuned and problem.has_rare_class and problem.class_sizes.min() >= limits.FEWEST_ROWS:
        return "f1"
    return next(iter(MEASURES[w.roles.task]))
