"""What a finding costs: the score as tested, in real use, and after the fix."""

from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as with_fields

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.leakage.column import others_mean
from cycleswap_gui.engine.leakage.context import shuffled_folds
from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.engine.leakage.fixes import with_column
from cycleswap_gui.engine.models.fitting import Evaluation, evaluate
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits
from cycleswap_gui.studies.leakage.edits import with_fix
from cycleswap_gui.workspace import Recipe, Workspace, replace_at, usual_recipe, with_text_role


@dataclass(frozen=True)
class LeakCost:
    tested: float
    real: float
    fixed: float
    how: str
    """What "real use" means here."""
    left_one_out: float | None = None


def word_recipe(w: Workspace, progress: Progress) -> Recipe:
    """The better of the comparison's first bag of words and its first TF-IDF: the model that a leak would flatter."""
    metric, scores = fits.metric_of(w), {}
    for kind in ("counts", "tfidf"):
        if recipe := next((replace(r, archived=False) for r in w.recipes if getattr(r, kind)), None):
            with suppress(UserError):
                scores[recipe] = metric.gain(0, fits.tested(w, recipe, progress).score(metric))
    return max(scores, key=scores.__getitem__, default=usual_recipe(w, "TF-IDF", tfidf=True))


def reading(w: Workspace, column: str) -> Workspace:
    """A workspace whose text is that column."""
    return replace(w, roles=with_text_role(w, column).roles)


@cached
def _score_on(tested: Evaluation, clean: Problem, metric: Metric, progress: Progress) -> float:
    return tested.on(clean.inputs, progress).score(metric)


def _of_text(w: Workspace, finding: Finding, progress: Progress) -> LeakCost:
    assert finding.fix
    w = reading(w, finding.fix.column)
    recipe, metric, clean = word_recipe(w, progress), fits.metric_of(w), with_fix(w, finding)
    tested, fixed = (fits.tested(each, recipe, progress) for each in (w, clean))
    how = "The middle bar gives the same model texts without the marked words."
    return LeakCost(
        tested.score(metric), _score_on(tested, fixed.problem, metric, progress), fixed.score(metric), how
    )


def _given(tested: Evaluation, columns: list[Column], progress: Progress) -> Evaluation:
    """Each fold's model, with one of its columns replaced."""
    predictions = [
        model.predict(tested.problem.inputs | {column.name: column}, fold.test, progress)
        for model, fold, column in zip(tested.models, tested.folds, columns, strict=True)
    ]
    return with_fields(tested, predictions=predictions)


def _averaged(problem: Problem, column: Column) -> Floats:
    """What a column of group means is the mean of: the target's own number, or being in one class."""
    rows = problem.rows[~column.missing()[problem.rows]]
    options = [problem.target.values] * (problem.target.kind == "number")
    options += [(problem.y == n).astype(float) for n in range(len(problem.classes))]
    return min(options, key=lambda y: float(np.mean((y[rows] - column.values[rows]) ** 2)))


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
    if groups is None:
        blank = np.full_like(column.values, {"number": np.nan, "date": "NaT"}.get(column.kind, ""))
        return _given(tested, [with_fields(column, values=blank)] * len(tested.folds), progress).score(
            metric
        ), None
    y, values = _averaged(problem, column), column.values.copy()
    means = [with_fields(column, values=_learned_means(y, groups, fold.train)) for fold in tested.folds]
    values[problem.rows] = others_mean(groups[problem.rows], y[problem.rows, None], 1e-9)[:, 0]
    fair = with_fields(problem, table=with_column(problem.table, with_fields(column, values=values)))
    return _given(tested, means, progress).score(metric), evaluate(fair, plan, tested.folds, progress).score(
        metric
    )


def _of_column(w: Workspace, finding: Finding, progress: Progress) -> LeakCost:
    name, metric = finding.column, fits.metric_of(w)
    recipe = replace(word_recipe(w, progress), without=())
    clean = replace_at(w, "roles.others", tuple(other for other in w.roles.others if other != name))
    w = replace_at(w, "roles.others", tuple(dict.fromkeys([*w.roles.others, name])))
    tested, fixed = fits.tested(w, recipe, progress), fits.tested(clean, recipe, progress).score(metric)
    real, left_one_out = _without_column(tested, fits.plan_of(w, recipe), finding, metric, progress)
    how = "In real use a group's mean comes from the training rows."
    how = "The middle bar leaves the column empty." if finding.groups is None else how
    return LeakCost(tested.score(metric), real, fixed, how, left_one_out)


@cached
def _without_copies(tested: Evaluation, plan: Plan, groups: Indices, progress: Progress) -> Evaluation:
    unseen = [
        Fold(train[~np.isin(groups[train], groups[test]) | (groups[train] < 0)], test)
        for train, test in tested.folds
    ]
    if not all(len(fold.train) for fold in unseen):
        raise UserError("Every training row is a copy of a test row.")
    return evaluate(tested.problem, plan, unseen, progress)


def _of_duplicates(w: Workspace, finding: Finding, progress: Progress) -> LeakCost:
    assert finding.groups is not None
    recipe, metric = word_recipe(w, progress), fits.metric_of(w)
    tested = fits.tested(w, recipe, progress)
    real = _without_copies(tested, fits.plan_of(w, recipe), finding.groups, progress)
    fixed = fits.tested(with_fix(w, finding), recipe, progress)
    how = "The middle bar trains without the copies of test rows. The fix also changes the test rows."
    return LeakCost(tested.score(metric), real.score(metric), fixed.score(metric), how)


@cached
def _shuffled_score(honest: Evaluation, plan: Plan, metric: Metric, progress: Progress) -> float:
    mixed = (evaluate(honest.problem, plan, shuffled_folds(fold), progress) for fold in honest.folds)
    return float(np.mean([metric.score(honest.problem.y[each.rows], each.predicted) for each in mixed]))


def _of_split(w: Workspace, finding: Finding, progress: Progress) -> LeakCost:
    recipe, metric = word_recipe(w, progress), fits.metric_of(w)
    w = replace_at(replace_at(w, f"roles.{finding.kind}", finding.column), "split.by", finding.kind)
    honest = fits.tested(w, recipe, progress)
    shuffled = _shuffled_score(honest, fits.plan_of(w, recipe), metric, progress)
    rows = "later rows" if finding.kind == "time" else "new groups"
    how = f"All three bars test the same rows. Real use means {rows}, and the fix tests on those."
    return LeakCost(shuffled, honest.score(metric), honest.score(metric), how)


def price(w: Workspace, finding: Finding, progress: Progress) -> LeakCost | None:
    """None for a finding that has no fix. Raises UserError if the models cannot be fitted."""
    if finding.kind in ("group", "time"):
        work = _of_split
    elif finding.fix:
        work = {"drop": _of_column, "deduplicate": _of_duplicates}.get(finding.fix.action, _of_text)
    else:
        return None
    return work(w, finding, progress)
