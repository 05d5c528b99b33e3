"""The one place that decides whether a model carries the leak mark.

A mark waits for the scan. Only under `drafted` is it given at once, and then the panel says that it is not final.
"""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from cycleswap_gui import studies
from cycleswap_gui.content.checks import CHECKS
from cycleswap_gui.panel import Claim, Panel, tr, wording
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Recipe, Workspace
from cycleswap_gui.workspace.leakage import Ruling

if TYPE_CHECKING:
    from cycleswap_gui.engine.leakage.candidate import Candidate

T = TypeVar("T")
CHECKING = "Still checking for leaks…"
HUNT = "A leak hunt is running, so a leak that it added is not marked until you give your answer."
ARCHIVED = "The archived text was recorded after the outcome."
_skipped: ContextVar[list[Workspace] | None] = ContextVar("skipped", default=None)
"""During a draft: the workspaces whose scan was not waited for."""


def drafted(work: Callable[[], T]) -> T:
    """The work's result without waiting for the scan. A panel that the scan could still change says so.

    So does each of its figures, which can be copied or saved alone.
    """
    token = _skipped.set(skipped := list[Workspace]())
    try:
        result = work()
    finally:
        _skipped.reset(token)
    if not skipped or not isinstance(result, Panel):
        return result
    figures = tuple(tuple(replace(each, caveat=CHECKING) for each in row) for row in result.figures)
    return replace(
        result, headline=Claim(f"{result.headline} {CHECKING}", False), figures=figures, checking=True
    )


def is_hidden(w: Workspace) -> bool:
    """Until a hunt has its answer, nothing may tell what was planted."""
    return w.leakage.hunt is not None and w.leakage.hunt.answer is None


def _scanned(w: Workspace) -> Workspace:
    return studies.detection.leak_edits.without_hunt(w) if is_hidden(w) else w


def candidates(w: Workspace, progress: Progress) -> list["Candidate"] | None:
    """What the scan found in the columns that models read. None in a draft, if the scan is not done."""
    w, skipped = _scanned(w), _skipped.get()
    if skipped is not None and not studies.detection.scanning.is_scanned(w, progress):
        skipped.append(w)
        return None
    return studies.detection.scanning.candidates(w, progress)


def is_about(ruling: Ruling, candidate: "Candidate") -> bool:
    """Other rows can change which of a family's phrases comes first, so an answer about any of them counts."""
    same_place = (ruling.check, ruling.column) == (candidate.kind, candidate.column)
    return same_place and ruling.subject in ("", *candidate.evidence)


def answer(w: Workspace, candidate: "Candidate") -> bool | None:
    """Whether the student said that it leaks; None if they have not said."""
    return next((each.leaks for each in reversed(w.leakage.all_rulings) if is_about(each, candidate)), None)


def leaks_in(w: Workspace, recipe: Recipe, progress: Progress) -> Iterator["Candidate"]:
    """The candidates that mark this model, each measured when it is asked for. An answer overrules the checks."""
    found, w = candidates(w, progress) or [], _scanned(w)
    for candidate in found:
        if studies.detection.scanning.reaches(w, candidate.kind, candidate.column, recipe):
            said = answer(w, candidate)
            if said or (
                said is None and studies.detection.scanning.is_leak_for(w, candidate, recipe, progress)
            ):
                yield candidate


def answered_text(ruling: Ruling) -> str:
    about = ruling.subject or ruling.column
    return f"You answered that there is a leak ({tr(CHECKS[ruling.check].title).lower()}: “{about}”)."


def reason(w: Workspace, recipe: Recipe, progress: Progress = silent) -> str:
    """A sentence about the first leak in what the model reads; "" if it has none. The first call can be slow."""
    if leak := next(leaks_in(w, recipe, progress), None):
        return leak.sentence
    found, w = candidates(w, progress), _scanned(w)
    for ruling in w.leakage.all_rulings:
        # An answer counts until a fix ends it, also while the scan has no candidate for it.
        is_open = ruling.leaks and not any(is_about(ruling, each) for each in found or ())
        if is_open and studies.detection.scanning.reaches(w, ruling.check, ruling.column, recipe):
            return answered_text(ruling)
    reads_archive = recipe.has_text and w.roles.archived in recipe.texts(w.roles)
    if w.roles.archived and reads_archive and not _archive_is_clean(w, found):
        return ARCHIVED
    return ""


def _archive_is_clean(w: Workspace, found: list["Candidate"] | None) -> bool:
    """Archived text leaks unless an answer or a fix deals with it, and nothing is left that the live text lacks."""
    name = w.roles.archived
    answered = any(each.column == name and not each.leaks for each in w.leakage.all_rulings)
    fixed = any(each.column == name and each.action != "deduplicate" for each in w.leakage.all_fixes)
    if found is None:
        return answered
    is_left = name not in w.roles.texts and any(
        each.column == name and answer(w, each) is None for each in found
    )
    return (answered or fixed) and not is_left


def leaks(w: Workspace, recipe: Recipe, progress: Progress = silent) -> bool:
    return bool(reason(w, recipe, progress))


def warnings(w: Workspace, recipes: Sequence[Recipe]) -> list[str]:
    """Which of these models leak, and the main reason."""
    names: dict[str, list[str]] = {}
    for recipe in recipes:
        if why := reason(w, recipe):
            names.setdefault(why, []).append(wording.quoted(recipe.name))
    said = [
        f"{wording.joined(each, 3)} {'leaks' if len(each) == 1 else 'leak'}. {why}"
        for why, each in names.items()
    ]
    if is_hidden(w):
        said.append(HUNT)
    return said
