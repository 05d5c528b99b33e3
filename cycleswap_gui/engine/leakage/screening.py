"""What one column, or one order of the rows, says of the target by itself."""

import numpy as np

from cycleswap_gui.engine.leakage.context import LeakContext, explained, out_of_fold, ranks
from cycleswap_gui.engine.table import Column, Floats, Indices, numbers
from cycleswap_gui.progress import Progress

REVIEW = 0.45
"""A share of the target's variance."""
FEWEST = 20
LIST_WORDS = 6
"""A column whose cells average fewer words than this is also read as a list of labels."""


def others_mean(codes: Indices, y: Floats, pull: float = 0.5) -> Floats:
    """The mean of the other rows in each row's group, as if `pull` more rows had the overall mean."""
    usual = y.mean(axis=0)
    sums = np.column_stack([np.bincount(codes, each) for each in (y - usual).T])
    return usual + (sums[codes] - (y - usual)) / (np.bincount(codes)[codes, None] - 1 + pull)


def bands(values: Floats) -> Indices:
    """Few values stay as they are, and many are cut into equal bands. Band 0 is for the missing."""
    known, found = ~np.isnan(values), np.zeros(len(values), np.intp)
    count = int(np.clip(known.sum() // 12, 2, 100))
    distinct, codes = np.unique(values[known], return_inverse=True)
    found[known] = 1 + (codes if len(distinct) <= count else ranks(values[known]) * count)
    return found


def is_telling(share: float, rows: int) -> bool:
    """Is this share of the target's variance too much for one column? Few rows must show more."""
    return bool(share >= REVIEW + 4 / np.sqrt(rows) * (rows < 200) * (1 - REVIEW))


def is_identifier(context: LeakContext, column: Column) -> bool:
    """Each row has its own value: a code without spaces, or a whole number from an evenly spaced series."""
    values = column.values[context.rows]
    if (
        column in context.texts
        or column.kind == "date"
        or context.codes(column).max() < 0.98 * len(values) - 1
    ):
        return False
    if column.kind != "number":
        return all(cell.isascii() and " " not in cell for cell in values[:200])
    values = np.sort(values[~np.isnan(values)])
    even = np.corrcoef(values, np.arange(len(values)))[0, 1] > 0.995
    return not (values % 1).any() and bool(even or np.median(np.diff(values)) <= 1)


def told(context: LeakContext, column: Column, y: Floats, progress: Progress) -> Floats:
    """What the column alone says of each row, without that row's own target."""
    if column.values.dtype != object:
        return others_mean(bands(numbers(column)[context.rows]), y)
    codes = context.codes(column)
    guesses = [others_mean(codes, y), others_mean(1 * context.filled(column), y)]
    if len(np.unique(codes)) > FEWEST and 1 < context.stream(column, progress).lengths.mean() < LIST_WORDS:
        guesses.append(out_of_fold(context.words(column, progress).sign(), y, context.folds, progress))
    return max(guesses, key=lambda guess: explained(y, guess))


def told_by(context: LeakContext, places: Indices) -> float:
    """How much of the target a row's neighbours in this order explain."""
    return explained(context.y, others_mean(bands(places.astype(float)), context.y))
