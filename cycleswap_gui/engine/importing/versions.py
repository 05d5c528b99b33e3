"""Finds a table's columns and rows again in a corrected version of it, where they may have moved."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from cycleswap_gui.engine.table import Column, Table, coded, sampled
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Cells

DOING = "Finding the rows again"
AGREE = 0.9


def former_names(old: Cells, new: Cells, progress: Progress) -> dict[str, str]:
    """The earlier name of each changed header. Its column has kept its order, and its letters or most of its cells."""
    gone = [n for n, name in enumerate(old.names) if name not in new.names]
    added = [n for n, name in enumerate(new.names) if name not in old.names]
    pairs = zip(gone, added, strict=True) if len(gone) == len(added) else ((n, n) for n in gone if n in added)
    found = {}
    for was, now in pairs:
        progress("Reading the columns", now / len(new.names))
        before, after = Counter(filter(None, old.columns[was])), Counter(filter(None, new.columns[now]))
        same_cells = (before & after).total() > AGREE * min(before.total(), after.total())
        if same_cells or wording.letters(old.names[was]) == wording.letters(new.names[now]) != "":
            found[new.names[now]] = old.names[was]
    return found


def _agree(old: Column, new: Column, pairs: Sequence[tuple[int, int]]) -> bool:
    return sum(old.show(old.values[a]) == new.show(new.values[b]) for a, b in pairs) >= AGREE * len(pairs)


def _pairs(old: Column, new: Column) -> list[tuple[int, int]]:
    """Some rows that a value identifies in both."""

    def alone(column: Column) -> pd.DataFrame:
        once = column.series[~column.missing()].drop_duplicates(keep=False)
        return pd.DataFrame({"value": once.astype(object), "row": once.index})

    pairs = alone(old).merge(alone(new), on="value", suffixes=("_old", "_new"))
    some = pairs.take(sampled(np.arange(len(pairs)), 100))
    return list(zip(some["row_old"], some["row_new"], strict=True))


def _steady(old: Table, new: Table, progress: Progress) -> list[str]:
    """The columns that the correction left mostly alone: not one that was rewritten, nor a count of the rows."""
    shared = [column.name for column in old.columns if column.name in {each.name for each in new.columns}]
    found: list[list[str]] = []
    for name in sorted(shared, key=lambda name: old[name].kind != "text"):
        progress(DOING, len(found) / len(shared))
        if len(pairs := _pairs(old[name], new[name])) >= 10:
            found.append([other for other in shared if _agree(old[other], new[other], pairs)])
            if len(found[-1]) > AGREE * len(shared):
                break
    return max(found, key=len, default=[]) or shared


def found_again(old: Table, new: Table, lines: Sequence[int], progress: Progress) -> list[int]:
    """The new numbers of the rows with these numbers. A row whose own cells were changed is not found.

    Of rows that are all alike, the second is taken for the second.
    """
    names = _steady(old, new, progress)

    def keyed(table: Table) -> pd.DataFrame:
        """Each row's number, its cells as text, and how many rows with the same cells come before it."""
        cells = {}
        for place, name in enumerate(names):
            progress(DOING, place / len(names))
            levels, codes = coded(table[name])
            cells[place] = levels[codes]
        frame = pd.DataFrame(cells, dtype=object)
        frame["copy"] = frame.groupby(list(cells), sort=False).cumcount()
        frame["line"] = table.row_numbers
        return frame

    before = keyed(old)
    keys = [*range(len(names)), "copy"]
    found = before[before["line"].isin(lines)].merge(keyed(new), on=keys, suffixes=("_old", "_new"))
    return sorted(found["line_new"].tolist())
