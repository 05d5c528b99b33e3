"""From a file's rows to a table's cells: titles and empty rows go, and rows that do not fit are listed."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, compress

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.cells.words import tidy
from cycleswap_gui.engine.importing.readers import header
from cycleswap_gui.engine.importing.readers.builder import CellsBuilder, check_size
from cycleswap_gui.engine.importing.readers.files import no_rows
from cycleswap_gui.engine.importing.readers.header import HEAD, Row, filled, is_word
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.wording import counted

TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|合计|总计", re.IGNORECASE)
NumberedRows = tuple[list[int], list[Row]]


def gather(batches: Iterable[list[Row]], table: CellsBuilder, separator: str = ", ") -> None:
    """`separator` joins the cells of a row that is shown to the user."""
    later, chosen = _numbered(batches), table.header_row
    lines, rows = _first_rows(later, chosen)
    start = lines.index(chosen) if chosen else 0
    check_size(0, max(map(filled, rows[start : start + HEAD])))
    values = header.value_columns(rows[start : start + HEAD], table.progress)
    start, named = (start, True) if chosen else header.find_start(rows[:HEAD], values)
    if start:
        title = tidy(" ".join(rows[0]))[:80]
        table.notes.append(f"Left out above the table: {counted(start, 'row')}, starting with “{title}”.")
    head = rows[start : start + HEAD]
    height = header.header_height(head, values) if named and chosen != 0 else 0
    table.header_row = lines[start] if height else 0
    table.names = header.joined_names(head[: 1 if chosen else height]) if height else []
    if height > 1:
        table.notes.append(f"The header has {height} rows. They are not used as data.")
    if height and header.has_row_names(head):
        table.names = ["", *table.names]
        table.notes.append(
            "The header has one name less than the table has columns, so the first column was read as row names."
        )
    width = max(len(table.names), header.usual_width(head[height:] or head))
    short: list[int] = []

    def fits(line: int, row: Row) -> bool:
        ends_early = len(row) < len(table.names or range(width))
        if row in head[:height]:
            reason = "It repeats the header."
        elif filled(row[width:]):
            reason = f"It has {len(row):,} cells, but the table has {width:,} columns."
        elif ends_early and (len(row) == 1 or any(is_word(row[n]) for n in values if n < len(row))):
            reason = f"It has only {len(row):,} of the table's {width:,} cells."
        else:
            short.extend([line] if ends_early else [])
            return True
        table.skip(line, reason, separator.join(row))
        return False

    for numbers, batch in chain([(lines[start + height :], rows[start + height :])], later):
        if set(map(len, batch)) != {width} or any(row in batch for row in head[:height]):
            kept = list(map(fits, numbers, batch))
            numbers = list(compress(numbers, kept))
            batch = [(row + [""] * width)[:width] for row in compress(batch, kept)]
        table.add(numbers, batch)
    _drop_footer(table, separator)
    if height and any(map(any, table.columns[len(table.names) :])):
        table.notes.append("The header has too few names. Check that each name is above the correct column.")
    if short:
        rows_ended = f"{counted(len(short), 'row')} had too few cells, starting with row {short[0]:,}."
        table.notes.append(f"{rows_ended} The missing cells were read as empty.")


def _numbered(batches: Iterable[list[Row]]) -> Iterator[NumberedRows]:
    """The rows that are not empty, with the numbers that a spreadsheet would show beside them."""
    count = 0
    for rows in batches:
        used = [row and (row[0].strip() or "".join(row).strip()) for row in rows]
        yield list(compress(range(count + 1, count + len(rows) + 1), used)), list(compress(rows, used))
        count += len(rows)
        check_size(count - 2 * max(limits.ROWS, HEAD))  # endless empty rows must stop too


def _first_rows(batches: Iterator[NumberedRows], header_row: int | None) -> NumberedRows:
    lines: list[int] = []
    rows: list[Row] = []
    for more_lines, more_rows in batches:
        lines += more_lines
        rows += more_rows
        if len(rows) >= HEAD and lines[-HEAD] >= (header_row or 0):
            break
    if not rows:
        raise no_rows()
    if header_row and header_row not in lines:
        raise UserError(f"Row {header_row:,} is empty, so it cannot be the header.", "Choose another row.")
    return lines, rows


def _drop_footer(table: CellsBuilder, separator: str) -> None:
    """Leave out a last row of totals, and notes that stand apart below the table."""
    lines, columns = table.lines, table.columns
    end = len(lines)
    for index in reversed(range(max(end - 10, 1), end)):
        cells = [cell for column in columns if (cell := column[index].strip())]
        if TOTAL.fullmatch(cells[0]) and len(cells) > 1 and not any(map(is_word, cells[1:])):
            end = index
            break
        if len(cells) > 1 or not is_word(cells[0]):
            break
        if lines[index] - lines[index - 1] > 1 and filled([column[index - 1] for column in columns]) > 1:
            end = index
    while len(lines) > end:
        text = separator.join(column.pop() for column in columns)
        table.skip(lines.pop(), "It is a total or a note below the table.", text)
