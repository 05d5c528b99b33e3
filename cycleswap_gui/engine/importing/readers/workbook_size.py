"""What a workbook will cost to load. calamine ends the process when memory runs out, so this comes first.

It holds a sheet as a full rectangle, and copies a shared text into every cell that uses it.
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

ZIP = b"PK\x03\x04"
CELL_BYTES = 32
XLSX_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
XLSX_SHARED = re.compile(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d+)')
XLSB_EXTENT = re.compile(rb"\x94\x01\x10.{4}(.{4}).{4}(.{4})", re.DOTALL)


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return any(name.startswith("xl/") or name == "content.xml" for name in archive.namelist())


def check_workbook(content: bytes, notes: list[str], progress: Progress) -> None:
    needed = 10 * len(content)
    try:
        if content.startswith(ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                needed = _cost(archive, notes, progress)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, IndexError) as error:
        raise damaged("workbook") from error
    if needed > 2 * limits.MEMORY:
        raise UserError(
            "A sheet of this workbook has too many cells, or too much text.",
            "Copy only the table into a new workbook, or save it as “CSV UTF-8”, and open that.",
        )
    bytes(needed)  # if this much is not free, Python raises MemoryError where calamine would abort


def _cost(archive: zipfile.ZipFile, notes: list[str], progress: Progress) -> int:
    """The bytes that the largest sheet needs. `zipfile` never unpacks more than a member declares."""

    def elements(name: str, tag: bytes) -> Iterator[bytes]:
        rest = b""
        with archive.open(name) as stream:
            while block := stream.read(max(BLOCK, len(rest))):
                progress(READING, stream.tell() / archive.getinfo(name).file_size)
                *whole, rest = re.split(rb"</(?:\w+:)?%b>" % tag, rest + block)
                yield from whole

    names = archive.namelist()
    check_bytes(size := sum(member.file_size for member in archive.infolist()))
    shared = [
        len(text) for name in names if "sharedstrings" in name.lower() for text in elements(name, b"si")
    ]
    costs = [_ods_cost(elements("content.xml", b"table-row"), notes) if "content.xml" in names else 0]
    for name in (name for name in names if name.startswith("xl/worksheets/")):
        if name.endswith(".xml"):
            costs.append(_xlsx_cost(elements(name, b"row"), shared))
        elif extent := XLSB_EXTENT.search(archive.open(name).read(BLOCK)):
            costs.append(CELL_BYTES * math.prod(int.from_bytes(end, "little") + 1 for end in extent.groups()))
    return 2 * size + max(costs)


def _xlsx_cost(rows: Iterable[bytes], shared: list[int]) -> int:
    height = width = copies = 0
    for row in rows:
        if cells := XLSX_CELL.findall(row):
            letters, number = cells[-1]
            height = max(height, int(number))
            width = max(width, sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters))))
        copies += sum(shared[int(index)] for index in XLSX_SHARED.findall(row))
    return CELL_BYTES * height * width + copies


def _ods_cost(rows: Iterable[bytes], notes: list[str]) -> int:
    def repeats(what: bytes, xml: bytes) -> int:
        return sum(int(times) - 1 for times in re.findall(rb'%b-repeated="(\d+)"' % what, xml)) + 1

    bottom = height = width = copies = 0
    for row in rows:
        bottom = (0 if b"<table:table " in row else bottom) + repeats(b"rows", row)
        if (end := row.rfind(b"value-type")) > 0:
            used = row[: row.index(b">", end)]
            height, width = (
                max(height, bottom),
                max(width, used.count(b"<table:") + repeats(b"columns", used)),
            )
            copies += len(row) * repeats(b"rows", row)
        if re.search(rb'-spanned="(?!1")', row) and not notes:
            notes.append("This workbook has merged cells. Only the first cell of each has the value.")
    return CELL_BYTES * height * width + copies
