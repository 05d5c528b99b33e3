"""The choices that cross-validation makes among the training rows.

They are alpha, the factor that corrects the mean after a log, and the weights that move the decision between classes.
No test row takes part, so the test score stays honest.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from msgspec import structs

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.features.block import Block, Plan, Training, design
from cycleswap_gui.engine.features.kinds import fit_blocks
from cycleswap_gui.engine.linear import ROUGH_TOLERANCE, TOLERANCE, Matrix, System
from cycleswap_gui.engine.models.learners import learn
from cycleswap_gui.engine.models.metrics import Metric, auc, f1, mean_score
from cycleswap_gui.engine.models.splits import Fold, folds_of, inner_split
from cycleswap_gui.engine.models.target import Scale, scale_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe, learner_of
from cycleswap_gui.workspace.models import learner_settings

ALPHAS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
CLASSES_ALPHA_DIVISOR = 3
"""For classes, the search starts at an alpha that is this many times smaller than for a number."""
ENOUGH_HELD_OUT_ROWS = 4_000
"""No more folds are used once so many rows have been held out. That saves time on a large table."""
DECISION_POWERS = np.linspace(0, 1, 11)
"""A class's weight is 1 ÷ its share of the rows, to one of these powers. 0 leaves the decision where it is."""

FoldResult = tuple[Floats, Floats]
"""The targets of some rows of one fold, and the predictions for them."""


def fit_features(
    problem: Problem, plan: Plan, train: Indices, progress: Progress, tolerance: float = TOLERANCE
) -> tuple[list[Block], System]:
    """Learn a model's features, such as its vocabulary, IDF and scaling, from the training rows alone.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    plan : Plan
        The model's settings.
    train : array of shape (n_train,)
        The rows to learn from.
    tolerance : float
        How exactly ridge is later solved on these features.

    Returns
    -------
    blocks : list of Block
        The fitted features. Each block turns a column of the table into some columns of the design.
    system : System
        Holds the design of the training rows, of shape (n_train, n_features).
    """
    targets = scale_of(problem, plan, train).forward(problem.targets(train))
    if learner_of(plan.recipe, bool(problem.classes)) == "least squares":
        # Scaling cannot change least squares, so it gets the one that is precise for any column.
        plan = replace(plan, scaling="standardise")
    blocks = fit_blocks(Training(problem, plan, train, targets, progress))
    spared_columns = 0
    if plan.recipe.spare_others:
        # The other columns keep alpha 1, so that a large alpha for useless text does not weaken them.
        spared_columns = sum(len(block.names) for block in blocks if not block.of_text)
    return blocks, System(design(blocks, problem.inputs, train, progress), spared_columns, tolerance)


@dataclass(frozen=True, eq=False)
class Trial:
    """The result of cross-validating one setting of a learner."""

    recipe: Recipe
    factor: float
    """What exp(prediction) must be multiplied by to have the target's mean. It is 1 without a log."""
    loss: float
    """The squared error on the scale that was learned; for classes, of the probabilities (the Brier score)."""
    held_out: list[FoldResult]
    seen: list[FoldResult]
    """The same for each fold's own training rows, if that was asked for."""
    class_weights: tuple[float, ...] | None = None
    """What the probabilities are multiplied by to choose a class, if the decision is moved for F1."""

    def score(self, metric: Metric, seen: bool = False) -> float:
        """Return the mean score over the folds: on their held-out rows or, with `seen`, on their training rows."""
        results = self.seen if seen else self.held_out
        return mean_score(
            [metric.score(y, weighted(predicted, self.class_weights)) for y, predicted in results]
        )


def weighted(predicted: Floats, class_weights: tuple[float, ...] | None) -> Floats:
    """Multiply (n_rows, n_classes) probabilities by a weight for each class, if there are weights.

    The largest value in a row is then the predicted class. Without weights, any predictions stay as they are.
    """
    return predicted if class_weights is None else predicted * class_weights


def weights_for_f1(y: Indices, probabilities: Floats) -> tuple[float, ...]:
    """Find the weights for the classes' probabilities that give the highest F1 (threshold moving).

    A rare class is seldom the most probable one. Giving its rows more weight in training would make its probabilities
    too high, so only the decision moves. Each weight is 1 ÷ the class's share, to a power from 0 to 1.

    With no signal, always guessing the rare class has the best F1. So a model whose AUC could be luck keeps equal
    weights, and predicts the most probable class, as the baseline does.

    Parameters
    ----------
    y : array of shape (n_rows,)
        The index of each held-out row's class.
    probabilities : array of shape (n_rows, n_classes)
        The cross-validated predictions for those rows.

    Returns
    -------
    tuple of n_classes floats
        The most common class has weight 1.
    """
    class_sizes = np.maximum(np.bincount(y, minlength=probabilities.shape[1]), 1)
    rarest = class_sizes.min()
    # The standard error of the AUC of random guesses, as in the Mann–Whitney test.
    auc_error = np.sqrt((len(y) + 1) / (12 * rarest * (len(y) - rarest)))
    has_signal = auc(y, probabilities) > 0.5 + claims.margin(auc_error, np.inf)
    if not has_signal:
        return (1.0,) * len(class_sizes)
    candidates = [(class_sizes.max() / class_sizes) ** power for power in DECISION_POWERS]
    best = max(candidates, key=lambda weights: f1(y, probabilities * weights))
    return tuple(best.round(4).tolist())


def _validation_folds(problem: Problem, plan: Plan, rows: Indices) -> list[Fold]:
    """Return up to five folds of these rows, of the same kind as the split into training and test rows.

    A fold whose training rows have one class is skipped. On a large table, only the first few folds are kept.
    """
    inner = inner_split(problem, rows, plan.inner)
    folds = folds_of(problem, rows, inner)[::-1]  # in a split by time, the latest first
    if problem.classes:
        folds = [fold for fold in folds if np.ptp(problem.y[fold.train]) > 0]
    if not folds:
        raise UserError("Each class has too few training rows for cross-validation.", "Add rows.")
    kept = []
    held_out_rows = 0
    for fold in folds:
        kept.append(fold)
        held_out_rows += len(fold.test)
        if held_out_rows >= ENOUGH_HELD_OUT_ROWS:
            break
    return kept


def _step_to_the_lowest(error_at: Callable[[int], float], start: int) -> int:
    """Step from the index `start` to smaller and then to larger ALPHAS while the error falls, and return the last index."""
    index = start
    for step in (-1, 1):
        while 0 <= index + step < len(ALPHAS) and error_at(index) > error_at(index + step):
            index += step
    return index


class Validation:
    """Cross-validation of one set of features among some training rows.

    The features are learned anew in each fold, but only once for all the learners and alphas that are then tried.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    plan : Plan
        The features, and the kind of folds.
    rows : array of shape (n_train,)
        The training rows, which are divided into the folds.
    tolerance : float
        How exactly ridge is solved in the folds.
    """

    def __init__(
        self,
        problem: Problem,
        plan: Plan,
        rows: Indices,
        progress: Progress,
        tolerance: float = ROUGH_TOLERANCE,
    ) -> None:
        self._problem = problem
        self._progress = progress
        self._for_f1 = plan.for_f1
        self.folds = _validation_folds(problem, plan, rows)
        self._training_designs: list[System] = []
        self._held_out_designs: list[Matrix] = []
        for n, fold in enumerate(self.folds):
            step = part(progress, "Preparing cross-validation", n, len(self.folds))
            blocks, system = fit_features(problem, plan, fold.train, step, tolerance)
            self._training_designs.append(system)
            self._held_out_designs.append(design(blocks, problem.inputs, fold.test, step))

    def trial(self, recipe: Recipe, scale: Scale, with_seen: bool = False) -> Trial:
        """Fit one learner in every fold, and predict the fold's held-out rows.

        Parameters
        ----------
        recipe : Recipe
            The learner and its settings, such as alpha.
        scale : Scale
            The scale on which a number is learned.
        with_seen : bool
            Whether each fold's training rows are predicted too, to show overfitting.

        Returns
        -------
        Trial
            Its predictions are in the target's own unit.
        """
        problem = self._problem
        held_out: list[FoldResult] = []
        seen: list[FoldResult] = []
        for n, (train, test) in enumerate(self.folds):
            step = part(self._progress, "Cross-validating", n, len(self.folds))
            system = self._training_designs[n]
            learned = learn(recipe, system, scale.forward(problem.y[train]), len(problem.classes), step)
            held_out.append((problem.y[test], learned.predict(self._held_out_designs[n])))
            if with_seen:
                seen.append((problem.y[train], learned.predict(system.x)))

        all_y, all_predicted = map(np.concatenate, zip(*held_out, strict=True))
        learned_targets = np.eye(len(problem.classes))[all_y] if problem.classes else scale.forward(all_y)
        scale = scale._replace(factor=scale.factor_for(all_y, all_predicted))
        return Trial(
            recipe,
            scale.factor,
            loss=float(np.mean((learned_targets - all_predicted) ** 2)),
            held_out=[(y, scale.back(predicted)) for y, predicted in held_out],
            seen=[(y, scale.back(predicted)) for y, predicted in seen],
            class_weights=weights_for_f1(all_y, all_predicted) if self._for_f1 else None,
        )

    def tune(self, recipe: Recipe, scale: Scale, metric: Metric | None = None) -> Trial:
        """Choose alpha: from a first guess, step along ALPHAS while the cross-validated loss falls.

        The loss is the squared error or, for classes, the Brier score. It leads the search because a metric such as
        accuracy can be the same for many alphas.

        Parameters
        ----------
        recipe : Recipe
            The learner. Its own alpha is not read.
        scale : Scale
            The scale on which a number is learned.
        metric : Metric, optional
            If given, the steps go on from the lowest loss while this metric improves. Otherwise the largest alpha is
            tried too, since it all but switches useless text off.

        Returns
        -------
        Trial
            That of the chosen alpha, which is in its `recipe`.
        """

        @cache
        def trial_at(index: int) -> Trial:
            return self.trial(structs.replace(recipe, alpha=ALPHAS[index], tuned=False), scale)

        @cache
        def loss_at(index: int) -> float:
            try:
                return trial_at(index).loss
            except UserError:  # an alpha that is too small for a stable answer rules out only itself
                return np.inf

        best = _step_to_the_lowest(loss_at, start=self._first_guess())
        if metric is None:
            largest = len(ALPHAS) - 1
            return trial_at(min(best, largest, key=loss_at))

        def error_at(index: int) -> float:
            if loss_at(index) == np.inf:
                return np.inf
            return -metric.merit(trial_at(index).score(metric))

        return trial_at(_step_to_the_lowest(error_at, start=best))

    def _first_guess(self) -> int:
        """Return the index in ALPHAS at which the search starts. It follows the total variance of the features."""
        alpha = self._training_designs[0].usual_alpha()
        if self._problem.classes:
            alpha /= CLASSES_ALPHA_DIVISOR
        return min(int(np.searchsorted(ALPHAS, alpha)), len(ALPHAS) - 1)


def is_tuned(recipe: Recipe, classes: bool) -> bool:
    """Return whether cross-validation chooses this recipe's alpha. `classes` says whether the target has classes.

    The recipe must ask for that, its learner must have an alpha, and that alpha must act on some column.
    """
    has_penalised_columns = recipe.has_text or not recipe.spare_others
    return recipe.tuned and has_penalised_columns and "alpha" in learner_settings(recipe, classes)


@cached
def settled(problem: Problem, plan: Plan, train: Indices, progress: Progress) -> Plan:
    """Make every choice that a plan leaves open, by cross-validation among the training rows.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    plan : Plan
        The model's settings. Alpha, the factor after a log and the class weights for F1 may be open.
    train : array of shape (n_train,)
        The only rows that are read.

    Returns
    -------
    Plan
        With those choices made, and `recipe.tuned` off. If the rows are too few for cross-validation, alpha stays as
        it was set and `recipe.tuned` stays on, so that no view says that alpha was chosen.
    """
    scale = scale_of(problem, plan, train)
    needs_alpha = is_tuned(plan.recipe, bool(problem.classes))
    needs_factor = scale.log and plan.factor is None
    needs_class_weights = plan.for_f1 and plan.class_weights is None
    recipe = structs.replace(plan.recipe, tuned=False)
    if not (needs_alpha or needs_factor or needs_class_weights):
        return replace(plan, recipe=recipe)
    try:
        validation = Validation(problem, plan, train, progress)
        best = validation.tune(recipe, scale) if needs_alpha else validation.trial(recipe, scale)
    except UserError:
        return replace(plan, recipe=structs.replace(recipe, tuned=needs_alpha))
    factor = best.factor if scale.log else None
    return replace(plan, recipe=best.recipe, factor=factor, class_weights=best.class_weights)
