"""Finding typed words in a column's cells, for the table's search and for rules."""

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.table import Column, Indices, Mask, coded
from cycleswap_gui.progress import Progress, chunks, paced


@cached
def folded(column: Column, progress: Progress) -> tuple[list[str], Indices]:
    """The cells in their plain form and in lower case, and each row's place among them."""
    if column.kind == "text":
        levels, codes = column.values, np.arange(len(column.values))
    else:
        levels, codes = coded(column)
    return [text.plain(each).casefold() for each in paced(levels, "Searching", progress)], codes


def containing(column: Column, typed: str, progress: Progress) -> Mask:
    """Letter case does not count, and part of a word is enough. Spaces at the ends count only inside quotes."""
    wanted, (cells, codes) = text.plain(typed).strip().casefold(), folded(column, progress)
    if wanted[:1] + wanted[-1:] in ('""', "''") and (inside := wanted[1:-1]) != inside.strip():
        wanted = inside
    parts = chunks(len(cells), 1_000, "Searching", progress)
    return np.array([wanted in cell for part in parts for cell in cells[part]], bool)[codes]
