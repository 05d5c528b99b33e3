"""How much of a score is the luck of which rows were tested: a grouped jackknife.

The test rows are dealt into parts, keeping groups whole, and the score is worked out without each part
in turn. Two models on the same split get the same parts, so their difference is paired.
"""

import numpy as np
from scipy.special import stdtrit

from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import groups_of
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.engine.table import Floats

PARTS = 40
CHANCE = 0.05


def replicates(evaluation: Evaluation, metric: Metric, progress: Progress) -> Floats:
    rows, groups = evaluation.rows, groups_of(evaluation.problem)
    _, units = np.unique(rows if groups is None else groups[rows], return_inverse=True)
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
