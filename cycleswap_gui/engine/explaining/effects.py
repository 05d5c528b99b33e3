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

ROUNDING_ERROR = 1e-5
"""A contrast that projecting changes by no more than this counts as unchanged, and so as one that the data determine."""


@dataclass(frozen=True, eq=False)
class Effects:
    """The coefficients of one block of features, such as all the words, or the values of one category."""

    block: Block
    values: Floats
    """Shape (n_outputs, n_columns). There is one output, or one for each class if there are over two."""
    margins: Floats | None = None
    """Shape (n_columns,): half the width of each 95% interval, or NaN where the data cannot tell a column from others.

    None for all learners but least squares, and for columns that were picked by their link with the target.
    """
    clear: Mask | None = None
    """For each of `values`: whether it is more than luck, among all the model's columns."""


def effects(model: Model) -> list[Effects]:
    """Return a linear model's coefficients, each for one unit of its column as it was before scaling.

    A category's coefficients are differences from its most common value.

    Parameters
    ----------
    model : Model

    Returns
    -------
    list of Effects
        One for each block of features, with no tests. The list is empty for a model that is not linear.
    """
    weights = model.learned.weights
    if weights is None:
        return []
    by_block = []
    for block, columns in model.places():
        coefficients = weights[:, columns]
        if block.has_reference:
            coefficients = coefficients - coefficients[:, :1]
        by_block.append(Effects(block, coefficients / block.scale))
    return by_block


def _weighted_gram(x: Matrix, weights: Floats) -> Floats:
    """Return Xᵀ diag(weights) X for the centred columns of `x`, without centring them, which would make `x` dense."""
    means = means_of(x)
    cross_terms = np.outer(means, x.T @ weights)
    uncentred = dense(x.T @ (sparse.diags(weights) @ x))
    return uncentred - cross_terms - cross_terms.T + weights.sum() * np.outer(means, means)


def _standard_errors(model: Model, x: Matrix, y: Floats) -> tuple[list[Floats], int]:
    """Calculate the standard errors of a least-squares model's coefficients.

    Each is the larger of the classical one, which fails where errors differ in size, and White's (HC1), which fails for
    a rare flag. It is NaN for a column that other columns can replace exactly.

    Parameters
    ----------
    model : Model
    x : matrix of shape (n_train, n_features)
        The design that it was fitted on.
    y : array of shape (n_train,)

    Returns
    -------
    errors : list of arrays
        One for each block of features, in the columns' original units. It is empty if no degree of freedom is left.
    freedom : int
        The residuals' degrees of freedom.

    References
    ----------
    White (1980), A heteroskedasticity-consistent covariance matrix estimator and a direct test for heteroskedasticity.
    Econometrica 48, 817–838.
    """
    products = gram(x)  # XᵀX of the centred columns, so the intercept needs no column
    inverse = pseudo_inverse(products)
    projector = inverse @ products  # the identity, unless some columns depend on others
    rank = round(np.trace(projector))
    freedom = len(y) - rank - 1  # the intercept takes one too
    if freedom < 1:
        return [], 0
    squared_residuals = (y - model.learned.predict(x)) ** 2
    # Two estimates of the coefficients' covariance matrix: s² (XᵀX)⁻¹, and White's sandwich.
    classical = squared_residuals.sum() * inverse / freedom
    robust = len(y) * inverse @ _weighted_gram(x, squared_residuals) @ inverse / freedom

    errors = []
    for block, columns in model.places():
        # Each row picks out one coefficient or, for a category, its difference from the reference.
        contrasts = np.eye(len(products))[columns]
        if block.has_reference:
            contrasts = contrasts - contrasts[0]
        classical_variances = ((contrasts @ classical) * contrasts).sum(axis=1)
        robust_variances = ((contrasts @ robust) * contrasts).sum(axis=1)
        variances = np.maximum(np.maximum(classical_variances, robust_variances), 0)
        # The data determine a contrast only if it lies in the row space of X, where projecting leaves it unchanged.
        is_identified = np.abs(contrasts @ projector - contrasts).max(axis=1) <= ROUNDING_ERROR
        errors.append(np.where(is_identified, np.sqrt(variances) / block.scale, np.nan))
    return errors, freedom


def _high_rows(model: Model, problem: Problem, for_text: bool, progress: Progress) -> list[Mask]:
    """Return, for each of a linear model's outputs, which training rows have a high target.

    For classes those are the rows of the output's class, and for a number the upper half. A text feature has to explain
    what the other columns do not, so `for_text` takes the upper half of their residuals.
    """
    train = model.train
    if problem.classes:
        is_in_class = list(problem.targets(train).T > 0)
        return is_in_class[1:] if len(problem.classes) == 2 else is_in_class
    y = model.scale.forward(problem.y[train])
    other_blocks = [block for block in model.blocks if not block.of_text]
    if for_text and other_blocks:
        x = design(other_blocks, problem.inputs, train, progress)
        y = residuals_of(x, y[:, None], progress)[:, 0]
    return [claims.upper_half(y)]


def _passes_fishers_test(
    effect: Effects, model: Model, high_rows: list[Mask], comparisons: int, progress: Progress
) -> Mask:
    """Return which of a block's coefficients are more than luck, by Fisher's exact test on the model's training rows.

    The rows that have a word, or the upper half of a number, must go with the `high_rows` of each output in the
    direction that the coefficient says. The test is corrected for this many `comparisons`.
    """
    x = effect.block.values(effect.block.column, model.train, progress)
    present = x.sign() if sparse.issparse(x) else np.apply_along_axis(claims.upper_half, 0, x).astype(float)
    directions = np.array([claims.fisher_directions(present, is_high, comparisons) for is_high in high_rows])
    return directions * effect.values > 0


@cached
def tested_effects(model: Model, problem: Problem, progress: Progress) -> list[Effects]:
    """Return a linear model's coefficients, and test which of them are more than luck.

    A least-squares coefficient gets a 95% interval: the wider of the classical one and White's. Other coefficients are
    shrunk by a penalty, and suggested keywords were picked on the same rows, so no such interval would hold for them.
    They get Fisher's exact test of the rows that have the feature against the target. Both tests are corrected for
    every column that the model could have had (Bonferroni).

    Parameters
    ----------
    model : Model
    problem : Problem
        The table that it was fitted on. Only its training rows are read.

    Returns
    -------
    list of Effects
        One for each block of features, with `clear` set. The list is empty for a model that is not linear.
    """
    untested = effects(model)
    if not untested:
        return []
    errors: list[Floats] = []
    freedom = 0
    if learner_of(model.plan.recipe, bool(problem.classes)) == "least squares":
        x = design(model.blocks, problem.inputs, model.train, progress)
        errors, freedom = _standard_errors(model, x, model.scale.forward(problem.y[model.train]))
    possible_columns = sum(block.candidates for block in model.blocks)
    high_for_text = _high_rows(model, problem, True, progress)
    high_for_others = _high_rows(model, problem, False, progress)

    tested = []
    for n, effect in enumerate(untested):
        block = effect.block
        was_picked = block.candidates != len(block.names)
        if errors and not was_picked:
            is_clear = np.abs(effect.values) > claims.margin(errors[n], freedom, possible_columns)
            tested.append(replace(effect, margins=claims.margin(errors[n], freedom), clear=is_clear))
        else:
            high_rows = high_for_text if block.of_text else high_for_others
            is_clear = _passes_fishers_test(
                effect, model, high_rows, possible_columns * len(high_rows), progress
            )
            tested.append(replace(effect, clear=is_clear))
    return tested
