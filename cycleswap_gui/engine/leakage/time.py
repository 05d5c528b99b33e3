"""The latest rows, predicted from the past alone against from rows of every date."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from msgspec import structs

from cycleswap_gui.engine.leakage.context import FOLDS, LeakContext
from cycleswap_gui.engine.leakage.finding import CheckResult, not_applicable
from cycleswap_gui.engine.leakage.splits import lift, too_easy
from cycleswap_gui.engine.models.splits import Fold, folds_of
from cycleswap_gui.engine.table import Column
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Split

MOST_TRIED = 2


def _chronological(context: LeakContext, column: Column) -> Fold | None:
    problem, known = context.problem, context.rows[context.filled(column)]
    dated = replace(problem, roles=structs.replace(problem.roles, time=column.name), rows=known, opened=None)
    with suppress(UserError):
        if len(known) >= len(context.rows) / 2:
            fold = folds_of(dated, known, Split("time"))[0]
            return Fold(*(np.searchsorted(context.rows, rows) for rows in fold))
    return None


def _shuffled(fold: Fold) -> list[Fold]:
    """The same test rows and as many training rows, but drawn at random from both sides of the split."""
    rng = np.random.default_rng(0)
    return [
        Fold(rng.permutation(np.setdiff1d(np.concatenate(fold), test))[: len(fold.train)], test)
        for test in np.array_split(rng.permutation(fold.test), min(FOLDS, len(fold.test)))
    ]


def dates(context: LeakContext) -> list[Column]:
    if chosen := context.problem.roles.time:
        return [context.problem.table[chosen]]
    return [c for c in context.columns() if c.kind == "date" and not c.doubt][:MOST_TRIED]


def check(context: LeakContext, progress: Progress) -> CheckResult:
    folds = {column: fold for column in dates(context) if (fold := _chronological(context, column))}
    if not folds:
        return not_applicable("No column has enough dates. You can choose one as the Time.")
    found = []
    for column, fold in folds.items():
        easy, hard = context.predict(_shuffled(fold), progress), context.predict([fold], progress)
        places = context.uncopied(fold.test, progress)
        lifted = lift(context, easy, hard, context.everyone, places, len(folds))
        found += too_easy(context, "time", column, lifted, context.by_target(fold.test))
    return CheckResult(found, "Learning only from the past gives about the same score.")
