"""Is a model better than its references on the same test rows? Every view, lesson, report and command asks here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.models import importance, intervals
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.progress import Progress

CLEARLY_STRONGER = 0.02
"""A later reference is quoted in place of the first only if its score is better by this share."""
ROUNDING_ERROR = 1e-9
"""This share of a score is added to each margin, so that rounding alone never makes one of two equal models better."""


@dataclass(frozen=True)
class Judgement:
    """Whether a model is better than its references by more than luck, and the reference to quote for that."""

    verdict: claims.Verdict
    against: str
    """The name of that reference."""
    reference: float
    """Its score."""
    has_interval: bool


def _mean_score(evaluations: Sequence[Evaluation], metric: Metric) -> float:
    """Return the mean test score of several models."""
    return float(np.mean([evaluation.score(metric) for evaluation in evaluations]))


def paired_gain(
    model: Evaluation, others: Sequence[Evaluation], metric: Metric, picked_from: int, progress: Progress
) -> tuple[float, float]:
    """Compare a model's test score with a reference on the same test rows, by a paired jackknife.

    Parameters
    ----------
    model : Evaluation
    others : sequence of Evaluation
        The reference is their mean: one other model, or several shuffles of the same model.
    metric : Metric
    picked_from : int
        The number of candidates that the model was picked from. The interval widens for them (Bonferroni).

    Returns
    -------
    gain : float
        How much better the model's score is. It is below 0 if the model is worse.
    margin : float
        Half the width of the gain's 95% interval, or NaN if the rows cannot give one.
    """
    reference = _mean_score(others, metric)
    reference_replicates = np.mean(
        [intervals.replicates(other, metric, progress) for other in others], axis=0
    )
    differences = intervals.replicates(model, metric, progress) - reference_replicates
    margin = intervals.margin(differences, picked_from) + ROUNDING_ERROR * abs(reference)
    return metric.gain(reference, model.score(metric)), margin


def _noise_can_help(evaluation: Evaluation, metric: Metric) -> bool:
    """Return whether text with no information could still improve this model's score.

    It cannot lower a squared error on the target's own scale. But it can raise F1 just by varying the guesses, and
    lower MAE, or the error after a log or a cap, by shifting them.
    """
    model = evaluation.models[0]
    is_on_own_scale = model.scale.high == np.inf  # a log and a cap both set this limit
    is_squared_error = metric.key in ("rmse", "r2") and is_on_own_scale
    return model.plan.recipe.has_text and not is_squared_error


def judge(
    model: Evaluation,
    references: Mapping[str, Evaluation],
    metric: Metric,
    picked_from: int,
    progress: Progress,
) -> Judgement:
    """Decide whether a model is better than its references by more than luck.

    It is better only if its paired 95% interval excludes 0 against every reference. Where noise alone could improve
    the metric, one more reference is added, named "shuffled": the model itself, with the texts shuffled among the
    test rows.

    Parameters
    ----------
    model : Evaluation
    references : mapping from a name to an Evaluation
        Models on the same test rows, such as the baseline and the same learner with no text. The first is quoted,
        unless another is clearly stronger.
    metric : Metric
    picked_from : int
        The number of candidates that the model was picked from. The intervals widen for them (Bonferroni).

    Returns
    -------
    Judgement
        Its verdict is "better", "unclear" or "worse".
    """
    rivals = {name: [evaluation] for name, evaluation in references.items()}
    if _noise_can_help(model, metric):
        rivals["shuffled"] = importance.with_feature_shuffled(model, None, progress)
    gains: dict[str, float] = {}
    margins: dict[str, float] = {}
    for name, evaluations in rivals.items():
        gains[name], margins[name] = paired_gain(model, evaluations, metric, picked_from, progress)
    scores = {name: _mean_score(evaluations, metric) for name, evaluations in rivals.items()}

    first = next(iter(rivals))
    strongest = min(gains, key=lambda name: gains[name])
    is_clearly_stronger = gains[first] - gains[strongest] > CLEARLY_STRONGER * abs(scores[first])
    quoted = strongest if is_clearly_stronger else first

    verdict = claims.verdict(gains[quoted], margins[quoted])
    beats_all = all(claims.verdict(gains[name], margins[name]) == "better" for name in rivals)
    if verdict == "better" and not beats_all:
        verdict = "unclear"
    return Judgement(verdict, quoted, scores[quoted], has_interval=not np.isnan(margins[quoted]))
