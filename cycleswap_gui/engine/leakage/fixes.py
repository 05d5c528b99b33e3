"""A table after a fix. Columns that the fix leaves alone stay the same objects, and so keep their caches."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import first_equals
from cycleswap_gui.engine.leakage.formatting import Tidier
from cycleswap_gui.engine.leakage.patterns import Cutter, Finder
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.table import Column, Indices, Table, coded, strings
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace.leakage import Fix


def with_column(table: Table, column: Column) -> Table:
    """The column takes the place of its namesake, or else comes last."""
    columns = {each.name: each for each in (*table.columns, column)}
    return replace(table, columns=tuple(columns.values()))


@cached
def cleaner(fix: Fix) -> Finder | Cutter | Tidier | None:
    """For a fix that changes texts: what gives its `spans` in a text, and the text `without` them."""
    if fix.action in ("strip", "mask"):
        return Finder(fix.phrases, fix.action == "mask", fix.whole_words)
    return Cutter(fix.phrases) if fix.action == "cut" else Tidier(fix) if fix.action == "tidy" else None


@cached
def copied(table: Table, fix: Fix, progress: Progress) -> Indices:
    """For each row, the first of the rows that the fix takes for the same."""
    from cycleswap_gui.engine.leakage.near_duplicates import ALIKE, originals  # late: needs scipy

    first = originals(Stream.of(table[fix.column].values, progress, fix.whole_words), progress)
    for target in (each for each in table.columns if each.name == fix.target):
        first = first_equals(first * len(table) + coded(target)[1])
        # Where the other cells tell rows apart, they also show copies that are too short or too changed.
        others = [coded(each)[1] for each in table.columns if each.name != fix.column and not each.hidden]
        same, texts = first_equals(np.column_stack([coded(target)[1], *others])), table[fix.column].values
        for row in np.flatnonzero((first[same] < first) & (len(np.unique(same)) > len(np.unique(first)) / 2)):
            one, other = set(texts[row].split()), set(texts[same[row]].split())
            if len(one & other) >= ALIKE * max(len(one), len(other)):
                first[row] = first[same[row]]
    return first


@cached
def fixed(table: Table, fix: Fix, progress: Progress) -> Table:
    column = next((each for each in table.columns if each.name == fix.column), None)
    if column is None or fix.action == "split":
        return table
    if fix.action == "drop":
        return replace(table, columns=tuple(c for c in table.columns if c is not column) or table.columns)
    if column.values.dtype != object:
        return table
    if not (finder := cleaner(fix)):
        return table.take(np.unique(copied(table, fix, progress)))
    texts = [finder.without(text) for text in paced(column.values, "Cleaning texts", progress)]
    return with_column(table, replace(column, values=strings(texts)))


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
