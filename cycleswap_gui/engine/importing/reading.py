"""From a file's bytes to cells with formats, by way of the reader for its kind of file."""

from dataclasses import dataclass

from cycleswap_gui.engine.importing import records, refusals, workbooks
from cycleswap_gui.engine.importing.columns import guess_formats
from cycleswap_gui.engine.importing.delimited import delimited_rows, guess_separator
from cycleswap_gui.engine.importing.files import Text, gunzip
from cycleswap_gui.engine.importing.grid import gather
from cycleswap_gui.engine.importing.numbers import Mark
from cycleswap_gui.engine.importing.options import ReadOptions
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.storage.suffixes import DELIMITED_SUFFIXES, JSON_SUFFIXES
from cycleswap_gui.workspace import Imported

GUESS_ALL = ReadOptions()


@dataclass(frozen=True)
class Reading:
    """`options` are those that were used, with None where one does not apply to this kind of file."""

    source: Imported
    options: ReadOptions
    sheets: tuple[str, ...]
    notes: tuple[str, ...]


def read(content: bytes, name: str, options: ReadOptions = GUESS_ALL, progress: Progress = silent) -> Reading:
    """The content decides the kind of file; its name only helps to tell JSON from CSV."""
    refusals.check_bytes(len(content))
    if content.startswith(b"\x1f\x8b"):
        content = gunzip(content, progress)
    encoding = separator = sheet = None
    sheets: tuple[str, ...] = ()
    if content.startswith(workbooks.SIGNATURES):
        sheet, sheets, batches = workbooks.open_sheet(content, options.sheet, progress)
        grid = gather(batches, options.header_row, ", ", progress)
        others = ", ".join(f"“{other}”" for other in sheets if other != sheet)
        notes = [f"This is the sheet “{sheet}”. The workbook also has: {others}."] if others else []
    else:
        text = Text(content, options.encoding, progress)
        encoding = text.encoding
        plain = name.lower().removesuffix(".gz")
        if _is_json(plain, text):
            grid = records.read_json(
                text, plain.endswith((".jsonl", ".ndjson")), options.header_row, progress
            )
        else:
            separator = guess_separator(text, progress) if options.separator is None else options.separator
            grid = gather(delimited_rows(text, separator), options.header_row, separator, progress)
        notes = text.notes()
    usual: Mark | None = "." if separator in (None, ",") else None
    formats, format_notes = guess_formats(grid.cells, usual, progress)
    return Reading(
        Imported(name, grid.cells, formats),
        ReadOptions(encoding, separator, sheet, grid.header_row),
        sheets,
        (*notes, *grid.notes, *format_notes),
    )


def _is_json(name: str, text: Text) -> bool:
    if name.endswith(JSON_SUFFIXES):
        return bool(text.start.strip())
    return not name.endswith(DELIMITED_SUFFIXES) and bool(records.START.match(text.start))
