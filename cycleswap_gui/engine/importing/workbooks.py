"""Rows from a sheet of an Excel or ODS workbook."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from cycleswap_gui import limits
from cycleswap_gui.engine.importing import refusals
from cycleswap_gui.engine.importing.files import READING, unpacked
from cycleswap_gui.engine.importing.grid import Batch
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

ZIP = b"PK\x03\x04"
SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
CELLS_AT_ONCE = 4_000


class Sheet(NamedTuple):
    name: str
    names: tuple[str, ...]
    """Every sheet of the workbook."""
    batches: Iterator[Batch]


def open_sheet(content: bytes, name: str | None, progress: Progress) -> Sheet:
    """The sheet with this name, or else the first visible one that is not just a cover page."""
    import python_calamine as calamine

    if content.startswith(ZIP):
        _check_archive(content, progress)
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        names = tuple(each.name for each in sheets)
        if name is not None and name not in names:
            raise UserError(f"The workbook has no sheet “{name}”.", f"Its sheets are: {', '.join(names)}.")
        visible = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
        best = None
        for candidate in (visible or names) if name is None else [name]:
            progress(READING, 0.0)
            sheet = book.get_sheet_by_name(candidate, load_merged_cells=False)
            if best is None or sheet.height * sheet.width > best.height * best.width:
                best = sheet
            if sheet.height > limits.FEWEST_ROWS and sheet.width > 1:
                best = sheet
                break
    except calamine.PasswordError as error:
        raise UserError("This workbook has a password.", "Save a copy without one, and open that.") from error
    except BaseException as error:
        if "Cell limit exceeded" in str(error):
            raise UserError(
                "A sheet of this workbook covers too many cells.",
                "Copy only the table into a new workbook, and open that.",
            ) from error
        # On some damaged files the library panics, and Rust's panic is no `Exception`.
        if isinstance(error, calamine.CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise refusals.damaged("workbook") from error
        raise
    if best is None or not best.height:
        raise refusals.no_rows()
    return Sheet(best.name, names, _batches(best, progress))


def _check_archive(content: bytes, progress: Progress) -> None:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if not any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist()):
                raise UserError(
                    "This file is not a table or a workbook.",
                    "If it is a .zip file, unpack it and open the table that is inside.",
                )
            refusals.check_bytes(sum(member.file_size for member in archive.infolist()))
            size = 0
            for member in archive.infolist():
                with archive.open(member) as stream:
                    size += sum(map(len, unpacked(stream, progress, size)))
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise refusals.damaged("workbook") from error


def _batches(sheet: "CalamineSheet", progress: Progress) -> Iterator[Batch]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    line = 1
    while batch := list(islice(rows, CELLS_AT_ONCE // sheet.width + 1)):
        progress(READING, min(line / sheet.height, 1.0))
        texts = [[cell if type(cell) is str else _text(cell) for cell in row] for row in batch]
        yield Batch(range(line, line + len(batch)), texts)
        line += len(batch)


def _text(cell: object) -> str:
    """A cell as a spreadsheet would write it without its format."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return f"{cell:.15g}" if abs(cell) < 1e15 else f"{cell:.0f}"
    if isinstance(cell, datetime):
        return str(cell.date() if cell.time() == time() else cell.replace(microsecond=0))
    return str(getattr(cell, "value", cell))
