"""How much of a score is the luck of which rows were tested: a grouped jackknife.

The test rows are dealt into parts, keeping groups whole, and the score is worked out without each part
in turn. Two models on the same split get the same parts, so their difference is paired.
"""

import numpy as np
from scipy.special import stdtrit

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import groups_of
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress

PARTS = 40
FEWEST_GROUPS = 8
CHANCE = 0.05


def _units(evaluation: Evaluation) -> Indices:
    """What counts as one observation. A few groups that are also in training are the whole world, not a sample of it."""
    rows, groups, first = evaluation.rows, groups_of(evaluation.problem), evaluation.folds[0]
    if groups is not None:
        distinct, units = np.unique(groups[rows], return_inverse=True)
        if len(distinct) >= FEWEST_GROUPS or not np.isin(groups[first.test], groups[first.train]).any():
            return units
    return np.unique(rows, return_inverse=True)[1]


@cached
def replicates(evaluation: Evaluation, metric: Metric, progress: Progress) -> Floats:
    rows, units = evaluation.rows, _units(evaluation)
    count = min(PARTS, units.max() + 1)
    parts = np.full(len(evaluation.problem.table), -1)
    parts[rows] = np.random.default_rng(0).permutation(units.max() + 1)[units] % count
    scores = []
    for index in range(count):
        progress("Measuring luck", index / count)
        scores.append(evaluation.score(metric, parts != index))
    return np.array(scores)


def margin(scores: Floats, rivals: int = 1) -> float:
    """Half the width of the 95% interval; NaN if the rows cannot give one.

    When the best of several `rivals` is picked, each gets its share of the 5% (Bonferroni).
    """
    count = len(scores)
    if count < 2 or np.isnan(scores).any():
        return np.nan
    return float(stdtrit(count - 1, 1 - CHANCE / 2 / max(rivals, 1)) * np.sqrt((count - 1) * scores.var()))
