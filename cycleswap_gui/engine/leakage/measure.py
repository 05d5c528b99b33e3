"""The one measurement that judges every candidate, on training rows.

| measure | question |
|---|---|
| alone | How much of the target does it predict by itself? |
| beyond | How much does it predict of what the models' other inputs leave? |
| purity | In the rows that have it, how seldom is it wrong? |
| cost | How much larger is a model's error, if the model learns and is tested without it? |
| reliance | How much larger is that error, if the model learns with it but is tested without it? |

Cost is not enough, because two leaks hide each other: either one can go at no cost.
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
from cycleswap_gui.engine.leakage.sample import (
    FOLDS,
    Sample,
    explained,
    folds_keeping,
    leave_one_out,
    squares,
)
from cycleswap_gui.engine.models.fitting import Evaluation, evaluate
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices, coded, numbers
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.models import without_text

TRIED = 10_000
"""A candidate is the best of about so many things that were tried, so it must be that much less likely by luck."""
TELLING, TELLING_GROUPS = 0.1, 0.03
"""A model is tried without a candidate that predicts this much alone, or is pure. Groups and periods need less."""
PURE, FEWEST_PURE = 0.95, 10
"""With two classes of equal size, that purity is about one exception in 80 rows. It needs so many rows to mean much."""
STRONG = 0.5
"""What predicts this much is worth a look, even if no model uses it."""
RELIED_ON = 0.3
"""What predicts this much can be most of a model's score, even if another leak could take its place."""
LEAK_ALONE = 0.2
"""A pure trait is a leak if it predicts this much alone. Honest praise can be pure too, but it is in few rows."""
LEAK_COST = 0.3
"""Words that stand apart from their texts are also a leak if they remove this share of a model's error."""
SOME_LOSS, MUCH_LOSS = 0.04, 0.13
"""Shares of a model's error: the least that counts as a change, and the least that puts its score in doubt."""
PERIODS = 12


class Strength(NamedTuple):
    alone: float
    beyond: float
    purity: float
    is_more_than_luck: bool

    @property
    def share(self) -> float:
        return max(self.alone, self.beyond)


class Loss(NamedTuple):
    """Each is the share of the error that the candidate removes, or 0 if that could be luck."""

    cost: float = 0.0
    reliance: float = 0.0


@cached
def strength(candidate: Candidate, progress: Progress) -> Strength:
    """Predict each row from the other rows with the same trait, and score that by R².

    `alone` and `beyond` are for all rows, and `purity` is for the rows that have the trait.
    For the purity of a number it is also enough to tell high values from low ones.
    """
    sample, trait = candidate.sample, candidate.trait
    has_it = trait > 0
    if candidate.is_exact:
        return Strength(float(squares(sample.y[has_it]).sum() / len(trait)), 0.0, 1.0, True)
    targets = [sample.y, sample.residuals(progress)]
    if candidate.told_by_the_rest is not None:
        targets.append(targets[-1] - candidate.told_by_the_rest)
    shares, purities = [], []
    for y in targets:
        predicted, sides = leave_one_out(trait, y), sample.sides(y)
        shares.append(max(explained(y, predicted), 0.0))
        purities += [explained(y, predicted, has_it), explained(sides, leave_one_out(trait, sides), has_it)]
    if not sample.problem.classes:
        purities += [_purity_of_a_cut(trait[rows], sample.y[rows]) for rows in (has_it, slice(None))]
    is_real = any(_is_more_than_luck(trait, sample.sides_and_tails(y)) for y in targets)
    return Strength(shares[0], max(shares[1:]), max(purities), is_real)


def _purity_of_a_cut(trait: Indices, y: Floats) -> float:
    """How well the trait tells the rows above some value from those below it, as "[above asking]" and "[below]" do."""
    if len(y) < FEWEST_PURE:
        return 0.0
    trait_means = group_means(trait, y[:, 0])
    low = np.count_nonzero(trait_means < y.mean())
    is_high = (y > np.sort(y[:, 0])[low - 1]).astype(float)
    return explained(is_high, leave_one_out(trait, is_high))


def _is_more_than_luck(trait: Indices, sides: Floats) -> bool:
    """Fisher's exact test: do the rows that the trait puts on one side of the target really belong there?"""
    for side, chances in zip(sides.T, leave_one_out(trait, sides).T, strict=True):
        limits = side.mean() + (chances.max() - side.mean()) * np.array([0.1, 0.6])
        said = (chances[:, None] > limits).astype(float)  # the rows that it favours a little, and clearly
        if (claims.leanings(said, side > 0, TRIED) > 0).any():
            return True
    return False


def is_worth_trying(candidate: Candidate, found: Strength) -> bool:
    """Is it strong enough to measure what models lose without it?"""
    if candidate.kind in ("group", "time"):
        return found.is_more_than_luck and found.share >= TELLING_GROUPS
    return found.is_more_than_luck and (found.share >= TELLING or _is_pure(candidate, found))


def _is_pure(candidate: Candidate, found: Strength) -> bool:
    return candidate.is_exact or (found.purity >= PURE and len(candidate.rows) >= FEWEST_PURE)


def is_worth_listing(candidate: Candidate, found: Strength, lost: Loss) -> bool:
    """Is it a finding? One that costs nothing must be pure or strong."""
    if lost.cost >= SOME_LOSS:
        return True
    if candidate.kind in ("group", "time") or not found.is_more_than_luck:
        return False
    is_added = candidate.kind in ("phrase", "note") and candidate.stands_apart
    return _is_pure(candidate, found) or found.share >= (LEAK_ALONE if is_added else STRONG)


def changes_the_score(lost: Loss) -> bool:
    return max(lost) >= SOME_LOSS


def may_be_a_leak(candidate: Candidate, found: Strength) -> bool:
    """Could `is_a_leak` be true for any model? If not, no model need be measured for its mark."""
    return is_a_leak(candidate, found, Loss(1.0, 1.0))


def is_clear(candidate: Candidate, found: Strength) -> bool:
    """Is it a leak whether or not a model uses it? What only the archived text has came after the outcome."""
    gives_it_away = candidate.is_exact or (_is_pure(candidate, found) and found.share >= LEAK_ALONE)
    roles = candidate.sample.problem.roles
    came_later = candidate.column == roles.archived and roles.archived not in roles.texts
    return candidate.stands_apart and (gives_it_away or came_later)


def is_a_leak(candidate: Candidate, found: Strength, lost: Loss) -> bool:
    """Is the evidence so strong that a model is marked before anyone has answered the question?"""
    if is_clear(candidate, found):
        return changes_the_score(lost)
    return (
        candidate.stands_apart
        and candidate.kind in ("phrase", "note", "duplicates")
        and lost.cost >= LEAK_COST
    )


def accounts_for_much(candidate: Candidate, found: Strength, lost: Loss) -> bool:
    """Does a model's score rest on it?"""
    is_relied_on = lost.reliance >= MUCH_LOSS and found.share >= RELIED_ON
    return lost.cost >= MUCH_LOSS or is_relied_on or is_a_leak(candidate, found, lost)


@cached
def _of_rows(problem: Problem, rows: Indices) -> Problem:
    """A problem of only these rows, so that a fix and a model read no other text."""
    table, every_row = problem.table.take(rows), np.arange(len(rows))
    return replace(problem, table=table, rows=every_row, y=problem.y[rows], left_out=(), opened=None)


@cached
def _validated(problem: Problem, plan: Plan, progress: Progress) -> Evaluation:
    """Cross-validated, with whole groups or periods in each fold if the user's split keeps those apart."""
    sets = problem.rows
    if "group" in plan.inner.apart:
        sets = coded(problem.table[problem.roles.group])[1]
    elif "time" in plan.inner.apart:
        times = np.nan_to_num(numbers(problem.table[problem.roles.time]), nan=-np.inf)
        sets = np.argsort(np.argsort(times, kind="stable")) * PERIODS // len(times)
    if len(np.unique(sets)) < FOLDS:
        sets = problem.rows
    return evaluate(problem, plan, folds_keeping(sets), progress)


@cached
def _after_fix(problem: Problem, candidate: Candidate, progress: Progress) -> Problem:
    """The rows without the trait. A column is shuffled, since a fitted model cannot do without it."""
    assert candidate.fix
    if candidate.fix.action == "drop":
        shuffled = problem.table[candidate.column].take(np.random.default_rng(0).permutation(problem.rows))
        return replace(problem, table=problem.table.with_column(shuffled))
    return replace(problem, table=fixes.fixed(problem.table, candidate.fix, progress))


def _latest_quarter(times: Floats) -> tuple[list[Fold], list[Fold]]:
    """Two ways to test on the latest rows: after learning from rows of any date, and from as many earlier ones."""
    in_order = np.argsort(np.nan_to_num(times, nan=-np.inf), kind="stable")
    earlier, latest = np.split(in_order, [3 * len(times) // 4])
    rng, any_date = np.random.default_rng(0), []
    for test in np.array_split(rng.permutation(latest), 2):
        any_date.append(Fold(rng.permutation(np.setdiff1d(in_order, test))[: len(earlier)], test))
    return any_date, [Fold(earlier, latest)]


def _errors(evaluation: Evaluation) -> Floats:
    """The squared error of each tested row, in the table's order. For classes it is the Brier score."""
    problem, rows = evaluation.problem, evaluation.rows
    errors = squares(problem.targets(rows) - evaluation.predicted.reshape(len(rows), -1))
    return errors[np.argsort(rows)]


def _is_real(gains: Floats) -> bool:
    """A paired t-test."""
    return bool(gains.mean() > claims.margin(gains.std() / np.sqrt(len(gains)), len(gains) - 1))


def _share_removed(with_it: Floats, without_it: Floats, classes: bool) -> float:
    """Of the RMSE or, for classes, of the Brier score, which moves as the error rate does. 0 if it could be luck.

    A few rows can decide the squared errors of a skewed target, so the absolute errors are tested too.
    """
    if not (_is_real(without_it - with_it) or _is_real(np.sqrt(without_it) - np.sqrt(with_it))):
        return 0.0
    ratio = with_it.mean() / without_it.mean()
    return max(0.0, float(1 - (ratio if classes else np.sqrt(ratio))))


def gain_from_text(sample: Sample, plan: Plan, progress: Progress) -> float:
    """The share of the error that a model's text features remove, against the same learner without them."""
    problem, classes = _of_rows(sample.problem, sample.rows), bool(sample.problem.classes)
    no_text = replace(plan, recipe=without_text(plan.recipe, classes))
    with_text = _errors(_validated(problem, plan, progress))
    return _share_removed(with_text, _errors(_validated(problem, no_text, progress)), classes)


@cached
def loss(candidate: Candidate, plan: Plan, progress: Progress) -> Loss:
    """What one model loses without the candidate, by cross-validation on the candidate's sample.

    "Without" means after its fix. Where rows are related, that is a split which keeps them apart.
    If no fix exists, it is the same learner with no text. Blank texts cost what they predict by themselves.
    """
    sample = candidate.sample
    problem, classes = _of_rows(sample.problem, sample.rows), bool(sample.problem.classes)
    if candidate.kind == "time":
        any_date, earlier = _latest_quarter(numbers(problem.table[candidate.column]))
        with_later = _errors(evaluate(problem, plan, any_date, progress))
        return Loss(
            _share_removed(with_later, _errors(evaluate(problem, plan, earlier, progress)), classes), 0.0
        )

    tested = _validated(problem, plan, progress)
    errors_with = _errors(tested)
    if candidate.fix is None:
        return Loss(gain_from_text(sample, plan, progress), 0.0)
    if candidate.fix.action == "skip_blank":
        by_blanks = squares(sample.y - leave_one_out(candidate.trait, sample.y))
        by_itself = _share_removed(by_blanks, squares(sample.y), classes)
        return Loss(min(by_itself, gain_from_text(sample, plan, progress)), 0.0)
    if candidate.fix.action == "split":
        assert candidate.sets is not None
        apart = evaluate(problem, plan, folds_keeping(candidate.sets[sample.rows]), progress)
        return Loss(_share_removed(errors_with, _errors(apart), classes), 0.0)

    fixed = _after_fix(problem, candidate, progress)
    reliance = _share_removed(errors_with, _errors(tested.on(fixed.inputs, progress)), classes)
    if reliance == 0:
        return Loss()  # the model does not use it, so it need not learn again
    if candidate.fix.action == "drop":
        recipe = structs.replace(plan.recipe, without=(*plan.recipe.without, candidate.column))
        fixed, plan = problem, replace(plan, recipe=recipe)
    try:
        relearned = _validated(fixed, plan, progress)
    except UserError:  # no word is left to learn from
        return Loss(reliance, reliance)
    return Loss(_share_removed(errors_with, _errors(relearned), classes), reliance)


def cross_validated(sample: Sample, plan: Plan, progress: Progress) -> Floats:
    """A model's out-of-fold prediction for each row of the sample; for classes, its probability of the last class."""
    evaluation = _validated(_of_rows(sample.problem, sample.rows), plan, progress)
    return evaluation.predicted.reshape(len(sample.rows), -1)[np.argsort(evaluation.rows), -1]
