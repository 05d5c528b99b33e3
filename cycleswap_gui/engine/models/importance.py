"""Permutation importance: what happens to the test score when one feature's values are shuffled among the rows."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Block, design
from cycleswap_gui.engine.features.code.source import unused
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.models.fitting import Evaluation, Model
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress

REPEATS = 5
"""A feature's importance is the mean over so many shuffles in each fold."""
REPEATS_FOR_A_REFERENCE = 3
"""A shuffled model that serves as a reference is the mean over so many shuffles."""


def names_of(blocks: list[Block]) -> list[str]:
    """Return a different name for each of a model's blocks of features.

    Their own titles may clash: a column of the table can be called "length" too, and two flags can share a name.
    """
    other_columns = {block.title for block in blocks if not block.of_text}
    names: list[str] = []
    for block in blocks:
        name = block.named(block.title) if block.of_words else block.term(block.title)
        if block.of_text and name in other_columns:
            name = f"{name} of the text"
        names.append(unused(name, names))
    return names


def _with_rows_reordered(x: Matrix, columns: slice, order: Indices) -> Matrix:
    """Return a copy of the design `x` in which only these columns have their rows in the given order."""
    if sparse.issparse(x):
        return sparse.hstack(
            [x[:, : columns.start], x[:, columns][order], x[:, columns.stop :]], format="csc"
        )
    x = x.copy(order="F")
    x[:, columns] = x[order, columns]
    return x


def _shuffled_predictions(
    evaluation: Evaluation,
    fold: int,
    features: list[slice],
    repeats: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Iterator[list[Floats]]:
    """Yield, for each feature, the predictions for one fold's test rows after each of `repeats` shuffles of it.

    A feature is given as the slice of the design matrix that holds its columns.
    """
    model = evaluation.models[fold]
    test = evaluation.folds[fold].test
    x = design(model.blocks, evaluation.problem.inputs, test, progress)
    x = x.tocsc() if sparse.issparse(x) else np.asfortranarray(x)  # stored by column, for fast slicing
    for index, columns in enumerate(features):
        progress("Shuffling features", (fold + index / len(features)) / len(evaluation.folds))
        orders = (rng.permutation(len(test)) for _ in range(repeats))
        yield [model.predict_design(_with_rows_reordered(x, columns, order)) for order in orders]


@cached
def permutation_importances(evaluation: Evaluation, metric: Metric, progress: Progress) -> dict[str, float]:
    """Calculate each feature's permutation importance on the test rows.

    A feature's values are shuffled among the test rows, and the fitted model is scored again. All its columns, such
    as all words, move together. The more the model relies on the feature, the worse the score becomes.

    Parameters
    ----------
    evaluation : Evaluation
        The fitted model of each fold. Nothing is fitted again.
    metric : Metric

    Returns
    -------
    dict
        For each feature's name: the shuffled score minus the real one, as a mean over the shuffles and the folds.

    References
    ----------
    Breiman (2001), Random forests. Machine Learning 45, 5–32.
    """
    rng = np.random.default_rng(0)
    changes: dict[str, list[float]] = defaultdict(list)
    for n, (fold, model) in enumerate(zip(evaluation.folds, evaluation.models, strict=True)):
        y = evaluation.problem.y[fold.test]
        real_score = metric.score(y, model.for_scoring(evaluation.predictions[n]))
        if not np.isfinite(real_score):
            continue
        features = [columns for _, columns in model.places()]
        by_feature = _shuffled_predictions(evaluation, n, features, REPEATS, rng, progress)
        for name, shuffles in zip(names_of(model.blocks), by_feature, strict=True):
            for predicted in shuffles:
                changes[name].append(metric.score(y, model.for_scoring(predicted)) - real_score)
    return {name: float(np.mean(values)) for name, values in changes.items()}


def _columns_of(model: Model, name: str | None) -> slice:
    """Return the slice of a model's design that holds the named feature or, for None, all text features.

    The text features stand side by side. The slice is empty if the model has no such feature.
    """
    if name is None:
        slices = [columns for block, columns in model.places() if block.of_text]
    else:
        named = zip(names_of(model.blocks), model.places(), strict=True)
        slices = [columns for block_name, (_, columns) in named if block_name == name]
    return slice(slices[0].start, slices[-1].stop) if slices else slice(0, 0)


@cached
def with_feature_shuffled(evaluation: Evaluation, name: str | None, progress: Progress) -> list[Evaluation]:
    """Test the same fitted models with one feature shuffled among the test rows, as a reference to compare with.

    Parameters
    ----------
    evaluation : Evaluation
        The fitted model of each fold.
    name : str or None
        The feature, as `names_of` calls it. None shuffles all text features together.

    Returns
    -------
    list of Evaluation
        One for each of three shuffles.
    """
    rng = np.random.default_rng(1)
    by_fold = []
    for n, model in enumerate(evaluation.models):
        feature = _columns_of(model, name)
        (shuffles,) = _shuffled_predictions(evaluation, n, [feature], REPEATS_FOR_A_REFERENCE, rng, progress)
        by_fold.append(shuffles)
    return [replace(evaluation, predictions=list(shuffle)) for shuffle in zip(*by_fold, strict=True)]
