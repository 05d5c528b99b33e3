"""From cells to formats, and from both to a table."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from cycleswap_gui.engine.importing.kinds import guess_kind
from cycleswap_gui.engine.importing.numbers import Mark, parse_number
from cycleswap_gui.engine.importing.typed import DOING, STEP, Typed, read_column
from cycleswap_gui.engine.table import Column, Indices, Table
from cycleswap_gui.progress import Progress, chunks, silent
from cycleswap_gui.workspace import Cells, Format, Imported

_latest: WeakKeyDictionary[Cells, dict[int, tuple[Format, Typed]]] = WeakKeyDictionary()
"""Each column as it was last read, so that changing one format reads one column again."""


def build_table(source: Imported, progress: Progress = silent) -> Table:
    cells = source.cells
    columns = [_typed(cells, index, form, progress).column for index, form in enumerate(source.formats)]
    lines = np.asarray(cells.lines, dtype=np.int64)
    if not 0 < source.sample < len(lines):
        return Table(source.name, tuple(columns), lines, cells.skipped)
    rows = np.sort(np.random.default_rng(source.seed).choice(len(lines), source.sample, replace=False))
    sampled = tuple(_sampled(column, rows, progress) for column in columns)
    return Table(source.name, sampled, lines[rows], cells.skipped, sampled_from=len(lines))


def guess_formats(
    cells: Cells, usual: Mark | None, progress: Progress
) -> tuple[tuple[Format, ...], list[str]]:
    """Each column's format, and notes on them. `usual` is the decimal mark of this kind of file."""
    typed = []
    for index, name in enumerate(cells.names):
        progress(DOING, index / len(cells.names))
        typed.append(_typed(cells, index, Format(guess_kind(name, cells.columns[index])), progress))
    formats = [each.format for each in typed]
    notes = []
    # One program wrote the whole file, so its other columns speak for a column that is unsure.
    marks: set[Mark | None] = {form.decimal for form in formats if form.decimal}
    if len(marks) <= 1 and (mark := marks.pop() if marks else usual):
        for index, (column, _, unsure) in enumerate(typed):
            if unsure and (number := parse_number(unsure)):
                formats[index] = Format("number", mark)
                if mark == "," or "," in unsure:
                    value = number.point if mark == "." else number.comma
                    notes.append(
                        f"In the column “{column.name}”, “{unsure}” was read as {value:.12g}. "
                        "If that is wrong, choose the other decimal mark."
                    )
    return tuple(formats), notes


def _typed(cells: Cells, index: int, form: Format, progress: Progress) -> Typed:
    known = _latest.setdefault(cells, {})
    if (last := known.get(index)) and form in (last[0], last[1].format):
        return last[1]
    typed = read_column(cells, index, form, lambda doing, _: progress(doing, index / len(cells.names)))
    known[index] = form, typed
    return typed


def _sampled(column: Column, rows: Indices, progress: Progress) -> Column:
    progress("Drawing the sample", 0.0)
    unread = []
    for part in chunks(len(column.unread), STEP, "Drawing the sample", progress):
        cells = column.unread[part]
        places = np.searchsorted(rows[:-1], [row for row, _ in cells]).tolist()
        unread += [
            (place, text) for place, (row, text) in zip(places, cells, strict=True) if rows[place] == row
        ]
    return replace(column.take(rows), unread=tuple(unread))
