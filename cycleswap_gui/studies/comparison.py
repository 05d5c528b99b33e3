"""Every recipe on the same split: the Models tab's chart, and the `compare` command."""

import math
from dataclasses import dataclass

import numpy as np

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

LARGE = 10_000
"""From so many training rows, any fit is slow enough to show the bars one by one."""
REFERENCES = {
    "baseline": "",
    "no text": " (the same model with no text)",
    "shuffled": " (with the texts shuffled)",
}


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
    waiting: range = range(0)
    """The recipes that are not fitted yet."""


def compare(w: Workspace, progress: Progress, stepwise: bool = False) -> Comparison:
    """With `stepwise`, it stops before a slow fit once it has something new to show."""
    large, news = sum(len(fold.train) for fold in fits.folds(w, progress)) > LARGE, False
    models, failures = list[Scored](), list[str]()
    for index, recipe in enumerate(w.recipes):
        name, known = wording.quoted(recipe.name or "Unnamed"), fits.is_tested(w, recipe, progress)
        if stepwise and news and not known and (large or is_tuned(recipe, w.roles.task == "classes")):
            return Comparison(tuple(models), tuple(failures), range(index, len(w.recipes)))
        try:
            evaluation = fits.tested(w, recipe, part(progress, f"Fitting {name}", index, len(w.recipes)))
        except UserError as error:
            if index == 0:
                raise
            failures.append(f"{name} could not be fitted. {error}")
        else:
            scores = {metric.key: evaluation.score(metric) for metric in fits.metrics_of(w)}
            scores |= dict.fromkeys(cautions.unscored(w, evaluation), math.nan)
            leaks = fits.leaks(w, recipe, progress)
            models.append(Scored(index, recipe, fits.label(w, recipe), leaks, evaluation, scores))
            news |= not known
    return Comparison(tuple(models), tuple(failures))


def foremost(w: Workspace, comparison: Comparison) -> Scored:
    """The model to look at first: the best challenger, and one that leaks only if they all do."""
    metric = fits.metric_of(w)
    rivals = comparison.models[1:] or comparison.models
    return max(rivals, key=lambda model: (not model.leaks, metric.merit(model.scores[metric.key])))


def top_scorer(w: Workspace, comparison: Comparison) -> Scored:
    """The challenger with the best score, marked or not. A model of the archived text leaks on purpose, so it comes last."""
    metric = fits.metric_of(w)
    rivals = comparison.models[1:] or comparison.models
    return max(rivals, key=lambda model: (not model.recipe.archived, metric.merit(model.scores[metric.key])))


def best_honest(w: Workspace, comparison: Comparison) -> Scored:
    """The best challenger that does not leak; the baseline if there is none."""
    model = foremost(w, comparison)
    return comparison.models[0] if model.leaks else model


def chosen(w: Workspace, progress: Progress) -> Scored:
    """The selected model. If it cannot be fitted, this raises the reason."""
    if 0 <= w.looking.model < len(w.recipes):
        fits.tested(w, w.recipes[w.looking.model], progress)
    return selected_in(w, compare(w, progress))


def selected_in(w: Workspace, comparison: Comparison) -> Scored:
    return next((m for m in comparison.models if m.index == w.looking.model), foremost(w, comparison))


def judgement(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> Judgement:
    """Text gets the credit only for what it adds to the same set-up without text."""
    metric, baseline = fits.metric_of(w), comparison.models[0]
    if math.isnan(model.scores[metric.key]) or metric.key in cautions.withheld(model.evaluation):
        return Judgement("unclear", "baseline", baseline.scores[metric.key], False)
    references = {} if baseline.leaks and model.recipe.has_text else {"baseline": baseline.evaluation}
    if twin := fits.twin_of(w, model.recipe):
        references["no text"] = fits.tested(w, twin, progress)
    rivals = sum(not rival.leaks for rival in comparison.models[1:])
    return judge(model.evaluation, references or {"baseline": baseline.evaluation}, metric, rivals, progress)


def doubts_about(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> list[Doubt]:
    """What puts the headline about this model in doubt. Unless it is selected, a doubt about the top score comes first."""
    if model.index != w.looking.model and (
        found := doubts.about(w, top_scorer(w, comparison).recipe, progress)
    ):
        return found
    return doubts.about(w, model.recipe, progress)


def verdict_text(found: Judgement) -> str:
    unclear = "That could be luck." if found.has_interval else "These test rows cannot say if that is luck."
    return {"better": "That is more than luck.", "worse": "That loss is more than luck."}.get(
        found.verdict, unclear
    )


def result(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> Claim:
    """What the model's score shows."""
    metric, baseline = fits.metric_of(w), comparison.models[0]
    score, what, name = model.scores[metric.key], fits.score_name(metric), wording.quoted(model.recipe.name)
    after = fits.score_pair(w, metric, baseline.scores[metric.key], score)[1]
    if math.isnan(score):
        return Claim(f"{metric.title} cannot be calculated on these test rows.", False)
    if doubted := doubts_about(w, comparison, model, progress):
        return Claim(doubted[0].sentence, False)
    if doubts.has_no_remedy(w, model.recipe):
        return Claim(f"For {name}, {what} is {after} in the test. {doubts.CANNOT_TRUST}", False)
    if model.leaks:
        return Claim(
            f"For {name}, {what} is {after} in the test. But this model leaks, so it may be worse in real use.",
            False,
        )
    if baseline.leaks:
        return Claim(
            f"For {name}, {what} is {after}. The first model leaks, so it is not a fair baseline. Move it down the list.",
            False,
        )
    if model is baseline:
        return Claim(f"For {name}, {what} is {after}. Every other model must do better than that.", False)
    found = judgement(w, comparison, model, progress)
    (before, after), against = fits.score_pair(w, metric, found.reference, score), REFERENCES[found.against]
    if before == after:
        return Claim(
            f"For {name}, {what} stays at {after}. "
            f"That is no better than the {'score' + against if against else 'baseline'}.",
            False,
        )
    gains = metric.gain(found.reference, score) > 0
    verb = "reduces" if gains == metric.is_error else "increases"
    change = f"{name} {verb} {what} from {before}{against} to {after}."
    if leak_labels.candidates(w, progress) is None:  # a leak may still be found
        return Claim(change, False)
    return Claim(f"{change} {verdict_text(found)}", found.verdict == "better")


def headline(w: Workspace, comparison: Comparison, model: Scored, progress: Progress) -> Claim:
    caution = cautions.caution_for(w, model.evaluation)
    if caution and caution.leads and not model.leaks and not doubts_about(w, comparison, model, progress):
        return Claim(caution.text, False)
    return result(w, comparison, model, progress)


def warnings(w: Workspace, comparison: Comparison, model: Scored) -> list[str]:
    """What the scores must be read with."""
    caution, metric = cautions.caution_for(w, model.evaluation), fits.metric_of(w)
    bare = [
        wording.quoted(each.label)
        for each in comparison.models
        if math.isfinite(each.scores[metric.key]) and not intervals.holds_its_rate(each.evaluation, metric)
    ]
    whose = "" if len(bare) == len(comparison.models) else f" for {wording.joined(bare, 3)}"
    no_interval = f"There is no 95% interval{whose}, because a few rows decide {fits.score_name(metric)}."
    leaks = leak_labels.warnings(w, [each.recipe for each in comparison.models])
    found = [*leaks, caution.text if caution else "", no_interval if bare else ""]
    if any(each.recipe.sentiment and "vader" in each.recipe.scorer for each in comparison.models):
        found.append(one_text.vader_warning(w, silent))
    return [each for each in found if each]


def scores_grid(w: Workspace, comparison: Comparison, selected: int | None = None) -> Grid:
    metrics = fits.metrics_of(w)

    def digits(metric: Metric, score: float) -> int | None:
        """Beside errors in the thousands, those in the hundreds have no decimals either."""
        large = any(model.scores[metric.key] >= 1000 for model in comparison.models)
        if metric.is_error and large and score >= 100:
            return 0
        return None if metric.is_error and not score >= 0.1 else 3

    def row(model: Scored) -> tuple[str, ...]:
        scores = [model.scores[metric.key] for metric in metrics]
        columns = round(np.mean([fitted.columns for fitted in model.evaluation.models]))
        return (
            model.label,
            wording.whole(columns),
            *map(wording.number, scores, map(digits, metrics, scores)),
        )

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
