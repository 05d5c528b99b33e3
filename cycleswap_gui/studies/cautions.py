"""What a reader must know before a score: a class with too few test rows, a skewed target, or a few large errors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.models.fitting import Evaluation
from cycleswap_gui.engine.models.splits import FEWEST_TEST_ROWS
from cycleswap_gui.engine.problem import ONLY_ROW
from cycleswap_gui.panel import wording
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Workspace

SKEWED = 2.0
FEWEST_FOR_SHARE = 60
"""Among fewer test rows, three can hold half of the error with no long tail."""


@dataclass(frozen=True)
class Caution:
    text: str
    leads: bool
    """It takes the headline's place."""
    remedy: str = ""
    """The id of a button, which sets each of `changes`."""
    changes: tuple[tuple[str, Any], ...] = ()


def _test_sizes(evaluation: Evaluation) -> Any:
    problem = evaluation.problem
    return np.bincount(problem.y[evaluation.rows], minlength=len(problem.classes))


def withheld(evaluation: Evaluation) -> tuple[str, ...]:
    """The measures that too few test rows decide. Accuracy needs two classes with enough, and the others need all."""
    if not evaluation.problem.classes:
        return ()
    enough = _test_sizes(evaluation) >= FEWEST_TEST_ROWS
    return () if enough.all() else ("f1", "auc") if enough.sum() > 1 else ("accuracy", "f1", "auc")


def unscored(w: Workspace, evaluation: Evaluation) -> tuple[str, ...]:
    """The measures that get no number. Untuned models keep theirs, as in a notebook, unless a class has no test row."""
    return (
        withheld(evaluation)
        if w.tuned or not evaluation.problem.classes or not _test_sizes(evaluation).all()
        else ()
    )


def _small_classes(w: Workspace, evaluation: Evaluation) -> Caution | None:
    """One sentence for all the classes that are too small, also those whose only row is left out."""
    if not (measures := withheld(evaluation)):
        return None
    problem, sizes = evaluation.problem, _test_sizes(evaluation)
    small = [
        wording.quoted(problem.classes[n])
        for n in np.argsort(sizes, kind="stable")
        if sizes[n] < FEWEST_TEST_ROWS
    ]
    what = "a score" if "accuracy" in measures else "F1 or AUC"
    if len(small) == 1:
        rows = wording.counted(int(sizes.min()), "test row") if sizes.min() else "no test row"
        text = f"The class {small[0]} has {rows}, but {what} needs {FEWEST_TEST_ROWS}"
    else:
        names = wording.joined(small, 4)
        text = f"The classes {names} have fewer than the {FEWEST_TEST_ROWS} test rows that {what} needs"
    if only_rows := len(dict(problem.left_out).get(ONLY_ROW, ())):
        text += f", and {wording.counted(only_rows, 'class with one row is', 'classes with one row are')} left out"
    leads = fits.metric_of(w).key in measures
    if w.split.folds == 1 and w.split.by != "time" and problem.class_sizes.min() >= FEWEST_TEST_ROWS:
        return Caution(f"{text}.", leads, "test_on_all_rows", (("split.folds", 5),))
    return Caution(f"{text}.", leads)


def caveats(evaluation: Evaluation) -> list[str]:
    """The problem's caveats, without what the sentence about small classes already says."""
    problem = evaluation.problem
    if withheld(evaluation):
        problem = replace(problem, left_out=tuple(each for each in problem.left_out if each[0] != ONLY_ROW))
    return tables.caveats(problem)


def _long_tail(w: Workspace, evaluation: Evaluation) -> Caution | None:
    problem, squared = evaluation.problem, fits.metric_of(w).key != "mae"
    y, errors = problem.y[problem.rows], np.sort((problem.y[evaluation.rows] - evaluation.predicted) ** 2)
    few = max(3, len(errors) // 100)
    share = errors[-few:].sum() / errors.sum() if len(errors) >= FEWEST_FOR_SHARE and errors.any() else 0
    said = [
        f"{few:,} of the {len(errors):,} test rows cause {wording.percent(share)} of the squared error."
    ] * bool(share > 0.5)
    to_mae = (("metric", "mae"),) * len(said)
    if abs(skewness := claims.skewness(y)) > SKEWED and w.target_scale == "as it is":
        middle, end = wording.change(float(np.median(y)), y.max() if skewness > 0 else y.min(), w.roles.unit)
        reach = f"the largest value is {end}" if skewness > 0 else f"the smallest value is {end}"
        said.insert(
            0, f"{wording.quoted(problem.target.title)} is skewed: the median is {middle}, but {reach}."
        )
        scale = "log" if skewness > 0 and y.min() >= 0 else "capped"
        remedy = f"{scale}_target" + "_and_mae" * bool(to_mae)
        return Caution(" ".join(said), squared, remedy, (("target_scale", scale), *to_mae))
    return Caution(said[0], True, "measure_by_mae", to_mae) if said and squared else None


def caution_for(w: Workspace, evaluation: Evaluation) -> Caution | None:
    return (_small_classes if evaluation.problem.classes else _long_tail)(w, evaluation)
