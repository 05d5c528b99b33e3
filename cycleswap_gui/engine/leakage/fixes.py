"""A table after a fix. Columns that the fix leaves alone stay the same objects, and so keep their caches."""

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

FEWEST_WORDS = 5
"""Equal texts with so many words are duplicates, however common the words are."""


@cached
def cleaner(fix: Fix) -> Finder | Cutter | Tidier | None:
    """For a fix that changes texts: what gives its `spans` in a text, and the text `without` them."""
    if fix.action in ("strip", "mask"):
        return Finder(fix.phrases, fix.action == "mask")
    return Cutter(fix.phrases) if fix.action == "cut" else Tidier(fix) if fix.action == "tidy" else None


def _first_copies(table: Table, fix: Fix, progress: Progress) -> Indices:
    """The rows that are no copy of an earlier one. With a `target`, a copy that differs in it stays too."""
    from cycleswap_gui.engine import related_rows  # late: showing a table needs no scikit-learn

    corpus, every_row = corpus_of(table[fix.column], progress), np.arange(len(table))
    labels = related_rows.copies(corpus, every_row, related_rows.LOOSER_COSINES[0], progress)
    equal_texts = np.where(corpus.lengths(progress) >= FEWEST_WORDS, corpus.of_row, len(table) + every_row)
    labels = related_rows.merged([labels, equal_texts])
    rows = pd.DataFrame({"set of copies": labels})
    if fix.target in table.frame:
        rows["target"] = coded(table[fix.target])[1]
    return np.flatnonzero(~rows.duplicated())


@cached
def fixed(table: Table, fix: Fix, progress: Progress) -> Table:
    column = next((each for each in table.columns if each.name == fix.column), None)
    if column is None or fix.action == "split":
        return table
    if fix.action == "drop":
        return table.with_columns([each for each in table.columns if each is not column] or table.columns)
    if column.values.dtype != object:
        return table
    if fix.action == "skip_blank":
        return table.take(np.flatnonzero(~column.missing()))
    if not (finder := cleaner(fix)):
        return table.take(_first_copies(table, fix, progress))
    texts = [finder.without(text) for text in paced(column.values, "Cleaning texts", progress)]
    return table.with_column(replace(column, values=strings(texts)))


def cleaned(text: str, column: str, fixes: Iterable[Fix]) -> str:
    """A new text of this column, as the fixes would leave it."""
    for fix in fixes:
        if fix.column == column and (finder := cleaner(fix)):
            text = finder.without(text)
    return text


def replayed(table: Table, fixes: Iterable[Fix], progress: Progress) -> Table:
    """New rows after the fixes that change texts. Every row and column stays, and no target is needed."""
    for fix in filter(cleaner, fixes):
        table = fixed(table, fix, progress)
    return table
