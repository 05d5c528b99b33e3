"""Copies of a text on both sides of the split, where they really lift the score."""

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.leakage.context import LeakContext, group_folds, lift, squares
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel.wording import percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix

FEWEST = 10
REVIEW, LEAK = 0.01, 0.05
"""By what share the error is too small."""
STANDARD_ERRORS = 3
SAME_TARGET = 0.5


def _solid(context: LeakContext, first: Indices, progress: Progress) -> NDArray[np.bool_]:
    """The rows of large families that share a target. That is no accident, however few such families there are.

    Where most texts are alike, as generated ones are, only true copies count.
    """
    sizes, words = np.bincount(first), context.words(progress)[0]

    def mean(values: Floats) -> Floats:
        return (np.bincount(first, values) / np.maximum(sizes, 1))[first]

    gaps = squares(context.y - context.y[first])
    close = np.ravel(words.multiply(words[first]).sum(axis=1)) >= 0.8
    copied = mean(1.0 * (close & (gaps == 0))) >= 0.8
    unusual = np.mean(sizes[first] > 1) < 0.4
    return (sizes[first] >= FEWEST) & (copied | (unusual & (mean(gaps) <= 2 * (1 - SAME_TARGET))))


def check(context: LeakContext, progress: Progress) -> CheckResult:
    first, everyone = context.originals(context.text, progress), np.arange(len(context.rows))
    copies = np.flatnonzero(first != everyone)
    if len(copies) < FEWEST:
        return CheckResult((), f"Texts that copy another: {len(copies)}, too few to matter.")
    harmless = CheckResult(
        (), f"{len(copies):,} texts copy another, or nearly, but they do not improve the score."
    )
    sizes, solid = np.bincount(first)[first], _solid(context, first, progress)
    # Any other large family is the table's usual wording, and holding it out would starve the model.
    families = np.where((sizes > max(0.02 * len(first), FEWEST)) & ~solid, everyone, first)
    twinned = np.flatnonzero(np.bincount(families)[families] > 1)
    if len(twinned) < FEWEST:
        return harmless
    y, texts = context.y, context.text.values[context.rows]
    same = 1 - ((y[copies] - y[first[copies]]) ** 2).sum(axis=1).mean() / 2
    units = np.where(solid, everyone, families)
    tested, honest = context.predicted(progress), context.predict(group_folds(families), progress)
    size, sureness = (
        lift(context, tested, honest, units, everyone)[0],
        lift(context, tested, honest, units, twinned)[1],
    )
    if size < REVIEW or sureness < STANDARD_ERRORS:
        return harmless
    exact = np.count_nonzero(texts[copies] == texts[first[copies]])
    leak = size >= LEAK and sureness >= 2 * STANDARD_ERRORS and same >= SAME_TARGET
    pairs = np.column_stack([first[copies], copies])[np.unique(first[copies], return_index=True)[1]]
    found = Finding(
        "duplicates",
        "leak" if leak else "review",
        (context.text.name,),
        f"{len(copies):,} texts are copies of others, which makes the score look too good.",
        f"{exact:,} are exact copies and {len(copies) - exact:,} are near ones. "
        f"A model remembers them: in a quick test they reduce the error by {percent(size)}.",
        min(0.9, 0.3 + 4 * size),
        context.text.name,
        context.rows[pairs.ravel()],
        Fix("deduplicate", context.text.name),
        "Will real use bring copies of texts that the model has learned from?",
        groups=context.spread(first),
    )
    return CheckResult([found], "")
