"""A folder or a zip: a row for each of its text files, or else one of the tables in it."""

import zipfile
import zlib
from collections.abc import Iterable
from itertools import islice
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
NOT_DATA = ("readme", "license", "licence", "thumbs", "desktop")
"""The names, before the first full stop, of files that hold no data."""
FILES_PER_REPORT = 100
"""How many files are listed or read between two reports of progress."""
KNOWN_KINDS: dict[str, Kind] = {"file": "category", "text": "text"}
"""These are not guessed: "12.txt" could be taken for a number with a unit, and short texts for categories."""


def data_files(entries: Iterable[Entry], progress: Progress) -> list[Entry]:
    """Return the files of a folder or a zip, sorted by name, without README, LICENSE and the like."""
    files: list[Entry] = []
    remaining = iter(entries)
    while batch := list(islice(remaining, FILES_PER_REPORT)):
        progress("Listing the files", 0.0)
        files += batch
        check_size(len(files))
    return sorted(filter(_may_hold_data, files), key=lambda entry: entry.name)


def _path(entry: Entry) -> PurePosixPath:
    """Return a file's path inside its folder or zip. Some Windows programs write zips with backslashes."""
    return PurePosixPath(entry.name.replace("\\", "/"))


def _may_hold_data(entry: Entry) -> bool:
    """Return False for a file with a name such as README.md or Thumbs.db."""
    stem = _path(entry).name.lower().partition(".")[0]
    return stem not in NOT_DATA


def _is_text_file(entry: Entry) -> bool:
    """Return whether a file's ending is that of a text. In some collections it is a number, as in "mail.0042"."""
    suffix = _path(entry).suffix.lower()
    return suffix in TEXT_SUFFIXES or suffix[1:2].isdigit()


def _size(entry: Entry) -> int:
    """Return a file's size in bytes. It is 0 for a link to nothing and the like; reading that gives the message."""
    try:
        return entry.size()
    except OSError:
        return 0


def holds_texts(entries: list[Entry]) -> bool:
    """Return whether each text file is a row: there are enough for a table, or they are in several folders.

    A few text files in one folder are more likely to be tables themselves.
    """
    text_files = list(filter(_is_text_file, entries))
    folders = {_path(entry).parent for entry in text_files}
    return len(text_files) >= limits.FEWEST_ROWS or len(folders) > 1


def read_entry(entry: Entry, most_bytes: int) -> bytes:
    """Return the bytes of a file in a folder or a zip. Of a larger file, it returns one more than `most_bytes`."""
    try:
        with entry.open() as file:
            return file.read(most_bytes + 1)
    except RuntimeError as error:
        raise UserError("This zip file has a password.", "Unpack it, and open the folder.") from error
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise UserError(
            f"“{entry.name}” could not be read.", "If it is in a zip, unpack that first."
        ) from error


def choose_table(entries: list[Entry], name: str | None, notes: list[str]) -> tuple[Entry, tuple[str, ...]]:
    """Choose the table to open among the files of a folder or a zip.

    Parameters
    ----------
    entries : the files.
    name : the file that the user chose, or None for the largest. It is ignored if there is only one table,
        since it may then be the name of a sheet in that workbook.
    notes : gets a sentence that names the other tables.

    Returns
    -------
    The chosen file, and the names of all files that may be tables.
    """
    tables = {entry.name: entry for entry in entries if _path(entry).suffix.lower() in TABLE_SUFFIXES}
    if not tables:
        raise UserError(
            "There is no table and no text file here.",
            "Choose a table, or a folder of .txt files with a subfolder for each class.",
        )
    if name is None or len(tables) == 1:
        chosen = max(tables.values(), key=_size)
    elif name in tables:
        chosen = tables[name]
    else:
        raise UserError(
            f"There is no table “{name}” here.", f"The tables are: {wording.joined(list(tables), 12)}."
        )
    others = [wording.quoted(other) for other in tables if other != chosen.name]
    if others:
        notes.append(f"This is the table “{chosen.name}”. Beside it are: {wording.joined(others)}.")
    check_bytes(_size(chosen))
    return chosen, tuple(tables)


def read_texts(entries: list[Entry], encoding: str | None, table: CellsBuilder) -> None:
    """Read each text file of a folder or a zip as one row.

    The columns are `file`, `text` and `label`, which is the name of the file's folder. With more levels, as in
    train/pos, each further level is a column: `folder 1` and so on. If all files are in one folder, there is no
    `label`. A file that cannot be read is listed as skipped.

    Parameters
    ----------
    entries : the files, in the order of the rows.
    encoding : that of all files, or None to guess it for each.
    table : receives the column names, the rows and the notes.
    """
    text_files = list(filter(_is_text_file, entries))
    others = [wording.quoted(entry.name) for entry in entries if not _is_text_file(entry)]
    if others:
        table.notes.append(f"These are no text files, and were left out: {wording.joined(others, 3)}.")
    check_bytes(sum(map(_size, text_files)))

    paths = [_path(entry) for entry in text_files]
    folders = {path.parent.parts for path in paths}
    shared_levels = _count_shared_levels(folders)
    levels = max(map(len, folders)) - shared_levels
    table.names = ["file", "text"]
    if levels:
        table.names += ["label", *(f"folder {level}" for level in range(1, levels))]
    table.header_row = None

    for batch in chunks(len(text_files), FILES_PER_REPORT, READING, table.progress):
        rows = {}
        for number, (entry, path) in enumerate(
            zip(text_files[batch], paths[batch], strict=True), batch.start + 1
        ):
            try:
                row = [path.name, _text_of(entry, encoding)]
            except UserError as error:
                table.skip(number, error.problem, entry.name)
                continue
            if own_folders := path.parent.parts[shared_levels:]:
                *outer_folders, label = own_folders
                row += [label, *outer_folders]
            rows[number] = row + [""] * (len(table.names) - len(row))
        table.add(list(rows), list(rows.values()))


def _count_shared_levels(folders: set[tuple[str, ...]]) -> int:
    """Return how many names at the start of all these paths are the same. Such folders say nothing about a text."""
    shared = 0
    for names in zip(*folders, strict=False):
        if len(set(names)) > 1:
            break
        shared += 1
    return shared


def _text_of(entry: Entry, encoding: str | None) -> str:
    """Return one file's text. Raise a `UserError` if it is too long for a row, or is not text."""
    content = read_entry(entry, limits.ROW_CHARACTERS)
    if len(content) > limits.ROW_CHARACTERS:
        raise UserError(
            f"“{entry.name}” has more than {limits.ROW_CHARACTERS:,} characters, which is the limit."
        )
    text = decoded(content, encoding)
    if text is None:
        raise UserError(f"“{entry.name}” is not text.")
    return text
