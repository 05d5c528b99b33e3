"""Clean: where every row of the file goes, what a new rule would remove, and which rules are suggested."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from cycleswap_gui.engine.language.searching import folded
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, Removal, Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Action, Bar, Bars, Figure, Grid, Lazy, Panel, Tone, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import cleaning, grids, suggestions
from cycleswap_gui.workspace import Imported, Workspace
from cycleswap_gui.workspace.cleaning import is_complete, with_left_out

Entry = tuple[int, str, str]
"""A row's number in the file, why it is listed, and what it holds."""
PUT_BACK = "Put back"


@dataclass(frozen=True, eq=False)
class Step:
    label: str
    entries: Sequence[Entry]
    removes: bool = True
    by_hand: bool = False


@dataclass(frozen=True, eq=False)
class CleanPanel(Panel):
    rule_fits: bool = False
    """Can the rule that is being written be added?"""


def _entries(
    w: Workspace, table: Table, rows: Indices, why: Callable[[int], str], of: str = ""
) -> Lazy[Entry]:
    lines = table.row_numbers
    text = next((c for c in table.columns if c.name == (of or w.roles.text)), table.columns[0])
    return Lazy(rows, lambda row: (int(lines[row]), why(row), text.show(text.values[row])))


def _removed(w: Workspace, source: Table, removal: Removal, number: int) -> Step:
    """The rows are the source's."""
    column = source[removal.rule.column if removal.rule else w.roles.target]
    title = dict(w.source.cleaning.names).get(column.name, column.title)
    cause = f"Rule {number}" if removal.rule else "Left out by you"

    def why(row: int) -> str:
        return (
            cause
            if column.kind == "text"
            else f"{cause}: “{title}” is {grids.cell(column, row, w.roles) or 'blank'}"
        )

    entries = _entries(w, source, removal.rows, why, column.name * (column.kind == "text"))
    return Step(f"Removed by rule {number}" if removal.rule else cause, entries, by_hand=not removal.rule)


def _unread(table: Table, column: Column, removes: bool) -> Step:
    why, lines = f"“{column.title}” could not be read as a {column.kind}", table.row_numbers
    return Step(why, Lazy(column.unread, lambda cell: (int(lines[cell[0]]), why, cell[1])), removes)


def steps(w: Workspace, problem: Problem, progress: Progress) -> list[Step]:
    """Each reason for which rows are not used, in order; then the cells of the other columns that were not read."""
    source, cleaned, table = (
        tables.source_table(w.source, progress),
        tables.cleaned_table(w, progress),
        problem.table,
    )
    found = [Step("Could not be read", [(each.line, each.reason, each.text) for each in table.skipped])]
    found += [_removed(w, source, each, number) for number, each in enumerate(table.removals, 1)]
    if len(table) < len(cleaned):
        gone = np.flatnonzero(~np.isin(cleaned.row_numbers, table.row_numbers))
        found.append(
            Step("Removed by a leak fix", _entries(w, cleaned, gone, lambda _: "Removed by a leak fix"))
        )
    found.append(_unread(table, problem.target, True))
    for why, rows in problem.left_out[bool(problem.target.unread) :]:
        label = wording.capital(why)
        found.append(Step(label, _entries(w, table, rows, dict.fromkeys(rows.tolist(), label).__getitem__)))
    found += [_unread(table, table[name], False) for name in w.roles.others]
    return [step for step in found if step.entries]


def listed(steps: Sequence[Step], title: str) -> Grid:
    starts = list(accumulate((len(step.entries) for step in steps), initial=0))
    links = any(step.by_hand for step in steps)

    def entry(index: int) -> tuple[Entry, bool]:
        place = bisect(starts, index) - 1
        return steps[place].entries[index - starts[place]], steps[place].by_hand

    def row(index: int) -> tuple[str, ...]:
        (line, why, holds), by_hand = entry(index)
        return (str(line), wording.capital(why), holds, *[PUT_BACK * by_hand] * links)

    def action(index: int) -> Action | None:
        (line, _, _), by_hand = entry(index)
        return Action(PUT_BACK, lambda w: with_left_out(w, [line], False)) if by_hand else None

    every, headers = range(starts[-1]), (*trs("row", "why", "what_it_holds"), *[""] * links)
    actions = Lazy(every, action) if links else ()
    return Grid(title, headers, Lazy(every, row), frozenset({0}), wide=2, actions=actions, id="left_out")


def _used(w: Workspace, problem: Problem, progress: Progress) -> list[tuple[str, int]]:
    if w.split.folds > 1:
        return [(f"Used, in {w.split.folds} folds", len(problem.rows))]
    from cycleswap_gui.studies import fits  # late: the file's preview needs no learner

    train, test = map(len, fits.folds(w, progress)[0])
    between = len(problem.rows) - train - test
    return [
        *[("Not used, to keep the two sides apart", between)] * (between > 0),
        ("Training rows", train),
        ("Test rows", test),
    ]


def _panel(w: Workspace, progress: Progress, trying: bool) -> CleanPanel:
    """When `trying`, the last rule is not added yet."""
    problem, noun = tables.problem_of(w, progress), tables.noun(w)
    found, used, table = steps(w, problem, progress), len(problem.rows), problem.table
    total = used + sum(len(step.entries) for step in found if step.removes)
    headline = f"The models use {used:,} of the {total:,} {noun}."
    if used == total:
        headline = f"Nothing was left out: the models use all {total:,} {noun}."
    chosen = [step for step in found if step.label == w.looking.data.step]
    if trying:
        number = len(w.source.cleaning.rules)
        removal = table.removals[number - 1]
        chosen = [_removed(w, tables.source_table(w.source, progress), removal, number)]
        blanks = f", {removal.blanks:,} of them blank there" * (removal.blanks > 0)
        headline = (
            f"Keeping only {noun} where {tables.rule_text(removal, table, w.roles)} would remove "
            f"{len(removal.rows):,}{blanks}. The models would use {used:,}."
        )

    def bar(label: str, count: int, tone: Tone, key: str) -> Bar:
        return Bar(label, count, wording.whole(count), tone, key=key)

    bars = [
        bar(
            step.label,
            len(step.entries),
            "accent" if chosen and step.label == chosen[0].label else "baseline",
            step.label,
        )
        for step in found
        if step.removes
    ]
    bars += [bar(label, count, "honest", "") for label, count in _used(w, problem, progress)]
    chart = Bars(f"How the {total:,} {noun} are used", noun, tuple(bars), id="steps")
    title = "Rows that it would remove" if trying else chosen[0].label if chosen else "Rows that are left out"
    grid = listed(chosen or found, title)
    notes = [
        tables.cleaning_caution(table, w.roles),
        "Each row stays a training row or a test row." * any(len(each.rows) for each in table.removals),
        f"This is a sample of the file's {table.sampled_from:,} rows." * bool(table.sampled_from),
        "Your file is never changed." * isinstance(w.source, Imported),
    ]
    figures: list[tuple[Figure, ...]] = [(chart,)]
    if not trying and (suggested := suggestions.suggestions(table, w.roles, progress)):
        figures.append((suggestions.as_grid(suggested),))
    if grid.rows:
        figures.append((grid,))
    return CleanPanel(headline, tuple(figures), " ".join(filter(None, notes)), rule_fits=trying)


def study(w: Workspace, progress: Progress) -> CleanPanel:
    rule = w.looking.data.rule
    try:
        tables.problem_of(w, progress)
    except UserError as error:
        suggested = suggestions.suggestions(tables.table_of(w, progress), w.roles, progress)
        if not is_complete(rule) and suggested:  # one of them may make a model possible
            return CleanPanel(error.problem, ((suggestions.as_grid(suggested),),), error.remedy)
    if not is_complete(rule):
        for column in tables.source_table(w.source, progress).columns:
            if column.name == rule.column and column.kind == "text":
                folded(column, progress)  # while the user thinks of a word
        return _panel(w, progress, False)
    try:
        if rule in w.source.cleaning.rules:
            raise UserError("This rule is already in the list.")
        return _panel(cleaning.with_checked_rule(w, rule, progress), progress, True)
    except UserError as error:
        return replace(_panel(w, progress, False), warning=str(error))
