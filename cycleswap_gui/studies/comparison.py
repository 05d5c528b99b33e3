"""Every model on the same split, and the sentences about their scores: for Compare, the report and `compare`."""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from cycleswap_gui import screen_hints
from cycleswap_gui.engine.models import intervals
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.judgement import Judgement, judge
from cycleswap_gui.engine.models.metrics import Metric
from cycleswap_gui.engine.models.validation import is_tuned
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Claim, Grid, tr, wording
from cycleswap_gui.progress import Progress, part, silent
from cycleswap_gui.studies import cautions, fits, leak_labels, one_text
from cycleswap_gui.studies.detection import doubts
from cycleswap_gui.studies.detection.doubts import Doubt
from cycleswap_gui.workspace import Recipe, Workspace

MOST_ROWS_OF_A_QUICK_FIT = 10_000
"""With more training rows, over all folds, any fit is slow enough to show the bars one by one."""


@dataclass(frozen=True, eq=False)
class Scored:
    """One model of the comparison, after its test."""

    index: int
    """Its place in `w.recipes`."""
    recipe: Recipe
    label: str
    """Its name on screen, with the leak label if it has one."""
    leaks: bool
    evaluation: Evaluation
    scores: dict[str, float]
    """By the metric's key. NaN where the test rows are too few."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """The tested models. The first is the baseline, and the others are its challengers."""

    models: tuple[Scored, ...]
    failures: tuple[str, ...]
    """A sentence for each model that cannot be fitted."""
    waiting: range = range(0)
    """The places of the models that an early stage has left out."""


def _tested(w: Workspace, index: int, progress: Progress) -> Evaluation:
    """Test the model at this place, with progress that names it."""
    recipe = w.recipes[index]
    doing = f"Fitting {wording.quoted(recipe.name or 'Unnamed')}"
    return fits.tested(w, recipe, part(progress, doing, index, len(w.recipes)))


def compare(w: Workspace, progress: Progress, count: int | None = None) -> Comparison:
    """Test the models, or only the first `count` of them.

    A challenger that cannot be fitted does not stop the others. If the baseline cannot, this raises the reason.
    """
    recipes = w.recipes[:count]
    models: list[Scored] = []
    failures: list[str] = []
    for index, recipe in enumerate(recipes):
        try:
            evaluation = _tested(w, index, progress)
        except UserError as error:
            if index == 0:
                raise
            failures.append(f"{wording.quoted(recipe.name or 'Unnamed')} could not be fitted. {error}")
            continue
        scores = {metric.key: evaluation.score(metric) for metric in fits.metrics_of(w)}
        scores |= dict.fromkeys(cautions.unscored(w, evaluation), math.nan)
        leaks = leak_labels.leaks(w, recipe, progress)
        models.append(Scored(index, recipe, fits.label(w, recipe), leaks, evaluation, scores))
    return Comparison(tuple(models), tuple(failures), range(len(recipes), len(w.recipes)))


def models_to_show(w: Workspace, progress: Progress) -> int | None:
    """Fit models until there is a new one to show and the next fit is slow. Return how many are ready then.

    None means all of them. A fit is slow if it is not cached, and either chooses its alpha or has many rows.
    """
    training_rows = sum(len(fold.train) for fold in fits.folds(w, progress))
    has_new_model = False
    for index, recipe in enumerate(w.recipes):
        if fits.is_tested(w, recipe, progress):
            continue
        is_slow = training_rows > MOST_ROWS_OF_A_QUICK_FIT or is_tuned(recipe, w.roles.task == "classes")
        if has_new_model and is_slow:
            return index
        with suppress(UserError):  # `compare` reports it
            _tested(w, index, progress)
            has_new_model = True
    return None


def _best_challenger(w: Workspace, comparison: Comparison, last_choices: list[Scored]) -> Scored:
    """Return the challenger with the best score, and one of `last_choices` only if there is no other."""
    metric = fits.metric_of(w)
    challengers = comparison.models[1:] or comparison.models
    preferred = [model for model in challengers if model not in last_choices]
    return max(preferred or challengers, key=lambda model: metric.merit(model.scores[metric.key]))


def foremost(w: Workspace, comparison: Comparison) -> Scored:
    """Return the model to look at first: the best challenger, and one that leaks only if they all do."""
    return _best_challenger(w, comparison, [model for model in comparison.models if model.leaks])


def top_scorer(w: Workspace, comparison: Comparison) -> Scored:
    """Return the best challenger, even if it leaks. A model of the archived text leaks on purpose, so it comes last."""
    return _best_challenger(w, comparison, [model for model in comparison.models if model.recipe.archived])


def best_honest(w: Workspace, comparison: Comparison) -> Scored:
    """Return the best challenger that does not leak; the baseline if there is none."""
    model = foremost(w, comparison)
    return comparison.models[0] if model.leaks else model


def chosen(w: Workspace, progress: Progress) -> Scored:
    """Return the selected model, or else the foremost. If the selected one cannot be fitted, raise the reason."""
    if 0 <= w.looking.model < len(w.recipes):
        fits.tested(w, w.recipes[w.looking.model], progress)
    return selected_in(w, compare(w, progress))


def selected_in(w: Workspace, comparison: Comparison) -> Scored:
    """Return the selected model if it is in the comparison, or else the foremost."""
    for model in comparison.models:
        if model.index == w.looking.model:
            return model
    return foremost(w, comparison)


def judgement(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> Judgement:
    """Judge whether the model is better than the baseline by more than luck.

    It must also be better than the same model with no text, so that the text gets credit only for what it adds.
    The best of several challengers is often a lucky one, so the test is stricter by their number (Bonferroni).
    """
    metric = fits.metric_of(w)
    baseline = comparison.models[0]
    if math.isnan(model.scores[metric.key]) or metric.key in cautions.withheld(model.evaluation):
        return Judgement("unclear", "baseline", baseline.scores[metric.key], False)

    references = {"baseline": baseline.evaluation}
    if without_text := fits.twin_of(w, model.recipe):
        references["no text"] = fits.tested(w, without_text, progress)
        if baseline.leaks:  # it is no fair reference, and there is another
            del references["baseline"]
    honest_challengers = sum(not challenger.leaks for challenger in comparison.models[1:])
    return judge(model.evaluation, references, metric, honest_challengers, progress)


def doubts_about(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> list[Doubt]:
    """Return what puts the headline about this model in doubt.

    Unless the student selected the model, the doubts about the best score of all come first.
    """
    if model.index != w.looking.model:
        about_top_score = doubts.about(w, top_scorer(w, comparison).recipe, progress)
        if about_top_score:
            return about_top_score
    return doubts.about(w, model.recipe, progress)


def verdict_text(found: Judgement) -> str:
    """Return the sentence that says whether a difference is more than luck."""
    if found.verdict == "better":
        return "That is more than luck."
    if found.verdict == "worse":
        return "That loss is more than luck."
    if found.has_interval:
        return "That could be luck."
    return "These test rows cannot say if that is luck."


def _why_no_comparison(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> str:
    """Return the sentence for a model that cannot fairly be compared with the baseline; "" if it can."""
    metric = fits.metric_of(w)
    baseline = comparison.models[0]
    if math.isnan(model.scores[metric.key]):
        return f"{metric.title} cannot be calculated on these test rows."
    if open_doubts := doubts_about(w, comparison, model, progress):
        return open_doubts[0].sentence

    name = wording.quoted(model.recipe.name)
    measure = fits.score_name(metric)
    _, score = fits.score_pair(w, metric, baseline.scores[metric.key], model.scores[metric.key])
    if doubts.has_no_remedy(w, model.recipe):
        return f"For {name}, {measure} is {score} in the test. {doubts.CANNOT_TRUST}"
    if model.leaks:
        return f"For {name}, {measure} is {score} in the test. But this model leaks, so it may be worse in real use."
    if baseline.leaks:
        return (
            f"For {name}, {measure} is {score}. "
            f"The first model leaks, so it is not a fair baseline. {screen_hints.MOVE_THE_BASELINE}"
        )
    if model is baseline:
        return f"For {name}, {measure} is {score}. Every other model must do better than that."
    return ""


def _verdict_against_shuffled_texts(found: Judgement, beats_baseline: bool) -> str:
    """Return the verdict where the shuffled texts decided it, but the sentence quotes the baseline's bar."""
    if found.verdict == "better" or not found.has_interval:
        return verdict_text(found)
    if beats_baseline:
        return "But it is not clearly better than with the texts shuffled. That could be luck."
    return "The test rows do not show that the text helps."


def result(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> Claim:
    """Return what the model's score shows: how it differs from its reference, and whether that is more than luck.

    The reference is the baseline, or the same model with no text if that is clearly stronger. The score with the
    texts shuffled can decide the verdict, but it is never quoted, because no chart shows it.
    """
    if sentence := _why_no_comparison(w, comparison, model, progress):
        return Claim(sentence, False)

    metric = fits.metric_of(w)
    found = judgement(w, comparison, model, progress)
    score = model.scores[metric.key]
    reference = comparison.models[0].scores[metric.key] if found.against == "shuffled" else found.reference
    before, after = fits.score_pair(w, metric, reference, score)
    name = wording.quoted(model.recipe.name)
    measure = fits.score_name(metric)
    if before == after:
        rival = "the score (the same model with no text)" if found.against == "no text" else "the baseline"
        return Claim(f"For {name}, {measure} stays at {after}. That is no better than {rival}.", False)

    verb = "reduces" if score < reference else "increases"
    if found.against == "no text":
        change = f"{name} {verb} {measure} from {before} (the same model with no text) to {after}."
    else:
        change = f"{name} {verb} {measure} from {before} to {after}."
    if leak_labels.candidates(w, progress) is None:  # a leak may still be found, so there is no verdict yet
        return Claim(change, False)
    if found.against == "shuffled":
        verdict = _verdict_against_shuffled_texts(found, beats_baseline=metric.gain(reference, score) > 0)
    else:
        verdict = verdict_text(found)
    return Claim(f"{change} {verdict}", found.verdict == "better")


def headline(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> Claim:
    """Return the first thing to say about the model: a leak or a doubt, then a serious caution, then its result."""
    caution = cautions.caution_for(w, model.evaluation)
    if caution and caution.leads and not model.leaks and not doubts_about(w, comparison, model, progress):
        return Claim(caution.text, False)
    return result(w, comparison, model, progress)


def missing_intervals(w: Workspace, comparison: Comparison, model: Scored) -> str:
    """Return why some scores have no interval; "" if all have one.

    The verdict rests on another interval, that of the paired difference. So "more than luck" gets an explanation.
    """
    metric = fits.metric_of(w)
    names = [
        wording.quoted(other.label)
        for other in comparison.models
        if math.isfinite(other.scores[metric.key])
        and not intervals.has_reliable_interval(other.evaluation, metric)
    ]
    if not names:
        return ""
    measure = fits.score_name(metric)
    if len(names) == len(comparison.models):
        sentence = f"A few test rows decide {measure}, so a single score has no 95% interval."
    else:
        sentence = f"For {wording.joined(names, 3)}, a few test rows decide {measure}, so the score has no 95% interval."
    if result(w, comparison, model, silent).effect:
        return f"{sentence} The gain is still clear, because the models are compared on the same rows."
    return sentence


def warnings(w: Workspace, comparison: Comparison, model: Scored) -> list[str]:
    """Return what a reader of the scores must know: leaks, a caution, missing intervals, or the wrong language."""
    recipes = [other.recipe for other in comparison.models]
    sentences = leak_labels.warnings(w, recipes)
    if caution := cautions.caution_for(w, model.evaluation):
        sentences.append(caution.text)
    sentences.append(missing_intervals(w, comparison, model))
    if any(recipe.sentiment and "vader" in recipe.scorer for recipe in recipes):
        sentences.append(one_text.vader_warning(w, silent))
    return [sentence for sentence in sentences if sentence]


def _score_cell(comparison: Comparison, model: Scored, metric: Metric) -> wording.Cell:
    """Return a score for the table, with about as many decimals as the others in its column."""
    score = model.scores[metric.key]
    if not metric.is_error:
        return wording.number(score, 3)
    has_thousands = any(other.scores[metric.key] >= 1000 for other in comparison.models)
    if has_thousands and score >= 100:
        return wording.number(score, 0)
    if score >= 0.1:
        return wording.number(score, 3)
    return wording.number(score)


def scores_grid(w: Workspace, comparison: Comparison, selected: int | None = None) -> Grid:
    """Return the table with each model's number of columns, as a mean over the folds, and all its scores."""
    metrics = fits.metrics_of(w)
    rows = []
    for model in comparison.models:
        columns = round(np.mean([fitted.columns for fitted in model.evaluation.models]))
        scores = [_score_cell(comparison, model, metric) for metric in metrics]
        rows.append((model.label, wording.whole(columns), *scores))
    return Grid(
        "Scores on the test rows",
        (tr("model"), tr("columns"), *(metric.title for metric in metrics)),
        rows,
        numeric=frozenset(range(1, 5)),
        wide=0,
        keys=[model.index for model in comparison.models],
        tones=["leak" if model.leaks else None for model in comparison.models],
        selected=selected,
        id="scores",
    )
