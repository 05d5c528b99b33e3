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
BIN_ROWS, MOST_BINS = 200, 10
PENALTIES, POWERS = np.logspace(1, 6, 11), np.linspace(1, 2.5, 7)


@dataclass(frozen=True, eq=False)
class Ranges:
    traits: "_Traits"
    weights: Floats
    knots: Floats
    """A row per bin: its middle prediction, and the two ends as multiples of the likely size of an error."""
    floor: float
    ceiling: float
    levels: Floats
    """The target's values if it has few, as a rating has. A range then ends at two of them."""

    def around(self, predicted: Floats, facts: Floats) -> tuple[Floats, Floats]:
        """The low and the high ends. A range always holds its prediction."""
        size = np.exp(self.traits.of(predicted, facts) @ self.weights)
        low, high = np.clip(predicted + size * _between(self.knots, predicted), self.floor, self.ceiling)
        if len(levels := self.levels):
            low = levels.take(np.searchsorted(levels, low - 1e-9), mode="clip")
            high = levels.take(np.searchsorted(levels, high + 1e-9) - 1, mode="clip")
        return np.minimum(low, predicted), np.maximum(high, predicted)


def _between(knots: Floats, predicted: Floats) -> Floats:
    return np.array([np.interp(predicted, knots[:, 0], end) for end in knots.T[1:]])


@dataclass(frozen=True, eq=False)
class _Traits:
    """What an error's size may follow: the prediction and the row's facts, by rank, so that outliers count little."""

    sorted: Floats

    def of(self, predicted: Floats, facts: Floats) -> Floats:
        pairs = zip(self.sorted.T, (predicted, *facts.T), strict=True)
        ranks = [sum(np.searchsorted(known, new, side) for side in ("left", "right")) for known, new in pairs]
        x = (np.array(ranks).T + 1) / (2 * len(self.sorted) + 2)
        # The logit lets the size go on growing among the few highest predictions, and the square lets it turn.
        first = np.clip(x[:, 0], 0.01, 0.99)
        return np.column_stack([4 * x - 2, np.log(first / (1 - first)), (4 * first - 2) ** 2])


def _ends(y: Floats, predicted: Floats, sizes: Floats, floor: float, ceiling: float) -> Floats:
    """5% of the rows fall beyond each end. Where more than that have the top rating, one end may take all 10%."""
    tail, errors = (1 - COVERAGE) / 2, (y - predicted) / sizes
    starts = [tail, *[0] * int((y <= floor).mean() > tail), *[2 * tail] * int((y >= ceiling).mean() > tail)]
    choices = [np.quantile(errors, [start, min(start + COVERAGE, 1)], method="weibull") for start in starts]
    return min(
        choices,
        key=lambda ends: np.ptp(np.clip(predicted + np.outer(ends, sizes), floor, ceiling), axis=0).mean(),
    )


def learn(y: Floats, predicted: Floats, facts: Floats, floor: float, ceiling: float) -> Ranges:
    """From held-out rows. `facts` has a column for each thing besides the prediction that an error's size may follow.

    No range goes below `floor` or above `ceiling`.
    """
    traits = _Traits(np.sort(np.column_stack([predicted, facts]), axis=0))
    x, sizes = traits.of(predicted, facts), np.abs(y - predicted)
    logs = np.log(sizes + (np.median(sizes) / 2 or sizes.mean() or 1))
    ridge = RidgeCV(PENALTIES, store_cv_results=True, scoring="neg_mean_squared_error").fit(x, logs)
    # Each row's own error is left out of its likely size, as a new row's is.
    left_out = ridge.cv_results_[:, np.searchsorted(PENALTIES, ridge.alpha_)]
    # The log and the penalty both flatten the sizes. This power of them fits the errors best, by Laplace's likelihood.
    left_out = left_out - ridge.intercept_
    power = min(POWERS, key=lambda power: np.mean(sizes * np.exp(power * (left_out.mean() - left_out))))
    likely = np.exp(power * left_out)

    count = min(max(len(y) // BIN_ROWS, 1), MOST_BINS)
    bins = np.searchsorted(np.quantile(predicted, np.arange(1, count) / count), predicted)
    knots = np.array(
        [
            (np.median(predicted[at]), *_ends(y[at], predicted[at], likely[at], floor, ceiling))
            for at in (bins == each for each in np.unique(bins))
        ]
    )
    # Between two bins the ends are neither bin's, so all of them move out until 90% of the rows are inside.
    (low, high), scaled = _between(knots, predicted), (y - predicted) / likely
    knots[:, 1:] += max(np.quantile(np.maximum(low - scaled, scaled - high), COVERAGE), 0) * np.array([-1, 1])
    levels = np.unique(y) if is_rating(y) else y[:0]
    return Ranges(traits, power * ridge.coef_, knots, floor, ceiling, levels)
