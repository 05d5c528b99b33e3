"""Numbers as people write them: "$1,200", "1.200,50 €", "(45)", "$56.7M", "235万"."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

Mark = Literal[".", ","]

MISSING = frozenset(
    [
        "",
        "-",
        "--",
        "–",
        "—",
        ".",
        "?",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "<na>",
        "nan",
        "nat",
        "none",
        "null",
        "\\n",
    ]
)
CURRENCY = (
    r"(?:US|AU|CA|HK|NZ|NT|[ACRS])?\$|[€£¥₹₩₽₺₫฿₪₱]|Rs\.?|RM|kr\.?|zł|Kč|元|円"
    r"|USD|EUR|GBP|CNY|RMB|JPY|INR|CHF|CAD|AUD|NZD|HKD|SGD|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|KRW"
)
SAME_UNIT = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "star": "stars", "year": "years", "day": "days"}
MEASURE = r"%|°[CF]?|[kmc]m|m2?|k?g|lbs?|oz|ml|mi|miles|min|stars?|years?|days?|points|平米|平方米|分|星"
POWERS = {"k": 3, "K": 3, "thousand": 3, "M": 6, "mn": 6, "million": 6, "B": 9, "bn": 9, "billion": 9}
POWERS |= {"千": 3, "万": 4, "萬": 4, "百万": 6, "千万": 7, "亿": 8, "億": 8}
WRITTEN = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-|\.)?(?:[eE](?P<exponent>[-+]?\d{1,3}))?"
    rf" ?(?P<scale>{'|'.join(POWERS)})? ?(?P<after>{CURRENCY}|{MEASURE})?(?P<trailing>-?)",
    re.ASCII,
)
DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}](\d+))?"
    )
    for mark, other in (".,", ",.")
}
SAME_SIGN = str.maketrans("−–’", "--'")


class Number(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. NaN where that cannot be."""

    point: float
    comma: float
    unit: str
    digits: str

    @property
    def ambiguous(self) -> bool:
        return self.point < self.comma or self.point > self.comma


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_currency(unit: str) -> bool:
    return re.fullmatch(CURRENCY, unit) is not None


def parse_number(cell: str) -> Number | None:
    if len(cell) > 60:
        return None
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(SAME_SIGN)
    # Spreadsheets protect a cell with a leading apostrophe.
    cell = cell.strip().removeprefix("'")
    if bracketed := cell.endswith(")") and "(" in cell:
        cell = cell[:-1].replace("(", "", 1)
    if not (match := WRITTEN.fullmatch(cell)):
        return None
    sign, before, inner, digits, exponent, scale, after, trailing = match.groups("")
    if before and after == "m":
        scale, after = "M", ""
    power = int(exponent or 0) + POWERS.get(scale, 0)
    minus = "-" if bracketed or "-" in (sign, inner, trailing) else ""
    point, comma = (_value(minus, digits, mark, power) for mark in ".,")
    if math.isnan(point) and math.isnan(comma):
        return None
    unit = before or after
    return Number(point, comma, SAME_UNIT.get(unit, unit), digits)


def _value(minus: str, digits: str, mark: str, power: int) -> float:
    match = DIGITS[mark].fullmatch(digits)
    if not match or mark in match[1]:
        return math.nan
    value = float(f"{minus}{''.join(filter(str.isdigit, match[1]))}.{match[2] or 0}e{power}")
    return value if math.isfinite(value) else math.nan


def settle_mark(numbers: Iterable[Number]) -> Mark | None:
    """The decimal mark that a column's numbers show, if they show one."""
    proof: Counter[Mark] = Counter()
    signs: set[Mark] = set()
    round_thousands: set[Mark] = set()
    whole = False
    for number in numbers:
        if math.isnan(number.point) or math.isnan(number.comma):
            proof["," if math.isnan(number.point) else "."] += 1
        elif not number.ambiguous:
            whole = whole or len(number.digits) <= 3
        else:
            if_thousands: Mark = "." if "," in number.digits else ","
            if number.unit in ("$", "£", "¥", "元", "₹"):
                signs.add(".")
            elif is_currency(number.unit) and abs(number.point * number.comma) < 1e9:
                signs.add(if_thousands)
            elif number.digits.endswith("0"):
                round_thousands.add(if_thousands)
    if proof:
        mark, count = proof.most_common(1)[0]
        return mark if count >= 0.9 * proof.total() else None
    # Whoever writes 950 without decimals does not write 1.2 as 1.200.
    signs = signs or (round_thousands if whole else set())
    return signs.pop() if len(signs) == 1 else None
