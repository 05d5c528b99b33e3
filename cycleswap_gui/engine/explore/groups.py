"""Columns as groups of rows, and a group's average with its 95% interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special, stats

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import largest
from cycleswap_gui.engine.language.corpus import RaggedStrings
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, coded
from cycleswap_gui.progress import Progress, paced

SEPARATOR = ";"
LONG_TAIL = 2
"""The skewness from which a mean says more about the tail than about the rest."""
FEWEST_FOR_INTERVAL = 10
"""A mean or a median of fewer values gets no interval."""


@dataclass(frozen=True, eq=False)
class Membership:
    """Which rows are in which groups, as pairs of a row and a group, like a column after pandas' `explode`.

    In pair i, row `rows[i]` is in the group `names[codes[i]]`. A cell such as "uk;usa" gives two pairs, and a blank
    cell gives none. The pairs are in the order of their rows.
    """

    names: list[str]
    rows: Indices
    codes: Indices

    @cached_property
    def sizes(self) -> Indices:
        """The number of rows in each group."""
        return np.bincount(self.codes, minlength=len(self.names))

    @cached_property
    def lists(self) -> bool:
        """Whether any row is in several groups."""
        return bool((np.diff(self.rows) == 0).any())

    def commonest(self, most: int) -> list[str]:
        """Return the names of up to `most` groups that have rows, the largest first."""
        return [self.names[code] for code in largest(self.sizes, most) if self.sizes[code]]

    def within(self, rows: Indices) -> "Membership":
        """Return the same groups with only these rows of the table."""
        kept = np.isin(self.rows, rows)
        return Membership(self.names, self.rows[kept], self.codes[kept])

    def among(self, *names: str) -> Mask:
        """Return, for each pair of a row and a group, whether its group is one of these."""
        return np.isin(self.codes, [self.names.index(name) for name in names])

    def having(self, *names: str) -> Indices:
        """Return the table's rows that are in any of these groups, each once and in order."""
        return np.unique(self.rows[self.among(*names)])


def _listed(cell: str) -> list[str]:
    """Return the different values that a cell such as "uk; usa" lists, without spaces around them."""
    values = (value.strip() for value in cell.split(SEPARATOR))
    return list(dict.fromkeys(value for value in values if value))


@cached
def membership(column: Column, progress: Progress) -> Membership:
    """Read any column as groups of rows. A cell such as "uk;usa" puts its row in each group that it lists.

    Parameters
    ----------
    column : Column
        A row with a blank cell is in no group.

    Returns
    -------
    Membership
        One pair for each row and each of its groups.
    """
    distinct_cells, cell_of_row = coded(column)
    rows = np.flatnonzero(~column.missing())
    # Each distinct cell is split only once. Every row starts as a list of one cell, which then becomes that cell's values.
    values_of_cell = RaggedStrings.of(map(_listed, paced(distinct_cells, "Finding groups", progress)))
    cells_of_row = RaggedStrings([], cell_of_row[rows].astype(np.int32), np.arange(len(rows) + 1))
    values_of_row = cells_of_row.expand(values_of_cell)
    return Membership(values_of_cell.names, rows[values_of_row.owners()], values_of_row.ids.astype(np.intp))


def tails(values: Floats, rows: Indices, share: float) -> tuple[Indices, Indices]:
    """Choose the rows with the lowest values, and those with the highest.

    Rows with the same value stay together, so a tail can be larger than asked for. No row is in both tails.

    Parameters
    ----------
    values : array of shape (n_table_rows,)
        Rows where it is NaN are skipped.
    rows : array of shape (n_rows,)
        The rows to choose from.
    share : float
        The share of those rows that each tail should have, such as 0.05.

    Returns
    -------
    low_rows, high_rows : arrays of rows
    """
    rows = rows[~np.isnan(values[rows])]
    if len(rows) == 0:
        return rows, rows
    known = values[rows]
    ordered = np.sort(known)
    count = max(1, round(share * len(rows)))
    is_low = known <= ordered[count - 1]
    is_high = known >= ordered[-count]
    # One very common value can reach into both tails. It counts as high, unless it is also the lowest value.
    if (is_low & ~is_high).any():
        is_low &= ~is_high
    else:
        is_high &= ~is_low
    return rows[is_low], rows[is_high]


def has_long_tail(values: Floats) -> bool:
    """Return whether a median describes these values better than a mean, as it does for most prices.

    That needs a skewness beyond ±2 and three different quartiles. A rating can be as skewed, but too many of its values
    are equal for a median to tell groups apart.
    """
    if not abs(claims.skewness(values)) > LONG_TAIL:
        return False
    return len(set(np.quantile(values, [0.25, 0.5, 0.75]))) == 3


@dataclass(frozen=True)
class Average:
    """A mean, median or share of `count` rows, with the ends of its 95% interval. Those are NaN if there is none."""

    count: int
    value: float
    low: float = np.nan
    high: float = np.nan


def share_of(values: Floats) -> Average:
    """Calculate a share with its exact 95% interval, which holds for a rare class too.

    Parameters
    ----------
    values : array of shape (n_rows,)
        1 for each row that is in the class, and 0 for the others.

    Returns
    -------
    Average

    References
    ----------
    Clopper and Pearson (1934), The use of confidence or fiducial limits illustrated in the case of the binomial.
    Biometrika 26, 404–413.
    """
    count = len(values)
    ones = values.sum()
    tail = claims.CHANCE / 2
    low = special.betaincinv(ones, count - ones + 1, tail) if ones > 0 else 0.0
    high = special.betaincinv(ones + 1, count - ones, 1 - tail) if ones < count else 1.0
    return Average(count, ones / count, low, high)


def median_of(values: Floats) -> Average:
    """Calculate a median with a 95% interval that holds for any distribution.

    The number of values below the true median is binomial. So the interval runs from the kth lowest value to the kth
    highest, where k is the 2.5% quantile of that binomial distribution.

    Parameters
    ----------
    values : array of shape (n_rows,)

    Returns
    -------
    Average
        With no interval if there are under 10 values.
    """
    count = len(values)
    ordered = np.sort(values)
    median = float(np.median(ordered))
    if count < FEWEST_FOR_INTERVAL:
        return Average(count, median)
    rank = int(stats.binom.ppf(claims.CHANCE / 2, count, 0.5))
    return Average(count, median, ordered[rank - 1], ordered[-rank])


def mean_of(values: Floats, population: Floats) -> Average:
    """Calculate a group's mean with Student's 95% interval, where that interval can be trusted.

    Parameters
    ----------
    values : array of shape (n_group_rows,)
    population : array of shape (n_all_rows,)
        The values of all rows. A small group seldom shows its own tail, so their skewness counts too.

    Returns
    -------
    Average
        With no interval if the values are all equal, under 10, or under 16 × skewness² of the group or of all rows.
    """
    count = len(values)
    mean = float(values.mean())
    if count < FEWEST_FOR_INTERVAL or np.ptp(values) == 0:
        return Average(count, mean)
    if not claims.enough_rows(values, count) or not claims.enough_rows(population, count):
        return Average(count, mean)
    margin = claims.margin(values.std(ddof=1) / np.sqrt(count), count - 1)
    return Average(count, mean, mean - margin, mean + margin)
