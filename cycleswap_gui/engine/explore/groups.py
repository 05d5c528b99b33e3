"""Columns as groups of rows, and a group's average with its interval."""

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


@dataclass(frozen=True, eq=False)
class Membership:
    """Row `rows[i]` has the value `names[codes[i]]`. A cell such as "uk;usa" gives two pairs, a blank none."""

    names: list[str]
    rows: Indices
    codes: Indices

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.codes, minlength=len(self.names))

    @cached_property
    def lists(self) -> bool:
        """Does any cell list several values?"""
        return bool((np.diff(self.rows) == 0).any())

    def commonest(self, most: int) -> list[str]:
        return [self.names[n] for n in largest(self.sizes, most) if self.sizes[n]]

    def within(self, rows: Indices) -> "Membership":
        kept = np.isin(self.rows, rows)
        return Membership(self.names, self.rows[kept], self.codes[kept])

    def among(self, *names: str) -> Mask:
        """For each pair: is its value one of these?"""
        return np.isin(self.codes, [self.names.index(name) for name in names])

    def having(self, *names: str) -> Indices:
        return np.unique(self.rows[self.among(*names)])


def _listed(cell: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, cell.split(SEPARATOR)))))


@cached
def membership(column: Column, progress: Progress) -> Membership:
    cells, codes = coded(column)
    rows = np.flatnonzero(~column.missing())
    parts = RaggedStrings.of(map(_listed, paced(cells, "Finding groups", progress)))
    pairs = RaggedStrings([], codes[rows].astype(np.int32), np.arange(len(rows) + 1)).expand(parts)
    return Membership(parts.names, rows[pairs.owners()], pairs.ids.astype(np.intp))


def tails(values: Floats, rows: Indices, share: float) -> tuple[Indices, Indices]:
    """The rows with the lowest and with the highest values. Tied rows stay together, and no row is in both."""
    rows = rows[~np.isnan(values[rows])]
    known = values[rows]
    if not len(rows):
        return rows, rows
    ordered, count = np.sort(known), max(1, round(share * len(rows)))
    low, high = known <= ordered[count - 1], known >= ordered[-count]
    if (low & high).any():
        low, high = (low & ~high, high) if (low & ~high).any() else (low, high & ~low)
    return rows[low], rows[high]


def has_long_tail(values: Floats) -> bool:
    """As prices have. Ratings do not: however skewed, too many are tied for a median to tell groups apart."""
    return abs(claims.skewness(values)) > LONG_TAIL and len(set(np.quantile(values, [0.25, 0.5, 0.75]))) == 3


@dataclass(frozen=True)
class Average:
    """With its 95% interval. What the rows cannot give is NaN."""

    count: int
    value: float
    low: float = np.nan
    high: float = np.nan


def share_of(values: Floats) -> Average:
    """Clopper and Pearson's interval, which holds for a rare class too."""
    count, hits, tail = len(values), values.sum(), claims.CHANCE / 2
    low = special.betaincinv(hits, count - hits + 1, tail) if hits else 0.0
    high = special.betaincinv(hits + 1, count - hits, 1 - tail) if hits < count else 1.0
    return Average(count, hits / count, low, high)


def median_of(values: Floats) -> Average:
    """The interval lies between two of the values, and holds for any skew."""
    count, ordered = len(values), np.sort(values)
    if count < FEWEST_FOR_INTERVAL:
        return Average(count, float(np.median(ordered)))
    rank = int(stats.binom.ppf(claims.CHANCE / 2, count, 0.5))
    return Average(count, float(np.median(ordered)), ordered[rank - 1], ordered[-rank])


def mean_of(values: Floats, population: Floats) -> Average:
    """Student's interval. A small group seldom shows its own tail, so the skew of all rows counts too."""
    count, mean = len(values), float(values.mean())
    enough = count >= FEWEST_FOR_INTERVAL and np.ptp(values)
    if not (enough and all(claims.enough_rows(each, count) for each in (values, population))):
        return Average(count, mean)
    margin = claims.margin(values.std(ddof=1) / np.sqrt(count), count - 1)
    return Average(count, mean, mean - margin, mean + margin)
