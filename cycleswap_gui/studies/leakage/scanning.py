"""Runs the checks, each once per table, and ranks what they find."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.leakage import (
    column,
    duplicates,
    group,
    phrase,
    procedure,
    proxy,
    target_in_text,
    time,
    too_good,
)
from cycleswap_gui.engine.leakage.context import LeakContext
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Generated, Split, Workspace, recipes
from cycleswap_gui.workspace.leakage import Check

TITLES: dict[Check, str] = {
    "column": "Telling column",
    "target_in_text": "Target in the text",
    "phrase": "Repeated phrase",
    "duplicates": "Duplicates",
    "group": "Split by group",
    "time": "Split by time",
    "too_good": "Too good",
    "proxy": "Proxy",
    "procedure": "Test rows reused",
}
"""In the order in which they run."""
MOST, MOST_OF_A_KIND = 7, 3


@dataclass(frozen=True, eq=False)
class _Scan:
    context: LeakContext
    done: dict[tuple[Check, object], CheckResult] = field(default_factory=dict)


def _scan_of(w: Workspace, progress: Progress) -> _Scan:
    """The checks deal their own folds, so one scan serves every split."""
    w = structs.replace(w, split=Split())
    return tables.remembered(
        w, "leak scan", lambda: _Scan(LeakContext(tables.problem_of(w, progress))), progress
    )


def context_of(w: Workspace, progress: Progress) -> LeakContext:
    return _scan_of(w, progress).context


def outcomes(w: Workspace, progress: Progress, steps: int = len(TITLES)) -> dict[Check, CheckResult]:
    """Those that are ready, and up to `steps` more."""
    kept = _scan_of(w, progress)
    context, audit, tried = kept.context, w.leakage.audit or w.roles.group, recipes.tried(w)
    generated = isinstance(w.source, Generated) and catalog.card(w.source.dataset).generated
    checks: dict[Check, Callable[[Progress], CheckResult]] = {
        "column": lambda p: column.check(context, p),
        "target_in_text": lambda p: target_in_text.check(context, p),
        "phrase": lambda p: phrase.check(context, p),
        "duplicates": lambda p: duplicates.check(context, p),
        "group": lambda p: group.check(context, p),
        "time": lambda p: time.check(context, p),
        "too_good": lambda p: too_good.check(context, generated, p),
        "proxy": lambda p: proxy.check(context, audit, p),
        "procedure": lambda _: procedure.check(tried),
    }
    ready = {}
    for index, (kind, title) in enumerate(TITLES.items()):
        key = (kind, {"proxy": audit, "procedure": tried}.get(kind))
        if key not in kept.done and (steps > 0 or kind == "procedure"):
            kept.done[key] = checks[kind](part(progress, f"Checking: {title.lower()}", index, len(TITLES)))
            steps -= 1
        if key in kept.done:
            ready[kind] = _under_split(w, kind, kept.done[key])
    return ready


def _under_split(w: Workspace, kind: Check, outcome: CheckResult) -> CheckResult:
    """A split that is already the right one needs no fix. If it was the fix, nothing is left to report."""
    if w.split.by != kind or not outcome.findings:
        return outcome
    found = outcome.findings[0]
    if found.fix in w.leakage.all_fixes:
        return CheckResult((), f"The test rows are chosen by {kind}, so the score is not flattered.")
    detail = f"Your test rows are already chosen by {kind}. Keep it so."
    return CheckResult([replace(found, detail=detail, fix=None, question="")], "")


def _repeats(one: Finding, other: Finding) -> bool:
    """Does `one` only say again, less well, what `other` says?"""
    if one.column != other.column or one.kind == other.kind:
        return False
    if (one.kind, other.kind) == ("phrase", "target_in_text"):
        bare = all(len(each.split()) <= 2 for each in one.evidence)
        return bare and bool(np.isin(one.rows, other.rows).mean() > 0.7)
    return other.kind == "column" and one.kind in ("proxy", "phrase", "group") and other.weight > 0.7


def ranked(w: Workspace, found: Mapping[Check, CheckResult]) -> tuple[Finding, ...]:
    """What the text holds is not listed again for the archived text, which holds the text."""
    every = [each for outcome in found.values() for each in outcome.findings]
    live = {(each.kind, each.subject) for each in every if each.column == w.roles.text != w.roles.archived}
    kept: list[Finding] = []
    for each in sorted(every, key=lambda each: (each.verdict != "leak", -each.weight)):
        again = any(_repeats(each, other) for other in every)
        again |= each.column == w.roles.archived and (each.kind, each.subject) in live
        crowded = (
            each.verdict == "review" and sum(other.kind == each.kind for other in kept) >= MOST_OF_A_KIND
        )
        if not again and not crowded:
            kept.append(each)
    return tuple(kept[:MOST])


def scan(w: Workspace, progress: Progress) -> tuple[Finding, ...]:
    """What was found, the most serious first."""
    return ranked(w, outcomes(w, progress))
