"""A classifier as a measuring instrument: its predictions, its errors, and group differences that are measured with it.

A classifier's errors shrink a difference between groups. With a false positive rate p0 and a false negative rate p1, the
difference in predictions is (1 − p0 − p1) times the difference in labels, if both rates are the same in the two groups.

Throughout, `label` and `predicted` have 0 or 1 for each row of the table.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from msgspec import structs

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.regression import FEWEST_ROWS_ON_A_SIDE, Design, Estimate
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
"""A labelled sample must contain so many of the classifier's errors, for its correction to get an interval."""
WEAKEST_FACTOR = 0.2
"""Dividing by a smaller 1 − p0 − p1 gives only noise."""
CHECKS = 3
"""Three tests can speak against dividing: of false negatives, of false positives, and of both. Each is at 5% ÷ 3."""
ROUNDING_ERROR = 1e-12

Verdict = Literal["fine", "unequal misses", "unequal false alarms", "biased", "weak", "unchecked"]


@cached
def cross_fit(problem: Problem, label: Floats, recipe: Recipe, split: Split, progress: Progress) -> Floats:
    """Predict a 0-or-1 label for every row from its text, with a model that never saw that row (cross-fitting).

    Parameters
    ----------
    problem : Problem
        The table. Its other columns are not read, so that the prediction measures only the text.
    label : array of shape (n_table_rows,)
        1 for the rows that have the label, and 0 for the others.
    recipe : Recipe
        The classifier.
    split : Split
        Only its seed is read, and whether copies stay together. The folds are always five stratified ones.

    Returns
    -------
    array of shape (n_table_rows,)
        0 or 1; NaN for a row with no target.
    """
    rows = problem.rows
    positives = label[rows].sum()
    rarer_side = int(min(positives, len(rows) - positives))
    if rarer_side < FOLDS:
        raise UserError(
            f"Cross-fitting needs {FOLDS} rows with the label and {FOLDS} without, and one side has only {rarer_side}.",
            "Measure another label, or add rows.",
        )
    text_only = structs.replace(problem.roles, others=())
    y = (label == 1).astype(np.intp)
    problem = replace(problem, roles=text_only, y=y, classes=("no", "yes"), opened=None)
    stratified = Split("stratified", FOLDS, split.seed, copies_together=split.copies_together)
    predicted = np.full(len(label), np.nan)
    for n, fold in enumerate(folds_of(problem, rows, stratified, progress)):
        step = part(progress, f"Fitting fold {n + 1} of {FOLDS}", n, FOLDS)
        model = fit(problem, Plan(recipe), fold.train, step)
        predicted[fold.test] = model.predict(problem.inputs, fold.test, step).argmax(axis=1)
    return predicted


@dataclass(frozen=True, eq=False)
class Errors:
    """A classifier's mistakes on some rows. A row that is given twice counts twice."""

    rows: Indices
    positives: int
    """How many of them have the label."""
    false_alarms: Indices
    """The false positives, as rows of the table."""
    misses: Indices
    """The false negatives, as rows of the table."""

    @classmethod
    def on(cls, rows: Indices, label: Floats, predicted: Floats) -> "Errors":
        """Find the mistakes in these rows. `label` and `predicted` have 0 or 1 for each row of the table."""
        actual = label[rows]
        guessed = predicted[rows]
        return cls(
            rows, int(actual.sum()), false_alarms=rows[guessed > actual], misses=rows[guessed < actual]
        )

    @property
    def negatives(self) -> int:
        """How many of the rows lack the label."""
        return len(self.rows) - self.positives

    @property
    def p0(self) -> float:
        """The false positive rate, or NaN if every row has the label."""
        return len(self.false_alarms) / self.negatives if self.negatives else np.nan

    @property
    def p1(self) -> float:
        """The false negative rate, or NaN if no row has the label."""
        return len(self.misses) / self.positives if self.positives else np.nan

    @property
    def factor(self) -> float:
        """1 − p0 − p1, the share of a true difference that is left in the predictions."""
        return 1 - self.p0 - self.p1

    @property
    def factor_error(self) -> float:
        """The standard error of that factor, from the binomial variances of the two rates."""
        return np.sqrt(self.p0 * (1 - self.p0) / self.negatives + self.p1 * (1 - self.p1) / self.positives)


@dataclass(frozen=True, eq=False)
class GroupEffects:
    """The share with the label in a group, minus that in the other rows, measured in several ways."""

    label: Estimate
    """With the true labels."""
    predicted: Estimate
    """With the classifier's predictions in their place."""
    from_sample: Estimate
    """With the predictions, corrected by a labelled sample."""
    errors: tuple[Errors, Errors, Errors]
    """In all observations, in the group, and in the others."""
    verdict: Verdict
    """Whether dividing by 1 − p0 − p1 can be trusted."""

    @property
    def corrected(self) -> Estimate | None:
        """The predictions' difference ÷ (1 − p0 − p1), with a standard error by the delta method.

        None if the classifier is weak, or if the result is beyond ±100 points. It has an interval only if the verdict
        is "fine".
        """
        overall = self.errors[0]
        predicted = self.predicted
        if self.verdict == "weak" or abs(predicted.value) > overall.factor:
            return None
        value = predicted.value / overall.factor
        if self.verdict != "fine":
            return Estimate(value, np.nan, predicted.freedom)
        error = np.hypot(predicted.error, value * overall.factor_error) / overall.factor
        return Estimate(value, error, predicted.freedom)


def labelled_sample(rows: Indices, size: int, share: float, seed: int) -> Mask:
    """Draw the rows whose true labels a correction may use.

    Parameters
    ----------
    rows : array of shape (n_rows,)
        The rows to draw from.
    size : int
        The number of rows in the table.
    share : float
        The share of `rows` to draw. With the same seed, a larger sample contains every smaller one.
    seed : int

    Returns
    -------
    boolean array of shape (size,)
    """
    # A spawned generator, so that the sample has nothing to do with folds or generated rows from the same seed.
    shuffled = np.random.default_rng(seed).spawn(1)[0].permutation(rows)
    is_labelled = np.zeros(size, bool)
    is_labelled[shuffled[: max(1, round(share * len(rows)))]] = True
    return is_labelled


def _effect(design: Design, outcome: Floats, progress: Progress) -> Estimate:
    """Return the group's difference in an outcome, after giving the user a chance to cancel."""
    progress("Measuring the effect", 0)
    return design.effect(outcome)


def _rates_differ(wrong_inside: int, rows_inside: int, wrong_outside: int, rows_outside: int) -> bool:
    """Return whether an error rate differs between a group and the other rows, by Fisher's exact test at 5% ÷ 3."""
    rows = rows_inside + rows_outside
    if rows == 0:
        return False
    (direction,) = claims.fisher_directions_from_counts(
        np.array([rows_inside], float),
        np.array([wrong_inside], float),
        rows,
        wrong_inside + wrong_outside,
        CHECKS,
    )
    return bool(direction != 0)


def _verdict_on_dividing(
    design: Design, label: Floats, predicted: Floats, overall: Errors, progress: Progress
) -> Verdict:
    """Return "fine" if dividing the predictions' difference by 1 − p0 − p1 can be trusted, or else the reason why not.

    | verdict | reason |
    |---|---|
    | weak | the factor is below 0.2 |
    | unequal misses, unequal false alarms | p1 or p0 differs between the group and the other rows |
    | unchecked | a side has under 20 rows with the label, or without it, so the rates cannot be compared |
    | biased | the result of dividing differs from the true labels' difference by more than luck |
    """
    if np.isnan(overall.factor) or overall.factor < WEAKEST_FACTOR:
        return "weak"
    # The tests count each text once, however many places it lists.
    inside = Errors.on(np.unique(design.rows[design.inside]), label, predicted)
    outside = Errors.on(np.unique(design.rows[~design.inside]), label, predicted)
    if _rates_differ(len(inside.misses), inside.positives, len(outside.misses), outside.positives):
        return "unequal misses"
    if _rates_differ(
        len(inside.false_alarms), inside.negatives, len(outside.false_alarms), outside.negatives
    ):
        return "unequal false alarms"
    if min(inside.positives, inside.negatives, outside.positives, outside.negatives) < FEWEST_ROWS_ON_A_SIDE:
        return "unchecked"

    # Two small differences in the rates can add up to a clear bias. If dividing is right, this effect is 0.
    bias = _effect(design, predicted - overall.factor * label, progress)
    makes_errors = overall.p0 > 0 or overall.p1 > 0
    if np.isnan(bias.error) and makes_errors:
        return "unchecked"
    if abs(bias.value) > claims.margin(bias.error, bias.freedom, CHECKS) + ROUNDING_ERROR:
        return "biased"
    return "fine"


def _corrected_by_a_sample(
    design: Design, label: Floats, predicted: Floats, share: float, seed: int, progress: Progress
) -> Estimate:
    """Return the group's difference in `predicted + is_labelled ÷ share × (label − predicted)`.

    The errors in a random `share` of the rows are scaled up to stand for all errors. That is unbiased even where the
    error rates differ by group. An interval needs 20 labelled rows on each side, and 10 errors among them.
    """
    rows = np.unique(design.rows)
    is_labelled = labelled_sample(rows, len(label), share, seed)
    weights = is_labelled / is_labelled[rows].mean()
    estimate = _effect(design, predicted + weights * (label - predicted), progress)
    # Errors that the sample did not meet add nothing to the standard error, which is then too small.
    errors_met = (is_labelled & (label != predicted)).sum()
    has_met_too_few = share < 1 and errors_met < FEWEST_ERRORS
    if design.smaller_side(is_labelled) < FEWEST_ROWS_ON_A_SIDE or has_met_too_few:
        return Estimate(estimate.value)
    return estimate


def group_effects(
    design: Design, label: Floats, predicted: Floats, share: float, seed: int, progress: Progress
) -> GroupEffects:
    """Measure a group's difference with the true labels, with a classifier's predictions, and with two corrections.

    One correction divides by 1 − p0 − p1, and needs equal error rates in both groups. The other adds the errors that a
    random labelled sample shows, and needs no such assumption.

    Parameters
    ----------
    design : Design
        The observations: which are in the group, and their clusters and periods.
    label, predicted : arrays of shape (n_table_rows,)
        0 or 1 for each row.
    share : float
        The share of the rows whose labels the second correction may read. It does not limit what the classifier learned.
    seed : int
        Draws those rows.

    Returns
    -------
    GroupEffects
    """
    overall = Errors.on(design.rows, label, predicted)
    inside = Errors.on(design.rows[design.inside], label, predicted)
    outside = Errors.on(design.rows[~design.inside], label, predicted)
    return GroupEffects(
        label=_effect(design, label, progress),
        predicted=_effect(design, predicted, progress),
        from_sample=_corrected_by_a_sample(design, label, predicted, share, seed, progress),
        errors=(overall, inside, outside),
        verdict=_verdict_on_dividing(design, label, predicted, overall, progress),
    )
