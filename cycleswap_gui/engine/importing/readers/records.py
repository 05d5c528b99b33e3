"""Cells from JSON and JSON Lines. Numbers keep the text that the file gave them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, zip_longest
from typing import Any

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.cells.words import words_of
from cycleswap_gui.engine.importing.readers.builder import CellsBuilder, check_size
from cycleswap_gui.engine.importing.readers.decoding import TextFile, lines_of
from cycleswap_gui.engine.importing.readers.files import READING, not_a_table
from cycleswap_gui.engine.importing.readers.rows import gather
from cycleswap_gui.errors import UserError
from cycleswap_gui.storage.suffixes import DELIMITED_SUFFIXES, JSON_SUFFIXES

START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')
ONE_PER_LINE = re.compile(r"^\{.*\}\n+\{|\A\{.*\}(,\n+\{|\n+[^}\],\n])|\A\[.*\]\n+\[", re.MULTILINE)
SINGLE_QUOTES = re.compile(r"(?:\[\s*)?\{\s*u?'")
GAP = re.compile(r"[\s,]+")
SURROGATE = re.compile("[\ud800-\udfff]")
STEP = 100


def is_json(name: str, start: list[str]) -> bool:
    name, text = name.lower().removesuffix(".gz"), "".join(start)[:1000]
    if name.endswith(JSON_SUFFIXES):
        return bool(text.strip())
    return not name.endswith(DELIMITED_SUFFIXES) and bool(START.match(text) or SINGLE_QUOTES.match(text))


def read_json(text: TextFile, table: CellsBuilder) -> None:
    calls = count()

    def give_way(value: Any) -> Any:
        if next(calls) % (10 * STEP) == 0:
            table.progress(READING, 0.0)
        return value

    decoder = json.JSONDecoder(object_hook=give_way, parse_float=give_way, parse_int=give_way, strict=False)
    try:
        start = "\n".join(map(str.strip, text.start[:STEP])).lstrip()
        if SINGLE_QUOTES.match(start):
            raise UserError(
                "This file is not JSON: it has single quotes, as Python prints a dictionary.",
                "Save it again with json.dump, or with pandas' to_csv.",
            )
        if ONE_PER_LINE.search(start):
            items = _lines(chain.from_iterable(map(lines_of, text.blocks())), decoder, table)
        elif start.startswith("["):
            items = _list_items(text.blocks(limits.ROW_CHARACTERS // 5), decoder)
        else:
            items = iter(_rows_of(_object(text, decoder), table.notes))
        first = list(islice(items, STEP))
        batches = chain([first], iter(lambda: list(islice(items, STEP)), []))
        if any(isinstance(item, dict) for item in first):
            _add_records(batches, table)
        else:
            gather((list(map(_row, batch)) for batch in batches), table)
    except json.JSONDecodeError as error:
        near = " ".join(error.doc[max(error.pos - 20, 0) : error.pos + 20].split())
        raise UserError(
            f"This JSON file has a mistake on line {error.lineno:,}, near “{near}”.",
            "Correct it there, or download the file again.",
        ) from error
    except RecursionError as error:
        raise not_a_table() from error


def _lines(lines: Iterable[str], decoder: json.JSONDecoder, table: CellsBuilder) -> Iterator[Any]:
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            yield decoder.decode(line.removesuffix(",") or "null")
        except json.JSONDecodeError:
            table.skip(number, "It is not correct JSON.", line)
            yield None


def _list_items(blocks: Iterator[str], decoder: json.JSONDecoder) -> Iterator[Any]:
    """An item at a time, so that a long list can be sampled. A whole row's text is always at hand."""
    text = next(blocks)
    at, lines_before = text.index("[") + 1, 0
    try:
        while True:
            while len(text) - at < limits.ROW_CHARACTERS and (more := next(blocks, "")):
                text, at, lines_before = text[at:] + more, 0, lines_before + text.count("\n", 0, at)
            if text.startswith("]", at := gap.end() if (gap := GAP.match(text, at)) else at):
                break
            item, at = decoder.raw_decode(text, at)
            yield item
        if text[at + 1 :].strip():
            raise json.JSONDecodeError("Extra data", text, at + 1)
    except json.JSONDecodeError as error:
        error.lineno += lines_before
        raise


def _object(text: TextFile, decoder: json.JSONDecoder) -> dict[str, Any]:
    if len(text.content) > limits.JSON_OBJECT_BYTES:
        raise UserError(
            f"This JSON file is one object of more than {limits.JSON_OBJECT_BYTES / 1e6:g} MB, which is the limit.",
            "Save it as a list of records, as JSON Lines or as CSV.",
        )
    if not isinstance(document := decoder.decode("".join(text.blocks())), dict):
        raise not_a_table()
    return document


def _rows_of(document: dict[str, Any], notes: list[str]) -> Iterable[Any]:
    """An object may hold a list of rows, a list or an object for each column, or an object for each row."""
    match document:
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return [names, *rows]
    parts, lists = list(document.values()), dict(_row_lists(document))
    kinds = set(map(type, parts))
    if kinds == {list} and (not lists or (len(lists) < len(parts) and len(set(map(len, parts))) == 1)):
        return (dict(zip(document, row, strict=True)) for row in zip_longest(*parts))
    numbered = kinds == {dict} and all(key.isdecimal() for key in parts[0])
    if kinds == {dict} and (numbered or not lists):
        if len(parts) >= len(parts[0]) and not numbered:
            return parts
        keys = dict.fromkeys(chain(*parts))
        return ({name: part.get(key) for name, part in document.items()} for key in keys)
    if not lists:
        return [document]
    name = max(lists, key=lambda name: (_has_sentences(lists[name]), len(lists[name])))
    if len(document) > 1 or len(lists) > 1:
        notes.append(f"The rows come from “{_text(name)}”. The rest of the file was left out.")
    return lists[name]


def _has_sentences(rows: list[Any]) -> bool:
    """Do most of the first rows have a cell of several words?"""
    first = [
        [value for _, value in _flat(row)] if isinstance(row, dict) else _row(row) for row in rows[:STEP]
    ]
    with_words = [
        any(isinstance(cell, str) and len(words_of(cell)) > 3 and "://" not in cell for cell in row)
        for row in first
    ]
    return sum(with_words) > len(first) / 2


def _row_lists(document: dict[str, Any], depth: int = 3) -> Iterator[tuple[str, list[Any]]]:
    for name, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield name, value
        elif isinstance(value, dict) and depth and len(document) < 20:
            yield from ((f"{name}.{inner}", rows) for inner, rows in _row_lists(value, depth - 1))


def _add_records(batches: Iterable[list[Any]], table: CellsBuilder) -> None:
    types: dict[str, Counter[type]] = defaultdict(Counter)
    for done, batch in enumerate(batches):
        table.progress(READING, 0.0)
        rows = {}
        for line, item in enumerate(batch, done * STEP + 1):
            fields = dict(_flat(item)) if isinstance(item, dict) else {}
            if item and not isinstance(item, dict):
                table.skip(line, "It has no column names.", _text(item))
            elif any((row := {name: _text(value) for name, value in fields.items()}).values()):
                rows[line] = row
                for name, value in fields.items():
                    types[name][type(value)] += 1
        check_size(done * STEP - 2 * limits.ROWS, len(types))
        table.add(list(rows), [[row.get(name, "") for name in types] for row in rows.values()])
    table.names, table.header_row = list(map(_text, types)), None
    for name, seen, column in zip(table.names, types.values(), table.columns, strict=True):
        if seen[list]:
            table.notes.append(f"“{name}” contains lists. The items of each list were joined with commas.")
        # Numbers arrive as text, so only NaN and Infinity are floats.
        if (blanks := seen[bool] + seen[float]) and any(" " in cell for cell in column[: 10 * STEP]):
            column[:] = ["" if cell in ("true", "false") else cell for cell in column]
            table.notes.append(f"In “{name}”, true, false and NaN were read as empty ({blanks:,} in all).")


def _row(item: Any) -> list[str]:
    return list(map(_text, item if isinstance(item, list) else [item]))


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _text(value: Any) -> str:
    if isinstance(value, str):
        # Half of an emoji, as in a text that was cut short, cannot be saved again.
        return value if value.isascii() else SURROGATE.sub("\ufffd", value)
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{_text(key)}: {_text(inner)}" for key, inner in value.items())
    return str(value).lower() if isinstance(value, bool) else ""
