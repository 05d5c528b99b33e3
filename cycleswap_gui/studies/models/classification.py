"""Inside a model of classes: its confusion matrix, and its ROC and precision-recall curves."""

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from cycleswap_gui.engine.models import metrics
from cycleswap_gui.engine.models.splits import FEWEST_TEST_ROWS
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import (
    Evidence,
    Grid,
    Heatmap,
    Panel,
    Plot,
    Series,
    tr,
    trs,
    wording,
)
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.workspace import Workspace


def confusion_matrix(problem: Problem, rows: Indices, chosen: Indices, title: str) -> Heatmap:
    """A cell's colour is as strong as its share of its row, so that a rare class shows as well as a common one."""
    y, classes, places = problem.y[rows], problem.classes, range(len(problem.classes))
    table, names = metrics.confusion(y, chosen, len(classes)), list(map(wording.quoted, classes))
    strengths = np.where(table, 0.08 + 0.87 * table / np.maximum(table.sum(axis=1, keepdims=True), 1), 0)

    def proof(actual: int, said: int) -> Evidence | None:
        title = f"Test rows that are {names[actual]}, and were predicted as {names[said]}"
        return Evidence(title, rows[(y == actual) & (chosen == said)]) if table[actual, said] else None

    return Heatmap(
        title,
        (tr("actual"), *(f"Said\n{wording.clipped(name, 16)}" for name in classes)),
        [
            (
                classes[a],
                *(wording.Cell(wording.whole(n) + " ✓" * (a == b), n) for b, n in enumerate(table[a])),
            )
            for a in places
        ],
        frozenset(range(1, len(classes) + 1)),
        across="Predicted",
        shades=[[("honest" if a == b else "down", strengths[a, b]) for b in places] for a in places],
        proofs=[[proof(a, b) for b in places] for a in places],
        id="confusion",
    )


def confusion(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, rows = model.evaluation.problem, model.evaluation.rows
    chosen, classes = model.evaluation.decided, problem.classes
    table = metrics.confusion(problem.y[rows], chosen, len(classes))
    scores = Grid(
        "Scores for each class",
        trs("class", "test_rows", "precision", "recall", "f1"),
        [
            (
                name,
                wording.whole(size),
                *(wording.number(value, 2) if size >= FEWEST_TEST_ROWS else "too few" for value in values),
            )
            for name, size, *values in zip(classes, table.sum(axis=1), *metrics.per_class(table), strict=True)
        ],
        frozenset(range(1, 5)),
        id="classes",
    )
    wrong = table - np.diag(table.diagonal())
    actual, said_as = np.unravel_index(wrong.argmax(), wrong.shape)
    said = f"{wording.quoted(model.label)} is correct for {wording.percent(table.trace() / len(rows))} of the test rows."
    if wrong.any():
        said += f" Its most common mistake is to predict {wording.quoted(classes[said_as])} "
        said += f"when the class is {wording.quoted(classes[actual])}."
    return Panel(
        said,
        ((confusion_matrix(problem, rows, chosen, "Confusion matrix"), scores),),
        "A stronger colour is a larger share of that row.",
        hint="Click a cell to read its texts.",
        widths=((3, 2),),
    )


def curves(w: Workspace, model: Scored, progress: Progress) -> Panel:
    problem, classes = model.evaluation.problem, model.evaluation.problem.classes
    index = classes.index(w.looking.of_class) if w.looking.of_class in classes else len(classes) - 1
    inside, chances = problem.y[model.evaluation.rows] == index, model.evaluation.predicted[:, index]
    name = wording.quoted(classes[index])
    if min(inside.sum(), (~inside).sum()) < FEWEST_TEST_ROWS:
        return Panel(
            f"These curves need {FEWEST_TEST_ROWS} test rows of {name}, and as many of other classes."
        )
    alarms, found, _ = roc_curve(inside, chances)
    precision, recall, _ = precision_recall_curve(inside, chances, drop_intermediate=True)
    ends = np.array([0.0, 1.0])

    def line(x: Floats, y: Floats) -> Series:
        kept = np.unique(np.linspace(0, len(x) - 1, 400).astype(int))
        return Series(model.label, x[kept], y[kept], fits.tone(w, model.recipe), "line")

    steps = np.repeat(recall, 2)[1:-1], np.repeat(precision[:-1], 2)
    plots = (
        Plot(
            "ROC curve",
            "false positive rate",
            "true positive rate (recall)",
            (line(alarms, found), Series("guessing", ends, ends, "baseline", "dashed")),
            id="roc",
        ),
        Plot(
            "Precision against recall",
            "recall",
            "precision",
            (line(*steps), Series("guessing", ends, np.full(2, inside.mean()), "baseline", "dashed")),
            id="precision_recall",
        ),
    )
    area = float(np.trapezoid(found, alarms))
    said = (
        f"AUC is {wording.number(area, 3)}. "
        f"In {wording.percent(area)} of pairs, "
        f"a row of the class {name} gets a higher probability than a row of another class."
    )
    return Panel(said, (plots,), "Each point of a curve is one threshold.")
