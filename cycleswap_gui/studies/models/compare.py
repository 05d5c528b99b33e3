"""Models > Compare: every model's score on the shared split, or on many other splits."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cycleswap_gui import screen_hints
from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models import intervals
from cycleswap_gui.engine.models.fitting import evaluate
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.splits import folds_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bar, Bars, Claim, Figure, Grid, Marker, Panel, Plot, Series, wording
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import cautions, comparison, fits, leak_labels, stages, tables
from cycleswap_gui.studies.cautions import Caution
from cycleswap_gui.studies.comparison import Comparison, Scored
from cycleswap_gui.studies.detection.doubts import Doubt
from cycleswap_gui.studies.models import coefficients
from cycleswap_gui.workspace import Recipe, Split, Workspace

OTHER_SPLITS = 30
MOST_SENTENCES = 8
"""A model with more coefficients shows the first ones as bars, and its sentences on request."""
MOST_BARS = 7
LONGEST_MAIN_NOTE = 220
"""So many characters fit two lines under the figures, in a window that is 1366 pixels wide."""
SAME_ROWS = "All splits use the same rows, so they do not show what new rows would give."
SCALES = {
    "log": "Every model learns the log of the target, and is scored in the target's own unit.",
    "capped": "In training, the lowest and the highest 1% of the target are capped. The test rows are not.",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparePanel(Panel):
    """The comparison, with what the view's controls need."""

    selected: int
    main_note: str
    """The one part of `note` that matters most. The view shows the rest on request, and a report has all of it."""
    alpha: str = ""
    """The alpha that was chosen for the selected model, in words."""
    caution: Caution | None = None
    doubt: Doubt | None = None
    """The question that the headline asks."""


class _Lead(NamedTuple):
    """What the view opens with, and the notes that belong to that."""

    headline: Claim
    chart: Bars | Plot
    notes: list[str]
    """The most important first."""
    caution: Caution | None = None


def _bar(w: Workspace, compared: Comparison, index: int, progress: Progress) -> Bar:
    """Return the bar of the model at this place. If it has no score, the bar is empty and says why."""
    recipe = w.recipes[index]
    model = next((model for model in compared.models if model.index == index), None)
    if model is None:
        why = "fitting…" if index in compared.waiting else "could not be fitted"
        return Bar(recipe.name or "Unnamed", math.nan, why, key=index)
    metric = fits.metric_of(w)
    if metric.key in cautions.unscored(w, model.evaluation):
        return Bar(model.label, math.nan, "too few test rows", key=index)
    margin = intervals.score_margin(model.evaluation, metric, progress)
    score = model.scores[metric.key]
    return fits.score_bar(metric, model.label, score, fits.tone(w, recipe), margin=margin, key=index)


def _score_chart(w: Workspace, compared: Comparison, selected: int, progress: Progress) -> Bars:
    """Return a bar for each model's test score."""
    metric = fits.metric_of(w)
    bars = tuple(_bar(w, compared, index, progress) for index in range(len(w.recipes)))
    if any(bar.margin > 0 for bar in bars):
        title = f"{metric.title} on test rows, with its 95% interval"
    else:
        title = f"{metric.title} on test rows"
    return Bars(title, fits.axis(w, metric), bars, selected, id="chart")


@cached
def _scores_with_next_seeds(
    problem: Problem, plan: Plan, split: Split, metrics: tuple[Metric, ...], progress: Progress
) -> Floats:
    """Test one model on the splits of the seeds that follow this split's. Return an array (metrics, splits)."""
    scores = []
    for number in range(OTHER_SPLITS):
        folds = folds_of(problem, problem.rows, replace(split, seed=split.seed + 1 + number))
        evaluation = evaluate(problem, plan, folds, part(progress, "", number, OTHER_SPLITS))
        scores.append([evaluation.score(metric) for metric in metrics])
    return np.array(scores).T


def other_splits(w: Workspace, recipe: Recipe, progress: Progress) -> dict[str, Floats]:
    """Return the model's scores on 30 other splits, by the metric's key.

    They vary the training rows as well as the test rows. But all come from the same table, so they are no test of
    significance.
    """
    problem = tables.problem_of(w, progress)
    metrics = fits.metrics_of(w)
    scores = _scores_with_next_seeds(problem, fits.plan_of(w, recipe), w.split, metrics, progress)
    return {metric.key: of_metric for metric, of_metric in zip(metrics, scores, strict=True)}


def _splits_plot(w: Workspace, scores: dict[Scored, Floats]) -> Plot:
    """Return a line of points for each model, spread a little so that equal scores do not hide each other."""
    metric = fits.metric_of(w)
    jitter = np.linspace(-0.25, 0.25, OTHER_SPLITS)
    heights = {model: -place for place, model in enumerate(scores)}
    return Plot(
        f"{metric.title} on {OTHER_SPLITS} other splits (points), and on this one (ring)",
        fits.axis(w, metric),
        "",
        tuple(
            Series("", scores[model], y + jitter, fits.tone(w, model.recipe)) for model, y in heights.items()
        ),
        tuple(Marker(model.scores[metric.key], y, "") for model, y in heights.items()),
        y_ticks=tuple((y, model.label) for model, y in heights.items()),
        id="splits",
    )


def _many_splits(w: Workspace, compared: Comparison, model: Scored, progress: Progress) -> _Lead:
    """Say how easy this split is among the others, and on how many of them the model is better than the baseline."""
    if w.split.by == "time":
        raise UserError(
            "A split by time is always the same, so there are no others to try.", "Split at random."
        )
    metric = fits.metric_of(w)
    scores = {}
    for place, other in enumerate(compared.models):
        step = part(
            progress, f"Trying other splits for {wording.quoted(other.label)}", place, len(compared.models)
        )
        scores[other] = other_splits(w, other.recipe, step)[metric.key]

    baseline = compared.models[0]
    better = -1 if metric.is_error else 1
    harder_splits = int((better * (model.scores[metric.key] - scores[model]) > 0).sum())
    sentences = [
        f"For {wording.quoted(model.label)}, this split is easier than {harder_splits} of {OTHER_SPLITS} other splits."
    ]
    is_better = False
    if model is not baseline:
        wins = int((better * (scores[model] - scores[baseline]) > 0).sum())
        sentences.append(f"The model is better than the baseline on {wins} of the {OTHER_SPLITS}.")
        is_better = comparison.judgement(w, compared, model, progress).verdict == "better"
        if wins > OTHER_SPLITS / 2 and not is_better:
            sentences.append("That could still be luck.")
    return _Lead(Claim(" ".join(sentences), is_better), _splits_plot(w, scores), [SAME_ROWS])


def _lead(
    w: Workspace, compared: Comparison, model: Scored, doubt: Doubt | None, chart: Bars, progress: Progress
) -> _Lead:
    """Choose what the view opens with: the fits' progress, a doubt, the other splits, or the model's result."""
    if compared.waiting:
        return _Lead(
            Claim(f"{compared.waiting.start} of {len(w.recipes)} models are ready.", False), chart, []
        )
    if doubt:
        return _Lead(
            Claim(doubt.sentence, False), chart, [doubt.finding.candidate.sentence, doubt.finding.detail]
        )
    if w.looking.many_splits:
        return _many_splits(w, compared, model, progress)

    headline = comparison.headline(w, compared, model, progress)
    notes: list[str] = []
    if w.sentences:
        # If a caution has taken the headline, the result is the first note.
        notes = [comparison.result(w, compared, model, progress), *comparison.warnings(w, compared, model)]
    shown_above = [headline, *_leak_warnings(w, compared)]
    notes = [note for note in notes if note not in shown_above]
    return _Lead(headline, chart, notes, cautions.caution_for(w, model.evaluation))


def _leak_warnings(w: Workspace, compared: Comparison) -> list[str]:
    """Return the warnings about leaks. A model of the archived text leaks on purpose, so it gets only a note."""
    return leak_labels.warnings(w, [model.recipe for model in compared.models if not model.recipe.archived])


def _warning(w: Workspace, compared: Comparison, doubt: Doubt | None) -> str:
    """Return the message above the figures: the leaks, unless the headline asks about one, and the failed fits."""
    sentences = [] if doubt else _leak_warnings(w, compared)
    if sentences and not leak_labels.is_hidden(w):
        sentences.append(screen_hints.FIX_IN_FINDINGS)
    return " ".join([*sentences, *compared.failures])


def _method_notes(w: Workspace, model: Scored, progress: Progress) -> list[str]:
    """Return how the models were tested, and what the data leaves out."""
    classes = model.evaluation.problem.classes
    notes = [fits.split_text(w, progress)]
    if len(classes) == 2:
        notes.append(f"F1 is for {wording.quoted(classes[1])}.")
    if not classes and w.target_scale in SCALES:
        notes.append(SCALES[w.target_scale])
    return [*notes, *cautions.caveats(model.evaluation)]


def _main_note(w: Workspace, compared: Comparison, model: Scored, lead: _Lead, progress: Progress) -> str:
    """Return the one note that matters most.

    First comes what changes the meaning of the headline, then which rows are missing, and otherwise the split.
    A missing interval is common on real tables and changes no verdict, so it is never the main note.
    """
    problem = model.evaluation.problem
    missing_intervals = comparison.missing_intervals(w, compared, model) if lead.notes else ""
    in_order = [
        *(note for note in lead.notes if note != missing_intervals),
        tables.cleaning_caution(problem.table, problem.roles),
        *tables.missing_rows_notes(cautions.without_single_rows(model.evaluation)),
        fits.split_text(w, progress),
    ]
    return wording.clipped(next(note for note in in_order if note), LONGEST_MAIN_NOTE)


def _what_it_learned(w: Workspace, model: Scored, progress: Progress) -> tuple[Figure, Grid | None]:
    """Return the figure of the model's coefficients, and their sentences if those are shown only on request."""
    sentences = coefficients.grid(w, model.recipe, progress)
    # With more classes, a bar's label names two of them, and is too long for this small figure.
    if len(sentences.rows) > MOST_SENTENCES and len(model.evaluation.problem.classes) <= 2:
        return coefficients.chart(w, model.recipe, progress, MOST_BARS), sentences
    return sentences, None


def study(w: Workspace, progress: Progress) -> ComparePanel:
    """Compare the models, and say what the selected one's score shows. Each model is one step."""
    compared = comparison.compare(w, progress, stages.stage_of(w).steps)
    model = comparison.selected_in(w, compared)
    doubts = [] if compared.waiting else comparison.doubts_about(w, compared, model, progress)
    doubt = doubts[0] if doubts else None
    if doubt:
        model = next(other for other in compared.models if other.recipe is doubt.finding.recipe)
    selected = w.looking.model if 0 <= w.looking.model < len(w.recipes) else model.index

    lead = _lead(w, compared, model, doubt, _score_chart(w, compared, selected, progress), progress)
    learned, folded = _what_it_learned(w, model, progress)
    figures: list[tuple[Figure, ...]] = [
        (lead.chart,),
        (comparison.scores_grid(w, compared, selected), learned),
    ]
    if folded:
        figures.append((folded,))
    return ComparePanel(
        lead.headline,
        tuple(figures),
        " ".join([*lead.notes, *_method_notes(w, model, progress)]),
        heights=(1, 1, 1),
        widths=((1,), (8, 7), (1,)),
        folded=(folded.id,) if folded else (),
        warning=_warning(w, compared, doubt),
        partial=bool(compared.waiting),
        selected=selected,
        main_note=_main_note(w, compared, model, lead, progress),
        alpha=fits.alpha_text(model.recipe, model.evaluation) if selected == model.index else "",
        caution=lead.caution,
        doubt=doubt,
    )


def steps_to_show(w: Workspace, steps_shown: int, progress: Progress) -> int | None:
    """Show the bars as their models are fitted."""
    return comparison.models_to_show(w, progress)
