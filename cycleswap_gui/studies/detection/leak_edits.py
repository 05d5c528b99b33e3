"""What the Leakage tab's buttons do to a workspace."""

from typing import Any

from msgspec.structs import replace

from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.leakage.planting import COLUMN
from cycleswap_gui.engine.leakage.tokens import NUMBER
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.studies import fits, leak_labels, tables
from cycleswap_gui.workspace import Imported, Workspace, replace_at
from cycleswap_gui.workspace.edits import without_columns
from cycleswap_gui.workspace.leakage import Fix, Hunt, Ruling

JUST_FIXED = ("fixed",)
"""Selects no finding, so that a second click cannot apply the next one's fix."""


def holder_of(w: Workspace) -> tuple[str, Any]:
    """Where new fixes and rulings go: into the hunt, while there is one."""
    return ("leakage.hunt", w.leakage.hunt) if w.leakage.hunt else ("leakage", w.leakage)


def titled(w: Workspace, name: str) -> str:
    """A column's name as it is shown, in quotation marks. A fix may have dropped the column."""
    columns = tables.cleaned_table(w, silent).columns
    return wording.quoted(next((each.title for each in columns if each.name == name), name))


def ruled(w: Workspace, candidate: Candidate, leaks: bool | None) -> Workspace:
    """None takes the answer back."""
    path, holder = holder_of(w)
    rulings = tuple(each for each in holder.rulings if not leak_labels.is_about(each, candidate))
    new = () if leaks is None else (Ruling(candidate.kind, candidate.column, candidate.key[2], leaks),)
    return replace_at(w, f"{path}.rulings", rulings + new)


def with_fix(w: Workspace, candidate: Candidate) -> Workspace:
    """The answer goes with what it was about. A split can be changed back, so there the answer becomes "it leaks"."""
    fix = candidate.fix
    assert fix
    w = replace_at(ruled(w, candidate, fix.action == "split" or None), "looking.leakage.finding", JUST_FIXED)
    path, holder = holder_of(w)
    w = replace_at(w, f"{path}.fixes", (*holder.fixes, fix))
    if candidate.kind == "duplicates":
        return replace_at(w, "split.copies_together", True)
    if fix.action == "split":
        w = replace_at(w, f"roles.{candidate.kind}", fix.column)
        return replace(w, split=w.split.keeping({*w.split.apart, candidate.kind}))
    return without_columns(w, [fix.column]) if fix.action == "drop" else w


def check_usable(w: Workspace, candidate: Candidate, progress: Progress) -> None:
    """Raises UserError if the fix would undo a split, or leave nothing to test a model on."""
    clean = with_fix(w, candidate)
    for role in w.split.apart:
        if (kept := getattr(w.roles, role)) != getattr(clean.roles, role):
            if clean.split.apart == w.split.apart:
                remedy = "A split uses one column of each kind."
            else:
                remedy = "To hide the column from the models, untick it in Data."
            raise UserError(f"It would undo the split by {titled(w, kept)}.", remedy)
    fits.folds(clean, progress)


def can_fix(w: Workspace, candidate: Candidate, progress: Progress) -> bool:
    """Has it a fix that can be applied, and has not been?"""
    if not candidate.fix or (candidate.fix in w.leakage.all_fixes and candidate.fix.action != "split"):
        return False
    try:
        check_usable(w, candidate, progress)
    except UserError:
        return False
    return True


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


FIX_WORDS = {
    "strip": ("strip_the_phrase", "phrases removed from {}"),
    "mask": ("mask_the_words", "words replaced in {}"),
    "cut": ("cut_the_remark", "remarks removed from {}"),
    "tidy": ("use_one_format", "one format used in {}"),
    "drop": ("drop_the_column", "{} removed"),
    "deduplicate": ("remove_duplicates", "duplicates in {} removed"),
    "skip_blank": ("skip_blank_texts", "rows with a blank {} left out"),
    "split": ("split_by_{}", "split by {}"),
}
"""For each action: the id of its button, and what to say once it is done."""


def _words_for(fix: Fix) -> tuple[str, str]:
    if fix.action == "mask" and any(NUMBER in each.words for each in fix.phrases[:1]):
        return "mask_the_number", "numbers replaced in {}"
    if fix.limit:
        return "shorten_every_text", "texts shortened in {}"
    return FIX_WORDS[fix.action]


def fix_button(candidate: Candidate) -> str:
    """The id of the button that applies its fix."""
    assert candidate.fix
    return _words_for(candidate.fix)[0].format(candidate.kind)


def fix_text(w: Workspace, fix: Fix) -> str:
    """What was done, in a few words."""
    if fix.action == "split" and fix.column in w.roles.texts:
        return "copies kept on one side"
    return _words_for(fix)[1].format(titled(w, fix.column))
