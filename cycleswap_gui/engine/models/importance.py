"""Permutation importance: what happens to the test score when one feature's rows are shuffled."""

from collections import Counter, defaultdict

import numpy as np
from scipy import sparse

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Block, design
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.progress import Progress

REPEATS = 5


def _names(blocks: list[Block]) -> list[str]:
    """A column can be called "length" too, and two flags can share a name."""
    others, seen, names = {block.title for block in blocks if not block.of_text}, Counter[str](), []
    for block in blocks:
        name = block.title if block.of_words else block.term(block.title)
        name += " of the text" if block.of_text and name in others else ""
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return names


def _mixed(x: Matrix, place: slice, order: Indices) -> Matrix:
    if sparse.issparse(x):
        return sparse.hstack([x[:, : place.start], x[:, place][order], x[:, place.stop :]], format="csc")
    x = x.copy(order="F")
    x[:, place] = x[order, place]
    return x


@cached
def shuffled(evaluation: Evaluation, metric: Metric, progress: Progress) -> dict[str, float]:
    """The mean change of score for each feature. A feature's columns, such as all words, move together."""
    rng, changes = np.random.default_rng(0), defaultdict(list)
    for number, (fold, model) in enumerate(zip(evaluation.folds, evaluation.models, strict=True)):
        y, x = (
            evaluation.problem.y[fold.test],
            design(model.blocks, evaluation.problem.inputs, fold.test, progress),
        )
        x = x.tocsc() if sparse.issparse(x) else np.asfortranarray(x)
        whole = metric.score(y, evaluation.predictions[number])
        for index, (name, (_, place)) in enumerate(zip(_names(model.blocks), model.places(), strict=True)):
            for _ in range(REPEATS if np.isfinite(whole) else 0):
                progress("Shuffling features", (number + index / len(model.blocks)) / len(evaluation.folds))
                predicted = model.predict_design(_mixed(x, place, rng.permutation(len(y))))
                changes[name].append(metric.score(y, predicted) - whole)
    return {name: float(np.mean(values)) for name, values in changes.items()}
