"""90% ranges for a number, from the errors on held-out rows.

A regression says how large a row's error is likely to be. The errors, each divided by that size, then give the range's
two ends, apart for low and for high predictions. This is normalised conformal prediction, in bins.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeCV

from cycleswap_gui.engine.models.target import is_rating
from cycleswap_gui.engine.table import Floats

COVERAGE = 0.9
ROWS_PER_BIN = 200
"""There is one bin of the prediction for every so many held-out rows."""
MOST_BINS = 10
SIZE_ALPHAS = np.logspace(1, 6, 11)
"""The penalties that are tried for the regression that predicts an error's size."""
SIZE_POWERS = np.linspace(1, 2.5, 7)
"""The powers that are tried, to undo how much that regression flattens the sizes."""
ROUNDING_ERROR = 1e-9
SLACK_IN_STANDARD_ERRORS = 3
"""The final model's prediction is almost never further than this from that of a fold."""
EXTREME_QUANTILE = 0.01
"""A prediction counts as no nearer than this to the lowest or highest one, where the logit would be infinite."""


def _standardised(quantiles: Floats) -> Floats:
    """Stretch quantiles from 0 to 1 onto −2 to 2. Their variance is then near 1, so a penalty treats them alike."""
    return 4 * quantiles - 2


@dataclass(frozen=True, eq=False)
class _RankFeatures:
    """Makes the features from which an error's size is predicted. They are ranks, so that outliers count little."""

    sorted_columns: Floats
    """Shape (n_held_out, 1 + n_covariates): the held-out rows' predictions and covariates, each column sorted."""

    def of(self, predicted: Floats, covariates: Floats) -> Floats:
        """Return features of shape (n_rows, n_covariates + 3), from (n_rows,) predictions and their covariates."""
        double_ranks = [
            np.searchsorted(known, new, "left")
            + np.searchsorted(known, new, "right")  # ties share their rank
            for known, new in zip(self.sorted_columns.T, (predicted, *covariates.T), strict=True)
        ]
        quantiles = (np.array(double_ranks).T + 1) / (2 * len(self.sorted_columns) + 2)
        of_prediction = np.clip(quantiles[:, 0], EXTREME_QUANTILE, 1 - EXTREME_QUANTILE)
        # The logit lets the size go on growing among the few highest predictions, and the square lets it turn.
        logit = np.log(of_prediction / (1 - of_prediction))
        square = _standardised(of_prediction) ** 2
        return np.column_stack([_standardised(quantiles), logit, square])


@dataclass(frozen=True, eq=False)
class Ranges:
    """What is needed to put a 90% range around any prediction of one model."""

    features: _RankFeatures
    weights: Floats
    """The coefficients that give the log of an error's likely size from those features."""
    knots: Floats
    """Shape (n_bins, 3): a bin's median prediction, and its range's two ends as multiples of the likely size."""
    floor: float
    ceiling: float
    """No range goes below the floor or above the ceiling."""
    levels: Floats
    """The target's values if it has few, as a rating has. A range then ends at two of them."""
    slack: float
    """An end that falls short of a rating by less than this still reaches it."""

    def around(self, predicted: Floats, covariates: Floats) -> tuple[Floats, Floats]:
        """Calculate the 90% range of each prediction. A range always contains its prediction.

        Parameters
        ----------
        predicted : array of shape (n_rows,)
        covariates : array of shape (n_rows, n_covariates)
            The same columns that the ranges were learned with, such as the text's length.

        Returns
        -------
        low, high : arrays of shape (n_rows,)
        """
        sizes = np.exp(self.features.of(predicted, covariates) @ self.weights)
        ends = predicted + sizes * _interpolated_ends(self.knots, predicted)
        low, high = np.clip(ends, self.floor, self.ceiling)
        if len(self.levels):
            # Each end moves inwards to the nearest rating.
            low = self.levels.take(np.searchsorted(self.levels, low - self.slack), mode="clip")
            high = self.levels.take(np.searchsorted(self.levels, high + self.slack) - 1, mode="clip")
        return np.minimum(low, predicted), np.maximum(high, predicted)


def _interpolated_ends(knots: Floats, predicted: Floats) -> Floats:
    """Return the low and the high end for each prediction, shape (2, n_rows), on straight lines between the bins.

    Each row of `knots` has a bin's median prediction, its low end and its high end.
    """
    medians, lows, highs = knots.T
    return np.array([np.interp(predicted, medians, lows), np.interp(predicted, medians, highs)])


def _likely_sizes(x: Floats, absolute_errors: Floats) -> tuple[Floats, Floats]:
    """Predict the size of each error from the features `x`, by ridge regression on the log of the absolute errors.

    Returns the coefficients, for which exp(x @ coefficients) is a likely size, and each row's own likely size. That
    is predicted without the row's own error (leave-one-out), as a new row's is. Only the ratios of the sizes matter.
    """
    offset = np.median(absolute_errors) / 2 or absolute_errors.mean() or 1  # an error of 0 has no log
    ridge = RidgeCV(SIZE_ALPHAS, store_cv_results=True, scoring="neg_mean_squared_error")
    ridge.fit(x, np.log(absolute_errors + offset))
    log_sizes = ridge.cv_results_[:, np.searchsorted(SIZE_ALPHAS, ridge.alpha_)] - ridge.intercept_

    # The log and the penalty both flatten the sizes, so they are raised to the power that fits the errors best.
    def laplace_loss(power: float) -> float:
        """Return a number that falls as the errors' likelihood under a Laplace distribution rises."""
        return float(np.mean(absolute_errors * np.exp(power * (log_sizes.mean() - log_sizes))))

    power = min(SIZE_POWERS, key=laplace_loss)
    return power * ridge.coef_, np.exp(power * log_sizes)


def _ends_of_a_bin(y: Floats, predicted: Floats, sizes: Floats, floor: float, ceiling: float) -> Floats:
    """Return the two quantiles of (y − predicted) ÷ sizes between which 90% of one bin's rows lie.

    Usually 5% of the rows fall beyond each. But if more than 5% have the lowest or the highest possible value, as with
    a top rating, all 10% may fall on the other side. The choice with the narrowest ranges is taken.
    """
    tail = (1 - COVERAGE) / 2
    shares_below = [tail]
    if (y <= floor).mean() > tail:
        shares_below.append(0)
    if (y >= ceiling).mean() > tail:
        shares_below.append(2 * tail)
    scaled_errors = (y - predicted) / sizes
    choices = [
        np.quantile(scaled_errors, [below, min(below + COVERAGE, 1)], method="weibull")
        for below in shares_below
    ]

    def mean_width(ends: Floats) -> float:
        return float(np.ptp(np.clip(predicted + np.outer(ends, sizes), floor, ceiling), axis=0).mean())

    return min(choices, key=mean_width)


def _knots(y: Floats, predicted: Floats, sizes: Floats, floor: float, ceiling: float) -> Floats:
    """Divide the rows into bins by their prediction. Return each bin's median prediction and two ends, as a row.

    The ends are multiples of `sizes`, the likely size of each row's error.
    """
    bin_count = min(max(len(y) // ROWS_PER_BIN, 1), MOST_BINS)
    bin_of_row = np.searchsorted(np.quantile(predicted, np.arange(1, bin_count) / bin_count), predicted)
    rows_of_knots = []
    for number in np.unique(bin_of_row):
        inside = bin_of_row == number
        ends = _ends_of_a_bin(y[inside], predicted[inside], sizes[inside], floor, ceiling)
        rows_of_knots.append((np.median(predicted[inside]), *ends))
    knots = np.array(rows_of_knots)

    # Between two bins the ends are neither bin's, so all of them move out until 90% of the rows are inside.
    low, high = _interpolated_ends(knots, predicted)
    scaled_errors = (y - predicted) / sizes
    distance_outside = np.maximum(low - scaled_errors, scaled_errors - high)
    widening = max(np.quantile(distance_outside, COVERAGE), 0)
    knots[:, 1] -= widening
    knots[:, 2] += widening
    return knots


def _slack(y: Floats, predicted: Floats) -> float:
    """Return by how much a range's end may fall short of a rating, and still reach it.

    The final model's predictions differ from those of the folds by about the standard error of the target's mean.
    Where many rows share one prediction, as with the baseline, that would decide whether all their ranges end at 5, or
    at 4.99 and so at 4. Where the predictions vary, it moves as many rows in as out.
    """
    are_mostly_shared = len(np.unique(predicted)) < len(predicted) / 2
    if are_mostly_shared:
        return float(SLACK_IN_STANDARD_ERRORS * y.std() / np.sqrt(len(y))) + ROUNDING_ERROR
    return ROUNDING_ERROR


def learn(y: Floats, predicted: Floats, covariates: Floats, floor: float, ceiling: float) -> Ranges:
    """Learn 90% ranges from a model's errors on rows that it was not fitted on.

    1. A ridge regression predicts the size of an error from the prediction and the covariates.
    2. Each error is divided by its predicted size. The 5% and 95% quantiles of those are found in each of up to 10 bins
       of the prediction, so that a range for a skewed price can reach further up than down.
    3. For a rating, a range ends at ratings, and may put all 10% on one side.

    The 90% is an average over rows like these. It does not hold for a leaking model or for a row unlike them, and it
    is uncertain with under 100 rows.

    Parameters
    ----------
    y, predicted : arrays of shape (n_held_out,)
        The held-out rows' targets, and the model's predictions for them.
    covariates : array of shape (n_held_out, n_covariates)
        What else an error's size may depend on, such as each text's length and the other columns.
    floor, ceiling : float
        The lowest and the highest possible value of the target. They may be infinite.

    Returns
    -------
    Ranges

    References
    ----------
    Lei, G'Sell, Rinaldo, Tibshirani and Wasserman (2018), Distribution-free predictive inference for regression.
    Journal of the American Statistical Association 113, 1094–1111. They call it locally weighted conformal inference.
    """
    features = _RankFeatures(np.sort(np.column_stack([predicted, covariates]), axis=0))
    weights, sizes = _likely_sizes(features.of(predicted, covariates), np.abs(y - predicted))
    levels = np.unique(y) if is_rating(y) else np.empty(0)
    return Ranges(
        features,
        weights,
        _knots(y, predicted, sizes, floor, ceiling),
        floor,
        ceiling,
        levels,
        _slack(y, predicted),
    )
