"""Numbers as people write them: "$1,200", "1.200,50 €", "(45)", "235万", "4 out of 5", "$40K-$70K"."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cycleswap_gui.engine.importing.cells.words import KNOWN

CURRENCY, MEASURE = KNOWN["currency"], KNOWN["measure"]
AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[.,]-|\.)?(?:[eE](?P<exponent>[-+]?\d{1,3}))?"
    rf" ?(?P<scale>{'|'.join(KNOWN['scales'])})? ?(?P<after>{CURRENCY}|{MEASURE})?(?P<trailing>-?)"
    r"(?:(?!(?<=[a-zA-Z])[a-zA-Z]) ?(?P<suffix>[/(a-zA-Z\xc0-\ud7ff][^\d ]*(?: \D[^\d ]*){0,2}))??",
    re.ASCII,
)
GROUPED = r"(\d*|[1-9]\d{{0,2}}(?:[{1}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{0}](\d+))?"
DIGITS = {".": re.compile(GROUPED.format(".", ",")), ",": re.compile(GROUPED.format(",", "."))}
HEDGE = re.compile(r"(?i)^(?:rated|about|approx\.?|ca\.|~|约) ?| ?\([^()\d]*\b(?:est|approx)[^()\d]*\)$")
SCORE = re.compile(r"(?i)(.+?) ?(?:/|out of|of|von|sur|de|su) ?(\d+|five|ten)(?:[.,]0)?(?: \D+)?")
RANGE = re.compile(r"(.*?\d\D{0,9}?) ?(?:-|~| to |至) ?(\D{0,4}\d.*)")


class ParsedNumber(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. NaN where that cannot be."""

    point: float
    comma: float
    unit: str = ""
    suffix: str = ""
    """Words after the number that are no known unit. They are a unit if the column agrees on them."""
    is_range: bool = False

    def is_below(self, other: "ParsedNumber") -> bool:
        return self.point <= other.point or self.comma <= other.comma

    def fits(self, suffix: str) -> bool:
        return not self.suffix or self.suffix.lower().rstrip("s.") == suffix.lower().rstrip("s.")


def is_currency(unit: str) -> bool:
    return re.fullmatch(CURRENCY, unit) is not None


def parse_number(cell: str, phrases: bool = True) -> ParsedNumber | None:
    """Without `phrases`, only an amount with a known unit is a number."""
    if len(cell) > 60:
        return None
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(str.maketrans("−–—’", "---'"))
    cell = cell.strip().removeprefix("'")  # spreadsheets protect a cell with an apostrophe
    if not phrases:
        return _amount(cell, phrases)
    cell = HEDGE.sub("", cell) if cell.endswith(")") or not cell[:1].isdigit() else cell
    return _amount(cell) or _score(cell) or _range(cell)


def _amount(cell: str, phrases: bool = True) -> ParsedNumber | None:
    if bracketed := bool(re.fullmatch(r"\D*\(.*\)", cell)):
        cell = cell[:-1].replace("(", "", 1)
    if not (match := AMOUNT.fullmatch(cell)) or (match["suffix"] and not phrases):
        return None
    sign, before, inner, digits, exponent, scale, after, trailing, suffix = match.groups("")
    word = suffix.lower().removesuffix(".")
    if before and after == "m":
        scale, after = "M", ""
    elif suffix.startswith("/") and after and not is_currency(before or after):  # such as km/h
        scale, after, suffix = "", "", scale + after + suffix
    elif phrases and (scale + after).lower() in ("km", "kg"):
        scale, after = "", "k" + after
    elif not before + after and re.fullmatch(MEASURE, KNOWN["same_unit"].get(word, word)):
        after, suffix = word, ""
    worded = KNOWN["scale_words"].get(word.removesuffix("s"), 0)
    power = int(exponent or 0) + KNOWN["scales"].get(scale, 0) + worded
    minus = "-" if bracketed or "-" in (sign, inner, trailing) else ""
    point, comma = (_value(minus, digits, mark, power) for mark in ".,")
    unit = KNOWN["same_unit"].get(before or after, before or after)
    if math.isnan(point) and math.isnan(comma):
        return None
    return ParsedNumber(point, comma, unit, "" if worded else suffix)


def _value(minus: str, digits: str, mark: str, power: int) -> float:
    match = DIGITS[mark].fullmatch(digits)
    if not match or mark in match[1]:
        return math.nan
    value = float(f"{minus}{''.join(filter(str.isdigit, match[1]))}.{match[2] or 0}e{power}")
    return value if math.isfinite(value) else math.nan


def _score(cell: str) -> ParsedNumber | None:
    if not (match := SCORE.fullmatch(cell)) or not (score := _amount(match[1])):
        return None
    top = int({"five": 5, "ten": 10}.get(match[2].lower(), match[2]))
    return score._replace(unit="", suffix=f"out of {top}") if score.is_below(ParsedNumber(top, top)) else None


def _range(cell: str) -> ParsedNumber | None:
    """The midpoint. In "40-60k" the low end shares what follows the high end."""
    if not (match := RANGE.fullmatch(cell)) or not (high := _amount(match[2])):
        return None
    for low in map(_amount, (match[1] + re.sub(r".*\d", "", match[2]), match[1])):
        if low and low.is_below(high) and low.fits(high.suffix) and len({low.unit, high.unit} - {""}) < 2:
            point, comma = (low.point + high.point) / 2, (low.comma + high.comma) / 2
            return ParsedNumber(point, comma, low.unit or high.unit, high.suffix, is_range=True)
    return None


def common_suffix(numbers: Sequence[ParsedNumber]) -> str:
    """The words that nearly all of a column's numbers end in. Beside "4/5", a bare 4 is the same."""
    for suffix, _ in Counter(number.suffix for number in numbers if number.suffix).most_common(1):
        agree = sum(number.fits(suffix) for number in numbers if number.suffix or suffix.startswith("out of"))
        if agree >= 0.9 * len(numbers):
            return suffix
    return ""
