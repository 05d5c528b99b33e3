"""Finds a table's columns and rows again in a corrected version of it, where they may have moved."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cycleswap_gui.engine.importing.cells.columns import READING_COLUMNS
from cycleswap_gui.engine.table import Column, Table, coded, sampled
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Cells

FINDING_ROWS = "Finding the rows again"
UNCHANGED_SHARE = 0.9
"""A column counts as unchanged if this share of its cells are. The same share of columns is nearly all of them."""
FEWEST_PAIRS = 10
MOST_PAIRS = 100
"""How many rows, found in both versions, are compared to see which columns changed."""


def former_names(old: Cells, new: Cells, progress: Progress) -> dict[str, str]:
    """Find the columns whose header was changed between two versions of a table.

    The names that are gone are paired, in order, with those that are new. If their numbers differ, only names at
    the same position are paired. A pair is one column if nine in ten of its filled cells are the same, or if the
    two names differ only in case, spacing and punctuation.

    Parameters
    ----------
    old, new : the cells of the earlier and of the corrected version.
    progress : called for each pair; it raises if the user cancels.

    Returns
    -------
    The old name of each such column, under its new name.
    """
    gone = [index for index, name in enumerate(old.names) if name not in new.names]
    added = [index for index, name in enumerate(new.names) if name not in old.names]
    if len(gone) == len(added):
        pairs = list(zip(gone, added, strict=True))
    else:
        pairs = [(index, index) for index in gone if index in added]
    former = {}
    for old_index, new_index in pairs:
        progress(READING_COLUMNS, new_index / len(new.names))
        old_name = old.names[old_index]
        new_name = new.names[new_index]
        letters = wording.letters(old_name)
        has_same_letters = letters != "" and letters == wording.letters(new_name)
        if has_same_letters or _have_same_cells(old.columns[old_index], new.columns[new_index]):
            former[new_name] = old_name
    return former


def _have_same_cells(old: Sequence[str], new: Sequence[str]) -> bool:
    """Return whether over nine in ten of the shorter column's filled cells are in the other too, in any order."""
    old_counts = Counter(filter(None, old))
    new_counts = Counter(filter(None, new))
    shared = (old_counts & new_counts).total()
    return shared > UNCHANGED_SHARE * min(old_counts.total(), new_counts.total())


def find_rows_again(old: Table, new: Table, lines: Sequence[int], progress: Progress) -> list[int]:
    """Find some rows of a table in a corrected version of it, by their cells.

    Columns that changed in over a tenth of the rows, such as a count of the rows, are ignored. A row whose own
    cells were corrected is not found. Of rows that are all alike, the second is taken for the second.

    Parameters
    ----------
    old, new : the earlier and the corrected version.
    lines : the numbers, in the old file, of the rows to find.
    progress : called for each column; it raises if the user cancels.

    Returns
    -------
    The numbers in the new file of the rows that were found, in rising order.
    """
    names = _unchanged_columns(old, new, progress)
    old_rows = _row_keys(old, names, progress)
    new_rows = _row_keys(new, names, progress)
    wanted = old_rows[old_rows["line"].isin(lines)]
    keys = list(old_rows.columns.drop("line"))
    found = wanted.merge(new_rows, on=keys, suffixes=("_old", "_new"))
    return sorted(found["line_new"].tolist())


def _row_keys(table: Table, names: Sequence[str], progress: Progress) -> pd.DataFrame:
    """Return a DataFrame that identifies each row of a table.

    Its columns 0, 1, … have the cells of the columns `names`, as text. `copy` counts the earlier rows with the
    same cells, and `line` is the row's number in its file.
    """
    cells = {}
    for position, name in enumerate(names):
        progress(FINDING_ROWS, position / len(names))
        distinct_texts, codes = coded(table[name])
        cells[position] = distinct_texts[codes]
    frame = pd.DataFrame(cells, dtype=object)
    frame["copy"] = frame.groupby(list(cells), sort=False).cumcount()
    frame["line"] = table.row_numbers
    return frame


def _unchanged_columns(old: Table, new: Table, progress: Progress) -> list[str]:
    """Return the names of the columns that a correction left mostly alone; if that is unknown, all shared names.

    Rows must be paired before columns can be compared. So each column in turn, texts first, pairs the rows by its
    unique values, and the pairing under which the most columns agree is used.
    """
    new_names = {column.name for column in new.columns}
    shared = [column.name for column in old.columns if column.name in new_names]
    texts_first = sorted(shared, key=lambda name: old[name].kind != "text")
    best: list[str] = []
    for done, key_name in enumerate(texts_first):
        progress(FINDING_ROWS, done / len(shared))
        pairs = _paired_rows(old[key_name], new[key_name])
        if len(pairs) < FEWEST_PAIRS:
            continue
        unchanged = [name for name in shared if _agree(old[name], new[name], pairs)]
        if len(unchanged) > len(best):
            best = unchanged
        if len(best) > UNCHANGED_SHARE * len(shared):
            break
    return best or shared


def _paired_rows(old: Column, new: Column) -> list[tuple[int, int]]:
    """Return a sample of (old row, new row) positions at which both versions of a column have one unique value."""

    def unique_values(column: Column) -> pd.DataFrame:
        unique = column.series[~column.missing()].drop_duplicates(keep=False)
        return pd.DataFrame({"value": unique.astype(object), "row": unique.index})

    pairs = unique_values(old).merge(unique_values(new), on="value", suffixes=("_old", "_new"))
    sample = pairs.take(sampled(np.arange(len(pairs)), MOST_PAIRS))
    return list(zip(sample["row_old"], sample["row_new"], strict=True))


def _agree(old: Column, new: Column, pairs: Sequence[tuple[int, int]]) -> bool:
    """Return whether two versions of a column show the same value in nine of ten `pairs` of (old row, new row)."""
    same = sum(old.show(old.values[old_row]) == new.show(new.values[new_row]) for old_row, new_row in pairs)
    return same >= UNCHANGED_SHARE * len(pairs)
