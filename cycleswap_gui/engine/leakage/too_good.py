"""A score that real data seldom gives. It proves nothing, so it is only ever for review."""

import numpy as np

from cycleswap_gui.engine.leakage.case import Case, explained
from cycleswap_gui.engine.leakage.finding import Finding, Outcome
from cycleswap_gui.engine.models.metrics import auc
from cycleswap_gui.engine.progress import Progress

R2, AUC = 0.95, 0.99


def check(case: Case, generated: bool, progress: Progress) -> Outcome:
    problem, predicted = case.problem, case.predicted(progress)
    if problem.classes:
        scores = np.hstack([-predicted, predicted]) if len(problem.classes) == 2 else predicted
        name, score, limit = "AUC", auc(problem.y[case.rows], scores), AUC
    else:
        name, score, limit = "R²", explained(case.y, predicted), R2
    said = f"A quick model reaches an {name} of {score:.3f}"
    if not score >= limit:
        return Outcome((), f"{said}. An ordinary score does not rule out a leak.")
    rule = "These rows are generated, and" if generated else "Look for a leak. If the text was generated,"
    detail = (
        f"{rule} a model only gives back the rule that wrote them. Some call that a leak, since the words "
        "were written from the outcome; others do not, since they are known in time. Neither expects this "
        "score on real text."
    )
    summary, rows = f"{said}, which real data seldom gives.", case.by_target(np.arange(len(case.rows)))
    found = Finding(
        "too_good", "review", (case.text.name,), summary, detail, 0.05, case.text.name, rows, None, ""
    )
    return Outcome([found], "")
