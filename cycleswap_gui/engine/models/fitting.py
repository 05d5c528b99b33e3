"""Fit a recipe on training rows, and score it on the rows that it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.features.block import Block, Plan, Training, design
from cycleswap_gui.engine.features.kinds import fit_blocks
from cycleswap_gui.engine.linear import Matrix, System
from cycleswap_gui.engine.models.learners import Learned, learn
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe, learner_of


@dataclass(frozen=True, eq=False)
class Model:
    blocks: list[Block]
    learned: Learned
    logged: bool
    train: Indices
    fitted: Floats
    """Its predictions for its own training rows."""

    @property
    def columns(self) -> int:
        return sum(len(block.names) for block in self.blocks)

    def places(self) -> list[tuple[Block, slice]]:
        """Each block with its columns' place in the design."""
        ends = np.cumsum([len(block.names) for block in self.blocks])
        return [
            (block, slice(end - len(block.names), end)) for block, end in zip(self.blocks, ends, strict=True)
        ]

    def predict_design(self, x: Matrix) -> Floats:
        return _original_unit(self.learned.predict(x), self.logged)

    def predict(self, inputs: Inputs, rows: Indices, progress: Progress) -> Floats:
        return self.predict_design(design(self.blocks, inputs, rows, progress))


def _original_unit(predicted: Floats, logged: bool) -> Floats:
    return np.exp(np.minimum(predicted, 100)) if logged else predicted


def fit_each(
    problem: Problem, plan: Plan, learners: Sequence[Recipe], train: Indices, progress: Progress
) -> Iterator[Model]:
    """The plan's features, fitted once, under each of some recipes that differ only in their learner's settings."""
    recipe = plan.recipe
    inputs = problem.inputs
    y, targets = problem.y[train], problem.targets(train)
    logged = recipe.log_target and not problem.classes
    if logged:
        if y.min() <= 0:
            raise UserError(
                f"“{problem.target.title}” has values of 0 or less, which have no log.", "Switch the log off."
            )
        y, targets = np.log(y), np.log(targets)
    # Scaling cannot change least squares, so it gets the one that is precise for any column.
    scaling = "standardise" if learner_of(recipe, bool(problem.classes)) == "least squares" else plan.scaling
    blocks = fit_blocks(Training(problem, replace(plan, scaling=scaling), train, targets, progress))
    system = System(design(blocks, inputs, train, progress))
    for each in learners:
        learned = learn(each, system, y, len(problem.classes), progress)
        yield Model(blocks, learned, logged, train, _original_unit(learned.predict(system.x), logged))


def fit(problem: Problem, plan: Plan, train: Indices, progress: Progress) -> Model:
    return next(fit_each(problem, plan, [plan.recipe], train, progress))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model per fold, with its predictions for that fold's test rows."""

    problem: Problem
    folds: Sequence[Fold]
    models: list[Model]
    predictions: list[Floats]

    @cached_property
    def rows(self) -> Indices:
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def predicted(self) -> Floats:
        """For `rows`."""
        return np.concatenate(self.predictions)

    @property
    def blocks(self) -> list[Block]:
        return [block for model in self.models for block in model.blocks]

    def score(self, metric: Metric, keep: NDArray[np.bool_] | None = None) -> float:
        """The mean over folds, as in cross_val_score. `keep` chooses among the table's rows."""
        scores = []
        for fold, predicted in zip(self.folds, self.predictions, strict=True):
            chosen = slice(None) if keep is None else keep[fold.test]
            if len(rows := fold.test[chosen]):
                scores.append(metric.score(self.problem.y[rows], predicted[chosen]))
        return _mean(scores)

    def train_score(self, metric: Metric) -> float:
        return _mean([metric.score(self.problem.y[model.train], model.fitted) for model in self.models])

    def on(self, inputs: Inputs, progress: Progress) -> "Evaluation":
        """The same models, given other inputs for the same test rows."""
        pairs = zip(self.models, self.folds, strict=True)
        return Evaluation(
            self.problem, self.folds, self.models, [m.predict(inputs, f.test, progress) for m, f in pairs]
        )


def _mean(scores: list[float]) -> float:
    defined = [score for score in scores if score == score]
    return sum(defined) / len(defined) if defined else np.nan


def evaluate(problem: Problem, plan: Plan, folds: Sequence[Fold], progress: Progress) -> Evaluation:
    models = [
        fit(problem, plan, fold.train, part(progress, f"Fitting fold {n + 1} of {len(folds)}", n, len(folds)))
        if len(folds) > 1
        else fit(problem, plan, fold.train, progress)
        for n, fold in enumerate(folds)
    ]
    return Evaluation(problem, folds, models, []).on(problem.inputs, progress)


def sweep(
    problem: Problem,
    plan: Plan,
    learners: Sequence[Recipe],
    folds: Sequence[Fold],
    metrics: Sequence[Metric],
    progress: Progress,
) -> Floats:
    """Mean scores over the folds, by learner, metric, and training or test rows. No model is kept."""
    inputs, found = problem.inputs, []
    for number, (train, test) in enumerate(folds):
        x, scores = None, []
        for model in fit_each(
            problem,
            plan,
            learners,
            train,
            part(progress, f"Trying settings on fold {number + 1} of {len(folds)}", number, len(folds)),
        ):
            x = design(model.blocks, inputs, test, progress) if x is None else x
            predicted = model.predict_design(x)
            scores.append(
                [
                    (m.score(problem.y[train], model.fitted), m.score(problem.y[test], predicted))
                    for m in metrics
                ]
            )
        found.append(scores)
    return np.apply_along_axis(lambda scores: _mean(list(scores)), 0, np.array(found))
