"""A linear model's coefficients in each column's original unit, and which of them are more than luck."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.features.block import Block, design
from cycleswap_gui.engine.linear import Matrix, dense, gram, means_of, pseudo_inverse, residuals_of
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Mask
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import learner_of


@dataclass(frozen=True, eq=False)
class Effects:
    """One block's coefficients: a row per output and a column per name.

    A category's are differences from its commonest level. `margins` are half of each 95% interval: NaN where the
    data cannot tell that column from others. They are None for picked columns, and for all but least squares.
    """

    block: Block
    values: Floats
    margins: Floats | None = None
    clear: Mask | None = None
    """For each of `values`: does it stand out from luck, among all the model's columns?"""


def effects(model: Model) -> list[Effects]:
    weights = model.learned.weights
    if weights is None:
        return []
    return [
        Effects(block, (weights[:, at] - (weights[:, at][:, :1] if block.has_reference else 0)) / block.scale)
        for block, at in model.places()
    ]


def _errors(model: Model, x: Matrix, y: Floats) -> tuple[list[Floats], int]:
    """Each block's standard errors, and their degrees of freedom.

    Each is the larger of two: the classical one fails where errors differ in size, and White's for a rare flag.
    """
    products, means, squares = gram(x), means_of(x), (y - model.learned.predict(x)) ** 2
    inverse = pseudo_inverse(products)
    projector = inverse @ products
    freedom = len(y) - round(np.trace(projector)) - 1
    if freedom < 1:
        return [], 0
    cross = np.outer(means, x.T @ squares)
    weighed = (
        dense(x.T @ (sparse.diags(squares) @ x)) - cross - cross.T + squares.sum() * np.outer(means, means)
    )
    covariances, found = (squares.sum() * inverse, len(y) * inverse @ weighed @ inverse), []
    for block, at in model.places():
        contrasts = np.eye(len(products))[at]
        contrasts = contrasts - contrasts[0] * block.has_reference
        variances = np.maximum(*(((contrasts @ each) * contrasts).sum(axis=1) for each in covariances))
        errors = np.sqrt(np.maximum(variances, 0) / freedom) / block.scale
        found.append(np.where(np.abs(contrasts @ projector - contrasts).max(axis=1) > 1e-5, np.nan, errors))
    return found, freedom


@cached
def tested_effects(model: Model, problem: Problem, progress: Progress) -> list[Effects]:
    """Without an interval, a column is clear if its high rows go with the target's, the way that its coefficient says."""
    found, train, y = effects(model), model.train, model.scale.forward(problem.y[model.train])
    if not found:
        return []
    errors, freedom = list[Floats](), 0
    if learner_of(model.plan.recipe, bool(problem.classes)) == "least squares":
        errors, freedom = _errors(model, design(model.blocks, problem.inputs, train, progress), y)
    outputs, candidates = len(found[0].values), sum(block.candidates for block in model.blocks)
    highs = left = (
        list(problem.targets(train).T[-outputs:] > 0) if problem.classes else [claims.upper_half(y)]
    )
    if not problem.classes and (others := [block for block in model.blocks if not block.of_text]):
        x = design(others, problem.inputs, train, progress)
        left = [claims.upper_half(residuals_of(x, y[:, None], progress)[:, 0])]
    for n, each in enumerate(found):
        block = each.block
        if errors and block.candidates == len(block.names):
            clear = np.abs(each.values) > claims.margin(errors[n], freedom, candidates)
            found[n] = replace(each, margins=claims.margin(errors[n], freedom), clear=clear)
        else:
            x = block.values(block.column, train, progress)
            present = x.sign() if sparse.issparse(x) else 1.0 * np.apply_along_axis(claims.upper_half, 0, x)
            leanings = [
                claims.leanings(present, high, candidates * outputs)
                for high in (left if block.of_text else highs)
            ]
            found[n] = replace(each, clear=np.array(leanings) * each.values > 0)
    return found
