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
from cycleswap_gui.workspace import USUAL_DEPTH, learner_of, replace_at
from cycleswap_gui.workspace.models import spares_others

MOST_DENSE_CELLS = 50_000_000


def model_lines(code: NotebookCode, evaluation: Evaluation, use: Callable[..., object]) -> list[str]:
    """Lines that make the model, or one for each fold, and give it to `use`."""
    problem, classes, lines = code.problem, bool(code.problem.classes), []
    widths = [model.columns for model in evaluation.models]
    recipe = code.recipe if max(widths) else replace_at(code.recipe, "learner", "mean")
    learner, (name, options) = learner_of(recipe, classes), estimator_of(recipe, classes)
    if classes and recipe.balanced and learner == "boosting":
        name = "BalancedBoosting"
    elif classes and recipe.balanced and learner != "mean":
        options["class_weight"] = "balanced"
    if learner == "logistic":
        name, options = "logistic_regression", {"alpha": recipe.alpha} | options | {"C": None}
    plans = [each.plan for each in evaluation.models]
    chosen: dict[str, list[object]] = {}
    if is_tuned(recipe, classes):
        chosen["alpha"] = [plan.recipe.alpha for plan in plans]
        options["alpha"] = Code("alpha")
    model: object = call(name, **options)
    if learner != "mean":
        for kind, column in kinds_of(problem, recipe):
            kind.notebook(code, column)
        narrow, between = [width <= DENSE_FOR_TREES for width in widths], []
        is_sparse = sparse.issparse(
            design(evaluation.models[0].blocks, problem.inputs, problem.rows[:1], code.progress)
        )
        if learner in USUAL_DEPTH:
            threshold: int | None = 0 if all(narrow) else 1
            if is_sparse and any(narrow) and not all(narrow):
                between.append(call("FunctionTransformer", Code("dense_if_narrow")))
        else:
            fits = max(widths) * len(problem.rows) <= MOST_DENSE_CELLS
            threshold = 0 if learner == "least squares" and fits and (is_sparse or not all(narrow)) else None
            model = call("LeastSquares") if threshold == 0 and is_sparse else model
        features = call("make_column_transformer", *code.others, *code.steps, sparse_threshold=threshold)
        lines, model = [assigned("features", features)], chain(Code("features"), *between, model)
        if code.others and code.steps and spares_others(recipe, classes):
            alpha = Code("alpha") if chosen else recipe.alpha
            lines.append(written(call("spare", Code("features"), len(code.others), alpha)))
    if classes and code.plan.for_f1:
        equal = [1] * len(problem.classes)
        chosen["weights"] = [list(plan.class_weights or equal) for plan in plans]
        model = call("MovedDecision", model, Code("weights"))
    if not classes and (scale_kind(code.plan) != "as it is" or code.plan.never_negative):
        settings: list[object] = [scale_kind(code.plan), code.plan.never_negative]
        if scale_kind(code.plan) == "log":
            chosen["factor"] = [round(plan.factor or 1, 8) for plan in plans]
            settings.append(Code("factor"))
        model = call("ScaledTarget", model, *settings)
    if not chosen:
        return [*lines, assigned("model", model), written(use(Code("model")))]
    folds = [
        call("build", **dict(zip(chosen, values, strict=True)))
        for values in zip(*chosen.values(), strict=True)
    ]
    body = indent("\n".join([*lines, written(model, "return ")]), INDENT)
    return [
        f"def build({', '.join(chosen)}):\n{body}\n\n",
        "# CycleSwap chose these by cross-validation on the training rows.",
        written(use(*folds)),
    ]
