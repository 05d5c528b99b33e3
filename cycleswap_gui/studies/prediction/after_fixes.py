"""The workspace that predictions come from: the user's own, after the fixes for the leaks that would spoil them."""

from typing import NamedTuple

from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, leak_labels
from cycleswap_gui.studies.detection import leak_edits
from cycleswap_gui.workspace import Workspace

MOST_FIXES = 6
"""Each fix needs another scan. A table with more leaks than this keeps its leak labels."""


class AfterFixes(NamedTuple):
    """The workspace to predict from, and a note for the user."""

    w: Workspace
    note: str
    """Says which fixes were applied; "" if none was."""


def _next_leak(w: Workspace, progress: Progress) -> Candidate | None:
    """Return a leak that can be fixed in the model that would be used, or None if it has none.

    That model is the one with the best score, unless the user chose one. In a chosen model, only the split is fixed.
    """
    if not leak_labels.candidates(w, progress):
        return None
    is_chosen = 0 <= w.looking.model < len(w.recipes)
    if is_chosen:
        model = comparison.chosen(w, progress)
    else:
        compared = comparison.compare(w, progress)
        model = comparison.top_scorer(w, compared)
    for candidate in leak_labels.leaks_in(w, model.recipe, progress):
        if candidate.fix is None or (is_chosen and candidate.fix.action != "split"):
            continue
        if leak_edits.can_fix(w, candidate, progress):
            return candidate
    return None


def for_predictions(w: Workspace, progress: Progress) -> AfterFixes:
    """Apply the fix for each leak, and look again after each. The user's own workspace does not change.

    A model that the user chose stays as it is, with its leak label. It still gets a fair split: a split that was too
    easy spoils the score and the range, but not the model.
    """
    applied: list[str] = []
    for _ in range(MOST_FIXES):
        leak = _next_leak(w, progress)
        if leak is None:
            break
        assert leak.fix
        applied.append(leak_edits.fix_text(w, leak.fix))
        w = leak_edits.with_fix(w, leak)
    if not applied:
        return AfterFixes(w, "")
    fixes = wording.joined(list(dict.fromkeys(applied)))
    return AfterFixes(w, f"The models in Compare have a leak, so this one was fitted after the fix: {fixes}.")
