"""Inside a model of classes: its confusion matrix, and its ROC and precision-recall curves."""

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from cycleswap_gui.engine.models import metrics
from cycleswap_gui.engine.models.splits import FEWEST_TEST_ROWS
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Evidence, Grid, Heatmap, Panel, Plot, Series, Tone, tr, trs, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.workspace import Workspace

FAINTEST_CELL = 0.08
"""How strong the colour of a cell is if it has any row at all. An empty cell has none."""
STRONGEST_CELL = 0.95
MOST_POINTS_OF_A_CURVE = 400


def confusion_matrix(problem: Problem, rows: Indices, predicted: Indices, title: str) -> Heatmap:
    """Return the confusion matrix of some test rows, given the class that is predicted for each.

    A cell's colour is as strong as its share of its row, so that a rare class shows as well as a common one.
    """
    actual = problem.y[rows]
    classes = problem.classes
    counts = metrics.confusion(actual, predicted, len(classes))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    strengths = np.where(counts, FAINTEST_CELL + (STRONGEST_CELL - FAINTEST_CELL) * shares, 0)

    def cell(row: int, column: int) -> wording.Cell:
        count = counts[row, column]
        if row == column:
            return wording.Cell(f"{wording.whole(count)} ✓", count)
        return wording.Cell(wording.whole(count), count)

    def shade(row: int, column: int) -> tuple[Tone, float]:
        return "honest" if row == column else "down", strengths[row, column]

    def texts(row: int, column: int) -> Evidence | None:
        if not counts[row, column]:
            return None
        return Evidence(
            f"Test rows that are {wording.quoted(classes[row])}, and were predicted as {wording.quoted(classes[column])}",
            rows[(actual == row) & (predicted == column)],
            by_test_error=True,
        )

    places = range(len(classes))
    return Heatmap(
        title,
        (tr("actual"), *(f"Said\n{wording.clipped(name, 16)}" for name in classes)),
        [(classes[row], *(cell(row, column) for column in places)) for row in places],
        numeric=frozenset(range(1, len(classes) + 1)),
        across="Predicted",
        shades=[[shade(row, column) for column in places] for row in places],
        cell_evidence=[[texts(row, column) for column in places] for row in places],
        id="confusion",
    )


def _class_scores(classes: tuple[str, ...], counts: Indices) -> Grid:
    """Return each class's precision, recall and F1, from the counts of a confusion matrix."""
    rows = []
    for name, size, *scores in zip(classes, counts.sum(axis=1), *metrics.per_class(counts), strict=True):
        cells = [wording.number(score, 2) if size >= FEWEST_TEST_ROWS else "too few" for score in scores]
        rows.append((name, wording.whole(size), *cells))
    headers = trs("class", "test_rows", "precision", "recall", "f1")
    return Grid("Scores for each class", headers, rows, numeric=frozenset(range(1, 5)), id="classes")


def confusion(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the confusion matrix and each class's scores, and name the most common mistake."""
    problem = model.evaluation.problem
    rows = model.evaluation.rows
    predicted = model.evaluation.decided
    classes = problem.classes
    counts = metrics.confusion(problem.y[rows], predicted, len(classes))

    accuracy = wording.percent(counts.trace() / len(rows))
    headline = f"{wording.quoted(model.label)} is correct for {accuracy} of the test rows."
    mistakes = counts - np.diag(counts.diagonal())
    if mistakes.any():
        actual_class, predicted_class = np.unravel_index(mistakes.argmax(), mistakes.shape)
        headline += (
            f" Its most common mistake is to predict {wording.quoted(classes[predicted_class])} "
            f"when the class is {wording.quoted(classes[actual_class])}."
        )
    return Panel(
        headline,
        ((confusion_matrix(problem, rows, predicted, "Confusion matrix"), _class_scores(classes, counts)),),
        "A stronger colour is a larger share of that row.",
        hint="Click a cell to read its texts.",
        widths=((3, 2),),
    )


def curves(w: Workspace, model: Scored, progress: Progress) -> Panel:
    """Show the ROC and precision-recall curves of one class against the rest: the selected class, or else the last."""
    evaluation = model.evaluation
    classes = evaluation.problem.classes
    positive = classes.index(w.looking.of_class) if w.looking.of_class in classes else len(classes) - 1
    name = wording.quoted(classes[positive])
    is_positive = evaluation.problem.y[evaluation.rows] == positive
    if min(is_positive.sum(), (~is_positive).sum()) < FEWEST_TEST_ROWS:
        return Panel(
            f"These curves need {FEWEST_TEST_ROWS} test rows of {name}, and as many of other classes."
        )

    def curve(x: Floats, y: Floats) -> Series:
        kept = np.unique(np.linspace(0, len(x) - 1, MOST_POINTS_OF_A_CURVE).astype(int))
        return Series(model.label, x[kept], y[kept], fits.tone(w, model.recipe), "line")

    def guessing(left: float, right: float) -> Series:
        return Series("guessing", np.array([0.0, 1.0]), np.array([left, right]), "baseline", "dashed")

    probabilities = evaluation.predicted[:, positive]
    false_positive_rates, true_positive_rates, _ = roc_curve(is_positive, probabilities)
    roc = Plot(
        "ROC curve",
        "false positive rate",
        "true positive rate (recall)",
        (curve(false_positive_rates, true_positive_rates), guessing(0.0, 1.0)),
        id="roc",
    )

    # Precision does not change along a straight line between two thresholds, so this curve is drawn as steps.
    precision, recall, _ = precision_recall_curve(is_positive, probabilities, drop_intermediate=True)
    steps = curve(np.repeat(recall, 2)[1:-1], np.repeat(precision[:-1], 2))
    share = is_positive.mean()
    precision_recall = Plot(
        "Precision against recall",
        "recall",
        "precision",
        (steps, guessing(share, share)),
        id="precision_recall",
    )

    auc = float(np.trapezoid(true_positive_rates, false_positive_rates))
    headline = (
        f"AUC is {wording.number(auc, 3)}. In {wording.percent(auc)} of pairs, "
        f"a row of the class {name} gets a higher probability than a row of another class."
    )
    return Panel(headline, ((roc, precision_recall),), "Each point of a curve is one threshold.")
