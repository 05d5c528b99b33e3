"""How much of a score is the luck of which rows were tested: a grouped jackknife.

The test rows are dealt into parts, keeping groups whole, and the score is worked out without each part
in turn. Two models on the same split get the same parts, so their difference is paired.
"""

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import groups_of, related_of
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress

PARTS = 40
FEWEST_GROUPS = 8
FEWEST_OF_A_CLASS = 30
TAILS = {"rmse": (2, 2.0), "mae": (1, 0.65), "r2": (2, 1.3)}
"""The power of the errors that a measure averages, and what a test row counts for. A benchmark checks these."""


def _units(evaluation: Evaluation, progress: Progress) -> Indices:
    """What counts as one observation. A few groups that are also in training are the whole world, not a sample of it."""
    rows, groups, first = evaluation.rows, groups_of(evaluation.problem), evaluation.folds[0]
    if groups is not None:
        distinct, units = np.unique(groups[rows], return_inverse=True)
        if len(distinct) >= FEWEST_GROUPS or not np.isin(groups[first.test], groups[first.train]).any():
            return units
    if evaluation.models[0].plan.inner.copies_together:
        rows = related_of(evaluation.problem, progress).labels[rows]
    return np.unique(rows, return_inverse=True)[1]


@cached
def replicates(evaluation: Evaluation, metric: Metric, progress: Progress) -> Floats:
    rows, units = evaluation.rows, _units(evaluation, progress)
    count = min(PARTS, units.max() + 1)
    parts = np.full(len(evaluation.problem.table), -1)
    parts[rows] = np.random.default_rng(0).permutation(units.max() + 1)[units] % count
    scores = []
    for index in range(count):
        progress("Calculating intervals", index / count)
        scores.append(evaluation.score(metric, parts != index))
    return np.array(scores)


def margin(scores: Floats, picked_from: int = 1) -> float:
    """Half the width of the 95% interval; NaN if the rows cannot give one."""
    count = len(scores)
    if count < 2 or np.isnan(scores).any():
        return np.nan
    return float(claims.margin(np.sqrt((count - 1) * scores.var()), count - 1, picked_from))


@cached
def holds_its_rate(evaluation: Evaluation, metric: Metric) -> bool:
    """Not where a few rows decide the score: the largest errors of a long tail, rare mistakes, or a small class."""
    y, count = evaluation.problem.y, len(evaluation.rows)
    if evaluation.problem.classes:
        wrong = y[evaluation.rows] != evaluation.decided
        smallest = np.bincount(y[evaluation.rows], minlength=len(evaluation.problem.classes)).min()
        mistakes = wrong.any() and claims.enough_rows(1.0 * wrong, count)
        return bool(mistakes and (metric.key == "accuracy" or smallest >= FEWEST_OF_A_CLASS))
    first = evaluation.models[0]  # the test rows alone may lack the tail
    errors = np.abs(np.r_[y[evaluation.rows] - evaluation.predicted, y[first.train] - first.fitted])
    power, worth = TAILS[metric.key]
    # With no columns, R² is 0 at best, so its luck is all on one side.
    return claims.enough_rows(errors**power, int(worth * count)) and (metric.is_error or first.columns > 0)


def score_margin(evaluation: Evaluation, metric: Metric, progress: Progress) -> float:
    """Of one model's score. NaN where the interval is withheld."""
    return margin(replicates(evaluation, metric, progress)) if holds_its_rate(evaluation, metric) else np.nan
