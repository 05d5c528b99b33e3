"""Dates as people write them. dateutil parses them; this file decides what is a date, and in which order."""

import math
import re
from datetime import UTC, datetime
from typing import NamedTuple

from dateutil import parser

from cycleswap_gui.engine.importing.cells.words import KNOWN

SECONDS_PER_HOUR = 3_600
SECONDS_PER_DAY = 86_400
SPREADSHEET_DAYS_AT_1970 = 25_569
"""Spreadsheets store a date as a count of days. This is the count for 1 January 1970."""
FIRST_TWO_DIGIT_YEAR = 1950
CELL_LENGTHS = range(6, 80)
"""A shorter or longer cell is not tried as a date."""
DEFAULT_DATE = datetime(4, 1, 1)
"""What dateutil takes for the parts that a cell lacks. A cell without a year thus falls outside `YEARS`."""

# What a bare number means in a column of dates: from the first bound, up to but not including the second.
YEARS = (1000, 2200)
SPREADSHEET_DAYS = (10_000, 80_000)  # 1927 to 2119
UNIX_SECONDS = (1e8, 5e9)  # 1973 to 2128
UNIX_MILLISECONDS = (1e11, 5e12)

DATE_SHAPE = re.compile(
    r"\d+[-/., ]+\d\d?[-/., ]+\d\d"  # three numbers
    r"|\b\d{4}[-/.]\d\d?(?!\d)|^\d\d?[-/.]\d{4}\b"  # a year and a month, in either order
    r"|^(19|20)\d{6}(?!\d)"  # 20240226
    r"|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC"
)
"""A cell must have this, since dateutil would also find a date in "4/5", "10:30" or "7"."""
YEAR_LAST = re.compile(r"(?<![\d:])(?<!\d[-/.])(?P<first>\d\d?)[-/., ]+\d\d?[-/., ]+\d{2,4}(?![\d:])")
"""Three numbers with the year last, as in 01/02/2024: the only form whose order of day and month is open."""
REWRITES = {
    r"(?:GMT|UTC) ?(?=[-+])": " ",  # dateutil takes GMT+8 for eight hours west, as POSIX does
    r"\(.*\)$|日|^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*": " ",  # a remark, Chinese "day", and the day of the week
    r"年 ?|月 ?(?=\d)": "-",  # Chinese "year" and "month"
    r"月|(?<=[AP])\.(?=M)|(?<=\.M)\.": "",  # a last "month", and the full stop inside "P.M."
    r"上午 ?([\d:]+)": r"\1 AM",
    r"下午 ?([\d:]+)": r"\1 PM",
}
"""What is replaced in an upper-case cell, in this order, so that dateutil reads it correctly."""


class ParsedDate(NamedTuple):
    """A cell's seconds since 1970 (UTC) under each order of day and month; NaN if it cannot be read in that order."""

    month_first: float
    day_first: float


class _FixedCentury(parser.parserinfo):
    """dateutil's settings, with two-digit years that do not depend on today's date."""

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """Return a two-digit year as 1950 to 2049. dateutil's own rule would change a saved table as years pass."""
        if year > 99:
            return year
        return FIRST_TWO_DIGIT_YEAR + (year - FIRST_TWO_DIGIT_YEAR) % 100


_PARSER = parser.parser(_FixedCentury())


def parse_date(cell: str) -> ParsedDate | None:
    """Read a cell as a date, under both orders of day and month. Return None if it is no date.

    It reads "2024-02-26", "26/02/24", "Feb 26th, 2024 3:05 pm", "August 2022", "20240226" and "2024年2月26日".
    The two readings differ only for a cell like "01/02/2024"; the rest of its column may then show the order.
    Two-digit years run from 1950 to 2049. A time with a zone, such as "+01:00", "GMT+8" or "PST", becomes UTC,
    and "CST" is the American one.
    """
    if len(cell) not in CELL_LENGTHS:
        return None
    cell = cell.strip().upper()
    for pattern, replacement in REWRITES.items():
        cell = re.sub(pattern, replacement, cell)
    cell = cell.strip()
    if not DATE_SHAPE.search(cell):
        return None
    try:
        date = _PARSER.parse(cell, DEFAULT_DATE, tzinfos=_seconds_from_utc)
        if not _is_within(date.year, YEARS):
            return None
        seconds = date.replace(tzinfo=date.tzinfo or UTC, microsecond=0).timestamp()
    except (ValueError, ArithmeticError, KeyError):
        return None

    year_last = YEAR_LAST.search(cell)
    if not year_last:
        return ParsedDate(seconds, seconds)
    if date.day <= 12:  # dateutil put the month first, and the day could be a month too
        swapped = date.replace(month=date.day, day=date.month)
        return ParsedDate(seconds, seconds + (swapped - date).total_seconds())
    if int(year_last["first"]) > 12:
        return ParsedDate(month_first=math.nan, day_first=seconds)
    return ParsedDate(month_first=seconds, day_first=math.nan)


def parse_date_or_count(cell: str) -> ParsedDate | None:
    """Read a cell of a column that is known to hold dates. Return None if it is no date.

    Besides written dates, a bare number is read as a year, a spreadsheet's count of days, or a Unix time in
    seconds or milliseconds. Its size says which.
    """
    if date := parse_date(cell):
        return date
    if not re.fullmatch(r"\d+(\.\d+)?", cell.strip()):
        return None
    count = float(cell)
    if _is_within(count, YEARS):
        seconds = datetime(int(count), 1, 1, tzinfo=UTC).timestamp()
    elif _is_within(count, SPREADSHEET_DAYS):
        seconds = round((count - SPREADSHEET_DAYS_AT_1970) * SECONDS_PER_DAY)
    elif _is_within(count, UNIX_SECONDS):
        seconds = int(count)
    elif _is_within(count, UNIX_MILLISECONDS):
        seconds = int(count / 1000)
    else:
        return None
    return ParsedDate(seconds, seconds)


def _is_within(value: float, bounds: tuple[float, float]) -> bool:
    """Return whether a value is at least the first bound, and below the second."""
    return bounds[0] <= value < bounds[1]


def _seconds_from_utc(zone_name: str | None, written_offset: int | None) -> int:
    """Tell dateutil a time's offset from UTC: the written one, or else its zone's. An unknown zone is a `KeyError`."""
    return written_offset or int(SECONDS_PER_HOUR * KNOWN["hours_from_utc"][zone_name or "UTC"])
