"""Every recipe on the same split: the Models tab's chart, and the `compare` command."""

import math
from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.models import intervals
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Grid, tr, wording
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import fits
from cycleswap_gui.workspace import Recipe, Workspace


@dataclass(frozen=True, eq=False)
class Scored:
    index: int
    recipe: Recipe
    label: str
    leaks: bool
    evaluation: Evaluation
    scores: dict[str, float]


@dataclass(frozen=True, eq=False)
class Comparison:
    """A recipe that cannot be fitted is named in `failures`, and the others go on."""

    models: tuple[Scored, ...]
    failures: tuple[str, ...]


def compare(w: Workspace, progress: Progress) -> Comparison:
    fits.folds(w, progress)
    models, failures = [], []
    for index, recipe in enumerate(w.recipes):
        label = fits.label(w, recipe)
        try:
            evaluation = fits.tested(
                w, recipe, part(progress, f"Fitting {wording.quoted(label)}", index, len(w.recipes))
            )
        except UserError as error:
            if index == 0:
                raise
            failures.append((index, f"{wording.quoted(label)} could not be fitted. {error}"))
        else:
            scores = {metric.key: evaluation.score(metric) for metric in fits.metrics_of(w)}
            models.append(Scored(index, recipe, label, fits.leaks(w, recipe), evaluation, scores))
    return Comparison(tuple(models), tuple(text for _, text in failures))


def best_honest(w: Workspace, comparison: Comparison) -> Scored:
    """The best challenger that does not leak; the baseline if there is none."""
    metric = fits.metric_of(w)
    rivals = [model for model in comparison.models[1:] if not model.leaks] or comparison.models[:1]
    return max(
        rivals, key=lambda model: np.nan_to_num(fits.gain(metric, 0, model.scores[metric.key]), nan=-np.inf)
    )


def chosen(w: Workspace, progress: Progress) -> Scored:
    """The selected model. If it cannot be fitted, this raises the reason."""
    if 0 <= w.looking.model < len(w.recipes):
        fits.tested(w, w.recipes[w.looking.model], progress)
    return selected_in(w, compare(w, progress))


def selected_in(w: Workspace, comparison: Comparison) -> Scored:
    return next((m for m in comparison.models if m.index == w.looking.model), best_honest(w, comparison))


def differs(w: Workspace, one: Evaluation, other: Evaluation, rivals: int, progress: Progress) -> bool | None:
    """Is the gap between two models more than luck? None if the test rows cannot say."""
    metric = fits.metric_of(w)
    margin = intervals.margin(
        intervals.replicates(one, metric, progress) - intervals.replicates(other, metric, progress), rivals
    )
    gap = abs(one.score(metric) - other.score(metric))
    return None if math.isnan(margin) else bool(gap > margin + 1e-9 * abs(other.score(metric)))


def _verdict(w: Workspace, comparison: Comparison, model: Scored, gain: float, progress: Progress) -> str:
    """Text gets the credit only if the model also beats its own learner with no text."""
    metric, rivals = fits.metric_of(w), sum(not rival.leaks for rival in comparison.models[1:])
    real = differs(w, model.evaluation, comparison.models[0].evaluation, rivals, progress)
    if not real:
        return "These test rows cannot say if that is luck." if real is None else "That could be luck."
    if gain < 0:
        return "That loss is more than luck."
    if twin := fits.twin_of(w, model.recipe):
        alone = fits.tested(w, twin, progress)
        better = fits.gain(metric, alone.score(metric), model.scores[metric.key]) > 0
        if not (better and differs(w, model.evaluation, alone, rivals, progress)):
            return "But its learner does about as well with no text."
    return "That is more than luck."


def headline(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> str:
    metric, baseline = fits.metric_of(w), comparison.models[0]
    before, after = fits.score_pair(w, metric, baseline.scores[metric.key], model.scores[metric.key])
    what, name = fits.score_name(metric), wording.quoted(model.recipe.name)
    gain = fits.gain(metric, baseline.scores[metric.key], model.scores[metric.key])
    if math.isnan(gain):
        return f"{metric.title} cannot be worked out, because the test rows all have the same target."
    if model.leaks:
        return f"{name} seems to bring {what} to {after}, but it leaks: real use will not be that good."
    if baseline.leaks:
        return (
            f"For {name}, {what} is {after}. The first model leaks, so it is no fair baseline: move it down."
        )
    if model is baseline:
        return f"For {name}, {what} is {after}. Every other model must beat that."
    if before == after:
        return f"{name} leaves {what} at {after}: no gain over the baseline."
    verb = ("cuts" if gain > 0 else "raises") if metric.is_error else ("lifts" if gain > 0 else "lowers")
    return f"{name} {verb} {what} from {before} to {after}. {_verdict(w, comparison, model, gain, progress)}"


def scores_grid(w: Workspace, comparison: Comparison, selected: int | None = None) -> Grid:
    metrics = fits.metrics_of(w)

    def row(model: Scored) -> tuple[str, ...]:
        scores = [model.scores[metric.key] for metric in metrics]
        decimals = [
            None if m.is_error and not 0.1 <= s < 1000 else 3 for m, s in zip(metrics, scores, strict=True)
        ]
        columns = round(np.mean([fitted.columns for fitted in model.evaluation.models]))
        return (model.label, wording.whole(columns), *map(wording.number, scores, decimals))

    return Grid(
        "Scores on the test rows",
        (tr("model"), tr("columns"), *(metric.title for metric in metrics)),
        [row(model) for model in comparison.models],
        frozenset(range(1, 5)),
        wide=0,
        keys=[model.index for model in comparison.models],
        tones=["leak" if model.leaks else None for model in comparison.models],
        selected=selected,
        id="scores",
    )
