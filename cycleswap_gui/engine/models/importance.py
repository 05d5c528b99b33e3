"""Permutation importance: what happens to the test score when one feature's rows are shuffled."""

from collections import defaultdict

import numpy as np

from cycleswap_gui.engine.features.block import stacked
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.progress import Progress

REPEATS = 5


def shuffled(evaluation: Evaluation, inputs: Inputs, metric: Metric, progress: Progress) -> dict[str, float]:
    """The mean change of score for each feature. A feature's columns, such as all words, move together."""
    rng, changes = np.random.default_rng(0), defaultdict(list)
    for number, (fold, model) in enumerate(zip(evaluation.folds, evaluation.models, strict=True)):
        y = evaluation.problem.y[fold.test]
        parts = [block.scaled(inputs, fold.test, progress) for block in model.blocks]
        whole = metric.score(y, evaluation.predictions[number])
        for index, block in enumerate(model.blocks):
            name = f"flag “{block.title}”" if block.kind == "flag" else block.title
            for _ in range(REPEATS if np.isfinite(whole) else 0):
                progress("Shuffling features", (number + index / len(parts)) / len(evaluation.folds))
                mixed = [*parts[:index], parts[index][rng.permutation(len(y))], *parts[index + 1 :]]
                changes[name].append(metric.score(y, model.predict_design(stacked(mixed, len(y)))) - whole)
    return {name: float(np.mean(values)) for name, values in changes.items()}
