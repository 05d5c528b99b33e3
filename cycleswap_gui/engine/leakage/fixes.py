"""A table after a leak fix. Columns that the fix leaves alone stay the same objects, and so keep their cached results."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.leakage.formatting import Tidier
from cycleswap_gui.engine.leakage.patterns import Cutter, Finder
from cycleswap_gui.engine.table import Indices, Table, coded, strings
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace.leakage import Fix

FEWEST_WORDS_OF_A_DUPLICATE = 5
"""Equal texts with so many words are duplicates, however common the words are."""

Cleaner = Finder | Cutter | Tidier
"""Each has `spans(text)`, which says where a leak stands, and `without(text)`, which gives the text after the fix."""


@cached
def cleaner(fix: Fix) -> Cleaner | None:
    """Return the object that applies a fix to one text, or None if the fix changes rows or columns and no text."""
    if fix.action in ("strip", "mask"):
        return Finder(fix.phrases, masking=fix.action == "mask")
    if fix.action == "cut":
        return Cutter(fix.phrases)
    if fix.action == "tidy":
        return Tidier(fix)
    return None


def _first_copies(table: Table, fix: Fix, progress: Progress) -> Indices:
    """Return the rows whose text in the fix's column is no copy, or near copy, of an earlier row's.

    If the fix names a target, a copy that differs in the target stays too.
    """
    from cycleswap_gui.engine import related_rows  # late: showing a table needs no scikit-learn

    corpus = corpus_of(table[fix.column], progress)
    every_row = np.arange(len(table))
    near_copies = related_rows.copies(corpus, every_row, related_rows.LOOSER_COSINES[0], progress)
    is_long = corpus.lengths(progress) >= FEWEST_WORDS_OF_A_DUPLICATE
    equal_texts = np.where(is_long, corpus.of_row, len(table) + every_row)  # a short text gets its own label
    keys = pd.DataFrame({"set of copies": related_rows.merged([near_copies, equal_texts])})
    if fix.target in table.frame:
        keys["target"] = coded(table[fix.target])[1]
    return np.flatnonzero(~keys.duplicated())


@cached
def fixed(table: Table, fix: Fix, progress: Progress) -> Table:
    """Apply one leak fix to a table.

    Parameters
    ----------
    table : Table
        It is not changed.
    fix : Fix
        It names a column and an action: remove the column; remove the rows where it is blank or a copy; or change its
        texts. A fix that only changes the split, or whose column is not in the table, does nothing here.

    Returns
    -------
    Table
    """
    column = next((column for column in table.columns if column.name == fix.column), None)
    if column is None or fix.action == "split":
        return table
    if fix.action == "drop":
        remaining = [other for other in table.columns if other is not column]
        return table.with_columns(remaining or table.columns)  # a table keeps its only column
    if column.values.dtype != object:
        return table
    if fix.action == "skip_blank":
        return table.take(np.flatnonzero(~column.missing()))
    if fix.action == "deduplicate":
        return table.take(_first_copies(table, fix, progress))
    text_cleaner = cleaner(fix)
    assert text_cleaner
    texts = [text_cleaner.without(text) for text in paced(column.values, "Cleaning texts", progress)]
    return table.with_column(replace(column, values=strings(texts)))


def cleaned(text: str, column: str, fixes: Iterable[Fix]) -> str:
    """Return a new text of the named column after those of the fixes that change that column's texts."""
    for fix in fixes:
        text_cleaner = cleaner(fix) if fix.column == column else None
        if text_cleaner:
            text = text_cleaner.without(text)
    return text


def replayed(table: Table, fixes: Iterable[Fix], progress: Progress) -> Table:
    """Return a table of new rows after the fixes that change texts, so that they look like the training rows.

    Every row and column stays, since each row needs a prediction. The table needs no target.
    """
    for fix in fixes:
        if cleaner(fix):
            table = fixed(table, fix, progress)
    return table
