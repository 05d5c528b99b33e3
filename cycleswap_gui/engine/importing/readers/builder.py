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


def check_size(rows: int, columns: int = 0) -> None:
    if rows > limits.ROWS:
        raise past_limit(f"{limits.ROWS:,} rows")
    if columns > limits.COLUMNS:
        raise past_limit(f"{limits.COLUMNS:,} columns")


class CellsBuilder:
    """What a reader has found so far."""

    def __init__(self, header_row: int | None, progress: Progress) -> None:
        self.header_row, self.progress = header_row, progress
        self.names: list[str] = []
        self.notes: list[str] = []
        self.columns: list[list[str]] = []
        self.lines = array("q")
        self.skipped: list[Skipped] = []
        self.share = 1.0
        """Each row's chance of being kept."""
        self._rows = self._bytes = 0
        self._random = random.Random(0)

    def add(self, lines: Sequence[int], rows: Sequence[Row]) -> None:
        """The rows have one width, which may be larger than that of earlier rows."""
        new_columns = len(rows[0]) - len(self.columns) if rows else 0
        some = rows[len(rows) // 100 :: 50]
        size = sum(map(_bytes_of, chain(*some))) * len(rows) // max(len(some), 1)
        self._bytes += size + 16 * self._rows * new_columns
        self._rows += len(rows)
        check_size(self._rows + len(self.skipped))
        while self._bytes * self.share > limits.MEMORY / (1 if self.share == 1 else 3):
            self._halve()
        if self.share < 1:
            kept = [self._random.random() < self.share for _ in rows]
            lines, rows = list(compress(lines, kept)), list(compress(rows, kept))
        self.columns += [[""] * len(self.lines) for _ in range(new_columns)]
        self.lines.extend(lines)
        for column, cells in zip(self.columns, zip(*rows, strict=True), strict=False):
            column += cells

    def _halve(self) -> None:
        self.share /= 2
        kept = [self._random.random() < 0.5 for _ in self.lines]
        self.lines = array("q", compress(self.lines, kept))
        for index, column in enumerate(self.columns):
            self.progress("Drawing a sample", index / len(self.columns))
            column[:] = compress(column, kept)

    def skip(self, line: int, reason: str, text: str) -> None:
        self.skipped.append(Skipped(line, reason, text[:1_000]))

    def build(self) -> Cells:
        """A column with neither a name nor a cell is left out."""
        skipped = sorted(self.skipped, key=lambda row: row.line)
        if skipped and not self.lines:
            raise UserError(
                f"No row could be read. Row {skipped[0].line:,}: {skipped[0].reason}",
                "Check the file, its separator and its header row.",
            )
        names = [*self.names, *[""] * len(self.columns)]
        used = [n for n, column in enumerate(self.columns) if names[n].strip() or any(map(str.strip, column))]
        if not self.lines or not used:
            raise no_rows()
        check_size(0, len(used))
        columns, total = [self.columns[n] for n in used], self._rows if self.share < 1 else 0
        return Cells(column_names([names[n] for n in used]), columns, self.lines, skipped, total)


def _bytes_of(cell: str) -> int:
    """About what a cell costs, as text and as a value. Python shares the shortest strings."""
    return 16 if len(cell) < 2 else 72 + len(cell) * (1 if cell.isascii() else 3)
