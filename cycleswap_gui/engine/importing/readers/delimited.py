"""Rows from text with separators. The `csv` module reads them, unless a line's quotes break its rules."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.files import READING, past_limit
from cycleswap_gui.engine.importing.readers.header import HEAD_ROWS, Row, count_filled, is_value, usual_width
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress

SEPARATORS = {
    ",": "Comma",
    ";": "Semicolon",
    "\t": "Tab",
    "|": "Vertical bar (|)",
    "@": "At sign (@)",
    " ": "Space",
    "": "None (one column)",
}
"""The separators that the user can choose, with their names on screen."""
PRIORS = {"\t": 0.2, ";": 0.1, ",": 0.05, "|": 0.0, "@": -0.1}
"""The separators that are tried, and what each adds to its score. It decides between equally regular tables."""
R_HEADER = re.compile(r'"[^"]*" "[^"]*"\s')
"""Quoted names with a space between them, as R's write.table starts a file."""
UNUSED_SEPARATOR = "\x1f"
"""`csv` needs a separator even for one column. This control character does not occur in ordinary text."""

LEAST_SPLIT_SHARE = 0.25
LEAST_SPLIT_SHARE_BELOW_TITLES = 0.6
"""A separator must split these shares of all rows, and of the rows from the first one that it splits."""
CLEARLY_REGULAR_SHARE = 0.9
"""If more than this share of the rows are as wide as the first, it is a table even if it looks like prose."""
HINT_WEIGHT = 0.2
"""What each lesser sign for or against a separator counts, beside the share of equally wide rows."""
VALUE_ROWS = 10
VALUE_CELLS = 20
"""Numbers and dates are looked for in the first `VALUE_CELLS` cells of the last `VALUE_ROWS` rows."""
HEAD_LINES = 10 * HEAD_ROWS
"""How many lines are read to get the first rows. A row with line breaks in its cells takes several."""
LEAST_PADDED_SHARE = 0.25
"""A file pads its cells if more than this share of its misplaced quotes follow a separator and a space."""
MOST_STRAY_QUOTES = 200
"""A line with more is only split at its separators: the pattern takes quadratic time on quotes that never close."""


def guess_separator(start: list[str], progress: Progress) -> str:
    """Return the separator that gives the most regular table, or "" if the file is one column.

    The first lines are split with each of `PRIORS` in turn, and the results are scored, mainly by the share
    of rows that are equally wide.

    Parameters
    ----------
    start : the file's first lines, with their line endings.
    progress : called now and then; it raises if the user cancels.
    """
    if start and R_HEADER.match(start[0]):
        return " "
    scores = {"": 0.0}
    for separator, prior in PRIORS.items():
        regularity = _regularity(CsvReader(start, separator, progress).head, separator)
        if regularity:
            scores[separator] = regularity + prior
    return max(scores, key=lambda separator: scores[separator])


def _regularity(rows: list[Row], separator: str) -> float:
    """Score how much a file's first `rows`, split at `separator`, look like a table. 0 means not at all.

    The score is 1 plus the share of rows that have the usual width. It rises a little if the first row has that
    width, and if the rows hold numbers or dates. It falls a little if cells start with a space, as after a comma
    in a sentence, or have an odd number of quotes, as when a quoted cell is cut in two.
    """
    split = [row for row in rows if len(row) > 1]
    if not split or len(split) < LEAST_SPLIT_SHARE * len(rows):
        return 0.0
    rows_below_titles = len(rows) - rows.index(split[0])
    if len(split) < LEAST_SPLIT_SHARE_BELOW_TITLES * rows_below_titles:
        return 0.0

    width = usual_width(split)
    regular = [row for row in split if len(row) == width]
    regular_share = len(regular) / len(rows)
    starts_at_top = len(rows[0]) == width
    value_share = _share([any(map(is_value, row[:VALUE_CELLS])) for row in regular[-VALUE_ROWS:]])
    spaced_share = _share([row[1].startswith(" ") for row in split])
    odd_quotes_share = _share([any(cell.count('"') % 2 for cell in row) for row in split])

    # A single column is split too: sentences at their commas, e-mail addresses at the @, and 1,200 in the middle.
    may_be_prose = (spaced_share > 0.5 or separator == "@") and value_share == 0
    is_clearly_a_table = starts_at_top and regular_share > CLEARLY_REGULAR_SHARE
    if may_be_prose and not is_clearly_a_table:
        return 0.0
    if separator == "," and len(rows[0]) == 1 and all(is_value(",".join(row)) for row in split):
        return 0.0

    hints_for = value_share + 1 if starts_at_top else value_share
    return 1 + regular_share + HINT_WEIGHT * (hints_for - spaced_share - odd_quotes_share)


def _share(flags: list[bool]) -> float:
    """Return the share of `flags` that are true."""
    return sum(flags) / len(flags)


class CsvReader:
    """Splits lines into rows of cells. Valid CSV gives the same cells as Python's `csv` module.

    Two faults are common in real files, and `csv` alone would lose rows to them:

    - A stray quote, which neither opens nor closes a quoted cell, or which encloses whole rows together with
      another one. It stays in its cell as a character.
    - A carriage return inside a text, in a file whose lines end with a line feed. It becomes a line break in
      that text, and does not end the row.

    Parameters
    ----------
    start : the file's first lines, which show how it uses quotes and how wide a row is.
    separator : one character, or "" for a file with one column.
    progress : called now and then; it raises if the user cancels.

    Attributes
    ----------
    head : the first rows that are not empty.
    """

    def __init__(self, start: list[str], separator: str, progress: Progress) -> None:
        if len(separator) > 1 or separator in ('"', "\n", "\r"):
            raise UserError(f"“{separator}” cannot be the separator.", "Choose one character, such as “;”.")
        self._separator = separator or UNUSED_SEPARATOR
        self._progress = progress
        escaped = re.escape(self._separator)
        # A cell and its separator. The first group is a quoted cell, which may hold quotes; the second a bare one.
        self._loose_cell = re.compile(rf'(?:"(.*?)"(?!{escaped} )|([^{escaped}]*)){escaped}')

        start = start[:HEAD_LINES]
        quoted_cell = rf'"(?<![^{escaped}\r\n]")(?:[^"]++|"")*+"?'
        outside_quoted_cells = re.sub(quoted_cell, "", "".join(start))
        misplaced_quotes = outside_quoted_cells.count('"')
        padded_quotes = outside_quoted_cells.count(f'{self._separator} "')
        self._is_padded = padded_quotes > LEAST_PADDED_SHARE * misplaced_quotes
        self._has_stray_quotes = misplaced_quotes > 0
        self._ends_lines_with_line_feed = sum(line.endswith("\n") for line in start) > len(start) / 2

        self._width = 0  # not known while the first rows are read
        self.head = self._first_rows(start)
        if self.head:
            self._width = usual_width(self.head)

    def _first_rows(self, start: list[str]) -> list[Row]:
        """Return the first rows that are not empty, from the file's first lines."""
        batches = self.batches([start])
        complete_rows = next(batches)
        # `start` may end inside a quoted cell. That quote never closes here, but it is no stray quote of the file.
        has_stray_quotes = self._has_stray_quotes
        last_rows = next(batches)
        self._has_stray_quotes = has_stray_quotes
        return list(islice(filter(count_filled, complete_rows + last_rows), HEAD_ROWS))

    def batches(self, blocks: Iterable[list[str]]) -> Iterator[list[Row]]:
        """Yield the rows of each block of lines, and then one more batch with whatever is left.

        A row that goes on in the next block comes with that block's batch. Empty rows are kept, so that the
        rows can be numbered as a spreadsheet would number them.
        """
        csv.field_size_limit(limits.ROW_CHARACTERS)
        waiting: list[str] = []
        for block in chain(blocks, [[]]):
            if max(map(len, block), default=0) > limits.ROW_CHARACTERS:
                raise past_limit(f"{limits.ROW_CHARACTERS:,} characters in one row")
            may_wait = bool(block) and sum(map(len, waiting)) < limits.ROW_CHARACTERS
            lines = waiting + block
            ready = len(lines)
            while may_wait and ready and self._may_be_cut(lines[ready - 1]):
                ready -= 1  # the rest of its row is in the next block
            rows, unfinished = self._split(lines[:ready], may_wait)
            waiting = unfinished + lines[ready:]
            yield rows

    def _may_be_cut(self, line: str) -> bool:
        """Return whether a line ends with a carriage return alone, unlike most: then its row may go on."""
        return self._ends_lines_with_line_feed and line.endswith("\r")

    def _split(self, lines: list[str], may_wait: bool) -> tuple[list[Row], list[str]]:
        """Split lines into rows. Return the rows, and the last lines if their quoted cell is still open.

        `csv` reads until it meets a stray quote. That one line is split by a looser rule, and `csv` starts again
        at the next. Without `may_wait`, no more lines will come, so a quote that is still open is a stray one.
        """
        rows: list[Row] = []
        cut_rows: list[int] = []
        done = 0
        while done < len(lines):
            first = done
            remaining = (lines[index] for index in range(first, len(lines)))
            reader = csv.reader(
                remaining, delimiter=self._separator, strict=True, skipinitialspace=self._is_padded
            )
            try:
                for row in reader:
                    end = first + reader.line_num
                    if self._has_stray_quotes and end - done > 1 and self._are_whole_rows(lines[done:end]):
                        raise csv.Error
                    # This is `_may_be_cut`, without the cost of a call for every row.
                    if lines[end - 1][-1] == "\r" and self._ends_lines_with_line_feed:
                        cut_rows.append(len(rows))
                    rows.append(row)
                    done = end
            except csv.Error:
                if may_wait and first + reader.line_num == len(lines):
                    break
                rows.append(self._split_with_stray_quotes(lines[done].rstrip("\r\n")))
                self._has_stray_quotes = True
                done += 1
                self._progress(READING, done / len(lines))
        self._join_cut_rows(rows, cut_rows)
        return rows, lines[done:]

    def _join_cut_rows(self, rows: list[Row], cut_rows: list[int]) -> None:
        """Join each row whose index is in `cut_rows` to the next row, if the two fit in the table's width.

        The cell at the cut gets a line break. An empty row takes the second row's place, to keep the numbering.
        """
        for index in reversed(cut_rows):
            if index + 1 == len(rows):
                continue
            start, rest = rows[index : index + 2]
            if start and rest and self._width > 1 and len(start) + len(rest) - 1 <= self._width:
                rows[index] = [*start[:-1], f"{start[-1]}\n{rest[0]}", *rest[1:]]
                rows[index + 1] = []

    def _are_whole_rows(self, lines: list[str]) -> bool:
        """Return whether lines that `csv` took for one row are really several, between two stray quotes.

        Each line must have just the separators of a row. Two lines with commas could well be one cell, so it
        takes three lines, or tabs.
        """
        if self._width < 2:
            return False
        if len(lines) <= 2 and self._separator != "\t":
            return False
        return all(line.count(self._separator) == self._width - 1 for line in lines if line.strip())

    def _split_with_stray_quotes(self, line: str) -> Row:
        """Split one line whose quotes break the rules of CSV.

        Usually the quotes inside a quoted cell were not doubled, so a cell is taken to end at a quote before a
        separator. If that gives the wrong width, and ignoring all quotes gives the right one, they are ignored.
        """
        ignoring_quotes = line.split(self._separator)
        if line.count('"') > MOST_STRAY_QUOTES:
            return ignoring_quotes
        cells = self._loose_cell.findall(line + self._separator)
        row = [bare or re.sub(r'["\\]"', '"', quoted) for quoted, bare in cells]
        if len(row) != self._width and len(ignoring_quotes) == self._width:
            return ignoring_quotes
        return row
