"""Runs the checks, each once per table, and ranks what they find."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from msgspec import structs

from cycleswap_gui import cache
from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine import leakage
from cycleswap_gui.engine.leakage import causes, procedure, samples
from cycleswap_gui.engine.leakage.context import LeakContext
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.panel import tr
from cycleswap_gui.progress import Progress, part, silent
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Split, Workspace, recipes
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
LEAKING: tuple[Check, ...] = ("column", "target_in_text", "phrase", "note", "form", "order", "duplicates")
"""The others only ever ask a question."""
IN_TWO_PARTS, WIDE = LEAKING[:3], ("group", "time")
"""The first read the models' columns apart from the others. The second read a larger sample."""
MOST, MOST_OF_A_KIND = 7, 3

_on_rows = cached(lambda problem, rows: LeakContext(problem, rows))


@cached
def _context(problem: Problem, wide: bool, progress: Progress) -> LeakContext:
    return _on_rows(problem, samples.wide(problem) if wide else samples.quick(problem, progress))


def _problem(w: Workspace, progress: Progress) -> Problem:
    """The checks make their own folds, so one scan serves every split."""
    return tables.problem_of(structs.replace(w, split=Split()), progress)


def context_of(w: Workspace, progress: Progress) -> LeakContext:
    return _context(_problem(w, progress), False, progress)


@cached
def _checked(kind: Check, problem: Problem, options: tuple[Any, ...], progress: Progress) -> CheckResult:
    """Each check is the function `check` in the engine's module of its name."""
    context = _context(problem, kind in WIDE, progress)
    return import_module(f"{leakage.__name__}.{kind}").check(context, *options, progress)


def outcomes(
    w: Workspace, progress: Progress, steps: int = len(TITLES), only: Collection[Check] = ()
) -> dict[Check, CheckResult]:
    """Those that are ready, and up to `steps` more. With `only`, just these checks, in what models read."""
    problem, ready = _problem(w, progress), dict[Check, CheckResult]()
    generated = catalog.is_generated(w.source)
    options: dict[Check, list[tuple[Any, ...]]] = {
        "too_good": [(generated,)],
        "proxy": [(w.leakage.audit or w.roles.group,)],
        **dict.fromkeys(IN_TWO_PARTS, [(True,)] if only else [(True,), (False,)]),
    }
    kinds, every = [kind for kind in TITLES if kind in only or not only], list[Finding]()
    for index, kind in enumerate(kinds):
        parts = [(kind, problem, each) for each in options.get(kind, [()])]
        if kind == "procedure":  # it reads the workspace, and not the table
            ready[kind] = procedure.check(recipes.tried(w))
        elif all(cache.holds(_checked, *each) for each in parts) or (steps := steps - 1) >= 0:
            report = part(progress, f"Checking: {TITLES[kind].lower()}", index, len(kinds))
            first, *more = (_checked(*each, report) for each in parts)
            outcome = sum(more, first)
            every += outcome.findings  # the checks on words can find that the split is the cause
            own = [each for each in every if each.kind == kind]
            if kind in WIDE:
                own = list({each.column: each for each in sorted(own, key=lambda f: f.weight)}.values())[::-1]
            ready[kind] = _under_split(w, kind, replace(outcome, findings=own))
    return ready


def _under_split(w: Workspace, kind: Check, outcome: CheckResult) -> CheckResult:
    """A split that is already the right one needs no fix. If it was the fix, nothing is left to report."""
    is_apart = w.split.copies_together if kind == "duplicates" else kind in w.split.apart
    if not is_apart or not outcome.findings:
        return outcome
    found = outcome.findings[0]
    if found.fix in w.leakage.all_fixes:
        return CheckResult((), f"The test rows are chosen by {kind}, so the score does not look too good.")
    return CheckResult([_already_apart(found)], "")


@cached
def _already_apart(found: Finding) -> Finding:
    detail = f"Your test rows are already chosen by {found.kind}. Do not change that."
    return replace(found, verdict="review", detail=detail, fix=None, question="")


def ranked(w: Workspace, found: Mapping[Check, CheckResult]) -> tuple[Finding, ...]:
    """A short list, which still holds every leak in what models read.

    The archived text holds the main text, so a question about both is asked once. A score that is too good is not
    listed once a leak explains it.
    """
    roles, every = w.roles, [each for outcome in found.values() for each in outcome.findings]
    read = (*roles.texts, roles.archived, *roles.others)
    of_table = tuple(each for each in every if each.kind != "procedure")  # which changes with every edit
    every = [*causes.distinct(tables.table_of(w, silent), of_table, read), *every[len(of_table) :]]
    live = {(each.kind, each.subject) for each in every if each.column == roles.text != roles.archived}
    explained = any(f.verdict == "leak" and f.column in (*roles.texts, *roles.others) for f in every)

    def is_again(each: Finding) -> bool:
        return each.column == roles.archived and (each.kind, each.subject) in live

    kept: list[Finding] = []
    for each in sorted(every, key=lambda each: (each.verdict != "leak", is_again(each), -each.weight)):
        crowded = sum(other.kind == each.kind for other in kept) >= MOST_OF_A_KIND
        needless = crowded or is_again(each) or (explained and each.kind == "too_good")
        if (each.verdict == "leak" and each.column in read) or (
            len(kept) < MOST and (each.verdict == "leak" or not needless)
        ):
            kept.append(each)
    return tuple(kept)


def scan(w: Workspace, progress: Progress) -> tuple[Finding, ...]:
    """What was found, the most serious first."""
    return ranked(w, outcomes(w, progress))
