"""Columns as groups of rows, and a group's mean with its interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.corpus import RaggedStrings
from cycleswap_gui.engine.table import Column, Floats, Indices, coded
from cycleswap_gui.progress import Progress, paced

SEPARATOR = ";"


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
        return [self.names[n] for n in np.argsort(-self.sizes, kind="stable")[:most] if self.sizes[n]]

    def within(self, rows: Indices) -> "Membership":
        kept = np.isin(self.rows, rows)
        return Membership(self.names, self.rows[kept], self.codes[kept])

    def among(self, *names: str) -> NDArray[np.bool_]:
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


@dataclass(frozen=True)
class Mean:
    """With its 95% interval. What too few rows cannot give is NaN."""

    count: int
    value: float
    low: float
    high: float


def mean_of(values: Floats, is_share: bool) -> Mean:
    """Student's interval or, for a share, Wilson's, which stays honest at 0% and 100%."""
    count = len(values)
    mean = float(values.mean()) if count else np.nan
    if count < 2:
        return Mean(count, mean, np.nan, np.nan)
    if is_share:
        return Mean(count, mean, *stats.binomtest(int(values.sum()), count).proportion_ci(method="wilson"))
    margin = stats.t.ppf(0.975, count - 1) * values.std(ddof=1) / np.sqrt(count)
    return Mean(count, mean, mean - margin, mean + margin)
