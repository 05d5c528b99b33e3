"""Rows collected as columns. If they outgrow the memory for them, a random sample is kept as they arrive."""

import random
from array import array
from collections.abc import Sequence
from itertools import chain, compress

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.files import no_rows, past_limit
from cycleswap_gui.engine.importing.readers.header import Row, column_names
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Cells, Skipped

SHARED_CELL_BYTES = 16
"""About what a cell of at most one character costs. Python shares such strings, so only references count."""
CELL_OVERHEAD_BYTES = 72
"""About what any other cell costs, as text and as a value, before its characters."""
NON_ASCII_CHARACTER_BYTES = 3
MEASURED_ROW_STEP = 50
"""The memory that rows take is estimated from one row in this many."""
SAMPLE_MEMORY_DIVISOR = 3
"""Once a table must be sampled, the sample may take a third of the memory that a whole table may."""
SKIPPED_CHARACTERS = 1_000
"""How much of a skipped row is kept, to show to the user."""


def check_size(rows: int, columns: int = 0) -> None:
    """Raise a `UserError` if a table has more rows or more columns than the limits allow."""
    if rows > limits.ROWS:
        raise past_limit(f"{limits.ROWS:,} rows")
    if columns > limits.COLUMNS:
        raise past_limit(f"{limits.COLUMNS:,} columns")


class CellsBuilder:
    """Collects what a reader finds in a file, and then builds the table's cells, which are all text.

    A table that would take more than `limits.MEMORY` is sampled while it is read. Each row is kept with the same
    probability, which is halved whenever the kept rows grow too large. The seed is fixed, so a file always gives
    the same sample.

    Attributes
    ----------
    header_row : the header's row number from 1, or 0 for no header. It starts as the user's choice, or None. The
        reader sets it to what it used, or to None if this kind of file has no header row.
    names : the names of the columns, as the file has them.
    notes : sentences for the user about how the file was read.
    columns : the cells, as a list for each column.
    lines : each kept row's number in the file.
    skipped : the rows that could not be read, each with the reason.
    """

    def __init__(self, header_row: int | None, progress: Progress) -> None:
        self.header_row = header_row
        self.progress = progress
        self.names: list[str] = []
        self.notes: list[str] = []
        self.columns: list[list[str]] = []
        self.lines = array("q")
        self.skipped: list[Skipped] = []
        self._kept_share = 1.0
        self._rows_seen = 0
        self._bytes_seen = 0
        self._random = random.Random(0)

    def add(self, lines: Sequence[int], rows: Sequence[Row]) -> None:
        """Add `rows`, whose numbers in the file are `lines`.

        The rows all have one width. If that is larger than before, the earlier rows get empty cells.
        """
        new_columns = len(rows[0]) - len(self.columns) if rows else 0
        self._bytes_seen += _estimated_bytes(rows) + SHARED_CELL_BYTES * self._rows_seen * new_columns
        self._rows_seen += len(rows)
        check_size(self._rows_seen + len(self.skipped))
        while self._is_too_large():
            self._halve_sample()
        if self._is_sampled:
            is_kept = [self._random.random() < self._kept_share for _ in rows]
            lines = list(compress(lines, is_kept))
            rows = list(compress(rows, is_kept))
        self.columns += [[""] * len(self.lines) for _ in range(new_columns)]
        self.lines.extend(lines)
        for column, cells in zip(self.columns, zip(*rows, strict=True), strict=False):
            column.extend(cells)

    @property
    def _is_sampled(self) -> bool:
        return self._kept_share < 1

    def _is_too_large(self) -> bool:
        """Return whether the kept share of the rows seen so far takes more memory than it may."""
        allowed = limits.MEMORY / SAMPLE_MEMORY_DIVISOR if self._is_sampled else limits.MEMORY
        return self._bytes_seen * self._kept_share > allowed

    def _halve_sample(self) -> None:
        """Drop each kept row with a probability of one half, and halve the chance of the rows still to come."""
        self._kept_share /= 2
        is_kept = [self._random.random() < 0.5 for _ in self.lines]
        self.lines = array("q", compress(self.lines, is_kept))
        for index, column in enumerate(self.columns):
            self.progress("Drawing a sample", index / len(self.columns))
            column[:] = compress(column, is_kept)

    def skip(self, line: int, reason: str, text: str) -> None:
        """Record that the row with the number `line` and this `text` was left out. `reason` is a sentence."""
        self.skipped.append(Skipped(line, reason, text[:SKIPPED_CHARACTERS]))

    def build(self) -> Cells:
        """Return the finished cells, under names that are all different. Raise a `UserError` if there are none.

        A column with neither a name nor a filled cell is left out.
        """
        skipped = sorted(self.skipped, key=lambda row: row.line)
        if skipped and not self.lines:
            raise UserError(
                f"No row could be read. Row {skipped[0].line:,}: {skipped[0].reason}",
                "Check the file, its separator and its header row.",
            )
        names = []
        columns = []
        for index, column in enumerate(self.columns):
            name = self.names[index] if index < len(self.names) else ""
            if name.strip() or any(map(str.strip, column)):
                names.append(name)
                columns.append(column)
        if not self.lines or not columns:
            raise no_rows()
        check_size(len(self.lines), len(columns))
        sampled_from = self._rows_seen if self._is_sampled else 0
        return Cells(column_names(names), columns, self.lines, skipped, sampled_from)


def _estimated_bytes(rows: Sequence[Row]) -> int:
    """Estimate the memory that `rows` will take, from evenly spaced ones among them."""
    if not rows:
        return 0
    measured = rows[len(rows) // (2 * MEASURED_ROW_STEP) :: MEASURED_ROW_STEP]
    measured_bytes = sum(map(_cell_bytes, chain.from_iterable(measured)))
    return measured_bytes * len(rows) // len(measured)


def _cell_bytes(cell: str) -> int:
    """Estimate the memory that one cell takes, as text and as the value that is read from it."""
    if len(cell) < 2:
        return SHARED_CELL_BYTES
    if cell.isascii():
        return CELL_OVERHEAD_BYTES + len(cell)
    return CELL_OVERHEAD_BYTES + NON_ASCII_CHARACTER_BYTES * len(cell)
