"""Fit a model on training rows, and score it on rows that it has not seen.

Rows are always given by their places in the problem's table. Predictions have shape (n_rows,) for a number, and
(n_rows, n_classes) for classes.
"""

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
from cycleswap_gui.engine.models.validation import fit_features, settled, weighted
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, strings
from cycleswap_gui.progress import Progress, part


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted model, like a scikit-learn pipeline: features, then a learner, then the way back to the target's unit."""

    blocks: list[Block]
    """Its fitted features. Each block turns one column of the table into some columns of the design matrix."""
    learned: Learned
    plan: Plan
    """Its settings, with every choice made."""
    scale: Scale
    train: Indices
    """The rows that it learned from."""
    fitted: Floats
    """Its predictions for those rows."""

    @property
    def columns(self) -> int:
        """The number of columns in its design matrix."""
        return sum(len(block.names) for block in self.blocks)

    def places(self) -> list[tuple[Block, slice]]:
        """Return each block of features, with the slice of the design matrix that holds its columns."""
        ends = np.cumsum([len(block.names) for block in self.blocks])
        return [
            (block, slice(end - len(block.names), end)) for block, end in zip(self.blocks, ends, strict=True)
        ]

    def reads(self, texts: bool) -> list[Column]:
        """Return the table's text columns that it was fitted on or, if `texts` is False, the other columns."""
        return list(dict.fromkeys(block.column for block in self.blocks if block.of_text == texts))

    def blocks_of(self, column: Column) -> list[Block]:
        """Return the blocks of features that it makes from this column of the table."""
        return [block for block in self.blocks if block.column is column]

    def for_scoring(self, predicted: Floats) -> Floats:
        """Return its predictions as a metric reads them: times the class weights that move its decision, if any."""
        return weighted(predicted, self.plan.class_weights)

    def decide(self, probabilities: Floats) -> Indices:
        """Return the index of the class that it predicts for each row of (n_rows, n_classes) probabilities."""
        return self.for_scoring(probabilities).argmax(axis=-1)

    def predict_design(self, x: Matrix) -> Floats:
        """Predict from a design matrix of shape (n_rows, n_features). A number is in the target's own unit."""
        return self.scale.back(self.learned.predict(x))

    def predict(self, inputs: Inputs, rows: Indices, progress: Progress) -> Floats:
        """Predict some rows of a table.

        Parameters
        ----------
        inputs : dict of Column
            The table's columns by name. It may be another table than the one that the model learned from.
        rows : array of shape (n_rows,)
            Places in those columns.

        Returns
        -------
        array of shape (n_rows,), or (n_rows, n_classes)
            Numbers in the target's own unit, or probabilities.
        """
        return self.predict_design(design(self.blocks, inputs, rows, progress))

    def predict_rewritten(
        self, inputs: Inputs, rows: Indices, name: str, texts: Sequence[str], progress: Progress
    ) -> Floats:
        """Predict some rows as if they had other texts, with their other columns unchanged.

        Parameters
        ----------
        inputs : dict of Column
            The table's columns by name.
        rows : array of shape (n_rows,)
            Places in those columns. A row may come several times.
        name : str
            The text column that is replaced.
        texts : sequence of n_rows strings
            The new text for each of `rows`.

        Returns
        -------
        array of shape (n_rows,), or (n_rows, n_classes)
        """
        rewritten = {block.column.name: inputs[block.column.name].take(rows) for block in self.blocks}
        rewritten[name] = Column(name, "text", strings(texts))
        return self.predict(rewritten, np.arange(len(rows)), progress)


def fit(problem: Problem, plan: Plan, train: Indices, progress: Progress) -> Model:
    """Fit one model: make its open choices by cross-validation, learn its features, and fit its learner.

    Everything that it learns comes from the training rows: alpha, vocabulary, IDF, scaling, medians, keywords,
    components and topics. So no test row can leak into it.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    plan : Plan
        The model's features, learner and settings.
    train : array of shape (n_train,)
        The training rows.

    Returns
    -------
    Model
    """
    plan = settled(problem, plan, train, progress)
    blocks, system = fit_features(problem, plan, train, progress)
    scale = scale_of(problem, plan, train)
    learned = learn(plan.recipe, system, scale.forward(problem.y[train]), len(problem.classes), progress)
    return Model(blocks, learned, plan, scale, train, fitted=scale.back(learned.predict(system.x)))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A model for each fold, with its predictions for that fold's test rows. One set of test rows is one fold."""

    problem: Problem
    folds: Sequence[Fold]
    models: list[Model]
    predictions: list[Floats]

    @cached_property
    def rows(self) -> Indices:
        """The test rows of all folds, one fold after another."""
        return np.concatenate([fold.test for fold in self.folds])

    @cached_property
    def predicted(self) -> Floats:
        """The prediction for each of `rows`."""
        return np.concatenate(self.predictions)

    @cached_property
    def for_scoring(self) -> Floats:
        """The prediction for each of `rows`, times the class weights that move a model's decision, if it has any."""
        pairs = zip(self.models, self.predictions, strict=True)
        return np.concatenate([model.for_scoring(predicted) for model, predicted in pairs])

    @property
    def decided(self) -> Indices:
        """The index of the predicted class for each of `rows`."""
        return self.for_scoring.argmax(axis=1)

    @property
    def blocks(self) -> list[Block]:
        """The fitted features of every fold's model."""
        return [block for model in self.models for block in model.blocks]

    def score(self, metric: Metric, keep: Mask | None = None) -> float:
        """Calculate the test score. With several folds it is the mean of their scores, as in `cross_val_score`.

        Parameters
        ----------
        metric : Metric
        keep : boolean array of shape (n_table_rows,), optional
            Only the test rows where it is True are scored. A fold that has none is skipped.

        Returns
        -------
        float
            NaN if no fold has a score.
        """
        scores = []
        for fold, model, predicted in zip(self.folds, self.models, self.predictions, strict=True):
            kept = slice(None) if keep is None else keep[fold.test]
            rows = fold.test[kept]
            if len(rows):
                scores.append(metric.score(self.problem.y[rows], model.for_scoring(predicted[kept])))
        return mean_score(scores)

    def train_score(self, metric: Metric) -> float:
        """Return the mean score of the folds' models on their own training rows."""
        y = self.problem.y
        return mean_score(
            [metric.score(y[model.train], model.for_scoring(model.fitted)) for model in self.models]
        )

    def on(self, inputs: Inputs | list[Inputs], progress: Progress) -> "Evaluation":
        """Test the same fitted models on other inputs for the same test rows, such as texts without a leak.

        `inputs` has the columns by name: one dictionary for all folds, or a list with one for each.
        """
        inputs_by_fold = inputs if isinstance(inputs, list) else [inputs] * len(self.folds)
        predictions = [
            model.predict(columns, fold.test, progress)
            for model, columns, fold in zip(self.models, inputs_by_fold, self.folds, strict=True)
        ]
        return replace(self, predictions=predictions)


def evaluate(problem: Problem, plan: Plan, folds: Sequence[Fold], progress: Progress) -> Evaluation:
    """Fit a model on each fold's training rows, and predict that fold's test rows.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    plan : Plan
        The model's features, learner and settings.
    folds : sequence of Fold
        Pairs of training rows and test rows. One held-out set of test rows is a single fold.

    Returns
    -------
    Evaluation
        The models and their predictions, from which any metric can be calculated.
    """
    models = []
    for n, fold in enumerate(folds):
        step = progress
        if len(folds) > 1:
            step = part(progress, f"Fitting fold {n + 1} of {len(folds)}", n, len(folds))
        models.append(fit(problem, plan, fold.train, step))
    return Evaluation(problem, folds, models, predictions=[]).on(problem.inputs, progress)
