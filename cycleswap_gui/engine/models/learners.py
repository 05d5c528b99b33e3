"""The learners. For classes, a prediction is one probability per class."""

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
from cycleswap_gui.workspace import USUAL_DEPTH, Learner, Recipe, learner_of
from cycleswap_gui.workspace.models import learner_settings

DENSE_FOR_TREES = 50
"""Up to so many columns, trees get a dense matrix."""
MOST_STEPS = 2_000


@dataclass(frozen=True, eq=False)
class Learned:
    """`weights` are a linear model's: one row, or with several classes one per class."""

    predict: Callable[[Matrix], Floats]
    weights: Floats | None = None
    nbytes: int = 0
    """Of trees, which the cache cannot see into."""


def estimator_of(recipe: Recipe, classes: bool) -> tuple[str, dict[str, Any]]:
    """The learner as scikit-learn's class and its options, for the engine and for the notebook."""
    kind, settings = "Classifier" if classes else "Regressor", learner_settings(recipe, classes)
    trees = {"max_depth": settings.get("depth"), "random_state": 0}
    estimators: dict[Learner, tuple[str, dict[str, Any]]] = {
        "mean": (f"Dummy{kind}", {}),
        "least squares": ("LinearRegression", {}),
        "ridge": ("Ridge", {"alpha": recipe.alpha, "tol": TOLERANCE}),
        "logistic": ("LogisticRegression", {"C": 1 / recipe.alpha, "max_iter": MOST_STEPS}),
        "tree": (f"DecisionTree{kind}", trees),
        "forest": (
            f"RandomForest{kind}",
            {"n_estimators": recipe.trees, "max_features": "sqrt" if classes else 1 / 3} | trees,
        ),
        "boosting": (
            f"GradientBoosting{kind}",
            {"n_estimators": recipe.trees, "learning_rate": recipe.rate} | trees,
        ),
    }
    return estimators[learner_of(recipe, classes)]


def learn(
    recipe: Recipe, design: System | Matrix, y: NDArray[Any], classes: int, progress: Progress
) -> Learned:
    """Pass a System to share work between several learners on one design."""
    system = design if isinstance(design, System) else System(design)
    learner, x = learner_of(recipe, classes > 0), system.x
    if classes and len(np.unique(y)) < 2:
        raise UserError("The training rows have only one class.", "Choose a stratified split, or add rows.")
    if learner == "mean" or x.shape[1] == 0:
        usual = np.bincount(y, minlength=classes) / len(y) if classes else np.array(y.mean())
        return Learned(lambda rows: np.broadcast_to(usual, (rows.shape[0], *usual.shape)).copy())
    if learner in USUAL_DEPTH:
        model = interruptible(lambda p: _grow(learner, recipe, x, y, classes, p), "Building trees", progress)
        nodes = sum(each.tree_.node_count for each in np.ravel(getattr(model, "estimators_", [model])))
        return Learned(
            lambda rows: _predict(model, _for_trees(rows, "csr"), classes), nbytes=nodes * (72 + 8 * classes)
        )
    if learner == "logistic":
        return _logistic(recipe, system, y, classes, progress)
    line = system.solve(y, recipe.alpha if learner == "ridge" else 0, progress)
    return Learned(line.predict, line.weights[None])


def _predict(model: Any, x: Matrix, classes: int) -> Floats:
    """A class that training never saw gets probability 0."""
    if not classes:
        return model.predict(x)
    chances = np.zeros((x.shape[0], classes))
    chances[:, model.classes_] = model.predict_proba(x)
    return chances


class _Steps:
    """scikit-learn's callback protocol, passed on to ours."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._steps = 0

    def setup(self, estimator: Any, context: Any) -> None:
        pass

    teardown = on_fit_task_begin = setup

    def on_fit_task_end(self, estimator: Any, context: Any) -> None:
        self._steps += 1
        self._progress("Fitting", self._steps / (self._steps + 30))


def _logistic(recipe: Recipe, system: System, y: NDArray[Any], classes: int, progress: Progress) -> Learned:
    # A column that is √alpha times as large feels a penalty of 1.
    boost = np.where(np.arange(system.x.shape[1]) < system.spared, np.sqrt(recipe.alpha), 1)

    def boosted(rows: Matrix) -> Matrix:
        return rows @ sparse.diags(boost) if system.spared else rows

    x, weight = boosted(system.x), "balanced" if recipe.balanced else None
    model = LogisticRegression(**estimator_of(recipe, True)[1], class_weight=weight, warm_start=True)
    if system.last:
        model.coef_, model.intercept_ = system.last[0] / boost, system.last[1]
    # The error below says it in plain words. `catch_warnings` would not be safe among threads.
    warnings.filterwarnings(
        "ignore", message="The number of unique classes"
    )  # the app's own cautions say that
    warnings.filterwarnings("ignore", category=ConvergenceWarning, module=r"sklearn\.linear_model\._logistic")
    model.set_callbacks(_Steps(progress)).fit(x, y)
    system.last = model.coef_ * boost, model.intercept_
    if model.n_iter_.max() >= MOST_STEPS:
        raise UserError("Logistic regression found no stable answer.", "Increase alpha.")
    model.set_callbacks()
    weights = system.last[0]
    if classes > 2:
        weights = np.zeros((classes, x.shape[1]))
        weights[model.classes_] = system.last[0] * ([[-0.5], [0.5]] if len(model.classes_) == 2 else 1)
    return Learned(lambda rows: _predict(model, boosted(rows), classes), weights)


def _for_trees(x: Matrix, layout: str) -> Matrix:
    if not sparse.issparse(x) or x.shape[1] <= DENSE_FOR_TREES:
        return dense(x).astype(np.float32)
    return x.astype(np.float32).asformat(layout)


def _grow(
    learner: Learner, recipe: Recipe, x: Matrix, y: NDArray[Any], classes: int, progress: Progress
) -> Any:
    from sklearn import ensemble, tree  # late: most lectures grow no trees

    x, (name, options) = _for_trees(x, "csc"), estimator_of(recipe, classes > 0)
    model = getattr(tree if learner == "tree" else ensemble, name)(**options)
    weights = compute_sample_weight("balanced", y) if classes and recipe.balanced else None
    if learner == "tree":
        return model.fit(x, y, weights)
    if learner == "boosting":
        return model.fit(x, y, weights, monitor=lambda stage, *_: progress("", stage / recipe.trees))
    # Grown in batches of about half a second, a forest has the same trees as when grown at once.
    forest = model.set_params(warm_start=True, n_jobs=-1)
    grown, batch = 0, 2
    while grown < recipe.trees:
        progress("", grown / recipe.trees)
        grown = min(grown + batch, recipe.trees)
        start = time.perf_counter()
        forest.set_params(n_estimators=grown).fit(x, y, weights)
        batch = max(2, int(batch * 0.5 / (time.perf_counter() - start)))
    return forest.set_params(n_jobs=None)
