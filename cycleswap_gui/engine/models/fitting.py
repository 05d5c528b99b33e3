"""Fit a recipe on training rows, and score it on the rows that it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cycleswap_gui.engine.features.block import Block, Plan, design
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.models.learners import Learned, learn
from cycleswap_gui.engine.models.metrics import Metric, mean_score
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.models.target import Scale, scale_of
from cycleswap_gui.engine.models.validation import featured, settled, weighted
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, strings
from cycleswap_gui.progress import Progress, part


@dataclass(frozen=True, eq=False)
class Model:
    blocks: list[Block]
    learned: Learned
    plan: Plan
    """With every choice settled."""
    scale: Scale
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

    def reads(self, texts: bool) -> list[Column]:
        """The text columns that it was fitted on, or else the other ones."""
        return list(dict.fromkeys(block.column for block in self.blocks if block.of_text == texts))

    def blocks_of(self, column: Column) -> list[Block]:
        return [block for block in self.blocks if block.column is column]

    def for_scoring(self, predicted: Floats) -> Floats:
        """Its predictions as a metric reads them: with the class weights that move its decision, if it has any."""
        return weighted(predicted, self.plan.class_weights)

    def decide(self, probabilities: Floats) -> Indices:
        """The class that it predicts for each row of probabilities."""
        return self.for_scoring(probabilities).argmax(axis=-1)

    def predict_design(self, x: Matrix) -> Floats:
        return self.scale.back(self.learned.predict(x))

    def predict(self, inputs: Inputs, rows: Indices, progress: Progress) -> Floats:
        return self.predict_design(design(self.blocks, inputs, rows, progress))

    def predict_rewritten(
        self, inputs: Inputs, rows: Indices, name: str, texts: Sequence[str], progress: Progress
    ) -> Floats:
        """For these rows, each with one of `texts` in place of its own in the column `name`."""
        given = {block.column.name: inputs[block.column.name].take(rows) for block in self.blocks}
        given[name] = Column(name, "text", strings(texts))
        return self.predict(given, np.arange(len(rows)), progress)


def fit(problem: Problem, plan: Plan, train: Indices, progress: Progress) -> Model:
    plan = settled(problem, plan, train, progress)
    (blocks, system), scale = featured(problem, plan, train, progress), scale_of(problem, plan, train)
    learned = learn(plan.recipe, system, scale.forward(problem.y[train]), len(problem.classes), progress)
    return Model(blocks, learned, plan, scale, train, scale.back(learned.predict(system.x)))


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

    @cached_property
    def for_scoring(self) -> Floats:
        """For `rows`: what a metric reads."""
        pairs = zip(self.models, self.predictions, strict=True)
        return np.concatenate([model.for_scoring(predicted) for model, predicted in pairs])

    @property
    def decided(self) -> Indices:
        """For `rows`: the predicted class."""
        return self.for_scoring.argmax(axis=1)

    @property
    def blocks(self) -> list[Block]:
        return [block for model in self.models for block in model.blocks]

    def score(self, metric: Metric, keep: Mask | None = None) -> float:
        """The mean over folds, as in cross_val_score. `keep` chooses among the table's rows."""
        scores = []
        for fold, model, predicted in zip(self.folds, self.models, self.predictions, strict=True):
            chosen = slice(None) if keep is None else keep[fold.test]
            if len(rows := fold.test[chosen]):
                scores.append(metric.score(self.problem.y[rows], model.for_scoring(predicted[chosen])))
        return mean_score(scores)

    def train_score(self, metric: Metric) -> float:
        y = self.problem.y
        return mean_score(
            [metric.score(y[each.train], each.for_scoring(each.fitted)) for each in self.models]
        )

    def on(self, inputs: Inputs | list[Inputs], progress: Progress) -> "Evaluation":
        """The same models, given other inputs for the same test rows: for all folds, or for each."""
        given = inputs if isinstance(inputs, list) else [inputs] * len(self.folds)
        folds = zip(self.models, given, self.folds, strict=True)
        return replace(self, predictions=[model.predict(x, fold.test, progress) for model, x, fold in folds])


def evaluate(problem: Problem, plan: Plan, folds: Sequence[Fold], progress: Progress) -> Evaluation:
    models = [
        fit(problem, plan, fold.train, part(progress, f"Fitting fold {n + 1} of {len(folds)}", n, len(folds)))
        if len(folds) > 1
        else fit(problem, plan, fold.train, progress)
        for n, fold in enumerate(folds)
    ]
    return Evaluation(problem, folds, models, []).on(problem.inputs, progress)
