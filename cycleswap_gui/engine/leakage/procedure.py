"""Every recipe that is scored on the same test rows uses a little of them up."""

import numpy as np

from cycleswap_gui.engine.leakage.finding import CheckResult, Finding

MANY = 15


def counted(tried: int) -> str:
    return f"{tried:,} {'model has' if tried == 1 else 'models have'} been scored on your test rows."


def check(tried: int) -> CheckResult:
    if tried < MANY:
        return CheckResult(
            (), f"{counted(tried)} Words, keywords and scaling are learned from training rows only."
        )
    detail = (
        "The best of many models is partly lucky, so its score looks too good. Choose with cross-validation on "
        "the training rows, and use the test rows only once, at the end."
    )
    rows = np.zeros(0, np.intp)
    return CheckResult(
        [Finding("procedure", "review", (), counted(tried), detail, 0.3, "", rows, question="")], ""
    )
