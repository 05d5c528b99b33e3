"""Every recipe that is scored on the same test rows uses a little of them up."""

import numpy as np

from cycleswap_gui.engine.leakage.finding import Finding, Outcome

MANY = 15


def check(tried: int) -> Outcome:
    said = f"{tried:,} {'recipe has' if tried == 1 else 'recipes have'} been tried against these test rows."
    if tried < MANY:
        return Outcome((), f"{said} Vocabulary, keywords and scaling come from training rows only.")
    detail = (
        "The best of many is partly luck, so its score is too good. Choose with cross-validation on the "
        "training rows, and keep the test rows for one last look."
    )
    return Outcome([Finding("procedure", "review", (), said, detail, 0.3, "", np.zeros(0, np.intp), None, "")], "")
