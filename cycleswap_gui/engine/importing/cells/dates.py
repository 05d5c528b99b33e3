"""Dates as people write them. dateutil parses; this decides what is a date, and where the order is open."""

import math
import re
from datetime import UTC, datetime

from dateutil import parser

from cycleswap_gui.engine.importing.cells.words import KNOWN

DAY = 86_400
SPREADSHEET_EPOCH = 25_569
# dateutil would also find a date in "4/5", "10:30" or "7".
SHAPE = re.compile(
    r"\d+[-/., ]+\d\d?[-/., ]+\d\d|\b\d{4}[-/.]\d\d?(?!\d)|^\d\d?[-/.]\d{4}\b|^(19|20)\d{6}(?!\d)"
    r"|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC"
)
YEAR_LAST = re.compile(r"(?<![\d:])(?<!\d[-/.])(\d\d?)[-/., ]+\d\d?[-/., ]+\d{2,4}(?![\d:])")
REWRITES = {
    r"(?:GMT|UTC) ?(?=[-+])": " ",  # dateutil takes GMT+8 for eight hours west, as POSIX does
    r"\(.*\)$|日|^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*": " ",
    r"年 ?|月 ?(?=\d)": "-",
    r"月|(?<=[AP])\.(?=M)|(?<=\.M)\.": "",
    r"上午 ?([\d:]+)": r"\1 AM",
    r"下午 ?([\d:]+)": r"\1 PM",
}

ParsedDate = tuple[float, float]
"""A cell's seconds since 1970 if the month comes first, and if the day does. NaN where that cannot be."""


class _FixedCentury(parser.parserinfo):
    def convertyear(self, year: int, century_specified: bool = False) -> int:
        """dateutil counts from today, which would change a saved table as the years pass."""
        return year if year > 99 else 1950 + (year - 50) % 100


_PARSER = parser.parser(_FixedCentury())


def parse_date(cell: str, named_zones: bool = True) -> ParsedDate | None:
    def offset(name: str | None, seconds: int | None) -> int:
        return seconds or int(3600 * KNOWN["hours_from_utc"][name or "UTC"] * named_zones)

    if not 5 < len(cell) < 80:
        return None
    cell = cell.strip().upper()
    for pattern, replacement in REWRITES.items():
        cell = re.sub(pattern, replacement, cell)
    if not SHAPE.search(cell := cell.strip()):
        return None
    try:
        date = _PARSER.parse(cell, datetime(4, 1, 1), tzinfos=offset)
        if not 1000 <= date.year < 2200:
            return None
        seconds = date.replace(tzinfo=date.tzinfo or UTC, microsecond=0).timestamp()
    except (ValueError, ArithmeticError, KeyError):
        return None
    if not (first := YEAR_LAST.search(cell)):
        return seconds, seconds
    if date.day > 12:
        return (math.nan, seconds) if int(first[1]) > 12 else (seconds, math.nan)
    return seconds, seconds + (date.replace(month=date.day, day=date.month) - date).total_seconds()


def parse_date_or_count(cell: str, named_zones: bool = True) -> ParsedDate | None:
    """Also a year, a spreadsheet's count of days, or a Unix time: for columns known to hold dates."""
    if (date := parse_date(cell, named_zones)) or not re.fullmatch(r"\d+(\.\d+)?", cell.strip()):
        return date
    count = float(cell)
    if 1000 <= count < 2200:
        seconds = datetime(int(count), 1, 1, tzinfo=UTC).timestamp()
    elif 10_000 <= count < 80_000:
        seconds = round((count - SPREADSHEET_EPOCH) * DAY)
    elif 1e8 <= count < 5e9 or 1e11 <= count < 5e12:
        seconds = int(count if count < 5e9 else count / 1000)
    else:
        return None
    return seconds, seconds
