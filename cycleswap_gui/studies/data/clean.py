"""Data > Clean: where every row of the file goes, what a new rule would remove, and which rules are suggested."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cycleswap_gui.engine.language.searching import folded
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Figure, Panel, Tone, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import cleaning, suggestions, unused_rows
from cycleswap_gui.studies.data.unused_rows import Reason
from cycleswap_gui.workspace import Imported, Workspace
from cycleswap_gui.workspace.cleaning import is_complete


@dataclass(frozen=True, eq=False)
class CleanPanel(Panel):
    """Clean's figures, and what the view needs to enable "Add the rule"."""

    rule_fits: bool = False
    """Whether the rule that is being written can be added."""


def study(w: Workspace, progress: Progress) -> CleanPanel:
    """Show how the file's rows are used. While a new rule is being written, show what it would remove."""
    rule = w.looking.data.rule
    if is_complete(rule):
        try:
            if rule in w.source.cleaning.rules:
                raise UserError("This rule is already in the list.")
            return _trying_last_rule(cleaning.with_checked_rule(w, rule, progress), progress)
        except UserError as error:
            return replace(_as_it_is(w, progress), warning=str(error))

    try:
        tables.problem_of(w, progress)
    except UserError as error:
        suggested = suggestions.suggestions(tables.table_of(w, progress), w.roles, progress)
        if not suggested:
            raise
        # One of the suggestions may make a model possible, so they are shown in place of the error alone.
        return CleanPanel(error.problem, ((suggestions.as_grid(suggested),),), error.remedy)
    for column in tables.source_table(w.source, progress).columns:
        if column.name == rule.column and column.kind == "text":
            folded(column, progress)  # this prepares the search while the user thinks of a word
    return _as_it_is(w, progress)


def _as_it_is(w: Workspace, progress: Progress) -> CleanPanel:
    """Return the panel for the present cleaning: the chart, any suggestions, and the rows of the selected bar."""
    problem = tables.problem_of(w, progress)
    reasons = unused_rows.reasons(w, problem, progress)
    used = len(problem.rows)
    total = _total_rows(problem, reasons)
    if used == total:
        headline = f"Nothing was left out: the models use all {total:,} {tables.noun(w)}."
    else:
        headline = f"The models use {used:,} of the {total:,} {tables.noun(w)}."

    selected = [reason for reason in reasons if reason.label == w.looking.data.step]
    if selected:
        grid = unused_rows.as_grid(selected, selected[0].label)
    else:
        grid = unused_rows.as_grid(reasons, "Rows that are left out")
    figures: list[tuple[Figure, ...]] = [(_chart(w, problem, reasons, w.looking.data.step, progress),)]
    if suggested := suggestions.suggestions(problem.table, w.roles, progress):
        figures.append((suggestions.as_grid(suggested),))
    if grid.rows:
        figures.append((grid,))
    return CleanPanel(headline, tuple(figures), _note(w, problem.table), hint=_hint(w))


def _trying_last_rule(w: Workspace, progress: Progress) -> CleanPanel:
    """Return the panel for a workspace whose last rule is only being tried: the chart, and the rows it would remove."""
    problem = tables.problem_of(w, progress)
    number = len(w.source.cleaning.rules)
    removal = problem.table.removals[number - 1]
    keeping = f"Keeping only {tables.noun(w)} where {tables.rule_text(removal, problem.table, w.roles)}"
    removed = len(removal.rows)
    if removal.blanks:
        effect = f"{keeping} would remove {removed:,}, {removal.blanks:,} of them blank there."
    else:
        effect = f"{keeping} would remove {removed:,}."
    headline = f"{effect} The models would use {len(problem.rows):,}."

    reason = unused_rows.removed_by_cleaning(w, tables.source_table(w.source, progress), removal, number)
    chart = _chart(w, problem, unused_rows.reasons(w, problem, progress), reason.label, progress)
    figures: list[tuple[Figure, ...]] = [(chart,)]
    if reason.rows:
        figures.append((unused_rows.as_grid([reason], "Rows that it would remove"),))
    return CleanPanel(headline, tuple(figures), _note(w, problem.table), hint=_hint(w), rule_fits=True)


def _total_rows(problem: Problem, reasons: Sequence[Reason]) -> int:
    """Return how many rows there were: those that the models use, and those that the `reasons` removed."""
    return len(problem.rows) + sum(len(reason.rows) for reason in reasons if reason.removes)


def _chart(
    w: Workspace, problem: Problem, reasons: Sequence[Reason], selected: str, progress: Progress
) -> Bars:
    """Draw a bar for each reason that removes rows, and for each use of the rest. `selected` is a reason's label."""
    bars = []
    for reason in reasons:
        if reason.removes:
            count = len(reason.rows)
            tone: Tone = "accent" if reason.label == selected else "baseline"
            bars.append(Bar(reason.label, count, wording.whole(count), tone, key=reason.label))
    for label, count in _uses(w, problem, progress).items():
        bars.append(Bar(label, count, wording.whole(count), "honest", key=""))
    noun = tables.noun(w)
    return Bars(f"How the {_total_rows(problem, reasons):,} {noun} are used", noun, tuple(bars), id="steps")


def _uses(w: Workspace, problem: Problem, progress: Progress) -> dict[str, int]:
    """Return how many of the usable rows the split puts to each use, under that use's label."""
    if w.split.folds > 1:
        return {f"Used, in {w.split.folds} folds": len(problem.rows)}
    from cycleswap_gui.studies import fits  # late: it loads scikit-learn's learners

    train, test = fits.folds(w, progress)[0]
    uses = {}
    on_neither_side = len(problem.rows) - len(train) - len(test)
    if on_neither_side > 0:
        uses["Not used, to keep the two sides apart"] = on_neither_side
    return uses | {"Training rows": len(train), "Test rows": len(test)}


def _note(w: Workspace, table: Table) -> str:
    """Return the sentences below the figures, on what the cleaning does and does not change."""
    sentences = []
    if caution := tables.cleaning_caution(table, w.roles):
        sentences.append(caution)
    if any(len(removal.rows) for removal in table.removals):
        sentences.append("Each row stays a training row or a test row.")
    if table.sampled_from:
        sentences.append(f"This is a sample of the file's {table.sampled_from:,} rows.")
    return " ".join(sentences)


def _hint(w: Workspace) -> str:
    """Return what follows the note on screen, and is not printed."""
    return "Your file is never changed." if isinstance(w.source, Imported) else ""
