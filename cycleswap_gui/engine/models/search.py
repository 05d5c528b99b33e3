"""Find the best recipe: features, alpha and the target's scale, tried on training rows alone."""

from dataclasses import dataclass, replace

from msgspec import structs

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models.metrics import FOR_CLASSES, Metric
from cycleswap_gui.engine.models.target import scale_of
from cycleswap_gui.engine.models.validation import Validation
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Recipe
from cycleswap_gui.workspace.models import TargetScale

AUC = FOR_CLASSES[-1]
_WEIGHED = Recipe(min_df=2, sublinear=True, spare_others=True, balanced=None)
CANDIDATES = (
    structs.replace(_WEIGHED, counts=True),
    structs.replace(_WEIGHED, tfidf=True),
    structs.replace(_WEIGHED, tfidf=True, pairs=True),
    structs.replace(_WEIGHED, tfidf=True, characters=True),
    structs.replace(_WEIGHED, tfidf=True, pairs=True, characters=True),
)


@dataclass(frozen=True)
class Tried:
    """A recipe with its best alpha, and its cross-validated score."""

    recipe: Recipe
    scale: TargetScale
    score: float
    auc: float
    """For classes; 0 for a number."""


@cached
def search(problem: Problem, plan: Plan, train: Indices, metric: Metric, progress: Progress) -> list[Tried]:
    """Every set-up that could be fitted, the best first. Each candidate takes the place of the plan's recipe."""

    scales: list[TargetScale] = ["as it is"] if problem.classes else ["as it is", "capped"]
    scales += ["log"] if not problem.classes and problem.y[train].min() >= 0 else []
    found, failure = [], UserError("")
    for n, features in enumerate(CANDIDATES):
        step = part(progress, f"Trying model {n + 1} of {len(CANDIDATES)}", n, len(CANDIDATES))
        plain = replace(plan, recipe=features, target_scale="as it is")
        try:
            validation = Validation(problem, plain, train, step)
            for kind in scales:
                scale = scale_of(problem, replace(plain, target_scale=kind), train)
                best = validation.tune(features, scale, metric)
                auc = best.score(AUC) if problem.classes else 0
                found.append(Tried(best.recipe, kind, best.score(metric), auc))
        except UserError as error:
            failure = error
    if not found:
        raise failure
    if problem.classes:  # accuracy and F1 are too noisy to choose features by
        return sorted(found, key=lambda each: AUC.merit(each.auc), reverse=True)
    return sorted(found, key=lambda each: metric.merit(each.score), reverse=True)
