"""What the buttons about leaks do to a workspace: answer a finding, apply a fix, or start and end a hunt."""

from typing import NamedTuple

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
from cycleswap_gui.workspace.leakage import Fix, Hunt, Leakage, Ruling

JUST_FIXED = ("fixed",)
"""Selects no finding, so that a second click cannot apply the next one's fix."""


class FixWords(NamedTuple):
    """The words for one kind of fix."""

    button: str
    """The id of its button. {} stands for the candidate's kind."""
    done: str
    """What to say once it is done. {} stands for the column."""


FIX_WORDS = {
    "strip": FixWords("strip_the_phrase", "phrases removed from {}"),
    "mask": FixWords("mask_the_words", "words replaced in {}"),
    "cut": FixWords("cut_the_remark", "remarks removed from {}"),
    "tidy": FixWords("use_one_format", "one format used in {}"),
    "drop": FixWords("drop_the_column", "{} removed"),
    "deduplicate": FixWords("remove_duplicates", "duplicates in {} removed"),
    "skip_blank": FixWords("skip_blank_texts", "rows with a blank {} left out"),
    "split": FixWords("split_by_{}", "split by {}"),
}
"""By the fix's action."""


def _holder_of(w: Workspace) -> tuple[str, Hunt | Leakage]:
    """Return the path and the struct where new fixes and answers go. During a hunt that is the hunt, so they end with it."""
    if w.leakage.hunt:
        return "leakage.hunt", w.leakage.hunt
    return "leakage", w.leakage


def _quoted_title(w: Workspace, name: str) -> str:
    """Return a column's name as it is shown, in quotation marks. It is looked up before the fixes, which may drop it."""
    columns = tables.cleaned_table(w, silent).columns
    return wording.quoted(next((column.title for column in columns if column.name == name), name))


def ruled(w: Workspace, candidate: Candidate, leaks: bool | None) -> Workspace:
    """Record the student's answer to whether the candidate leaks, in place of any earlier one. None takes it back."""
    path, holder = _holder_of(w)
    rulings = [ruling for ruling in holder.rulings if not leak_labels.is_about(ruling, candidate)]
    if leaks is not None:
        _, _, subject = candidate.key
        rulings.append(Ruling(candidate.kind, candidate.column, subject, leaks))
    return replace_at(w, f"{path}.rulings", tuple(rulings))


def with_fix(w: Workspace, candidate: Candidate) -> Workspace:
    """Apply the candidate's fix.

    The answer about it is removed, since what it was about is gone. But a split can be changed back, so there the
    answer becomes "it leaks", and the leak label returns with the old split.
    """
    fix = candidate.fix
    assert fix
    w = ruled(w, candidate, True if fix.action == "split" else None)
    w = replace_at(w, "looking.leakage.finding", JUST_FIXED)
    path, holder = _holder_of(w)
    w = replace_at(w, f"{path}.fixes", (*holder.fixes, fix))

    if candidate.kind == "duplicates":
        return replace_at(w, "split.copies_together", True)
    if fix.action == "split":  # the kind is "group" or "time", which is also the name of a role
        w = replace_at(w, f"roles.{candidate.kind}", fix.column)
        return replace(w, split=w.split.keeping({*w.split.apart, candidate.kind}))
    if fix.action == "drop":
        return without_columns(w, [fix.column])
    return w


def check_usable(w: Workspace, candidate: Candidate, progress: Progress) -> None:
    """Raise a `UserError` if the fix would undo a split, or leave nothing to train or test a model on."""
    fixed = with_fix(w, candidate)
    for role in w.split.apart:
        column = getattr(w.roles, role)
        if column != getattr(fixed.roles, role):
            if fixed.split.apart == w.split.apart:
                remedy = "A split uses one column of each kind."
            else:
                remedy = "To hide the column from the models, untick it in Data."
            raise UserError(f"It would undo the split by {_quoted_title(w, column)}.", remedy)
    fits.folds(fixed, progress)


def can_fix(w: Workspace, candidate: Candidate, progress: Progress) -> bool:
    """Return whether the candidate has a fix that can be applied now. Only a split can be applied a second time."""
    fix = candidate.fix
    if not fix:
        return False
    if fix in w.leakage.all_fixes and fix.action != "split":
        return False
    try:
        check_usable(w, candidate, progress)
    except UserError:
        return False
    return True


def without_fixes(w: Workspace) -> Workspace:
    """Take back the fixes, and the changes that they made to the split. During a hunt, only the hunt's own."""
    path, holder = _holder_of(w)
    split_columns = {fix.column for fix in holder.fixes if fix.action == "split"}
    split = w.split.keeping([role for role in w.split.apart if getattr(w.roles, role) not in split_columns])
    if split_columns.intersection(
        w.roles.texts
    ):  # a split by a text column is the one that keeps copies together
        split = replace(split, copies_together=False)
    return replace(replace_at(w, f"{path}.fixes", ()), split=split)


def without_hunt(w: Workspace) -> Workspace:
    """End the hunt, with its fixes and answers. A column that it planted loses any role that it was given."""
    hunt = w.leakage.hunt
    if hunt is None:
        return w
    own_columns = w.source.cells.names if isinstance(w.source, Imported) else ()
    for name in (w.roles.target, w.roles.group, w.roles.time, *w.roles.others):
        if name.startswith(COLUMN) and name not in own_columns:
            target = hunt.target if name == w.roles.target else w.roles.target
            w = replace_at(without_columns(w, [name]), "roles.target", target)
    return replace_at(w, "leakage.hunt", None)


def with_hunt(w: Workspace, seed: int) -> Workspace:
    """Start a new hunt in place of any that is running. The seed decides what is planted."""
    w = without_hunt(w)
    roles = w.roles
    hunt = Hunt(seed, roles.text, roles.target, roles.others, roles.archived, more_texts=roles.more_texts)
    w = replace_at(w, "leakage.hunt", hunt)
    return replace_at(w, "looking.leakage", replace(w.looking.leakage, seed=seed, guess="none", clue="texts"))


def _words_for(fix: Fix) -> FixWords:
    """Return the words for a fix. Masking a number and shortening the texts have their own."""
    if fix.action == "mask" and fix.phrases and NUMBER in fix.phrases[0].words:
        return FixWords("mask_the_number", "numbers replaced in {}")
    if fix.limit:
        return FixWords("shorten_every_text", "texts shortened in {}")
    return FIX_WORDS[fix.action]


def fix_button(candidate: Candidate) -> str:
    """Return the id of the button that applies the candidate's fix."""
    assert candidate.fix
    return _words_for(candidate.fix).button.format(candidate.kind)


def fix_text(w: Workspace, fix: Fix) -> str:
    """Return what a fix did, in a few words."""
    if fix.action == "split" and fix.column in w.roles.texts:
        return "copies kept on one side"
    return _words_for(fix).done.format(_quoted_title(w, fix.column))
