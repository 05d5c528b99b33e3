"""A recipe as a scikit-learn pipeline. Columns come in the engine's order, which trees notice."""

from collections.abc import Callable
from textwrap import indent

from scipy import sparse

from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import INDENT, Code, assigned, call, chain, written
from cycleswap_gui.engine.features.kinds import kinds_of
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.learners import DENSE_FOR_TREES, estimator_of
from cycleswap_gui.engine.models.target import scale_kind
from cycleswap_gui.engine.models.validation import is_tuned
from cycleswap_gui.workspace import USUAL_DEPTH, Recipe, learner_of, replace_at
from cycleswap_gui.workspace.models import spares_others

MOST_DENSE_CELLS = 50_000_000
"""Bounds the rows times the columns that least squares gets as an ordinary array. That is 400 MB."""

PerFold = dict[str, list[object]]
"""For each setting that the app chose from the training rows: its value in each fold."""


def model_lines(code: NotebookCode, evaluation: Evaluation, use: Callable[..., object]) -> list[str]:
    """The lines of source that make the model of `evaluation`, and then use it.

    `use` gets the source of the model, and returns the source of the last statement. If the app chose settings
    from the training rows, the lines define `build(settings)`, and `use` gets a call of that for each fold.
    """
    classes = bool(code.problem.classes)
    has_columns = any(model.columns for model in evaluation.models)
    recipe = code.recipe if has_columns else replace_at(code.recipe, "learner", "mean")
    per_fold = _chosen_in_folds(code, recipe, evaluation)

    lines: list[str] = []
    model: object = _estimator(recipe, classes)
    if learner_of(recipe, classes) != "mean":
        lines, model = _after_features(code, recipe, evaluation, model)
    if "weights" in per_fold:
        model = call("MovedDecision", model, Code("weights"))
    if "factor" in per_fold:
        model = call("ScaledTarget", model, "log", code.plan.never_negative, Code("factor"))
    elif not classes and (scale_kind(code.plan) != "as it is" or code.plan.never_negative):
        model = call("ScaledTarget", model, scale_kind(code.plan), code.plan.never_negative)

    if not per_fold:
        return [*lines, assigned("model", model), written(use(Code("model")))]
    builds = [
        call("build", **{name: values[fold] for name, values in per_fold.items()})
        for fold in range(len(evaluation.models))
    ]
    body = indent("\n".join([*lines, written(model, "return ")]), INDENT)
    return [
        f"def build({', '.join(per_fold)}):\n{body}\n\n",
        "# CycleSwap chose these by cross-validation on the training rows.",
        written(use(*builds)),
    ]


def _chosen_in_folds(code: NotebookCode, recipe: Recipe, evaluation: Evaluation) -> PerFold:
    """What the app chose by cross-validation, which the notebook states and does not choose again.

    That is "alpha", the classes' "weights" that give the best F1, and the "factor" that converts a log back.
    """
    classes = code.problem.classes
    plans = [model.plan for model in evaluation.models]
    chosen: PerFold = {}
    if is_tuned(recipe, bool(classes)):
        chosen["alpha"] = [plan.recipe.alpha for plan in plans]
    if classes and code.plan.for_f1:
        equal = [1] * len(classes)
        chosen["weights"] = [list(plan.class_weights or equal) for plan in plans]
    if not classes and scale_kind(code.plan) == "log":
        chosen["factor"] = [round(plan.factor or 1, 8) for plan in plans]
    return chosen


def _estimator(recipe: Recipe, classes: bool) -> object:
    """The source of the learner alone. A tuned alpha is the variable `alpha`."""
    learner = learner_of(recipe, classes)
    name, options = estimator_of(recipe, classes)
    if classes and recipe.balanced:
        if learner == "boosting":  # scikit-learn's has no class_weight
            name = "BalancedBoosting"
        elif learner != "mean":
            options["class_weight"] = "balanced"
    if learner == "logistic":  # this function takes alpha, in every version of scikit-learn
        name = "logistic_regression"
        options = {"alpha": recipe.alpha, **options}
        options.pop("C", None)
    if is_tuned(recipe, classes):
        options["alpha"] = Code("alpha")
    return call(name, **options)


def _after_features(
    code: NotebookCode, recipe: Recipe, evaluation: Evaluation, estimator: object
) -> tuple[list[str], object]:
    """The lines that define `features`, and the source of a pipeline from those features to the estimator."""
    classes = bool(code.problem.classes)
    for kind, column in kinds_of(code.problem, recipe):
        kind.notebook(code, column)
    sparse_threshold, last_steps = _matrix_form(code, recipe, evaluation, estimator)
    features = call("make_column_transformer", *code.others, *code.steps, sparse_threshold=sparse_threshold)
    lines = [assigned("features", features)]
    if code.others and code.steps and spares_others(recipe, classes):
        alpha = Code("alpha") if is_tuned(recipe, classes) else recipe.alpha
        lines.append(written(call("spare", Code("features"), len(code.others), alpha)))
    return lines, chain(Code("features"), *last_steps)


def _matrix_form(
    code: NotebookCode, recipe: Recipe, evaluation: Evaluation, estimator: object
) -> tuple[int | None, list[object]]:
    """Choose between a sparse matrix and an ordinary array, since trees and least squares can differ on the two.

    Returns the column transformer's `sparse_threshold` (0 is always an array, 1 keeps a sparse matrix, and None
    leaves it to scikit-learn), and the steps that follow it, ending with the estimator.
    """
    problem = code.problem
    learner = learner_of(recipe, bool(problem.classes))
    widths = [model.columns for model in evaluation.models]
    all_narrow = max(widths) <= DENSE_FOR_TREES
    one_row = design(evaluation.models[0].blocks, problem.inputs, problem.rows[:1], code.progress)
    is_sparse = sparse.issparse(one_row)

    if learner in USUAL_DEPTH:  # a kind of tree
        if all_narrow:
            return 0, [estimator]
        if is_sparse and min(widths) <= DENSE_FOR_TREES:  # narrow in some folds only
            return 1, [call("FunctionTransformer", Code("dense_if_narrow")), estimator]
        return 1, [estimator]
    if learner == "least squares" and max(widths) * len(problem.rows) <= MOST_DENSE_CELLS:
        if is_sparse:
            return 0, [call("LeastSquares")]
        if not all_narrow:
            return 0, [estimator]
    return None, [estimator]
