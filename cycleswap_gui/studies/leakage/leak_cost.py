"""What a finding costs one of the student's own models: its score as tested, in real use, and after the fix."""

from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as with_fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.engine.leakage.fixes import copied, with_column
from cycleswap_gui.engine.leakage.screening import others_mean
from cycleswap_gui.engine.models.fitting import Evaluation, evaluate
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, marks
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.leak_edits import with_fix
from cycleswap_gui.workspace import Workspace


@dataclass(frozen=True)
class LeakCost:
    model: str
    tested: float
    fixed: float
    how: str
    """What the bars mean here."""
    leaks_still: bool
    """Another finding marks the same model."""
    other_rows: bool
    """The fix changes the test rows."""
    real: float | None = None
    left_one_out: float | None = None


def _model_for(w: Workspace, finding: Finding, progress: Progress) -> Scored | None:
    """Of Compare's models that the finding affects: the selected one, or else the best.

    A model of the archived text has a leak of its own, so it comes last.
    """
    metric = fits.metric_of(w)

    def rank(model: Scored) -> tuple[bool, bool, float]:
        merit = metric.merit(model.scores[metric.key])
        return model.index == w.looking.model, not model.recipe.archived, merit

    models = comparison.compare(w, progress).models
    return max((m for m in models if marks.concerns(w, finding, m.recipe)), key=rank, default=None)


@cached
def _score_on(tested: Evaluation, clean: Problem, metric: Metric, progress: Progress) -> float:
    return tested.on(clean.inputs, progress).score(metric)


def _averaged(problem: Problem, column: Column) -> Floats:
    """What a column of group means is the mean of."""
    rows = problem.rows[~column.missing()[problem.rows]]
    return min(problem.averageable(), key=lambda y: float(np.mean((y[rows] - column.values[rows]) ** 2)))


def _learned_means(y: Floats, groups: Indices, train: Indices) -> Floats:
    sums, sizes = (np.bincount(groups[train], each, groups.max() + 1) for each in (y[train], None))
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), y[train].mean())[groups]


@cached
def _without_column(
    tested: Evaluation, plan: Plan, finding: Finding, metric: Metric, progress: Progress
) -> tuple[float, float | None]:
    """The score in real use and, for a column of group means, the score with each row left out of its mean."""
    problem, groups = tested.problem, finding.groups
    column = problem.table[finding.column]

    def given(values: NDArray[Any]) -> Problem:
        return with_fields(problem, table=with_column(problem.table, with_fields(column, values=values)))

    if groups is None:
        blank = np.full_like(column.values, {"number": np.nan, "date": "NaT"}.get(column.kind, ""))
        return tested.on(given(blank).inputs, progress).score(metric), None
    y, values = _averaged(problem, column), column.values.copy()
    learned = [given(_learned_means(y, groups, fold.train)).inputs for fold in tested.folds]
    values[problem.rows] = others_mean(groups[problem.rows], y[problem.rows, None], 1e-9)[:, 0]
    fair = evaluate(given(values), plan, tested.folds, progress)
    return tested.on(learned, progress).score(metric), fair.score(metric)


@cached
def _without_copies(tested: Evaluation, plan: Plan, groups: Indices, progress: Progress) -> Evaluation:
    unseen = [Fold(train[~np.isin(groups[train], groups[test])], test) for train, test in tested.folds]
    if not all(len(fold.train) for fold in unseen):
        raise UserError("Every training row is a copy of a test row.")
    return evaluate(tested.problem, plan, unseen, progress)


def price(w: Workspace, finding: Finding, progress: Progress) -> LeakCost | None:
    """None if it has no fix, or affects no model. Raises UserError if the model cannot be fitted after the fix.

    Real use follows from what the fix changes: the split, the columns, the rows, or else the cells.
    """
    model = _model_for(w, finding, progress) if finding.fix else None
    if model is None:
        return None
    clean, metric, plan = with_fix(w, finding), fits.metric_of(w), fits.plan_of(w, model.recipe)
    tested, fixed = model.evaluation, fits.tested(clean, model.recipe, progress)
    before, after = tested.problem.table, fixed.problem.table
    real = left_one_out = None
    other_rows = clean.split != w.split or len(after) < len(before)
    if len(after.columns) < len(before.columns):
        real, left_one_out = _without_column(tested, plan, finding, metric, progress)
        how = "In real use, a group's mean comes from the training rows."
        how = "In real use the column is empty." if finding.groups is None else how
    elif other_rows:
        how = "The fix also changes the test rows, so its score can be better or worse by luck alone."
        if finding.fix and finding.fix.action == "deduplicate":
            with suppress(UserError):  # too few rows are left, and the other two bars still tell the cost
                real = _without_copies(tested, plan, copied(before, finding.fix, progress), progress).score(
                    metric
                )
                how = f"In real use no test row has a copy among the training rows. {how}"
    else:
        real = _score_on(tested, fixed.problem, metric, progress)
        how = "The middle bar tests the same model on the fixed texts."
    still = any(each not in (finding.summary, marks.ARCHIVED) for each in marks.reasons(w, model.recipe))
    scores = model.scores[metric.key], fixed.score(metric)
    return LeakCost(model.recipe.name, *scores, how, still, other_rows, real, left_one_out)
