"""Least squares and ridge regression, and a few helpers for matrices that may be dense or sparse.

The models are scikit-learn's `LinearRegression` and `Ridge`. They are solved here so that the user can cancel a fit, and
so that one matrix can be solved for many targets and alphas without repeating the work. Ridge is solved more exactly
than by scikit-learn's default for sparse data, so a notebook can differ in the third decimal.
"""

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
"""Ridge with more columns than this is solved by iteration, since the time for a direct solve grows as columns³."""
CUBE_PER_VALUE = 3_000
"""If columns³ is over this many times the number of stored values, a rough answer comes sooner by iteration."""
WIDEST_LEAST_SQUARES = 2_000
"""Least squares inverts a dense matrix of every column against every other, so it refuses more columns than this."""
WIDEST_QUICK_INVERSE = 300
"""With more columns than this, the inverse is calculated on its own thread, so that the user can cancel it."""
TOLERANCE = 1e-9
"""The relative error at which iteration stops."""
ROUGH_TOLERANCE = 1e-4
"""The same where only scores are needed, as in cross-validation. It takes less than half of the steps."""
STEPS_AT_HALF_PROGRESS = 100
"""The number of steps is not known in advance. So the progress bar is half full after so many, and then slows down."""
ZERO_EIGENVALUE = 1e-9
ZERO_SHARE_OF_LARGEST = 1e-11
"""An eigenvalue of XᵀX is only rounding error if it is below the first, plus the second times the largest eigenvalue."""
MOST_STEPS = 20_000
"""Iteration gives up after this many steps."""
DENSE_FROM = 0.08
"""If more than this share of a sparse matrix's cells are filled, dense multiplication is faster."""
DENSE_ROWS_AT_ONCE = 4096
"""For that multiplication, only this many rows are dense at one time, which bounds the memory."""


@dataclass(frozen=True, eq=False)
class Line:
    """A fitted linear model: one weight for each column, and an intercept."""

    weights: Floats
    intercept: float

    def predict(self, x: Matrix) -> Floats:
        """Return a prediction for each row of `x`, which has shape (rows, columns)."""
        return x @ self.weights + self.intercept


def means_of(x: Matrix) -> Floats:
    """Return the mean of each column of a dense or sparse matrix, as an array of shape (columns,)."""
    return (x.T @ np.ones(x.shape[0])) / x.shape[0]


def gram(x: Matrix) -> Floats:
    """Return the Gram matrix XᵀX of the centred columns of `x`, as a dense array of shape (columns, columns).

    Centring `x` itself would make a sparse matrix dense, so the means are taken out of the product afterwards.
    """
    rows, columns = x.shape
    means = means_of(x)
    if sparse.issparse(x) and x.nnz > DENSE_FROM * rows * columns:
        starts = range(0, rows, DENSE_ROWS_AT_ONCE)
        parts = (x[start : start + DENSE_ROWS_AT_ONCE].toarray() for start in starts)
        products = sum(part.T @ part for part in parts)
    else:
        products = dense(x.T @ x)
    return products - rows * np.outer(means, means)


def pseudo_inverse(products: Floats) -> Floats:
    """Return the Moore–Penrose inverse of a Gram matrix XᵀX of shape (columns, columns).

    Collinear columns, such as the levels of a category, leave XᵀX with no ordinary inverse. With this one, least squares
    gives the solution with the smallest weights, so identical columns share their weight equally.
    """
    if len(products) == 0:
        return products
    return linalg.pinvh(products, atol=ZERO_EIGENVALUE, rtol=ZERO_SHARE_OF_LARGEST)


class System:
    """A matrix of features that can be fitted to many targets, with many alphas. The fits share what they can.

    Parameters
    ----------
    x : dense or sparse matrix of shape (rows, columns)
    spared : int
        So many of the first columns always have alpha 1. A large alpha for useless words then does not also weaken
        the table's other columns.
    tolerance : float
        The relative error at which iteration stops. A larger one gives a rough answer sooner.
    """

    def __init__(self, x: Matrix, spared: int = 0, tolerance: float = TOLERANCE) -> None:
        self.x = x
        self.spared = spared
        self.last: Any = None
        """The solution of the latest iterative fit. The next fit starts from it, and so needs fewer steps."""
        self._tolerance = tolerance
        self._means = means_of(x)

    @cached_property
    def _gram(self) -> Floats:
        """XᵀX of the centred columns, of shape (columns, columns)."""
        return gram(self.x)

    @cached_property
    def _inverse(self) -> Floats:
        """The pseudo-inverse of XᵀX, which turns Xᵀy into the weights of least squares."""
        return pseudo_inverse(self._gram)

    @cached_property
    def _sums_of_squares(self) -> Floats:
        """Each centred column's sum of squares: the diagonal of XᵀX, without calculating the rest of it."""
        if not sparse.issparse(self.x):
            return len(self.x) * self.x.var(axis=0)
        x = sparse.csr_matrix(self.x)
        rows, columns = x.shape
        uncentred = np.bincount(x.indices, weights=x.data**2, minlength=columns)
        return uncentred - rows * self._means**2

    def usual_alpha(self) -> float:
        """Return a first guess at alpha: the total variance of the columns that it acts on. The best is seldom far away."""
        return float(self._sums_of_squares[self.spared :].sum() / self.x.shape[0])

    def solve(self, y: Floats, alpha: float, progress: Progress) -> Line:
        """Fit ridge regression to the target `y`, of shape (rows,). Alpha 0 gives least squares.

        The weights w solve the normal equations (XᵀX + alpha·I) w = Xᵀy, with X and y centred. So the intercept is
        not penalised.
        """
        progress("Fitting", 0)
        xty = self.x.T @ (y - y.mean())  # with y centred, centring X too would change nothing
        penalties = np.where(np.arange(self.x.shape[1]) < self.spared, 1.0, alpha)
        if alpha == 0:
            weights = self._least_squares(xty, progress)
        elif self._suits_direct_solve():
            weights = np.linalg.solve(self._gram + np.diag(penalties), xty)
        else:
            weights = self._conjugate_gradients(xty, penalties, progress)
            self.last = weights
        return Line(weights, float(y.mean() - self._means @ weights))

    def _suits_direct_solve(self) -> bool:
        """Say whether ridge should solve its equations directly, which is exact but slow for many columns."""
        columns = self.x.shape[1]
        if columns > DIRECT_UP_TO:
            return False
        needs_exact_answer = self._tolerance == TOLERANCE
        return needs_exact_answer or columns**3 <= CUBE_PER_VALUE * self.x.size

    def _least_squares(self, xty: Floats, progress: Progress) -> Floats:
        """Return the weights of least squares, given Xᵀy. Both have shape (columns,)."""
        columns = self.x.shape[1]
        if columns > WIDEST_LEAST_SQUARES:
            raise UserError(
                f"Least squares takes at most {WIDEST_LEAST_SQUARES:,} columns; this model has {columns:,}.",
                "Choose ridge, or increase “Fewest texts for a word” (min_df).",
            )
        if columns > WIDEST_QUICK_INVERSE:
            return interruptible(lambda _: self._inverse, "Fitting", progress) @ xty
        return self._inverse @ xty

    def _conjugate_gradients(self, xty: Floats, penalties: Floats, progress: Progress) -> Floats:
        """Return the weights of ridge, given Xᵀy and each column's alpha. All three have shape (columns,).

        The method of conjugate gradients only multiplies X by vectors, so thousands of word columns stay sparse.
        Dividing by the equations' diagonal (Jacobi's preconditioner) saves steps where the columns differ in size.
        """
        x = sparse.csr_matrix(self.x)
        transposed = x.T
        rows, columns = x.shape
        means = self._means
        diagonal = self._sums_of_squares + penalties
        steps = 0

        def left_side(weights: Floats) -> Floats:
            """Return (XᵀX + alpha·I) @ weights for the centred X."""
            nonlocal steps
            steps += 1
            progress("Fitting", steps / (steps + STEPS_AT_HALF_PROGRESS))
            return transposed @ (x @ weights) - rows * means * (means @ weights) + penalties * weights

        shape = (columns, columns)
        weights, unfinished = cg(
            LinearOperator(shape, left_side, dtype=float),
            xty,
            self.last,
            rtol=self._tolerance,
            maxiter=MOST_STEPS,
            M=LinearOperator(shape, lambda vector: vector / diagonal, dtype=float),
        )
        if unfinished:
            raise UserError("Ridge found no stable answer with such a small alpha.", "Increase alpha.")
        return weights


def solve(x: Matrix, y: Floats, alpha: float, progress: Progress) -> Line:
    """Fit ridge regression of `y`, of shape (rows,), on `x`, of shape (rows, columns). Alpha 0 gives least squares."""
    return System(x).solve(y, alpha, progress)


def residuals_of(x: Matrix, targets: Floats, progress: Progress) -> Floats:
    """Return the residuals of each column of `targets` after a linear regression on `x`.

    The regression is least squares, or ridge with alpha 1 if `x` has too many columns for that.

    Parameters
    ----------
    x : dense or sparse matrix of shape (rows, columns)
        With no columns, the residuals are the differences from the mean.
    targets : array of shape (rows, outputs)

    Returns
    -------
    array of shape (rows, outputs)
    """
    system = System(x)
    alpha = 1.0 if x.shape[1] > WIDEST_LEAST_SQUARES else 0.0
    return np.column_stack([y - system.solve(y, alpha, progress).predict(x) for y in targets.T])


def correlations(present: Matrix, residuals: Floats) -> Floats:
    """Return Pearson's r between each word's presence and each column of residuals.

    Parameters
    ----------
    present : sparse matrix of shape (rows, words)
        1 where a row has the word, and otherwise 0.
    residuals : array of shape (rows, outputs)

    Returns
    -------
    array of shape (words, outputs)
        0 where either side is constant, since r is then undefined.
    """
    rows_with_word = present.getnnz(axis=0)
    word_varies = (rows_with_word > 0) & (rows_with_word < len(residuals))
    r = np.zeros((present.shape[1], residuals.shape[1]))
    if word_varies.any():
        for output in np.flatnonzero(np.ptp(residuals, axis=0)):
            r[word_varies, output] = r_regression(present[:, word_varies], residuals[:, output])
    return r


def dense(matrix: Matrix) -> Floats:
    """Return a dense or sparse matrix as a NumPy array of the same shape."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def one_hot(columns: Indices, width: int) -> Matrix:
    """Return a sparse matrix of shape (len(columns), width) whose row i has a 1 in column `columns[i]`.

    −1 stands for an unknown value, and gives a row of zeros.
    """
    known = np.flatnonzero(columns >= 0)
    return sparse.csr_matrix((np.ones(len(known)), (known, columns[known])), (len(columns), width))
