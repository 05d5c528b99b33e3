"""Scores of predictions. They equal scikit-learn's, without its checks, since intervals need thousands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.workspace.models import MEASURES

Truth = NDArray[Any]


def rmse(y: Truth, predicted: Floats) -> float:
    return float(np.sqrt(np.mean((y - predicted) ** 2)))


def mae(y: Truth, predicted: Floats) -> float:
    return float(np.mean(np.abs(y - predicted)))


def r2(y: Truth, predicted: Floats) -> float:
    return float(1 - np.mean((y - predicted) ** 2) / y.var()) if np.ptp(y) else np.nan


def confusion(y: Truth, chosen: Indices, classes: int) -> Indices:
    """Rows are the actual classes, columns the predicted ones."""
    return np.bincount(y * classes + chosen, minlength=classes**2).reshape(classes, classes)


def per_class(table: Indices) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and F1 of each class; 0 where there is nothing to divide by."""
    right, said, actual = table.diagonal(), table.sum(axis=0), table.sum(axis=1)
    return (
        right / np.maximum(said, 1),
        right / np.maximum(actual, 1),
        2 * right / np.maximum(said + actual, 1),
    )


def accuracy(y: Truth, chances: Floats) -> float:
    return float(np.mean(y == chances.argmax(axis=1)))


def f1(y: Truth, chances: Floats) -> float:
    """Of the second of two classes. With more, the mean over the classes that occur or are predicted."""
    table = confusion(y, chances.argmax(axis=1), chances.shape[1])
    scores = per_class(table)[2]
    return float(scores[1] if len(table) == 2 else scores[(table + table.T).any(axis=0)].mean())


def auc(y: Truth, chances: Floats) -> float:
    """With more than two classes, the mean of each against the rest."""
    present = np.flatnonzero(np.bincount(y))
    if len(present) < 2:
        return np.nan
    areas = []
    for index in present[1:] if chances.shape[1] == 2 else present:
        inside, outside = np.sort(chances[y == index, index]), np.sort(chances[y != index, index])
        beaten = np.searchsorted(outside, inside, "left") + np.searchsorted(outside, inside, "right")
        areas.append(beaten.mean() / 2 / len(outside))
    return float(np.mean(areas))


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    score: Callable[[Truth, Floats], float]
    is_error: bool = False
    """Lower is better, and it is in the target's unit."""

    def merit(self, score: float) -> float:
        """Higher is better, and an undefined score is the worst."""
        return float(np.nan_to_num(self.gain(0, score), nan=-np.inf))

    def gain(self, reference: float, score: float) -> float:
        """Above 0 when the score is the better one."""
        return reference - score if self.is_error else score - reference


FOR_NUMBERS, FOR_CLASSES = (
    tuple(Metric(key, title, globals()[key], key in ("rmse", "mae")) for key, title in MEASURES[task].items())
    for task in ("number", "classes")
)
"""A measure's key is the name of its function here."""


def mean_score(scores: list[float]) -> float:
    defined = [score for score in scores if score == score]
    return sum(defined) / len(defined) if defined else np.nan
