"""Scores of predictions.

They equal scikit-learn's, but skip its checks of the input, because the intervals calculate thousands of scores.

Throughout, `y` has shape (n_rows,) and holds each row's number, or the index of its class. `predicted` has shape
(n_rows,). `probabilities` has shape (n_rows, n_classes), and the largest value in a row is the predicted class.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.workspace.models import MEASURES

Targets = NDArray[Any]


def rmse(y: Targets, predicted: Floats) -> float:
    """Return the root mean squared error, in the target's unit. Both arrays have shape (n_rows,)."""
    return float(np.sqrt(np.mean((y - predicted) ** 2)))


def mae(y: Targets, predicted: Floats) -> float:
    """Return the mean absolute error, in the target's unit. Both arrays have shape (n_rows,)."""
    return float(np.mean(np.abs(y - predicted)))


def r2(y: Targets, predicted: Floats) -> float:
    """Return R², the share of the variance of `y` that is explained, or NaN if `y` is constant.

    Both arrays have shape (n_rows,).
    """
    if np.ptp(y) == 0:
        return np.nan
    return float(1 - np.mean((y - predicted) ** 2) / y.var())


def confusion(y: Targets, predicted_classes: Indices, classes: int) -> Indices:
    """Count the rows for each pair of an actual class and a predicted class.

    Parameters
    ----------
    y, predicted_classes : arrays of shape (n_rows,)
        The index of each row's actual class, and of its predicted class.
    classes : int
        The number of classes.

    Returns
    -------
    array of shape (classes, classes)
        The confusion matrix. Its rows are the actual classes, and its columns the predicted ones.
    """
    return np.bincount(y * classes + predicted_classes, minlength=classes**2).reshape(classes, classes)


def per_class(matrix: Indices) -> tuple[Floats, Floats, Floats]:
    """Calculate each class's precision, recall and F1 from a confusion matrix.

    Parameters
    ----------
    matrix : array of shape (n_classes, n_classes)
        Its rows are the actual classes, and its columns the predicted ones.

    Returns
    -------
    precision, recall, f1 : arrays of shape (n_classes,)
        0 where there is nothing to divide by.
    """
    correct = matrix.diagonal()
    predicted = matrix.sum(axis=0)
    actual = matrix.sum(axis=1)
    return (
        correct / np.maximum(predicted, 1),
        correct / np.maximum(actual, 1),
        2 * correct / np.maximum(predicted + actual, 1),
    )


def accuracy(y: Targets, probabilities: Floats) -> float:
    """Return the share of the rows whose class `y` has the largest of their (n_rows, n_classes) probabilities."""
    return float(np.mean(y == probabilities.argmax(axis=1)))


def f1(y: Targets, probabilities: Floats) -> float:
    """Calculate F1, the harmonic mean of precision and recall.

    Parameters
    ----------
    y : array of shape (n_rows,)
        The index of each row's class.
    probabilities : array of shape (n_rows, n_classes)
        The largest value in a row is the predicted class.

    Returns
    -------
    float
        With two classes, the F1 of the second, which is the class to find. With more, the mean over the classes that
        occur or are predicted (macro F1).
    """
    matrix = confusion(y, probabilities.argmax(axis=1), probabilities.shape[1])
    _, _, scores = per_class(matrix)
    if len(matrix) == 2:
        return float(scores[1])
    occurs_or_is_predicted = (matrix + matrix.T).any(axis=0)
    return float(scores[occurs_or_is_predicted].mean())


def auc(y: Targets, probabilities: Floats) -> float:
    """Calculate the area under the ROC curve.

    That is the share of all pairs of a row in the class and a row outside it in which the first has the higher
    probability. A tie counts as a half.

    Parameters
    ----------
    y : array of shape (n_rows,)
        The index of each row's class.
    probabilities : array of shape (n_rows, n_classes)

    Returns
    -------
    float
        With more than two classes, the mean of each against the rest. NaN if `y` has only one class.
    """
    present = np.flatnonzero(np.bincount(y))
    if len(present) < 2:
        return np.nan
    scored_classes = present[1:] if probabilities.shape[1] == 2 else present
    areas = []
    for index in scored_classes:
        inside = np.sort(probabilities[y == index, index])
        outside = np.sort(probabilities[y != index, index])
        lower = np.searchsorted(outside, inside, "left")
        lower_or_tied = np.searchsorted(outside, inside, "right")
        areas.append((lower + lower_or_tied).mean() / 2 / len(outside))
    return float(np.mean(areas))


@dataclass(frozen=True)
class Metric:
    """A way to score predictions, which knows whether a higher or a lower score is better."""

    key: str
    title: str
    score: Callable[[Targets, Floats], float]
    is_error: bool = False
    """Lower is better, and the score is in the target's unit."""

    def merit(self, score: float) -> float:
        """Return a key for sorting scores: higher is always better, and an undefined score is the worst."""
        return float(np.nan_to_num(self.gain(0, score), nan=-np.inf))

    def gain(self, reference: float, score: float) -> float:
        """Return how much better `score` is than `reference`. It is below 0 if the score is worse."""
        return reference - score if self.is_error else score - reference


RMSE = Metric("rmse", MEASURES["number"]["rmse"], rmse, is_error=True)
MAE = Metric("mae", MEASURES["number"]["mae"], mae, is_error=True)
R2 = Metric("r2", MEASURES["number"]["r2"], r2)
ACCURACY = Metric("accuracy", MEASURES["classes"]["accuracy"], accuracy)
F1 = Metric("f1", MEASURES["classes"]["f1"], f1)
AUC = Metric("auc", MEASURES["classes"]["auc"], auc)
# The usual metric of each task comes first.
FOR_NUMBERS: tuple[Metric, ...] = (RMSE, MAE, R2)
FOR_CLASSES: tuple[Metric, ...] = (ACCURACY, F1, AUC)


def mean_score(scores: list[float]) -> float:
    """Return the mean of the folds' scores that are not NaN, or NaN if there is none."""
    defined = [score for score in scores if not math.isnan(score)]
    return sum(defined) / len(defined) if defined else np.nan
