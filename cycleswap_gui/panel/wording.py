"""Numbers and lists in plain words."""

import math
import re
from collections.abc import Sequence
from typing import Self

CURRENCY_SIGNS = "$€£¥￥₹₩"
JOINER, TIED_SIGN = "\u2060", "\u00a0±\u00a0"
_BREAKS = re.compile(rf"(?<=[−+±])(?=[{CURRENCY_SIGNS}])")


class Cell(str):
    """A text that shows a number, with that number as it is shown: 19 for "19%". `unit` is whatever else the text has."""

    value: float
    unit: str

    def __new__(cls, text: str, value: float, unit: str = "") -> Self:
        cell = super().__new__(cls, text)
        cell.value, cell.unit = value, unit
        return cell

    def followed_by(self, words: str) -> "Cell":
        """The same number, with more text after it."""
        return Cell(self + words, self.value, self.unit + words)


def number(value: float, decimals: int | None = None, signed: bool = False) -> Cell:
    """About three digits unless told otherwise, with a true minus sign and no "−0"."""
    size = abs(float(value))
    if not math.isfinite(size):
        return Cell("–", math.nan)
    if size >= 1e15 or (decimals is None and 0 < size < 1e-9):
        digits, shown = f"{size:.2e}", size
    else:
        if decimals is None and 0 < size < 0.01:
            decimals = 1 - math.floor(math.log10(size))
        elif decimals is None:
            decimals = 0 if size >= 1000 else 1 if size >= 10 else 2 if size >= 1 else 3
        digits, shown = f"{size:,.{decimals}f}", round(size, decimals)
    if shown and value < 0:
        return Cell("−" + digits, -shown)
    return Cell("+" + digits if shown and signed else digits, shown)


def whole(count: float) -> Cell:
    return number(count, 0)


def amount(value: float, unit: str, decimals: int | None = None, signed: bool = False) -> Cell:
    """A number with its unit, rounded for a sentence: "$41", "−$4.38", "0.80 stars"."""
    if decimals is None and (abs(value) >= 0.1 or value == 0):
        decimals = 0 if abs(value) >= 10 or value % 1 == 0 else 2
    digits = number(value, decimals, signed)
    if unit and unit[-1] in CURRENCY_SIGNS:
        sign = "−" if digits.value < 0 else "+" * (signed and digits.value > 0)
        return Cell(sign + unit + number(abs(value), decimals), digits.value, unit)
    return Cell(digits + unit if unit == "%" else f"{digits} {unit}".strip(), digits.value, unit)


def change(before: float, after: float, unit: str) -> tuple[str, str]:
    """Two amounts, with enough digits to tell them apart."""
    for decimals in (None, 1, 2, 3):
        pair = amount(before, unit, decimals), amount(after, unit, decimals)
        if pair[0] != pair[1]:
            return pair
    return amount(before, unit), amount(after, unit)


def percent(share: float, decimals: int = 0) -> Cell:
    """Rounding never turns a few into none, or nearly all into all."""
    if not decimals and (0 < share < 0.005 or 0.995 <= share < 1):
        return Cell("under 1%" if share < 0.5 else "over 99%", 100 * share, "%")
    return amount(100 * share, "%", decimals) if math.isfinite(share) else number(share)


def span(first: Cell, second: Cell, between: str = " to ") -> Cell:
    """Two numbers in one cell, whose value is the first."""
    return Cell(f"{first}{between}{second}", first.value, between) if math.isfinite(first.value) else first


def with_unit(title: str, unit: str) -> str:
    return f"{title} ({unit})" if unit else title


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined(items: Sequence[str], most: int = 5) -> str:
    shown = [*items[: most - 1], f"{len(items) - most + 1} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def clipped(text: str, most: int = 40) -> str:
    text = " ".join(text[: most * 4].split())
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(text: str) -> str:
    return f"“{clipped(text)}”"


def unbroken(text: str) -> str:
    """For text that wraps: a line could otherwise end between the two signs of "−$4", or beside "±"."""
    return _BREAKS.sub(JOINER, text).replace(" ± ", TIED_SIGN)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def letters(name: str) -> str:
    """A column's name without what people type differently: letter case, spacing and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))
