"""A classifier as a measuring instrument: its predictions, its errors, and effects measured with it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import structs

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import group_means
from cycleswap_gui.engine.explore.groups import Membership
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models.fitting import fit
from cycleswap_gui.engine.models.splits import folds_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe, Split

FOLDS = 5
FEWEST_CLUSTERS = 5
"""With fewer on either side of the indicator, clustered errors come out far too small."""
FEWEST_TO_CHECK = 20
FEWEST_ERRORS = 10
WEAKEST_FACTOR = 0.2
CHECKS = 3
"""Misses, false alarms, and the two together: any of them can speak against dividing by the factor."""

Verdict = Literal["fine", "unequal misses", "unequal false alarms", "biased", "weak", "unchecked"]


@cached
def cross_fit(problem: Problem, label: Floats, recipe: Recipe, seed: int, progress: Progress) -> Floats:
    """For every row, 0 or 1 from a model that read only the texts of other rows. NaN where there is no target."""
    rows = problem.rows
    if (rarer := int(min(label[rows].sum(), len(rows) - label[rows].sum()))) < FOLDS:
        raise UserError(
            f"Cross-fitting needs {FOLDS} rows with the label and {FOLDS} without, and one side has only {rarer}.",
            "Measure another label, or add rows.",
        )
    roles = structs.replace(problem.roles, others=())
    problem = replace(problem, roles=roles, y=(label == 1).astype(np.intp), classes=("no", "yes"))
    inputs, predicted = problem.inputs, np.full(len(label), np.nan)
    for n, fold in enumerate(folds_of(problem, rows, Split("stratified", FOLDS, seed))):
        step = part(progress, f"Fitting fold {n + 1} of {FOLDS}", n, FOLDS)
        model = fit(problem, Plan(recipe), fold.train, step)
        predicted[fold.test] = model.predict(inputs, fold.test, step).argmax(axis=1)
    return predicted


@dataclass(frozen=True, eq=False)
class Errors:
    """A classifier's mistakes on some rows. A row that is given twice counts twice."""

    rows: Indices
    positives: int
    false_alarms: Indices
    misses: Indices

    @classmethod
    def on(cls, rows: Indices, label: Floats, predicted: Floats) -> "Errors":
        truth, guess = label[rows], predicted[rows]
        return cls(rows, int(truth.sum()), rows[guess > truth], rows[guess < truth])

    @property
    def negatives(self) -> int:
        return len(self.rows) - self.positives

    @property
    def p0(self) -> float:
        return len(self.false_alarms) / self.negatives if self.negatives else np.nan

    @property
    def p1(self) -> float:
        return len(self.misses) / self.positives if self.positives else np.nan

    @property
    def factor(self) -> float:
        return 1 - self.p0 - self.p1

    @property
    def factor_error(self) -> float:
        return np.sqrt(self.p0 * (1 - self.p0) / self.negatives + self.p1 * (1 - self.p1) / self.positives)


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


def _ols(y: Floats, x: Floats) -> Any:
    from statsmodels.regression.linear_model import OLS  # late: only this view needs it

    return OLS(y, x, hasconst=False).fit()


def _slope(y: Floats, x: Floats) -> Estimate:
    """Least squares with an intercept. HC3 errors allow for periods of few rows, whose shares vary more."""
    spread = x.std()
    if spread <= 1e-9 * np.abs(x).max():
        return Estimate(np.nan)
    fitted = _ols(y, np.column_stack([(x - x.mean()) / spread, np.ones(len(x))]))
    with np.errstate(all="ignore"):
        error = np.maximum(fitted.bse[0], fitted.HC3_se[0]) if len(x) > 2 else np.nan
    return Estimate(fitted.params[0] / spread, error / spread if np.isfinite(error) else np.nan, len(x) - 2)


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
        from statsmodels.stats.sandwich_covariance import cov_cluster

        y, x = (v - group_means(self.periods, v) for v in (outcome[self.rows], 1.0 * self.inside))
        freedom = len(x) - len(np.unique(self.periods)) - 1
        if not x.any() or freedom < 1:
            raise UserError(
                "The group and the other rows never share a period, so they cannot be compared."
                if 0 < self.inside.sum() < len(x)
                else "All the rows are on one side, so there is nothing to compare.",
                "Choose other values for the group, or longer periods.",
            )
        fitted, values, count = _ols(y, x[:, None]), outcome[self.rows], self.smaller_side()
        value = float(fitted.params[0])
        if count < FEWEST_TO_CHECK or not np.ptp(values) or not claims.enough_rows(values, count):
            return Estimate(value)

        def clustered(by: Indices) -> tuple[float, int]:
            names, codes = np.unique(by, return_inverse=True)
            return (cov_cluster(fitted, codes).item() if len(names) > 1 else 0.0), len(names) - 1

        (by_row, _), (by_place, places) = clustered(self.rows), clustered(self.clusters)
        both = max(by_place + by_row - fitted.cov_HC1.item(), 0)
        estimates = (
            Estimate(value, float(np.sqrt(variance * (len(x) - 1) / freedom)), min(clusters, freedom))
            for variance, clusters in (
                (fitted.cov_params().item(), count - 1),
                (by_row, count - 1),
                (both, places),
            )
            if clusters
        )
        return max(estimates, key=lambda each: each.margin)


@dataclass(frozen=True, eq=False)
class GroupEffects:
    """The group's share minus that of the other rows. `errors` are of all lines, of the group and of the others."""

    label: Estimate
    predicted: Estimate
    from_sample: Estimate
    errors: tuple[Errors, Errors, Errors]
    verdict: Verdict
    """Whether dividing by 1 − p0 − p1 can be trusted."""

    @property
    def corrected(self) -> Estimate | None:
        """The division: none if it gives only noise or an impossible size, and no interval unless it is trusted."""
        overall, predicted = self.errors[0], self.predicted
        if self.verdict == "weak" or abs(predicted.value) > overall.factor:
            return None
        value = predicted.value / overall.factor
        error = np.hypot(predicted.error, value * overall.factor_error) / overall.factor
        return Estimate(value, error if self.verdict == "fine" else np.nan, predicted.freedom)


def labelled_sample(rows: Indices, size: int, share: float, seed: int) -> Mask:
    """For each of the table's `size` rows: is it in a random sample of `rows`? A larger sample keeps a smaller one."""
    chosen = np.zeros(size, bool)
    # A stream of its own, so that the sample has nothing to do with the folds or with generated rows.
    order = np.random.default_rng(seed).spawn(1)[0].permutation(rows)
    chosen[order[: max(1, round(share * len(rows)))]] = True
    return chosen


def group_effects(
    design: Design, label: Floats, predicted: Floats, share: float, seed: int, progress: Progress
) -> GroupEffects:
    """`from_sample` adds the errors seen in a labelled `share` of the rows, scaled up, to the predictions."""

    def effect(outcome: Floats) -> Estimate:
        progress("Measuring the effect", 0)
        return design.effect(outcome)

    sides = design.rows[design.inside], design.rows[~design.inside]
    overall, inside, outside = (Errors.on(rows, label, predicted) for rows in (design.rows, *sides))
    # The tests count each text once, however many places list it.
    distinct = [Errors.on(np.unique(rows), label, predicted) for rows in sides]

    def differ(*wrong_of: tuple[int, int]) -> bool:
        wrong, counts = np.array(wrong_of, float).T
        rows, all_wrong = int(counts.sum()), int(wrong.sum())
        return rows > 0 and bool(claims.counted_leanings(counts[:1], wrong[:1], rows, all_wrong, CHECKS)[0])

    def verdict() -> Verdict:
        if not overall.factor >= WEAKEST_FACTOR:
            return "weak"
        if differ(*((len(each.misses), each.positives) for each in distinct)):
            return "unequal misses"
        if differ(*((len(each.false_alarms), each.negatives) for each in distinct)):
            return "unequal false alarms"
        if min(min(each.positives, each.negatives) for each in distinct) < FEWEST_TO_CHECK:
            return "unchecked"
        # Two small differences in the rates can add up to a clear miss of the label's own effect.
        left = effect(predicted - overall.factor * label)
        if np.isnan(left.error) and (overall.p0 or overall.p1):
            return "unchecked"
        return (
            "biased" if abs(left.value) > claims.margin(left.error, left.freedom, CHECKS) + 1e-12 else "fine"
        )

    by_label, rows = effect(label), np.unique(design.rows)
    labelled = labelled_sample(rows, len(label), share, seed)
    from_sample = effect(predicted + labelled / labelled[rows].mean() * (label - predicted))
    wrong = labelled & (label != predicted)
    # Errors that the sample did not meet add nothing to the standard error.
    if design.smaller_side(labelled) < FEWEST_TO_CHECK or (share < 1 and wrong.sum() < FEWEST_ERRORS):
        from_sample = Estimate(from_sample.value)
    return GroupEffects(by_label, effect(predicted), from_sample, (overall, inside, outside), verdict())
