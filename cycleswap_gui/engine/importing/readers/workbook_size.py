"""An estimate of the memory that a workbook needs. It comes first, since calamine ends the process without enough.

A small file can need a great deal. calamine holds a sheet as a full rectangle up to its last cell, and copies a
text that the file stores once (a *shared string*) into every cell that uses it.
"""

import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.files import BLOCK, READING, check_bytes, damaged
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress

ZIP_SIGNATURE = b"PK\x03\x04"
CELL_BYTES = 32
"""What calamine takes for each cell of a sheet's rectangle, even an empty one."""
XLS_GROWTH = 10
"""An old .xls file is not examined. It is taken to need this many times its size."""
XLSX_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
"""The tag of a cell that is not empty. The groups are its column's letters and its row's number."""
XLSX_SHARED_STRING = re.compile(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
"""A cell that uses a shared string. The group is that string's index."""
XLSB_EXTENT = re.compile(rb"\x94\x01\x10.{4}(.{4}).{4}(.{4})", re.DOTALL)
"""The record in which a binary sheet declares its size. The groups are its last row and its last column."""
ODS_MERGED_CELL = re.compile(rb'-spanned="(?!1")')


def is_workbook(archive: zipfile.ZipFile) -> bool:
    """Return whether a zip is an Excel or ODS workbook, and not a collection of files."""
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def check_workbook(content: bytes, notes: list[str], progress: Progress) -> None:
    """Raise a `UserError` if a workbook is damaged, or if loading it would take over twice `limits.MEMORY`.

    For .xlsx and ODS, the sheets' XML is scanned without being parsed. For .xls and .xlsb the estimate is rough,
    and misses one long text that is used in very many cells.

    Parameters
    ----------
    content : the whole file.
    notes : gets a sentence if an ODS file has merged cells, which only this scan can see.
    progress : called for each block; it raises if the user cancels.
    """
    try:
        if content.startswith(ZIP_SIGNATURE):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                needed = _bytes_to_load(archive, notes, progress)
        else:
            needed = XLS_GROWTH * len(content)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, IndexError) as error:
        raise damaged("workbook") from error
    if needed > 2 * limits.MEMORY:
        raise UserError(
            "A sheet of this workbook has too many cells, or too much text.",
            "Copy only the table into a new workbook, or save it as “CSV UTF-8”, and open that.",
        )
    bytes(needed)  # if this much is not free, Python raises MemoryError where calamine would abort


def _bytes_to_load(archive: zipfile.ZipFile, notes: list[str], progress: Progress) -> int:
    """Estimate the memory for a zipped workbook: twice its unpacked size, and the cells of its largest sheet."""
    names = archive.namelist()
    # The declared sizes can be trusted, since `zipfile` never unpacks more than a member declares.
    unpacked_bytes = sum(member.file_size for member in archive.infolist())
    check_bytes(unpacked_bytes)
    shared_string_bytes: list[int] = []
    for name in names:
        if "sharedstrings" in name.lower():
            shared_string_bytes += map(len, _elements(archive, name, b"si", progress))

    sheet_bytes = []
    if "content.xml" in names:
        sheet_bytes.append(_ods_bytes(_elements(archive, "content.xml", b"table-row", progress), notes))
    for name in names:
        if not name.startswith("xl/worksheets/"):
            continue
        if name.endswith(".xml"):
            sheet_bytes.append(_xlsx_bytes(_elements(archive, name, b"row", progress), shared_string_bytes))
        else:
            sheet_bytes.append(_xlsb_bytes(archive.open(name).read(BLOCK)))
    return 2 * unpacked_bytes + max(sheet_bytes, default=0)


def _elements(archive: zipfile.ZipFile, name: str, tag: bytes, progress: Progress) -> Iterator[bytes]:
    """Yield the XML of the zip's member `name` in pieces, each of which ends where an element `tag` closes."""
    closing_tag = re.compile(rb"</(?:\w+:)?%b>" % tag)
    unfinished = b""
    with archive.open(name) as stream:
        # The blocks grow with an unfinished element, so that a huge one is not searched again and again.
        while block := stream.read(max(BLOCK, len(unfinished))):
            progress(READING, stream.tell() / archive.getinfo(name).file_size)
            *finished, unfinished = closing_tag.split(unfinished + block)
            yield from finished


def _xlsx_bytes(rows: Iterable[bytes], shared_string_bytes: list[int]) -> int:
    """Estimate the memory for an .xlsx sheet, from the XML of its `rows` and the size of each shared string."""
    height = width = text_bytes = 0
    for row in rows:
        if cells := XLSX_CELL.findall(row):
            letters, row_number = cells[-1]
            height = max(height, int(row_number))
            width = max(width, _column_number(letters))
        text_bytes += sum(shared_string_bytes[int(index)] for index in XLSX_SHARED_STRING.findall(row))
    return CELL_BYTES * height * width + text_bytes


def _column_number(letters: bytes) -> int:
    """Return the number of a spreadsheet's column from its letters: A is 1, Z is 26 and AA is 27."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _xlsb_bytes(start: bytes) -> int:
    """Estimate the memory for a binary (.xlsb) sheet from the size that its `start` declares; 0 if it has none."""
    extent = XLSB_EXTENT.search(start)
    if not extent:
        return 0
    return CELL_BYTES * math.prod(int.from_bytes(last, "little") + 1 for last in extent.groups())


def _ods_bytes(rows: Iterable[bytes], notes: list[str]) -> int:
    """Estimate the memory for an ODS file from the XML of all its sheets' `rows`. `notes` is told of merged cells.

    ODS stores equal rows or cells once, with a count of repeats. Only those up to the last value take memory.
    """
    rows_in_sheet = height = width = text_bytes = 0
    has_merged_cells = False
    for row in rows:
        if b"<table:table " in row:  # a new sheet starts
            rows_in_sheet = 0
        copies = 1 + _ods_repeats(b"rows", row)
        rows_in_sheet += copies
        last_value = row.rfind(b"value-type")
        if last_value > 0:
            up_to_last_value = row[: row.index(b">", last_value)]
            cells = up_to_last_value.count(b"<table:") + 1 + _ods_repeats(b"columns", up_to_last_value)
            height = max(height, rows_in_sheet)
            width = max(width, cells)
            text_bytes += len(row) * copies
        if ODS_MERGED_CELL.search(row):
            has_merged_cells = True
    if has_merged_cells:
        notes.append("This workbook has merged cells. Only the first cell of each has the value.")
    return CELL_BYTES * height * width + text_bytes


def _ods_repeats(direction: bytes, xml: bytes) -> int:
    """Return how many rows or columns the repeat counts in some ODS `xml` add. `direction` says which of the two."""
    return sum(int(times) - 1 for times in re.findall(rb'%b-repeated="(\d+)"' % direction, xml))
