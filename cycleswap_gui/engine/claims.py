"""The one rule for a claim: when a difference is more than luck, also if it was picked as the largest of many."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Floats, Indices

Verdict = Literal["better", "unclear", "worse"]

CHANCE = 0.05
"""How often luck alone may give a claim, over all that it was picked from (Bonferroni)."""
ROWS_PER_SKEW = 12
"""A mean's interval needs this many rows for each unit of squared skewness. `benchmarks/claims.py` checks it."""


def margin(error: Any, freedom: float, picked_from: int = 1) -> Any:
    """Half of the 95% interval for an estimate with this standard error."""
    return special.stdtrit(freedom, 1 - CHANCE / 2 / max(picked_from, 1)) * error


def verdict(gain: float, margin: float) -> Verdict:
    """A gain with no interval (NaN) is unclear."""
    return "better" if gain > margin else "worse" if gain < -margin else "unclear"


def skewness(values: Floats) -> float:
    centred = values - values.mean()
    return float(np.mean((centred / centred.std()) ** 3)) if np.ptp(values) else 0.0


def enough_rows(values: Floats, count: int) -> bool:
    """Does the interval for a mean of `count` values like these hold its rate? A long tail needs many."""
    return count > 1 and count >= ROWS_PER_SKEW * skewness(values) ** 2


def upper_half(values: Floats) -> NDArray[np.bool_]:
    """The values above the median or, where that splits them more evenly, from the median up."""
    above, from_ = values > np.median(values), values >= np.median(values)
    return above if abs(above.mean() - 0.5) <= abs(from_.mean() - 0.5) else from_


def leanings(present: Matrix, high: NDArray[np.bool_], picked_from: int = 0) -> Indices:
    """For each 0-or-1 column: +1 if it goes with the high rows by more than luck, −1 if with the others, else 0.

    Fisher's exact test, so it holds for rare words, rare classes and any skew. Unless `picked_from`
    says otherwise, the pick is among these columns.
    """
    rows, highs = len(high), int(high.sum())
    sizes, hits = (np.rint(np.ravel(present.T @ each)) for each in (np.ones(rows), high.astype(float)))
    excess = hits - sizes * highs / rows
    spread = np.sqrt(sizes * (rows - sizes) * highs * (rows - highs) / rows**3)
    near = np.flatnonzero(np.abs(excess) > spread)  # no other column can pass
    test = stats.hypergeom(rows, highs, sizes[near])
    tail = np.where(excess[near] > 0, test.sf(hits[near] - 1), test.cdf(hits[near]))
    found = np.zeros(len(sizes), np.intp)
    found[near] = np.sign(excess[near]) * (tail < CHANCE / 2 / max(picked_from or len(sizes), 1))
    return found
