"""The one rule for a claim: when a difference is more than luck, also if it was picked as the largest of many."""

from typing import Any, Literal

import numpy as np
from scipy import sparse, special, stats

from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Floats, Indices, Mask

Verdict = Literal["better", "unclear", "worse"]

CHANCE = 0.05
"""How often luck alone may give a claim, over all that it was picked from (Bonferroni)."""
ROWS_PER_SKEW = 16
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


def upper_half(values: Floats) -> Mask:
    """The values above the median or, where that splits them more evenly, from the median up."""
    above, from_ = values > np.median(values), values >= np.median(values)
    return above if abs(above.mean() - 0.5) <= abs(from_.mean() - 0.5) else from_


def leanings(present: Matrix, high: Mask, picked_from: int = 0) -> Indices:
    """For each 0-or-1 column: +1 if it goes with the high rows by more than luck, −1 if with the others, else 0.

    Fisher's exact test, so it holds for rare words, rare classes and any skew. Unless `picked_from`
    says otherwise, the pick is among these columns.
    """
    rows, highs = len(high), int(high.sum())
    sizes, hits = (np.rint(np.ravel(present.T @ each)) for each in (np.ones(rows), high.astype(float)))
    return counted_leanings(sizes, hits, rows, highs, picked_from)


def counted_leanings(sizes: Floats, hits: Floats, rows: int, highs: int, picked_from: int = 0) -> Indices:
    """The same from counts: each column has `sizes` of the `rows`, and `hits` of the `highs`."""
    excess = hits - sizes * highs / rows
    spread = np.sqrt(sizes * (rows - sizes) * highs * (rows - highs) / rows**3)
    near = np.flatnonzero(np.abs(excess) > spread)  # no other column can pass
    side, on_side = np.where(excess > 0, highs, rows - highs), np.where(excess > 0, hits, sizes - hits)
    tables, which = np.unique([on_side[near], side[near], sizes[near]], axis=1, return_inverse=True)
    tail = stats.hypergeom.sf(tables[0] - 1, rows, tables[1], tables[2])[which]  # rare words share few tables
    found = np.zeros(len(sizes), np.intp)
    found[near] = np.sign(excess[near]) * (tail < CHANCE / 2 / max(picked_from or len(sizes), 1))
    return found


def candidates(sizes: Floats, rows: int, highs: int) -> int:
    """How many 0-or-1 columns of these sizes a pick is among. One too rare ever to pass does not count (Tarone)."""
    distinct, counts = np.unique(sizes, return_counts=True)
    extremes = np.minimum(distinct, highs), np.maximum(distinct + highs - rows, 0)
    least = np.sort(
        np.repeat(np.exp(stats.hypergeom.logpmf(extremes, rows, highs, distinct).min(axis=0)), counts)
    )
    tried = np.arange(1, len(sizes) + 1)
    return int(tried[np.searchsorted(least, CHANCE / 2 / tried) <= tried][0])


def associations(columns: Matrix, values: Floats, picked_from: int = 0, rows: float = 0) -> Indices:
    """For each column: +1 or −1 if its correlation with the values is more than luck, else 0.

    Where a few rows carry both sides, luck reaches further than the t test allows. The limit is then raised by
    the Cornish–Fisher term, at the largest skewness that the two kurtoses permit. `rows` is the number of
    independent rows, if that is fewer than all.
    """
    x, rows = sparse.csr_matrix(columns, dtype=float), rows or len(values)
    if rows < 3 or not np.ptp(values):
        return np.zeros(x.shape[1], np.intp)
    y = (values - values.mean()) / values.std()
    m1, m2, m3, m4 = (np.bincount(x.indices, x.data**n, x.shape[1]) / len(y) for n in (1, 2, 3, 4))
    variance = np.where(m2 - m1**2 > 1e-12 * m2, m2 - m1**2, np.inf)
    kurtosis = (m4 - 4 * m3 * m1 + 6 * m2 * m1**2 - 3 * m1**4) / variance**2
    skew = np.sqrt(np.abs((kurtosis - 1) * (np.mean((y * y) ** 2) - 1)) / rows)
    score = x.T @ y / len(y) * np.sqrt((rows - 1) / variance)
    limit = margin(1, rows - 2, picked_from or x.shape[1])
    return (np.sign(score) * (np.abs(score) > limit + skew * (limit**2 - 1) / 6)).astype(np.intp)


def more_often_right(right: Mask, reference: Mask, picked_from: int = 1) -> bool:
    """McNemar's exact test: of the rows that only one of the two gets right, does the first get more than luck?"""
    wins, losses = np.count_nonzero(right & ~reference), np.count_nonzero(reference & ~right)
    return bool(stats.binom.sf(wins - 1, wins + losses, 0.5) < CHANCE / 2 / max(picked_from, 1))
