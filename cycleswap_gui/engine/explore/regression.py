"""Slopes with 95% intervals that really cover 95%: of a group among periods and places, and of one series on another.

Each has one regressor, so the formulas are short. The tests hold them equal to statsmodels, which is too large to ship
for two formulas. `benchmarks/coverage.py` checks how often the intervals contain the true value.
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
FEWEST_ROWS_ON_A_SIDE = 20
"""With fewer rows in the group, or outside it, a difference gets no interval."""
ROUNDING_ERROR = 1e-9


@dataclass(frozen=True)
class Estimate:
    """A slope, with its standard error and degrees of freedom. The error is NaN where no interval would hold."""

    value: float
    error: float = np.nan
    freedom: int = 1

    @property
    def margin(self) -> float:
        """Half the width of the 95% interval."""
        return claims.margin(self.error, self.freedom)

    @property
    def clear(self) -> bool:
        """Whether there is an interval, and it excludes 0."""
        return claims.verdict(self.value, self.margin) != "unclear"


def _ols(y: Floats, x: Floats) -> tuple[float, Floats, Floats]:
    """Regress `y` on one variable `x` with no intercept. Both have shape (n_rows,), and are already centred.

    Returns the slope; each row's weight, such that the slope is weights @ y; and the residuals.
    """
    weights = x / (x @ x)
    slope = float(weights @ y)
    return slope, weights, y - slope * x


def _slope(y: Floats, x: Floats) -> Estimate:
    """Regress `y` on `x` with an intercept. The standard error is the larger of the ordinary one and HC3.

    HC3 allows for points that vary more than others, as the shares of periods with few rows do. The slope is NaN if
    `x` is constant, and its error is NaN if one point alone decides it.
    """
    if x.std() <= ROUNDING_ERROR * np.abs(x).max():
        return Estimate(np.nan)
    freedom = len(x) - 2
    x = x - x.mean()
    slope, weights, residuals = _ols(y - y.mean(), x)
    leverage = 1 / len(x) + weights * x
    if leverage.max() > 1 - ROUNDING_ERROR:
        return Estimate(slope, np.nan, freedom)
    ordinary_variance = (residuals @ residuals) / freedom / (x @ x)
    hc3_variance = np.square(weights * residuals / (1 - leverage)).sum()
    return Estimate(slope, float(np.sqrt(max(ordinary_variance, hc3_variance))), freedom)


def slope_over_time(y: Floats, x: Floats) -> Estimate:
    """Regress one time series on another, with an interval that is not fooled by trends.

    Two series that drift often look related by luck. The usual interval holds for series that forget their past, and
    that of the slope between their changes from period to period holds for series that drift. A few periods cannot
    show which kind they are, so this interval covers both. Each uses the larger of the ordinary and the HC3 error.

    Parameters
    ----------
    y, x : arrays of shape (n_periods,)
        In order of time, for three periods or more.

    Returns
    -------
    Estimate
        The least-squares slope. It has no interval if `y` is constant, or if `x` rises by the same step in each period.

    References
    ----------
    Granger and Newbold (1974), Spurious regressions in econometrics. Journal of Econometrics 2, 111–120.
    """
    of_levels = _slope(y, x)
    if np.ptp(y) == 0:
        return replace(of_levels, error=np.nan)
    of_changes = _slope(np.diff(y), np.diff(x))
    margin = np.maximum(of_levels.margin, abs(of_levels.value - of_changes.value) + of_changes.margin)
    # This is the standard error that would give that margin.
    return replace(of_levels, error=margin / claims.margin(1, of_levels.freedom))


def _clustered_variance(scores: Floats, clusters: Indices) -> float:
    """Return the cluster-robust variance of a slope, with the factor G ÷ (G − 1) for G clusters. It is 0 for one cluster.

    `scores` has each observation's weight in the slope times its residual, and `clusters` has its cluster's label.
    """
    _, cluster_numbers = np.unique(clusters, return_inverse=True)
    sums = np.bincount(cluster_numbers, scores)
    if len(sums) == 1:
        return 0.0
    return float(sums @ sums) * len(sums) / (len(sums) - 1)


@dataclass(frozen=True, eq=False)
class Design:
    """The observations of a regression on a group indicator: one for each row of the table and each place that it lists.

    Each array has an entry for each observation.
    """

    rows: Indices
    """Its row in the table."""
    inside: Mask
    """Whether it is in the group."""
    clusters: Indices
    """Its place, as a number."""
    periods: Indices

    @classmethod
    def of(
        cls, group: Membership, members: tuple[str, ...], places: Membership | None, periods: Indices
    ) -> "Design":
        """Lay out the observations. Rows with a blank group, place or time are left out.

        Parameters
        ----------
        group : Membership
            The values of the group column in each row.
        members : tuple of str
            The values that are in the group.
        places : Membership or None
            The values of the cluster column. If that is the group column too, each observation is in the group or not
            by its own place. With None, each row is its own cluster.
        periods : array of shape (n_table_rows,)
            Each row's period as a number, or −1 if it has none.

        Returns
        -------
        Design
        """
        if places is None or places is group:
            rows = group.rows
            inside = group.among(*members)
            clusters = rows if places is None else group.codes
        else:
            places = places.within(group.rows)
            rows = places.rows
            inside = np.isin(rows, group.having(*members))
            clusters = places.codes
        has_period = periods[rows] >= 0
        return cls(rows[has_period], inside[has_period], clusters[has_period], periods[rows][has_period])

    @cached_property
    def few_clusters(self) -> bool:
        """Whether the group, or the rest, has under five clusters. An interval then describes only those clusters."""
        in_group = len(np.unique(self.clusters[self.inside]))
        outside = len(np.unique(self.clusters[~self.inside]))
        return min(in_group, outside) < FEWEST_CLUSTERS

    def smaller_side(self, among: Mask | None = None) -> int:
        """Return how many different table rows the group or the rest has, whichever has fewer.

        `among` has an entry for each row of the table. If it is given, only the rows where it is True count.
        """
        counts = np.ones(len(self.rows), bool) if among is None else among[self.rows]
        in_group = np.count_nonzero(np.bincount(self.rows[self.inside & counts]))
        outside = np.count_nonzero(np.bincount(self.rows[~self.inside & counts]))
        return int(min(in_group, outside))

    def effect(self, outcome: Floats) -> Estimate:
        """Estimate how much higher an outcome is in the group than in the other rows of the same period.

        This is statsmodels' `ols("outcome ~ inside + C(period)")`, with errors clustered by place and by row. Taking
        each period's mean out of both variables gives the same slope and residuals as a column for each period, and
        needs much less memory.

        Parameters
        ----------
        outcome : array of shape (n_table_rows,)

        Returns
        -------
        Estimate
            With no interval if the smaller side has under 20 rows, or under 16 × the squared skewness of the outcome.

        Raises
        ------
        UserError
            If no period has rows both in the group and outside it.

        References
        ----------
        Cameron, Gelbach and Miller (2011), Robust inference with multiway clustering. Journal of Business and Economic
        Statistics 29, 238–249.
        """
        values = outcome[self.rows]
        indicator = self.inside.astype(float)
        y = values - group_means(self.periods, values)
        x = indicator - group_means(self.periods, indicator)
        freedom = len(x) - len(np.unique(self.periods)) - 1
        if not x.any() or freedom < 1:
            remedy = "Choose other values for the group, or longer periods."
            if self.inside.any() and not self.inside.all():
                raise UserError(
                    "The group and the other rows never share a period, so they cannot be compared.", remedy
                )
            raise UserError("All the rows are on one side, so there is nothing to compare.", remedy)
        smaller_side = self.smaller_side()
        if (
            smaller_side < FEWEST_ROWS_ON_A_SIDE
            or np.ptp(values) == 0
            or not claims.enough_rows(values, smaller_side)
        ):
            slope, _, _ = _ols(y, x)
            return Estimate(slope)
        return self._with_widest_interval(y, x, freedom, smaller_side)

    def _with_widest_interval(self, y: Floats, x: Floats, freedom: int, smaller_side: int) -> Estimate:
        """Return the slope of the centred `y` on `x`, with the widest of three intervals.

        Errors that are clustered by place and by row can be too small, if the places are few or a small group happens
        to vary little. So the ordinary interval, and one that is clustered by row alone, are tried too.
        """
        slope, weights, residuals = _ols(y, x)
        count = len(x)

        def estimate(variance: float, independent_units: int) -> Estimate:
            error = float(
                np.sqrt(variance * (count - 1) / freedom)
            )  # the small-sample correction of statsmodels
            return Estimate(slope, error, min(independent_units - 1, freedom))

        scores = weights * residuals
        ordinary = float((residuals @ residuals) / (count - 1) / (x @ x))
        by_row = _clustered_variance(scores, self.rows)
        estimates = [estimate(ordinary, smaller_side), estimate(by_row, smaller_side)]
        places = len(np.unique(self.clusters))
        if places > 1:
            # Each observation is in one place and one row, so the sum of the two variances counts it twice.
            counted_twice = _clustered_variance(scores, np.arange(count))
            two_way = _clustered_variance(scores, self.clusters) + by_row - counted_twice
            estimates.append(estimate(max(two_way, 0), places))
        return max(estimates, key=lambda candidate: candidate.margin)
