"""Trying a new rule, and the cleaning in plain sentences for the report and the exports."""

from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.cleaning import with_rule
from cycleswap_gui.workspace.data import Condition


def with_checked_rule(w: Workspace, rule: Condition, progress: Progress) -> Workspace:
    """Refuses a value that the column cannot hold, and a rule that leaves no row."""
    from cycleswap_gui.engine import cleaning  # late: it loads the readers of numbers and dates

    cleaning.kept(tables.source_table(w.source, progress)[rule.column], rule, progress)
    tables.cleaned_table(w := with_rule(w, rule), progress)
    return w


def changes(w: Workspace, progress: Progress) -> list[str]:
    """What the user did to the table: each rule, the rows left out, and the new names."""
    table, names = tables.cleaned_table(w, progress), w.source.cleaning.names
    said = tables.removal_notes(table, w.roles)
    said += [f"The column “{old}” is shown as “{new}”." for old, new in names]
    for new in dict.fromkeys(new for _, new in w.roles.class_names):
        olds = [f"“{old}”" for old, name in w.roles.class_names if name == new]
        said.append(f"The class{'es' * (len(olds) > 1)} {wording.joined(olds, 50)} became “{new}”.")
    return said


def account(w: Workspace, progress: Progress) -> list[str]:
    """All that stands between the file and the rows that the models use, in order. Empty if nothing does."""
    caveats, done = tables.caveats(tables.problem_of(w, progress)), changes(w, progress)
    return list(dict.fromkeys([*caveats, *done]))
