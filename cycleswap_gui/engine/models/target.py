"""The scale on which a number target is learned, and the way back to the target's own unit.

The scale applies to every model, the baseline included. Scores are always in the target's own unit.
Exported notebooks copy `Scale`, `fit_scale` and the functions that they call.
"""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError

# The share of the training rows that is capped at each end.
CAPPED_SHARE = 0.01
# If the target has zeros, this share of its median positive value is added before the log is taken.
LOG_SHIFT = 0.1
# A rating has at most so many values (0 to 10 in halves), and on average at least so many rows for each.
MOST_RATING_VALUES = 21
ROWS_PER_RATING_VALUE = 5
# If this share of the rows (and at least so many) have the lowest or highest value, the scale ends there.
PILED_UP_SHARE = 0.01
PILED_UP_ROWS = 3


class Scale(NamedTuple):
    """Transforms a target for learning, and turns predictions back. The default changes nothing."""

    log: bool = False
    # Added to the target before the log is taken.
    shift: float = 0.0
    # The target is clipped to these two values, in its own unit, before it is learned.
    low: float = -np.inf
    high: float = np.inf
    # What exp(prediction) is multiplied by.
    factor: float = 1.0
    # No prediction is beyond these two values.
    floor: float = -np.inf
    ceiling: float = np.inf

    def forward(self, y: Floats) -> Floats:
        """Return the targets on the scale that the model learns."""
        if self.high != np.inf:
            y = np.clip(y, self.low, self.high)
        if self.log:
            return np.log(y + self.shift)
        return y

    def back(self, predicted: Floats) -> Floats:
        """Return a model's predictions in the target's own unit."""
        if self.log:
            predicted = self.factor * self._exp(predicted) - self.shift
        return np.clip(predicted, self.floor, self.ceiling)

    def factor_for(self, y: Floats, predicted: Floats) -> float:
        """Return the factor that gives held-out predictions of a log the same mean as their targets `y`.

        It is needed because exp() of a mean log is below the mean. Without a log it is 1.
        """
        if not self.log:
            return 1.0
        return float((y + self.shift).sum() / self._exp(predicted).sum())

    def _exp(self, predicted: Floats) -> Floats:
        """Undo the log, within the training rows' range: exp() can give one long text an absurd value."""
        lowest, highest = np.log(np.array([self.low, self.high]) + self.shift)
        return np.exp(np.clip(predicted, lowest, highest))


def is_rating(y: Floats) -> bool:
    """Return whether the targets have only a few different values, each used many times."""
    return len(np.unique(y)) <= min(MOST_RATING_VALUES, len(y) / ROWS_PER_RATING_VALUE)


def possible_values(y: Floats) -> tuple[float, float]:
    """Return the lowest and the highest value that a prediction may have, from the training rows' targets.

    A rating has both ends. So has any scale where the rows pile up at an end, as they do at 100%. An
    amount that is never negative, such as a price, stays above its lowest value but may pass its highest.
    """

    def is_end(value: float) -> bool:
        return is_rating(y) or (y == value).sum() >= max(PILED_UP_ROWS, PILED_UP_SHARE * len(y))

    floor = y.min() if y.min() >= 0 or is_end(y.min()) else -np.inf
    ceiling = y.max() if is_end(y.max()) else np.inf
    return float(floor), float(ceiling)


def fit_scale(y: Floats, kind: str, only_possible: bool, factor: float = 1.0) -> Scale:
    """Return the Scale for the training rows' targets `y`.

    `kind` is "as it is", "log", or "capped", which clips the lowest and the highest 1% of the targets.
    With `only_possible`, predictions stay among the `possible_values`.
    `factor` corrects the mean after a log.
    """
    floor, ceiling = possible_values(y) if only_possible else (-np.inf, np.inf)
    if kind == "log":
        shift = 0.0 if y.min() > 0 else LOG_SHIFT * float(np.median(y[y > 0]))
        return Scale(True, shift, float(y.min()), float(y.max()), factor, max(floor, 0.0), ceiling)
    if kind == "capped":
        low, high = np.quantile(y, [CAPPED_SHARE, 1 - CAPPED_SHARE]).tolist()
        return Scale(low=low, high=high, floor=floor, ceiling=ceiling)
    return Scale(floor=floor, ceiling=ceiling)


def can_be_capped(y: Floats) -> bool:
    """Return whether capping would change any of these targets. It does not if over 1% of them are at each end."""
    return not np.array_equal(fit_scale(y, "capped", only_possible=False).forward(y), y)


def scale_of(problem: Problem, plan: Plan, train: Indices) -> Scale:
    """Fit the scale on which a model learns its target.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    plan : Plan
        The model's settings, which name the kind of scale.
    train : array of shape (n_train,)
        The training rows. Only their targets are read, so that nothing about the test rows reaches the model.

    Returns
    -------
    Scale
        For classes, the one that changes nothing.

    Raises
    ------
    UserError
        If the log is asked for, and the targets have none.
    """
    if problem.classes:
        return Scale()
    y = problem.y[train]
    kind = scale_kind(plan)
    if kind == "log" and (y.min() < 0 or not y.any()):
        why = f"“{problem.target.title}” has values below 0, or only zeros, so it has no log."
        if plan.recipe.log_target:
            raise UserError(why, "Switch this model's log off.")
        raise UserError(why, "Choose another scale for the target.")
    return fit_scale(y, kind, plan.never_negative, plan.factor or 1.0)


def scale_kind(plan: Plan) -> str:
    """Return "as it is", "capped" or "log": the scale that all models share, unless this one asks for the log."""
    return "log" if plan.recipe.log_target else plan.target_scale
