"""Trying a new rule, and the cleaning in plain sentences for the report and the exports."""

from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.cleaning import with_rule
from cycleswap_gui.workspace.data import Condition

MOST_NAMED_CLASSES = 50
"""How many of the classes that were merged into one are named in the sentence about it."""


def with_checked_rule(w: Workspace, rule: Condition, progress: Progress) -> Workspace:
    """Return the workspace with one more rule for which rows to keep.

    It raises a `UserError` if the rule has a value that its column cannot hold, or if it leaves no row.
    """
    from cycleswap_gui.engine import cleaning  # late: it loads the readers of numbers and dates

    # The results of `kept` and `cleaned_table` are not needed. They are called for the errors that they raise.
    column = tables.source_table(w.source, progress)[rule.column]
    cleaning.kept(column, rule, progress)
    w = with_rule(w, rule)
    tables.cleaned_table(w, progress)
    return w


def changes(w: Workspace, progress: Progress) -> list[str]:
    """Return a sentence for each thing that the user did to the table: rules, rows left out, and new names."""
    sentences = tables.removal_notes(tables.cleaned_table(w, progress), w.roles)
    for old_name, new_name in w.source.cleaning.names:
        sentences.append(f"The column “{old_name}” is shown as “{new_name}”.")
    old_classes: dict[str, list[str]] = {}
    for old_name, new_name in w.roles.class_names:
        old_classes.setdefault(new_name, []).append(f"“{old_name}”")
    for new_name, old_names in old_classes.items():
        if len(old_names) == 1:
            sentences.append(f"The class {old_names[0]} became “{new_name}”.")
        else:
            sentences.append(
                f"The classes {wording.joined(old_names, MOST_NAMED_CLASSES)} became “{new_name}”."
            )
    return sentences


def account(w: Workspace, progress: Progress) -> list[str]:
    """Return sentences on every way in which the models' rows differ from the file's. There may be none."""
    caveats = tables.caveats(tables.problem_of(w, progress))
    return list(dict.fromkeys([*caveats, *changes(w, progress)]))
