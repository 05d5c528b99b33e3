"""For two classes: from which probability to predict yes, given what a miss and a false alarm each cost.

The threshold is chosen on cross-validated predictions for the training rows, and its scores come from the test rows.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine.models import metrics
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Bar, Bars, Marker, Panel, Plot, Series, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import cautions, comparison, fits, tables
from cycleswap_gui.studies.comparison import Scored
from cycleswap_gui.studies.models import classification
from cycleswap_gui.workspace import Costs, Recipe, Workspace, replace_at

THRESHOLDS = np.arange(101) / 100


@dataclass(frozen=True, eq=False, kw_only=True)
class ThresholdPanel(Panel):
    """The costs and the scores, with the threshold in use for the view's control."""

    threshold: float


class _CostCurve(NamedTuple):
    """The cost of a model's mistakes at each of `THRESHOLDS`."""

    costs: Floats
    cheapest: int
    """The place of the lowest cost. Of equal ones, that with the threshold nearest to 0.5."""
    threshold: float
    """The one in use: the user's own, or else the cheapest."""


def cost_per_100(y: Indices, probabilities: Floats, thresholds: Floats, costs: Costs) -> Floats:
    """Return the cost of the mistakes in 100 rows, at each threshold.

    `y` is 1 for yes and 0 for no. A row is predicted as yes when its probability is at or above the threshold.
    """
    of_yes = np.sort(probabilities[y == 1])
    of_no = np.sort(probabilities[y == 0])
    misses = np.searchsorted(of_yes, thresholds)
    false_alarms = len(of_no) - np.searchsorted(of_no, thresholds)
    return 100 * (costs.miss * misses + costs.false_alarm * false_alarms) / len(y)


def _cost_curve(w: Workspace, recipe: Recipe, progress: Progress) -> _CostCurve:
    """Cross-validate the model on the training rows, and find each threshold's cost."""
    validated = fits.validated(w, recipe, progress)
    costs = cost_per_100(validated.problem.y[validated.rows], validated.predicted[:, 1], THRESHOLDS, w.costs)
    cheapest = int(np.lexsort((np.abs(THRESHOLDS - 0.5), costs))[0])  # the last key sorts first
    threshold = THRESHOLDS[cheapest] if w.costs.threshold is None else w.costs.threshold
    return _CostCurve(costs, cheapest, float(threshold))


def for_new_rows(w: Workspace, recipe: Recipe, progress: Progress) -> float | None:
    """Return the threshold to predict new rows with. Until a cost or the threshold is changed, None: the model decides."""
    if w.costs == Costs() or len(tables.problem_of(w, progress).classes) != 2:
        return None
    return _cost_curve(w, recipe, progress).threshold


def _cost_plot(w: Workspace, model: Scored, curve: _CostCurve, yes: str) -> Plot:
    """Return the cost against the threshold, with a line that the user can drag."""
    cheapest = THRESHOLDS[curve.cheapest]
    return Plot(
        f"Cost of the mistakes of {wording.quoted(model.label)}, cross-validated on training rows",
        f"threshold for predicting {yes}",
        "cost per 100 rows",
        (Series("", THRESHOLDS, curve.costs, fits.tone(w, model.recipe), "line"),),
        (Marker(cheapest, curve.costs[curve.cheapest], f"lowest cost at {cheapest:.2f}"),),
        handle=curve.threshold,
        id="costs",
    )


def study(w: Workspace, progress: Progress) -> Panel:
    """Show each threshold's cost, and what the threshold in use does on the test rows."""
    problem = tables.problem_of(w, progress)
    if len(problem.classes) != 2:
        why = "A threshold needs a target with two classes. In the Data tab, a number can be divided into two classes."
        return Panel("This target is not a yes-or-no question.", warning=why, offer="hotels")
    model = comparison.chosen(w, progress)
    curve = _cost_curve(w, model.recipe, progress)

    # Folds would test on every row. One set of test rows has only rows that the choice of threshold never saw.
    with_one_test = replace_at(w, "split.folds", 1)
    tested = fits.tested(with_one_test, model.recipe, progress)
    caution = cautions.caution_for(with_one_test, tested)
    if caution:  # a class has too few test rows
        return Panel(caution.text)

    y = problem.y[tested.rows]
    probabilities = tested.predicted[:, 1]
    predicted = (probabilities >= curve.threshold).astype(np.intp)
    precision, recall, f1 = (
        float(scores[1]) for scores in metrics.per_class(metrics.confusion(y, predicted, 2))
    )
    cost = cost_per_100(y, probabilities, np.array([curve.threshold]), w.costs)[0]

    yes = wording.quoted(problem.classes[1])
    bars = tuple(
        Bar(tr(id), score, wording.number(score, 2), fits.tone(w, model.recipe))
        for id, score in {"precision": precision, "recall": recall, "f1": f1}.items()
    )
    matrix = classification.confusion_matrix(problem, tested.rows, predicted, "Test rows at this threshold")
    return ThresholdPanel(
        f"With a threshold of {curve.threshold:.2f}, "
        f"the model finds {wording.percent(recall)} of the test rows in the class {yes}. "
        f"Its mistakes cost {wording.amount(cost, '')} per 100 rows.",
        ((_cost_plot(w, model, curve, yes),), (matrix, Bars(f"Scores for {yes}", "", bars, id="scores"))),
        "The threshold with the lowest cost is chosen without the test rows.",
        hint="Drag the orange line.",
        heights=(3, 2),
        threshold=curve.threshold,
    )
