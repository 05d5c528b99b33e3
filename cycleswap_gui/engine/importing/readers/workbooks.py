"""Rows from a sheet of an Excel or ODS workbook."""

import io
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import islice

import python_calamine as calamine

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.builder import CellsBuilder
from cycleswap_gui.engine.importing.readers.files import READING, damaged, no_rows
from cycleswap_gui.engine.importing.readers.header import Row
from cycleswap_gui.engine.importing.readers.rows import gather
from cycleswap_gui.engine.importing.readers.workbook_size import ZIP, check_workbook
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks, interruptible

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
Merged = Sequence[tuple[tuple[int, int], tuple[int, int]]]


def read_sheet(content: bytes, name: str | None, table: CellsBuilder) -> tuple[str, tuple[str, ...]]:
    """Gives the sheet's name, and the names of all sheets."""
    check_workbook(content, table.notes, table.progress)
    is_ods = content.startswith(ZIP) and b"content.xml" in content[-100_000:]  # in the list of members
    sheet, names = interruptible(lambda _: _load(content, name, not is_ods), READING, table.progress)
    if others := ", ".join(f"“{other}”" for other in names if other != sheet.name):
        table.notes.append(f"This is the sheet “{sheet.name}”. The workbook also has: {others}.")
    merged: Merged = [] if is_ods else sheet.merged_cell_ranges
    gather(_batches(sheet, merged, table.progress), table)
    if any(bottom >= (table.header_row or 0) for _, (bottom, _) in merged):
        table.notes.append("The value of a merged cell was copied to each of its rows, in its first column.")
    return sheet.name, names


def _load(content: bytes, name: str | None, merged: bool) -> tuple[calamine.CalamineSheet, tuple[str, ...]]:
    """The sheet with this name, or else the first visible one that is not just a cover page."""
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(each.name for each in sheets)
        if name is not None and name not in names:
            raise UserError(f"The workbook has no sheet “{name}”.", f"Its sheets are: {', '.join(names)}.")
        visible = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
        best, most = None, 0
        for candidate in (visible or names) if name is None else [name]:
            sheet = book.get_sheet_by_name(candidate, load_merged_cells=merged)
            if sheet.height > limits.FEWEST_ROWS and sheet.width > 1:
                return sheet, names
            if sheet.height * sheet.width > most:
                best, most = sheet, sheet.height * sheet.width
    except BaseException as error:
        # From bytes, the library takes a locked .xlsx for an unknown format.
        if isinstance(error, calamine.PasswordError) or "EncryptedPackage".encode("utf-16-le") in content:
            raise UserError("This workbook has a password.", "Save and open a copy without one.") from error
        # On some damaged files it panics, and Rust's panic is no `Exception`.
        if isinstance(error, calamine.CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged("workbook") from error
        raise
    if best is None:
        raise no_rows()
    return best, names


def _batches(sheet: calamine.CalamineSheet, merged: Merged, progress: Progress) -> Iterator[list[Row]]:
    waiting = sorted(merged, reverse=True)
    copies: dict[int, tuple[int, str]] = {}
    margin = (sheet.start or (0, 0))[1]  # rows come without the empty columns on their left
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    size = 4_000 // sheet.width + 1
    for some in chunks(sheet.total_height + 1, size, READING, progress):
        batch = [[cell if type(cell) is str else _text(cell) for cell in row] for row in islice(rows, size)]
        for number, row in enumerate(batch, some.start):
            while waiting and waiting[-1][0][0] <= number:
                (_, left), (bottom, _) = waiting.pop()
                if 0 <= left - margin < len(row):
                    copies[left - margin] = bottom, row[left - margin]
            for column, (bottom, text) in copies.items():
                row[column] = text if number <= bottom else row[column]
        yield batch


def _text(cell: object) -> str:
    """A cell as a spreadsheet would write it without its format."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) < 1e15 else f"{cell:.0f}"
    if isinstance(cell, datetime):
        return str(cell.date() if cell.time() == time() else cell.replace(microsecond=0))
    return str(getattr(cell, "value", cell))
