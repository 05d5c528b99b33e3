"""From cells and their formats to typed columns."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.importing.dates import parse_date_or_count, settle_order
from cycleswap_gui.engine.importing.kinds import guess_kind
from cycleswap_gui.engine.importing.numbers import Mark, is_missing, parse_number, settle_mark
from cycleswap_gui.engine.importing.words import spellings, without_html
from cycleswap_gui.engine.progress import Progress, chunks, paced, silent
from cycleswap_gui.engine.table import Column, Indices, Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Cells, Format, Imported

T = TypeVar("T")

DOING = "Reading the columns"
STEP = 5_000
NO_DATE = np.iinfo(np.int64).min
PLAIN_NUMBERS = re.compile(r"[-0-9.\n]*")
CLEAR_POINT = re.compile(r"\.(?!\d{3}\b)\d")
PLAIN_DATES = re.compile(r"(?:(?:(?:19|20)\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)?\n)*+", re.ASCII)


class Typed(NamedTuple):
    """A column, and its format with what the cells settled. `unsure` is a number that they did not."""

    column: Column
    format: Format
    unsure: str = ""


_latest: WeakKeyDictionary[Cells, dict[int, tuple[Format, Typed]]] = WeakKeyDictionary()
"""Each column as it was last read, so that changing one format reads one column again."""


def build_table(source: Imported, progress: Progress = silent) -> Table:
    cells = source.cells
    columns = [_typed(cells, index, form, progress).column for index, form in enumerate(source.formats)]
    lines = np.asarray(cells.lines, dtype=np.int64)
    if not 0 < source.sample < len(lines):
        return Table(source.name, tuple(columns), lines, cells.skipped)
    rows = np.sort(np.random.default_rng(source.seed).choice(len(lines), source.sample, replace=False))
    sampled = tuple(_sampled(column, rows, progress) for column in columns)
    return Table(source.name, sampled, lines[rows], cells.skipped, sampled_from=len(lines))


def guess_formats(
    cells: Cells, usual: Mark | None, progress: Progress
) -> tuple[tuple[Format, ...], list[str]]:
    """Each column's format, and notes on them. `usual` is the decimal mark of this kind of file."""
    typed = []
    for index, (name, column) in enumerate(zip(cells.names, cells.columns, strict=True)):
        progress(DOING, index / len(cells.names))
        typed.append(_typed(cells, index, Format(guess_kind(name, column)), progress))
    formats = [each.format for each in typed]
    notes = []
    # One program wrote the whole file, so its other columns speak for a column that is unsure.
    marks = {form.decimal for form in formats if form.decimal} or {usual}
    if len(marks) == 1 and (mark := marks.pop()):
        for index, (column, _, unsure) in enumerate(typed):
            if unsure and (number := parse_number(unsure)):
                formats[index] = Format("number", mark)
                if mark == "," or "," in unsure:
                    value = number.point if mark == "." else number.comma
                    notes.append(
                        f"In the column “{column.name}”, “{unsure}” was read as {value:.12g}. "
                        "If that is wrong, choose the other decimal mark."
                    )
    return tuple(formats), notes


def _typed(cells: Cells, index: int, form: Format, progress: Progress) -> Typed:
    known = _latest.setdefault(cells, {})
    if (last := known.get(index)) and form in (last[0], last[1].format):
        return last[1]
    reader = _Reader(cells, index, lambda doing, _: progress(doing, index / len(cells.names)))
    match form.kind:
        case "number":
            typed = reader.numbers(form.decimal)
        case "date":
            typed = reader.dates(form.day_first)
        case "category":
            typed = Typed(reader.categories(), form)
        case "text":
            typed = Typed(reader.texts(), form)
    known[index] = form, typed
    return typed


def _sampled(column: Column, rows: Indices, progress: Progress) -> Column:
    progress("Drawing the sample", 0.0)
    unread = []
    for part in chunks(len(column.unread), STEP, "Drawing the sample", progress):
        cells = column.unread[part]
        places = np.searchsorted(rows[:-1], [row for row, _ in cells]).tolist()
        unread += [
            (place, text) for place, (row, text) in zip(places, cells, strict=True) if rows[place] == row
        ]
    return replace(column.take(rows), unread=tuple(unread))


class _Reader:
    """Reads one column as any kind. A cell that repeats is parsed once."""

    def __init__(self, cells: Cells, index: int, progress: Progress) -> None:
        self.name = cells.names[index]
        self.cells = cells.columns[index]
        self.lines = cells.lines
        self.progress = progress

    def texts(self) -> Column:
        values = np.empty(len(self.cells), dtype=object)
        for part in self._parts(200):
            values[part] = [
                without_html(cell) if "<" in cell or "&" in cell else cell.strip()
                for cell in self.cells[part]
            ]
        return Column(self.name, "text", values)

    def categories(self) -> Column:
        counts: Counter[str] = Counter()
        for part in self._parts():
            counts.update(self.cells[part])
        return Column(self.name, "category", self._mapped(spellings(counts, DOING, self.progress), object))

    def numbers(self, mark: Mark | None) -> Typed:
        if plain := self._plain_numbers(mark):
            return plain
        numbers, unreadable = self._parsed(parse_number)
        mark = mark or settle_mark(numbers[cell] for cell in self._each(numbers))
        meanings = {}
        units: dict[str, str] = {}
        ambiguous = point = comma = ""
        for cell in self._each(numbers):
            number = numbers[cell]
            meanings[cell] = number.comma if mark == "," else number.point
            if math.isnan(meanings[cell]):
                unreadable.add(cell)
            if number.unit:
                units.setdefault(number.unit, cell)
            ambiguous = ambiguous or (cell if number.ambiguous else "")
            point = point or (cell if math.isnan(number.comma) else "")
            comma = comma or (cell if math.isnan(number.point) else "")
        doubt = None
        remedy = "Open the file in the window and choose the decimal mark for this column."
        if len(units) > 1:
            doubt = self._mixed(
                "units", [*units.values()][:2], "Change the file so that the column has one unit."
            )
        elif not mark and point and comma:
            doubt = self._mixed("decimal marks", [point, comma], remedy)
        elif not mark and ambiguous:
            either = numbers[ambiguous]
            doubt = self._unclear(ambiguous, f"{either.point:.12g} or {either.comma:.12g}", remedy)
        column = Column(
            self.name,
            "number",
            self._mapped(meanings, np.float64, math.nan),
            unit=next(iter(units)) if len(units) == 1 else "",
            unread=self._unread(unreadable),
            doubt=doubt,
        )
        return Typed(column, Format("number", mark), "" if mark or point else ambiguous)

    def dates(self, day_first: bool | None) -> Typed:
        if (plain := self._plain_dates()) is not None:
            return Typed(Column(self.name, "date", plain), Format("date", day_first=day_first))
        dates, unreadable = self._parsed(parse_date_or_count)
        if day_first is None:
            day_first = settle_order(dates[cell] for cell in self._each(dates))
        meanings = {}
        ambiguous = days = months = ""
        for cell in self._each(dates):
            date = dates[cell]
            if (seconds := date.day_first if day_first else date.month_first) is None:
                unreadable.add(cell)
            else:
                meanings[cell] = seconds
            ambiguous = ambiguous or (cell if date.day_first != date.month_first else "")
            days = days or (cell if date.month_first is None else "")
            months = months or (cell if date.day_first is None else "")
        doubt = None
        remedy = "Open the file in the window and choose day or month first for this column."
        if day_first is None and days and months:
            doubt = self._mixed("orders of day and month", [days, months], remedy)
        elif day_first is None and ambiguous:
            doubt = self._unclear(ambiguous, "day/month or month/day", remedy)
        values = self._mapped(meanings, np.int64, NO_DATE).view("datetime64[s]")
        column = Column(self.name, "date", values, unread=self._unread(unreadable), doubt=doubt)
        return Typed(column, Format("date", day_first=day_first))

    def _plain_numbers(self, mark: Mark | None) -> Typed | None:
        """The quick way, for cells that are all like "-12.5" or empty."""
        values = np.empty(len(self.cells))
        points = False
        for part in self._parts():
            cells = self.cells[part]
            distinct = set(cells)
            joined = "\n".join(distinct)
            if not PLAIN_NUMBERS.fullmatch(joined):
                return None
            points = points or "." in joined
            mark = mark or ("." if CLEAR_POINT.search(joined) else None)
            try:
                values[part] = [cell or "nan" for cell in cells] if "" in distinct else cells
            except ValueError:
                return None
        if (points and mark != ".") or np.isinf(values).any():
            return None
        return Typed(Column(self.name, "number", values), Format("number", mark))

    def _plain_dates(self) -> NDArray[np.datetime64] | None:
        """The quick way, for cells that are all like "2024-02-26 15:05" or empty."""
        values = np.empty(len(self.cells), dtype="datetime64[s]")
        for part in self._parts():
            cells = self.cells[part]
            if not PLAIN_DATES.fullmatch("\n".join(set(cells)) + "\n") or "\n" in "".join(cells):
                return None
            try:
                values[part] = cells
            except ValueError:
                return None
        return values

    def _parts(self, size: int = STEP) -> Iterator[slice]:
        return chunks(len(self.cells), size, DOING, self.progress)

    def _each(self, distinct: Mapping[str, object]) -> Iterator[str]:
        return paced(list(distinct), DOING, self.progress)

    def _parsed(self, parse: Callable[[str], T | None]) -> tuple[dict[str, T], set[str]]:
        """What each different cell says, in file order, and the cells that cannot be read."""
        distinct: dict[str, None] = {}
        for part in self._parts():
            distinct.update(dict.fromkeys(self.cells[part]))
        parsed = {}
        unreadable = set()
        for cell in self._each(distinct):
            if value := parse(cell):
                parsed[cell] = value
            elif not is_missing(cell):
                unreadable.add(cell)
        return parsed, unreadable

    def _mapped(self, meanings: Mapping[str, object], dtype: type, missing: object = "") -> NDArray[Any]:
        values: NDArray[Any] = np.empty(len(self.cells), dtype=dtype)
        for part in self._parts():
            values[part] = [meanings.get(cell, missing) for cell in self.cells[part]]
        return values

    def _unread(self, unreadable: set[str]) -> tuple[tuple[int, str], ...]:
        if not unreadable:
            return ()
        return tuple(
            (row, cell)
            for part in self._parts()
            for row, cell in enumerate(self.cells[part], part.start)
            if cell in unreadable
        )

    def _place(self, cell: str) -> str:
        return f"“{cell.strip()}” on line {self.lines[self.cells.index(cell)]:,}"

    def _unclear(self, cell: str, meanings: str, remedy: str) -> UserError:
        return UserError(f"In the column “{self.name}”, {self._place(cell)} could mean {meanings}.", remedy)

    def _mixed(self, what: str, cells: Sequence[str], remedy: str) -> UserError:
        places = " and ".join(map(self._place, cells))
        return UserError(f"The column “{self.name}” mixes two {what}: {places}.", remedy)
