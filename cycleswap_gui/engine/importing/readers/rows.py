"""From a file's rows to a table's cells: titles and empty rows go, and rows that do not fit are listed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.cells.words import tidy
from cycleswap_gui.engine.importing.readers import header
from cycleswap_gui.engine.importing.readers.builder import CellsBuilder, check_size
from cycleswap_gui.engine.importing.readers.files import no_rows
from cycleswap_gui.engine.importing.readers.header import HEAD_ROWS, Row, count_filled, is_word
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.wording import counted

TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|合计|总计", re.IGNORECASE)
FOOTER_ROWS = 10
"""How many of a table's last rows may be totals or notes."""
TITLE_CHARACTERS = 80
"""How much of a title that was left out is quoted in the note about it."""

NumberedRows = tuple[list[int], list[Row]]
"""The numbers of some rows in their file, and those rows."""


@dataclass(frozen=True)
class _Layout:
    """What a file's first rows show about its table."""

    header_rows: list[Row]
    first_data_row: int
    """Its index among the file's rows that are not empty."""
    width: int
    """The number of columns."""
    full_width: int
    """The cells that a complete row has: one for each name, or `width` if there is no header."""
    value_columns: list[int]
    """The indices of the columns that hold numbers or dates."""

    def fault_of(self, row: Row) -> str:
        """Return a sentence that says why a row is no row of the table, or "" if it is one.

        A row that only ends early is kept. A piece of a row is not: it has a single cell, or a word in a column
        of numbers or dates.
        """
        if row in self.header_rows:
            return "It repeats the header."
        if count_filled(row[self.width :]):
            return f"It has {len(row):,} cells, but the table has {self.width:,} columns."
        if len(row) < self.full_width:
            in_value_columns = [row[index] for index in self.value_columns if index < len(row)]
            if len(row) == 1 or any(map(is_word, in_value_columns)):
                return f"It has only {len(row):,} of the table's {self.width:,} cells."
        return ""


def read_rows(batches: Iterable[list[Row]], table: CellsBuilder, separator: str = ", ") -> None:
    """Find the table among the rows of a CSV file or a sheet, and add it to `table`.

    Titles above the table are left out, with a note, and empty rows are ignored. A row that ends early gets empty
    cells. Rows with too many cells, pieces of rows, a repeated header, a last row of totals and notes below the
    table are listed as skipped, each with its reason.

    Parameters
    ----------
    batches : all rows of the file in order, a list at a time. Empty rows must be there too, to be counted.
    table : receives the names, rows and notes. Its `header_row` is the user's choice, or None to guess.
    separator : joins the cells of a skipped row, to show it to the user.
    """
    later_batches = _numbered_rows(batches)
    lines, rows = _first_rows(later_batches, table.header_row)
    layout = _read_header(lines, rows, table)
    first_batch = (lines[layout.first_data_row :], rows[layout.first_data_row :])
    short_lines = _add_rows(chain([first_batch], later_batches), layout, table, separator)
    _drop_footer(table, separator)

    unnamed_columns = table.columns[len(table.names) :]
    if layout.header_rows and any(map(any, unnamed_columns)):
        table.notes.append("The header has too few names. Check that each name is above the correct column.")
    if short_lines:
        table.notes.append(
            f"{counted(len(short_lines), 'row')} had too few cells, starting with row {short_lines[0]:,}. "
            "The missing cells were read as empty."
        )


def _numbered_rows(batches: Iterable[list[Row]]) -> Iterator[NumberedRows]:
    """Yield each batch without its empty rows, and with the numbers that a spreadsheet would show beside them."""
    rows_before = 0
    for rows in batches:
        # The first cell is nearly always filled, which saves joining the others.
        is_filled = [row and (row[0].strip() or "".join(row).strip()) for row in rows]
        numbers = range(rows_before + 1, rows_before + len(rows) + 1)
        yield list(compress(numbers, is_filled)), list(compress(rows, is_filled))
        rows_before += len(rows)
        # Empty rows do not count against the limit, but an endless run of them must stop too.
        allowance_for_empty_rows = 2 * max(limits.ROWS, HEAD_ROWS)
        check_size(rows_before - allowance_for_empty_rows)


def _first_rows(batches: Iterator[NumberedRows], header_row: int | None) -> NumberedRows:
    """Take batches until there are `HEAD_ROWS` rows, counted from the chosen `header_row` if there is one."""
    lines: list[int] = []
    rows: list[Row] = []
    for more_lines, more_rows in batches:
        lines += more_lines
        rows += more_rows
        if len(rows) >= HEAD_ROWS and lines[-HEAD_ROWS] >= (header_row or 0):
            break
    if not rows:
        raise no_rows()
    if header_row and header_row not in lines:
        raise UserError(f"Row {header_row:,} is empty, so it cannot be the header.", "Choose another row.")
    return lines, rows


def _read_header(lines: list[int], rows: list[Row], table: CellsBuilder) -> _Layout:
    """Find the header among a file's first `rows`, whose numbers are `lines`, and return the table's layout.

    `table` gets the names, the header's row number and the notes. If it has a `header_row` already, the user
    chose that: 0 means no header, and otherwise that row alone gives the names.
    """
    chosen_row = table.header_row
    start = lines.index(chosen_row) if chosen_row else 0
    head = rows[start : start + HEAD_ROWS]
    check_size(rows=0, columns=max(map(count_filled, head)))
    value_columns = header.find_value_columns(head, table.progress)
    has_header = True
    if not chosen_row:
        start, has_header = header.find_start(head, value_columns)
        head = rows[start : start + HEAD_ROWS]
    if start:
        title = tidy(" ".join(rows[0]))[:TITLE_CHARACTERS]
        table.notes.append(f"Left out above the table: {counted(start, 'row')}, starting with “{title}”.")

    if has_header and chosen_row != 0:
        height = header.header_height(head, value_columns)
        table.header_row = lines[start]
        table.names = head[0] if chosen_row else header.joined_names(head[:height])
        if height > 1:
            table.notes.append(f"The header has {height} rows. They are not used as data.")
        if header.has_row_names(head):
            table.names = ["", *table.names]
            table.notes.append(
                "The header has one name less than the table has columns, so the first column was read as row names."
            )
    else:
        height = 0
        table.header_row = 0
        table.names = []

    width = max(len(table.names), header.usual_width(head[height:] or head))
    return _Layout(head[:height], start + height, width, len(table.names) or width, value_columns)


def _add_rows(
    batches: Iterable[NumberedRows], layout: _Layout, table: CellsBuilder, separator: str
) -> list[int]:
    """Add the rows that fit the `layout` to `table`, and list the others as skipped.

    Returns the numbers of the rows that ended early and were given empty cells.
    """
    short_lines = []
    padding = [""] * layout.width
    for lines, rows in batches:
        all_have_the_width = set(map(len, rows)) == {layout.width}
        if all_have_the_width and not any(row in rows for row in layout.header_rows):
            table.add(lines, rows)  # the usual case, which needs no look at single rows
            continue
        kept = {}
        for line, row in zip(lines, rows, strict=True):
            if fault := layout.fault_of(row):
                table.skip(line, fault, separator.join(row))
                continue
            if len(row) < layout.full_width:
                short_lines.append(line)
            kept[line] = (row + padding)[: layout.width]
        table.add(list(kept), list(kept.values()))
    return short_lines


def _drop_footer(table: CellsBuilder, separator: str) -> None:
    """Move a last row of totals, and notes below the table, from the rows of `table` to its skipped rows."""
    footer_start = _find_footer(table)
    while len(table.lines) > footer_start:
        text = separator.join(column.pop() for column in table.columns)
        table.skip(table.lines.pop(), "It is a total or a note below the table.", text)


def _find_footer(table: CellsBuilder) -> int:
    """Return the index of the first row of a table's footer, or the number of rows if it has none.

    The search goes up from the last row. A row of totals has a word such as "Total" and then only numbers. Notes
    have a single cell of words each, and an empty row parts them from a row with several cells.
    """
    lines = table.lines
    footer_start = len(lines)
    for index in reversed(range(max(len(lines) - FOOTER_ROWS, 1), len(lines))):
        first, *others = [column[index].strip() for column in table.columns if column[index].strip()]
        if TOTAL.fullmatch(first) and others and not any(map(is_word, others)):
            return index
        if others or not is_word(first):
            break
        follows_a_gap = lines[index] - lines[index - 1] > 1
        if follows_a_gap and count_filled([column[index - 1] for column in table.columns]) > 1:
            footer_start = index
    return footer_start
