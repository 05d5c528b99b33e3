"""Permutation importance: what happens to the test score when one feature's rows are shuffled."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Block, design
from cycleswap_gui.engine.features.code.source import unused
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress

REPEATS = 5


def names_of(blocks: list[Block]) -> list[str]:
    """A column can be called "length" too, and two flags can share a name."""
    others, names = {block.title for block in blocks if not block.of_text}, list[str]()
    for block in blocks:
        name = block.named(block.title) if block.of_words else block.term(block.title)
        name += " of the text" if block.of_text and name in others else ""
        names.append(unused(name, names))
    return names


def _mixed(x: Matrix, place: slice, order: Indices) -> Matrix:
    if sparse.issparse(x):
        return sparse.hstack([x[:, : place.start], x[:, place][order], x[:, place.stop :]], format="csc")
    x = x.copy(order="F")
    x[:, place] = x[order, place]
    return x


def _predictions(
    evaluation: Evaluation,
    fold: int,
    places: list[slice],
    repeats: int,
    rng: np.random.Generator,
    progress: Progress,
) -> Iterator[list[Floats]]:
    """For each place in the design: the fold's predictions after each shuffle of those columns."""
    model, test = evaluation.models[fold], evaluation.folds[fold].test
    x = design(model.blocks, evaluation.problem.inputs, test, progress)
    x = x.tocsc() if sparse.issparse(x) else np.asfortranarray(x)
    for index, place in enumerate(places):
        progress("Shuffling features", (fold + index / len(places)) / len(evaluation.folds))
        yield [model.predict_design(_mixed(x, place, rng.permutation(len(test)))) for _ in range(repeats)]


@cached
def shuffled(evaluation: Evaluation, metric: Metric, progress: Progress) -> dict[str, float]:
    """The mean change of score for each feature. A feature's columns, such as all words, move together."""
    rng, changes = np.random.default_rng(0), defaultdict[str, list[float]](list)
    for n, (fold, model) in enumerate(zip(evaluation.folds, evaluation.models, strict=True)):
        y = evaluation.problem.y[fold.test]
        if np.isfinite(whole := metric.score(y, model.for_scoring(evaluation.predictions[n]))):
            found = _predictions(evaluation, n, [at for _, at in model.places()], REPEATS, rng, progress)
            for name, predictions in zip(names_of(model.blocks), found, strict=True):
                changes[name] += [metric.score(y, model.for_scoring(each)) - whole for each in predictions]
    return {name: float(np.mean(values)) for name, values in changes.items()}


@cached
def scrambled(evaluation: Evaluation, name: str | None, progress: Progress) -> list[Evaluation]:
    """The same models, a few times over, with one feature (None is all of the text's) shuffled among the test rows."""
    rng, folds = np.random.default_rng(1), list[list[Floats]]()
    for n, model in enumerate(evaluation.models):
        named = zip(names_of(model.blocks), model.places(), strict=True)
        at = [place for each, (block, place) in named if (block.of_text if name is None else each == name)]
        place = slice(at[0].start, at[-1].stop) if at else slice(0, 0)
        folds += _predictions(evaluation, n, [place], 3, rng, progress)
    return [replace(evaluation, predictions=list(each)) for each in zip(*folds, strict=True)]
