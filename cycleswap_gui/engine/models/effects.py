"""A linear model's coefficients in each column's original unit, with intervals for least squares."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from cycleswap_gui.engine.features.block import Block, design
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.models.linear import gram, pseudo_inverse
from cycleswap_gui.engine.problem import Inputs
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
        Effects(
            block, (weights[:, at] - (weights[:, at][:, :1] if block.kind == "category" else 0)) / block.scale
        )
        for block, at in model.places()
    ]


def with_margins(model: Model, inputs: Inputs, y: Floats, progress: Progress) -> list[Effects]:
    """For a least-squares model and the target of its training rows."""
    x = design(model.blocks, inputs, model.train, progress)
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
        if block.kind == "category":
            contrasts = contrasts - contrasts[0]
        margins = (
            spread * np.sqrt(np.maximum(((contrasts @ inverse) * contrasts).sum(axis=1), 0)) / block.scale
        )
        margins[np.abs(contrasts @ projector - contrasts).max(axis=1) > 1e-5] = np.nan
        found.append(Effects(block, each.values, margins))
    return found
