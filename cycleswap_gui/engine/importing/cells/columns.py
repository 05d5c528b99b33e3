"""From cells and their formats to a table of typed columns.

Numbers and dates each have two *conventions*: a decimal point or a decimal comma, and the month or the day first.
Every cell is read under both. The column's format, or else the cells that fit only one, then choose between them.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import TypeVar

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import numbered
from cycleswap_gui.engine.importing.cells.dates import ParsedDate, parse_date_or_count
from cycleswap_gui.engine.importing.cells.numbers import ParsedNumber, common_suffix, parse_number
from cycleswap_gui.engine.importing.cells.repair import repaired_column
from cycleswap_gui.engine.importing.cells.words import categories, is_missing, plain_texts
from cycleswap_gui.engine.table import Column, Floats, Table, sampled, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, chunks, paced, part, silent
from cycleswap_gui.workspace import Cells, DecimalMark, Format, Imported

T = TypeVar("T")

READING_COLUMNS = "Reading the columns"
# How many cells are handled between two reports of progress. The slower the work on each, the fewer.
COPIED_PER_REPORT = 5_000
TEXTS_PER_REPORT = 300
PARSED_PER_REPORT = 100

SUFFIX_SAMPLE_CELLS = 1_000
"""At most this many different cells decide which words after the numbers are the column's unit."""
LEAST_MAJORITY = 9
"""The cells choose a convention if this many times as many fit only that one as fit only the other."""
MISSING_CODES = (-1, -9, -99, -999, -9999)
"""Numbers that surveys and databases often write for "not known"."""
PLAIN_NUMBER_CHARACTERS = b"0123456789.-e "
CLEAR_DECIMAL_POINT = re.compile(r"\.(?!\d{3}\b)\d|\d{4}\.|\b0\.")
"""A point that cannot stand between thousands, as in 2.5, 1234.567 or 0.125."""
ISO_DATE_OR_EMPTY = re.compile(r"(?:(?:19|20)\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)?", re.ASCII)
CHOOSE_DECIMAL_MARK = (
    "For this column, choose the decimal mark under More, or with --decimal on the command line."
)
CHOOSE_DATE_ORDER = (
    "For this column, choose day or month first under More, or with --dates on the command line."
)


@dataclass(frozen=True)
class ParsedColumn:
    """A typed column, and which convention it was read with."""

    column: Column
    decimal: DecimalMark | None = None
    """For numbers, the mark that the format or the cells settled on. None if neither did."""
    day_first: bool | None = None
    """The same for the order of dates."""
    ambiguous_cell: str = ""
    """A cell that could mean two things, such as "1.200", if no other cell shows either convention."""

    @property
    def is_settled(self) -> bool:
        """Whether the format or the cells chose a convention."""
        return self.decimal is not None or self.day_first is not None


def build_table(source: Imported, progress: Progress = silent) -> Table:
    """Turn an opened file's cells, which are text, into a table of numbers, dates, categories and texts.

    Parameters
    ----------
    source : the cells, each column's format, and the size and seed of a sample if the user asked for one.
    progress : called every few milliseconds; it raises if the user cancels.

    Returns
    -------
    A table whose rows keep their numbers from the file. A sample is random, but stays in the file's order.
    """
    cells = source.cells
    columns = tuple(
        parse_column(cells, index, form, part(progress, READING_COLUMNS, index, len(cells.names))).column
        for index, form in enumerate(source.formats)
    )
    table = Table.of(
        source.name, columns, cells.lines, skipped=cells.skipped, sampled_from=cells.sampled_from
    )
    if not 0 < source.sample < len(table):
        return table
    rows = sampled(np.arange(len(table)), source.sample, source.seed)
    # With `taken` as None, the sample counts as the table that was opened, and not as a part of it.
    return replace(table.take(rows), sampled_from=cells.sampled_from or len(table), taken=None)


@cached
def parse_column(cells: Cells, index: int, form: Format, progress: Progress) -> ParsedColumn:
    """Read one column's cells as texts, categories, numbers or dates.

    A cell that cannot be read as a number or a date becomes missing, and is listed in the column's `unread`. If
    the cells could mean two things, or mix two units, nothing is raised here: the column gets a `doubt`, which
    is raised only if it is given a role.

    Parameters
    ----------
    cells : the whole table's cells, as text.
    index : the column's position, from 0.
    form : the column's kind, and whatever the user or a guess has settled about it.
    progress : called every few milliseconds; it raises if the user cancels.
    """
    name = cells.names[index]
    if form.kind == "text":
        return ParsedColumn(_text_column(name, cells.columns[index], form, progress))
    if form.kind == "category":
        return ParsedColumn(_DistinctCells(cells, index, form, progress).as_categories())
    if form.kind == "date":
        return _DistinctCells(cells, index, form, progress).as_dates()
    parsed = _plain_numbers(name, cells.columns[index], form, progress)
    if parsed is None:
        parsed = _DistinctCells(cells, index, form, progress).as_numbers()
    return replace(parsed, column=_with_missing_code(parsed.column, form))


def _text_column(name: str, cells: Sequence[str], form: Format, progress: Progress) -> Column:
    """Return `cells` as a column of texts without HTML. Damaged text is repaired first, if the format says so."""
    note = ""
    if form.repair:
        cells, note = repaired_column(name, cells, READING_COLUMNS, progress)
    texts: list[str] = []
    for batch in chunks(len(cells), TEXTS_PER_REPORT, READING_COLUMNS, progress):
        texts += plain_texts(cells[batch])
    return Column(name, "text", strings(texts), note=note)


def _plain_numbers(name: str, cells: Sequence[str], form: Format, progress: Progress) -> ParsedColumn | None:
    """Read a column quickly with NumPy, if all its `cells` are empty or like "-12.5". Otherwise return None.

    It also returns None if there are points that could all stand between thousands, as in "1.200", unless the
    format says that they are decimal points.
    """
    values = np.empty(len(cells))
    has_points = False
    points_are_decimal = form.decimal == "."
    for span in chunks(len(cells), COPIED_PER_REPORT, READING_COLUMNS, progress):
        batch = cells[span]
        joined = " ".join(batch)
        if not joined.isascii() or joined.encode().translate(None, delete=PLAIN_NUMBER_CHARACTERS):
            return None
        if "." in joined:
            has_points = True
            if form.decimal is None and not points_are_decimal:
                points_are_decimal = CLEAR_DECIMAL_POINT.search(joined) is not None
        try:
            values[span] = batch if all(batch) else [cell or "nan" for cell in batch]
        except ValueError:
            return None
    if (has_points and not points_are_decimal) or np.isinf(values).any():
        return None
    return ParsedColumn(Column(name, "number", values), decimal="." if points_are_decimal else None)


def _with_missing_code(column: Column, form: Format) -> Column:
    """Deal with a number column whose only negative value is a code for "not known", such as -1 or -999.

    That value becomes missing if the format says so. Otherwise it stays a number, and the column gets a note.
    """
    values = column.values
    negatives = np.unique(values[values < 0]).tolist()
    if len(negatives) != 1 or negatives[0] not in MISSING_CODES:
        return column
    code = negatives[0]
    if form.negative_is_missing:
        return replace(column, values=np.where(values < 0, np.nan, values))
    if code == -1 and not (values > 1).any():  # a scale from -1 to 1
        return column
    note = (
        f"In “{column.name}”, −{abs(code):g} may mean “missing”, but it is read as a number. "
        "If it means “missing”, choose that under More, or empty those cells in the file."
    )
    return replace(column, note=f"{column.note} {note}".strip())


class _DistinctCells:
    """One column, held as its different cells so that each of them is parsed only once.

    Attributes
    ----------
    texts : the n_distinct different cells, in the order in which they first occur.
    codes : ndarray of shape (n_rows,). Each row's index into `texts`.
    """

    def __init__(self, cells: Cells, index: int, form: Format, progress: Progress) -> None:
        self.name = cells.names[index]
        self.lines = cells.lines
        self.form = form
        self.progress = progress
        column = cells.columns[index]
        batches = (column[span] for span in chunks(len(column), COPIED_PER_REPORT, READING_COLUMNS, progress))
        self.texts, self.codes = numbered(chain.from_iterable(batches))

    def as_categories(self) -> Column:
        """Return the column as categories, each with its commonest spelling. Codes such as 01234 keep their zeros."""
        cells: Sequence[str] = self.texts
        note = ""
        if self.form.repair:
            cells, note = repaired_column(self.name, cells, READING_COLUMNS, self.progress)
        labels = categories(cells, np.bincount(self.codes).tolist(), READING_COLUMNS, self.progress)
        return Column(self.name, "category", strings(labels)[self.codes], note=note)

    def as_numbers(self) -> ParsedColumn:
        """Return the column as numbers with their unit. A number with other words after it than the rest is unread."""
        numbers = self._map(parse_number)
        sample = numbers[:: len(numbers) // SUFFIX_SAMPLE_CELLS + 1]
        suffix = common_suffix([number for number in sample if number])
        first_with_unit: dict[str, int] = {}
        note = ""
        for code, text in enumerate(paced(self.texts, READING_COLUMNS, self.progress)):
            number = numbers[code]
            if number is None or not number.fits(suffix):
                numbers[code] = None
                continue
            if number.unit:
                first_with_unit.setdefault(number.unit, code)
            if number.is_range and not note:
                note = (
                    f"In “{self.name}”, a range such as “{text.strip()}” is read as the number in its middle."
                )
        parsed = self._with_decimal_mark(numbers)
        if len(first_with_unit) > 1:
            first, second, *_ = first_with_unit.values()
            doubt = self._mixes("units", first, second, "Change the file so that it has one unit.")
            return ParsedColumn(replace(parsed.column, doubt=doubt), parsed.decimal)
        unit = next(iter(first_with_unit), suffix)
        return replace(parsed, column=replace(parsed.column, unit=unit, note=note))

    def _with_decimal_mark(self, numbers: Sequence[ParsedNumber | None]) -> ParsedColumn:
        """Choose the decimal mark, and return the column as read with it. `numbers` has one for each different cell.

        The format decides, or else the cells that fit only one mark. If neither does, the point is used, and the
        column gets a doubt if that choice could change a value.
        """
        with_point, with_comma = self._both_readings(numbers)
        only_point = _only_readable(with_point, with_comma)
        only_comma = _only_readable(with_comma, with_point)
        if self.form.decimal == "," or (self.form.decimal is None and _outnumbers(only_comma, only_point)):
            return ParsedColumn(self._column(with_comma), decimal=",")
        column = self._column(with_point)
        if self.form.decimal == "." or _outnumbers(only_point, only_comma):
            return ParsedColumn(column, decimal=".")
        if only_point and only_comma:
            doubt = self._mixes("decimal marks", only_point[0], only_comma[0], CHOOSE_DECIMAL_MARK)
            return ParsedColumn(replace(column, doubt=doubt))
        code = _first_difference(with_point, with_comma)
        if code is None:
            return ParsedColumn(column)
        doubt = self._could_mean(
            code, f"{with_point[code]:.12g} or {with_comma[code]:.12g}", CHOOSE_DECIMAL_MARK
        )
        return ParsedColumn(replace(column, doubt=doubt), ambiguous_cell=self.texts[code])

    def as_dates(self) -> ParsedColumn:
        """Return the column as dates, with the day or the month first.

        The format decides, or else the cells that fit only one order, such as 26/02/2024. If neither does, the
        month comes first, and the column gets a doubt if that choice could change a date.
        """
        if iso_column := self._as_iso_dates():
            return ParsedColumn(iso_column)
        month_first, day_first = self._both_readings(self._map(parse_date_or_count))
        only_month_first = _only_readable(month_first, day_first)
        only_day_first = _only_readable(day_first, month_first)
        chosen = self.form.day_first
        if chosen is True or (chosen is None and _outnumbers(only_day_first, only_month_first)):
            return ParsedColumn(self._column(day_first), day_first=True)
        column = self._column(month_first)
        if chosen is False or _outnumbers(only_month_first, only_day_first):
            return ParsedColumn(column, day_first=False)
        if only_month_first and only_day_first:
            doubt = self._mixes(
                "orders of day and month", only_month_first[0], only_day_first[0], CHOOSE_DATE_ORDER
            )
            return ParsedColumn(replace(column, doubt=doubt))
        code = _first_difference(month_first, day_first)
        if code is None:
            return ParsedColumn(column)
        doubt = self._could_mean(code, "day/month or month/day", CHOOSE_DATE_ORDER)
        return ParsedColumn(replace(column, doubt=doubt), ambiguous_cell=self.texts[code])

    def _as_iso_dates(self) -> Column | None:
        """Read the column quickly with NumPy, if all its cells are empty or like "2024-02-26". Otherwise return None."""
        if not all(map(ISO_DATE_OR_EMPTY.fullmatch, paced(self.texts, READING_COLUMNS, self.progress))):
            return None
        dates = np.empty(len(self.texts), "datetime64[s]")
        try:
            for span in chunks(len(self.texts), COPIED_PER_REPORT, READING_COLUMNS, self.progress):
                dates[span] = np.array(self.texts[span], "datetime64[s]")
        except ValueError:  # such as 30 February, which the slower way lists as unread
            return None
        return Column(self.name, "date", dates[self.codes])

    def _map(self, function: Callable[[str], T]) -> list[T]:
        """Return `function` of each different cell, and report progress on the way."""
        results: list[T] = []
        for span in chunks(len(self.texts), PARSED_PER_REPORT, READING_COLUMNS, self.progress):
            results += map(function, self.texts[span])
        return results

    def _both_readings(self, parsed: Sequence[ParsedNumber | ParsedDate | None]) -> tuple[Floats, Floats]:
        """Return the different cells' values under each convention: two arrays of shape (n_distinct,).

        The first is for a decimal point or the month first. A cell that was not parsed is NaN in both.
        """
        readings = np.empty((len(parsed), 2))
        for span in chunks(len(parsed), COPIED_PER_REPORT, READING_COLUMNS, self.progress):
            readings[span] = [cell[:2] if cell else (np.nan, np.nan) for cell in parsed[span]]
        return readings[:, 0], readings[:, 1]

    def _column(self, values: Floats) -> Column:
        """Return the column of numbers or dates in which each different cell has its one of `values`.

        `values` has the shape (n_distinct,), and holds dates as seconds since 1970. A row whose value is NaN is
        listed as unread, unless its cell is a sign for "missing".
        """
        is_unread = np.isnan(values) & ~np.array(self._map(is_missing))
        rows = np.flatnonzero(is_unread[self.codes]).tolist()
        unread: list[tuple[int, str]] = []
        for span in chunks(len(rows), COPIED_PER_REPORT, READING_COLUMNS, self.progress):
            unread += [(row, self.texts[self.codes[row]]) for row in rows[span]]
        dtype = "datetime64[s]" if self.form.kind == "date" else "float64"
        return Column(self.name, self.form.kind, values[self.codes].astype(dtype), unread=tuple(unread))

    def _cell_and_row(self, code: int) -> str:
        """Return the words that point to the first row with the cell `texts[code]`, such as “1.200” in row 7."""
        first_row = int(np.argmax(self.codes == code))
        return f"“{self.texts[code].strip()}” in row {self.lines[first_row]:,}"

    def _mixes(self, things: str, first_code: int, second_code: int, remedy: str) -> UserError:
        """Return the error for a column that mixes two `things`, such as "units". It quotes a cell with each."""
        first = self._cell_and_row(first_code)
        second = self._cell_and_row(second_code)
        return UserError(f"The column “{self.name}” mixes two {things}: {first} and {second}.", remedy)

    def _could_mean(self, code: int, meanings: str, remedy: str) -> UserError:
        """Return the error for the cell `texts[code]`, which has two `meanings`, such as "1.2 or 1200"."""
        return UserError(
            f"In the column “{self.name}”, {self._cell_and_row(code)} could mean {meanings}.", remedy
        )


def _only_readable(values: Floats, other_values: Floats) -> list[int]:
    """Return the indices of the cells that can be read under one convention (`values`), but are NaN under the other."""
    return np.flatnonzero(~np.isnan(values) & np.isnan(other_values)).tolist()


def _outnumbers(cells: Sequence[int], opposing_cells: Sequence[int]) -> bool:
    """Return whether the `cells` that prove one convention are at least nine in ten of those that prove either."""
    return len(cells) > 0 and len(cells) >= LEAST_MAJORITY * len(opposing_cells)


def _first_difference(values: Floats, other_values: Floats) -> int | None:
    """Return the index of the first cell that has two different values under the two conventions, or None."""
    differs = abs(values - other_values) > 0  # unlike `!=`, this is false for NaN
    return int(differs.argmax()) if differs.any() else None
