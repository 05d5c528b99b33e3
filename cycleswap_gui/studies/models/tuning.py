"""Models > Tuning: choosing a learner's settings by cross-validation. No test row takes part."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models import validation
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.target import scale_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Bars, Figure, Marker, Panel, Plot, Series, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.workspace import Recipe, Workspace, learner_of
from cycleswap_gui.workspace.models import learner_settings

ALPHAS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000)
DEPTHS = {"tree": (1, 2, 3, 4, 5, 6, 8, 12, 16, 20), "forest": (2, 4, 8, 12, 16)}
BOOSTING_DEPTHS = (2, 3, 5)
BOOSTING_RATES = (0.03, 0.1, 0.3)
ROUNDING_ERROR = 1e-6
"""A gain under this share of the score is no gain."""


@dataclass(frozen=True, eq=False, kw_only=True)
class TuningPanel(Panel):
    """The scores of the settings, with what the button that uses the best one needs."""

    index: int
    """The model's place in the comparison."""
    best: Recipe
    """The model with the best setting; the model as it is, if no setting is better."""


@dataclass(frozen=True, eq=False)
class _Sweep:
    """The settings that were tried, with a score for each."""

    labels: list[str]
    recipes: list[Recipe]
    training: Floats
    validated: Floats
    best: int


@cached
def _all_scores(
    problem: Problem, plans: tuple[Plan, ...], rows: Indices, metrics: tuple[Metric, ...], progress: Progress
) -> Floats:
    """Cross-validate plans that differ only in the learner's settings, on the folds that choose alpha.

    Returns an array (plans, metrics, 2): the score on the rows that were learned from, and the cross-validated one.
    The plans run from the last to the first, because the fit with the largest alpha is a good start for the next.
    """
    folds = validation.Validation(problem, plans[0], rows, progress)
    scale = scale_of(problem, plans[0], rows)
    scores = []
    for plan in reversed(plans):
        trial = folds.trial(plan.recipe, scale, with_seen=True)
        scores.append([(trial.score(metric, seen=True), trial.score(metric)) for metric in metrics])
    return np.array(scores[::-1])


def _sweep(w: Workspace, settings: dict[str, Recipe], progress: Progress) -> _Sweep:
    """Score each of these versions of a model under the current metric."""
    plans = tuple(fits.plan_of(w, recipe) for recipe in settings.values())
    metric = fits.metric_of(w)
    metrics = fits.metrics_of(w)
    scores = _all_scores(
        tables.problem_of(w, progress), plans, fits.training_rows(w, progress), metrics, progress
    )
    training, validated = scores[:, metrics.index(metric)].T
    best = int(np.argmax([metric.merit(score) for score in validated]))
    return _Sweep(list(settings), list(settings.values()), training, validated, best)


def _alphas(recipe: Recipe, was_chosen: bool) -> list[float]:
    """Return the alphas to try. If a large one was chosen automatically, they go on to ten times that."""
    alphas = set(ALPHAS)
    if was_chosen:
        alphas |= {alpha for alpha in validation.ALPHAS if 100 < alpha <= 10 * recipe.alpha}
    return sorted(alphas)


def _settings_to_try(recipe: Recipe, learner: str, alpha_was_chosen: bool) -> dict[str, Recipe]:
    """Return the versions of the model to try, by their labels. Least squares has no setting, so it tries ridge."""
    if learner == "boosting":
        return {
            f"depth {depth}, rate {rate:g}": replace(recipe, depth=depth, rate=rate)
            for depth in BOOSTING_DEPTHS
            for rate in BOOSTING_RATES
        }
    if learner in DEPTHS:
        return {f"depth {depth}": replace(recipe, depth=depth) for depth in DEPTHS[learner]}
    if learner == "least squares":
        recipe = replace(recipe, learner="ridge")
    return {f"alpha {alpha:g}": replace(recipe, alpha=alpha) for alpha in _alphas(recipe, alpha_was_chosen)}


def _bars(w: Workspace, recipe: Recipe, name: str, sweep: _Sweep) -> Bars:
    """Return a bar for each setting, with the best in colour. Boosting has two settings, so they make no curve."""
    metric = fits.metric_of(w)
    tone = fits.tone(w, recipe)
    bars = tuple(
        fits.score_bar(metric, label, sweep.validated[place], tone if place == sweep.best else "baseline")
        for place, label in enumerate(sweep.labels)
    )
    return Bars(f"Cross-validated {metric.title} of {name}", fits.axis(w, metric), bars, id="scores")


def _curve(w: Workspace, recipe: Recipe, name: str, learner: str, sweep: _Sweep) -> Plot:
    """Return the validation curve: both scores against the depth, or against alpha on a log scale."""
    values: list[float]
    if learner in DEPTHS:
        values = list(DEPTHS[learner])
        x = np.array(values, float)
        x_axis = "depth"
    else:
        values = [tried.alpha for tried in sweep.recipes]
        x = np.array([math.log10(alpha) for alpha in values])
        x_axis = "alpha, if it used ridge" if learner == "least squares" else "alpha"
    metric = fits.metric_of(w)
    best_score = sweep.validated[sweep.best]
    return Plot(
        f"{metric.title} of {name} on training rows",
        x_axis,
        fits.axis(w, metric),
        (
            Series("cross-validated", x, sweep.validated, fits.tone(w, recipe), "line and points"),
            Series("on the rows it learned from", x, sweep.training, "baseline", "dashed"),
        ),
        (Marker(x[sweep.best], best_score, fits.score_text(metric, best_score)),),
        x_ticks=tuple((place, f"{value:g}") for place, value in zip(x, values, strict=True)),
        id="scores",
    )


def _current_setting(recipe: Recipe, learner: str, alpha_was_chosen: bool) -> str:
    """Return what a sentence calls the model's own setting, such as "depth 5"."""
    if learner in DEPTHS:
        return f"depth {learner_settings(recipe, False)['depth']}"
    if alpha_was_chosen:
        return f"alpha {recipe.alpha:g}"
    return "setting"


def _current_score(w: Workspace, recipe: Recipe, sweep: _Sweep, progress: Progress) -> float:
    """Return the cross-validated score of the model as it is, which may be one of those that were tried."""
    if recipe in sweep.recipes:
        return float(sweep.validated[sweep.recipes.index(recipe)])
    return float(_sweep(w, {"": recipe}, progress).validated[0])


def study(w: Workspace, progress: Progress) -> Panel:
    """Cross-validate the selected model with other settings, and say whether one is better than its own."""
    model = comparison.chosen(w, progress)
    name = wording.quoted(model.label)
    learner = learner_of(model.recipe, w.roles.task == "classes")
    if learner == "mean" or not model.evaluation.models[0].columns:
        return Panel(f"{name} has no setting to tune. Choose another model.")

    # If the model chooses its own alpha, `recipe` has that alpha as a fixed one.
    problem = model.evaluation.problem
    alpha_was_chosen = validation.is_tuned(model.recipe, bool(problem.classes))
    plan = validation.settled(
        problem, fits.plan_of(w, model.recipe), fits.training_rows(w, progress), progress
    )
    recipe = replace(plan.recipe, name=model.recipe.name, tuned=False)
    sweep = _sweep(w, _settings_to_try(recipe, learner, alpha_was_chosen), progress)
    figure: Figure = (
        _bars(w, recipe, name, sweep) if learner == "boosting" else _curve(w, recipe, name, learner, sweep)
    )

    metric = fits.metric_of(w)
    measure = fits.score_name(metric)
    setting = _current_setting(recipe, learner, alpha_was_chosen)
    current_score = _current_score(w, recipe, sweep, progress)
    best_score = sweep.validated[sweep.best]
    now, then = fits.score_pair(w, metric, current_score, best_score)
    note = f"The choice is made by cross-validation on the training rows. {fits.choice_note(w)}"
    if metric.gain(current_score, best_score) > ROUNDING_ERROR * abs(current_score):
        best = sweep.recipes[sweep.best]
        headline = f"Cross-validation chooses {sweep.labels[sweep.best]}. That changes {measure} from {now} to {then}."
        if alpha_was_chosen:
            note += f" The model now has {setting}, which a quicker automatic search chose."
    else:
        best = model.recipe
        headline = f"None of these is better than the current {setting}, where {measure} is {now}."
    return TuningPanel(headline, ((figure,),), note, index=model.index, best=best)
