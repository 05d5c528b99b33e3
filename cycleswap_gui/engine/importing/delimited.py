"""Rows from text with separators, in which a stray quote never swallows the rows after it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice

from cycleswap_gui.engine.importing import refusals
from cycleswap_gui.engine.importing.files import LONGEST_ROW, READING, Text
from cycleswap_gui.engine.importing.grid import HEAD, Batch
from cycleswap_gui.engine.importing.header import Row, filled, usual_width
from cycleswap_gui.engine.importing.kinds import is_value
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress

LIKELIHOOD = {"\t": 0.2, ";": 0.1, ",": 0.05, "|": 0.0, "@": -0.1}
"""What a separator scores before the evidence: the rarer in prose, the more a regular pattern means."""
NO_SEPARATOR = "\x1f"
QUOTED = r'"((?:[^"]++|"")*+)"'


def guess_separator(text: Text, progress: Progress) -> str:
    """The separator that gives the most regular table, or "" if the file is one column."""
    scores = {"": 0.0}
    for separator, likelihood in LIKELIHOOD.items():
        progress(READING, 0.0)
        if separator in text.start and (score := _regularity(_first_rows(text, separator), separator)):
            scores[separator] = score + likelihood
    return max(scores, key=scores.__getitem__)


def delimited_rows(text: Text, separator: str) -> Iterator[Batch]:
    if len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise UserError(f"“{separator}” cannot be the separator.", "Choose one character, such as a comma.")
    separator = separator or NO_SEPARATOR
    for batch in _Splitter(text, separator, _first_rows(text, separator)).batches(text.blocks()):
        whole = separator == NO_SEPARATOR
        yield Batch(batch.lines, [[separator.join(row)] for row in batch.rows()]) if whole else batch


def _first_rows(text: Text, separator: str) -> list[Row]:
    start = text.start[: text.start.rfind("\n") + 1] if text.start.count("\n") > HEAD else text.start
    lines = "".join(islice(io.StringIO(start), 10 * HEAD))
    batches = _Splitter(text, separator, []).batches([lines])
    return list(islice((row for batch in batches for row in batch.rows() if filled(row)), HEAD))


def _regularity(rows: list[Row], separator: str) -> float:
    split = [row for row in rows if len(row) > 1]
    if not split or len(split) < 0.6 * (len(rows) - rows.index(split[0])) or len(split) < 0.25 * len(rows):
        return 0.0
    width = usual_width(split)
    usual = [row for row in split if len(row) == width]
    regular = len(usual) / len(rows)
    from_top = len(rows[0]) == width
    some = usual[-10:]
    valued = sum(any(map(is_value, row[:20])) for row in some) / len(some)
    spaced = sum(row[1].startswith(" ") for row in split) / len(split)
    quotes = sum(any(cell.count('"') % 2 for cell in row) for row in split) / len(split)
    # Commas in sentences or figures, and the @ of addresses, split a single column too.
    prose = (spaced > 0.5 or separator == "@") and not valued and not (from_top and regular > 0.9)
    figures = len(rows[0]) == 1 and separator == "," and all(is_value(",".join(row)) for row in split)
    if prose or figures:
        return 0.0
    return 1 + regular + 0.2 * (from_top + valued - spaced - quotes)


class _Splitter:
    """Splits text by the rules of CSV, and a line at a time where its quotes break those rules.

    `sample` holds the file's first rows, which show what a row looks like.
    """

    def __init__(self, text: Text, separator: str, sample: list[Row]) -> None:
        self.separator = separator
        self.padded = text.start.count(f'{separator} "') > text.start.count(f'{separator}"')
        self.width = usual_width(sample) if sample else 0
        full = [row for row in sample if len(row) == self.width]
        self.seen = [set(column) - {""} for column in zip(*full, strict=True)]
        mark = re.escape(separator)
        # A quoted cell leaves its inner quotes bare, or else doubles them, or else no cell is quoted.
        styles = (rf'"(.*?)"(?!{mark} )', QUOTED, "(?!)()")
        self.patterns = [re.compile(rf"(?:{quoted}|([^{mark}]*)){mark}") for quoted in styles]
        csv.field_size_limit(3 * LONGEST_ROW)

    def batches(self, blocks: Iterable[str]) -> Iterator[Batch]:
        waiting = ""
        needed = 0
        line = 1
        for block in chain(blocks, [""]):
            if len(block) >= LONGEST_ROW:
                raise UserError("A line of this file is too long to be a row.", refusals.SAVE_AS_CSV)
            waiting += block
            if block and len(waiting) < needed:
                continue
            more = bool(block) and len(waiting) < LONGEST_ROW
            batch, line, waiting = (more and self._all_at_once(waiting, line)) or self._by_row(
                waiting, line, more
            )
            yield batch
            # An open quote is tried again only when the text has doubled, which keeps the time linear.
            needed = 2 * len(waiting)

    def _all_at_once(self, text: str, line: int) -> tuple[Batch, int, str] | None:
        """What `_by_row` gives, twice as fast, if every row is flawless."""
        separator, step = self.separator, self.width + 1
        parts = re.split(QUOTED, text)
        quoted = [cell.replace('""', '"') if '"' in cell else cell for cell in parts[1::2]]
        # One quote stands in for each quoted cell, and each line break becomes a cell of its own.
        outline = '"'.join(parts[::2])
        cells = outline.replace("\n", f"{separator}\n{separator}").split(separator)
        count = outline.count("\n")
        if self.width < 2 or cells.pop() or len(cells) != count * step or outline.count('"') != len(quoted):
            return None
        if cells[self.width :: step].count("\n") != count:
            return None
        heights = [1] * count
        suspects = []
        place = -1
        try:
            for cell in quoted:
                cells[place := cells.index('"', place + 1)] = cell
                if "\n" in cell:
                    heights[place // step] += cell.count("\n")
                    if cell.count(separator) >= self.width - 1:
                        suspects.append(place // step)
        except ValueError:
            return None
        *starts, end = accumulate(heights, initial=line)
        lines = text.split("\n") if suspects else []
        if any(self._are_rows(lines[(at := starts[row] - line) : at + heights[row]]) for row in suspects):
            return None
        return Batch(starts, [cells[index::step] for index in range(self.width)], by_column=True), end, ""

    def _by_row(self, text: str, line: int, more: bool) -> tuple[Batch, int, str]:
        """The rows, the next line's number, and the text from an open quote on, which waits for `more`."""
        lines = list(io.StringIO(text))
        starts: list[int] = []
        rows: list[Row] = []
        at = 0
        while at < len(lines):
            offset = at
            rest = map(lines.__getitem__, range(at, len(lines)))
            reader = csv.reader(rest, delimiter=self.separator, strict=True, skipinitialspace=self.padded)
            try:
                for row in reader:
                    end = offset + reader.line_num
                    if end - at > 1 and self._are_rows(lines[at:end]):
                        break
                    starts.append(line + at)
                    rows.append(row)
                    at = end
                else:
                    break
            except csv.Error:
                if more and offset + reader.line_num == len(lines):
                    break
            starts.append(line + at)
            rows.append(self._loosely(lines[at]))
            at += 1
        return Batch(starts, rows), line + at, "".join(lines[at:])

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether the lines between two quotes are rows of their own, and not one cell with line breaks."""
        if (
            self.width < 2
            or min(lines[0].count(self.separator), lines[-1].count(self.separator)) < self.width - 1
        ):
            return False
        rows = [self._loosely(line) for line in lines[:HEAD] if line.strip()]
        full = [row for row in rows if len(row) == self.width]
        if len(full) <= len(rows) / 2:
            return False
        return self.separator == "\t" or any(
            all(cell in seen or is_value(cell) for cell in column)
            for column, seen in zip(zip(*full, strict=True), self.seen, strict=True)
        )

    def _loosely(self, line: str) -> Row:
        line = line.removesuffix("\n") + self.separator
        rows = []
        # The first pattern takes quadratic time on many unclosed quotes, so long lines go without it.
        for pattern in self.patterns[len(line) > 5_000 :]:
            rows.append([bare or re.sub(r'["\\]"', '"', quoted) for quoted, bare in pattern.findall(line)])
            if len(rows[-1]) == self.width:
                return rows[-1]
        return rows[0]
