"""The one place that decides whether a model carries the leak mark.

A mark waits for the scan. Only under `drafted` is it given at once, and then the panel says that it is not final.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar

from msgspec import structs

from cycleswap_gui import cache, studies
from cycleswap_gui.panel import Claim, Panel, wording
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Recipe, Roles, Source, Split, Workspace, others_of, replace_at
from cycleswap_gui.workspace.leakage import Check, Leakage

if TYPE_CHECKING:
    from cycleswap_gui.engine.leakage.finding import Finding

T = TypeVar("T")
CHECKING = "Still checking for leaks…"
HUNT = "A leak hunt is running, so a leak that it added is not marked until you give your answer."
ARCHIVED = "The archived text was recorded after the outcome."
_drafts: ContextVar["dict[object, Scan] | None"] = ContextVar("drafts", default=None)
"""During a draft: the scans that were asked about, as far as they had come."""


class Scan(NamedTuple):
    found: list["Finding"]
    earlier: list["Finding"]
    """The leaks from before the last fix, which stand until the checks are done."""
    done: bool


def drafted(work: Callable[[], T]) -> T:
    """The work's result without waiting for the scan. A panel that the scan could still change says so.

    So does each of its figures, which can be copied or saved alone.
    """
    token = _drafts.set(drafts := dict[object, Scan]())
    try:
        result = work()
    finally:
        _drafts.reset(token)
    if all(each.done for each in drafts.values()) or not isinstance(result, Panel):
        return result
    figures = tuple(tuple(replace(each, caveat=CHECKING) for each in row) for row in result.figures)
    return replace(
        result, headline=Claim(f"{result.headline} {CHECKING}", False), figures=figures, checking=True
    )


def is_hidden(w: Workspace) -> bool:
    """Until a hunt has its answer, nothing may tell what was planted."""
    return w.leakage.hunt is not None and w.leakage.hunt.answer is None


def _affects(w: Workspace, kind: str, column: str, recipe: Recipe) -> bool:
    if kind in ("group", "time"):
        return kind not in w.split.apart or getattr(w.roles, kind) != column
    if kind == "duplicates" and w.split.copies_together:
        return False
    is_number = kind == "target_in_text" and (w.roles.task == "number" or w.roles.cut is not None)
    reads = any(feature.reads_numbers or not is_number for feature in recipe.features.values())
    return (reads and column in recipe.texts(w.roles)) or column in others_of(w, recipe)


def concerns(w: Workspace, finding: "Finding", recipe: Recipe) -> bool:
    """Has this model to do with the finding? A proxy is in the text's words, and reused test rows are every model's."""
    column = finding.fix.column if finding.kind == "proxy" and finding.fix else finding.column
    columns = finding.evidence if finding.kind == "duplicates" else (column,)
    return finding.kind == "procedure" or any(_affects(w, finding.kind, each, recipe) for each in columns)


def answer(w: Workspace, finding: "Finding") -> bool | None:
    """Whether the student said that it leaks."""
    return {each.key: each.leaks for each in w.leakage.all_rulings}.get(finding.key)


def verdict(w: Workspace, finding: "Finding") -> Literal["leak", "review", "cleared"]:
    """The student's answer overrules the check."""
    said = answer(w, finding)
    return finding.verdict if said is None else "leak" if said else "cleared"


def _same(one: "Finding", other: "Finding") -> bool:
    """What is left after copies are removed is a different question."""
    shared = one.key == other.key or (one.key[:2] == other.key[:2] and {*one.evidence} & {*other.evidence})
    return bool(shared) and one.kind != "duplicates"


def scan(w: Workspace, progress: Progress, only: frozenset[Check] = frozenset()) -> Scan:
    """Fixing one leak can weaken the evidence for another, so what was a leak stays one while it is still found."""
    scanning, drafts = studies.scanning, _drafts.get()
    results = scanning.outcomes(w, progress, len(scanning.TITLES) * (drafts is None), only)
    found, earlier = list(scanning.ranked(w, results)), list["Finding"]()
    done = len(results) == len(only or scanning.TITLES)
    path, holder = studies.leak_edits.holder_of(w)
    fixed = {fix.column for fix in holder.fixes if fix.action != "split"}
    if fixed and (not done or any(f.verdict == "review" and f.column in fixed for f in found)):
        before = scan(
            replace_at(w, f"{path}.fixes", holder.fixes[:-1]), progress, frozenset(scanning.LEAKING)
        )
        leaks = [each for each in (*before.found, *before.earlier) if each.verdict == "leak"]
        found = [replace(f, verdict="leak") if any(_same(f, leak) for leak in leaks) else f for f in found]
        found.sort(key=lambda each: each.verdict != "leak")
        earlier, done = [] if done else leaks, done and before.done
    if drafts is not None and not done and not only:
        drafts[w] = Scan(found, earlier, done)
    return Scan(found, earlier, done)


def _for_marks(source: Source, roles: Roles, split: Split, leakage: Leakage, progress: Progress) -> Scan:
    """The part of the scan that can mark a model: what can be a leak, and what the student has called one."""
    answered = (each.check for each in leakage.all_rulings if each.leaks)
    w = Workspace(source, roles, (), split=split, leakage=leakage)
    return scan(w, progress, frozenset((*studies.scanning.LEAKING, *answered)))


_finished = cache.cached(_for_marks)


def _scanned(w: Workspace) -> Workspace:
    return studies.leak_edits.without_hunt(w) if is_hidden(w) else w


def prepare(w: Workspace, progress: Progress) -> Scan:
    """Call before asking for marks, so that the scan shows its progress and can be stopped.

    Every model and every selection shares the result.
    """
    w, drafts = _scanned(w), _drafts.get()
    key = w.source, w.roles, w.split, structs.replace(w.leakage, tried=())
    if drafts is None or cache.holds(_finished, *key):
        return _finished(*key, progress)
    if key not in drafts:
        drafts[key] = _for_marks(*key, progress)
    return drafts[key]


def reasons(w: Workspace, recipe: Recipe) -> list[str]:
    """A sentence for each leak in what the model reads."""
    (found, earlier, done), w = prepare(w, silent), _scanned(w)
    found = found + earlier
    open_ = [f for f in found if verdict(w, f) != "cleared" and concerns(w, f, recipe)]
    said = [each.summary for each in open_ if verdict(w, each) == "leak"]
    keys, places = {each.key for each in found}, {each.key[:2] for each in open_}
    for ruling in w.leakage.all_rulings:
        # A fix can reword a finding, so an answer holds while anything of its kind is left in its column.
        holds = ruling.key not in keys and (not done or ruling.key[:2] in places)
        if ruling.leaks and holds and _affects(w, ruling.check, ruling.column, recipe):
            said.append(
                f"You answered that {studies.leak_edits.titled(w, ruling.column)} is not known when the model is used."
            )
    if not said and w.roles.archived and recipe.has_text and w.roles.archived in recipe.texts(w.roles):
        said += [ARCHIVED] * (not _archive_is_clean(w, open_, done))
    return list(dict.fromkeys(said))


def _archive_is_clean(w: Workspace, open_: Sequence["Finding"], done: bool) -> bool:
    """Archived text leaks unless an answer or a fix deals with it, and nothing is left that the live text lacks."""
    name = w.roles.archived
    answered = any(each.column == name and not each.leaks for each in w.leakage.all_rulings)
    cleaned = any(each.column == name and each.action != "deduplicate" for each in w.leakage.all_fixes)
    left = name not in w.roles.texts and any(each.column == name for each in open_)
    return (answered or (cleaned and done)) and not left


def leaks(w: Workspace, recipe: Recipe) -> bool:
    return bool(reasons(w, recipe))


def warnings(w: Workspace, recipes: Sequence[Recipe]) -> list[str]:
    """Which of these models leak, and the main reason."""
    names: dict[str, list[str]] = {}
    for recipe in recipes:
        for reason in reasons(w, recipe)[:1]:
            names.setdefault(reason, []).append(wording.quoted(recipe.name))
    said = [
        f"{wording.joined(each, 3)} {'leaks' if len(each) == 1 else 'leak'}. {reason}"
        for reason, each in names.items()
    ]
    return said + [HUNT] * is_hidden(w)
