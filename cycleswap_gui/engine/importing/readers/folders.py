"""A folder or a zip: a row for each of its texts, or else the one table in it."""

import zipfile
import zlib
from collections.abc import Iterable
from itertools import islice, takewhile
from pathlib import PurePosixPath

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.builder import CellsBuilder, check_size
from cycleswap_gui.engine.importing.readers.decoding import decoded
from cycleswap_gui.engine.importing.readers.files import READING, check_bytes
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, chunks
from cycleswap_gui.storage.folders import Entry
from cycleswap_gui.storage.suffixes import SUFFIXES
from cycleswap_gui.workspace import Kind

TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".htm", ".html", ".eml")
TABLE_SUFFIXES = {"", *SUFFIXES} - {".zip"}
ABOUT_THE_DATA = ("readme", "license", "licence", "thumbs", "desktop")
"""How the names of files start that hold no data."""
FILES_AT_ONCE = 100
KINDS: dict[str, Kind] = {"file": "category", "text": "text"}
"""A guess could take "12.txt" for a number with a unit, and short texts for categories."""


def listed(entries: Iterable[Entry], progress: Progress) -> list[Entry]:
    """The files that may hold data, in the order of their names."""
    found, remaining = list[Entry](), iter(entries)
    while more := list(islice(remaining, FILES_AT_ONCE)):
        progress("Listing the files", 0.0)
        found += more
        check_size(len(found))
    data = (entry for entry in found if _path(entry).name.lower().partition(".")[0] not in ABOUT_THE_DATA)
    return sorted(data, key=lambda entry: entry.name)


def _path(entry: Entry) -> PurePosixPath:
    return PurePosixPath(entry.name.replace("\\", "/"))  # some Windows programs write zips with backslashes


def _is_text(entry: Entry) -> bool:
    """In some collections a name ends in a number, as in "mail.0042"."""
    suffix = _path(entry).suffix.lower()
    return suffix in TEXT_SUFFIXES or any(map(str.isdigit, suffix[1:2]))


def holds_texts(entries: list[Entry]) -> bool:
    """A few text files in one folder are more likely tables."""
    texts = list(filter(_is_text, entries))
    return len(texts) >= limits.FEWEST_ROWS or len({_path(entry).parent for entry in texts}) > 1


def content_of(entry: Entry, most_bytes: int) -> bytes:
    try:
        with entry.open() as file:
            return file.read(most_bytes + 1)
    except RuntimeError as error:
        raise UserError("This zip file has a password.", "Unpack it, and open the folder.") from error
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(
            f"“{entry.name}” could not be read.", "If it is in a zip, unpack that first."
        ) from error


def table_in(entries: list[Entry], name: str | None, notes: list[str]) -> tuple[Entry, tuple[str, ...]]:
    """The table with this name, or else the largest; and the names of all tables."""
    tables = {entry.name: entry for entry in entries if _path(entry).suffix.lower() in TABLE_SUFFIXES}
    if not tables:
        raise UserError(
            "There is no table and no text file here.",
            "Choose a table, or a folder of .txt files with a subfolder for each class.",
        )
    if len(tables) == 1:
        name = None  # it may be a sheet of that workbook
    if name is not None and name not in tables:
        raise UserError(
            f"There is no table “{name}” here.", f"The tables are: {wording.joined(list(tables), 12)}."
        )
    chosen = max(tables.values(), key=_size) if name is None else tables[name]
    if others := [wording.quoted(other) for other in tables if other != chosen.name]:
        notes.append(f"This is the table “{chosen.name}”. Beside it are: {wording.joined(others)}.")
    check_bytes(_size(chosen))
    return chosen, tuple(tables)


def _size(entry: Entry) -> int:
    try:
        return entry.size()
    except OSError:  # such as a link to nothing; reading it gives the message
        return 0


def read_texts(entries: list[Entry], encoding: str | None, table: CellsBuilder) -> None:
    """The columns are `file`, `text` and `label`, which is the name of the file's folder.

    With more levels, as in train/pos, each further folder gets a column of its own.
    """
    texts = list(filter(_is_text, entries))
    if others := [wording.quoted(entry.name) for entry in entries if not _is_text(entry)]:
        table.notes.append(f"These are no text files, and were left out: {wording.joined(others, 3)}.")
    check_bytes(sum(map(_size, texts)))
    folders = [_path(entry).parent.parts for entry in texts]
    shared = _shared_levels(folders)
    levels = max(map(len, folders)) - shared
    table.names = ["file", "text", "label", *(f"folder {n}" for n in range(1, levels))][: 2 + levels]
    table.header_row = None

    for some in chunks(len(texts), FILES_AT_ONCE, READING, table.progress):
        rows = {}
        for line, (entry, folder) in enumerate(zip(texts[some], folders[some], strict=True), some.start + 1):
            try:
                text = _text_of(entry, encoding)
            except UserError as error:
                table.skip(line, error.problem, entry.name)
                continue
            own = folder[shared:]
            row = [_path(entry).name, text, *own[-1:], *own[:-1]]
            rows[line] = row + [""] * (len(table.names) - len(row))
        table.add(list(rows), list(rows.values()))


def _shared_levels(folders: list[tuple[str, ...]]) -> int:
    """How many folders from the top all files are in. Those say nothing about a text."""
    levels = zip(*set(folders), strict=False)
    return len(list(takewhile(lambda names: len(set(names)) == 1, levels)))


def _text_of(entry: Entry, encoding: str | None) -> str:
    content = content_of(entry, limits.ROW_CHARACTERS)
    if len(content) > limits.ROW_CHARACTERS:
        raise UserError(
            f"“{entry.name}” has more than {limits.ROW_CHARACTERS:,} characters, which is the limit."
        )
    if (text := decoded(content, encoding)) is None:
        raise UserError(f"“{entry.name}” is not text.")
    return text
