"""Dates as people write them: "2024-02-26", "26/02/24", "Feb 26th, 2024 3:05 pm", "2024年2月26日"."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

EPOCH = datetime(1970, 1, 1)
SPREADSHEET_EPOCH = 25_569
DAY = 86_400
MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {
    spelling: number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
TIME = re.compile(
    r"(?:t|\s|at )(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt|[ecmp][sd]t)? ?(?:([-+])(\d\d):?(\d\d)?)?"
)
FILLER = re.compile(
    r"\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b|(?<=\d)(?:st|nd|rd|th)\b|\bof\b"
)
PARTS = re.compile(r"[-/., 年月日]+")
COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)")
COUNT = re.compile(r"\d+(?:\.\d+)?")


class Date(NamedTuple):
    """A cell's seconds since 1970 if the day comes first, and if the month does; None if that cannot be."""

    day_first: int | None
    month_first: int | None
    dotted: bool = False


def parse_date(cell: str) -> Date | None:
    if len(cell) > 60:
        return None
    cell = " ".join(cell.lower().split())
    clock = 0
    if time := TIME.search(cell):
        hour, minute, second, half, sign, zone_hours, zone_minutes = time.groups("0")
        if int(hour) > (24 if half == "0" else 12) or int(minute) > 59 or int(second) > 60:
            return None
        hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "p")
        zone = (int(zone_hours) * 60 + int(zone_minutes)) * (-1 if sign == "-" else 1)
        clock = (hours * 60 + int(minute) - zone) * 60 + int(second)
        cell = f"{cell[: time.start()]} {cell[time.end() :]}".strip()
    compact = COMPACT.fullmatch(cell)
    parts = (
        list(compact.groups()) if compact else [part for part in PARTS.split(FILLER.sub("", cell)) if part]
    )
    named = [MONTHS[part] for part in parts if part in MONTHS]
    figures = [part for part in parts if part.isdecimal()]
    if len(named) > 1 or len(named) + len(figures) != len(parts) or len(parts) not in (2, 3):
        return None
    year_first = len(figures[0]) == 4
    year = figures.pop(0 if year_first else -1)
    # Without a day, a short year could as well be a day, as in "May 12" or "4/5".
    if len(year) != 4 and (len(year) != 2 or len(parts) == 2):
        return None
    month, day = [*named, *map(int, figures), 1][:2]
    as_written = _seconds(year, month, day, clock)
    settled = named or year_first or len(parts) == 2
    spliced = as_written if settled else _seconds(year, day, month, clock)
    if as_written is None and spliced is None:
        return None
    return Date(spliced, as_written, dotted=not settled and cell.count(".") == 2)


def parse_date_or_count(cell: str) -> Date | None:
    """Also a year, a spreadsheet's count of days, or a Unix time: for columns known to hold dates."""
    if date := parse_date(cell):
        return date
    if not COUNT.fullmatch(cell := cell.strip()):
        return None
    count = float(cell)
    if 1000 <= count < 2200:
        seconds = _seconds(str(int(count)), 1, 1, 0)
    elif 10_000 <= count < 80_000:
        seconds = round((count - SPREADSHEET_EPOCH) * DAY)
    elif 1e8 <= count < 5e9 or 1e11 <= count < 5e12:
        seconds = int(count if count < 5e9 else count / 1000)
    else:
        return None
    return Date(seconds, seconds)


def _seconds(year: str, month: int, day: int, clock: int) -> int | None:
    full = int(year) if len(year) == 4 else 1950 + (int(year) - 50) % 100
    if not 1000 <= full < 2200:
        return None
    try:
        return (datetime(full, month, day) - EPOCH) // timedelta(seconds=1) + clock
    except (ValueError, OverflowError):
        return None


def settle_order(dates: Iterable[Date]) -> bool | None:
    """Whether a column's dates put the day first, if they show it."""
    proof: Counter[bool] = Counter()
    dotted = False
    for date in dates:
        dotted = dotted or date.dotted
        if date.day_first is None or date.month_first is None:
            proof[date.month_first is None] += 1
    if proof:
        day_first, count = proof.most_common(1)[0]
        return day_first if count >= 0.9 * proof.total() else None
    # Countries that write 01.02.2024 put the day first.
    return True if dotted else None
