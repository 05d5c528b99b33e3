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
        return CheckResult((), f"{said}. There can still be a leak when the score is ordinary.")
    rule = "These rows are generated, so" if generated else "Look for a leak. If the texts were generated,"
    detail = (
        f"{rule} a model only finds the rule that wrote them. Some people call that a leak, because the words "
        "were written from the outcome. Others do not, because the words are known before the prediction. "
        "Nobody expects this score on real text."
    )
    summary, rows = f"{said}. That is rare with real data.", context.by_target(context.everyone)
    found = Finding(
        "too_good", "review", (context.text.name,), summary, detail, 0.05, context.text.name, rows, None, ""
    )
    return CheckResult([found], "")
