"""Numbers as people write them: "$1,200", "1.200,50 €", "(45)", "235万", "4 out of 5", "$40K-$70K"."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from cycleswap_gui.engine.importing.cells.words import KNOWN

CURRENCY = KNOWN["currency"]
MEASURE = KNOWN["measure"]
"""These two are patterns that match any known currency, and any other known unit."""
SCALE = "|".join(KNOWN["scales"])
AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<unit_before>{CURRENCY})? ?(?P<inner_minus>-?)"  # "-$" or "$-"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)"  # "1,200.50"
    r"(?:[.,]-|\.)?"  # "12,-" is a whole price in German
    r"(?:[eE](?P<exponent>[-+]?\d{1,3}))?"
    rf" ?(?P<scale>{SCALE})?"  # "k", "million" or "万"
    rf" ?(?P<unit_after>{CURRENCY}|{MEASURE})?(?P<last_minus>-?)"
    # Up to three more words. They cannot start in the middle of a word, as in "k|ids".
    r"(?:(?!(?<=[a-zA-Z])[a-zA-Z]) ?(?P<suffix>[/(a-zA-Z\xc0-\ud7ff][^\d ]*(?: \D[^\d ]*){0,2}))??",
    re.ASCII,
)
IN_BRACKETS = re.compile(r"\D*\(.*\)")
"""Accountants write a negative amount as "(45)" or "$(45)"."""
HEDGE = re.compile(r"(?i)^(?:rated|about|approx\.?|ca\.|~|约) ?| ?\([^()\d]*\b(?:est|approx)[^()\d]*\)$")
"""Words around a number that do not change it, such as "about" or "(employer est.)"."""
SCORE = re.compile(
    r"(?i)(?P<score>.+?) ?(?:/|out of|of|von|sur|de|su) ?(?P<top>\d+|five|ten)(?:[.,]0)?(?: \D+)?"
)
TOP_SCORE_WORDS = {"five": "5", "ten": "10"}
RANGE = re.compile(r"(?P<low>.*?\d\D{0,9}?) ?(?:-|~| to |至) ?(?P<high>\D{0,4}\d.*)")
PLAIN_PUNCTUATION = str.maketrans("−–—’", "---'")

MOST_CHARACTERS = 60
"""A longer cell is not tried as a number."""
LEAST_SUFFIX_SHARE = 0.9
"""Unknown words after the numbers of a column are its unit if this share of the numbers have them."""


def _digits_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    """Return the pattern for digits with these two marks. Its groups are the whole part and the fraction."""
    in_threes = rf"[1-9]\d{{0,2}}(?:[{thousands}' ]\d{{3}})+"
    indian = r"[1-9]\d?(?:,\d\d)+,\d{3}"  # 12,34,567
    return re.compile(rf"(\d*|{in_threes}|{indian})(?:[{decimal}](\d+))?")


DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


class ParsedNumber(NamedTuple):
    """A cell's value under each decimal mark. One cell cannot always tell which is meant, but its column may."""

    point: float
    """The value if the decimal mark is a point, or NaN if it cannot be. "1.200" gives 1.2."""
    comma: float
    """The value if the decimal mark is a comma, or NaN if it cannot be. "1.200" gives 1200."""
    unit: str = ""
    suffix: str = ""
    """Words after the number that are no known unit. They are a unit if the column agrees on them."""
    is_range: bool = False

    @property
    def is_score(self) -> bool:
        """Whether the cell was like "4/5" or "4 out of 5"."""
        return self.suffix.startswith("out of")

    def may_be_at_most(self, other: "ParsedNumber") -> bool:
        """Return whether this is no larger than `other` under at least one decimal mark."""
        return self.point <= other.point or self.comma <= other.comma

    def fits(self, suffix: str) -> bool:
        """Return whether this number has no suffix, or has `suffix` apart from case, a plural or a full stop."""
        return not self.suffix or self.suffix.lower().rstrip("s.") == suffix.lower().rstrip("s.")


def is_currency(unit: str) -> bool:
    """Return whether a unit is the sign or the code of a known currency, such as "$" or "CHF"."""
    return re.fullmatch(CURRENCY, unit) is not None


def parse_number(cell: str) -> ParsedNumber | None:
    """Read a cell as a number, under both decimal marks. Return None if it is no number.

    | form | examples |
    |---|---|
    | an amount | "$1,200", "1.200,50 €", "(45)" (−45), "12%" (12), "$56.7M", "5.5 Lakh", "$950/month" |
    | a score | "4 out of 5", "4/5" (4) |
    | a range | "$40K-$70K" (the number in its middle) |

    A word such as "about" before the number is ignored.
    """
    if len(cell) > MOST_CHARACTERS:
        return None
    cell = _normalised(cell)
    if cell.endswith(")") or not cell[:1].isdigit():
        cell = HEDGE.sub("", cell)
    return _parse_amount(cell) or _parse_score(cell) or _parse_range(cell)


def is_plain_amount(cell: str) -> bool:
    """Return whether a cell is one number with at most a known unit: no score, no range and no other words."""
    if len(cell) > MOST_CHARACTERS:
        return False
    return _parse_amount(_normalised(cell), allow_suffix=False) is not None


def _normalised(cell: str) -> str:
    """Return a cell with ASCII digits and dashes, and without padding or a spreadsheet's protecting apostrophe."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(PLAIN_PUNCTUATION)
    return cell.strip().removeprefix("'")


def _parse_amount(cell: str, allow_suffix: bool = True) -> ParsedNumber | None:
    """Read one number with its sign, scale and unit, such as "-$1.5k". Return None if the cell is not that.

    With `allow_suffix`, up to three other words may follow, as in "3 bedrooms".
    """
    is_in_brackets = IN_BRACKETS.fullmatch(cell) is not None
    if is_in_brackets:
        cell = cell[:-1].replace("(", "", 1)
    match = AMOUNT.fullmatch(cell)
    if not match or (match["suffix"] and not allow_suffix):
        return None
    sign, unit_before, inner_minus, digits, exponent, scale, unit_after, last_minus, suffix = match.groups("")
    power, unit, suffix = _scale_and_unit(unit_before, scale, unit_after, suffix)
    power += int(exponent or 0)
    point = _value(digits, ".", power)
    comma = _value(digits, ",", power)
    if math.isnan(point) and math.isnan(comma):
        return None
    if is_in_brackets or "-" in (sign, inner_minus, last_minus):
        return ParsedNumber(-point, -comma, unit, suffix)
    return ParsedNumber(point, comma, unit, suffix)


def _scale_and_unit(unit_before: str, scale: str, unit_after: str, suffix: str) -> tuple[int, str, str]:
    """Decide what the letters around a number mean. Return its power of ten, its unit, and the words left over.

    The arguments are the pieces as a pattern cut them, in their order in the cell, with "" for an absent one.
    The pattern alone cannot tell a scale from a unit: "m" is million or metres, and "k" may begin "km".
    """
    word = suffix.lower().removesuffix(".")
    if unit_before and unit_after == "m":  # "$5m" is five million
        scale = "M"
        unit_after = ""
    elif suffix.startswith("/") and unit_after and not is_currency(unit_before or unit_after):  # "50 km/h"
        suffix = scale + unit_after + suffix
        scale = unit_after = ""
    elif (scale + unit_after).lower() in ("km", "kg"):  # kilometres, and not thousands of metres
        scale = ""
        unit_after = "k" + unit_after
    elif not unit_before and not unit_after and re.fullmatch(MEASURE, standard_unit(word)):  # "5 Kms."
        unit_after = word
        suffix = ""
    power = KNOWN["scales"].get(scale, 0)
    if power_of_word := KNOWN["scale_words"].get(word.removesuffix("s")):  # "5 Lakhs"
        power += power_of_word
        suffix = ""
    return power, standard_unit(unit_before or unit_after), suffix


def standard_unit(unit: str) -> str:
    """Return the one spelling that is used for a unit: "USD" gives "$", and "kms" gives "km"."""
    return KNOWN["same_unit"].get(unit, unit)


def _value(digits: str, decimal: str, power: int) -> float:
    """Return `digits` times 10 to the `power`, read with this `decimal` mark. NaN if they cannot be read with it."""
    match = DIGITS[decimal].fullmatch(digits)
    if not match:
        return math.nan
    whole, fraction = match.groups("0")
    if decimal in whole:
        return math.nan
    value = float(f"{''.join(filter(str.isdigit, whole))}.{fraction}e{power}")
    return value if math.isfinite(value) else math.nan


def _parse_score(cell: str) -> ParsedNumber | None:
    """Read "4/5" or "4 out of five" as 4, with the suffix "out of 5". Return None if the cell is no such score."""
    match = SCORE.fullmatch(cell)
    if not match:
        return None
    score = _parse_amount(match["score"])
    top = int(TOP_SCORE_WORDS.get(match["top"].lower(), match["top"]))
    if score and score.may_be_at_most(ParsedNumber(top, top)):
        return score._replace(unit="", suffix=f"out of {top}")
    return None


def _parse_range(cell: str) -> ParsedNumber | None:
    """Read a range such as "$40K-$70K" as the number in its middle. Return None if the cell is no rising range.

    The low end is first tried with what follows the high end, so that "40-60k" starts at 40k.
    """
    match = RANGE.fullmatch(cell)
    if not match:
        return None
    high = _parse_amount(match["high"])
    if not high:
        return None
    ending = re.sub(r".*\d", "", match["high"])
    for low_text in (match["low"] + ending, match["low"]):
        low = _parse_amount(low_text)
        if not low or not low.may_be_at_most(high) or not low.fits(high.suffix):
            continue
        if low.unit and high.unit and low.unit != high.unit:
            continue
        point = (low.point + high.point) / 2
        comma = (low.comma + high.comma) / 2
        return ParsedNumber(point, comma, low.unit or high.unit, high.suffix, is_range=True)
    return None


def common_suffix(numbers: Sequence[ParsedNumber]) -> str:
    """Return the words, such as "bedrooms", that at least nine in ten of a column's `numbers` end in; or else "".

    A number without any words counts against that, except among scores: beside "4/5", a bare 4 means the same.
    """
    counts = Counter(number.suffix for number in numbers if number.suffix)
    if not counts:
        return ""
    suffix, _ = counts.most_common(1)[0]
    are_scores = suffix.startswith("out of")
    agreeing = sum(number.fits(suffix) for number in numbers if number.suffix or are_scores)
    return suffix if agreeing >= LEAST_SUFFIX_SHARE * len(numbers) else ""
