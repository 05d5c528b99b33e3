"""Slopes whose intervals hold their rate: of a group among periods and places, and of one series on another.

Each has one regressor, so the formulas are short. The tests hold them equal to statsmodels,
which is too large to ship for two formulas.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import group_means
from cycleswap_gui.engine.explore.groups import Membership
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.errors import UserError

FEWEST_CLUSTERS = 5
"""With fewer on either side of the indicator, clustered errors come out far too small."""
FEWEST_TO_CHECK = 20


@dataclass(frozen=True)
class Estimate:
    """A slope, with its standard error and degrees of freedom. The error is NaN where no interval would hold."""

    value: float
    error: float = np.nan
    freedom: int = 1

    @property
    def margin(self) -> float:
        """Half of the 95% interval."""
        return claims.margin(self.error, self.freedom)

    @property
    def clear(self) -> bool:
        return claims.verdict(self.value, self.margin) != "unclear"


def _ols(y: Floats, x: Floats) -> tuple[float, Floats, Floats]:
    """Least squares with no intercept: the slope, each row's weight in it, and the residuals."""
    weights = x / (x @ x)
    slope = float(weights @ y)
    return slope, weights, y - slope * x


def _slope(y: Floats, x: Floats) -> Estimate:
    """Least squares with an intercept. HC3 errors allow for periods of few rows, whose shares vary more."""
    if x.std() <= 1e-9 * np.abs(x).max():
        return Estimate(np.nan)
    x, freedom = x - x.mean(), len(x) - 2
    slope, weights, residuals = _ols(y - y.mean(), x)
    leverage = 1 / len(x) + weights * x
    if leverage.max() > 1 - 1e-9:  # one period alone decides the slope
        return Estimate(slope, np.nan, freedom)
    ordinary = (residuals @ residuals) / freedom / (x @ x)
    hc3 = np.square(weights * residuals / (1 - leverage)).sum()
    return Estimate(slope, float(np.sqrt(max(ordinary, hc3))), freedom)


def slope_over_time(y: Floats, x: Floats) -> Estimate:
    """Least squares of one series on another, for three periods or more.

    Its usual interval holds for series that forget their past, and that of the slope between their changes
    holds for series that drift. A few periods cannot show which kind they are, so this interval covers both.
    """
    levels, changes = _slope(y, x), _slope(np.diff(y), np.diff(x))
    margin = np.maximum(levels.margin, abs(levels.value - changes.value) + changes.margin)
    return replace(levels, error=margin / claims.margin(1, levels.freedom) if np.ptp(y) else np.nan)


@dataclass(frozen=True, eq=False)
class Design:
    """The regression's lines: one for each row of the table and each place that it lists."""

    rows: Indices
    inside: Mask
    clusters: Indices
    periods: Indices

    @classmethod
    def of(
        cls, group: Membership, members: tuple[str, ...], places: Membership | None, periods: Indices
    ) -> "Design":
        """`periods` has a value per table row, −1 if unknown. With no places, each row is its own cluster."""
        if places is None or places is group:
            rows, inside = group.rows, group.among(*members)
            clusters = rows if places is None else group.codes
        else:
            places = places.within(group.rows)
            rows, inside, clusters = places.rows, np.isin(places.rows, group.having(*members)), places.codes
        dated = periods[rows] >= 0
        return cls(rows[dated], inside[dated], clusters[dated], periods[rows][dated])

    @cached_property
    def few_clusters(self) -> bool:
        return (
            min(len(np.unique(self.clusters[self.inside == side])) for side in (True, False))
            < FEWEST_CLUSTERS
        )

    def smaller_side(self, among: Mask | None = None) -> int:
        """How many rows of the table, of those `among`, the group or the rest has: whichever has fewer."""
        kept = True if among is None else among[self.rows]
        return min(
            int(np.count_nonzero(np.bincount(self.rows[(self.inside == side) & kept])))
            for side in (True, False)
        )

    def effect(self, outcome: Floats) -> Estimate:
        """`outcome ~ inside + C(period)`, with errors clustered by place and by row.

        Taking out each period's mean gives the same slope and residuals as a column per period, in the
        memory of one column. Few places, or a small group that happens to vary little, can make that error
        too small. So the interval is never narrower than the ordinary one, or one clustered by row alone.
        """
        y, x = (v - group_means(self.periods, v) for v in (outcome[self.rows], 1.0 * self.inside))
        freedom = len(x) - len(np.unique(self.periods)) - 1
        if not x.any() or freedom < 1:
            raise UserError(
                "The group and the other rows never share a period, so they cannot be compared."
                if 0 < self.inside.sum() < len(x)
                else "All the rows are on one side, so there is nothing to compare.",
                "Choose other values for the group, or longer periods.",
            )
        (value, weights, residuals), values, count = _ols(y, x), outcome[self.rows], self.smaller_side()
        if count < FEWEST_TO_CHECK or not np.ptp(values) or not claims.enough_rows(values, count):
            return Estimate(value)

        def clustered(by: Indices) -> tuple[float, int]:
            sums = np.bincount(np.unique(by, return_inverse=True)[1], weights * residuals)
            return (float(sums @ sums) * len(sums) / (len(sums) - 1) if len(sums) > 1 else 0.0), len(sums) - 1

        (by_row, _), (by_place, places) = clustered(self.rows), clustered(self.clusters)
        both = max(by_place + by_row - clustered(np.arange(len(x)))[0], 0)
        estimates = (
            Estimate(value, float(np.sqrt(variance * (len(x) - 1) / freedom)), min(clusters, freedom))
            for variance, clusters in (
                ((residuals @ residuals) / (len(x) - 1) / (x @ x), count - 1),
                (by_row, count - 1),
                (both, places),
            )
            if clusters
        )
        return max(estimates, key=lambda each: each.margin)
