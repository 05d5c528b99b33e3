"""The latest rows, predicted from the past alone against from rows of every date."""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.engine.leakage.context import LeakContext, lift, shuffled_folds
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding, not_applicable
from cycleswap_gui.engine.models.splits import Fold, folds_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.wording import percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Split
from cycleswap_gui.workspace.leakage import Fix

MOST_TRIED = 2
REVIEW, STANDARD_ERRORS = 0.02, 3


def _chronological(context: LeakContext, column: Column) -> Fold | None:
    problem, known = context.problem, context.rows[~column.missing()[context.rows]]
    dated = Problem(
        problem.table, replace(problem.roles, time=column.name), known, problem.y, problem.classes, ()
    )
    with suppress(UserError):
        if len(known) >= len(context.rows) / 2:
            return Fold(
                *(np.searchsorted(context.rows, rows) for rows in folds_of(dated, known, Split("time"))[0])
            )
    return None


def check(context: LeakContext, progress: Progress) -> CheckResult:
    chosen = context.problem.roles.time
    columns = (
        [context.problem.table[chosen]]
        if chosen
        else [c for c in context.columns() if c.kind == "date" and not c.doubt]
    )
    folds = {column: fold for column in columns[:MOST_TRIED] if (fold := _chronological(context, column))}
    if not folds:
        return not_applicable("No column holds enough dates. You can choose one as the Time.")
    found = []
    for column, fold in folds.items():
        flattered, honest = context.predict(shuffled_folds(fold), progress), context.predict([fold], progress)
        size, sureness = lift(
            context, flattered, honest, np.arange(len(context.rows)), context.uncopied(fold.test, progress)
        )
        if size >= REVIEW and sureness >= STANDARD_ERRORS - (bool(chosen) or size > 2 * REVIEW) / 2:
            found.append(
                Finding(
                    "time",
                    "review",
                    (column.name,),
                    "A random split makes the score look too good, if you will predict later rows.",
                    f"The model learns from rows with a later “{column.title}”. "
                    f"In a quick test that reduced the error by {percent(size)}.",
                    min(0.8, 0.25 + 2 * size + 0.2 * bool(chosen)),
                    column.name,
                    context.by_target(fold.test),
                    Fix("split", column.name),
                    "Will you predict only for dates that this table covers?",
                )
            )
    return CheckResult(
        found,
        "Learning only from the past gives much the same score.",
    )
