"""Cells from JSON and JSON Lines. Numbers keep the text that the file gave them.

A *record* is a JSON object that stands for one row, such as {"text": "Great bike", "price": 120}.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, zip_longest
from typing import Any

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.cells.words import words_of
from cycleswap_gui.engine.importing.readers.builder import CellsBuilder, check_size
from cycleswap_gui.engine.importing.readers.decoding import REPLACEMENT_CHARACTER, TextFile, lines_of
from cycleswap_gui.engine.importing.readers.files import READING, not_a_table
from cycleswap_gui.engine.importing.readers.rows import read_rows
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage.suffixes import DELIMITED_SUFFIXES, JSON_SUFFIXES

JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')
PYTHON_START = re.compile(r"(?:\[\s*)?\{\s*u?'")
"""A dictionary with single quotes, as Python prints one."""
ONE_ITEM_PER_LINE = re.compile(
    r"^\{.*\}\n+\{"  # a line with a whole object, and another object on the next line
    r"|\A\{.*\}(,\n+\{|\n+[^}\],\n])"  # such a first line, before a comma and an object, or before a broken line
    r"|\A\[.*\]\n+\[",  # a first line with a whole list, and another list on the next line
    re.MULTILINE,
)
BETWEEN_ITEMS = re.compile(r"[\s,]+")
SURROGATE = re.compile("[\ud800-\udfff]")

START_CHARACTERS = 1_000
START_LINES = 100
"""How much of a file shows whether it is JSON, and whether it is JSON Lines."""
BATCH_ITEMS = 100
VALUES_PER_REPORT = 1_000
"""How many objects and numbers are decoded between two reports of progress."""
QUOTED_CHARACTERS = 20
"""How much text on each side of a mistake its message quotes."""
DEEPEST_LIST = 3
FEW_KEYS = 20
"""A list of rows is looked for up to `DEEPEST_LIST` objects down, below objects with fewer than `FEW_KEYS` keys."""
LEAST_SENTENCE_WORDS = 4
TEXT_SAMPLE_CELLS = 1_000
"""A column holds texts if any of this many first cells has a space."""


def is_json(name: str, start: list[str]) -> bool:
    """Return whether a file is JSON or JSON Lines.

    The ending of its `name` decides if that is .json, .csv or the like. Otherwise its first lines, `start`, do.
    """
    name = name.lower().removesuffix(".gz")
    text = "".join(start)[:START_CHARACTERS]
    if name.endswith(JSON_SUFFIXES):
        return bool(text.strip())
    if name.endswith(DELIMITED_SUFFIXES):
        return False
    return bool(JSON_START.match(text) or PYTHON_START.match(text))


def read_json(text: TextFile, table: CellsBuilder) -> None:
    """Read a table from JSON or JSON Lines.

    The file may be a list of records, an object that holds one, an object of columns, a list of rows, or a record
    on each line. Nested names become "a.b", and a list's items are joined with commas. A row's number is its
    record's. A broken line of JSON Lines is listed as skipped; any other mistake raises a `UserError`.

    Parameters
    ----------
    text : the file.
    table : receives the column names, the rows and the notes.
    """
    try:
        batches = _batches(_items(text, table))
        first_batch = next(batches, [])
        all_batches = chain([first_batch], batches)
        if any(isinstance(item, dict) for item in first_batch):
            _add_records(all_batches, table)
        else:
            read_rows(([_as_row(item) for item in batch] for batch in all_batches), table)
    except json.JSONDecodeError as error:
        around = error.doc[max(error.pos - QUOTED_CHARACTERS, 0) : error.pos + QUOTED_CHARACTERS]
        near = " ".join(around.split())
        raise UserError(
            f"This JSON file has a mistake on line {error.lineno:,}, near “{near}”.",
            "Correct it there, or download the file again.",
        ) from error
    except RecursionError as error:
        raise not_a_table() from error


def _batches(items: Iterator[Any]) -> Iterator[list[Any]]:
    """Yield the items in lists of `BATCH_ITEMS`."""
    while batch := list(islice(items, BATCH_ITEMS)):
        yield batch


def _decoder(progress: Progress) -> json.JSONDecoder:
    """Return a JSON decoder that leaves numbers as text, and reports progress so that it can be cancelled."""
    calls = count()

    def unchanged(value: Any) -> Any:
        if next(calls) % VALUES_PER_REPORT == 0:
            progress(READING, 0.0)
        return value

    return json.JSONDecoder(object_hook=unchanged, parse_float=unchanged, parse_int=unchanged, strict=False)


def _items(text: TextFile, table: CellsBuilder) -> Iterator[Any]:
    """Return a decoded item for each row of the file, whether that is JSON Lines, one list or one object."""
    start = "\n".join(map(str.strip, text.start[:START_LINES])).lstrip()
    if PYTHON_START.match(start):
        raise UserError(
            "This file is not JSON: it has single quotes, as Python prints a dictionary.",
            "Save it again with json.dump, or with pandas' to_csv.",
        )
    decoder = _decoder(table.progress)
    if ONE_ITEM_PER_LINE.search(start):
        return _line_items(text, decoder, table)
    if start.startswith("["):
        return _list_items(text, decoder)
    return iter(_object_items(_whole_object(text, decoder), table.notes))


def _line_items(text: TextFile, decoder: json.JSONDecoder, table: CellsBuilder) -> Iterator[Any]:
    """Yield the item on each line of JSON Lines. An empty or broken line gives None, to keep the numbering."""
    lines = chain.from_iterable(map(lines_of, text.blocks()))
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            yield decoder.decode(line.removesuffix(",") or "null")
        except json.JSONDecodeError:
            table.skip(number, "It is not correct JSON.", line)
            yield None


def _list_items(text: TextFile, decoder: json.JSONDecoder) -> Iterator[Any]:
    """Yield the items of a file that is one JSON list.

    They are decoded one at a time, so that a list too large for memory can be sampled. The buffer is refilled
    before each, so that it holds at least as much text as the longest row may have.
    """
    blocks = text.blocks(limits.ROW_CHARACTERS // 5)
    buffer = next(blocks)
    position = buffer.index("[") + 1
    lines_before_buffer = 0
    try:
        while True:
            while len(buffer) - position < limits.ROW_CHARACTERS:
                block = next(blocks, "")
                if not block:
                    break
                lines_before_buffer += buffer.count("\n", 0, position)
                buffer = buffer[position:] + block
                position = 0
            if gap := BETWEEN_ITEMS.match(buffer, position):
                position = gap.end()
            if buffer.startswith("]", position):
                break
            item, position = decoder.raw_decode(buffer, position)
            yield item
        if buffer[position + 1 :].strip():
            raise json.JSONDecodeError("Extra data", buffer, position + 1)
    except json.JSONDecodeError as error:
        error.lineno += lines_before_buffer
        raise


def _whole_object(text: TextFile, decoder: json.JSONDecoder) -> dict[str, Any]:
    """Decode a file that is one JSON object. That cannot be sampled, so it has a lower limit than other files."""
    if len(text.content) > limits.JSON_OBJECT_BYTES:
        raise UserError(
            f"This JSON file is one object of more than {limits.JSON_OBJECT_BYTES / 1e6:g} MB, which is the limit.",
            "Save it as a list of records, as JSON Lines or as CSV.",
        )
    document = decoder.decode("".join(text.blocks()))
    if not isinstance(document, dict):
        raise not_a_table()
    return document


def _object_items(document: dict[str, Any], notes: list[str]) -> Iterable[Any]:
    """Return the rows, as records or lists, of a file that is one JSON object. Its shape says where they are.

    | shape | example |
    |---|---|
    | pandas' "split" | {"columns": ["a"], "data": [[1], [2]]} |
    | a list for each column | {"a": [1, 2]} |
    | pandas' "columns" | {"a": {"0": 1, "1": 2}} |
    | a record for each row | {"x": {"a": 1}, "y": {"a": 2}} |
    | a list of rows among other things | {"count": 2, "reviews": [{"a": 1}, {"a": 2}]} |

    Of several lists, one with sentences is preferred, then the longest, and `notes` gets a sentence about it.
    Any other object is a single record.
    """
    match document:
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return [names, *rows]
    parts = list(document.values())
    part_types = set(map(type, parts))
    row_lists = dict(_lists_of_rows(document))

    if part_types == {list}:
        are_equally_long = len(set(map(len, parts))) == 1
        if not row_lists or (len(row_lists) < len(parts) and are_equally_long):
            return (dict(zip(document, row, strict=True)) for row in zip_longest(*parts))
    if part_types == {dict}:
        has_numbered_rows = all(key.isdecimal() for key in parts[0])
        if has_numbered_rows:
            return _records_from_columns(document)
        if not row_lists:
            # A table usually has more rows than columns.
            return parts if len(parts) >= len(parts[0]) else _records_from_columns(document)
    if not row_lists:
        return [document]

    name = max(row_lists, key=lambda name: (_has_sentences(row_lists[name]), len(row_lists[name])))
    if len(document) > 1 or len(row_lists) > 1:
        notes.append(f"The rows come from “{_as_cell(name)}”. The rest of the file was left out.")
    return row_lists[name]


def _records_from_columns(columns: dict[str, dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Turn {column: {row: value}} into a record {column: value} for each row."""
    for row in dict.fromkeys(chain.from_iterable(columns.values())):
        yield {name: column.get(row) for name, column in columns.items()}


def _lists_of_rows(document: dict[str, Any], depth: int = DEEPEST_LIST) -> Iterator[tuple[str, list[Any]]]:
    """Yield each list of objects or of lists in a JSON object, up to `depth` objects down, under a name like "a.b"."""
    for name, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict | list):
            yield name, value
        elif isinstance(value, dict) and depth > 0 and len(document) < FEW_KEYS:
            for inner_name, rows in _lists_of_rows(value, depth - 1):
                yield f"{name}.{inner_name}", rows


def _has_sentences(items: list[Any]) -> bool:
    """Return whether most of the first records or rows have a cell of several words that is not a link."""

    def is_sentence(cell: Any) -> bool:
        return isinstance(cell, str) and len(words_of(cell)) >= LEAST_SENTENCE_WORDS and "://" not in cell

    first_items = items[:BATCH_ITEMS]
    with_sentence = 0
    for item in first_items:
        cells = [value for _, value in _flat_fields(item)] if isinstance(item, dict) else _as_row(item)
        if any(map(is_sentence, cells)):
            with_sentence += 1
    return with_sentence > len(first_items) / 2


def _add_records(batches: Iterable[list[Any]], table: CellsBuilder) -> None:
    """Add a row to `table` for each record that has a filled cell, and a column for each name in any of them."""
    type_counts: dict[str, Counter[type]] = defaultdict(Counter)  # for each column, in the order of first use
    items_before = 0
    for batch in batches:
        table.progress(READING, 0.0)
        records = {}
        for number, item in enumerate(batch, items_before + 1):
            if not isinstance(item, dict):
                if item:
                    table.skip(number, "It has no column names.", _as_cell(item))
                continue
            fields = dict(_flat_fields(item))
            cells = {name: _as_cell(value) for name, value in fields.items()}
            if any(cells.values()):
                records[number] = cells
                for name, value in fields.items():
                    type_counts[name][type(value)] += 1
        # Empty records do not count against the limit, but an endless run of them must stop too.
        allowance_for_empty_records = 2 * limits.ROWS
        check_size(items_before - allowance_for_empty_records, len(type_counts))
        rows = [[cells.get(name, "") for name in type_counts] for cells in records.values()]
        table.add(list(records), rows)
        items_before += len(batch)

    table.names = [_as_cell(name) for name in type_counts]
    table.header_row = None
    for name, counts, column in zip(table.names, type_counts.values(), table.columns, strict=True):
        _finish_column(name, column, counts, table.notes)


def _finish_column(name: str, column: list[str], type_counts: Counter[type], notes: list[str]) -> None:
    """Empty the cells "true" and "false" in a column of texts, and add `notes` on that and on joined lists.

    `type_counts` says how many of the column's JSON values had each Python type.
    """
    if type_counts[list]:
        notes.append(f"“{name}” contains lists. The items of each list were joined with commas.")
    # Numbers are decoded as text, so only NaN and Infinity are floats.
    blanks = type_counts[bool] + type_counts[float]
    if blanks and any(" " in cell for cell in column[:TEXT_SAMPLE_CELLS]):
        column[:] = ["" if cell in ("true", "false") else cell for cell in column]
        notes.append(f"In “{name}”, true, false and NaN were read as empty ({blanks:,} in all).")


def _flat_fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the name and value of each field of a record. {"a": {"b": 1}} gives ("a.b", 1)."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _flat_fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _as_row(item: Any) -> list[str]:
    """Return a JSON list as a row of cells, and any other JSON value as a row of one cell."""
    values = item if isinstance(item, list) else [item]
    return [_as_cell(value) for value in values]


def _as_cell(value: Any) -> str:
    """Return a JSON value as a cell's text. Lists and objects are joined with commas; null and NaN are empty."""
    if isinstance(value, str):
        # Half of an emoji (a lone surrogate), as in a text that was cut short, could not be saved as UTF-8.
        return value if value.isascii() else SURROGATE.sub(REPLACEMENT_CHARACTER, value)
    if isinstance(value, list):
        return ", ".join(map(_as_cell, value))
    if isinstance(value, dict):
        return ", ".join(f"{_as_cell(key)}: {_as_cell(inner)}" for key, inner in value.items())
    if isinstance(value, bool):
        return "true" if value else "false"
    return ""
