"""The selected recipe as a PySpark ML job. What Spark cannot do the same way is named, never hidden."""

import math
import textwrap
from dataclasses import replace

import numpy as np

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.code.source import INDENT, WIDTH, Code, Nested, assigned, call, written
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.features.kinds import kinds_of
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.learners import MOST_STEPS
from cycleswap_gui.engine.models.target import Scale
from cycleswap_gui.engine.models.validation import is_tuned
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import rows
from cycleswap_gui.export.parts import Parts
from cycleswap_gui.export.sidecars import SidecarFiles
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, fits
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.data import cleaning
from cycleswap_gui.studies.detection import doubts
from cycleswap_gui.workspace import Workspace, learner_of, replace_at
from cycleswap_gui.workspace.leakage import HUNT_WARNING
from cycleswap_gui.workspace.models import learner_settings, spares_others

TREE_BINS = 256
"""Spark's trees sort each column's values into at most this many bins."""
NO_PENALTY = 1e-9
"""Spark's `regParam` for least squares."""
TABLE = Code("table")
ABOUT = '''"""One CycleSwap model as a PySpark job.

    spark-submit THIS_FILE.py [TABLE] [--own-split]

TABLE is a .jsonl, .csv or .parquet table with the columns named below, on any file system that
Spark reads. Without it, the job reads the rows that were exported with it. If the table has the
IS_TEST column, that chooses the test rows. If it has not, or with --own-split, the job chooses
about the same share of test rows by itself.

Everything is learned from the training rows only. The last line printed has the scores.
"""'''
MAIN = (
    'if __name__ == "__main__":\n    run(MODEL, TABLE, COLUMNS, IS_TEST, prepare, split, scale, learn, score)'
)
STEPS = {
    "prepare(table)": "Columns that come from their own row alone, so they are safe before the split.",
    "split(table)": "Chooses the test rows, if the table does not.",
    "scale(table)": "Number columns are scaled by the values of the training rows.",
    "learn(train)": "Each stage is fitted on the training rows only.",
    "score(table)": "Compares the predictions for the test rows with the truth.",
}
"""The signature and the docstring of each function that the job defines, and that `run` calls in turn."""


def _function(signature: str, *statements: tuple[str, object]) -> str:
    """The source of one of `STEPS`. Each statement is its start, such as "return ", and the value that follows."""
    body = (written(value, start, INDENT) for start, value in statements)
    return "\n".join([f"def {signature}:", f'{INDENT}"""{STEPS[signature]}"""', *body])


def _linear_learner(code: SparkCode, weight_column: str | None) -> Nested:
    """Least squares, ridge or logistic regression, with the penalty that equals scikit-learn's alpha.

    Spark's penalty is per row, where alpha is for all rows together. For a number, Spark also divides it by the
    target's standard deviation. It must not standardise the columns, since that would change the penalty on each.
    """
    recipe = code.recipe
    classes = bool(code.problem.classes)
    name = "classification.LogisticRegression" if classes else "regression.LinearRegression"
    if "alpha" not in learner_settings(recipe, classes):
        return call(name, regParam=NO_PENALTY, maxIter=MOST_STEPS, weightCol=weight_column)
    if classes:
        penalty = Code(f"{recipe.alpha!r} / train.count()")
    else:
        penalty = Code(f'{recipe.alpha!r} * train.agg(F.stddev_pop("label")).first()[0] / train.count()')
    return call(name, regParam=penalty, standardization=False, maxIter=MOST_STEPS, weightCol=weight_column)


def _learner(code: SparkCode, weight_column: str | None) -> Nested:
    """The pipeline's last stage. For trees, it also records how Spark's differ from the app's."""
    recipe = code.recipe
    classes = code.problem.classes
    learner = learner_of(recipe, bool(classes))
    settings = learner_settings(recipe, bool(classes))
    if "depth" not in settings:
        return _linear_learner(code, weight_column)
    module, kind = ("classification", "Classifier") if classes else ("regression", "Regressor")
    options = {"maxDepth": settings["depth"], "maxBins": TREE_BINS, "seed": 0, "weightCol": weight_column}
    if learner == "tree":
        code.differs("Spark builds trees in its own way, so the scores can differ.")
        return call(f"{module}.DecisionTree{kind}", **options)
    if learner == "forest":
        code.differs("Spark builds different random trees, so the scores can differ.")
        return call(f"{module}.RandomForest{kind}", numTrees=recipe.trees, **options)
    code.differs(
        "Spark's boosting gives its first tree full weight, so the scores differ, most of all with few trees."
    )
    boosted = call(f"{module}.GBT{kind}", maxIter=recipe.trees, stepSize=recipe.rate, **options)
    if len(classes) <= 2:
        return boosted
    code.differs("Spark boosts two classes only, so each class gets a model of its own against the rest.")
    return call("classification.OneVsRest", classifier=boosted, weightCol=weight_column)


def _scale_options(scale: Scale) -> dict[str, object]:
    """The fields of the target's scale that differ from their defaults, as options for the job's functions."""
    return {name: value for name, value in scale._asdict().items() if value != Scale._field_defaults[name]}


def _add_target(w: Workspace, code: SparkCode, scale: Scale) -> None:
    """Add two columns: "target", a number or a class's number, and "label", the same on the scale that is learned."""
    problem = code.problem
    target = code.reads(w.roles.target, "target")
    if problem.is_cut:
        code.column(target, call("at_least", target, w.roles.cut))
    elif problem.classes:
        # The exported rows have the classes' new names, and another table has the original ones.
        by_name = {name: number for number, name in enumerate(problem.classes)}
        by_original = {old: number for name, number in by_name.items() for old in w.roles.originals(name)}
        code.column(target, call("class_number", target, by_original | by_name))
    else:
        code.column(target, call("number", target))
    options = _scale_options(scale)
    if "high" in options:  # the target is logged or capped
        code.column("label", call("scaled_target", target, **options))
    else:
        code.column("label", call("F.col", target))


def _own_split(w: Workspace, code: SparkCode) -> Nested:
    """The call with which the job chooses test rows by itself. It adds any column that the split reads."""
    split = w.split
    if split.by == "group":
        code.reads(w.roles.group, "group")
        choice = call("split_by_group", TABLE, split.seed, split.test_share)
    elif split.by == "time":
        is_date = code.problem.table[w.roles.time].kind == "date"
        code.column(code.reads(w.roles.time, "time"), call("years" if is_date else "number", "time"))
        choice = call("split_by_time", TABLE, split.test_share)
        if split.new_groups:
            code.differs(
                "This job splits by time alone. A group can be on both sides, so its score can be too good."
            )
    else:
        choice = call("split_at_random", TABLE, split.seed, split.test_share)
    if split.copies_together:
        code.differs(
            "When the job splits by itself, copies can be on both sides, so its score can be too good."
        )
    return choice


def _feature_stages(code: SparkCode) -> list[Nested]:
    """Add every feature of the recipe, and return the stages that end in one vector column, "features"."""
    recipe = code.recipe
    for kind, column in kinds_of(code.problem, recipe):
        kind.spark(code, column)
    features = code.others + code.features
    if recipe.learner == "mean" or not features:
        raise UserError(
            f"{wording.quoted(recipe.name)} has nothing that Spark could learn from.",
            "Select a model that uses other columns, keywords or words.",
        )
    stages = list(code.stages)
    if code.others and code.features and spares_others(recipe, bool(code.problem.classes)):
        stages.append(call("feature.VectorAssembler", inputCols=code.others, outputCol="others"))
        stages.append(call("Spared", recipe.alpha))
        features = ["spared", *code.features]
    return [*stages, call("feature.VectorAssembler", inputCols=features, outputCol="features")]


def _scores(code: SparkCode, scale: Scale) -> Nested:
    """The call that scores the predictions. If the app moved the decision for F1, so does the job, where it can."""
    classes = len(code.problem.classes)
    if not classes:
        return call("number_scores", TABLE, **_scale_options(scale))
    if not code.plan.class_weights:
        return call("class_scores", TABLE, classes)
    if classes > 2 and learner_of(code.recipe, True) == "boosting":  # OneVsRest gives no probabilities
        code.differs(
            "It predicts the class with the highest score, and does not choose the threshold for F1."
        )
        return call("class_scores", TABLE, classes)
    return call("class_scores", call("moved_decision", TABLE, list(code.plan.class_weights)), classes)


def _functions(w: Workspace, code: SparkCode, scale: Scale) -> list[str]:
    """The source of each of `STEPS`."""
    _add_target(w, code, scale)
    split = _own_split(w, code)
    stages = _feature_stages(code)
    if code.problem.classes and code.recipe.balanced:
        stages.append(_learner(code, "weight"))
        fit = Code("Pipeline(stages=stages).fit(balanced(train))")
    else:
        stages.append(_learner(code, None))
        fit = Code("Pipeline(stages=stages).fit(train)")
    new_columns = [
        ("table = ", call("table.withColumn", name, value)) for name, value in code.columns.items()
    ]
    scalings = [("table = ", scaling) for scaling in code.scaled]
    return [
        _function("prepare(table)", *new_columns, ("return ", TABLE)),
        _function("split(table)", ("return ", split)),
        _function("scale(table)", *scalings, ("return ", TABLE)),
        _function("learn(train)", ("stages = ", stages), ("return ", fit)),
        _function("score(table)", ("return ", _scores(code, scale))),
    ]


def _note_work_of_the_app(
    w: Workspace, code: SparkCode, model: Scored, scale: Scale, progress: Progress
) -> None:
    """Record what the app did and the job does not repeat: folds, tuning, the target's scale and cleaning."""
    if w.split.folds > 1:
        code.differs(f"It tests on one set of test rows, not on {w.split.folds} folds.")
    if is_tuned(model.recipe, bool(code.problem.classes)):
        code.differs("Alpha is the one that CycleSwap chose; the job does not choose it again.")
    if math.isfinite(scale.high):
        code.differs("The target's scale is the one that CycleSwap learned from its training rows.")
    without_new_names = replace_at(replace_at(w, "source.cleaning.names", ()), "roles.class_names", ())
    if changes := cleaning.changes(without_new_names, progress):
        code.differs(f"The exported rows are cleaned, and another TABLE must be too. {' '.join(changes)}")


def _constants(
    w: Workspace, code: SparkCode, model: Scored, tested: Evaluation, doubt: str, sidecars: SidecarFiles
) -> list[str]:
    """The assignments at the top of the job. It also adds the data, with each row's side, to `sidecars`."""
    problem = code.problem
    is_test = np.isin(np.arange(len(problem.table)), tested.rows)
    is_test_column = code.export("is_test", is_test.astype(float))
    scores = {metric.key: round(tested.score(metric), 4) for metric in fits.metrics_of(w)}

    constants: dict[str, object] = {"MODEL": {"model": model.label, "leaks": model.leaks}}
    if doubt:
        constants["DOUBT"] = doubt
    constants["IN_CYCLESWAP"] = {key: score for key, score in scores.items() if math.isfinite(score)}
    if code.differences:
        constants["NO_SPARK_EQUIVALENT"] = code.differences
    constants["TABLE"] = sidecars.add(
        "data", ".jsonl", rows.as_json_lines(code.data, problem.rows, code.progress)
    )
    constants["IS_TEST"] = is_test_column
    constants["COLUMNS"] = code.short_names
    return [assigned(name, value) for name, value in constants.items()]


def _packages_needed(code: SparkCode) -> list[str]:
    """A sentence that names the unusual packages that the job needs, or none."""
    if not code.needs:
        return []
    return [f"The driver and each worker need: pip install {' '.join(code.needs)}"]


def _comments(w: Workspace, code: SparkCode, model: Scored) -> list[str]:
    """The comment lines at the top of the job: unusual packages, a warning if the model leaks, and the data's credit."""
    text = catalog.credit_of(w.source)
    if model.leaks:
        text = f"{rows.LEAK} {text}"
    lines = _packages_needed(code) + textwrap.wrap(text, WIDTH - 2, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def _notes(w: Workspace, code: SparkCode, model: Scored, doubt: str) -> list[str]:
    """What the user is told after the export."""
    notes = [f"The job fits “{model.label}”."]
    if doubt:
        notes.append(doubt)
    notes += _packages_needed(code)
    if w.leakage.hunt:
        notes.append(HUNT_WARNING)
    if code.differences:
        notes += ["Some of it has no Spark equivalent:", *code.differences]
    return notes


def job(w: Workspace, sidecars: SidecarFiles, progress: Progress) -> tuple[str, list[str]]:
    """The job's source, and notes that name the model and whatever has no Spark equivalent.

    The job fits the selected model or, if none is selected, the best one with no leak. It always tests on one set
    of test rows. Its data file is added to `sidecars`.
    """
    model = comparison.chosen(w, progress)
    tested = fits.tested(replace_at(w, "split.folds", 1), model.recipe, progress)
    fitted = tested.models[0]
    plan = replace(fitted.plan, recipe=replace_at(fitted.plan.recipe, "name", model.recipe.name))
    data = rows.columns_of(w, tested.problem, [model.recipe])
    code = SparkCode(tested.problem, plan, fitted.blocks, progress, [], data)
    functions = "\n\n\n".join(_functions(w, code, fitted.scale))
    _note_work_of_the_app(w, code, model, fitted.scale, progress)
    open_doubts = doubts.about(w, model.recipe, progress)
    doubt = open_doubts[0].sentence if open_doubts else ""

    head = "\n".join([*_comments(w, code, model), *_constants(w, code, model, tested, doubt, sidecars)])
    parts = Parts("spark")
    definitions = parts.needed(f"{functions}\n{MAIN}")
    blocks = [
        f"{ABOUT}\n\n{parts.imports()}\n\n{head}",
        functions,
        "# The steps above use these general definitions.",
        *definitions,
        MAIN,
    ]
    return "\n\n\n".join(blocks) + "\n", _notes(w, code, model, doubt)
