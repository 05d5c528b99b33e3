"""A recipe as a scikit-learn pipeline. Columns come in the engine's order, which trees notice."""

from scipy import sparse

from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.features.code.notebook import NotebookCode
from cycleswap_gui.engine.features.code.source import Code, assigned, call, chain
from cycleswap_gui.engine.features.kinds import kinds_of
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.learners import DENSE_FOR_TREES, estimator_of
from cycleswap_gui.workspace import USUAL_DEPTH, learner_of, replace_at

MOST_DENSE_CELLS = 50_000_000


def model_lines(code: NotebookCode, evaluation: Evaluation) -> list[str]:
    """Lines that leave the recipe in a variable called model."""
    problem, classes, lines = code.problem, bool(code.problem.classes), []
    widths = [model.columns for model in evaluation.models]
    recipe = code.recipe if max(widths) else replace_at(code.recipe, "learner", "mean")
    learner, (name, options) = learner_of(recipe, classes), estimator_of(recipe, classes)
    if classes and recipe.balanced and learner == "boosting":
        name = "BalancedBoosting"
    elif classes and recipe.balanced and learner != "mean":
        options["class_weight"] = "balanced"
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
            between = [call("FunctionTransformer", Code("dense_if_narrow"))] * (
                any(narrow) and not all(narrow) and is_sparse
            )
        else:
            fits = max(widths) * len(problem.rows) <= MOST_DENSE_CELLS
            threshold = 0 if learner == "least squares" and fits and (is_sparse or not all(narrow)) else None
        features = call("make_column_transformer", *code.others, *code.steps, sparse_threshold=threshold)
        lines, model = [assigned("features", features)], chain(Code("features"), *between, model)
    if recipe.log_target and not classes:
        model = call("TransformedTargetRegressor", model, func=Code("np.log"), inverse_func=Code("np.exp"))
    return [*lines, assigned("model", model)]
