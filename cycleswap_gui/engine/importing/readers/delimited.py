"""Rows from text with separators. The `csv` module reads them, unless a line's quotes break its rules."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.readers.files import READING, past_limit
from cycleswap_gui.engine.importing.readers.header import HEAD, Row, filled, is_value, usual_width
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
PRIORS = {"\t": 0.2, ";": 0.1, ",": 0.05, "|": 0.0, "@": -0.1}
"""What a separator scores before the evidence: the rarer in prose, the more a regular pattern means."""


def guess_separator(start: list[str], progress: Progress) -> str:
    """The separator that gives the most regular table, or "" if the file is one column."""
    if start and re.match(r'"[^"]*" "[^"]*"\s', start[0]):  # R's write.table
        return " "
    scores = {"": 0.0}
    for separator, prior in PRIORS.items():
        if score := _regularity(CsvReader(start, separator, progress).head, separator):
            scores[separator] = score + prior
    return max(scores, key=scores.__getitem__)


def _regularity(rows: list[Row], separator: str) -> float:
    split = [row for row in rows if len(row) > 1]
    if not split or len(split) < 0.6 * (len(rows) - rows.index(split[0])) or len(split) < 0.25 * len(rows):
        return 0.0
    width = usual_width(split)
    usual = [row for row in split if len(row) == width]
    regular = len(usual) / len(rows)
    from_top = len(rows[0]) == width
    valued = sum(any(map(is_value, row[:20])) for row in usual[-10:]) / len(usual[-10:])
    spaced = sum(row[1].startswith(" ") for row in split) / len(split)
    quotes = sum(any(cell.count('"') % 2 for cell in row) for row in split) / len(split)
    # Commas in sentences or figures, and the @ of addresses, split a single column too.
    prose = (spaced > 0.5 or separator == "@") and not valued and not (from_top and regular > 0.9)
    figures = len(rows[0]) == 1 and separator == "," and all(is_value(",".join(row)) for row in split)
    return 0.0 if prose or figures else 1 + regular + 0.2 * (from_top + valued - spaced - quotes)


class CsvReader:
    """`start` holds the file's first lines, which show how it uses quotes and how wide a row is."""

    def __init__(self, start: list[str], separator: str, progress: Progress) -> None:
        if len(separator) > 1 or separator in ('"', "\n", "\r"):
            raise UserError(f"“{separator}” cannot be the separator.", "Choose one character, such as “;”.")
        self._separator, self._progress = separator or "\x1f", progress
        mark = re.escape(self._separator)
        self._loose_cell = re.compile(rf'(?:"(.*?)"(?!{mark} )|([^{mark}]*)){mark}')
        start = start[: 10 * HEAD]
        unquoted = re.sub(rf'"(?<![^{mark}\r\n]")(?:[^"]++|"")*+"?', "", "".join(start))
        self._padded = unquoted.count(f'{self._separator} "') > unquoted.count('"') / 4
        self._has_strays = '"' in unquoted
        self._width = 0
        self._ends_lines_with_lf = sum(line.endswith("\n") for line in start) > len(start) / 2
        batches = self.batches([start])
        rows, has_strays = next(batches), self._has_strays
        rows += next(batches)
        self._has_strays = has_strays  # `start` may end inside a quoted cell, and that is no stray quote
        self.head = list(islice(filter(filled, rows), HEAD))
        self._width = usual_width(self.head) if self.head else 0

    def batches(self, blocks: Iterable[list[str]]) -> Iterator[list[Row]]:
        csv.field_size_limit(limits.ROW_CHARACTERS)
        lines: list[str] = []
        for block in chain(blocks, [[]]):
            if max(map(len, block), default=0) > limits.ROW_CHARACTERS:
                raise past_limit(f"{limits.ROW_CHARACTERS:,} characters in one row")
            may_wait = bool(block) and sum(map(len, lines)) < limits.ROW_CHARACTERS
            lines = lines + block
            ready = len(lines)
            while may_wait and ready and self._is_cut(lines[ready - 1]):
                ready -= 1  # the rest of its row is in the next block
            rows, unfinished = self._split(lines[:ready], may_wait)
            lines = unfinished + lines[ready:]
            yield rows

    def _is_cut(self, line: str) -> bool:
        """Where other lines end with a line feed, a carriage return alone may be part of a text."""
        return self._ends_lines_with_lf and line.endswith("\r")

    def _join_cut_rows(self, rows: list[Row], cut: list[int]) -> None:
        """Joins each row at these places to the next, if the two fit in one. An empty row keeps the numbering."""
        for place in reversed(cut):
            start, rest = rows[place], rows[place + 1] if place + 1 < len(rows) else []
            if start and rest and self._width > 1 and len(start) + len(rest) - 1 <= self._width:
                rows[place] = [*start[:-1], f"{start[-1]}\n{rest[0]}", *rest[1:]]
                rows[place + 1] = []

    def _split(self, lines: list[str], may_wait: bool) -> tuple[list[Row], list[str]]:
        """The rows, and the lines from a quote that is still open, which wait for the next block."""
        rows: list[Row] = []
        cut: list[int] = []
        done = 0
        while done < len(lines):
            first, rest = done, map(lines.__getitem__, range(done, len(lines)))
            reader = csv.reader(rest, delimiter=self._separator, strict=True, skipinitialspace=self._padded)
            try:
                for row in reader:
                    end = first + reader.line_num
                    if self._has_strays and end - done > 1 and self._are_rows(lines[done:end]):
                        raise csv.Error
                    if lines[end - 1][-1] == "\r" and self._ends_lines_with_lf:
                        cut.append(len(rows))
                    rows.append(row)
                    done = end
            except csv.Error:
                if may_wait and first + reader.line_num == len(lines):
                    break
                rows.append(self._with_stray_quotes(lines[done].rstrip("\r\n")))
                done, self._has_strays = done + 1, True
                self._progress(READING, done / len(lines))
        self._join_cut_rows(rows, cut)
        return rows, lines[done:]

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotes enclose whole rows. Two lines with commas could well be one cell."""
        whole = all(line.count(self._separator) == self._width - 1 > 0 for line in lines if line.strip())
        return whole and (len(lines) > 2 or self._separator == "\t")

    def _with_stray_quotes(self, line: str) -> Row:
        """A quoted cell's inner quotes were not doubled, or else no cell of this line is quoted at all."""
        plain = line.split(self._separator)
        if line.count('"') > 200:  # the pattern takes quadratic time on quotes that never close
            return plain
        cells = self._loose_cell.findall(line + self._separator)
        row = [bare or re.sub(r'["\\]"', '"', quoted) for quoted, bare in cells]
        return plain if len(row) != self._width == len(plain) else row
