"""Rows from a sheet of an Excel or ODS workbook, which the calamine library loads."""

import io
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import islice

import python_calamine as calamine

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.builder import CellsBuilder
from cycleswap_gui.engine.importing.readers.files import READING, damaged, no_rows
from cycleswap_gui.engine.importing.readers.header import Row
from cycleswap_gui.engine.importing.readers.rows import read_rows
from cycleswap_gui.engine.importing.readers.workbook_size import ZIP_SIGNATURE, check_workbook
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks, interruptible

XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
SIGNATURES = (ZIP_SIGNATURE, XLS_SIGNATURE)
"""How a workbook's file starts. All but the old .xls files are zips."""
ZIP_LISTING_BYTES = 100_000
"""How much of a zip's end, where its members are listed, is searched for the member that only ODS has."""
ENCRYPTED_MEMBER = "EncryptedPackage".encode("utf-16-le")
BATCH_CELLS = 4_000
"""About how many cells are turned into text between two reports of progress."""

MergedRanges = Sequence[tuple[tuple[int, int], tuple[int, int]]]
"""For each merged cell, (top row, left column) and (bottom row, right column), counted from 0."""


def read_sheet(content: bytes, name: str | None, table: CellsBuilder) -> tuple[str, tuple[str, ...]]:
    """Read the table on one sheet of a workbook.

    Formulas give their saved values, and cell formats are ignored, so 12% is 0.12. A merged cell's value goes
    into each of its rows. In ODS it goes only into the first, since calamine does not list its merged cells.

    Parameters
    ----------
    content : the whole file: .xlsx, .xlsm, .xlsb, .xls or .ods.
    name : the sheet to read, or None for the first visible one that is large enough for a table.
    table : receives the column names, the rows and the notes.

    Returns
    -------
    The name of the sheet that was read, and the names of all sheets.
    """
    check_workbook(content, table.notes, table.progress)
    is_ods = content.startswith(ZIP_SIGNATURE) and b"content.xml" in content[-ZIP_LISTING_BYTES:]
    sheet, names = interruptible(
        lambda _: _load_sheet(content, name, with_merged_cells=not is_ods), READING, table.progress
    )
    others = ", ".join(f"“{other}”" for other in names if other != sheet.name)
    if others:
        table.notes.append(f"This is the sheet “{sheet.name}”. The workbook also has: {others}.")
    merged: MergedRanges = [] if is_ods else sheet.merged_cell_ranges
    read_rows(_batches(sheet, merged, table.progress), table)
    first_row_below_header = table.header_row or 0  # `header_row` counts from 1, and the ranges from 0
    if any(bottom >= first_row_below_header for _, (bottom, _) in merged):
        table.notes.append("The value of a merged cell was copied to each of its rows, in its first column.")
    return sheet.name, names


def _load_sheet(
    content: bytes, name: str | None, with_merged_cells: bool
) -> tuple[calamine.CalamineSheet, tuple[str, ...]]:
    """Return the sheet called `name`, or else the likeliest one, and the names of all sheets.

    calamine's errors become `UserError`s, which say that the workbook has a password or is damaged.
    """
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        visible = tuple(sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible)
        if name is None:
            candidates = visible or names
        elif name in names:
            candidates = (name,)
        else:
            raise UserError(f"The workbook has no sheet “{name}”.", f"Its sheets are: {', '.join(names)}.")
        chosen = _likeliest_sheet(book, candidates, with_merged_cells)
    except BaseException as error:
        # Given bytes, the library takes an .xlsx with a password for an unknown format.
        if isinstance(error, calamine.PasswordError) or ENCRYPTED_MEMBER in content:
            raise UserError("This workbook has a password.", "Save and open a copy without one.") from error
        # On some damaged files its Rust code panics, and that is no `Exception`.
        if isinstance(error, calamine.CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged("workbook") from error
        raise
    if chosen is None:
        raise no_rows()
    return chosen, names


def _likeliest_sheet(
    book: calamine.CalamineWorkbook, names: Sequence[str], with_merged_cells: bool
) -> calamine.CalamineSheet | None:
    """Return the first of these sheets that is more than a cover page, or else the largest. None if all are empty.

    More than a cover page means over `limits.FEWEST_ROWS` rows, and at least two columns.
    """
    largest = None
    most_cells = 0
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=with_merged_cells)
        if sheet.height > limits.FEWEST_ROWS and sheet.width > 1:
            return sheet
        if sheet.height * sheet.width > most_cells:
            largest = sheet
            most_cells = sheet.height * sheet.width
    return largest


class _MergedCells:
    """Copies each merged cell's value down its first column, while a sheet's rows pass from the top.

    A workbook stores that value only in the top row. `left_margin` is the number of empty columns on the sheet's
    left, which calamine leaves out of its rows.
    """

    def __init__(self, ranges: MergedRanges, left_margin: int) -> None:
        # As (top, column, bottom), with the highest on the sheet last.
        self._waiting = [
            (top, left - left_margin, bottom) for (top, left), (bottom, _) in sorted(ranges, reverse=True)
        ]
        # For each column, the bottom row and the text of its latest merged cell.
        self._latest: dict[int, tuple[int, str]] = {}

    def fill(self, row: Row, row_index: int) -> None:
        """Write into `row` the values of the merged cells that reach it. `row_index` counts from 0."""
        while self._waiting and self._waiting[-1][0] <= row_index:
            _, column, bottom = self._waiting.pop()
            if 0 <= column < len(row):
                self._latest[column] = (bottom, row[column])
        for column, (bottom, text) in self._latest.items():
            if row_index <= bottom:
                row[column] = text


def _batches(sheet: calamine.CalamineSheet, merged: MergedRanges, progress: Progress) -> Iterator[list[Row]]:
    """Yield all rows of a sheet as text, a list at a time, with the values of `merged` cells copied down."""
    _, left_margin = sheet.start or (0, 0)
    merged_cells = _MergedCells(merged, left_margin)
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    batch_rows = BATCH_CELLS // sheet.width + 1
    for span in chunks(sheet.total_height + 1, batch_rows, READING, progress):
        batch = [
            [cell if type(cell) is str else _as_cell(cell) for cell in row]
            for row in islice(rows, batch_rows)
        ]
        if merged:
            for row_index, row in enumerate(batch, span.start):
                merged_cells.fill(row, row_index)
        yield batch


def _as_cell(value: object) -> str:
    """Return a cell's value as a spreadsheet would write it without its format, to its 15 significant digits."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}" if abs(value) < 1e15 else f"{value:.0f}"
    if isinstance(value, datetime):
        is_midnight = value.time() == time()
        return str(value.date() if is_midnight else value.replace(microsecond=0))
    return str(getattr(value, "value", value))  # an error such as #DIV/0! has its text in `value`
