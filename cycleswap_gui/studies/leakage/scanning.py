"""Runs the checks, each once per table, and ranks what they find."""

from collections.abc import Iterable

from cycleswap_gui.engine.leakage import column, too_good
from cycleswap_gui.engine.leakage.case import Case
from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Generated, Workspace


def ranked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda each: (each.verdict != "leak", -each.weight)))


def scan(w: Workspace, progress: Progress) -> tuple[Finding, ...]:
    """What was found, the most serious first."""
    case = Case(tables.problem_of(w, progress))
    outcomes = column.check(case, progress), too_good.check(case, isinstance(w.source, Generated), progress)
    return ranked(each for outcome in outcomes for each in outcome.findings)
