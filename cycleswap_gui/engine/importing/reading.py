"""From a file to cells with formats, by way of the reader for its kind of file."""

import io
import zipfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeAlias

import pandas as pd
from msgspec.structs import replace

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.cells.formats import guess_formats
from cycleswap_gui.engine.importing.readers import fasttext, folders, frames, records, workbooks
from cycleswap_gui.engine.importing.readers.builder import CellsBuilder
from cycleswap_gui.engine.importing.readers.decoding import TextFile, lines_of
from cycleswap_gui.engine.importing.readers.delimited import CsvReader, guess_separator
from cycleswap_gui.engine.importing.readers.files import content_of, damaged, past_limit
from cycleswap_gui.engine.importing.readers.rows import gather
from cycleswap_gui.engine.importing.readers.workbook_size import ZIP, is_workbook
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.storage.folders import Entry, in_folder, in_zip
from cycleswap_gui.workspace import Cells, DecimalMark, Format, Frozen, Imported, Kind


class ReadOptions(Frozen, frozen=True):
    """What a user can correct. None is guessed. `header_row` counts from 1, and 0 means no header.

    `sheet` also names a table in a folder or a zip.
    """

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    repair: bool = True


@dataclass(frozen=True)
class ParsedFile:
    """`options` are those that were used, with None where one does not apply to this kind of file."""

    source: Imported
    options: ReadOptions
    sheets: tuple[str, ...]
    notes: tuple[str, ...]
    samples: dict[str, str]
    """For each encoding that fits, how it shows a few cells that are not plain ASCII."""


Origin: TypeAlias = Path | bytes | pd.DataFrame
"""A file or a folder, text that was pasted, or a table from a notebook."""


def read(
    origin: Origin, name: str, options: ReadOptions | None = None, progress: Progress = silent
) -> ParsedFile:
    """The content decides the kind of file; its name only helps to tell JSON from CSV."""
    options = options or ReadOptions()
    if isinstance(origin, pd.DataFrame):
        with_a_point = frames.names_with_a_decimal_point(origin)
        used = replace(options, encoding=None, separator=None, sheet=None, header_row=None)
        return _parsed(name, frames.cells_of(origin), used, [], progress, with_a_point)
    if isinstance(origin, Path) and origin.is_dir():
        return _read_entries(in_folder(origin), name, options, progress)
    content = content_of(origin, progress)
    if content.startswith(ZIP):
        with _zip(content, name) as archive:
            if not is_workbook(archive):
                return _read_entries(in_zip(archive), name, options, progress)
    return _read_file(content, name, options, progress)


def _zip(content: bytes, name: str) -> zipfile.ZipFile:
    if content.count(b"PK\x01\x02") > limits.ROWS:  # listing so many members would fill the memory
        raise past_limit(f"{limits.ROWS:,} rows")
    try:
        return zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, ValueError, NotImplementedError, EOFError, OSError) as error:
        raise damaged("zip file" if name.lower().endswith(".zip") else "workbook") from error


def _read_entries(
    entries: Iterable[Entry], name: str, options: ReadOptions, progress: Progress
) -> ParsedFile:
    """A folder or a zip."""
    files = folders.listed(entries, progress)
    if options.sheet is None and folders.holds_texts(files):
        table = CellsBuilder(None, progress)
        folders.read_texts(files, options.encoding, table)
        used = replace(options, separator=None, header_row=None)
        return _parsed(name, table.build(), used, table.notes, progress, kinds=folders.KINDS)

    notes: list[str] = []
    chosen, names = folders.table_in(files, options.sheet, notes)
    content = content_of(folders.content_of(chosen, limits.BYTES), progress)
    if len(names) == 1:  # then `sheet` is free for a workbook
        return _read_file(content, PurePosixPath(chosen.name).name, options, progress)
    file = _read_file(content, PurePosixPath(chosen.name).name, replace(options, sheet=None), progress)
    used = replace(file.options, sheet=chosen.name)
    return ParsedFile(file.source, used, names, (*notes, *file.notes), file.samples)


def _read_file(content: bytes, name: str, options: ReadOptions, progress: Progress) -> ParsedFile:
    table = CellsBuilder(options.header_row, progress)
    used = replace(options, encoding=None, separator=None, sheet=None)
    sheets: tuple[str, ...] = ()
    samples, with_a_point = {}, set[str]()
    if content.startswith(workbooks.SIGNATURES):
        sheet, sheets = workbooks.read_sheet(content, options.sheet, table)
        used = replace(used, sheet=sheet)
    elif frames.STATA.match(content):
        with_a_point = frames.read_stata(content, table)
    else:
        text = TextFile(content, options.encoding, progress)
        separator = _read_text(text, name, options.separator, table)
        table.notes.extend(text.notes())
        used, samples = replace(used, encoding=text.encoding, separator=separator), text.samples
    cells, used = table.build(), replace(used, header_row=table.header_row)
    file = _parsed(name, cells, used, table.notes, progress, with_a_point)
    return ParsedFile(file.source, used, sheets, file.notes, samples)


def _read_text(text: TextFile, name: str, separator: str | None, table: CellsBuilder) -> str | None:
    """Returns the separator, if this kind of file has one."""
    if records.is_json(name, text.start):
        records.read_json(text, table)
        return None
    if separator is None and fasttext.is_one(text.start):
        fasttext.read(text, table)
        return None
    if separator is None:
        separator = guess_separator(text.start, table.progress)
    lines = map(lines_of, text.blocks())
    gather(CsvReader(text.start, separator, table.progress).batches(lines), table, separator)
    return separator


def _parsed(
    name: str,
    cells: Cells,
    options: ReadOptions,
    notes: list[str],
    progress: Progress,
    with_a_point: Collection[str] = (),
    kinds: dict[str, Kind] | None = None,
) -> ParsedFile:
    """With each column's format. That is guessed, but for the columns that the kind of file settles."""
    usual: DecimalMark | None = "." if options.separator in (None, ",") else None
    chosen = Format("number", options.decimal, options.day_first, repair=options.repair)
    settled = {column: replace(chosen, decimal=".", day_first=None) for column in with_a_point}
    settled |= {column: Format(kind, repair=options.repair) for column, kind in (kinds or {}).items()}
    formats = guess_formats(cells, usual, chosen, settled, notes, progress)
    return ParsedFile(Imported(name, cells, formats), options, (), tuple(notes), {})
