"""Finding typed words in a column's cells, for the table's search and for rules."""

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.table import Column, Indices, Mask, coded
from cycleswap_gui.progress import Progress, chunks, paced

CELLS_AT_ONCE = 1_000
"""So many cells are searched between two reports of progress."""


@cached
def folded(column: Column, progress: Progress) -> tuple[list[str], Indices]:
    """Return a column's cells as plain, lower-case strings to search in, and each row's place among those strings.

    A text column gives one string for each row. Any other column repeats its values, so it gives each value once.
    """
    if column.kind == "text":
        levels, codes = column.values, np.arange(len(column.values))
    else:
        levels, codes = coded(column)
    return [text.plain(level).casefold() for level in paced(levels, "Searching", progress)], codes


def containing(column: Column, typed: str, progress: Progress) -> Mask:
    """Return a mask of the rows whose cell contains `typed`. Letter case is ignored, and part of a word is enough.

    Spaces at either end are ignored too, unless they are inside quotes: " cat " does not find "category".
    """
    wanted = text.plain(typed).strip().casefold()
    is_quoted = wanted[:1] + wanted[-1:] in ('""', "''")
    inside_quotes = wanted[1:-1]
    if is_quoted and inside_quotes != inside_quotes.strip():
        wanted = inside_quotes
    cells, cell_of_row = folded(column, progress)
    parts = chunks(len(cells), CELLS_AT_ONCE, "Searching", progress)
    return np.array([wanted in cell for part in parts for cell in cells[part]], bool)[cell_of_row]
