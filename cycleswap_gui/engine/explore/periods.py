"""Time cut into periods, shares over time, and a typed outside series."""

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

_UNITS = {"year": "Y", "month": "M", "week": "D", "day": "D"}
_FEWEST_DAYS: dict[Period, int] = {"year": 8 * 365, "month": 365, "week": 42, "day": 0}
_MONDAY = 3
"""numpy counts days from a Thursday."""
MOST_STEPS = 100
_LINE = re.compile(r"(\d{4}(?:-\d\d){0,2})[\s,;]+([-+]?\d{1,15}(?:\.\d+)?)")


@dataclass(frozen=True, eq=False)
class Periods:
    """Periods have consecutive numbers. `present` lists those with rows, and `of_row` indexes it (−1 if blank)."""

    unit: str
    """A Period, or "period" where time is a plain number that is cut into steps of `step`."""
    present: NDArray[np.int64]
    of_row: Indices
    step: float = 1

    def name(self, number: int) -> str:
        if self.unit not in _UNITS:
            return f"{number * self.step:.12g}"
        first = 7 * number - _MONDAY if self.unit == "week" else number
        return str(np.array(first).astype(f"datetime64[{_UNITS[self.unit]}]"))

    def sums(self, rows: Indices, values: NDArray[Any] | None = None) -> Floats:
        """For each period, the total of these rows' values, or else their count."""
        rows = rows[self.of_row[rows] >= 0]
        weights = None if values is None else values[rows]
        return np.bincount(self.of_row[rows], weights, len(self.present)).astype(float)

    def means(self, rows: Indices, values: Floats) -> Floats:
        rows = rows[~np.isnan(values[rows])]
        with np.errstate(invalid="ignore"):
            return self.sums(rows, values) / self.sums(rows)

    def moving(self, rows: Indices, values: Floats, window: int) -> Floats:
        """The mean over all rows of the `window` periods around each, so that a thin period counts for little."""
        starts = np.searchsorted(self.present, self.present - window // 2)
        ends = np.searchsorted(self.present, self.present + (window - 1) // 2, "right")
        totals, counts = (np.r_[0, self.sums(rows, each).cumsum()] for each in (values, None))
        return (totals[ends] - totals[starts]) / (counts[ends] - counts[starts])


def _numbered(dates: NDArray[Any], unit: str) -> NDArray[np.int64]:
    numbers = dates.astype(f"datetime64[{_UNITS[unit]}]").astype(np.int64)
    return (numbers + _MONDAY) // 7 if unit == "week" else numbers


@cached
def periods_of(column: Column, rows: Indices, wanted: Period) -> Periods:
    """With "auto", the longest period of which the rows span about eight or more."""
    rows = rows[~column.missing()[rows]]
    if not len(rows):
        raise UserError(f"“{column.title}” is blank in every row.", "Choose another time column.")
    values, step, unit = column.values[rows], 1.0, str(wanted)
    if column.kind == "date":
        if wanted == "auto":
            days = (values.max() - values.min()) / np.timedelta64(1, "D")
            unit = next(name for name, fewest in _FEWEST_DAYS.items() if days >= fewest)
            if unit != "year" and (values.astype("datetime64[M]") == values).all():
                unit = "month"
        numbers = _numbered(values, unit)
    elif (values % 1 == 0).all() and values.min() >= 1000 and values.max() <= 2200:
        unit, numbers = "year", values.astype(np.int64) - 1970
    else:
        step = 10.0 ** np.ceil(np.log10((np.ptp(values) or abs(values[0]) or 1) / MOST_STEPS))
        step = max(step, 1) if (values % 1 == 0).all() else step
        unit, numbers = "period", np.floor((values / step).round(9)).astype(np.int64)
    of_row = np.full(len(column.values), -1)
    present, of_row[rows] = np.unique(numbers, return_inverse=True)
    return Periods(unit, present, of_row, step)


def typed_series(typed: str, periods: Periods) -> Floats:
    """For each period, the mean of the lines whose year, month or day overlaps it; NaN if there is none."""
    if periods.unit not in _UNITS:
        raise UserError("A typed series needs a time column of dates or years.", "Choose one.")
    totals, counts = np.zeros((2, len(periods.present)))
    for number, line in enumerate(map(str.strip, typed.splitlines()), 1):
        if not line:
            continue
        date = None
        if found := _LINE.fullmatch(line):
            with suppress(ValueError):
                date = np.datetime64(found[1])
        if not found or date is None:
            raise UserError(
                f"Line {number} of your series is not a date and a number.",
                "Write it like 1987-03-02, 18.5. A year, or a month such as 1987-03, is also allowed.",
            )
        days = np.array([date, date + 1]).astype("datetime64[D]") - np.array([0, 1])
        first, last = _numbered(days, periods.unit)
        covered = slice(*np.searchsorted(periods.present, [first, last + 1]))
        totals[covered] += float(found[2])
        counts[covered] += 1
    with np.errstate(invalid="ignore"):
        return totals / counts
