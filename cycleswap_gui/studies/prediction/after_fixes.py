"""The workspace that predictions come from: the user's own, after the fixes for the leaks that would spoil them."""

from typing import NamedTuple

from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import comparison, leak_labels
from cycleswap_gui.studies.detection import leak_edits
from cycleswap_gui.workspace import Workspace

MOST_FIXES = 6
"""Each fix needs another scan. A table with more leaks than this keeps its marks."""


class AfterFixes(NamedTuple):
    w: Workspace
    note: str
    """Says which fixes were applied; "" if none was."""


def _next_leak(w: Workspace, progress: Progress) -> Candidate | None:
    """A leak that can be fixed in the model that would be used: the chosen one, or else the one with the best score."""
    if not leak_labels.candidates(w, progress):
        return None
    is_chosen = 0 <= w.looking.model < len(w.recipes)
    model = (
        comparison.chosen(w, progress)
        if is_chosen
        else comparison.top_scorer(w, comparison.compare(w, progress))
    )
    for candidate in leak_labels.leaks_in(w, model.recipe, progress):
        is_wanted = candidate.fix is not None and (candidate.fix.action == "split" or not is_chosen)
        if is_wanted and leak_edits.can_fix(w, candidate, progress):
            return candidate
    return None


def for_predictions(w: Workspace, progress: Progress) -> AfterFixes:
    """Apply the fix for each leak, and look again after each. The user's own workspace does not change.

    A model that the user chose stays as it is, with its leak mark. It still gets a fair split: a split that was too
    easy spoils the score and the range, but not the model.
    """
    done: list[str] = []
    while len(done) < MOST_FIXES and (leak := _next_leak(w, progress)):
        assert leak.fix
        done.append(leak_edits.fix_text(w, leak.fix))
        w = leak_edits.with_fix(w, leak)
    if not done:
        return AfterFixes(w, "")
    fixes = wording.joined(list(dict.fromkeys(done)))
    return AfterFixes(w, f"The models in Compare have a leak, so this one was fitted after the fix: {fixes}.")
