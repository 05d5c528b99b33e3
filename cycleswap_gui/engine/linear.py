"""Least squares and ridge. The result is scikit-learn's, but solved exactly and with a place to cancel."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.feature_selection import r_regression

from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, interruptible

Matrix = Any
"""A dense array or a sparse matrix, with a row per example."""
DIRECT_UP_TO = 800
CUBE_PER_VALUE = 3_000
"""A direct solve costs columns³. Past so much for each stored value, a rough answer comes sooner by iteration."""
WIDEST_LEAST_SQUARES = 2_000
TOLERANCE = 1e-9
MOST_STEPS = 20_000


@dataclass(frozen=True, eq=False)
class Line:
    weights: Floats
    intercept: float

    def predict(self, x: Matrix) -> Floats:
        return x @ self.weights + self.intercept


def means_of(x: Matrix) -> Floats:
    return (x.T @ np.ones(x.shape[0])) / x.shape[0]


def gram(x: Matrix) -> Floats:
    """The cross-products of the centred columns."""
    rows, columns = x.shape
    means = means_of(x)
    if sparse.issparse(x) and x.nnz > 0.08 * rows * columns:  # dense enough for BLAS to win
        slabs = (x[start : start + 4096].toarray() for start in range(0, rows, 4096))
        products = sum(slab.T @ slab for slab in slabs)
    else:
        products = dense(x.T @ x)
    return products - rows * np.outer(means, means)


def pseudo_inverse(products: Floats) -> Floats:
    """Columns that always go together share their weight equally."""
    return linalg.pinvh(products, atol=1e-9, rtol=1e-11) if len(products) else products


class System:
    """A design, with what every target and every alpha on it can share. The intercept is not penalised."""

    def __init__(self, x: Matrix, spared: int = 0, tolerance: float = TOLERANCE) -> None:
        """The first `spared` columns have alpha 1, whatever the others have."""
        self.x, self.spared, self._tolerance = x, spared, tolerance
        self._means = means_of(x)
        self.last: Any = None
        """The latest answer, as a start for the next."""

    @cached_property
    def _products(self) -> Floats:
        return gram(self.x)

    @cached_property
    def _inverse(self) -> Floats:
        return pseudo_inverse(self._products)

    @cached_property
    def _squares(self) -> Floats:
        if not sparse.issparse(self.x):
            return len(self.x) * self.x.var(axis=0)
        x = sparse.csr_matrix(self.x)
        return np.bincount(x.indices, x.data**2, x.shape[1]) - x.shape[0] * self._means**2

    def usual_alpha(self) -> float:
        """The variance of a row over the penalised columns. The best alpha is seldom far from it."""
        return float(self._squares[self.spared :].sum() / self.x.shape[0])

    def solve(self, y: Floats, alpha: float, progress: Progress) -> Line:
        """Alpha 0 is least squares."""
        columns = self.x.shape[1]
        progress("Fitting", 0)
        right = self.x.T @ (y - y.mean())
        alphas = np.where(np.arange(columns) < self.spared, 1.0, alpha)
        if alpha == 0:
            if columns > WIDEST_LEAST_SQUARES:
                problem = f"Least squares takes at most {WIDEST_LEAST_SQUARES:,} columns; this model has {columns:,}."
                raise UserError(problem, "Choose ridge, or increase “Fewest texts for a word” (min_df).")
            weights = (
                interruptible(lambda _: self._inverse, "Fitting", progress)
                if columns > 300
                else self._inverse
            ) @ right
        elif columns <= DIRECT_UP_TO and (
            self._tolerance == TOLERANCE or columns**3 <= CUBE_PER_VALUE * self.x.size
        ):
            weights = np.linalg.solve(self._products + np.diag(alphas), right)
        else:
            weights = self.last = self._iterate(right, alphas, progress)
        return Line(weights, float(y.mean() - self._means @ weights))

    def _iterate(self, right: Floats, alpha: Floats, progress: Progress) -> Floats:
        """Conjugate gradients on the centred problem, which never makes the words dense."""
        x, means = sparse.csr_matrix(self.x), self._means
        (rows, columns), transposed = x.shape, x.T
        diagonal = self._squares + alpha
        steps = 0

        def apply(v: Floats) -> Floats:
            nonlocal steps
            steps += 1
            progress("Fitting", steps / (steps + 100))
            return transposed @ (x @ v) - rows * means * (means @ v) + alpha * v

        shape = (columns, columns)
        weights, unfinished = cg(
            LinearOperator(shape, apply, dtype=float),
            right,
            self.last,
            rtol=self._tolerance,
            maxiter=MOST_STEPS,
            M=LinearOperator(shape, lambda v: v / diagonal, dtype=float),
        )
        if unfinished:
            raise UserError("Ridge found no stable answer with such a small alpha.", "Increase alpha.")
        return weights


def solve(x: Matrix, y: Floats, alpha: float, progress: Progress) -> Line:
    return System(x).solve(y, alpha, progress)


def unexplained(x: Matrix, targets: Floats, progress: Progress) -> Floats:
    """Each column of targets, less its least-squares fit, or its ridge fit where there are too many columns."""
    system = System(x)
    alpha = 1.0 if x.shape[1] > WIDEST_LEAST_SQUARES else 0.0
    return np.column_stack([y - system.solve(y, alpha, progress).predict(x) for y in targets.T])


def correlations(present: Matrix, residuals: Floats) -> Floats:
    """Pearson's r of each 0-or-1 column with each column of residuals; 0 where either is constant."""
    varies = present.getnnz(axis=0) % len(residuals) > 0
    found = np.zeros((present.shape[1], residuals.shape[1]))
    for n in np.flatnonzero(np.ptp(residuals, axis=0) * varies.any()):
        found[varies, n] = r_regression(present[:, varies], residuals[:, n])
    return found


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def one_hot(columns: Indices, width: int) -> Matrix:
    """A row for each of `columns`, with a 1 there. A row for −1 is all zeros."""
    known = np.flatnonzero(columns >= 0)
    return sparse.csr_matrix((np.ones(len(known)), (known, columns[known])), (len(columns), width))
