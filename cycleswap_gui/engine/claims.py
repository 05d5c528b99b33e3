"""The significance tests behind every claim that a difference is "more than luck".

All tests are two-sided, at 5%. A view often reports the largest of many differences, such as the strongest of 2,000
words. So each test takes `picked_from`, the number of candidates, and divides the 5% by it (Bonferroni's correction).
"""

from typing import Any, Literal

import numpy as np
from scipy import sparse, special, stats

from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.table import Floats, Indices, Mask

Verdict = Literal["better", "unclear", "worse"]

CHANCE = 0.05
"""The significance level: how often luck alone may give a claim, over all the candidates together."""
ROWS_PER_SKEW = 16
"""A mean's interval needs this many rows for each unit of squared skewness. `benchmarks/claims.py` checks it."""
ROUNDING_ERROR = 1e-12
"""A column counts as constant if its variance is below this share of its mean square."""


def _level_of_one_tail(picked_from: int) -> float:
    """Return the p-value that one tail of a test must stay below, after Bonferroni's correction."""
    return CHANCE / 2 / max(picked_from, 1)


def margin(error: Any, freedom: float, picked_from: int = 1) -> Any:
    """Return half the width of the 95% confidence interval of an estimate, from Student's t distribution.

    Parameters
    ----------
    error : float or array
        The estimate's standard error. The result has the same shape.
    freedom : float
        The degrees of freedom.
    picked_from : int
        The number of estimates that this one was chosen from. More of them widen the interval.
    """
    return special.stdtrit(freedom, 1 - _level_of_one_tail(picked_from)) * error


def verdict(gain: float, margin: float) -> Verdict:
    """Say whether the interval `gain` ± `margin` is above 0, below 0, or neither. A margin of NaN gives "unclear"."""
    if gain > margin:
        return "better"
    if gain < -margin:
        return "worse"
    return "unclear"


def skewness(values: Floats) -> float:
    """Return the mean cube of the standardised values: above 0 for a long right tail, and 0 if all are equal."""
    if np.ptp(values) == 0:
        return 0.0
    centred = values - values.mean()
    return float(np.mean((centred / centred.std()) ** 3))


def enough_rows(values: Floats, count: int) -> bool:
    """Say whether a t interval can be trusted for the mean of `count` values that are distributed like `values`.

    The interval assumes that the mean is normally distributed. The more skewed the values are, the more of them that
    takes. With too few, a "95%" interval would be right less often than that.
    """
    return count > 1 and count >= ROWS_PER_SKEW * skewness(values) ** 2


def upper_half(values: Floats) -> Mask:
    """Split values of shape (n,) at their median, and return a mask of the upper half.

    Values equal to the median all go to one side: the one that makes the halves more equal in size.
    """
    median = np.median(values)
    without_ties = values > median
    with_ties = values >= median
    if abs(without_ties.mean() - 0.5) <= abs(with_ties.mean() - 0.5):
        return without_ties
    return with_ties


def fisher_directions(present: Matrix, high: Mask, picked_from: int = 0) -> Indices:
    """Test each 0-or-1 column for a link with a yes-or-no outcome, and return the link's sign if it is significant.

    The test is Fisher's exact test. Unlike a t or chi-squared test, it is valid for rare words and rare classes.

    Parameters
    ----------
    present : dense or sparse matrix of shape (rows, columns)
        1 where a row has the column's property, such as a word, and otherwise 0.
    high : bool array of shape (rows,)
        The outcome, such as being in one class or in the upper half of the prices.
    picked_from : int
        The number of candidates, for Bonferroni's correction. 0 stands for the number of columns.

    Returns
    -------
    int array of shape (columns,)
        +1 if the column goes with the high rows, −1 if it goes with the others, and 0 if that could be luck.
    """
    sizes = np.rint(np.ravel(present.T @ np.ones(len(high))))
    hits = np.rint(np.ravel(present.T @ high.astype(float)))
    return fisher_directions_from_counts(sizes, hits, len(high), int(high.sum()), picked_from)


def fisher_directions_from_counts(
    sizes: Floats, hits: Floats, rows: int, highs: int, picked_from: int = 0
) -> Indices:
    """Run Fisher's exact test on the counts of several groups, and return the sign of each significant difference.

    Each group of rows, such as the texts with one word, is compared with all the other rows on a yes-or-no outcome.

    Parameters
    ----------
    sizes : array of shape (groups,)
        The number of rows in each group. Groups may overlap.
    hits : array of shape (groups,)
        How many of those have the outcome.
    rows, highs : int
        The number of all rows, and how many of those have the outcome.
    picked_from : int
        The number of candidates, for Bonferroni's correction. 0 stands for the number of groups.

    Returns
    -------
    int array of shape (groups,)
        +1 if the group has the outcome more often than the other rows, −1 if less often, and 0 if that could be luck.
    """
    excess = hits - sizes * highs / rows
    standard_deviation = np.sqrt(sizes * (rows - sizes) * highs * (rows - highs) / rows**3)
    # The exact test is slow, and a count within one standard deviation of its expectation cannot pass it.
    tested = np.flatnonzero(np.abs(excess) > standard_deviation)

    # Too few rows with the outcome are too many without it, so only upper tails are needed.
    favoured_in_all = np.where(excess > 0, highs, rows - highs)[tested]
    favoured_in_group = np.where(excess > 0, hits, sizes - hits)[tested]
    # Thousands of rare words have the same few tables of counts, so each distinct table is tested once.
    (in_group, in_all, group_size), table_of_group = np.unique(
        [favoured_in_group, favoured_in_all, sizes[tested]], axis=1, return_inverse=True
    )
    p_values = stats.hypergeom.sf(in_group - 1, rows, in_all, group_size)[table_of_group]

    significant = tested[p_values < _level_of_one_tail(picked_from or len(sizes))]
    signs = np.zeros(len(sizes), np.intp)
    signs[significant] = np.sign(excess[significant])
    return signs


def candidates(sizes: Floats, rows: int, highs: int) -> int:
    """Return the number of candidates for Bonferroni's correction of Fisher's exact tests, by Tarone's method.

    A word in three texts can never have a very small p-value, so it can never be a false claim, and need not make the
    test stricter for the other words. The result is the smallest k for which at most k groups could reach the level
    that k candidates require.

    Parameters
    ----------
    sizes : array of shape (groups,)
        The number of rows in each tested group, such as the texts with each word.
    rows, highs : int
        The number of all rows, and how many of those have the outcome.

    References
    ----------
    Tarone (1990), "A modified Bonferroni method for discrete data", Biometrics 46.
    """
    distinct_sizes, groups_of_size = np.unique(sizes, return_counts=True)
    # A group's least possible p-value is the probability of its most extreme table: with the most hits, or the fewest.
    most_hits = np.minimum(distinct_sizes, highs)
    fewest_hits = np.maximum(distinct_sizes + highs - rows, 0)
    log_probabilities = stats.hypergeom.logpmf((most_hits, fewest_hits), rows, highs, distinct_sizes)
    least_p_values = np.sort(np.repeat(np.exp(log_probabilities.min(axis=0)), groups_of_size))

    # For each k, count the groups whose least p-value is below the level of one tail with k candidates.
    k = np.arange(1, len(sizes) + 1)
    could_pass = np.searchsorted(least_p_values, CHANCE / 2 / k)
    return int(k[could_pass <= k][0])


def associations(columns: Matrix, values: Floats, picked_from: int = 0, rows: float = 0) -> Indices:
    """Test each column's correlation with `values`, and return its sign if it is significant.

    The statistic is Pearson's r times √(rows − 1), against a t distribution. If a column and the values both have long
    tails, a few rows decide r, and luck gives large values more often than that distribution says. So the critical value
    is raised by the Cornish–Fisher term for skewness, at the largest skewness that the two kurtoses allow.

    Parameters
    ----------
    columns : dense or sparse matrix of shape (n, columns)
    values : array of shape (n,)
    picked_from : int
        The number of candidates, for Bonferroni's correction. 0 stands for the number of columns.
    rows : float
        The number of independent rows, if that is fewer than n. 0 stands for n.

    Returns
    -------
    int array of shape (columns,)
        +1 or −1 for a significant correlation. 0 if it could be luck, or if either side is constant.
    """
    x = sparse.csr_matrix(columns, dtype=float)
    rows = rows or len(values)
    if rows < 3 or np.ptp(values) == 0:
        return np.zeros(x.shape[1], np.intp)
    y = (values - values.mean()) / values.std()
    variance, kurtosis = _variance_and_kurtosis(x)
    covariance = x.T @ y / len(y)
    statistic = covariance * np.sqrt((rows - 1) / variance)  # y has variance 1, so this is r · √(rows − 1)

    kurtosis_of_y = np.mean((y * y) ** 2)
    largest_skewness = np.sqrt(np.abs((kurtosis - 1) * (kurtosis_of_y - 1)) / rows)
    critical_t = margin(1, rows - 2, picked_from or x.shape[1])
    critical_value = critical_t + largest_skewness * (critical_t**2 - 1) / 6
    return np.where(np.abs(statistic) > critical_value, np.sign(statistic), 0).astype(np.intp)


def _variance_and_kurtosis(x: Matrix) -> tuple[Floats, Floats]:
    """Return the variance and the kurtosis of each column of a CSR matrix, both of shape (columns,).

    They come from the raw moments, since centring would make the matrix dense. A constant column gets an infinite
    variance, so that its correlation with anything is 0.
    """
    rows, columns = x.shape
    m1, m2, m3, m4 = (np.bincount(x.indices, x.data**power, columns) / rows for power in (1, 2, 3, 4))
    variance = m2 - m1**2
    variance = np.where(variance > ROUNDING_ERROR * m2, variance, np.inf)
    fourth_central_moment = m4 - 4 * m3 * m1 + 6 * m2 * m1**2 - 3 * m1**4
    return variance, fourth_central_moment / variance**2


def more_often_right(right: Mask, reference: Mask, picked_from: int = 1) -> bool:
    """Say whether one classifier is right significantly more often than another, by McNemar's exact test.

    Only the rows that just one of the two gets right count. If they were equally good, each such row would be
    a coin toss.

    Parameters
    ----------
    right, reference : bool arrays of shape (rows,)
        Where the classifier is right, and where the one that it is compared with is right.
    picked_from : int
        The number of classifiers that this one was chosen from, for Bonferroni's correction.

    References
    ----------
    McNemar (1947), "Note on the sampling error of the difference between correlated proportions or percentages",
    Psychometrika 12.
    """
    wins = np.count_nonzero(right & ~reference)
    losses = np.count_nonzero(reference & ~right)
    p_value = stats.binom.sf(wins - 1, wins + losses, 0.5)
    return bool(p_value < _level_of_one_tail(picked_from))
