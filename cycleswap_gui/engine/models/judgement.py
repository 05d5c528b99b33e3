"""Is a model better than its references on the same test rows? Every view, lesson, report and command asks here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.models import importance, intervals
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.progress import Progress

CLEARLY = 0.02
"""A later reference is quoted in place of the first only if it is better by this share."""


@dataclass(frozen=True)
class Judgement:
    verdict: claims.Verdict
    against: str
    """The reference to quote."""
    reference: float
    has_interval: bool


def versus(
    model: Evaluation, others: Sequence[Evaluation], metric: Metric, picked_from: int, progress: Progress
) -> tuple[float, float]:
    """The model's gain over the mean of the others, and that gain's margin."""
    reference = float(np.mean([each.score(metric) for each in others]))
    theirs = np.mean([intervals.replicates(each, metric, progress) for each in others], axis=0)
    margin = intervals.margin(intervals.replicates(model, metric, progress) - theirs, picked_from)
    return metric.gain(reference, model.score(metric)), margin + 1e-9 * abs(reference)


def judge(
    model: Evaluation,
    references: Mapping[str, Evaluation],
    metric: Metric,
    picked_from: int,
    progress: Progress,
) -> Judgement:
    """Better means better than every reference.

    Worthless text cannot lower a squared error. But it can raise F1, just by varying the guesses, or lower MAE
    by shifting them. There the model must also beat itself with the texts "shuffled" among the test rows.
    """
    sides = {name: [each] for name, each in references.items()}
    squared = metric.key in ("rmse", "r2") and model.models[0].scale.high == np.inf
    if model.models[0].plan.recipe.has_text and not squared:
        sides["shuffled"] = importance.scrambled(model, None, progress)
    gaps = {name: versus(model, others, metric, picked_from, progress) for name, others in sides.items()}
    scores = {name: float(np.mean([each.score(metric) for each in others])) for name, others in sides.items()}
    first, strongest = next(iter(sides)), min(gaps, key=lambda name: gaps[name][0])
    against = strongest if gaps[first][0] - gaps[strongest][0] > CLEARLY * abs(scores[first]) else first
    verdicts = {name: claims.verdict(*gap) for name, gap in gaps.items()}
    verdict = verdicts[against]
    if verdict == "better" and set(verdicts.values()) != {"better"}:
        verdict = "unclear"
    return Judgement(verdict, against, scores[against], not np.isnan(gaps[against][1]))
