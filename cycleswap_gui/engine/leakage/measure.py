"""The one measurement that judges every candidate leak, on training rows.

| measure | question |
|---|---|
| alone | How much of the target does it predict by itself? |
| beyond | How much does it predict of what the models' other inputs leave? |
| share | The larger of those two. |
| purity | In the rows that have it, how seldom is it wrong? |
| cost | How much of a model's error does it remove, against learning and testing without it? |
| reliance | The same, if the model learns with it but is tested without it. |

Cost is not enough, because two leaks hide each other: either one can go at no cost. No list of words takes part.

A candidate's *trait* is the suspect as a categorical variable: a code for each row of the sample, and 0 for a row
without it. The candidate is judged by how well those codes predict the target.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from msgspec import structs

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import group_means
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.leakage import fixes
from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.quick_fits import (
    FOLDS,
    explained_by,
    folds_keeping,
    leave_one_out,
    r_squared,
    row_squares,
)
from cycleswap_gui.engine.leakage.sample import Sample, problem_of_rows
from cycleswap_gui.engine.models.fitting import Evaluation, evaluate
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices, coded, numbers
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.models import without_text

COMPARISONS = 10_000
"""A candidate is the best of about so many things that were tried, so its test is corrected for them (Bonferroni)."""
LEAST_SHARE = 0.1
"""A candidate's cost is measured only if it has this share, or is pure."""
LEAST_SHARE_OF_GROUPS = 0.03
"""The same, for groups and periods."""
PURE = 0.95
"""With two classes of equal size, this purity is about one exception in 80 rows."""
FEWEST_PURE_ROWS = 10
"""A purity needs so many rows to mean much."""
STRONG_SHARE = 0.5
"""A candidate with this share is listed even if no model uses it."""
RELIED_ON_SHARE = 0.3
"""A candidate with this share can be most of a model's score, even if another leak could take its place."""
LEAK_SHARE = 0.2
"""A pure trait is a leak if it has this share. Honest praise can be pure too, but it is in few rows."""
LEAK_COST = 0.3
"""Words that stand apart from their texts are also a leak if they remove this share of a model's error."""
SOME_LOSS = 0.04
"""The least share of a model's error that counts as a change of its score."""
MUCH_LOSS = 0.13
"""The least share of a model's error that puts its score in doubt."""
FAVOURED_LEVELS = np.array([0.1, 0.6])
"""A trait favours a row a little, or clearly, if its prediction is this far from the mean towards the highest one."""
PERIODS = 12
"""For cross-validation under a split by time, the rows are divided into so many periods."""


class Strength(NamedTuple):
    """How well a candidate predicts the target by itself. The three numbers are values of R²."""

    alone: float
    """For the target."""
    beyond: float
    """For what the models' other inputs leave of the target."""
    purity: float
    """In only the rows that have the candidate."""
    is_more_than_luck: bool

    @property
    def share(self) -> float:
        """The larger of `alone` and `beyond`."""
        return max(self.alone, self.beyond)


class Loss(NamedTuple):
    """What a model loses without a candidate, as shares of its error. Each is 0 if it could be luck."""

    cost: float = 0.0
    """When the model learns and is tested without the candidate."""
    reliance: float = 0.0
    """When it learns with the candidate, and is only tested without it."""


@cached
def strength(candidate: Candidate, progress: Progress) -> Strength:
    """Measure how well a candidate leak predicts the target by itself.

    Each row is predicted by the mean of the other rows with the same trait, such as the same phrase, and that is scored
    by R². This is done for the target; for its residuals after the columns that are not text; and, for words in a
    text, for what the text's other words leave of those residuals.

    Parameters
    ----------
    candidate : Candidate
        Its `trait` has a code for each row of its sample, which is 0 where the row does not have it.

    Returns
    -------
    Strength
        `alone` and `beyond` are for all rows. `purity` is the best R² in the rows that have the trait, and for a number
        it is enough to tell high values from low ones. An exact candidate has purity 1.
    """
    sample = candidate.sample
    trait = candidate.trait
    has_it = trait > 0
    if candidate.is_exact:
        variance_in_its_rows = float(row_squares(sample.y[has_it]).sum() / len(trait))
        return Strength(alone=variance_in_its_rows, beyond=0.0, purity=1.0, is_more_than_luck=True)

    residuals = sample.residuals(progress)
    targets = [sample.y, residuals]
    if candidate.predicted_by_other_words is not None:
        targets.append(residuals - candidate.predicted_by_other_words)
    shares = []
    purities = []
    for y in targets:
        predicted = leave_one_out(trait, y)
        shares.append(max(r_squared(y, predicted), 0.0))
        purities.append(r_squared(y, predicted, has_it))
        purities.append(explained_by(trait, sample.indicators(y), has_it))
    if not sample.problem.classes:
        purities.append(_purity_of_a_cut(trait[has_it], sample.y[has_it]))
        purities.append(_purity_of_a_cut(trait, sample.y))
    is_more_than_luck = any(_is_more_than_luck(trait, sample.indicators_with_tails(y)) for y in targets)
    return Strength(shares[0], max(shares[1:]), max(purities), is_more_than_luck)


def _purity_of_a_cut(trait: Indices, y: Floats) -> float:
    """Return how well (R²) a trait tells the rows above some value of `y` from those below, as "[above asking]" does.

    `trait` has a code for each row, and `y` has shape (n_rows, 1). The value is chosen so that as many rows are below
    it as have a code with a low mean.
    """
    if len(y) < FEWEST_PURE_ROWS:
        return 0.0
    low_rows = np.count_nonzero(group_means(trait, y[:, 0]) < y.mean())
    cut = np.sort(y[:, 0])[low_rows - 1]
    return explained_by(trait, (y > cut).astype(float))


def _is_more_than_luck(trait: Indices, indicators: Floats) -> bool:
    """Return whether the rows that a trait favours for some class really are in it more often, by Fisher's exact test.

    `trait` has a code for each row. `indicators` has a 0-or-1 column for each class, or for each half or tail of a
    number. A row is favoured if the other rows with its code are often in that class.
    """
    for indicator, predicted in zip(indicators.T, leave_one_out(trait, indicators).T, strict=True):
        base_rate = indicator.mean()
        thresholds = base_rate + (predicted.max() - base_rate) * FAVOURED_LEVELS
        is_favoured = (predicted[:, None] > thresholds).astype(float)
        if (claims.fisher_directions(is_favoured, indicator > 0, COMPARISONS) > 0).any():
            return True
    return False


def _is_pure(candidate: Candidate, measured: Strength) -> bool:
    """Return whether the candidate is almost never wrong in the rows that have it, and those rows are enough."""
    return candidate.is_exact or (measured.purity >= PURE and len(candidate.rows) >= FEWEST_PURE_ROWS)


def is_worth_trying(candidate: Candidate, measured: Strength) -> bool:
    """Return whether a candidate predicts enough by itself to justify the slow step: fitting models without it."""
    if not measured.is_more_than_luck:
        return False
    if candidate.kind in ("group", "time"):
        return measured.share >= LEAST_SHARE_OF_GROUPS
    return measured.share >= LEAST_SHARE or _is_pure(candidate, measured)


def is_worth_listing(candidate: Candidate, measured: Strength, lost: Loss) -> bool:
    """Return whether a candidate is shown to the user as a finding.

    It is if it costs 4% of a model's error. Otherwise it must be pure, or have a share of 0.5, or of 0.2 for words that
    were added to the texts, such as a status line. A low cost alone does not clear it, since a second leak may hide it.
    Groups and periods differ in most honest tables, so they are listed only if that raises a model's score.
    """
    if lost.cost >= SOME_LOSS:
        return True
    if candidate.kind in ("group", "time") or not measured.is_more_than_luck:
        return False
    # A "note" is a closing remark. Words that stand apart are unlike the rest of their text, so less evidence is needed.
    is_added = candidate.kind in ("phrase", "note") and candidate.stands_apart
    least_share = LEAK_SHARE if is_added else STRONG_SHARE
    return _is_pure(candidate, measured) or measured.share >= least_share


def changes_the_score(lost: Loss) -> bool:
    """Return whether a candidate's cost, or the model's reliance on it, is 4% of the model's error or more."""
    return max(lost.cost, lost.reliance) >= SOME_LOSS


def is_clear(candidate: Candidate, measured: Strength) -> bool:
    """Return whether a candidate is a leak in the data, whether or not a model uses it.

    It is if it states the target exactly; or is pure, with a share of 0.2; or is only in the archived text, which was
    recorded after the outcome. Something that is like the rest of its column is never a clear leak.
    """
    if not candidate.stands_apart:
        return False
    if candidate.is_exact or (_is_pure(candidate, measured) and measured.share >= LEAK_SHARE):
        return True
    roles = candidate.sample.problem.roles
    return candidate.column == roles.archived and roles.archived not in roles.texts


def is_a_leak(candidate: Candidate, measured: Strength, lost: Loss) -> bool:
    """Return whether the evidence is so strong that a model is labelled as leaking before the user has been asked.

    A clear leak needs only to change that model's score. A phrase, a closing remark or copies that are not so clear
    must cost 30% of its error.
    """
    if is_clear(candidate, measured):
        return changes_the_score(lost)
    can_leak_by_cost = candidate.stands_apart and candidate.kind in ("phrase", "note", "duplicates")
    return can_leak_by_cost and lost.cost >= LEAK_COST


def may_be_a_leak(candidate: Candidate, measured: Strength) -> bool:
    """Return whether the candidate would be a leak at the largest possible loss. If not, no model need be fitted."""
    return is_a_leak(candidate, measured, Loss(cost=1.0, reliance=1.0))


def accounts_for_much(candidate: Candidate, measured: Strength, lost: Loss) -> bool:
    """Return whether a model's score depends so much on a candidate that the score is in doubt.

    It does for a leak; for a cost of 13% of the model's error; or for a reliance of 13% with a share of 0.3.
    """
    is_relied_on = lost.reliance >= MUCH_LOSS and measured.share >= RELIED_ON_SHARE
    return lost.cost >= MUCH_LOSS or is_relied_on or is_a_leak(candidate, measured, lost)


@cached
def _problem_of_rows(problem: Problem, rows: Indices) -> Problem:
    """Return the task on only these rows. It is cached, so that all candidates of a sample share its fitted models."""
    return problem_of_rows(problem, rows)


def _in_time_order(times: Floats) -> Indices:
    """Return the rows from the earliest to the latest. Those with no time come first."""
    return np.argsort(np.nan_to_num(times, nan=-np.inf), kind="stable")


@cached
def _cross_validate(problem: Problem, plan: Plan, progress: Progress) -> Evaluation:
    """Cross-validate a model in three folds, of whole groups or periods if the user's split keeps those apart."""
    sets = problem.rows
    if "group" in plan.inner.apart:
        _, sets = coded(problem.table[problem.roles.group])
    elif "time" in plan.inner.apart:
        time_ranks = np.argsort(_in_time_order(numbers(problem.table[problem.roles.time])))
        sets = time_ranks * PERIODS // len(time_ranks)
    if len(np.unique(sets)) < FOLDS:
        sets = problem.rows
    return evaluate(problem, plan, folds_keeping(sets), progress)


@cached
def _after_fix(problem: Problem, candidate: Candidate, progress: Progress) -> Problem:
    """Return the same rows after the candidate's fix. A column is shuffled, since a fitted model cannot do without it."""
    assert candidate.fix
    if candidate.fix.action == "drop":
        shuffled = problem.table[candidate.column].take(np.random.default_rng(0).permutation(problem.rows))
        return replace(problem, table=problem.table.with_column(shuffled))
    return replace(problem, table=fixes.fixed(problem.table, candidate.fix, progress))


def _squared_errors(evaluation: Evaluation) -> Floats:
    """Return the squared error of each tested row, in the table's order. For classes it is the Brier score."""
    rows = evaluation.rows
    errors = row_squares(evaluation.problem.targets(rows) - evaluation.predicted.reshape(len(rows), -1))
    return errors[np.argsort(rows)]


def _is_above_zero(differences: Floats) -> bool:
    """Return whether the mean of the rows' differences is above 0 by more than luck (a paired t-test)."""
    standard_error = differences.std() / np.sqrt(len(differences))
    return bool(differences.mean() > claims.margin(standard_error, len(differences) - 1))


def _share_removed(with_it: Floats, without_it: Floats, classes: bool) -> float:
    """Return the share of a model's error that something removes, or 0 if that could be luck.

    The arrays hold each row's squared error, with that thing and without it. The error is the RMSE or, for classes, the
    Brier score, which moves as the error rate does. A few rows can decide the squared errors of a skewed target, so a
    clear gain in the absolute errors is accepted too.
    """
    if not (_is_above_zero(without_it - with_it) or _is_above_zero(np.sqrt(without_it) - np.sqrt(with_it))):
        return 0.0
    share_left = with_it.mean() / without_it.mean()
    if not classes:
        share_left = np.sqrt(share_left)
    return max(0.0, float(1 - share_left))


def _gain(with_it: Evaluation, without_it: Evaluation) -> float:
    """Return the share of the second evaluation's error that the first removes on the same rows, or 0 if it is luck."""
    classes = bool(with_it.problem.classes)
    return _share_removed(_squared_errors(with_it), _squared_errors(without_it), classes)


def gain_from_text(sample: Sample, plan: Plan, progress: Progress) -> float:
    """Measure the share of a model's error that its text features remove.

    Parameters
    ----------
    sample : Sample
        The training rows on which it is cross-validated.
    plan : Plan
        The model. It is compared with the same learner without its text features.

    Returns
    -------
    float
        From 0 to 1. It is 0 if the gain could be luck.
    """
    problem = _problem_of_rows(sample.problem, sample.rows)
    no_text = replace(plan, recipe=without_text(plan.recipe, bool(problem.classes)))
    return _gain(_cross_validate(problem, plan, progress), _cross_validate(problem, no_text, progress))


def _cost_of_later_rows(problem: Problem, times: Floats, plan: Plan, progress: Progress) -> float:
    """Return the share of a model's error that goes away if it may learn from rows as late as its test rows.

    The latest quarter of the rows is predicted twice: from the earlier rows, and from as many rows of any time.
    """
    in_order = _in_time_order(times)
    earlier, latest = np.split(in_order, [3 * len(times) // 4])
    rng = np.random.default_rng(0)
    folds_of_any_time = []
    for test in np.array_split(rng.permutation(latest), 2):
        train = rng.permutation(np.setdiff1d(in_order, test))[: len(earlier)]
        folds_of_any_time.append(Fold(train, test))
    with_later_rows = evaluate(problem, plan, folds_of_any_time, progress)
    return _gain(with_later_rows, evaluate(problem, plan, [Fold(earlier, latest)], progress))


def _cost_of_blanks(candidate: Candidate, plan: Plan, progress: Progress) -> float:
    """Return the share of the error that knowing which texts are blank removes, but at most what the text removes."""
    sample = candidate.sample
    errors_with_it = row_squares(sample.y - leave_one_out(candidate.trait, sample.y))
    errors_of_the_mean = row_squares(sample.y)
    by_itself = _share_removed(errors_with_it, errors_of_the_mean, bool(sample.problem.classes))
    return min(by_itself, gain_from_text(sample, plan, progress))


def _loss_after_fix(tested: Evaluation, candidate: Candidate, plan: Plan, progress: Progress) -> Loss:
    """Return what a model loses by a fix that changes texts or removes a column. `tested` is the model before the fix."""
    assert candidate.fix
    fixed = _after_fix(tested.problem, candidate, progress)
    reliance = _gain(tested, tested.on(fixed.inputs, progress))
    if reliance == 0:
        return Loss()  # the model does not use it, so it need not learn again
    try:
        if candidate.fix.action == "drop":
            recipe = structs.replace(plan.recipe, without=(*plan.recipe.without, candidate.column))
            relearned = _cross_validate(tested.problem, replace(plan, recipe=recipe), progress)
        else:
            relearned = _cross_validate(fixed, plan, progress)
    except UserError:  # no word is left to learn from
        return Loss(cost=reliance, reliance=reliance)
    return Loss(cost=_gain(tested, relearned), reliance=reliance)


@cached
def loss(candidate: Candidate, plan: Plan, progress: Progress) -> Loss:
    """Measure what one model loses without a candidate leak, by three-fold cross-validation on training rows.

    "Without" means after the candidate's fix. For copies, groups and periods, that is a split which keeps them apart.
    If there is no fix, it is the same learner with no text. Blank texts cost what they predict by themselves.

    Parameters
    ----------
    candidate : Candidate
        Only the rows of its sample are read.
    plan : Plan
        The model, with its alpha already chosen.

    Returns
    -------
    Loss
        Shares of the RMSE or, for classes, of the Brier score. Each is 0 unless a paired t-test finds it more than
        luck. Only a fix that changes texts or removes a column has a reliance.
    """
    sample = candidate.sample
    problem = _problem_of_rows(sample.problem, sample.rows)
    if candidate.kind == "time":
        times = numbers(problem.table[candidate.column])
        return Loss(cost=_cost_of_later_rows(problem, times, plan, progress))

    tested = _cross_validate(problem, plan, progress)
    if candidate.fix is None:
        return Loss(cost=gain_from_text(sample, plan, progress))
    if candidate.fix.action == "skip_blank":
        return Loss(cost=_cost_of_blanks(candidate, plan, progress))
    if candidate.fix.action == "split":
        assert candidate.sets is not None
        kept_apart = evaluate(problem, plan, folds_keeping(candidate.sets[sample.rows]), progress)
        return Loss(cost=_gain(tested, kept_apart))
    return _loss_after_fix(tested, candidate, plan, progress)


def cross_validated(sample: Sample, plan: Plan, progress: Progress) -> Floats:
    """Return a model's out-of-fold prediction for each row of the sample, as an array of shape (n_rows,).

    For classes it is the probability of the last class.
    """
    evaluation = _cross_validate(_problem_of_rows(sample.problem, sample.rows), plan, progress)
    return evaluation.predicted.reshape(len(sample.rows), -1)[np.argsort(evaluation.rows), -1]
