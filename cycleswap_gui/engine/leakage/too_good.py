"""A score that real data seldom gives. It proves nothing, so it is only ever for review."""

import numpy as np

from cycleswap_gui.engine.leakage.context import LeakContext, explained
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.models.metrics import auc
from cycleswap_gui.progress import Progress

R2, AUC = 0.95, 0.99


def check(context: LeakContext, generated: bool, progress: Progress) -> CheckResult:
    problem, predicted = context.problem, context.predicted(progress)
    if problem.classes:
        scores = np.hstack([-predicted, predicted]) if len(problem.classes) == 2 else predicted
        name, score, limit = "AUC", auc(problem.y[context.rows], scores), AUC
    else:
        name, score, limit = "R²", explained(context.y, predicted), R2
    said = f"A quick model reaches an {name} of {score:.3f}"
    if not score >= limit:
        return CheckResult((), f"{said}. An ordinary score does not rule out a leak.")
    rule = "These rows are generated, and" if generated else "Look for a leak. If the text was generated,"
    detail = (
        f"{rule} a model only gives back the rule that wrote them. Some call that a leak, since the words "
        "were written from the outcome; others do not, since they are known in time. Neither expects this "
        "score on real text."
    )
    summary, rows = f"{said}, which real data seldom gives.", context.by_target(np.arange(len(context.rows)))
    found = Finding(
        "too_good", "review", (context.text.name,), summary, detail, 0.05, context.text.name, rows, None, ""
    )
    return CheckResult([found], "")
