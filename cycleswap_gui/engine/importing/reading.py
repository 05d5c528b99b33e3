"""From a file to cells with formats, by way of the reader for its kind of file."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from cycleswap_gui.engine.importing import records, workbooks
from cycleswap_gui.engine.importing.builder import CellsBuilder
from cycleswap_gui.engine.importing.decoding import TextFile, lines_of
from cycleswap_gui.engine.importing.delimited import CsvReader, guess_separator
from cycleswap_gui.engine.importing.files import content_of
from cycleswap_gui.engine.importing.formats import guess_formats
from cycleswap_gui.engine.importing.rows import gather
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import DecimalMark, Format, Frozen, Imported


class ReadOptions(Frozen, frozen=True):
    """What a user can correct. None is guessed. `header_row` counts from 1, and 0 means no header."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    decimal: DecimalMark | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class ParsedFile:
    """`options` are those that were used, with None where one does not apply to this kind of file."""

    source: Imported
    options: ReadOptions
    sheets: tuple[str, ...]
    notes: tuple[str, ...]
    samples: dict[str, str]
    """For each encoding that fits, how it shows a few cells that are not plain ASCII."""


def read(
    origin: Path | bytes, name: str, options: ReadOptions | None = None, progress: Progress = silent
) -> ParsedFile:
    """The content decides the kind of file; its name only helps to tell JSON from CSV."""
    options = options or ReadOptions()
    content = content_of(origin, progress)
    table = CellsBuilder(options.header_row, progress)
    encoding = separator = sheet = None
    sheets: tuple[str, ...] = ()
    samples = {}
    if content.startswith(workbooks.SIGNATURES):
        sheet, sheets = workbooks.read_sheet(content, options.sheet, table)
    else:
        text = TextFile(content, options.encoding, progress)
        encoding, samples = text.encoding, text.samples
        if records.is_json(name, text.start):
            records.read_json(text, table)
        else:
            if (separator := options.separator) is None:
                separator = guess_separator(text.start, progress)
            lines = map(lines_of, text.blocks())
            gather(CsvReader(text.start, separator, progress).batches(lines), table, separator)
        table.notes.extend(text.notes())
    cells = table.build()
    usual: DecimalMark | None = "." if separator in (None, ",") else None
    chosen = Format("number", options.decimal, options.day_first)
    formats = guess_formats(cells, usual, chosen, table.notes, progress)
    used = replace(options, encoding=encoding, separator=separator, sheet=sheet, header_row=table.header_row)
    return ParsedFile(Imported(name, cells, formats), used, sheets, tuple(table.notes), samples)
