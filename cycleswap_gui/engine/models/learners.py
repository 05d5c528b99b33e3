"""The learners: a constant, least squares, ridge, logistic regression, a tree, a forest and boosting.

They learn from a design matrix, which has a row for each training row and a column for each feature.
For classes, a prediction is one probability per class.
"""

import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight

from cycleswap_gui.engine.linear import TOLERANCE, Matrix, System, dense
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, interruptible
from cycleswap_gui.workspace import Learner, Recipe, learner_of
from cycleswap_gui.workspace.models import learner_settings

DENSE_FOR_TREES = 50
"""Up to so many columns, trees get a dense matrix, on which they are faster."""
MOST_STEPS = 2_000
"""Logistic regression's `max_iter`. A fit that needs this many is refused as unstable."""
STEPS_AT_HALF_PROGRESS = 30
"""Nobody knows beforehand how many steps a fit needs, so the progress bar only nears its end."""
SECONDS_PER_BATCH = 0.5
"""A forest grows in batches of about this long, so that it can be cancelled between them."""
SMALLEST_BATCH = 2
BYTES_PER_NODE = 72
BYTES_PER_CLASS = 8
"""With the line above, the memory that one node of a tree takes."""


@dataclass(frozen=True, eq=False)
class Learned:
    """A learner after it has been fitted."""

    predict: Callable[[Matrix], Floats]
    """From a design of shape (n_rows, n_features) to (n_rows,) numbers, or (n_rows, n_classes) probabilities."""
    weights: Floats | None = None
    """A linear model's coefficients, of shape (1, n_features), or (n_classes, n_features) with over two classes."""
    nbytes: int = 0
    """The memory that its trees take, which the cache cannot measure by itself."""


def estimator_of(recipe: Recipe, classes: bool) -> tuple[str, dict[str, Any]]:
    """Describe a recipe's learner in scikit-learn's terms. The app and its exported notebooks both use this.

    Parameters
    ----------
    recipe : Recipe
        The model's settings.
    classes : bool
        Whether the target has classes, and not numbers.

    Returns
    -------
    name : str
        scikit-learn's class, such as "RandomForestRegressor".
    options : dict
        Its keyword arguments. Logistic regression gets C = 1 ÷ alpha. At each split, a forest tries a third of the
        columns or, for classes, the square root of their number.
    """
    kind = "Classifier" if classes else "Regressor"
    tree_options = {"max_depth": learner_settings(recipe, classes).get("depth"), "random_state": 0}
    estimators: dict[Learner, tuple[str, dict[str, Any]]] = {
        "mean": (f"Dummy{kind}", {}),
        "least squares": ("LinearRegression", {}),
        "ridge": ("Ridge", {"alpha": recipe.alpha, "tol": TOLERANCE}),
        "logistic": ("LogisticRegression", {"C": 1 / recipe.alpha, "max_iter": MOST_STEPS}),
        "tree": (f"DecisionTree{kind}", tree_options),
        "forest": (
            f"RandomForest{kind}",
            {"n_estimators": recipe.trees, "max_features": "sqrt" if classes else 1 / 3} | tree_options,
        ),
        "boosting": (
            f"GradientBoosting{kind}",
            {"n_estimators": recipe.trees, "learning_rate": recipe.rate} | tree_options,
        ),
    }
    return estimators[learner_of(recipe, classes)]


def learn(
    recipe: Recipe, design: System | Matrix, y: NDArray[Any], classes: int, progress: Progress
) -> Learned:
    """Fit a recipe's learner to a design matrix.

    With no columns, every learner predicts a constant. Ridge is solved more exactly than by scikit-learn's default
    for sparse data, so its scores can differ from that default's in the third decimal.

    Parameters
    ----------
    recipe : Recipe
        Names the learner and its settings, such as alpha. Its features are not read.
    design : matrix of shape (n_rows, n_features), or a System
        A System wraps such a matrix, and keeps the work that several fits on it can share.
    y : array of shape (n_rows,)
        Each row's number, or the index of its class.
    classes : int
        The number of classes, or 0 for a number.

    Returns
    -------
    Learned
        Its function for predicting, and its coefficients if it is linear.
    """
    system = design if isinstance(design, System) else System(design)
    learner = learner_of(recipe, classes > 0)
    if classes and len(np.unique(y)) < 2:
        raise UserError("The training rows have only one class.", "Choose a stratified split, or add rows.")
    if learner == "mean" or system.x.shape[1] == 0:
        return _fit_constant(y, classes)
    if learner in ("tree", "forest", "boosting"):
        return _fit_trees(recipe, system.x, y, classes, progress)
    if learner == "logistic":
        return _fit_logistic(recipe, system, y, classes, progress)
    alpha = recipe.alpha if learner == "ridge" else 0
    line = system.solve(y, alpha, progress)
    return Learned(line.predict, line.weights[None])


def _fit_constant(y: NDArray[Any], classes: int) -> Learned:
    """Learn one prediction for every row: the mean of `y` or, with `classes` above 0, each class's share."""
    constant = np.bincount(y, minlength=classes) / len(y) if classes else np.array(y.mean())
    return Learned(lambda x: np.broadcast_to(constant, (x.shape[0], *constant.shape)).copy())


def _predict(estimator: Any, x: Matrix, classes: int) -> Floats:
    """Return a scikit-learn estimator's numbers or, with `classes` above 0, a probability for every class.

    A class that was not among the training rows gets probability 0.
    """
    if not classes:
        return estimator.predict(x)
    probabilities = np.zeros((x.shape[0], classes))
    probabilities[:, estimator.classes_] = estimator.predict_proba(x)
    return probabilities


class _ProgressCallback:
    """A scikit-learn callback that reports each step of a fit to `progress`, which can cancel the fit."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._steps = 0

    def setup(self, estimator: Any, context: Any) -> None:
        """Do nothing. scikit-learn requires this method, and the two below."""

    teardown = on_fit_task_begin = setup

    def on_fit_task_end(self, estimator: Any, context: Any) -> None:
        """Report that one more step is done."""
        self._steps += 1
        self._progress("Fitting", self._steps / (self._steps + STEPS_AT_HALF_PROGRESS))


def _fit_logistic(
    recipe: Recipe, system: System, y: NDArray[Any], classes: int, progress: Progress
) -> Learned:
    """Fit logistic regression on `system.x`, with the recipe's alpha as its L2 penalty.

    The first `system.spared` columns must have alpha 1, but scikit-learn has one penalty for all columns. So those
    columns are multiplied by √alpha, which has the same effect. The fit starts from the previous one on this design.
    """
    is_spared = np.arange(system.x.shape[1]) < system.spared
    multipliers = np.where(is_spared, np.sqrt(recipe.alpha), 1)

    def rescaled(x: Matrix) -> Matrix:
        return x @ sparse.diags(multipliers) if system.spared else x

    _, options = estimator_of(recipe, classes=True)
    class_weight = "balanced" if recipe.balanced else None
    estimator = LogisticRegression(**options, class_weight=class_weight, warm_start=True)
    if system.last:
        previous_coefficients, estimator.intercept_ = system.last
        estimator.coef_ = previous_coefficients / multipliers

    # The app says both of these in its own words. `catch_warnings` would not be safe among threads.
    warnings.filterwarnings("ignore", message="The number of unique classes")
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.linear_model\._logistic")
    estimator.set_callbacks(_ProgressCallback(progress)).fit(rescaled(system.x), y)
    estimator.set_callbacks()

    coefficients = estimator.coef_ * multipliers
    system.last = coefficients, estimator.intercept_
    if estimator.n_iter_.max() >= MOST_STEPS:
        raise UserError("Logistic regression found no stable answer.", "Increase alpha.")
    if classes > 2:
        coefficients = _row_for_each_class(coefficients, estimator.classes_, classes)
    return Learned(lambda x: _predict(estimator, rescaled(x), classes), coefficients)


def _row_for_each_class(coefficients: Floats, trained_classes: NDArray[Any], classes: int) -> Floats:
    """Return coefficients of shape (classes, n_features), with zeros for a class that had no training row."""
    all_rows = np.zeros((classes, coefficients.shape[1]))
    if len(trained_classes) == 2:
        # scikit-learn then gives one row, for the second class against the first. Each class gets half of it.
        all_rows[trained_classes] = coefficients * [[-0.5], [0.5]]
    else:
        all_rows[trained_classes] = coefficients
    return all_rows


def _fit_trees(recipe: Recipe, x: Matrix, y: NDArray[Any], classes: int, progress: Progress) -> Learned:
    """Fit a tree, a forest or boosting. It runs on a thread of its own, so that cancelling need not wait for it."""
    estimator = interruptible(lambda step: _grow(recipe, x, y, classes, step), "Building trees", progress)
    trees = np.ravel(getattr(estimator, "estimators_", [estimator]))
    nodes = sum(tree.tree_.node_count for tree in trees)
    return Learned(
        lambda new_x: _predict(estimator, _for_trees(new_x, "csr"), classes),
        nbytes=nodes * (BYTES_PER_NODE + BYTES_PER_CLASS * classes),
    )


def _for_trees(x: Matrix, layout: str) -> Matrix:
    """Return a design as scikit-learn's trees read it: 32-bit, and dense unless it is wide.

    A wide sparse design gets the `layout` "csc" for fitting, and "csr" for predicting.
    """
    if not sparse.issparse(x) or x.shape[1] <= DENSE_FOR_TREES:
        return dense(x).astype(np.float32)
    return x.astype(np.float32).asformat(layout)


def _grow(recipe: Recipe, x: Matrix, y: NDArray[Any], classes: int, progress: Progress) -> Any:
    """Return the recipe's scikit-learn tree, forest or boosting, fitted to the design `x` and the targets `y`."""
    from sklearn import ensemble, tree  # late: most lectures grow no trees

    learner = learner_of(recipe, classes > 0)
    name, options = estimator_of(recipe, classes > 0)
    x = _for_trees(x, "csc")
    row_weights = compute_sample_weight("balanced", y) if classes and recipe.balanced else None
    if learner == "tree":
        return getattr(tree, name)(**options).fit(x, y, row_weights)
    estimator = getattr(ensemble, name)(**options)
    if learner == "boosting":
        return estimator.fit(x, y, row_weights, monitor=lambda stage, *_: progress("", stage / recipe.trees))
    return _grow_in_batches(estimator, x, y, row_weights, progress)


def _grow_in_batches(
    forest: Any, x: Matrix, y: NDArray[Any], row_weights: Floats | None, progress: Progress
) -> Any:
    """Fit a random forest a few trees at a time, to report progress. It gets the same trees as in one fit."""
    wanted = forest.n_estimators
    forest.set_params(warm_start=True, n_jobs=-1)
    grown = 0
    batch = SMALLEST_BATCH
    while grown < wanted:
        progress("", grown / wanted)
        grown = min(grown + batch, wanted)
        start = time.perf_counter()
        forest.set_params(n_estimators=grown).fit(x, y, row_weights)
        seconds = time.perf_counter() - start
        # The forest's threads can leave the list of warning filters empty, and scikit-learn then warns for every tree.
        warnings.filterwarnings("ignore", message="`sklearn.utils.parallel.delayed` should be used")
        batch = max(SMALLEST_BATCH, int(batch * SECONDS_PER_BATCH / seconds))
    return forest.set_params(n_jobs=None)
