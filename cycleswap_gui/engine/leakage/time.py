"""The latest rows, predicted from the past alone against from rows of every date."""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.engine.leakage.case import Case, lift, mingled
from cycleswap_gui.engine.leakage.finding import Finding, Outcome, not_applicable, percent
from cycleswap_gui.engine.models.splits import Fold, folds_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.engine.table import Column
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Split
from cycleswap_gui.workspace.leakage import Fix

MOST_TRIED = 2
REVIEW, STANDARD_ERRORS = 0.02, 3


def _chronological(case: Case, column: Column) -> Fold | None:
    problem, known = case.problem, case.rows[~column.missing()[case.rows]]
    dated = Problem(
        problem.table, replace(problem.roles, time=column.name), known, problem.y, problem.classes, ()
    )
    with suppress(UserError):
        if len(known) >= len(case.rows) / 2:
            return Fold(
                *(np.searchsorted(case.rows, rows) for rows in folds_of(dated, known, Split("time"))[0])
            )
    return None


def check(case: Case, progress: Progress) -> Outcome:
    chosen = case.problem.roles.time
    columns = (
        [case.problem.table[chosen]]
        if chosen
        else [c for c in case.columns() if c.kind == "date" and not c.doubt]
    )
    folds = {column: fold for column in columns[:MOST_TRIED] if (fold := _chronological(case, column))}
    if not folds:
        return not_applicable("No column holds enough dates. You can choose one as the Time.")
    found = []
    for column, fold in folds.items():
        flattered, honest = case.predict(mingled(fold), progress), case.predict([fold], progress)
        size, sureness = lift(case, flattered, honest, np.arange(len(case.rows)), fold.test)
        if size >= REVIEW and sureness >= STANDARD_ERRORS - (bool(chosen) or size > 2 * REVIEW) / 2:
            found.append(
                Finding(
                    "time",
                    "review",
                    (column.name,),
                    "A random split flatters the score, if the model will predict later rows.",
                    f"It learns from the future of “{column.title}”. In a quick trial that cut the miss by {percent(size)}.",
                    min(0.8, 0.25 + 2 * size + 0.2 * bool(chosen)),
                    column.name,
                    case.by_target(fold.test),
                    Fix("split", column.name),
                    "Will the model be used only on the period that it has learned from?",
                )
            )
    return Outcome(
        found,
        "Learning only from the past gives much the same score.",
    )
