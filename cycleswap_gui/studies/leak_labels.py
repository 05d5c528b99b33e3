"""The one place that decides whether a model has the leak label, "(leaks)".

A model has it for the first of these reasons that applies:

1. The scan found a candidate that reaches the model. The student's answer about it decides; with no answer, the checks do.
2. The student answered that something leaks, and no fix has removed it, although the scan does not find it now.
3. The model reads the archived text, and that text has not been cleared.

So a label needs the leak scan, and waits for it unless the workspace asks for an early stage (`stages.py`).
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from cycleswap_gui import studies
from cycleswap_gui.content.checks import CHECKS
from cycleswap_gui.panel import tr, wording
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.studies import stages
from cycleswap_gui.workspace import Recipe, Workspace
from cycleswap_gui.workspace.leakage import Ruling

if TYPE_CHECKING:
    from cycleswap_gui.engine.leakage.candidate import Candidate

HUNT = "A leak hunt is running, so a leak that it added gets no label until you give your answer."
ARCHIVED = "The archived text was recorded after the outcome."
MOST_MODELS_NAMED = 3


def is_hidden(w: Workspace) -> bool:
    """Return whether a leak hunt is waiting for its answer. Until then, nothing may tell what was planted."""
    return w.leakage.hunt is not None and w.leakage.hunt.answer is None


def _workspace_to_scan(w: Workspace) -> Workspace:
    """Return the workspace that the labels come from. During a hunt, it is the student's own, with nothing planted."""
    return studies.detection.leak_edits.without_hunt(w) if is_hidden(w) else w


def candidates(w: Workspace, progress: Progress) -> list["Candidate"] | None:
    """Return what the scan finds in the columns that models read; None if `w` asks to skip the scan."""
    leak_scan = stages.stage_of(w).leak_scan
    if leak_scan == "skip":
        return None
    scanning = studies.detection.scanning
    w = _workspace_to_scan(w)
    if leak_scan == "refuse to wait" and not scanning.is_scanned(w, progress):
        raise stages.ScanNotDone
    return scanning.candidates(w, progress)


def is_about(ruling: Ruling, candidate: "Candidate") -> bool:
    """Return whether a student's answer is about this candidate.

    A candidate can be a family of phrases. Other rows can change which phrase comes first, so any of them counts.
    """
    if (ruling.check, ruling.column) != (candidate.kind, candidate.column):
        return False
    return not ruling.subject or ruling.subject in candidate.evidence


def answer(w: Workspace, candidate: "Candidate") -> bool | None:
    """Return whether the student's latest answer says that the candidate leaks; None if there is no answer."""
    for ruling in reversed(w.leakage.all_rulings):
        if is_about(ruling, candidate):
            return ruling.leaks
    return None


def leaks_in(w: Workspace, recipe: Recipe, progress: Progress) -> Iterator["Candidate"]:
    """Yield the candidates that give this model its label. Each is measured only when it is asked for."""
    scanning = studies.detection.scanning
    found = candidates(w, progress) or []
    w = _workspace_to_scan(w)
    for candidate in found:
        if not scanning.reaches(w, candidate.kind, candidate.column, recipe):
            continue
        is_leak = answer(w, candidate)
        if is_leak is None:
            is_leak = scanning.is_leak_for(w, candidate, recipe, progress)
        if is_leak:
            yield candidate


def answered_text(ruling: Ruling) -> str:
    """Return the sentence for a leak that rests only on the student's answer."""
    check = tr(CHECKS[ruling.check].title).lower()
    return f"You answered that there is a leak ({check}: “{ruling.subject or ruling.column}”)."


def reason(w: Workspace, recipe: Recipe, progress: Progress = silent) -> str:
    """Return a sentence about the model's first leak; "" if it has none. The first call can be slow."""
    if leak := next(leaks_in(w, recipe, progress), None):
        return leak.sentence

    found = candidates(w, progress)
    w = _workspace_to_scan(w)
    for ruling in w.leakage.all_rulings:
        has_candidate = any(is_about(ruling, candidate) for candidate in found or ())
        reaches_model = studies.detection.scanning.reaches(w, ruling.check, ruling.column, recipe)
        if ruling.leaks and reaches_model and not has_candidate:
            return answered_text(ruling)

    reads_archive = recipe.has_text and w.roles.archived in recipe.texts(w.roles)
    if w.roles.archived and reads_archive and not _archive_is_cleared(w, found):
        return ARCHIVED
    return ""


def _archive_is_cleared(w: Workspace, found: list["Candidate"] | None) -> bool:
    """Return whether the archived text no longer counts as a leak.

    An answer or a fix must have dealt with it, and every candidate that is left in it must have an answer.
    `found` is None if the scan was skipped. Nobody then knows what a fix left, so only an answer counts.
    """
    archive = w.roles.archived
    is_answered = any(ruling.column == archive and not ruling.leaks for ruling in w.leakage.all_rulings)
    if found is None:
        return is_answered
    is_fixed = any(fix.column == archive and fix.action != "deduplicate" for fix in w.leakage.all_fixes)
    if not (is_answered or is_fixed):
        return False
    if archive in w.roles.texts:  # it is a live text too, so its candidates are judged like any others
        return True
    return all(answer(w, candidate) is not None for candidate in found if candidate.column == archive)


def leaks(w: Workspace, recipe: Recipe, progress: Progress = silent) -> bool:
    """Return whether the model has the leak label."""
    return bool(reason(w, recipe, progress))


def warnings(w: Workspace, recipes: Sequence[Recipe]) -> list[str]:
    """Return a warning for each reason why some of these models leak, which names those models."""
    names_by_reason: dict[str, list[str]] = {}
    for recipe in recipes:
        if why := reason(w, recipe):
            names_by_reason.setdefault(why, []).append(wording.quoted(recipe.name))

    sentences = []
    for why, names in names_by_reason.items():
        if len(names) == 1:
            sentences.append(f"{names[0]} leaks. {why}")
        else:
            sentences.append(f"{wording.joined(names, MOST_MODELS_NAMED)} leak. {why}")
    if is_hidden(w):
        sentences.append(HUNT)
    return sentences
