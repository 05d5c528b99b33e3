"""What the Leakage tab's buttons do to a workspace."""

from typing import Any

from msgspec.structs import replace

from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.engine.leakage.planting import COLUMN
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Imported, Workspace, replace_at
from cycleswap_gui.workspace.edits import without_columns
from cycleswap_gui.workspace.leakage import Hunt, Ruling

JUST_FIXED = ("fixed",)
"""Selects no finding, so that a second click cannot apply the next one's fix."""


def holder_of(w: Workspace) -> tuple[str, Any]:
    """Where new fixes and rulings go: into the hunt, while there is one."""
    return ("leakage.hunt", w.leakage.hunt) if w.leakage.hunt else ("leakage", w.leakage)


def titled(w: Workspace, name: str) -> str:
    """A column's name as it is shown, in quotation marks. A fix may have dropped the column."""
    columns = tables.cleaned_table(w, silent).columns
    return wording.quoted(next((each.title for each in columns if each.name == name), name))


def ruled(w: Workspace, finding: Finding, leaks: bool | None) -> Workspace:
    """None takes the answer back."""
    path, holder = holder_of(w)
    rulings = tuple(each for each in holder.rulings if each.key != finding.key)
    new = () if leaks is None else (Ruling(finding.kind, finding.column, finding.subject, leaks),)
    return replace_at(w, f"{path}.rulings", rulings + new)


def with_fix(w: Workspace, finding: Finding) -> Workspace:
    """The answer goes with what it was about. A split can be changed back, so there the answer becomes "it leaks"."""
    fix = finding.fix
    assert fix
    w = replace_at(ruled(w, finding, fix.action == "split" or None), "looking.leakage.finding", JUST_FIXED)
    path, holder = holder_of(w)
    w = replace_at(w, f"{path}.fixes", (*holder.fixes, fix))
    if finding.kind == "duplicates":
        return replace_at(w, "split.copies_together", True)
    if fix.action == "split":
        w = replace_at(w, f"roles.{finding.kind}", fix.column)
        return replace(w, split=w.split.keeping({*w.split.apart, finding.kind}))
    return without_columns(w, [fix.column]) if fix.action == "drop" else w


def without_fixes(w: Workspace) -> Workspace:
    path, holder = holder_of(w)
    columns = {fix.column for fix in holder.fixes if fix.action == "split"}
    split = w.split.keeping([role for role in w.split.apart if getattr(w.roles, role) not in columns])
    if columns.intersection(w.roles.texts):
        split = replace(split, copies_together=False)
    return replace(replace_at(w, f"{path}.fixes", ()), split=split)


def without_hunt(w: Workspace) -> Workspace:
    """No role may be left with the planted column."""
    hunt, own = w.leakage.hunt, w.source.cells.names if isinstance(w.source, Imported) else ()
    if hunt is None:
        return w
    for name in (w.roles.target, w.roles.group, w.roles.time, *w.roles.others):
        if name.startswith(COLUMN) and name not in own:
            w = replace_at(
                without_columns(w, [name]),
                "roles.target",
                hunt.target if name == w.roles.target else w.roles.target,
            )
    return replace_at(w, "leakage.hunt", None)


def with_hunt(w: Workspace, seed: int) -> Workspace:
    w = without_hunt(w)
    roles = w.roles
    hunt = Hunt(seed, roles.text, roles.target, roles.others, roles.archived, more_texts=roles.more_texts)
    w = replace_at(w, "leakage.hunt", hunt)
    return replace_at(w, "looking.leakage", replace(w.looking.leakage, seed=seed, guess="none", clue="texts"))
