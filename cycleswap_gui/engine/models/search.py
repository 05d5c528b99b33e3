"""Find the best model: features, alpha and the target's scale, all tried on training rows alone."""

from dataclasses import dataclass, replace

from msgspec import structs

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models.metrics import AUC, Metric
from cycleswap_gui.engine.models.target import can_be_capped, scale_of
from cycleswap_gui.engine.models.validation import Validation
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe
from cycleswap_gui.workspace.models import TargetScale

_SHARED_SETTINGS = Recipe(min_df=2, sublinear=True, spare_others=True, balanced=None)
CANDIDATES = (
    structs.replace(_SHARED_SETTINGS, tfidf=True),
    structs.replace(_SHARED_SETTINGS, counts=True),
    structs.replace(_SHARED_SETTINGS, tfidf=True, pairs=True),
    structs.replace(_SHARED_SETTINGS, tfidf=True, characters=True),
    structs.replace(_SHARED_SETTINGS, tfidf=True, pairs=True, characters=True),
)
"""The first one also chooses the target's scale, so it is a quick one that is usually near the best."""
RANKING_TOLERANCE = 1e-3
"""Ridge stops here, where its score is right to about 0.2%. That is enough to rank the candidates, in half the steps."""


@dataclass(frozen=True)
class Tried:
    """A recipe with its best alpha on one scale of the target, and its cross-validated score."""

    recipe: Recipe
    scale: TargetScale
    score: float
    auc: float
    """For classes; 0 for a number."""


def _scales_to_try(problem: Problem, train: Indices) -> list[TargetScale]:
    """Return the scales that the training rows' target can have.

    "capped" clips the lowest and highest 1% of the targets. A negative value has no log.
    """
    if problem.classes:
        return ["as it is"]
    y = problem.y[train]
    scales: list[TargetScale] = ["as it is"]
    if can_be_capped(y):
        scales.append("capped")
    if y.min() >= 0:
        scales.append("log")
    return scales


@cached
def search(problem: Problem, plan: Plan, train: Indices, metric: Metric, progress: Progress) -> list[Tried]:
    """Cross-validate five sets of text features, each with its best alpha, on the best scale of the target.

    The sets are TF-IDF, word counts, and TF-IDF with pairs, with character n-grams, or with both. All have sublinear
    counts and `min_df` 2. Only the first set is tried on every scale. The best scale depends on the target's skew far
    more than on the features, and character n-grams take several times as long to fit as words.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    plan : Plan
        The settings that all candidates share. Each candidate takes the place of its recipe.
    train : array of shape (n_train,)
        The only rows that are read, so that the test rows can still test the winner fairly.
    metric : Metric
        Makes the last choice of alpha, and ranks the candidates for a number. For classes AUC ranks them, since
        accuracy and F1 are too noisy for that.

    Returns
    -------
    list of Tried
        Every set-up that could be fitted, the best first. If none could, the last one's UserError is raised.
    """
    results = []
    failure = UserError("")
    scales = _scales_to_try(problem, train)
    for n, recipe in enumerate(CANDIDATES):
        step = part(progress, f"Trying model {n + 1} of {len(CANDIDATES)}", n, len(CANDIDATES))
        candidate = replace(plan, recipe=recipe, target_scale="as it is")
        try:
            validation = Validation(problem, candidate, train, step, RANKING_TOLERANCE)
            for kind in scales:
                scale = scale_of(problem, replace(candidate, target_scale=kind), train)
                best = validation.tune(recipe, scale, metric)
                auc = best.score(AUC) if problem.classes else 0
                results.append(Tried(best.recipe, kind, best.score(metric), auc))
        except UserError as error:
            failure = error
        if results:
            scales = [_best_first(results, problem, metric)[0].scale]
    if not results:
        raise failure
    return _best_first(results, problem, metric)


def _best_first(results: list[Tried], problem: Problem, metric: Metric) -> list[Tried]:
    """Sort the results by the metric or, for classes, by AUC."""
    if problem.classes:
        return sorted(results, key=lambda tried: AUC.merit(tried.auc), reverse=True)
    return sorted(results, key=lambda tried: metric.merit(tried.score), reverse=True)
