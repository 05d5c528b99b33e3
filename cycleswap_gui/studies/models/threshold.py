"""For two classes: where to say yes, given what a miss and a false alarm each cost."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.models import metrics
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Bar, Bars, Mark, Panel, Plot, Series, tr, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import cautions, comparison, fits, tables
from cycleswap_gui.studies.models import classification
from cycleswap_gui.workspace import Costs, Recipe, Workspace, replace_at

THRESHOLDS = np.arange(101) / 100


@dataclass(frozen=True, eq=False, kw_only=True)
class ThresholdPanel(Panel):
    threshold: float


def cost_per_100(y: Indices, chances: Floats, thresholds: Floats, costs: Costs) -> Floats:
    """A row is called yes when its chance is at or above the threshold."""
    yes, no = np.sort(chances[y == 1]), np.sort(chances[y == 0])
    misses, alarms = np.searchsorted(yes, thresholds), len(no) - np.searchsorted(no, thresholds)
    return 100 * (costs.miss * misses + costs.false_alarm * alarms) / len(y)


def _curve(w: Workspace, recipe: Recipe, progress: Progress) -> tuple[Floats, int, float]:
    """Each threshold's cost, the place of the lowest, and the threshold in use."""
    validated = fits.validated(w, recipe, progress)
    curve = cost_per_100(validated.problem.y[validated.rows], validated.predicted[:, 1], THRESHOLDS, w.costs)
    cheapest = int(np.lexsort((np.abs(THRESHOLDS - 0.5), curve))[0])
    return curve, cheapest, float(THRESHOLDS[cheapest] if w.costs.threshold is None else w.costs.threshold)


def for_new_rows(w: Workspace, recipe: Recipe, progress: Progress) -> float | None:
    """None until a cost or the threshold is changed. New rows then get the most probable class."""
    applies = w.costs != Costs() and len(tables.problem_of(w, progress).classes) == 2
    return _curve(w, recipe, progress)[2] if applies else None


def study(w: Workspace, progress: Progress) -> Panel:
    problem = tables.problem_of(w, progress)
    if len(problem.classes) != 2:
        why = "A threshold needs a target with two classes. In the Data tab, a number can be divided into two classes."
        return Panel("This target is not a yes-or-no question.", warning=why, offer="hotels")
    model = comparison.chosen(w, progress)
    curve, cheapest, at = _curve(w, model.recipe, progress)
    tested = fits.tested(
        replace_at(w, "split.folds", 1), model.recipe, progress
    )  # rows that the choice never saw
    if cautions.withheld(tested) and (
        caution := cautions.caution_for(replace_at(w, "split.folds", 1), tested)
    ):
        return Panel(caution.text)

    y, chances = problem.y[tested.rows], tested.predicted[:, 1]
    chosen = (chances >= at).astype(np.intp)
    scores = [float(each[1]) for each in metrics.per_class(metrics.confusion(y, chosen, 2))]
    cost, yes = cost_per_100(y, chances, np.array([at]), w.costs)[0], wording.quoted(problem.classes[1])
    tone = fits.tone(w, model.recipe)
    plot = Plot(
        f"Cost of the mistakes of {wording.quoted(model.label)}, cross-validated on training rows",
        f"threshold for predicting {yes}",
        "cost per 100 rows",
        (Series("", THRESHOLDS, curve, tone, "line"),),
        (Mark(THRESHOLDS[cheapest], curve[cheapest], f"lowest cost at {THRESHOLDS[cheapest]:.2f}"),),
        handle=at,
        id="costs",
    )
    bars = tuple(
        Bar(name, score, wording.number(score, 2), tone)
        for name, score in zip((tr("precision"), tr("recall"), tr("f1")), scores, strict=True)
    )
    return ThresholdPanel(
        f"With a threshold of {at:.2f}, "
        f"the model finds {wording.percent(scores[1])} of the test rows in the class {yes}. "
        f"Its mistakes cost {wording.amount(cost, '')} per 100 rows.",
        (
            (plot,),
            (
                classification.confusion_matrix(problem, tested.rows, chosen, "Test rows at this threshold"),
                Bars(f"Scores for {yes}", "", bars, id="scores"),
            ),
        ),
        "The threshold with the lowest cost is chosen without the test rows.",
        hint="Drag the orange line.",
        heights=(3, 2),
        threshold=at,
    )
