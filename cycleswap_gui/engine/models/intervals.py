"""95% intervals for test scores, by a grouped jackknife.

The test rows are dealt into parts, and the score is calculated without each part in turn. Two models on the same split
get the same parts, so their difference is paired. An interval covers the luck of which rows were tested. It does not
cover the luck of which rows were learned from.
"""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import groups_of, related_of
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress

PARTS = 40
"""The test rows are dealt into at most so many parts."""
FEWEST_GROUPS = 8
"""With fewer groups than this, a group counts as one observation only if the split keeps the groups apart."""
FEWEST_ROWS_OF_A_CLASS = 30
"""F1 and AUC get no interval if a class has fewer test rows."""


class _ErrorRule(NamedTuple):
    """How to judge whether a metric for numbers has enough test rows for an interval."""

    power: int
    """The metric averages the absolute errors to this power."""
    row_worth: float
    """What one test row counts for. `benchmarks/claims.py` checks that the intervals then cover 95%."""


ERROR_RULES = {"rmse": _ErrorRule(2, 2.0), "mae": _ErrorRule(1, 0.65), "r2": _ErrorRule(2, 1.3)}


def _independent_units(evaluation: Evaluation, progress: Progress) -> Indices:
    """Number the test rows from 0, so that rows which are not independent of each other share a number.

    A unit is a value of the Group column; or else a set of copies, if the split keeps those together; or else one row.
    A few groups that are also in training are not units: they are all the groups there are, and no sample of them.
    """
    rows = evaluation.rows
    groups = groups_of(evaluation.problem)
    if groups is not None:
        distinct, units = np.unique(groups[rows], return_inverse=True)
        first_fold = evaluation.folds[0]
        if len(distinct) >= FEWEST_GROUPS:
            return units
        if not np.isin(groups[first_fold.test], groups[first_fold.train]).any():
            return units
    labels = rows
    if evaluation.models[0].plan.inner.copies_together:
        labels = related_of(evaluation.problem, progress).labels[rows]
    return np.unique(labels, return_inverse=True)[1]


@cached
def replicates(evaluation: Evaluation, metric: Metric, progress: Progress) -> Floats:
    """Calculate the jackknife replicates of a test score: the score without each part of the test rows.

    The rows of one group, or of one set of copies, stay in one part. The seed is fixed, so all models on one split get
    the same parts, and their replicates can be subtracted.

    Parameters
    ----------
    evaluation : Evaluation
        A model's predictions for its test rows. Nothing is fitted again.
    metric : Metric

    Returns
    -------
    array of shape (n_parts,)
        There are 40 parts, or fewer if the test rows have fewer independent units.
    """
    units = _independent_units(evaluation, progress)
    unit_count = units.max() + 1
    part_count = min(PARTS, unit_count)
    part_of_row = np.full(len(evaluation.problem.table), -1)
    part_of_row[evaluation.rows] = np.random.default_rng(0).permutation(unit_count)[units] % part_count
    scores = []
    for index in range(part_count):
        progress("Calculating intervals", index / part_count)
        scores.append(evaluation.score(metric, keep=part_of_row != index))
    return np.array(scores)


def margin(scores: Floats, picked_from: int = 1) -> float:
    """Calculate half the width of a 95% interval from jackknife replicates.

    The standard error is √((n − 1) × the variance of the n replicates). Student's t has n − 1 degrees of freedom.

    Parameters
    ----------
    scores : array of shape (n,)
        The replicates of a score, or of the difference between two models' scores.
    picked_from : int
        The number of candidates that this result was picked from. The interval widens for them (Bonferroni).

    Returns
    -------
    float
        NaN if there are fewer than two replicates, or if one is undefined.

    References
    ----------
    Efron and Tibshirani (1993), An Introduction to the Bootstrap, chapter 11.
    """
    count = len(scores)
    if count < 2 or np.isnan(scores).any():
        return np.nan
    standard_error = np.sqrt((count - 1) * scores.var())
    return float(claims.margin(standard_error, count - 1, picked_from))


@cached
def has_reliable_interval(evaluation: Evaluation, metric: Metric) -> bool:
    """Return whether an interval for this test score would be right about 95% of the time.

    It would not where a few rows decide the score: the largest errors of a long tail, rare mistakes, or a small class.
    """
    if evaluation.problem.classes:
        return _has_enough_rows_for_classes(evaluation, metric)
    return _has_enough_rows_for_a_number(evaluation, metric)


def _has_enough_rows_for_classes(evaluation: Evaluation, metric: Metric) -> bool:
    """Return whether the test rows have enough mistakes for an interval and, for F1 and AUC, enough of each class.

    The interval assumes that the share of mistakes is normally distributed. With only a few mistakes it is skewed,
    and a "95%" interval would be right less often than that.
    """
    y = evaluation.problem.y[evaluation.rows]
    is_wrong = y != evaluation.decided
    if not is_wrong.any() or not claims.enough_rows(is_wrong.astype(float), len(y)):
        return False
    smallest_class = np.bincount(y, minlength=len(evaluation.problem.classes)).min()
    return bool(metric.key == "accuracy" or smallest_class >= FEWEST_ROWS_OF_A_CLASS)


def _has_enough_rows_for_a_number(evaluation: Evaluation, metric: Metric) -> bool:
    """Return whether there are enough test rows for an interval, given how skewed the errors are."""
    y = evaluation.problem.y
    model = evaluation.models[0]
    if not metric.is_error and model.columns == 0:
        return False  # with no columns R² is 0 at best, so its luck is all on one side
    # The training errors count for the skewness too, since the test rows alone may lack the tail.
    errors = np.abs(np.r_[y[evaluation.rows] - evaluation.predicted, y[model.train] - model.fitted])
    rule = ERROR_RULES[metric.key]
    return claims.enough_rows(errors**rule.power, int(rule.row_worth * len(evaluation.rows)))


def score_margin(evaluation: Evaluation, metric: Metric, progress: Progress) -> float:
    """Return half the width of the 95% interval for one model's test score, or NaN if no interval would be right."""
    if not has_reliable_interval(evaluation, metric):
        return np.nan
    return margin(replicates(evaluation, metric, progress))
