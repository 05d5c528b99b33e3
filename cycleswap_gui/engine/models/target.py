"""The scale that a number target is learned on, and the way back to its own unit."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.errors import UserError

CAP = 0.01
"""The share of training rows that is capped at each end."""
LOG_SHIFT = 0.1
"""If the target has zeros, this share of its usual size is added before the log is taken."""
# A rating has at most so many values: 0 to 10 in halves.
MOST_LEVELS = 21
# If this share of the rows have the very lowest or highest value, the scale ends there.
PILED_UP = 0.01


class Scale(NamedTuple):
    """The usual one changes nothing, as for classes. `low` and `high` are in the target's unit."""

    log: bool = False
    shift: float = 0.0
    low: float = -np.inf
    high: float = np.inf
    factor: float = 1.0
    floor: float = -np.inf
    ceiling: float = np.inf
    """No prediction is beyond these two."""

    def forward(self, y: Floats) -> Floats:
        y = y if self.high == np.inf else np.clip(y, self.low, self.high)
        return np.log(y + self.shift) if self.log else y

    def _unlogged(self, predicted: Floats) -> Floats:
        """Within the training rows' range, since exp() turns one long text into an absurd number."""
        return np.exp(np.clip(predicted, *np.log(np.array([self.low, self.high]) + self.shift)))

    def factor_for(self, y: Floats, predicted: Floats) -> float:
        """exp() of a mean log is below the mean. With this factor, held-out predictions have the right mean."""
        return float((y + self.shift).sum() / self._unlogged(predicted).sum()) if self.log else 1.0

    def back(self, predicted: Floats) -> Floats:
        values = self.factor * self._unlogged(predicted) - self.shift if self.log else predicted
        return np.clip(values, self.floor, self.ceiling)


def is_rating(y: Floats) -> bool:
    """Has the target only a few values, each used many times?"""
    return len(np.unique(y)) <= min(MOST_LEVELS, len(y) / 5)


def possible_values(y: Floats) -> tuple[float, float]:
    """The lowest and the highest value that a prediction may have, from the training rows' targets.

    A rating has both ends. So has any scale where the rows pile up at an end, as they do at 100%. An
    amount that is never negative, such as a price, stays above its lowest value but may pass its highest.
    """

    def is_end(value: float) -> bool:
        return is_rating(y) or (y == value).sum() >= max(3, PILED_UP * len(y))

    floor = y.min() if y.min() >= 0 or is_end(y.min()) else -np.inf
    ceiling = y.max() if is_end(y.max()) else np.inf
    return float(floor), float(ceiling)


def fit_scale(y: Floats, kind: str, only_possible: bool, factor: float = 1.0) -> Scale:
    """From the training rows' targets. With `only_possible`, predictions stay among the `possible_values`."""
    floor, ceiling = possible_values(y) if only_possible else (-np.inf, np.inf)
    if kind == "log":
        shift = 0.0 if y.min() > 0 else LOG_SHIFT * float(np.median(y[y > 0]))
        return Scale(True, shift, float(y.min()), float(y.max()), factor, max(floor, 0.0), ceiling)
    low, high = np.quantile(y, [CAP, 1 - CAP]).tolist() if kind == "capped" else (-np.inf, np.inf)
    return Scale(low=low, high=high, floor=floor, ceiling=ceiling)


def scale_of(problem: Problem, plan: Plan, train: Indices) -> Scale:
    y = problem.y[train]
    if problem.classes:
        return Scale()
    kind = scale_kind(plan)
    if kind == "log" and (y.min() < 0 or not y.any()):
        why = f"“{problem.target.title}” has values below 0, or only zeros, so it has no log."
        if plan.recipe.log_target:
            raise UserError(why, "Switch this model's log off.")
        raise UserError(why, "Choose another scale for the target.")
    return fit_scale(y, kind, plan.never_negative, plan.factor or 1.0)


def scale_kind(plan: Plan) -> str:
    return "log" if plan.recipe.log_target else plan.target_scale
