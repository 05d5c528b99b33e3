"""Numbers and lists in plain words."""

import math
import re
from collections.abc import Sequence
from typing import Self

CURRENCY_SIGNS = "$€£¥￥₹₩"
JOINER = "\u2060"
"""Unicode's word joiner. It is invisible, and a line never ends at it."""
TIED_SIGN = "\u00a0±\u00a0"
"""“±” between two spaces at which a line never ends."""
_HUGE = 1e15
_TINY = 1e-9
"""Numbers beyond these two are written with an exponent."""
_BREAKS = re.compile(rf"(?<=[−+±])(?=[{CURRENCY_SIGNS}])")


class Cell(str):
    """A text that shows a number, with that number as it is shown: 19 for "19%". `unit` is whatever else the text has."""

    value: float
    unit: str

    def __new__(cls, text: str, value: float, unit: str = "") -> Self:
        """Make the cell. As a string, it is `text`."""
        cell = super().__new__(cls, text)
        cell.value = value
        cell.unit = unit
        return cell

    def followed_by(self, words: str) -> "Cell":
        """The same number, with more text after it."""
        return Cell(self + words, self.value, self.unit + words)


def _usual_decimals(size: float) -> int:
    """How many decimals show about three digits of a number that is not negative."""
    if size >= 1000:
        return 0
    if size >= 10:
        return 1
    if size >= 1:
        return 2
    if 0 < size < 0.01:
        return 1 - math.floor(math.log10(size))  # two significant digits
    return 3


def number(value: float, decimals: int | None = None, signed: bool = False) -> Cell:
    """A number as it is shown, with about three digits unless `decimals` is given.

    It has a true minus sign, and is never "−0". With `signed`, a positive number has "+". A missing one is "–".
    """
    size = abs(float(value))
    if not math.isfinite(size):
        return Cell("–", math.nan)
    if size >= _HUGE or (decimals is None and 0 < size < _TINY):
        digits = f"{size:.2e}"
        shown = size
    else:
        if decimals is None:
            decimals = _usual_decimals(size)
        digits = f"{size:,.{decimals}f}"
        shown = round(size, decimals)
    if shown and value < 0:
        return Cell("−" + digits, -shown)
    if shown and signed:
        return Cell("+" + digits, shown)
    return Cell(digits, shown)


def whole(count: float) -> Cell:
    """A number with no decimals: "1,250"."""
    return number(count, 0)


def amount(value: float, unit: str, decimals: int | None = None, signed: bool = False) -> Cell:
    """A number with its unit, rounded for a sentence: "$41", "−$4.38", "0.80 stars"."""
    if decimals is None and (abs(value) >= 0.1 or value == 0):
        decimals = 0 if abs(value) >= 10 or value % 1 == 0 else 2
    digits = number(value, decimals, signed)
    if unit and unit[-1] in CURRENCY_SIGNS:
        text = unit + number(abs(value), decimals)
        if digits.value < 0:
            text = "−" + text
        elif signed and digits.value > 0:
            text = "+" + text
    elif unit == "%":
        text = f"{digits}%"
    else:
        text = f"{digits} {unit}".strip()
    return Cell(text, digits.value, unit)


def change(before: float, after: float, unit: str) -> tuple[str, str]:
    """Two amounts, with enough digits to tell them apart."""
    for decimals in (None, 1, 2, 3):
        pair = amount(before, unit, decimals), amount(after, unit, decimals)
        if pair[0] != pair[1]:
            return pair
    return amount(before, unit), amount(after, unit)


def percent(share: float, decimals: int = 0) -> Cell:
    """A share from 0 to 1 as a percentage. Rounding never turns a few into none, or nearly all into all."""
    if not decimals and (0 < share < 0.005 or 0.995 <= share < 1):
        return Cell("under 1%" if share < 0.5 else "over 99%", 100 * share, "%")
    return amount(100 * share, "%", decimals) if math.isfinite(share) else number(share)


def span(first: Cell, second: Cell, between: str = " to ") -> Cell:
    """Two numbers in one cell, whose value is the first."""
    return Cell(f"{first}{between}{second}", first.value, between) if math.isfinite(first.value) else first


def with_unit(title: str, unit: str) -> str:
    """A title with its unit in brackets, if it has one: "Price ($)"."""
    return f"{title} ({unit})" if unit else title


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun: "1 row", "1,250 rows". Give `plural` if it is not the noun with an "s"."""
    if count == 1:
        return f"{count:,} {noun}"
    return f"{count:,} {plural or noun + 's'}"


def joined(items: Sequence[str], most: int = 5) -> str:
    """A list for a sentence, of at most `most` entries: "a, b and c", or "a, b and 7 more"."""
    shown = list(items)
    if len(shown) > most:
        shown = [*shown[: most - 1], f"{len(shown) - most + 1} more"]
    all_but_last = ", ".join(shown[:-1])
    return " and ".join(part for part in (all_but_last, *shown[-1:]) if part)


def clipped(text: str, most: int = 40) -> str:
    """A text on one line, cut to `most` characters. If it was cut, the last of them is "…"."""
    start = text[: most * 4]  # so that a very long text is not split into words
    line = " ".join(start.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def quoted(text: str) -> str:
    """A name or a short text in quotation marks, cut if it is long."""
    return f"“{clipped(text)}”"


def unbroken(text: str) -> str:
    """The text, changed so that a line cannot end between the two signs of "−$4", or beside "±"."""
    return _BREAKS.sub(JOINER, text).replace(" ± ", TIED_SIGN)


def capital(text: str) -> str:
    """The text with a capital first letter. Unlike `str.capitalize`, it leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def letters(name: str) -> str:
    """A column's name without what people type differently: letter case, spacing and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))
