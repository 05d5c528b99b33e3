"""From a file's rows to a table's cells: titles and empty rows go, and misfits are listed."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import contains
from typing import NamedTuple

from cycleswap_gui import limits
from cycleswap_gui.engine.importing import refusals
from cycleswap_gui.engine.importing.header import (
    Row,
    are_units,
    column_names,
    filled,
    find_start,
    is_word,
    usual_width,
    value_columns,
)
from cycleswap_gui.engine.importing.words import tidy
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Cells, Skipped

HEAD = 60
SHOWN = 1_000
TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|合计|总计", re.IGNORECASE)


class Batch(NamedTuple):
    """Some rows of a file, and the line on which each starts. A reader may give them as columns."""

    lines: Sequence[int]
    cells: list[list[str]]
    by_column: bool = False

    def rows(self) -> list[Row]:
        return list(map(list, zip(*self.cells, strict=True))) if self.by_column else self.cells

    def columns(self) -> Sequence[Sequence[str]]:
        """None at all if the rows differ in length."""
        if self.by_column:
            return self.cells
        return list(zip(*self.cells, strict=True)) if len(set(map(len, self.cells))) == 1 else []


class Grid(NamedTuple):
    cells: Cells
    header_row: int | None
    notes: list[str]


def gather(batches: Iterable[Batch], header_row: int | None, separator: str, progress: Progress) -> Grid:
    """`separator` joins the cells of a row that is shown to the user."""
    batches = _counted(batches)
    lines: list[int] = []
    rows: list[Row] = []
    for batch in batches:
        for line, row in zip(batch.lines, batch.rows(), strict=True):
            if any(map(str.strip, row)):
                lines.append(line)
                rows.append(row)
        if len(rows) >= HEAD and lines[-HEAD] >= (header_row or 0):
            break
    if not rows:
        raise refusals.no_rows()
    if header_row and header_row not in lines:
        raise UserError(
            f"Row {header_row:,} is empty, so it cannot be the header.", "Choose another header row."
        )
    start = lines.index(header_row) if header_row else 0
    head = rows[start : start + HEAD]
    refusals.check_columns(max(map(filled, head)))
    values = value_columns(head, progress)
    if not header_row:
        start, named = find_start(head, values)
        header_row = lines[start] if named and header_row is None else 0
    header = rows[start] if header_row else []
    first = start + bool(header_row)
    width = max(len(header), usual_width(rows[first : first + HEAD] or [header]))
    notes = []
    if start:
        title = tidy(" ".join(rows[0]))[:80]
        count = (
            "1 title row above the table was" if start == 1 else f"{start:,} title rows above the table were"
        )
        notes.append(f"{count} left out, starting with “{title}”.")
    body = _Body(header, width, values, separator)
    if header and first < len(rows) and are_units(rows[first], values):
        body.skip(lines[first], rows[first], "It holds units, not data.")
        first += 1
    for batch in chain([Batch(lines[first:], rows[first:])], batches):
        body.add(batch)
    cells = body.cells(progress)
    return Grid(cells, header_row, notes + body.notes)


def _counted(batches: Iterable[Batch]) -> Iterator[Batch]:
    """Stops a file of endless empty rows. A whole empty sheet, or one after every row, still opens."""
    count = 0
    for batch in batches:
        count += len(batch.lines)
        refusals.check_rows(count - 2 * max(limits.ROWS, HEAD))
        yield batch


class _Body:
    """The rows below the header, gathered into columns."""

    def __init__(self, header: Row, width: int, values: Sequence[int], separator: str) -> None:
        self.header = header
        self.width = width
        self.values = values
        self.separator = separator
        self.columns: list[list[str]] = [[] for _ in range(width)]
        self.lines = array("q")
        self.skipped: list[Skipped] = []
        self.short: list[int] = []
        self.notes: list[str] = []

    def add(self, batch: Batch) -> None:
        lines, columns = batch.lines, batch.columns()
        if not self._all_fit(columns):
            kept = [
                (line, row) for line, row in zip(lines, batch.rows(), strict=True) if self._fit(line, row)
            ]
            lines = [line for line, _ in kept]
            columns = list(zip(*(row for _, row in kept), strict=True))
        self.lines.extend(lines)
        for column, cells in zip(self.columns, columns, strict=False):
            column += cells
        refusals.check_rows(len(self.lines) + len(self.skipped))

    def cells(self, progress: Progress) -> Cells:
        self._drop_footer()
        if not self.lines:
            if not self.skipped:
                raise refusals.no_rows()
            first = self.skipped[0]
            raise UserError(
                f"No row could be read. Line {first.line:,}: {first.reason}",
                "Check the separator and the header row.",
            )
        names = []
        columns = []
        for name, column in zip(self.header + [""] * self.width, self.columns, strict=False):
            progress("Finding empty columns", 1.0)
            if name.strip() or any(map(str.strip, column)):
                names.append(name)
                columns.append(column)
        refusals.check_columns(len(columns))
        if self.header and any(map(any, self.columns[len(self.header) :])):
            self.notes.append(
                f"The header has {len(self.header):,} names, but the rows have {self.width:,} cells. "
                "Check that each name is above the right column."
            )
        if self.short:
            self.notes.append(
                f"Some rows end early ({len(self.short):,} in all, the first on line {self.short[0]:,}). "
                "Their last cells were read as empty."
            )
        skipped = sorted(self.skipped, key=lambda row: row.line)
        return Cells(column_names(names), columns, self.lines, skipped)

    def _all_fit(self, columns: Sequence[Sequence[str]]) -> bool:
        """A quick proof that every row has the table's width, and that none is empty or the header."""
        return (
            len(columns) == self.width
            and any(all(map(str.strip, column)) for column in columns)
            and not (self.header and all(map(contains, columns, self.header)))
        )

    def _fit(self, line: int, row: Row) -> bool:
        """Give a row the table's width, or say why it is left out."""
        if not any(map(str.strip, row)):
            return False
        if row == self.header:
            return self.skip(line, row, "It repeats the header.")
        if len(row) > self.width:
            if filled(row[self.width :]):
                return self.skip(
                    line, row, f"It has {len(row):,} cells, but the table has {self.width:,} columns."
                )
            del row[self.width :]
        elif len(row) < self.width:
            if len(row) == 1 or any(is_word(row[index]) for index in self.values if index < len(row)):
                return self.skip(line, row, f"It has only {len(row):,} of the table's {self.width:,} cells.")
            if len(row) < len(self.header or self.columns):
                self.short.append(line)
            row += [""] * (self.width - len(row))
        return True

    def _drop_footer(self) -> None:
        """Leave out a last row of totals, and notes that stand apart below the table."""
        last = range(max(len(self.lines) - 10, 1), len(self.lines))
        rows = {index: [column[index] for column in self.columns] for index in last}
        end = len(self.lines)
        for index in reversed(last):
            cells = [cell.strip() for cell in rows[index] if cell.strip()]
            above = [column[index - 1] for column in self.columns]
            apart = self.lines[index] - self.lines[index - 1] > 1 + "".join(above).count("\n")
            if TOTAL.fullmatch(cells[0]) and len(cells) > 1 and not any(map(is_word, cells[1:])):
                end = index
                break
            if len(cells) > 1 or not is_word(cells[0]):
                break
            if apart and filled(above) > 1:
                end = index
        for index in range(end, len(self.lines)):
            self.skip(self.lines[index], rows[index], "It is a total or a note below the table.")
        del self.lines[end:]
        for column in self.columns:
            del column[end:]

    def skip(self, line: int, row: Row, reason: str) -> bool:
        self.skipped.append(Skipped(line, reason, self.separator.join(row)[:SHOWN]))
        return False
