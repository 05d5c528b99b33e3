"""A classifier as a measuring instrument: its predictions, its errors, and effects measured with it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from msgspec import structs

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.regression import FEWEST_TO_CHECK, Design, Estimate
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models.fitting import fit
from cycleswap_gui.engine.models.splits import folds_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices, Mask
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe, Split

FOLDS = 5
FEWEST_ERRORS = 10
WEAKEST_FACTOR = 0.2
CHECKS = 3
"""Misses, false alarms, and the two together: any of them can speak against dividing by the factor."""

Verdict = Literal["fine", "unequal misses", "unequal false alarms", "biased", "weak", "unchecked"]


@cached
def cross_fit(problem: Problem, label: Floats, recipe: Recipe, split: Split, progress: Progress) -> Floats:
    """For every row, 0 or 1 from a model that read only the texts of other rows. NaN where there is no target.

    Of `split`, it reads the seed and whether copies stay together.
    """
    rows = problem.rows
    if (rarer := int(min(label[rows].sum(), len(rows) - label[rows].sum()))) < FOLDS:
        raise UserError(
            f"Cross-fitting needs {FOLDS} rows with the label and {FOLDS} without, and one side has only {rarer}.",
            "Measure another label, or add rows.",
        )
    roles = structs.replace(problem.roles, others=())
    problem = replace(
        problem, roles=roles, y=(label == 1).astype(np.intp), classes=("no", "yes"), opened=None
    )
    inputs, predicted = problem.inputs, np.full(len(label), np.nan)
    split = Split("stratified", FOLDS, split.seed, copies_together=split.copies_together)
    for n, fold in enumerate(folds_of(problem, rows, split, progress)):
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
