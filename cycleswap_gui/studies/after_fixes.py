"""The workspace that predictions come from: the user's own, after the fixes for the leaks that would spoil them."""

from typing import NamedTuple

from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import leak_edits, marks
from cycleswap_gui.studies.leakage.findings import fix_text
from cycleswap_gui.studies.leakage.fix_preview import check_usable
from cycleswap_gui.workspace import Workspace

MOST_FIXES = 6
"""Each fix needs another scan. A table with more leaks than this keeps its marks."""


class AfterFixes(NamedTuple):
    w: Workspace
    note: str
    """Says which fixes were applied; "" if none was."""


def _next_leak(w: Workspace, only_splits: bool, progress: Progress) -> Finding | None:
    """The first leak in a model that is meant for real use, if its fix can be applied."""
    usable_models = [recipe for recipe in w.recipes if not recipe.archived]
    for finding in marks.prepare(w, progress).found:
        if not finding.fix or finding.fix in w.leakage.all_fixes or marks.verdict(w, finding) != "leak":
            continue
        if only_splits and finding.fix.action != "split":
            continue
        if any(marks.concerns(w, finding, recipe) for recipe in usable_models):
            try:
                check_usable(w, finding, progress)
            except UserError:
                continue
            return finding
    return None


def for_predictions(w: Workspace, progress: Progress) -> AfterFixes:
    """Apply the fix for each leak, and look again after each. The user's own workspace does not change.

    A model that the user chose stays as it is, with its leak mark. It still gets a fair split: a split that was too
    easy spoils the score and the range, but not the model.
    """
    is_chosen = 0 <= w.looking.model < len(w.recipes)
    done: list[str] = []
    while len(done) < MOST_FIXES and (finding := _next_leak(w, is_chosen, progress)):
        assert finding.fix
        done.append(fix_text(w, finding.fix))
        w = leak_edits.with_fix(w, finding)
    if not done:
        return AfterFixes(w, "")
    fixes = wording.joined(list(dict.fromkeys(done)))
    return AfterFixes(w, f"The models in Compare have a leak, so this one was fitted after the fix: {fixes}.")
