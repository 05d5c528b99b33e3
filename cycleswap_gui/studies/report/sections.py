"""Keeping a view's figures as a section, telling when the set-up has changed since, and making a new one beside it."""

import dataclasses
import zlib
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import fields, replace

from cycleswap_gui import __version__, studies
from cycleswap_gui.cache import cached
from cycleswap_gui.content import lessons, views
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Panel, Passage, Passages, wording
from cycleswap_gui.progress import Progress, chunks
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.by_id import finished
from cycleswap_gui.studies.report.paper import printed
from cycleswap_gui.workspace import Cells, Workspace, replace_at
from cycleswap_gui.workspace.report import Origin, Section

OF_VIEWS = ("looking", "draft", "typed", "pinned", "hard_cases", "costs", "explore", "reveal")
"""Settings that the summary does not read. A section keeps them, to make its figures again."""
OF_THE_TABLE = {
    "source": "the data",
    "cleaning": "the cleaning",
    "roles": "the choice of columns",
    "leakage": "the leak fixes",
    "version": "the version of CycleSwap",
}
"""All that the Data tab's figures depend on."""
SET_UP = OF_THE_TABLE | {
    "split": "the split",
    "metric": "the metric",
    "lexicon": "the lexicon",
    "rulings": "the answers about leaks",
}
"""Every other field of the workspace is a setting of the models."""
TYPED = "the_typed_text"
FINDINGS = "leakage/findings"
OF_THE_TYPED_TEXT = ("lexicon/try_a_text", "lexicon/predict_from_it", "features/follow_a_text")
"""These views show their text in a box, and not in a figure."""


@cached
def _checksum(cells: Cells, progress: Progress) -> int:
    total = zlib.crc32(repr(cells.names).encode())
    for column in cells.columns:
        for part in chunks(len(column), 2_000, "Checking the report's figures", progress):
            total = zlib.crc32("\0".join(column[part]).encode("utf-8", "replace"), total)
    return total


def _essence(thing: Any, progress: Progress) -> Any:
    """The same after saving and opening, and after a new setting is added with its default."""
    if isinstance(thing, msgspec.Struct):
        values = ((each, getattr(thing, each.name)) for each in fields(thing))
        return {each.name: _essence(value, progress) for each, value in values if value != each.default}
    if isinstance(thing, tuple):
        return [_essence(each, progress) for each in thing]
    if isinstance(thing, Cells):
        return _checksum(thing, progress)
    return float(thing) if isinstance(thing, int | float) else thing


def fingerprints(w: Workspace, progress: Progress) -> dict[str, int]:
    rest = {each.name: each.default for each in fields(w) if each.name in OF_VIEWS + lessons.NOT_SETTINGS}
    set_up = {"leakage": {}} | _essence(replace_at(replace(w, **rest), "leakage.tried", ()), progress)
    for whole, part in (("source", "cleaning"), ("leakage", "rulings")):
        set_up[part] = set_up[whole].pop(part, None)
    set_up["version"] = __version__
    return {name: zlib.crc32(repr(value).encode()) for name, value in set_up.items()}


def in_words(changed: Iterable[str]) -> str:
    """Some parts of the set-up, for a sentence."""
    return wording.joined(list(dict.fromkeys(SET_UP.get(name, "the models") for name in changed)))


def _fixes(w: Workspace) -> tuple[str, ...]:
    return tuple(studies.detection.leak_edits.fix_text(w, fix) for fix in w.leakage.all_fixes)


def _fixes_since(w: Workspace, origin: Origin) -> list[str]:
    now, then = _fixes(w), origin.fixes
    return list(dict.fromkeys(now[len(then) :])) if then is not None and now[: len(then)] == then else []


def has_a_later_one(sections: Sequence[Section], place: int, outdated: Collection[int]) -> bool:
    """Does the report also have this section's figures as they are now?"""
    origin = sections[place].origin
    assert origin
    current = [each.origin for n, each in enumerate(sections) if each.origin and n not in outdated]
    return any((each.view, each.figures) == (origin.view, origin.figures) for each in current)


def outdated(w: Workspace, progress: Progress) -> dict[int, str]:
    """By the place of each section whose figures were made with another set-up: what its reader must know."""
    origins = {n: section.origin for n, section in enumerate(w.report.sections) if section.origin}
    now, said = fingerprints(w, progress) if origins else {}, {}
    for place, origin in origins.items():
        then, of_models = dict(origin.fingerprints), not origin.view.startswith("data/")
        changed = [n for n in now | then if now.get(n) != then.get(n) and (of_models or n in OF_THE_TABLE)]
        if "source" in changed and origin.data != tables.source_table(w.source, progress).name:
            said[place] = (
                f"This was made from different data from the summary: {wording.quoted(origin.data)}."
            )
        elif of_models and (fixes := _fixes_since(w, origin)):
            said[place] = f"This was made before the fix: {wording.joined(fixes)}."
        elif changed:
            what = in_words(changed)
            said[place] = f"This was made before a change to {what}, so it can differ from the summary."
            said[place] += " It may contain a leak that is not marked." * (
                of_models and bool({"leakage", "rulings"} & {*changed})
            )
    return said


def _finding_in(panel: Panel) -> tuple[str, ...]:
    """The key of the finding that a panel of Findings is about, if any."""
    if isinstance(panel, studies.leakage.findings.FindingsPanel) and panel.finding:
        return panel.finding.candidate.key
    return ()


def kept(w: Workspace, view: str, panel: Panel, progress: Progress) -> Section:
    """All the figures of a panel whose leak marks are final."""
    assert not (panel.partial or panel.checking)
    figures = list(chain(*panel.figures))
    if not figures:
        raise UserError("This view has no figure to add to the report.")
    if view in OF_THE_TYPED_TEXT:
        figures.insert(0, Passages("The typed text", (Passage("", w.typed.text),), id=TYPED))
    if view == FINDINGS:  # the view may have selected it by itself
        w = replace_at(w, "looking.leakage.finding", _finding_in(panel))
    heading = str(views.title(view)) if view else "Examples"
    figures = [dataclasses.replace(each, title=each.title or heading) for each in figures]
    origin = Origin(
        view,
        tuple(str(figure.id) for figure in figures),
        tables.source_table(w.source, progress).name,
        tuple(fingerprints(w, progress).items()),
        msgspec.json.encode({name: getattr(w, name) for name in OF_VIEWS}, enc_hook=str).decode(),
        w.recipes[w.looking.model].name if 0 <= w.looking.model < len(w.recipes) else "",
        _fixes(w),
    )
    headline, note, warning = map(str, (panel.headline, panel.note, panel.warning))
    return Section(heading, "", tuple(map(printed, figures)), headline, note, warning, origin)


def only(section: Section, places: Collection[int]) -> Section:
    """With just these of its figures."""
    assert section.origin
    section = replace_at(section, "origin.figures", tuple(section.origin.figures[n] for n in places))
    return replace(section, figures=tuple(section.figures[n] for n in places))


def as_it_is_now(w: Workspace, old: Section, progress: Progress) -> Section:
    """A new section with the same figures of the same view, under today's set-up. It has none of the student's words."""
    assert old.origin
    origin, names = old.origin, [recipe.name for recipe in w.recipes]
    problem = f"{wording.quoted(old.heading)} cannot be made again."
    remedy = "It stays in the report as it is."
    if origin.model and origin.model not in names:
        raise UserError(f"{problem} Its model, {wording.quoted(origin.model)}, is no longer there.", remedy)
    try:
        stored, kinds = msgspec.json.decode(origin.settings, type=dict), {f.name: f.type for f in fields(w)}
        w = replace(w, **{n: msgspec.convert(stored[n], kinds[n]) for n in OF_VIEWS if n in stored})
    except msgspec.MsgspecError as error:
        raise UserError(problem, remedy) from error
    if origin.view not in views.IDS:
        raise UserError(problem, remedy)
    w = replace_at(w, "looking.model", names.index(origin.model) if origin.model else -1)
    panel = finished(origin.view, w, progress)
    if (
        origin.view == FINDINGS
        and w.looking.leakage.show == "findings"
        and _finding_in(panel) != w.looking.leakage.finding
    ):
        raise UserError(
            f"{problem} Its finding is no longer there.", f"{remedy} For the score now, add Compare's chart."
        )
    new = kept(w, origin.view, panel, progress)
    assert new.origin
    ids = new.origin.figures
    if not set(origin.figures) <= set(ids):
        raise UserError(f"{problem} Its view now shows other figures.", remedy)
    when = "after the fix" if _fixes_since(w, origin) else "after the change"
    new = replace(new, heading=f"{old.heading}, {when}", note=new.note if old.note else "")
    return only(new, [ids.index(id) for id in origin.figures])
