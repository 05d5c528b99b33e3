"""The comparison's chart, on this split and on others."""

import math
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models import intervals
from cycleswap_gui.engine.models.fitting import evaluate
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import folds_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Mark, Panel, Plot, Series, wording
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.comparison import (
    Comparison,
    Scored,
    compare,
    headline,
    scores_grid,
    selected_in,
)
from cycleswap_gui.studies.models import coefficients
from cycleswap_gui.workspace import Imported, Recipe, Split, Workspace

OTHER_SPLITS = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparePanel(Panel):
    selected: int


def _notes(w: Workspace, progress: Progress) -> list[str]:
    classes = tables.problem_of(w, progress).classes
    notes = [f"F1 is for {wording.quoted(classes[1])}."] if len(classes) == 2 else []
    unchecked = isinstance(w.source, Imported) and not (w.leakage.all_rulings or w.leakage.all_fixes)
    return notes + ["Leaks are marked once you answer the questions in Leakage > Findings."] * unchecked


def study(w: Workspace, progress: Progress) -> ComparePanel:
    comparison, metric = compare(w, progress), fits.metric_of(w)
    model = selected_in(w, comparison)
    selected = w.looking.model if 0 <= w.looking.model < len(w.recipes) else model.index
    bars = [
        Bar(
            each.label,
            each.scores[metric.key],
            fits.score_text(metric, each.scores[metric.key]),
            fits.tone(w, each.recipe),
            intervals.margin(intervals.replicates(each.evaluation, metric, progress)),
            key=each.index,
        )
        for each in comparison.models
    ]
    fitted = {each.index for each in comparison.models}
    bars += [
        Bar(fits.label(w, r), math.nan, "could not be fitted", key=n)
        for n, r in enumerate(w.recipes)
        if n not in fitted
    ]
    bars.sort(key=lambda bar: bar.key)  # type: ignore[arg-type, return-value]
    top: Bars | Plot = Bars(
        f"{metric.title} on test rows, with its 95% range",
        fits.axis(w, metric),
        tuple(bars),
        selected,
        id="chart",
    )
    said = headline(w, comparison, model, progress)
    if w.looking.many_splits:
        said, top = _many_splits(w, comparison, model, progress)
    return ComparePanel(
        said,
        ((top,), (scores_grid(w, comparison, selected), coefficients.grid(w, model.recipe, progress))),
        " ".join(
            [
                fits.split_text(w, progress),
                *_notes(w, progress),
                *tables.caveats(tables.problem_of(w, progress)),
            ]
        ),
        heights=(1, 1),
        widths=((1,), (8, 7)),
        warning=" ".join(comparison.failures),
        selected=selected,
    )


@cached
def _next_seeds(
    problem: Problem, plan: Plan, split: Split, metrics: tuple[Metric, ...], progress: Progress
) -> Floats:
    scores = []
    for n in range(OTHER_SPLITS):
        folds = folds_of(problem, problem.rows, replace(split, seed=split.seed + 1 + n))
        evaluation = evaluate(problem, plan, folds, part(progress, "", n, OTHER_SPLITS))
        scores.append(list(map(evaluation.score, metrics)))
    return np.array(scores).T


def other_splits(w: Workspace, recipe: Recipe, progress: Progress) -> dict[str, Floats]:
    """The recipe's scores under the next 30 seeds."""
    problem, metrics = tables.problem_of(w, progress), fits.metrics_of(w)
    scores = _next_seeds(problem, fits.plan_of(w, recipe), w.split, metrics, progress)
    return dict(zip((metric.key for metric in metrics), scores, strict=True))


def _many_splits(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> tuple[str, Plot]:
    if w.split.by == "time":
        raise UserError(
            "A split by time is always the same, so there are no others to try.", "Split at random."
        )
    metric, count = fits.metric_of(w), len(comparison.models)
    others = {
        each: other_splits(
            w, each.recipe, part(progress, f"Trying other splits for {wording.quoted(each.label)}", n, count)
        )[metric.key]
        for n, each in enumerate(comparison.models)
    }
    jitter = np.linspace(-0.25, 0.25, OTHER_SPLITS)
    plot = Plot(
        f"{metric.title} on {OTHER_SPLITS} other splits (points), and on this one (ring)",
        fits.axis(w, metric),
        "",
        tuple(
            Series("", others[each], jitter - n, fits.tone(w, each.recipe)) for n, each in enumerate(others)
        ),
        tuple(Mark(each.scores[metric.key], -n, "") for n, each in enumerate(others)),
        y_ticks=tuple((-n, each.label) for n, each in enumerate(others)),
        id="splits",
    )
    mine, sign = others[model], -1 if metric.is_error else 1
    luckier = int((sign * (model.scores[metric.key] - mine) > 0).sum())
    wins = int((sign * (mine - others[comparison.models[0]]) > 0).sum())
    beats = "" if model is comparison.models[0] else f" It beats the baseline on {wins} of them."
    return (
        f"This split was kinder to {wording.quoted(model.label)} than {luckier} of {OTHER_SPLITS} others.{beats}",
        plot,
    )
