"""The models behind a workspace: their plans, their fits and tests, and the words for their names and scores.

There are three ways to a model's score or fit. `tested` uses the split that all models share. `validated` uses
cross-validation on the training rows, for choices that must not see a test row. `fitted` makes one model and no score.
"""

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
from cycleswap_gui.studies import leak_labels, tables
from cycleswap_gui.workspace import Recipe, Split, Workspace, others_of
from cycleswap_gui.workspace.models import without_text

SCORE_NAMES = {"rmse": "the error (RMSE)", "mae": "the average error (MAE)", "accuracy": "the accuracy"}
"""The metrics that a sentence does not just call by their titles."""

_folds = cached(folds_of)
_fit = cached(fit)


# Fits and tests


def plan_of(w: Workspace, recipe: Recipe) -> Plan:
    """Return the recipe together with the workspace's settings that its model depends on, and with no others.

    A plan is a key of the cache. So it has no name, and has the lexicon only if the model uses sentiment.
    Under F1, a model chooses its own threshold, unless the user has said whether to balance its classes.
    """
    is_for_classes = w.roles.task == "classes"
    reads_anything = recipe.learner != "mean" and (recipe.has_text or bool(others_of(w, recipe)))
    wants_threshold = is_for_classes and recipe.balanced is None and metric_of(w).key == "f1"
    return Plan(
        replace(recipe, name=""),
        w.scaling,
        Scoring.of(recipe.scorer, w.lexicon) if recipe.sentiment else Scoring(),
        "as it is" if is_for_classes else w.target_scale,
        w.never_negative,
        replace(w.split, folds=1),
        for_f1=wants_threshold and reads_anything,
    )


def twin_of(w: Workspace, recipe: Recipe) -> Recipe | None:
    """Return the same model with no text; None if it has no text anyway, or if the baseline is that model already."""
    if not recipe.has_text:
        return None
    baseline = w.recipes[0]
    twin = without_text(recipe, w.roles.task == "classes")
    baseline_twin = without_text(baseline, w.roles.task == "classes")
    if not w.roles.others:  # with no column at all, every learner makes the same constant guess
        twin = Recipe(log_target=twin.log_target)
        baseline_twin = Recipe(log_target=baseline_twin.log_target)
    if twin == baseline_twin and not baseline.has_text:
        return None
    return twin


def folds(w: Workspace, progress: Progress) -> list[Fold]:
    """Return the training rows and the test rows of each fold. One set of test rows is one fold."""
    problem = tables.problem_of(w, progress)
    return _folds(problem, problem.rows, w.split, progress)


def training_rows(w: Workspace, progress: Progress) -> Indices:
    """Return the rows that choices may be made on. With folds too, they are those of a split with one set of test rows."""
    return folds(replace(w, split=replace(w.split, folds=1)), progress)[0].train


@cached
def evaluated(problem: Problem, plan: Plan, rows: Indices, split: Split, progress: Progress) -> Evaluation:
    """Split these rows, and fit and test the plan on each fold."""
    return evaluate(problem, plan, _folds(problem, rows, split, progress), progress)


def tested(w: Workspace, recipe: Recipe, progress: Progress) -> Evaluation:
    """Fit and test the model on the split that all models share."""
    problem = tables.problem_of(w, progress)
    return evaluated(problem, plan_of(w, recipe), problem.rows, w.split, progress)


def is_tested(w: Workspace, recipe: Recipe, progress: Progress) -> bool:
    """Return whether the model's test is in the cache, so that `tested` would answer at once."""
    problem = tables.problem_of(w, progress)
    return cache.holds(evaluated, problem, plan_of(w, recipe), problem.rows, w.split)


def validated(w: Workspace, recipe: Recipe, progress: Progress, all_rows: bool = False) -> Evaluation:
    """Cross-validate the model on the training rows, where it never sees a test row, or on all rows.

    Its alpha is chosen once, on the training rows, and not again in each fold.
    """
    problem = tables.problem_of(w, progress)
    train = training_rows(w, progress)
    plan = settled(problem, plan_of(w, recipe), train, progress)
    rows = problem.rows if all_rows else train
    return evaluated(problem, plan, rows, inner_split(problem, rows, w.split), progress)


def fitted(w: Workspace, recipe: Recipe, progress: Progress, all_rows: bool = False) -> Model:
    """Fit one model, on the training rows or on all rows."""
    problem = tables.problem_of(w, progress)
    rows = problem.rows if all_rows else training_rows(w, progress)
    return _fit(problem, plan_of(w, recipe), rows, progress)


def final(w: Workspace, recipe: Recipe, progress: Progress) -> Model:
    """Return the model to read and to predict with: the tested one or, with folds, one more that is fitted on all rows."""
    if w.split.folds == 1:
        return tested(w, recipe, progress).models[0]
    return fitted(w, recipe, progress, all_rows=True)


# A model on screen


def label(w: Workspace, recipe: Recipe) -> str:
    """Return the model's name on screen, which says if it uses an edited lexicon, and if it leaks."""
    parts = [recipe.name or "Unnamed"]
    if recipe.sentiment and recipe.scorer == "vader" and w.lexicon.edits:
        parts.append("(edited lexicon)")
    if leak_labels.leaks(w, recipe):
        parts.append("(leaks)")
    return " ".join(parts)


def tone(w: Workspace, recipe: Recipe) -> Tone:
    """Return the tone of the model's bars and lines."""
    if leak_labels.leaks(w, recipe):
        return "leak"
    if recipe == w.recipes[0] and not recipe.has_text:
        return "baseline"
    return "honest"


def alpha_text(recipe: Recipe, evaluation: Evaluation) -> str:
    """Return the alpha that was chosen for a tuned model, or its range over the folds; "" for any other model."""
    if not is_tuned(recipe, bool(evaluation.problem.classes)):
        return ""
    used = [model.plan.recipe for model in evaluation.models]
    low = min(of_fold.alpha for of_fold in used)
    high = max(of_fold.alpha for of_fold in used)
    alpha = f"{low:,g}" if low == high else f"{low:,g} to {high:,g}"
    if all(of_fold.tuned for of_fold in used):  # a recipe stays `tuned` until its alpha has been chosen
        return f"alpha {alpha}, since the training rows are too few to choose it"
    return f"alpha {alpha}, chosen on the training rows"


# Scores


def metrics_of(w: Workspace) -> tuple[Metric, ...]:
    """Return the metrics that apply to the task."""
    return FOR_CLASSES if w.roles.task == "classes" else FOR_NUMBERS


def metric_of(w: Workspace) -> Metric:
    """Return the metric that the user chose if it applies to the task, or else the usual one."""
    by_key = {metric.key: metric for metric in metrics_of(w)}
    if w.metric in by_key:
        return by_key[w.metric]
    return by_key[tables.usual_measure(w, tables.problem_of(w, silent))]


def score_text(metric: Metric, value: float) -> str:
    """Return a score as a chart shows it: an error with about three digits, and any other with three decimals."""
    return wording.number(value, None if metric.is_error else 3)


def score_bar(metric: Metric, label: str, score: float, tone: Tone = "honest", **more: Any) -> Bar:
    """Return the bar of a score. `more` has further fields of `Bar`."""
    return Bar(label, score, score_text(metric, score), tone, **more)


def axis(w: Workspace, metric: Metric) -> str:
    """Return the title of an axis of scores, which says which way is better."""
    if metric.is_error:
        return f"{wording.with_unit(metric.title, w.roles.unit)}, lower is better"
    return f"{metric.title}, higher is better"


def score_name(metric: Metric) -> str:
    """Return what a sentence calls the metric."""
    return SCORE_NAMES.get(metric.key, metric.title)


def score_pair(w: Workspace, metric: Metric, first: float, second: float) -> tuple[str, str]:
    """Return two scores as a sentence says them: errors in the target's unit, and accuracy in percent."""
    if metric.is_error:
        return wording.change(first, second, w.roles.unit)
    if metric.key != "accuracy":
        return wording.number(first, 3), wording.number(second, 3)
    would_round_to_100 = any(0.995 <= score < 1 for score in (first, second))
    if would_round_to_100:
        return wording.amount(100 * first, "%", 1), wording.amount(100 * second, "%", 1)
    return wording.change(round(100 * first, 3), round(100 * second, 3), "%")


# The split in words


def choice_note(w: Workspace) -> str:
    """Return the note for a choice that was made on the training rows: whether it can make the score too good."""
    if w.split.folds > 1:
        return (
            "With folds, every row is also a test row. "
            "So each choice made here makes the score look a little too good."
        )
    return "The test rows are not used for this choice."


def _copies_text(w: Workspace, progress: Progress) -> str:
    """Return what keeping copies on one side does to this table; "" if it has none."""
    problem = tables.problem_of(w, progress)
    related = related_of(problem, progress)
    if not in_a_set(related.labels[problem.rows]).any():
        return ""
    if w.split.by == "time":
        return "Only copies of a later text can be earlier, since copies stay on one side."
    if related.by_person:
        return "Copies, and texts that share one person's rare words, stay on one side."
    return "Copies of a text stay on one side."


def split_text(w: Workspace, progress: Progress) -> str:
    """Return how the rows are split, in a few sentences."""
    all_folds = folds(w, progress)
    if len(all_folds) > 1:
        sentences = [f"Each model is tested on {len(all_folds)} folds, one at a time."]
    else:
        train = len(all_folds[0].train)
        test = len(all_folds[0].test)
        sentences = [f"Each model learns from {train:,} {tables.noun(w)} and is tested on {test:,} others."]

    for way in w.split.apart or [w.split.by]:
        if way == "group" and w.roles.group:
            group = tables.table_of(w, progress)[w.roles.group]
            sentences.append(f"Rows with the same “{group.title}” stay together.")
        elif way == "time":
            sentences.append("The test rows are later than the training rows.")
        elif way == "stratified" and w.roles.task == "classes":
            sentences.append("Each part has the same class shares.")
    if w.split.copies_together:
        sentences.append(_copies_text(w, progress))
    return " ".join(sentences).strip()
