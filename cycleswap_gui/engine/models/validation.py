"""What cross-validation in the training rows chooses: alpha, the way back from a log, and the decision between classes."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate

import numpy as np
from msgspec import structs

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.features.block import Block, Plan, Training, design
from cycleswap_gui.engine.features.kinds import fit_blocks
from cycleswap_gui.engine.linear import TOLERANCE, System
from cycleswap_gui.engine.models.learners import learn
from cycleswap_gui.engine.models.metrics import Metric, auc, f1, mean_score
from cycleswap_gui.engine.models.splits import folds_of, inner_split
from cycleswap_gui.engine.models.target import Scale, scale_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe, learner_of
from cycleswap_gui.workspace.models import learner_settings

ALPHAS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
ENOUGH_ROWS = 4_000
"""Folds are tried in turn until so many rows have been held out."""
ROUGH = 1e-4
"""Ridge's tolerance, where only scores are compared."""
DECISION_POWERS = np.linspace(0, 1, 11)
"""A class's weight is 1 ÷ its share of the rows, to one of these powers. 0 leaves the decision where it is."""


def featured(
    problem: Problem, plan: Plan, train: Indices, progress: Progress, tolerance: float = TOLERANCE
) -> tuple[list[Block], System]:
    """The plan's features, fitted on these rows."""
    targets = scale_of(problem, plan, train).forward(problem.targets(train))
    # Scaling cannot change least squares, so it gets the one that is precise for any column.
    exact = learner_of(plan.recipe, bool(problem.classes)) == "least squares"
    blocks = fit_blocks(
        Training(problem, replace(plan, scaling="standardise") if exact else plan, train, targets, progress)
    )
    spared = sum(len(block.names) for block in blocks if plan.recipe.spare_others and not block.of_text)
    return blocks, System(design(blocks, problem.inputs, train, progress), spared, tolerance)


@dataclass(frozen=True, eq=False)
class Trial:
    """One learner's settings, cross-validated. Each fold gives a pair: its targets and their predictions."""

    recipe: Recipe
    factor: float
    loss: float
    """The squared error on the scale that was learned; for classes, of the probabilities (the Brier score)."""
    held_out: list[tuple[Floats, Floats]]
    seen: list[tuple[Floats, Floats]]
    class_weights: tuple[float, ...] | None = None

    def score(self, metric: Metric, seen: bool = False) -> float:
        pairs = self.seen if seen else self.held_out
        return mean_score([metric.score(y, weighted(each, self.class_weights)) for y, each in pairs])


def weighted(predicted: Floats, class_weights: tuple[float, ...] | None) -> Floats:
    """What a metric reads. For classes, the largest value in a row is the predicted class."""
    return predicted if class_weights is None else predicted * class_weights


def weights_for_f1(y: Indices, probabilities: Floats) -> tuple[float, ...]:
    """Weights for the classes' probabilities that give these held-out rows the highest F1 (threshold moving).

    A rare class is seldom the most probable one. Giving its rows more weight in training would make its probabilities
    too high, so only the decision moves. `y` has shape (rows,), and `probabilities` (rows, classes).
    """
    sizes = np.maximum(np.bincount(y, minlength=probabilities.shape[1]), 1)
    # With no signal, always guessing the rare class has the best F1. Such a model stays like the baseline instead.
    auc_error = np.sqrt((len(y) + 1) / (12 * sizes.min() * (len(y) - sizes.min())))  # Mann and Whitney's
    if not auc(y, probabilities) > 0.5 + claims.margin(auc_error, np.inf):
        return (1.0,) * len(sizes)
    candidates = [(sizes.max() / sizes) ** power for power in DECISION_POWERS]
    best = max(candidates, key=lambda weights: f1(y, probabilities * weights))
    return tuple(best.round(4).tolist())


class Validation:
    """A plan's features in each fold of some training rows, fitted once for all the learners that are tried."""

    def __init__(self, problem: Problem, plan: Plan, rows: Indices, progress: Progress) -> None:
        self._problem, self._progress, self._for_f1 = problem, progress, plan.for_f1
        inner = inner_split(problem, rows, plan.inner)
        folds = folds_of(problem, rows, inner)[::-1]  # by time, the latest first
        folds = [fold for fold in folds if not problem.classes or np.ptp(problem.y[fold.train])]
        if not folds:
            raise UserError("Each class has too few training rows for cross-validation.", "Add rows.")
        before = accumulate((len(fold.test) for fold in folds), initial=0)
        self.folds = [fold for fold, count in zip(folds, before, strict=False) if count < ENOUGH_ROWS]
        self._designs = []
        for n, (train, test) in enumerate(self.folds):
            step = part(progress, "Preparing cross-validation", n, len(self.folds))
            blocks, system = featured(problem, plan, train, step, ROUGH)
            self._designs.append((system, design(blocks, problem.inputs, test, step)))

    def trial(self, recipe: Recipe, scale: Scale, with_seen: bool = False) -> Trial:
        problem, held_out, seen = self._problem, [], []
        for n, ((train, test), (system, x)) in enumerate(zip(self.folds, self._designs, strict=True)):
            step = part(self._progress, "Cross-validating", n, len(self.folds))
            learned = learn(recipe, system, scale.forward(problem.y[train]), len(problem.classes), step)
            held_out.append((problem.y[test], learned.predict(x)))
            seen += [(problem.y[train], learned.predict(system.x))] if with_seen else []
        y, predicted = map(np.concatenate, zip(*held_out, strict=True))
        truth = np.eye(len(problem.classes))[y] if problem.classes else scale.forward(y)
        scale = scale._replace(factor=scale.factor_for(y, predicted))
        held_out, seen = ([(y, scale.back(each)) for y, each in pairs] for pairs in (held_out, seen))
        loss = float(np.mean((truth - predicted) ** 2))
        class_weights = weights_for_f1(y, predicted) if self._for_f1 else None
        return Trial(recipe, scale.factor, loss, held_out, seen, class_weights)

    def tune(self, recipe: Recipe, scale: Scale, metric: Metric | None = None) -> Trial:
        """Steps along ALPHAS while the loss falls. A `metric`, which can be flat, then picks from near there."""
        trial = cache(lambda n: self.trial(structs.replace(recipe, alpha=ALPHAS[n], tuned=False), scale))

        @cache
        def loss(n: int) -> float:
            """An alpha that is too small for a stable answer rules out only itself."""
            try:
                return trial(n).loss
            except UserError:
                return np.inf

        usual, last = self._designs[0][0].usual_alpha() / (3 if self._problem.classes else 1), len(ALPHAS) - 1
        at = min(int(np.searchsorted(ALPHAS, usual)), last)
        for step in (-1, 1):
            while 0 <= at + step <= last and loss(at) > loss(at + step):
                at += step
        if metric is None:  # the largest alpha all but switches the text off
            return trial(min(at, last, key=loss))
        near = sorted(range(max(at - 2, 0), min(at + 3, last) + 1), key=lambda n: abs(n - at))
        stable = (trial(n) for n in near if n == at or loss(n) < np.inf)
        return max(stable, key=lambda each: metric.merit(each.score(metric)))


def is_tuned(recipe: Recipe, classes: bool) -> bool:
    penalised = recipe.has_text or not recipe.spare_others
    return recipe.tuned and penalised and "alpha" in learner_settings(recipe, classes)


@cached
def settled(problem: Problem, plan: Plan, train: Indices, progress: Progress) -> Plan:
    """The plan with every open choice made, from these rows alone. Where they are too few, alpha stays as it is set."""
    recipe, scale = plan.recipe, scale_of(problem, plan, train)
    tuned = is_tuned(recipe, bool(problem.classes))
    recipe = structs.replace(recipe, tuned=False)
    corrected = scale.log
    if tuned or (corrected and plan.factor is None) or (plan.for_f1 and plan.class_weights is None):
        try:
            validation = Validation(problem, plan, train, progress)
            best = validation.tune(recipe, scale) if tuned else validation.trial(recipe, scale)
            factor = best.factor if corrected else None
            return replace(plan, recipe=best.recipe, factor=factor, class_weights=best.class_weights)
        except UserError:
            recipe = structs.replace(recipe, tuned=tuned)  # still open, so not called chosen
    return replace(plan, recipe=recipe)
