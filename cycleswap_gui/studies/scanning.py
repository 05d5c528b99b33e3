"""Runs the checks, each once per table, and ranks what they find."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from msgspec import structs

from cycleswap_gui import cache
from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine import leakage
from cycleswap_gui.engine.leakage import causes, procedure
from cycleswap_gui.engine.leakage.context import LeakContext
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.panel import tr
from cycleswap_gui.progress import Progress, part, silent
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Generated, Split, Workspace, recipes
from cycleswap_gui.workspace.leakage import Check

TITLES: dict[Check, str] = {
    "column": tr("telling_column"),
    "target_in_text": tr("target_in_the_text"),
    "phrase": tr("repeated_phrase"),
    "note": tr("closing_remark"),
    "form": tr("text_format"),
    "order": tr("row_order"),
    "duplicates": tr("duplicates"),
    "group": tr("split_by_group"),
    "time": tr("split_by_time"),
    "too_good": tr("too_good"),
    "proxy": tr("proxy"),
    "procedure": tr("test_rows_reused"),
}
"""In the order in which they run."""
MOST, MOST_OF_A_KIND = 7, 3


_context = cached(lambda problem: LeakContext(problem))


def context_of(w: Workspace, progress: Progress) -> LeakContext:
    """The checks make their own folds, so one scan serves every split."""
    return _context(tables.problem_of(structs.replace(w, split=Split()), progress))


@cached
def _checked(kind: Check, context: LeakContext, options: tuple[Any, ...], progress: Progress) -> CheckResult:
    """Each check is the function `check` in the engine's module of its name."""
    return import_module(f"{leakage.__name__}.{kind}").check(context, *options, progress)


def outcomes(w: Workspace, progress: Progress, steps: int = len(TITLES)) -> dict[Check, CheckResult]:
    """Those that are ready, and up to `steps` more."""
    context, ready = context_of(w, progress), dict[Check, CheckResult]()
    generated = isinstance(w.source, Generated) and catalog.card(w.source.dataset).generated
    options = {"too_good": (generated,), "proxy": (w.leakage.audit or w.roles.group,)}
    for index, (kind, title) in enumerate(TITLES.items()):
        arguments = kind, context, options.get(kind, ())
        if kind == "procedure":  # it reads the workspace, and not the table
            ready[kind] = procedure.check(recipes.tried(w))
        elif cache.holds(_checked, *arguments) or (steps := steps - 1) >= 0:
            found = _checked(*arguments, part(progress, f"Checking: {title.lower()}", index, len(TITLES)))
            ready[kind] = _under_split(w, kind, found)
    return ready


def _under_split(w: Workspace, kind: Check, outcome: CheckResult) -> CheckResult:
    """A split that is already the right one needs no fix. If it was the fix, nothing is left to report."""
    if kind not in w.split.apart or not outcome.findings:
        return outcome
    found = outcome.findings[0]
    if found.fix in w.leakage.all_fixes:
        return CheckResult((), f"The test rows are chosen by {kind}, so the score does not look too good.")
    return CheckResult([_already_apart(found)], "")


@cached
def _already_apart(found: Finding) -> Finding:
    detail = f"Your test rows are already chosen by {found.kind}. Keep it so."
    return replace(found, detail=detail, fix=None, question="")


def ranked(w: Workspace, found: Mapping[Check, CheckResult]) -> tuple[Finding, ...]:
    """What the text holds is not listed again for the archived text, which holds the text.

    Nor is a score that is too good, once a leak explains it.
    """
    every = tuple(each for outcome in found.values() for each in outcome.findings)
    read = (w.roles.text, w.roles.archived, *w.roles.others)
    of_table = tuple(each for each in every if each.kind != "procedure")  # which changes with every edit
    every = (
        *causes.distinct(tables.table_of(w, silent), of_table, read),
        *(f for f in every if f not in of_table),
    )
    live = {(each.kind, each.subject) for each in every if each.column == w.roles.text != w.roles.archived}
    explained = any(
        each.verdict == "leak" and each.column in (w.roles.text, *w.roles.others) for each in every
    )
    kept: list[Finding] = []
    for each in sorted(every, key=lambda each: (each.verdict != "leak", -each.weight)):
        again = each.column == w.roles.archived and (each.kind, each.subject) in live
        again |= explained and each.kind == "too_good"
        crowded = (
            each.verdict == "review" and sum(other.kind == each.kind for other in kept) >= MOST_OF_A_KIND
        )
        if not again and not crowded:
            kept.append(each)
    return tuple(kept[:MOST])


def scan(w: Workspace, progress: Progress) -> tuple[Finding, ...]:
    """What was found, the most serious first."""
    return ranked(w, outcomes(w, progress))
