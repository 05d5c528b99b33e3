"""Numbers and lists in plain words. Imports nothing heavy."""

import math
from collections.abc import Sequence

CURRENCY_SIGNS = "$€£¥￥₹₩"


def number(value: float, decimals: int | None = None, signed: bool = False) -> str:
    """About three digits unless told otherwise, with a true minus sign and no "−0"."""
    if not math.isfinite(value):
        return "–"
    size = abs(value)
    if decimals is None:
        if 0 < size < 1e-6:
            return ("−" if value < 0 else "+" if signed else "") + f"{size:.2e}"
        if size >= 0.01 or size == 0:
            decimals = 0 if size >= 1000 else 1 if size >= 10 else 2 if size >= 1 else 3
        else:
            decimals = 1 - math.floor(math.log10(size))
    digits = f"{size:,.{decimals}f}" if size < 1e15 else f"{size:.2e}"
    if not digits.strip("0.,"):
        return digits
    return ("−" if value < 0 else "+" if signed else "") + digits


def amount(value: float, unit: str, decimals: int | None = None, signed: bool = False) -> str:
    """A number with its unit, rounded for a sentence: "$41", "−$4.38", "0.80 stars"."""
    if decimals is None and abs(value) >= 0.1:
        decimals = 0 if abs(value) >= 10 or value % 1 == 0 else 2
    digits = number(value, decimals, signed)
    if unit and unit[-1] in CURRENCY_SIGNS:
        bare = digits.lstrip("+−")
        return digits[: len(digits) - len(bare)] + unit + bare
    return digits + unit if unit == "%" else f"{digits} {unit}".strip()


def change(before: float, after: float, unit: str) -> tuple[str, str]:
    """Two amounts, with enough digits to tell them apart."""
    for decimals in (None, 1, 2, 3):
        pair = amount(before, unit, decimals), amount(after, unit, decimals)
        if pair[0] != pair[1]:
            return pair
    return amount(before, unit), amount(after, unit)


def percent(share: float, decimals: int = 0) -> str:
    if 0 < share < 0.005 and not decimals:
        return "under 1%"
    return number(100 * share, decimals) + "%" if math.isfinite(share) else "–"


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


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
