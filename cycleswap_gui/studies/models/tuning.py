"""Choosing a learner's settings by cross-validation. No test row takes part."""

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
from cycleswap_gui.panel import Bars, Figure, Mark, Panel, Plot, Series, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits, tables
from cycleswap_gui.workspace import Recipe, Workspace, learner_of
from cycleswap_gui.workspace.models import learner_settings

ALPHAS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 1000)
DEPTHS = {"tree": (1, 2, 3, 4, 5, 6, 8, 12, 16, 20), "forest": (2, 4, 8, 12, 16)}
GRID = [(depth, rate) for depth in (2, 3, 5) for rate in (0.03, 0.1, 0.3)]


@dataclass(frozen=True, eq=False, kw_only=True)
class TuningPanel(Panel):
    index: int
    best: Recipe


@cached
def _swept(
    problem: Problem, plans: tuple[Plan, ...], rows: Indices, metrics: tuple[Metric, ...], progress: Progress
) -> Floats:
    """The largest alpha goes first, as a start for the next."""
    folds, scale = validation.Validation(problem, plans[0], rows, progress), scale_of(problem, plans[0], rows)
    trials = (folds.trial(plan.recipe, scale, with_seen=True) for plan in plans[::-1])
    return np.array([[(each.score(m, seen=True), each.score(m)) for m in metrics] for each in trials])[::-1]


def _scores(w: Workspace, tries: tuple[Recipe, ...], progress: Progress) -> Floats:
    """Each try's training and cross-validated score."""
    plans, metrics = tuple(fits.plan_of(w, recipe) for recipe in tries), fits.metrics_of(w)
    scores = _swept(tables.problem_of(w, progress), plans, fits.training_rows(w, progress), metrics, progress)
    return scores[:, metrics.index(fits.metric_of(w))]


def study(w: Workspace, progress: Progress) -> Panel:
    model, metric = comparison.chosen(w, progress), fits.metric_of(w)
    recipe, name = model.recipe, wording.quoted(model.label)
    learner = learner_of(recipe, w.roles.task == "classes")
    if learner == "mean" or not model.evaluation.models[0].columns:
        return Panel(f"{name} has no setting to tune. Choose another model.")
    problem = model.evaluation.problem
    used = validation.settled(
        problem, fits.plan_of(w, recipe), fits.training_rows(w, progress), progress
    ).recipe
    tuned, recipe = (
        validation.is_tuned(recipe, bool(problem.classes)),
        replace(used, name=recipe.name, tuned=False),
    )
    alphas = tuple(sorted({*ALPHAS, *(a for a in validation.ALPHAS if tuned and 100 < a <= 10 * used.alpha)}))
    if learner == "boosting":
        tries = {
            f"depth {depth}, rate {rate:g}": replace(recipe, depth=depth, rate=rate) for depth, rate in GRID
        }
    elif learner in DEPTHS:
        tries = {f"depth {depth}": replace(recipe, depth=depth) for depth in DEPTHS[learner]}
    else:
        penalised = replace(recipe, learner="ridge") if learner == "least squares" else recipe
        tries = {f"alpha {alpha:g}": replace(penalised, alpha=alpha) for alpha in alphas}
    train, validated = _scores(w, tuple(tries.values()), progress).T
    best = int(np.argmax(list(map(metric.merit, validated))))
    labels, tone = list(tries), fits.tone(w, recipe)

    figure: Figure
    if learner == "boosting":
        bars = [
            fits.score_bar(metric, label, score, tone if n == best else "baseline")
            for n, (label, score) in enumerate(zip(labels, validated, strict=True))
        ]
        figure = Bars(
            f"Cross-validated {metric.title} of {name}", fits.axis(w, metric), tuple(bars), id="scores"
        )
    else:
        values = DEPTHS.get(learner, alphas)
        x = np.array(values if learner in DEPTHS else [math.log10(alpha) for alpha in values], float)
        figure = Plot(
            f"{metric.title} of {name} on training rows",
            "depth"
            if learner in DEPTHS
            else "alpha" + (", if it used ridge" if learner == "least squares" else ""),
            fits.axis(w, metric),
            (
                Series("cross-validated", x, validated, tone, "line and points"),
                Series("on the rows it learned from", x, train, "baseline", "dashed"),
            ),
            (Mark(x[best], validated[best], fits.score_text(metric, validated[best])),),
            tuple((at, f"{value:g}") for at, value in zip(x, values, strict=True)),
            id="scores",
        )
    same = [n for n, each in enumerate(tries.values()) if each == recipe]
    present = validated[same[0]] if same else _scores(w, (recipe,), progress)[0, 1]
    present_setting = (
        f"depth {learner_settings(recipe, False)['depth']}"
        if learner in DEPTHS
        else f"alpha {recipe.alpha:g}"
        if tuned
        else "setting"
    )
    now, then = fits.score_pair(w, metric, present, validated[best])
    improves = metric.gain(present, validated[best]) > 1e-6 * abs(present)
    said = f"Cross-validation chooses {labels[best]}. That changes {fits.score_name(metric)} from {now} to {then}."
    return TuningPanel(
        said
        if improves
        else f"None of these is better than the current {present_setting}, where {fits.score_name(metric)} is {now}.",
        ((figure,),),
        f"The choice is made by cross-validation on the training rows. {fits.choice_note(w)}"
        + f" The model now has {present_setting}, which a quicker automatic search chose."
        * bool(tuned and improves),
        index=model.index,
        best=tries[labels[best]] if improves else model.recipe,
    )
