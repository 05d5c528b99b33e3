"""The file is sorted by the target, or an identifier was given out in its order."""

import re

import numpy as np

from cycleswap_gui.engine.leakage.context import LeakContext
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.screening import is_identifier, is_telling, told_by
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel.wording import percent
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace.leakage import Fix

LEAK = 0.8
"""The share of the target's variance, for an identifier that a model reads."""
SORTED = (
    "The file may be sorted, or joined from several sources. A random split is not affected. "
    "Do not test on the last rows, and do not give a model the row number."
)


def _orders(context: LeakContext, column: Column, progress: Progress) -> list[Indices]:
    """By value and, for codes, also with "A9" before "A10"."""
    if column.kind == "number":
        return [context.codes(column)]
    cells = paced(column.values[context.rows], "Sorting identifiers", progress)
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), cell[:200]) for cell in cells]
    return [context.codes(column), np.unique(padded, return_inverse=True)[1]]


def _of_identifier(
    context: LeakContext, column: Column, is_sorted: bool, progress: Progress
) -> Finding | None:
    share = max(told_by(context, each) for each in _orders(context, column, progress))
    read = context.is_read(column)
    if not is_telling(share, len(context.rows)):
        return None
    return Finding(
        "order",
        "leak" if read and share >= LEAK else "review",
        (column.name,),
        f"“{column.title}” looks like an identifier, but its order explains {percent(share)} "
        f"of the differences in “{context.problem.target.title}”.",
        "The rows may have been numbered after they were sorted. A new row's number would say nothing."
        + " The rows of the file are in such an order too." * is_sorted
        + " No model reads it yet." * (not read),
        0.9 * share,
        column.name,
        context.by_target(context.everyone),
        Fix("drop", column.name),
    )


def check(context: LeakContext, progress: Progress) -> CheckResult:
    target, everyone = context.problem.target, context.everyone
    is_sorted = is_telling(share := told_by(context, everyone), len(everyone))
    identifiers = (column for column in context.columns() if is_identifier(context, column))
    found = [each for c in identifiers if (each := _of_identifier(context, c, is_sorted, progress))]
    if is_sorted and not found:
        summary = f"The order of the rows explains {percent(share)} of the differences in “{target.title}”."
        name, rows = target.name, context.by_target(everyone)
        found = [Finding("order", "review", (name,), summary, SORTED, 0.65 * share, name, rows, question="")]
    return CheckResult(found, "The order of the rows does not predict the target, and no identifier does.")
