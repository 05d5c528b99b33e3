"""Copies of a text on both sides of the split, where they really lift the score."""

from dataclasses import replace

import numpy as np

from cycleswap_gui.engine.arrays import distinct_places, group_means
from cycleswap_gui.engine.leakage.context import LeakContext, group_folds, squares
from cycleswap_gui.engine.leakage.finding import CheckResult, Finding
from cycleswap_gui.engine.leakage.splits import lift
from cycleswap_gui.engine.table import Column, Indices, Mask
from cycleswap_gui.panel.wording import capital, percent
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.leakage import Fix

FEWEST = 10
REVIEW, LEAK = 0.01, 0.05
"""By what share the error is too small."""
TRIED = 12
"""It is one of so many checks."""
SAME_TARGET = 0.5


def _solid(context: LeakContext, column: Column, first: Indices, progress: Progress) -> Mask:
    """The rows of large families that share a target. That is no accident, however few such families there are.

    Where most texts are alike, as generated ones are, only true copies count.
    """
    sizes, words = np.bincount(first), context.words(column, progress)
    gaps = squares(context.y - context.y[first])
    close = np.ravel(words.multiply(words[first]).sum(axis=1)) >= 0.8
    copied = group_means(first, close & (gaps == 0)) >= 0.8
    unusual, agree = np.mean(sizes[first] > 1) < 0.4, group_means(first, gaps) <= 2 * (1 - SAME_TARGET)
    return (sizes[first] >= FEWEST) & (copied | (unusual & agree))


def _in_column(context: LeakContext, column: Column, progress: Progress) -> Finding | None:
    first, everyone = context.originals(column, progress), context.everyone
    copies = np.flatnonzero(first != everyone)
    if len(copies) < FEWEST:
        return None
    sizes, solid = np.bincount(first)[first], _solid(context, column, first, progress)
    # Any other large family is the table's usual wording, and holding it out would starve the model.
    families = np.where((sizes > max(0.02 * len(first), FEWEST)) & ~solid, everyone, first)
    twinned = np.flatnonzero(np.bincount(families)[families] > 1)
    if len(twinned) < FEWEST:
        return None
    compared = context.predicted(progress), context.predict(group_folds(families), progress)
    units = np.where(solid, everyone, families)
    size, own = (lift(context, *compared, units, places, TRIED) for places in (everyone, twinned))
    if size.size < REVIEW or own.least <= 0:
        return None
    texts, gaps = column.values[context.rows], squares(context.y[copies] - context.y[first[copies]])
    leak = size.size >= LEAK and own.least >= own.size / 2 and 1 - gaps.mean() / 2 >= SAME_TARGET
    pairs = np.column_stack([first[copies], copies])[distinct_places(first[copies])]
    groups = np.full(len(context.problem.table), -1)
    groups[context.rows] = first
    return Finding(
        "duplicates",
        "leak" if leak else "review",
        (column.name,),
        f"{capital(context.count(copies))} texts are copies of others, which makes the score look too good.",
        f"{percent(np.mean(texts[copies] == texts[first[copies]]))} of them are exact copies. "
        f"A model remembers them: in a quick test they reduce the error by {percent(size.size)}.",
        min(0.9, 0.3 + 4 * size.size),
        column.name,
        context.rows[pairs.ravel()],
        Fix("split", column.name),
        "In real use, will there be copies of texts that the model has learned from?",
        groups=groups,
    )


def check(context: LeakContext, progress: Progress) -> CheckResult:
    """Copied rows show in each of their texts. They are one finding, which names all those columns."""
    found = [each for column in context.live if (each := _in_column(context, column, progress))]
    if found:
        best = max(found, key=lambda each: each.seriousness)
        return CheckResult([replace(best, evidence=tuple(each.column for each in found))], "")
    first = context.originals(context.text, progress)
    copies = np.flatnonzero(first != context.everyone)
    count = context.count(copies)
    if len(copies) < FEWEST:
        return CheckResult((), f"The number of copied texts is {count}. That is too few to matter.")
    said = f"{capital(count)} texts are copies or near copies of others, but they do not improve the score."
    return CheckResult((), said)
