"""The fitted models behind a workspace."""

from typing import Any

from msgspec.structs import replace

from cycleswap_gui import cache
from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Plan
from cycleswap_gui.engine.models.fitting import Evaluation, Model, evaluate, fit
from cycleswap_gui.engine.models.metrics import FOR_CLASSES, FOR_NUMBERS, Metric
from cycleswap_gui.engine.models.splits import Fold, folds_of, inner_split, related_of
from cycleswap_gui.engine.models.validation import is_tuned, settled
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.related_rows import in_a_set
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.panel import Bar, Tone, wording
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.leak_labels import leaks as leaks
from cycleswap_gui.studies.tables import usual_measure
from cycleswap_gui.workspace import Recipe, Split, Workspace, others_of
from cycleswap_gui.workspace.models import without_text


def plan_of(w: Workspace, recipe: Recipe) -> Plan:
    """The recipe with all the settings of the workspace that its model depends on."""
    scoring = Scoring.of(recipe.scorer, w.lexicon) if recipe.sentiment else Scoring()
    scale = w.target_scale if w.roles.task == "number" else "as it is"
    moves = recipe.balanced is None and w.roles.task == "classes" and metric_of(w).key == "f1"
    reads_anything = recipe.learner != "mean" and (recipe.has_text or bool(others_of(w, recipe)))
    inner = replace(w.split, folds=1)
    unnamed = replace(recipe, name="")
    return Plan(unnamed, w.scaling, scoring, scale, w.never_negative, inner, for_f1=moves and reads_anything)


def label(w: Workspace, recipe: Recipe) -> str:
    edited = recipe.sentiment and recipe.scorer == "vader" and w.lexicon.edits
    return (
        (recipe.name or "Unnamed")
        + (" (edited lexicon)" if edited else "")
        + (" (leaks)" if leaks(w, recipe) else "")
    )


def tone(w: Workspace, recipe: Recipe) -> Tone:
    return (
        "leak" if leaks(w, recipe) else "honest" if recipe.has_text or recipe != w.recipes[0] else "baseline"
    )


def twin_of(w: Workspace, recipe: Recipe) -> Recipe | None:
    """The recipe with no text, if that is another model than the baseline."""
    mine, theirs = (without_text(each, w.roles.task == "classes") for each in (recipe, w.recipes[0]))
    if not w.roles.others:  # every learner then guesses the same
        mine, theirs = (Recipe(log_target=each.log_target) for each in (mine, theirs))
    return mine if recipe.has_text and (mine != theirs or w.recipes[0].has_text) else None


def choice_note(w: Workspace) -> str:
    """Under a choice that was made on the training rows."""
    if w.split.folds > 1:
        return (
            "With folds, every row is also a test row. "
            "So each choice made here makes the score look a little too good."
        )
    return "The test rows are not used for this choice."


def metrics_of(w: Workspace) -> tuple[Metric, ...]:
    return FOR_CLASSES if w.roles.task == "classes" else FOR_NUMBERS


def metric_of(w: Workspace) -> Metric:
    metrics = {metric.key: metric for metric in metrics_of(w)}
    return metrics.get(w.metric) or metrics[usual_measure(w, tables.problem_of(w, silent))]


def score_bar(metric: Metric, label: str, score: float, tone: Tone = "honest", **more: Any) -> Bar:
    return Bar(label, score, score_text(metric, score), tone, **more)


def axis(w: Workspace, metric: Metric) -> str:
    unit = w.roles.unit if metric.is_error else ""
    return f"{wording.with_unit(metric.title, unit)}, {'lower' if metric.is_error else 'higher'} is better"


def score_text(metric: Metric, value: float) -> str:
    return wording.number(value, None if metric.is_error else 3)


def score_name(metric: Metric) -> str:
    return {"rmse": "the error (RMSE)", "mae": "the average error (MAE)", "accuracy": "the accuracy"}.get(
        metric.key, metric.title
    )


def score_pair(w: Workspace, metric: Metric, first: float, second: float) -> tuple[str, str]:
    """Two scores as they are said in a sentence."""
    if metric.is_error:
        return wording.change(first, second, w.roles.unit)
    if metric.key == "accuracy":
        is_nearly_all = any(
            0.995 <= score < 1 for score in (first, second)
        )  # that must not be rounded to 100%
        if is_nearly_all:
            return wording.amount(100 * first, "%", 1), wording.amount(100 * second, "%", 1)
        return wording.change(round(100 * first, 3), round(100 * second, 3), "%")
    return wording.number(first, 3), wording.number(second, 3)


_folds, _fit = cached(folds_of), cached(fit)


@cached
def evaluated(problem: Problem, plan: Plan, rows: Indices, split: Split, progress: Progress) -> Evaluation:
    return evaluate(problem, plan, _folds(problem, rows, split, progress), progress)


def folds(w: Workspace, progress: Progress) -> list[Fold]:
    problem = tables.problem_of(w, progress)
    return _folds(problem, problem.rows, w.split, progress)


def training_rows(w: Workspace, progress: Progress) -> Indices:
    """The rows that choices may be made on: all but the held-out share."""
    return folds(replace(w, split=replace(w.split, folds=1)), progress)[0].train


def tested(w: Workspace, recipe: Recipe, progress: Progress) -> Evaluation:
    """The recipe on the split that all models share."""
    problem = tables.problem_of(w, progress)
    return evaluated(problem, plan_of(w, recipe), problem.rows, w.split, progress)


def is_tested(w: Workspace, recipe: Recipe, progress: Progress) -> bool:
    problem = tables.problem_of(w, progress)
    return cache.holds(evaluated, problem, plan_of(w, recipe), problem.rows, w.split)


def alpha_text(recipe: Recipe, evaluation: Evaluation) -> str:
    """The alpha that was chosen for a tuned model; "" for any other."""
    if not is_tuned(recipe, bool(evaluation.problem.classes)):
        return ""
    used = [model.plan.recipe for model in evaluation.models]
    low, high = (f"{pick(each.alpha for each in used):,g}" for pick in (min, max))
    how = (
        "since the training rows are too few to choose it"
        if all(each.tuned for each in used)
        else "chosen on the training rows"
    )
    return f"alpha {low if low == high else f'{low} to {high}'}, {how}"


def validated(w: Workspace, recipe: Recipe, progress: Progress, all_rows: bool = False) -> Evaluation:
    """The recipe cross-validated on the training rows, where it never sees a test row, or on all rows.

    Its alpha is chosen once, on the training rows, and not again in each fold.
    """
    problem, plan, train = tables.problem_of(w, progress), plan_of(w, recipe), training_rows(w, progress)
    rows, plan = problem.rows if all_rows else train, settled(problem, plan, train, progress)
    return evaluated(problem, plan, rows, inner_split(problem, rows, w.split), progress)


def fitted(w: Workspace, recipe: Recipe, progress: Progress, all_rows: bool = False) -> Model:
    """One model, fitted on the training rows or on all rows."""
    problem, plan = tables.problem_of(w, progress), plan_of(w, recipe)
    rows = problem.rows if all_rows else training_rows(w, progress)
    return _fit(problem, plan, rows, progress)


def final(w: Workspace, recipe: Recipe, progress: Progress) -> Model:
    """The model to read and to predict with: the tested one or, with folds, one fitted on all rows."""
    return tested(w, recipe, progress).models[0] if w.split.folds == 1 else fitted(w, recipe, progress, True)


def _together_text(w: Workspace, progress: Progress) -> str:
    problem = tables.problem_of(w, progress)
    related = related_of(problem, progress)
    if not in_a_set(related.labels[problem.rows]).any():
        return ""
    if w.split.by == "time":
        return " Only copies of a later text can be earlier, since copies stay on one side."
    if related.by_person:
        return " Copies, and texts that share one person's rare words, stay on one side."
    return " Copies of a text stay on one side."


def split_text(w: Workspace, progress: Progress) -> str:
    """How the rows are split, in a few sentences."""
    parts, noun = folds(w, progress), tables.noun(w)
    table = tables.table_of(w, progress)
    ways = {
        "group": f" Rows with the same “{table[w.roles.group].title}” stay together."
        if w.roles.group
        else "",
        "time": " The test rows are later than the training rows.",
        "stratified": " Each part has the same class shares." if w.roles.task == "classes" else "",
    }
    how = "".join(ways.get(each, "") for each in w.split.apart or [w.split.by])
    if w.split.copies_together:
        how += _together_text(w, progress)
    if len(parts) > 1:
        return f"Each model is tested on {len(parts)} folds, one at a time.{how}"
    return f"Each model learns from {len(parts[0].train):,} {noun} and is tested on {len(parts[0].test):,} others.{how}"
