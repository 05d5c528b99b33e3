"""One column's cells, read as numbers, dates, categories or text."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.importing.dates import parse_date_or_count, settle_order
from cycleswap_gui.engine.importing.numbers import Mark, is_missing, parse_number, settle_mark
from cycleswap_gui.engine.importing.words import categories, plain_text
from cycleswap_gui.engine.table import Column, Indices, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks, paced
from cycleswap_gui.workspace import Cells, Format

T = TypeVar("T")

DOING = "Reading the columns"
STEP = 5_000
NO_DATE = np.iinfo(np.int64).min
CLEAR_POINT = re.compile(r"\.(?!\d{3}\b)\d|\d{4}\.|\b0\.")
PLAIN_DATE = re.compile(r"(?:(?:19|20)\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)?", re.ASCII)


class Typed(NamedTuple):
    """A column, and its format with what the cells settled. `unsure` is a number that they did not."""

    column: Column
    format: Format
    unsure: str = ""


def read_column(cells: Cells, index: int, form: Format, progress: Progress) -> Typed:
    reader = _Reader(cells, index, progress)
    match form.kind:
        case "number":
            return reader.plain_numbers(form.decimal) or reader.numbers(form.decimal)
        case "date":
            return reader.plain_dates(form) or reader.dates(form.day_first)
        case "category":
            return Typed(reader.categories(), form)
        case "text":
            return Typed(reader.texts(), form)


class _Reader:
    """A cell that repeats is parsed once."""

    def __init__(self, cells: Cells, index: int, progress: Progress) -> None:
        self.name = cells.names[index]
        self.cells = cells.columns[index]
        self.lines = cells.lines
        self.progress = progress

    def texts(self) -> Column:
        values = np.empty(len(self.cells), dtype=object)
        for part in self._parts(self.cells, 200):
            values[part] = [
                plain_text(cell)
                if "<" in cell or "&" in cell or not cell.isascii() or cell.startswith("'")
                else cell.strip()
                for cell in self.cells[part]
            ]
        return Column(self.name, "text", values)

    def categories(self) -> Column:
        distinct, codes = self._coded
        labels = categories(distinct, np.bincount(codes).tolist(), DOING, self.progress)
        return Column(self.name, "category", strings(labels)[codes])

    def plain_numbers(self, mark: Mark | None) -> Typed | None:
        """The quick way, for cells that are all like "-12.5" or empty."""
        values = np.empty(len(self.cells))
        points = False
        for part in self._parts(self.cells):
            cells = self.cells[part]
            joined = " ".join(cells)
            if not joined.isascii() or joined.encode().translate(None, b"0123456789.-e "):
                return None
            if "." in joined:
                points = True
                mark = mark or ("." if CLEAR_POINT.search(joined) else None)
            try:
                values[part] = cells if all(cells) else [cell or "nan" for cell in cells]
            except ValueError:
                return None
        if (points and mark != ".") or np.isinf(values).any():
            return None
        return Typed(Column(self.name, "number", values), Format("number", mark))

    def numbers(self, mark: Mark | None) -> Typed:
        numbers = self._parsed(parse_number)
        mark = mark or settle_mark(numbers[cell] for cell in self._each(list(numbers)))
        meanings = {}
        units: dict[str, str] = {}
        ambiguous = point = comma = ""
        for cell in self._each(list(numbers)):
            number = numbers[cell]
            if not math.isnan(value := number.comma if mark == "," else number.point):
                meanings[cell] = value
            if number.unit:
                units.setdefault(number.unit, cell)
            ambiguous = ambiguous or (cell if number.ambiguous else "")
            point = point or (cell if math.isnan(number.comma) else "")
            comma = comma or (cell if math.isnan(number.point) else "")
        doubt = None
        remedy = "For this column, choose the decimal mark under More, or with --decimal on the command line."
        if len(units) > 1:
            doubt = self._mixed(
                "units", [*units.values()][:2], "Change the file so that the column has one unit."
            )
        elif not mark and point and comma:
            doubt = self._mixed("decimal marks", [point, comma], remedy)
        elif not mark and ambiguous:
            either = numbers[ambiguous]
            doubt = self._unclear(ambiguous, f"{either.point:.12g} or {either.comma:.12g}", remedy)
        values, unread = self._values(meanings, math.nan)
        unit = next(iter(units)) if len(units) == 1 else ""
        column = Column(self.name, "number", values, unit, unread=unread, doubt=doubt)
        return Typed(column, Format("number", mark), "" if mark or point else ambiguous)

    def plain_dates(self, form: Format) -> Typed | None:
        """The quick way, for cells that are all like "2024-02-26 15:05" or empty."""
        distinct, codes = self._coded
        values = np.empty(len(distinct), dtype="datetime64[s]")
        for part in self._parts(distinct):
            if not all(map(PLAIN_DATE.fullmatch, distinct[part])):
                return None
            try:
                values[part] = distinct[part]
            except ValueError:
                return None
        return Typed(Column(self.name, "date", values[codes]), form)

    def dates(self, day_first: bool | None) -> Typed:
        dates = self._parsed(parse_date_or_count)
        if day_first is None:
            day_first = settle_order(dates[cell] for cell in self._each(list(dates)))
        meanings = {}
        ambiguous = days = months = ""
        for cell in self._each(list(dates)):
            date = dates[cell]
            if (seconds := date.day_first if day_first else date.month_first) is not None:
                meanings[cell] = seconds
            ambiguous = ambiguous or (cell if date.day_first != date.month_first else "")
            days = days or (cell if date.month_first is None else "")
            months = months or (cell if date.day_first is None else "")
        doubt = None
        remedy = "For this column, choose day or month first under More, or with --dates on the command line."
        if day_first is None and days and months:
            doubt = self._mixed("orders of day and month", [days, months], remedy)
        elif day_first is None and ambiguous:
            doubt = self._unclear(ambiguous, "day/month or month/day", remedy)
        values, unread = self._values(meanings, NO_DATE)
        column = Column(self.name, "date", values.view("datetime64[s]"), unread=unread, doubt=doubt)
        return Typed(column, Format("date", day_first=day_first))

    @cached_property
    def _coded(self) -> tuple[list[str], Indices]:
        """The different cells in file order, and which of them each row holds."""
        distinct: dict[str, int] = defaultdict(count().__next__)
        codes = np.empty(len(self.cells), dtype=np.intp)
        for part in self._parts(self.cells):
            codes[part] = np.fromiter(map(distinct.__getitem__, self.cells[part]), np.intp)
        return list(distinct), codes

    def _parts(self, cells: Sequence[object], size: int = STEP) -> Iterator[slice]:
        return chunks(len(cells), size, DOING, self.progress)

    def _each(self, cells: Sequence[str]) -> Iterator[str]:
        return paced(cells, DOING, self.progress)

    def _parsed(self, parse: Callable[[str], T | None]) -> dict[str, T]:
        return {cell: value for cell in self._each(self._coded[0]) if (value := parse(cell))}

    def _values(self, meanings: dict[str, T], missing: T) -> tuple[NDArray[Any], tuple[tuple[int, str], ...]]:
        """Each row's meaning, and the cells that have none although they do not say that they are missing."""
        distinct, codes = self._coded
        values = np.array([meanings.get(cell, missing) for cell in self._each(distinct)])
        unreadable = [cell not in meanings and not is_missing(cell) for cell in self._each(distinct)]
        rows = np.flatnonzero(np.array(unreadable)[codes]).tolist()
        return values[codes], tuple(
            (row, self.cells[row]) for part in self._parts(rows) for row in rows[part]
        )

    def _place(self, cell: str) -> str:
        return f"“{cell.strip()}” on line {self.lines[self.cells.index(cell)]:,}"

    def _unclear(self, cell: str, meanings: str, remedy: str) -> UserError:
        return UserError(f"In the column “{self.name}”, {self._place(cell)} could mean {meanings}.", remedy)

    def _mixed(self, what: str, cells: Sequence[str], remedy: str) -> UserError:
        places = " and ".join(map(self._place, cells))
        return UserError(f"The column “{self.name}” mixes two {what}: {places}.", remedy)
