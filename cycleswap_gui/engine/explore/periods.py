"""Time cut into periods, means over time, and an outside series that the user types."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace.explore import Period

PeriodNumbers = NDArray[np.int64]
"""Periods counted from 1970, as NumPy counts them, so that neighbouring periods differ by 1."""

_NUMPY_UNITS = {"year": "Y", "month": "M", "week": "D", "day": "D"}
"""Weeks are made from days, because NumPy's own weeks start on a Thursday, as 1970 did."""
_DAYS_FROM_MONDAY_TO_THURSDAY = 3
_FEWEST_DAYS: dict[Period, int] = {"year": 8 * 365, "month": 365, "week": 42, "day": 0}
"""The span of the dates from which each period is chosen automatically."""
EARLIEST_YEAR = 1000
LATEST_YEAR = 2200
"""A column of whole numbers from EARLIEST_YEAR to this is read as years."""
MOST_STEPS = 100
"""Any other number is cut into at most about so many equal steps."""
_DATE_AND_NUMBER = re.compile(r"(\d{4}(?:-\d\d){0,2})[\s,;]+([-+]?\d{1,15}(?:\.\d+)?)")


@dataclass(frozen=True, eq=False)
class Periods:
    """The period of each row of a table. Results have an entry for each period that has rows, in order of time."""

    unit: str
    """One of "year", "month", "week" and "day"; or "period", where time is a plain number that is cut into steps."""
    present: PeriodNumbers
    """The periods that have rows."""
    of_row: Indices
    """For each row of the table: its place in `present`, or −1 if it has no period."""
    step: float = 1
    """The width of a period of plain numbers."""

    def name(self, number: int) -> str:
        """Return the period with this number as text: a year, a month, its first day, or where its step starts."""
        if self.unit == "period":
            return f"{number * self.step:.12g}"
        if self.unit == "week":
            number = 7 * number - _DAYS_FROM_MONDAY_TO_THURSDAY
        return str(np.array(number).astype(f"datetime64[{_NUMPY_UNITS[self.unit]}]"))

    def sums(self, rows: Indices, values: NDArray[Any] | None = None) -> Floats:
        """Return each period's total of `values` over these rows or, with no values, its number of these rows.

        `values` has an entry for each row of the table.
        """
        rows = rows[self.of_row[rows] >= 0]
        weights = None if values is None else values[rows]
        return np.bincount(self.of_row[rows], weights, len(self.present)).astype(float)

    def means(self, rows: Indices, values: Floats) -> Floats:
        """Return each period's mean of `values` over these rows, skipping NaN. It is NaN for a period with no value."""
        rows = rows[~np.isnan(values[rows])]
        with np.errstate(invalid="ignore"):
            return self.sums(rows, values) / self.sums(rows)

    def moving(self, rows: Indices, values: Floats, window: int) -> Floats:
        """Calculate a centred moving average.

        It is the mean over all rows in the window, and not a mean of the periods' means, so that a period with few rows
        counts for little.

        Parameters
        ----------
        rows : array of shape (n_rows,)
            The rows to include.
        values : array of shape (n_table_rows,)
        window : int
            How many periods it spans. Periods with no rows count too.

        Returns
        -------
        array of shape (n_periods,)
        """
        starts = np.searchsorted(self.present, self.present - window // 2)
        ends = np.searchsorted(self.present, self.present + (window - 1) // 2, "right")
        running_total = np.r_[0, self.sums(rows, values).cumsum()]
        running_count = np.r_[0, self.sums(rows).cumsum()]
        return (running_total[ends] - running_total[starts]) / (running_count[ends] - running_count[starts])


def _period_numbers(dates: NDArray[Any], unit: str) -> PeriodNumbers:
    """Return the number, counted from 1970, of the year, month, week or day of each date. Weeks start on Monday."""
    numbers = dates.astype(f"datetime64[{_NUMPY_UNITS[unit]}]").astype(np.int64)
    if unit == "week":
        return (numbers + _DAYS_FROM_MONDAY_TO_THURSDAY) // 7
    return numbers


def _automatic_unit(dates: NDArray[Any]) -> str:
    """Return the period that suits these dates: years from a span of 8 years, months from 1, weeks from 6 weeks, else days.

    Dates that are all the first of a month never get a shorter period than a month.
    """
    days = (dates.max() - dates.min()) / np.timedelta64(1, "D")
    unit = next(name for name, fewest in _FEWEST_DAYS.items() if days >= fewest)
    if unit != "year" and (dates.astype("datetime64[M]") == dates).all():
        return "month"
    return unit


def _step_for(values: Floats) -> float:
    """Return the smallest power of ten that cuts these numbers' range into at most 100 steps; 1 or more for integers."""
    span = np.ptp(values) or abs(values[0]) or 1
    step = 10.0 ** np.ceil(np.log10(span / MOST_STEPS))
    return max(step, 1) if (values % 1 == 0).all() else step


@cached
def periods_of(column: Column, rows: Indices, wanted: Period) -> Periods:
    """Cut a time column into periods.

    Parameters
    ----------
    column : Column
        Dates, or numbers. Whole numbers from 1000 to 2200 are years, and other numbers are cut into equal steps.
    rows : array of shape (n_rows,)
        The rows that get a period, unless they are blank.
    wanted : str
        For dates: "year", "month", "week", "day", or "auto" to choose by the time that the rows span.

    Returns
    -------
    Periods
    """
    rows = rows[~column.missing()[rows]]
    if len(rows) == 0:
        raise UserError(f"“{column.title}” is blank in every row.", "Choose another time column.")
    values = column.values[rows]
    step = 1.0
    if column.kind == "date":
        unit = _automatic_unit(values) if wanted == "auto" else wanted
        numbers = _period_numbers(values, unit)
    elif (values % 1 == 0).all() and values.min() >= EARLIEST_YEAR and values.max() <= LATEST_YEAR:
        unit = "year"
        numbers = values.astype(np.int64) - 1970  # NumPy counts years from 1970
    else:
        unit = "period"
        step = _step_for(values)
        steps_from_zero = (values / step).round(9)  # rounded, since 0.3 / 0.1 is just below 3
        numbers = np.floor(steps_from_zero).astype(np.int64)
    present, places = np.unique(numbers, return_inverse=True)
    of_row = np.full(len(column.values), -1)
    of_row[rows] = places
    return Periods(unit, present, of_row, step)


def _parse_line(line: str, line_number: int) -> tuple[np.datetime64, float]:
    """Return the date (a year, a month or a day) and the number in a line such as "1987-03, 18.3", or raise a UserError."""
    match = _DATE_AND_NUMBER.fullmatch(line)
    if match:
        with suppress(ValueError):  # a date that does not exist
            return np.datetime64(match[1]), float(match[2])
    raise UserError(
        f"Line {line_number} of your series is not a date and a number.",
        "Write it like 1987-03-02, 18.5. A year, or a month such as 1987-03, is also allowed.",
    )


def typed_series(typed: str, periods: Periods) -> Floats:
    """Read a time series that the user typed, such as the price of oil, into the table's periods.

    Parameters
    ----------
    typed : str
        On each line a year, a month or a day, and then a number: "1987-03, 18.3". Blank lines are skipped.
    periods : Periods
        The table's periods, which must be of dates or years.

    Returns
    -------
    array of shape (n_periods,)
        For each period, the mean of the lines whose year, month or day overlaps it; NaN if there is none.
    """
    if periods.unit == "period":
        raise UserError("A typed series needs a time column of dates or years.", "Choose one.")
    totals = np.zeros(len(periods.present))
    counts = np.zeros(len(periods.present))
    for line_number, line in enumerate(map(str.strip, typed.splitlines()), 1):
        if not line:
            continue
        date, value = _parse_line(line, line_number)
        first_day = date.astype("datetime64[D]")
        last_day = (date + 1).astype("datetime64[D]") - 1  # `date + 1` is the next year, month or day
        first, last = _period_numbers(np.array([first_day, last_day]), periods.unit)
        start, end = np.searchsorted(periods.present, [first, last + 1])
        totals[start:end] += value
        counts[start:end] += 1
    with np.errstate(invalid="ignore"):
        return totals / counts
