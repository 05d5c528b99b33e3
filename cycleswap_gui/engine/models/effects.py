"""A linear model's coefficients in each column's original unit, with intervals for least squares."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Block, design
from cycleswap_gui.engine.linear import gram, pseudo_inverse
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.progress import Progress


@dataclass(frozen=True, eq=False)
class Effects:
    """One block's coefficients: a row per output and a column per name.

    A category's are differences from its commonest level. `margins` are half of each 95% interval:
    NaN where the data cannot tell that column from others, and None if the model is not least squares.
    """

    block: Block
    values: Floats
    margins: Floats | None = None


def effects(model: Model) -> list[Effects]:
    weights = model.learned.weights
    if weights is None:
        return []
    return [
        Effects(block, (weights[:, at] - (weights[:, at][:, :1] if block.has_reference else 0)) / block.scale)
        for block, at in model.places()
    ]


@cached
def with_margins(model: Model, problem: Problem, progress: Progress) -> list[Effects]:
    """For a least-squares model."""
    x, y = design(model.blocks, problem.inputs, model.train, progress), problem.y[model.train]
    products = gram(x)
    inverse = pseudo_inverse(products)
    projector = inverse @ products
    freedom = len(y) - round(np.trace(projector)) - 1
    if freedom < 1:
        return effects(model)
    residuals = (np.log(y) if model.logged else y) - model.learned.predict(x)
    spread = stdtrit(freedom, 0.975) * np.sqrt(residuals @ residuals / freedom)
    found = []
    for each, (block, at) in zip(effects(model), model.places(), strict=True):
        contrasts = np.eye(len(products))[at]
        if block.has_reference:
            contrasts = contrasts - contrasts[0]
        margins = (
            spread * np.sqrt(np.maximum(((contrasts @ inverse) * contrasts).sum(axis=1), 0)) / block.scale
        )
        margins[np.abs(contrasts @ projector - contrasts).max(axis=1) > 1e-5] = np.nan
        found.append(Effects(block, each.values, margins))
    return found
