"""A classifier as a measuring instrument: its predictions, its errors, and effects measured with it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import structs
from numpy.typing import NDArray
from scipy.special import stdtrit
from scipy.stats import fisher_exact

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.explore.groups import Membership
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models.fitting import fit
from cycleswap_gui.engine.models.splits import folds_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe, Split

FOLDS = 5
FEWEST_CLUSTERS = 5
"""With fewer on either side of the indicator, clustered errors come out far too small."""
FEWEST_TO_CHECK = 20
WEAKEST_FACTOR = 0.2
SIGNIFICANCE = 0.01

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


@dataclass(frozen=True)
class Estimate:
    """A slope, with its standard error and degrees of freedom."""

    value: float
    error: float
    freedom: int

    @property
    def margin(self) -> float:
        """Half of the 95% interval."""
        return stdtrit(self.freedom, 0.975) * self.error

    @property
    def clear(self) -> bool:
        return abs(self.value) > self.margin

    def divided(self, factor: float) -> "Estimate":
        return Estimate(self.value / factor, self.error / factor, self.freedom)


def _ols(y: Floats, x: Floats, **options: Any) -> Any:
    from statsmodels.regression.linear_model import OLS  # late: only this view needs it

    return OLS(y, x, hasconst=False).fit(**options)


def slope(y: Floats, x: Floats) -> Estimate:
    """Least squares with an intercept, for three points or more."""
    spread = x.std()
    fitted = _ols(y, np.column_stack([(x - x.mean()) / spread, np.ones(len(x))]))
    return Estimate(fitted.params[0], fitted.bse[0], len(x) - 2).divided(spread)


@dataclass(frozen=True, eq=False)
class Design:
    """The regression's lines: one for each row of the table and each place that it lists."""

    rows: Indices
    inside: NDArray[np.bool_]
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

    def effect(self, outcome: Floats) -> Estimate:
        """`outcome ~ inside + C(period)` with clustered errors.

        Taking out each period's mean gives the same slope and residuals as a column per period, in the
        memory of one column. With few clusters the error is no smaller than one clustered by row.
        """
        _, periods, sizes = np.unique(self.periods, return_inverse=True, return_counts=True)
        y, x = (
            v - (np.bincount(periods, v) / sizes)[periods] for v in (outcome[self.rows], 1.0 * self.inside)
        )
        freedom = len(x) - len(sizes) - 1
        if not x.any() or freedom < 1:
            raise UserError(
                "The group and the other rows never share a period, so they cannot be compared."
                if 0 < self.inside.sum() < len(x)
                else "All the rows are on one side, so there is nothing to compare.",
                "Choose other values for the group, or longer periods.",
            )
        estimates = []
        for clusters in [self.clusters, self.rows][: 1 + self.few_clusters]:
            names, codes = np.unique(clusters, return_inverse=True)
            if len(names) > 1:
                fitted = _ols(y, x[:, None], cov_type="cluster", cov_kwds={"groups": codes})
                error = float(np.sqrt(fitted.cov_params()[0, 0] * (len(x) - 1) / freedom))
                estimates.append(Estimate(fitted.params[0], error, len(names) - 1))
        if not estimates:
            raise UserError(
                "Only one row has a group, so there is nothing to compare.", "Choose another column."
            )
        return max(estimates, key=lambda each: each.margin)


@dataclass(frozen=True, eq=False)
class GroupEffects:
    """The group's share minus that of the other rows. `errors` are of all lines, of the group and of the others."""

    label: Estimate
    predicted: Estimate
    errors: tuple[Errors, Errors, Errors]
    verdict: Verdict
    """Whether the correction can be trusted."""

    @property
    def corrected(self) -> Estimate | None:
        factor = self.errors[0].factor
        return self.predicted.divided(factor) if factor > 0.01 else None


def group_effects(design: Design, label: Floats, predicted: Floats, progress: Progress) -> GroupEffects:
    def effect(outcome: Floats) -> Estimate:
        progress("Measuring the effect", 0)
        return design.effect(outcome)

    sides = design.rows[design.inside], design.rows[~design.inside]
    overall, inside, outside = (Errors.on(rows, label, predicted) for rows in (design.rows, *sides))
    # The tests count each text once, however many places list it.
    distinct = [Errors.on(np.unique(rows), label, predicted) for rows in sides]

    def differ(*wrong_of: tuple[int, int]) -> bool:
        return fisher_exact([[wrong, count - wrong] for wrong, count in wrong_of]).pvalue < SIGNIFICANCE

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
        clear = abs(left.value) > stdtrit(left.freedom, 1 - SIGNIFICANCE / 2) * left.error + 1e-12
        return "biased" if clear else "fine"

    return GroupEffects(effect(label), effect(predicted), (overall, inside, outside), verdict())
