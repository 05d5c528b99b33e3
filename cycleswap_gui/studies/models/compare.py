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
from cycleswap_gui.panel import Bar, Bars, Claim, Mark, Panel, Plot, Series, wording
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import cautions, fits, leak_labels, stages, tables
from cycleswap_gui.studies.cautions import Caution
from cycleswap_gui.studies.comparison import (
    Comparison,
    Scored,
    compare,
    doubts_about,
    headline,
    judgement,
    models_to_show,
    result,
    scores_grid,
    selected_in,
    warnings,
)
from cycleswap_gui.studies.detection.doubts import Doubt
from cycleswap_gui.studies.models import coefficients
from cycleswap_gui.workspace import Recipe, Split, Workspace

OTHER_SPLITS = 30
MOST_SENTENCES, MOST_BARS = 8, 7
"""A model with more coefficients shows the first ones as bars, and its sentences on request."""
FINDINGS = "The evidence and a fix are in Leakage > Findings."
SCALES = {
    "log": "Every model learns the log of the target, and is scored in the target's own unit.",
    "capped": "In training, the lowest and the highest 1% of the target are capped. The test rows are not.",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparePanel(Panel):
    selected: int
    alpha: str = ""
    caution: Caution | None = None
    doubt: Doubt | None = None
    """The question that the headline asks."""


def _notes(w: Workspace, progress: Progress) -> list[str]:
    classes = tables.problem_of(w, progress).classes
    notes = [f"F1 is for {wording.quoted(classes[1])}."] if len(classes) == 2 else []
    return notes + ([SCALES[w.target_scale]] if not classes and w.target_scale in SCALES else [])


def _bars(w: Workspace, comparison: Comparison, selected: int, progress: Progress) -> Bars:
    metric, fitted = fits.metric_of(w), {each.index: each for each in comparison.models}

    def bar(index: int, recipe: Recipe) -> Bar:
        if (model := fitted.get(index)) is None:
            why = "fitting…" if index in comparison.waiting else "could not be fitted"
            return Bar(recipe.name or "Unnamed", math.nan, why, key=index)
        if metric.key in cautions.unscored(w, model.evaluation):
            return Bar(model.label, math.nan, "too few test rows", key=index)
        margin = intervals.score_margin(model.evaluation, metric, progress)
        return fits.score_bar(
            metric, model.label, model.scores[metric.key], fits.tone(w, recipe), margin=margin, key=index
        )

    bars = tuple(bar(*each) for each in enumerate(w.recipes))
    title = f"{metric.title} on test rows" + ", with its 95% interval" * any(each.margin > 0 for each in bars)
    return Bars(title, fits.axis(w, metric), bars, selected, id="chart")


def study(w: Workspace, progress: Progress) -> ComparePanel:
    comparison = compare(w, progress, stages.stage_of(w).steps)
    model = selected_in(w, comparison)
    doubt = None
    if not comparison.waiting and (doubted := doubts_about(w, comparison, model, progress)):
        doubt = doubted[0]
        model = next(each for each in comparison.models if each.recipe is doubt.finding.recipe)
    selected = w.looking.model if 0 <= w.looking.model < len(w.recipes) else model.index
    top: Bars | Plot = _bars(w, comparison, selected, progress)
    notes, caution = (
        [fits.split_text(w, progress), *_notes(w, progress), *cautions.caveats(model.evaluation)],
        None,
    )
    leaks = leak_labels.warnings(w, [each.recipe for each in comparison.models if not each.recipe.archived])
    if doubt:
        leaks = []  # the headline says it
    if comparison.waiting:
        said = Claim(f"{comparison.waiting.start} of {len(w.recipes)} models are ready.", False)
    elif doubt:
        said = Claim(doubt.sentence, False)
        notes.insert(0, doubt.finding.message)
    elif w.looking.many_splits:
        said, top = _many_splits(w, comparison, model, progress)
        notes.append("All splits use the same rows, so they do not show what new rows would give.")
    else:
        said, caution = headline(w, comparison, model, progress), cautions.caution_for(w, model.evaluation)
        first = [result(w, comparison, model, progress), *warnings(w, comparison, model)]
        notes[:0] = [each for each in first if each != said and each not in leaks and w.sentences]
    scores, sentences = scores_grid(w, comparison, selected), coefficients.grid(w, model.recipe, progress)
    # With more classes, a bar's label names two of them, and is too long for this small figure.
    many = len(sentences.rows) > MOST_SENTENCES and len(model.evaluation.problem.classes) <= 2
    learned = coefficients.chart(w, model.recipe, progress, MOST_BARS) if many else sentences
    return ComparePanel(
        said,
        ((top,), (scores, learned), *[(sentences,)] * many),
        " ".join(notes),
        heights=(1, 1, 1),
        widths=((1,), (8, 7), (1,)),
        folded=(sentences.id,) * many,
        warning=" ".join(
            [*leaks, *[FINDINGS] * bool(leaks and not leak_labels.is_hidden(w)), *comparison.failures]
        ),
        partial=bool(comparison.waiting),
        selected=selected,
        alpha=fits.alpha_text(model.recipe, model.evaluation) if selected == model.index else "",
        caution=caution,
        doubt=doubt,
    )


def steps_to_show(w: Workspace, steps_shown: int, progress: Progress) -> int | None:
    """Show the bars as their models are fitted."""
    return models_to_show(w, progress)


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


def _many_splits(
    w: Workspace, comparison: Comparison, model: Scored, progress: Progress
) -> tuple[Claim, Plot]:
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
    said = f"For {wording.quoted(model.label)}, this split is easier than {luckier} of {OTHER_SPLITS} other splits."
    if model is comparison.models[0]:
        return Claim(said, False), plot
    found = judgement(w, comparison, model, progress)
    luck = "" if found.verdict == "better" else " That could still be luck."
    return Claim(
        f"{said} The model is better than the baseline on {wins} of the "
        f"{OTHER_SPLITS}.{luck * (2 * wins > OTHER_SPLITS)}",
        not luck,
    ), plot
