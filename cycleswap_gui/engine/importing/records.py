"""Cells from JSON and JSON Lines. Numbers keep the text that the file gave them."""

import io
import json
import re
from array import array
from collections.abc import Iterable, Iterator
from itertools import count, zip_longest
from typing import Any

from cycleswap_gui.engine.importing import refusals
from cycleswap_gui.engine.importing.files import READING, Text
from cycleswap_gui.engine.importing.grid import SHOWN, Batch, Grid, gather
from cycleswap_gui.engine.importing.header import column_names
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks, paced
from cycleswap_gui.workspace import Cells, Skipped

START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')
ONE_PER_LINE = re.compile(
    r"^\{.*\}[ \t]*\n\s*^\{|^\[.*\][ \t]*\n\s*^\[|\A\s*\{.*\}[ \t]*\n\s*\S", re.MULTILINE
)
SURROGATE = re.compile("[\ud800-\udfff]")
STEP = 200


def read_json(text: Text, one_per_line: bool, header_row: int | None, progress: Progress) -> Grid:
    """`one_per_line` is what the file's name suggests; the text may show it too."""
    calls = count()

    def giving_way(value: Any) -> Any:
        if next(calls) % (5 * STEP) == 0:
            progress(READING, 0.0)
        return value

    decoder = json.JSONDecoder(
        object_hook=giving_way, parse_float=giving_way, parse_int=giving_way, parse_constant=str, strict=False
    )
    skipped: list[Skipped] = []
    notes: list[str] = []
    try:
        if ONE_PER_LINE.search(text.start) or (one_per_line and text.start.lstrip().startswith("{")):
            lines, items = _lines(text, decoder, skipped)
        else:
            items = _items(decoder.decode("".join(text.blocks())), notes, progress)
            lines = list(range(1, len(items) + 1))
        if items and all(isinstance(item, list) for item in items):
            batches = (
                Batch(lines[part], [[_text(value) for value in row] for row in items[part]])
                for part in chunks(len(items), STEP, READING, progress)
            )
            cells, header_row, more = gather(batches, header_row, ", ", progress)
            cells = Cells(cells.names, cells.columns, cells.lines, [*skipped, *cells.skipped])
            return Grid(cells, header_row, notes + more)
        return Grid(_cells(lines, items, skipped, progress), None, notes)
    except json.JSONDecodeError as error:
        raise UserError(
            f"This JSON file has a mistake on line {error.lineno:,}, at character {error.colno:,}.",
            "Correct it there, or download the file again.",
        ) from error
    except RecursionError as error:
        raise refusals.not_a_table() from error


def _lines(text: Text, decoder: json.JSONDecoder, skipped: list[Skipped]) -> tuple[list[int], list[Any]]:
    lines = []
    items = []
    for number, line in enumerate((line for block in text.blocks() for line in io.StringIO(block)), 1):
        if line := line.strip():
            try:
                items.append(decoder.decode(line.removesuffix(",")))
                lines.append(number)
            except json.JSONDecodeError:
                skipped.append(Skipped(number, "It is not correct JSON.", line[:SHOWN]))
            refusals.check_rows(len(items) + len(skipped))
    if skipped and not items:
        raise refusals.damaged("JSON Lines file")
    return lines, items


def _items(document: Any, notes: list[str], progress: Progress) -> list[Any]:
    """The rows of a document: a list of them, an object that holds such a list, or an object of columns."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise refusals.not_a_table()
    match document:
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return [names, *rows]
    if lists := dict(_row_lists(document)):
        name = max(lists, key=lambda name: len(lists[name]))
        if len(document) > 1 or len(lists) > 1:
            notes.append(f"The rows come from “{_text(name)}”. The rest of the file was left out.")
        return lists[name]
    parts = list(document.values())
    if parts and all(isinstance(part, list) for part in parts):
        return [list(document), *map(list, zip_longest(*parts))]
    if parts and all(isinstance(part, dict) for part in parts):
        if len(parts) < len(parts[0]) or all(key.isdecimal() for key in parts[0]):
            refusals.check_columns(len(parts))
            every = (key for part in parts for key in paced(list(part), READING, progress))
            keys = paced(list(dict.fromkeys(every)), READING, progress)
            return [{name: part.get(key) for name, part in document.items()} for key in keys]
        return parts
    return [document]


def _row_lists(document: dict[str, Any], depth: int = 3) -> Iterator[tuple[str, list[Any]]]:
    for name, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield name, value
        elif isinstance(value, dict) and depth and len(document) < 20:
            yield from ((f"{name}.{inner}", rows) for inner, rows in _row_lists(value, depth - 1))


def _cells(lines: list[int], items: list[Any], skipped: list[Skipped], progress: Progress) -> Cells:
    refusals.check_rows(len(items))
    columns: dict[str, list[str]] = {}
    kept = array("q")
    named = any(isinstance(item, dict) for item in items)
    for part in chunks(len(items), STEP, READING, progress):
        rows = []
        for line, item in zip(lines[part], items[part], strict=True):
            if named and not isinstance(item, dict):
                if item:
                    skipped.append(Skipped(line, "It has no column names.", _text(item)[:SHOWN]))
            elif any((row := dict(_flat(item.items() if named else [("", item)]))).values()):
                rows.append(row)
                kept.append(line)
        for name in dict.fromkeys(name for row in rows for name in row):
            if name not in columns:
                refusals.check_columns(len(columns) + 1)
                columns[name] = [""] * (len(kept) - len(rows))
        for name, column in columns.items():
            column += [row.get(name, "") for row in rows]
    if not kept:
        raise refusals.no_rows()
    skipped.sort(key=lambda row: row.line)
    return Cells(column_names([_text(name) for name in columns]), list(columns.values()), kept, skipped)


def _flat(fields: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, str]]:
    for name, value in fields:
        if isinstance(value, dict):
            yield from _flat((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, _text(value)


def _text(value: Any) -> str:
    if isinstance(value, str):
        # Half of an emoji, as in a text that was cut short, cannot be saved again.
        return value if value.isascii() else SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{_text(key)}: {_text(inner)}" for key, inner in value.items())
    return "" if value is None else str(value).lower()
