"""From a file to cells with formats, by way of the reader for its kind of file."""

import dataclasses
import io
import zipfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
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
from cycleswap_gui.engine.importing.readers.rows import read_rows
from cycleswap_gui.engine.importing.readers.workbook_size import ZIP_SIGNATURE, is_workbook
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.storage.folders import Entry, in_folder, in_zip
from cycleswap_gui.workspace import Cells, DecimalMark, Format, Frozen, Imported, Kind

ZIP_MEMBER_SIGNATURE = b"PK\x01\x02"
"""How each member's record starts in a zip's list of members."""


class ReadOptions(Frozen, frozen=True):
    """What a user can correct about how a file is read. An option that is None is guessed."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    """A sheet of a workbook, or a table in a folder or a zip."""
    header_row: int | None = None
    """It counts from 1, and 0 means that there is no header."""
    decimal: DecimalMark | None = None
    day_first: bool | None = None
    """This and `decimal` apply only to columns whose cells can be read in two ways."""
    repair: bool = True
    """Whether damaged text, such as "donâ€™t", is repaired."""


@dataclass(frozen=True)
class ParsedFile:
    """A file's cells and their formats, with an account of how it was read."""

    source: Imported
    options: ReadOptions
    """Those that were used, with None where one does not apply to this kind of file."""
    notes: tuple[str, ...]
    sheets: tuple[str, ...] = ()
    """The names of a workbook's sheets, or of the tables in a folder or a zip."""
    samples: dict[str, str] = field(default_factory=dict)
    """If the encoding is in doubt: for each one that fits, how it shows a few cells that are not plain ASCII."""


Origin: TypeAlias = Path | bytes | pd.DataFrame
"""A file or a folder, text that was pasted, or a table from a notebook."""


def read(
    origin: Origin, name: str, options: ReadOptions | None = None, progress: Progress = silent
) -> ParsedFile:
    """Read a table's cells as text, and guess each column's format.

    The content decides the kind of file: delimited text, JSON, fastText, a workbook, Stata, or a zip of texts or
    tables; any of them may be compressed with gzip. pandas' own `read_csv` and `read_excel` are not used, since
    they cannot give each row's number in the file, or list the rows that they skip.

    Parameters
    ----------
    origin : the path of a file or a folder, a file's bytes, or a DataFrame.
    name : what to call the table. Its ending only helps to tell JSON from CSV.
    options : the user's corrections. Whatever they leave open is guessed.
    progress : called every few milliseconds; it raises if the user cancels.

    Returns
    -------
    The cells and formats (`source`, which `build_table` turns into typed columns), the options that were used,
    and notes for the user.

    Raises
    ------
    UserError
        If no table can be read, or if it is past a limit. The message says what to do.
    """
    options = options or ReadOptions()
    if isinstance(origin, pd.DataFrame):
        used = replace(options, encoding=None, separator=None, sheet=None, header_row=None)
        cells = frames.cells_of(origin)
        return _with_formats(name, cells, used, [], progress, float_columns=frames.float_columns(origin))
    if isinstance(origin, Path) and origin.is_dir():
        return _read_folder(in_folder(origin), name, options, progress)
    content = content_of(origin, progress)
    if content.startswith(ZIP_SIGNATURE):
        with _open_zip(content, name) as archive:
            if not is_workbook(archive):
                return _read_folder(in_zip(archive), name, options, progress)
    return _read_file(content, name, options, progress)


def _open_zip(content: bytes, name: str) -> zipfile.ZipFile:
    """Open the bytes of a zip or a zipped workbook. Its `name` says which of the two to call it if it is damaged."""
    if content.count(ZIP_MEMBER_SIGNATURE) > limits.ROWS:  # listing so many members would fill the memory
        raise past_limit(f"{limits.ROWS:,} rows")
    try:
        return zipfile.ZipFile(io.BytesIO(content))
    except (zipfile.BadZipFile, ValueError, NotImplementedError, EOFError, OSError) as error:
        raise damaged("zip file" if name.lower().endswith(".zip") else "workbook") from error


def _read_folder(entries: Iterable[Entry], name: str, options: ReadOptions, progress: Progress) -> ParsedFile:
    """Read the files of a folder or a zip: each text file as a row, or else one file as the table."""
    files = folders.data_files(entries, progress)
    if options.sheet is None and folders.holds_texts(files):
        table = CellsBuilder(None, progress)
        folders.read_texts(files, options.encoding, table)
        used = replace(options, separator=None, header_row=None)
        return _with_formats(name, table.build(), used, table.notes, progress, kinds=folders.KNOWN_KINDS)

    notes: list[str] = []
    chosen, table_names = folders.choose_table(files, options.sheet, notes)
    content = content_of(folders.read_entry(chosen, limits.BYTES), progress)
    file_name = PurePosixPath(chosen.name).name
    if len(table_names) == 1:  # there is no file to choose, so `sheet` can choose a sheet in it
        return _read_file(content, file_name, options, progress)
    file = _read_file(content, file_name, replace(options, sheet=None), progress)
    return dataclasses.replace(
        file,
        options=replace(file.options, sheet=chosen.name),
        sheets=table_names,
        notes=(*notes, *file.notes),
    )


def _read_file(content: bytes, name: str, options: ReadOptions, progress: Progress) -> ParsedFile:
    """Read the unpacked bytes of one file, whose first bytes show whether it is a workbook, Stata or text."""
    table = CellsBuilder(options.header_row, progress)
    used = replace(options, encoding=None, separator=None, sheet=None)
    sheets: tuple[str, ...] = ()
    samples: dict[str, str] = {}
    float_columns: set[str] = set()
    if content.startswith(workbooks.SIGNATURES):
        sheet, sheets = workbooks.read_sheet(content, options.sheet, table)
        used = replace(used, sheet=sheet)
    elif frames.STATA_SIGNATURE.match(content):
        float_columns = frames.read_stata(content, table)
    else:
        text = TextFile(content, options.encoding, progress)
        separator = _read_text(text, name, options.separator, table)
        table.notes.extend(text.notes())
        used = replace(used, encoding=text.encoding, separator=separator)
        samples = text.samples
    used = replace(used, header_row=table.header_row)
    file = _with_formats(name, table.build(), used, table.notes, progress, float_columns=float_columns)
    return dataclasses.replace(file, sheets=sheets, samples=samples)


def _read_text(text: TextFile, name: str, separator: str | None, table: CellsBuilder) -> str | None:
    """Read JSON, fastText or delimited text into `table`. A `separator` of None is guessed.

    Returns the separator that was used, or None if this kind of file has none.
    """
    if records.is_json(name, text.start):
        records.read_json(text, table)
        return None
    if separator is None and fasttext.is_fasttext(text.start):
        fasttext.read_fasttext(text, table)
        return None
    if separator is None:
        separator = guess_separator(text.start, table.progress)
    reader = CsvReader(text.start, separator, table.progress)
    read_rows(reader.batches(map(lines_of, text.blocks())), table, separator)
    return separator


def _with_formats(
    name: str,
    cells: Cells,
    options: ReadOptions,
    notes: list[str],
    progress: Progress,
    *,
    float_columns: Collection[str] = (),
    kinds: dict[str, Kind] | None = None,
) -> ParsedFile:
    """Give each column of `cells` a format, and return the finished file with its `options` and `notes`.

    Formats are guessed, except where the reader knows them: `float_columns` are numbers with a decimal point,
    and `kinds` gives the kinds of some other columns by name.
    """
    known = {column: Format("number", decimal=".", repair=options.repair) for column in float_columns}
    for column, kind in (kinds or {}).items():
        known[column] = Format(kind, repair=options.repair)
    # Comma-separated files, workbooks and JSON use a decimal point. Files with other separators may use either.
    usual_decimal: DecimalMark | None = "." if options.separator in (None, ",") else None
    formats, format_notes = guess_formats(
        cells,
        known,
        progress,
        usual_decimal=usual_decimal,
        chosen_decimal=options.decimal,
        chosen_day_first=options.day_first,
        repair=options.repair,
    )
    return ParsedFile(Imported(name, cells, formats), options, (*notes, *format_notes))
