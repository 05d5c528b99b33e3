"""What a reader must know before a score: a class with too few test rows, a skewed target, or a few large errors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.splits import FEWEST_TEST_ROWS
from cycleswap_gui.engine.models.target import can_be_capped
from cycleswap_gui.engine.problem import ONLY_ROW, Problem
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.panel import wording
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.recipes import BEST_FOUND

MOST_SKEWNESS = 2.0
"""A target whose skewness is further than this from 0 is called skewed."""
FEWEST_WORST_ROWS = 3
"""The worst rows are the 1% of the test rows with the largest errors, and at least this many."""
FEWEST_ROWS_FOR_A_TAIL = 60
"""Among fewer test rows, three can hold half of the error with no long tail."""
FOLDS_AS_A_REMEDY = 5


@dataclass(frozen=True)
class Caution:
    """A warning about the scores, and the change of settings that may remove it."""

    text: str
    leads: bool
    """It takes the headline's place."""
    remedy: str = ""
    """The id of a button; "" if there is no remedy."""
    changes: tuple[tuple[str, Any], ...] = ()
    """What that button sets: a path in the workspace, and its new value."""


def _test_rows_per_class(evaluation: Evaluation) -> Indices:
    """Return how many test rows each class has."""
    problem = evaluation.problem
    return np.bincount(problem.y[evaluation.rows], minlength=len(problem.classes))


def withheld(evaluation: Evaluation) -> tuple[str, ...]:
    """Return the keys of the metrics that too few test rows would decide.

    F1 and AUC need enough test rows in every class. Accuracy needs that in two classes.
    """
    if not evaluation.problem.classes:
        return ()
    has_enough = _test_rows_per_class(evaluation) >= FEWEST_TEST_ROWS
    if has_enough.all():
        return ()
    if has_enough.sum() >= 2:
        return "f1", "auc"
    return "accuracy", "f1", "auc"


def unscored(w: Workspace, evaluation: Evaluation) -> tuple[str, ...]:
    """Return the keys of the metrics that get no number.

    They are the withheld ones. But a workspace with scikit-learn's defaults keeps its numbers, as a notebook would,
    unless a class has no test row at all.
    """
    if not evaluation.problem.classes:
        return ()
    if not w.tuned and _test_rows_per_class(evaluation).all():
        return ()
    return withheld(evaluation)


def _small_classes_text(evaluation: Evaluation) -> str:
    """Return one sentence for all the classes that are too small, also those whose only row is left out."""
    problem = evaluation.problem
    sizes = _test_rows_per_class(evaluation)
    smallest_first = np.argsort(sizes, kind="stable")
    names = [
        wording.quoted(problem.classes[index]) for index in smallest_first if sizes[index] < FEWEST_TEST_ROWS
    ]
    measure = "a score" if "accuracy" in withheld(evaluation) else "F1 or AUC"
    if len(names) == 1:
        rows = wording.counted(int(sizes.min()), "test row") if sizes.min() else "no test row"
        too_few = f"The class {names[0]} has {rows}, but {measure} needs {FEWEST_TEST_ROWS}"
    else:
        classes = wording.joined(names, 4)
        too_few = (
            f"The classes {classes} have fewer than the {FEWEST_TEST_ROWS} test rows that {measure} needs"
        )

    single_rows = len(dict(problem.left_out).get(ONLY_ROW, ()))
    if not single_rows:
        return f"{too_few}."
    classes_are = wording.counted(single_rows, "class with one row is", "classes with one row are")
    return f"{too_few}, and {classes_are} left out."


def _small_classes(w: Workspace, evaluation: Evaluation) -> Caution | None:
    """Return the caution about classes with too few test rows. Folds test every row, so they can be the remedy."""
    if not withheld(evaluation):
        return None
    text = _small_classes_text(evaluation)
    leads = fits.metric_of(w).key in withheld(evaluation)
    can_use_folds = w.split.folds == 1 and w.split.by != "time"
    if can_use_folds and evaluation.problem.class_sizes.min() >= FEWEST_TEST_ROWS:
        return Caution(text, leads, "test_on_all_rows", (("split.folds", FOLDS_AS_A_REMEDY),))
    return Caution(text, leads)


def without_single_rows(evaluation: Evaluation) -> Problem:
    """Return the problem for its notes. If the caution names the classes with one row, the notes need not."""
    problem = evaluation.problem
    if not withheld(evaluation):
        return problem
    return replace(problem, left_out=tuple((why, rows) for why, rows in problem.left_out if why != ONLY_ROW))


def caveats(evaluation: Evaluation) -> list[str]:
    """Return the problem's caveats, without what the caution about small classes already says."""
    return tables.caveats(without_single_rows(evaluation))


def _few_large_errors_text(evaluation: Evaluation) -> str:
    """Return a sentence if the worst test rows cause over half of the squared error; otherwise ""."""
    squared_errors = np.sort((evaluation.problem.y[evaluation.rows] - evaluation.predicted) ** 2)
    count = len(squared_errors)
    if count < FEWEST_ROWS_FOR_A_TAIL or not squared_errors.any():
        return ""
    worst = max(FEWEST_WORST_ROWS, count // 100)
    share = squared_errors[-worst:].sum() / squared_errors.sum()
    if share > 0.5:
        return f"{worst:,} of the {count:,} test rows cause {wording.percent(share)} of the squared error."
    return ""


def _long_tail(w: Workspace, evaluation: Evaluation) -> Caution | None:
    """Return the caution about a skewed target, or about a few large errors.

    The remedy for a skewed target is its log. A log needs a tail on the right and no negative value, so otherwise the
    remedy is a cap. The remedy for a few large errors is MAE, which does not square them.
    """
    problem = evaluation.problem
    y = problem.y[problem.rows]
    metric_is_squared = fits.metric_of(w).key != "mae"
    few_large_errors = _few_large_errors_text(evaluation)
    use_mae = ("metric", "mae")

    skewness = claims.skewness(y)
    scale = "log" if skewness > 0 and y.min() >= 0 else "capped"
    search_chose_the_scale = any(recipe.name == BEST_FOUND for recipe in w.recipes)
    has_a_remedy = (scale == "log" or can_be_capped(y)) and not search_chose_the_scale
    if abs(skewness) > MOST_SKEWNESS and has_a_remedy and w.target_scale == "as it is":
        target = wording.quoted(problem.target.title)
        if skewness > 0:
            median, largest = wording.change(float(np.median(y)), y.max(), w.roles.unit)
            text = f"{target} is skewed: the median is {median}, but the largest value is {largest}."
        else:
            median, smallest = wording.change(float(np.median(y)), y.min(), w.roles.unit)
            text = f"{target} is skewed: the median is {median}, but the smallest value is {smallest}."
        use_scale = ("target_scale", scale)
        if few_large_errors:
            both = f"{text} {few_large_errors}"
            return Caution(both, metric_is_squared, f"{scale}_target_and_mae", (use_scale, use_mae))
        return Caution(text, metric_is_squared, f"{scale}_target", (use_scale,))

    if few_large_errors and metric_is_squared:
        return Caution(few_large_errors, True, "measure_by_mae", (use_mae,))
    return None


def caution_for(w: Workspace, evaluation: Evaluation) -> Caution | None:
    """Return the caution about this model's scores, if there is one."""
    if evaluation.problem.classes:
        return _small_classes(w, evaluation)
    return _long_tail(w, evaluation)
