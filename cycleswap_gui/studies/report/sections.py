"""The student's sections: keeping a view's figures as one, telling when it is out of date, and making it again."""

import dataclasses
from collections.abc import Collection, Sequence
from itertools import chain

import msgspec
from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.content import set_up, views
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Panel, Passage, Passages, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.by_id import finished
from cycleswap_gui.studies.report.paper import printed
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.report import Origin, Section

OF_THE_TYPED_TEXT = ("lexicon/try_a_text", "lexicon/predict_from_it", "features/follow_a_text")
"""These views show their text in a box, and not in a figure. So a section from one of them gets a figure for it."""
TYPED = "the_typed_text"
"""The id of that figure."""
FINDINGS = "leakage/findings"
_STAYS = "It stays in the report as it is."


def kept(w: Workspace, view: str, panel: Panel, progress: Progress) -> Section:
    """A section with all the figures of a view's panel, in their printed form. Its leak labels must be final.

    `view` is the view's id, or "" for the texts behind a number. The panel's hint is for the screen, and is left out.
    """
    assert not (panel.partial or panel.checking)
    # An empty list of texts only asks the user for a word.
    figures = [
        figure for figure in chain(*panel.figures) if not isinstance(figure, Passages) or figure.passages
    ]
    if not figures:
        raise UserError("This view has no figure to add to the report.")
    if view in OF_THE_TYPED_TEXT:
        figures.insert(0, Passages("The typed text", (Passage("", w.typed.text),), id=TYPED))
    if view == FINDINGS:  # the view may have selected the finding by itself
        w = replace_at(w, "looking.leakage.finding", _finding_in(panel))
    heading = str(views.title(view)) if view else "Examples"
    titled = [dataclasses.replace(figure, title=figure.title or heading) for figure in figures]
    return Section(
        heading,
        figures=tuple(printed(figure) for figure in titled),
        headline=str(panel.headline),
        note=str(panel.note),
        warning=str(panel.warning),
        origin=_origin(w, view, tuple(str(figure.id) for figure in figures), progress),
    )


def _origin(w: Workspace, view: str, figure_ids: tuple[str, ...], progress: Progress) -> Origin:
    """All that is needed later to check these figures, and to make them again."""
    view_settings = {name: getattr(w, name) for name in set_up.OF_VIEWS}
    has_selected_model = 0 <= w.looking.model < len(w.recipes)
    return Origin(
        view=view,
        figures=figure_ids,
        data=tables.source_table(w.source, progress).name,
        fingerprints=tuple(set_up.fingerprints(w, progress).items()),
        settings=msgspec.json.encode(view_settings, enc_hook=str).decode(),
        model=w.recipes[w.looking.model].name if has_selected_model else "",
        fixes=_fixes(w),
    )


def only(section: Section, indices: Collection[int]) -> Section:
    """The section with just the figures at these indices."""
    assert section.origin
    origin = replace(section.origin, figures=tuple(section.origin.figures[index] for index in indices))
    return replace(section, figures=tuple(section.figures[index] for index in indices), origin=origin)


def _finding_in(panel: Panel) -> tuple[str, ...]:
    """The key of the finding that a panel of Findings is about, or () if there is none."""
    if isinstance(panel, studies.leakage.findings.FindingsPanel) and panel.finding:
        return panel.finding.candidate.key
    return ()


def _fixes(w: Workspace) -> tuple[str, ...]:
    """Each leak fix that has been applied, in words."""
    return tuple(studies.detection.leak_edits.fix_text(w, fix) for fix in w.leakage.all_fixes)


def _fixes_since(w: Workspace, origin: Origin) -> list[str]:
    """The leak fixes that were added after a section was made, in words. [] if an earlier one was taken back."""
    now = _fixes(w)
    if origin.fixes is None or now[: len(origin.fixes)] != origin.fixes:
        return []
    return list(dict.fromkeys(now[len(origin.fixes) :]))


def outdated(w: Workspace, progress: Progress) -> dict[int, str]:
    """The index of each section that was made with another set-up, with the warning that its reader needs."""
    origins = {index: section.origin for index, section in enumerate(w.report.sections) if section.origin}
    if not origins:
        return {}
    now = set_up.fingerprints(w, progress)
    warnings = {
        index: _warning(w, origin, set_up.changed(dict(origin.fingerprints), now), progress)
        for index, origin in origins.items()
    }
    return {index: warning for index, warning in warnings.items() if warning}


def _warning(w: Workspace, origin: Origin, changed: list[str], progress: Progress) -> str:
    """What to say of a section, given the parts of the set-up that have `changed` since. "" if it is still true."""
    depends_on_models = not origin.view.startswith("data/")
    if not depends_on_models:
        changed = [name for name in changed if name in set_up.OF_THE_TABLE]
    if "source" in changed and origin.data != tables.source_table(w.source, progress).name:
        return f"This was made from different data from the summary: {wording.quoted(origin.data)}."
    if depends_on_models and (fixes := _fixes_since(w, origin)):
        return f"This was made before the fix: {wording.joined(fixes)}."
    if not changed:
        return ""
    warning = (
        f"This was made before a change to {set_up.in_words(changed)}, so it can differ from the summary."
    )
    if depends_on_models and ("leakage" in changed or "rulings" in changed):
        return f"{warning} It may contain a leak that has no label."
    return warning


def has_a_later_one(sections: Sequence[Section], index: int, outdated: Collection[int]) -> bool:
    """Does the report also have the figures of the section at `index` as they are now?"""
    origin = sections[index].origin
    assert origin
    current = [section.origin for place, section in enumerate(sections) if place not in outdated]
    return any(other and (other.view, other.figures) == (origin.view, origin.figures) for other in current)


def _as_it_was_viewed(w: Workspace, origin: Origin, problem: str) -> Workspace:
    """Today's set-up, with a section's own view settings and selected model. An error starts with `problem`."""
    names = [recipe.name for recipe in w.recipes]
    if origin.model and origin.model not in names:
        raise UserError(f"{problem} Its model, {wording.quoted(origin.model)}, is no longer there.", _STAYS)
    if origin.view not in views.IDS:
        raise UserError(problem, _STAYS)
    try:
        stored = msgspec.json.decode(origin.settings, type=dict)
        w = set_up.with_stored(w, {name: stored[name] for name in set_up.OF_VIEWS if name in stored})
    except msgspec.MsgspecError as error:
        raise UserError(problem, _STAYS) from error
    return replace_at(w, "looking.model", names.index(origin.model) if origin.model else -1)


def as_it_is_now(w: Workspace, old: Section, progress: Progress) -> Section:
    """A new section with the same figures of the same view, under today's set-up. It does not have the old comment."""
    origin = old.origin
    assert origin
    problem = f"{wording.quoted(old.heading)} cannot be made again."
    w = _as_it_was_viewed(w, origin, problem)
    panel = finished(origin.view, w, progress)
    is_of_a_finding = origin.view == FINDINGS and w.looking.leakage.show == "findings"
    if is_of_a_finding and _finding_in(panel) != w.looking.leakage.finding:
        remedy = f"{_STAYS} For the score now, add Compare's chart."
        raise UserError(f"{problem} Its finding is no longer there.", remedy)

    new = kept(w, origin.view, panel, progress)
    assert new.origin
    ids = new.origin.figures
    if not set(origin.figures) <= set(ids):
        raise UserError(f"{problem} Its view now shows other figures.", _STAYS)
    when = "after the fix" if _fixes_since(w, origin) else "after the change"
    new = replace(new, heading=f"{old.heading}, {when}", note=new.note if old.note else "")
    return only(new, [ids.index(id) for id in origin.figures])
