"""Every recipe that is scored on the same test rows uses a little of them up."""

import numpy as np

from cycleswap_gui.engine.leakage.finding import CheckResult, Finding

MANY = 15


def counted(tried: int) -> str:
    return f"{tried:,} {'recipe has' if tried == 1 else 'recipes have'} been tried against your test rows."


def check(tried: int) -> CheckResult:
    if tried < MANY:
        return CheckResult(
            (), f"{counted(tried)} Words, keywords and scaling are learned from training rows only."
        )
    detail = (
        "The best of many recipes is partly luck, so its score is too good. Choose with cross-validation on "
        "the training rows, and keep the test rows for one last look."
    )
    rows = np.zeros(0, np.intp)
    return CheckResult(
        [Finding("procedure", "review", (), counted(tried), detail, 0.3, "", rows, question="")], ""
    )
