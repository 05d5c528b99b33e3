"""Ways to split the checks' rows, and how much better the quick model looks under one than under another."""

from typing import NamedTuple

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.leakage.context import LeakContext, squares
from cycleswap_gui.engine.leakage.finding import Finding
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.panel.wording import percent
from cycleswap_gui.workspace.leakage import Check, Fix

REVIEW = 0.02
"""By what share the error is too small."""
SENTENCES = {
    "group": (
        "for new values of “{}”",
        "The model recognises groups that are in both the training and the test rows.",
        "Will the “{}” of every new row already be in this table?",
    ),
    "time": (
        "for later dates",
        "The model learns from rows with a later “{}”.",
        "Will you predict only for dates inside the period of this table?",
    ),
}


class Lift(NamedTuple):
    size: float
    """By what share the RMSE is too small."""
    least: float
    """The lower end of its 95% interval."""


def lift(
    context: LeakContext, easy: Floats, hard: Floats, units: Indices, places: Indices, tried: int
) -> Lift:
    """Of the predictions from an easy split, over those from a hard one. Rows of one unit count as one."""
    easy, hard = (squares(context.y - predicted)[places] for predicted in (easy, hard))
    gaps = np.bincount(np.unique(units[places], return_inverse=True)[1], hard - easy)
    if len(gaps) < 3 or gaps.sum() < 1e-9:
        return Lift(0, 0)
    size = float(1 - np.sqrt(easy.sum() / hard.sum()))
    return Lift(
        size, size * (1 - claims.margin(gaps.std() / np.sqrt(len(gaps)), len(gaps) - 1, tried) / gaps.mean())
    )


def wrong_split(kind: Check, column: Column, evidence: str, weight: float, rows: Indices) -> Finding:
    what, why, question = (each.format(column.title) for each in SENTENCES[kind])
    summary = f"A random split makes the score look too good, if you will predict {what}."
    name, detail, fix = column.name, f"{why} {evidence}", Fix("split", column.name)
    return Finding(kind, "review", (name,), summary, detail, min(0.8, weight), name, rows, fix, question)


def too_easy(context: LeakContext, kind: Check, column: Column, found: Lift, rows: Indices) -> list[Finding]:
    """The finding that the split should be by this column, if the lift shows it."""
    if found.size < REVIEW or found.least <= 0:
        return []
    weight = 0.25 + 2 * found.size + 0.2 * bool(getattr(context.problem.roles, kind))
    said = f"In a quick test that reduced the error by {percent(found.size)}."
    return [wrong_split(kind, column, said, weight, rows)]
