"""A finding's chart: one model's score in the test, in real use, and after the fix."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.quick_fits import leave_one_out
from cycleswap_gui.engine.models.fitting import Evaluation, evaluate
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.panel import Bars, Evidence, Tone, tr, wording
from cycleswap_gui.panel.labels import Name
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, leak_labels, tables
from cycleswap_gui.studies.detection import findings
from cycleswap_gui.studies.detection.findings import Finding
from cycleswap_gui.studies.detection.leak_edits import with_fix
from cycleswap_gui.workspace import Recipe, Workspace

BLANKS = {"number": np.nan, "date": "NaT"}
"""What an empty cell holds, by the kind of its column. In any other kind it is ""."""


class RealUse(NamedTuple):
    """What a model that learned with the finding scores without it. NaN where that has no meaning."""

    how: str
    """The sentence that says what real use is for this finding."""
    score: float = math.nan
    left_one_out: float = math.nan
    """For a column of group means: the score if each row is left out of its own mean."""


def _with_values(problem: Problem, column: Column, values: NDArray[Any]) -> Problem:
    """Return the problem with other values in one column."""
    return replace(problem, table=problem.table.with_column(replace(column, values=values)))


@cached
def _on_fixed_texts(tested: Evaluation, fixed: Problem, metric: Metric, progress: Progress) -> RealUse:
    """Score the model that learned from the leaking texts on the fixed ones."""
    score = tested.on(fixed.inputs, progress).score(metric)
    return RealUse("The middle bar tests the same model on the fixed texts.", score)


@cached
def _on_an_empty_column(tested: Evaluation, name: str, metric: Metric, progress: Progress) -> RealUse:
    """Score the model that learned with this column when the column is blank in every row."""
    column = tested.problem.table[name]
    empty = _with_values(tested.problem, column, np.full_like(column.values, BLANKS.get(column.kind, "")))
    return RealUse("In real use the column is empty.", tested.on(empty.inputs, progress).score(metric))


def _training_means(y: Floats, groups: Indices, train: Indices) -> Floats:
    """Return for every row the mean of its group's training rows. A new group gets the overall mean."""
    means = pd.Series(y[train]).groupby(groups[train]).mean()
    return means.reindex(groups, fill_value=y[train].mean()).to_numpy()


@cached
def _on_training_means(
    tested: Evaluation, plan: Plan, candidate: Candidate, metric: Metric, progress: Progress
) -> RealUse:
    """Score a model that learned from a column of group means that include the row itself.

    In real use, it gets the means of the training rows. A second model learns from leave-one-out means instead.
    """
    problem = tested.problem
    groups = candidate.sets
    assert groups is not None
    column = problem.table[candidate.column]
    filled = problem.rows[~column.missing()[problem.rows]]
    # The column averages the target's number or one of its classes: whichever it is closest to.
    averaged = min(problem.averageable(), key=lambda y: float(np.mean((y - column.values)[filled] ** 2)))

    inputs_by_fold = [
        _with_values(problem, column, _training_means(averaged, groups, fold.train)).inputs
        for fold in tested.folds
    ]
    in_real_use = tested.on(inputs_by_fold, progress)

    # The tiny prior matters only to a group of one row, which gets the overall mean.
    means_of_others = column.values.copy()
    means_of_others[problem.rows] = leave_one_out(groups[problem.rows], averaged[problem.rows, None], 1e-9)[
        :, 0
    ]
    left_one_out = evaluate(_with_values(problem, column, means_of_others), plan, tested.folds, progress)
    how = "In real use, a group's mean comes from the training rows."
    return RealUse(how, in_real_use.score(metric), left_one_out.score(metric))


def _real_use(w: Workspace, candidate: Candidate, recipe: Recipe, progress: Progress) -> RealUse:
    """Score the model as it was tested, but without the finding. The kind of fix says what that means."""
    tested = fits.tested(w, recipe, progress)
    metric = fits.metric_of(w)
    if candidate.fix is None:
        return RealUse("")
    if candidate.fix.action in ("split", "skip_blank"):
        return RealUse(
            "The fix also changes the test rows, so its score can be better or worse by luck alone."
        )
    if candidate.fix.action != "drop":
        return _on_fixed_texts(tested, tables.problem_of(with_fix(w, candidate), progress), metric, progress)
    if candidate.sets is None:
        return _on_an_empty_column(tested, candidate.column, metric, progress)
    return _on_training_means(tested, fits.plan_of(w, recipe), candidate, metric, progress)


def _labels(finding: Finding, is_leak: bool) -> tuple[str, str, str]:
    """Return the bars' labels: for the score with the finding, in real use, and without it."""
    candidate = finding.candidate
    if finding.is_handled:
        return tr("with_a_plain_split"), "", tr("with_your_split")
    if candidate.fix is None:
        return tr("as_tested"), "", tr("with_no_text")
    if candidate.fix.action in ("split", "skip_blank"):
        return tr("as_tested"), "", Name("after_the_fix", tr("fixed_on_other_rows"))
    if candidate.kind == "proxy":
        return tr("as_tested"), tr("words_masked"), tr("after_the_fix")
    return tr("as_tested"), tr("in_real_use" if is_leak else "if_unknown_in_use"), tr("after_the_fix")


def chart(w: Workspace, finding: Finding, progress: Progress) -> tuple[Bars | None, str]:
    """Return the bars, and what they mean. There are none if no model has a score without the finding."""
    candidate = finding.candidate
    recipe = finding.recipe
    if recipe is None or math.isnan(finding.without_it):
        return None, ""
    real_use = _real_use(w, candidate, recipe, progress)
    is_leak = findings.verdict(w, finding) == "leak"
    has_another_leak = any(leak is not candidate for leak in leak_labels.leaks_in(w, recipe, progress))

    with_it, in_use, without_it = _labels(finding, is_leak)
    suspect: Tone = "leak" if is_leak else "accent"
    scores: list[tuple[str, float, Tone]] = [
        (with_it, finding.with_it, suspect),
        (in_use, real_use.score, suspect),
        (tr("leave_one_out"), real_use.left_one_out, "sky"),
        (without_it, finding.without_it, "accent" if has_another_leak else "honest"),
    ]
    metric = fits.metric_of(w)
    rows = _rows_that_show(candidate)
    bars = tuple(
        fits.score_bar(metric, label, score, tone, evidence=rows)
        for label, score, tone in scores
        if not math.isnan(score)
    )

    notes = [real_use.how]
    if has_another_leak:
        notes.append("This model has another leak too.")
    elif finding.matters and not finding.is_handled and not findings.has_a_cost(w, finding):
        notes.append("Without it, the model does about as well. Other clues may take its place.")
    title = f"Your model {wording.quoted(recipe.name)}"
    return Bars(title, fits.axis(w, metric), bars, id="cost"), " ".join(filter(None, notes))


def _rows_that_show(candidate: Candidate) -> Evidence | None:
    """Return the rows that have the finding, if any do, with the text column that it is in."""
    if not len(candidate.rows):
        return None
    is_in_a_text = candidate.sample.problem.table[candidate.column] in candidate.sample.texts
    return Evidence("The rows that show it", candidate.rows, column=candidate.column if is_in_a_text else "")
