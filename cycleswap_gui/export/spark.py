"""The selected recipe as a PySpark ML job. What Spark cannot do the same way is named, never hidden."""

import math
import textwrap
from dataclasses import replace

import numpy as np

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.features.code.source import INDENT, WIDTH, Code, Nested, assigned, call, written
from cycleswap_gui.engine.features.code.spark import SparkCode
from cycleswap_gui.engine.features.kinds import kinds_of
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
from cycleswap_gui.studies.data import cleaning
from cycleswap_gui.studies.detection import doubts
from cycleswap_gui.workspace import Workspace, learner_of, replace_at
from cycleswap_gui.workspace.leakage import HUNT_WARNING
from cycleswap_gui.workspace.models import learner_settings, spares_others

TREE_BINS = 256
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


def _function(signature: str, *steps: tuple[str, object]) -> str:
    body = (written(value, before, INDENT) for before, value in steps)
    return "\n".join([f"def {signature}:", f'{INDENT}"""{STEPS[signature]}"""', *body])


def _learner(code: SparkCode, weight: str | None) -> Nested:
    recipe, classes = code.recipe, len(code.problem.classes)
    learner, settings = learner_of(recipe, classes > 0), learner_settings(recipe, classes > 0)
    module, kind = ("classification", "Classifier") if classes else ("regression", "Regressor")
    if "depth" not in settings:
        # Spark's penalty is per row, where scikit-learn's alpha is for all rows together.
        spread = "" if classes else ' * train.agg(F.stddev_pop("label")).first()[0]'
        penalty = Code(f"{recipe.alpha!r}{spread} / train.count()") if "alpha" in settings else 1e-9
        linear = f"{module}.{'Logistic' if classes else 'Linear'}Regression"
        scaling = False if "alpha" in settings else None
        return call(linear, regParam=penalty, standardization=scaling, maxIter=MOST_STEPS, weightCol=weight)
    options = {"maxDepth": settings["depth"], "maxBins": TREE_BINS, "seed": 0, "weightCol": weight}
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
    if classes <= 2:
        return boosted
    code.differs("Spark boosts two classes only, so each class gets a model of its own against the rest.")
    return call("classification.OneVsRest", classifier=boosted, weightCol=weight)


def _functions(w: Workspace, code: SparkCode, scale: Scale) -> list[str]:
    """The job's own steps, which `run` takes in turn."""
    problem, recipe, table = code.problem, code.recipe, Code("table")
    classes, target = len(problem.classes), code.reads(w.roles.target, "target")
    weight = "weight" if classes and recipe.balanced else None
    scaled = {name: value for name, value in scale._asdict().items() if value != Scale._field_defaults[name]}
    numbers = {name: n for n, name in enumerate(problem.classes)}
    numbers = {old: n for name, n in numbers.items() for old in w.roles.originals(name)} | numbers
    value = call("class_number", target, numbers) if classes else call("number", target)
    code.column(target, call("at_least", target, w.roles.cut) if problem.is_cut else value)
    code.column(
        "label", call("scaled_target", target, **scaled) if "high" in scaled else call("F.col", target)
    )
    split = call("split_at_random", table, w.split.seed, w.split.test_share)
    if w.split.by == "group":
        code.reads(w.roles.group, "group")
        split = call("split_by_group", table, w.split.seed, w.split.test_share)
    elif w.split.by == "time":
        dated = problem.table[w.roles.time].kind == "date"
        code.column(code.reads(w.roles.time, "time"), call("years" if dated else "number", "time"))
        split = call("split_by_time", table, w.split.test_share)
        if w.split.new_groups:
            code.differs(
                "This job splits by time alone. A group can be on both sides, so its score can be too good."
            )
    if w.split.copies_together:
        code.differs(
            "When the job splits by itself, copies can be on both sides, so its score can be too good."
        )
    for kind, column in kinds_of(problem, recipe):
        kind.spark(code, column)
    if recipe.learner == "mean" or not (features := code.others + code.features):
        raise UserError(
            f"{wording.quoted(recipe.name)} has nothing that Spark could learn from.",
            "Select a model that uses other columns, keywords or words.",
        )
    if code.others and code.features and spares_others(recipe, classes > 0):
        code.stages += [
            call("feature.VectorAssembler", inputCols=code.others, outputCol="others"),
            call("Spared", recipe.alpha),
        ]
        features = ["spared", *code.features]
    stages = [
        *code.stages,
        call("feature.VectorAssembler", inputCols=features, outputCol="features"),
        _learner(code, weight),
    ]
    columns = (("table = ", call("table.withColumn", *each)) for each in code.columns.items())
    fit = Code(f"Pipeline(stages=stages).fit({'balanced(train)' if weight else 'train'})")
    scores = call("class_scores", table, classes) if classes else call("number_scores", table, **scaled)
    if code.plan.class_weights and classes > 2 and learner_of(recipe, True) == "boosting":
        code.differs(
            "It predicts the class with the highest score, and does not choose the threshold for F1."
        )
    elif code.plan.class_weights:
        scores = call("class_scores", call("moved_decision", table, list(code.plan.class_weights)), classes)
    return [
        _function("prepare(table)", *columns, ("return ", table)),
        _function("split(table)", ("return ", split)),
        _function("scale(table)", *(("table = ", each) for each in code.scaled), ("return ", table)),
        _function("learn(train)", ("stages = ", stages), ("return ", fit)),
        _function("score(table)", ("return ", scores)),
    ]


def job(w: Workspace, sidecars: SidecarFiles, progress: Progress) -> tuple[str, list[str]]:
    """The job's source, and notes that name the model and whatever has no Spark equivalent."""
    model = comparison.chosen(w, progress)
    tested = fits.tested(replace_at(w, "split.folds", 1), model.recipe, progress)
    problem, fitted = tested.problem, tested.models[0]
    plan = replace(fitted.plan, recipe=replace_at(fitted.plan.recipe, "name", model.recipe.name))
    code = SparkCode(problem, plan, fitted.blocks, progress, [], rows.columns_of(w, problem, [model.recipe]))
    functions, parts = "\n\n\n".join(_functions(w, code, fitted.scale)), Parts("spark")
    code.differs(f"It tests on one set of test rows, not on {w.split.folds} folds." * (w.split.folds > 1))
    code.differs(
        "Alpha is the one that CycleSwap chose; the job does not choose it again."
        * is_tuned(model.recipe, bool(problem.classes))
    )
    code.differs(
        "The target's scale is the one that CycleSwap learned from its training rows."
        * math.isfinite(fitted.scale.high)
    )
    unnamed = replace_at(replace_at(w, "source.cleaning.names", ()), "roles.class_names", ())
    if changes := cleaning.changes(unnamed, progress):
        code.differs(f"The exported rows are cleaned, and another TABLE must be too. {' '.join(changes)}")
    is_test = code.export("is_test", np.isin(np.arange(len(problem.table)), tested.rows).astype(float))
    scores = {metric.key: round(tested.score(metric), 4) for metric in fits.metrics_of(w)}
    doubted = [doubt.sentence for doubt in doubts.about(w, model.recipe, progress)[:1]]
    facts = {
        "MODEL": {"model": model.label, "leaks": model.leaks},
        **({"DOUBT": doubted[0]} if doubted else {}),
        "IN_CYCLESWAP": {key: score for key, score in scores.items() if math.isfinite(score)},
        **({"NO_SPARK_EQUIVALENT": code.differences} if code.differences else {}),
        "TABLE": sidecars.add("data", ".jsonl", rows.as_json_lines(code.data, problem.rows, progress)),
        "IS_TEST": is_test,
        "COLUMNS": code.short_names,
    }
    needs = [f"The driver and each worker need: pip install {' '.join(code.needs)}"] * bool(code.needs)
    said = " ".join(filter(None, [rows.LEAK if model.leaks else "", catalog.credit_of(w.source)]))
    comments = needs + textwrap.wrap(said, WIDTH - 2, break_on_hyphens=False)
    head = "\n".join([*(f"# {line}" for line in comments), *(assigned(*fact) for fact in facts.items())])
    used = ["# The steps above use these general definitions.", *parts.needed(f"{functions}\n{MAIN}")]
    source = "\n\n\n".join([f"{ABOUT}\n\n{parts.imports()}\n\n{head}", functions, *used, MAIN]) + "\n"
    notes = [f"The job fits “{model.label}”.", *doubted, *needs, *[HUNT_WARNING] * bool(w.leakage.hunt)]
    return source, notes + ["Some of it has no Spark equivalent:", *code.differences] * bool(code.differences)
