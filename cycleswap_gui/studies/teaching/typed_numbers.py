"""Finds the number in a typed answer, such as "RMSE = $1,250" or "RMSE是0.891"."""

import math
import re
import unicodedata

from cycleswap_gui.engine.importing.cells.numbers import parse_number
from cycleswap_gui.panel.wording import CURRENCY_SIGNS, JOINER

LONGEST = 500
"""Characters that are read. A longer answer is left to the lecturer."""
_OTHER_FORMS = str.maketrans({"−": "-", "–": "-", "。": ".", JOINER: None})
_METRIC_NAME = re.compile(r"(?i)(?<![a-z])(?:r\^?2|f1)(?!\d)")
"""The names R2 and F1, whose digits are not numbers."""
_NUMBER = re.compile(
    r"(?:^[-+] |[-+])?"  # a sign, which a space may follow only at the start of the answer
    rf"(?:[{CURRENCY_SIGNS}] ?)?[-+]?"  # a currency, perhaps with the sign after it
    r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)|[.,]?\d+)"  # digits, perhaps in groups, as in 1 250 or 1'250
    r"(?:[.,]\d+)*"  # more digits after each point or comma
    r"(?:[eE][-+]?\d+)?(?: ?%)?"  # an exponent, and a percent sign
)


def tidy(typed: str) -> str:
    """Return the text with one form of each digit, sign and space, whichever keyboard wrote them."""
    return " ".join(unicodedata.normalize("NFKC", typed).translate(_OTHER_FORMS).split())


def _without_names(typed: str) -> str:
    """Return the tidy text without the metrics' names that have a digit."""
    return _METRIC_NAME.sub(" ", tidy(typed))


def count(typed: str) -> int:
    """Return how many numbers the text has."""
    return len(_NUMBER.findall(_without_names(typed[:LONGEST])))


def readings(typed: str, percent: bool = False) -> list[float]:
    """Return the values that a text with just one number can mean, the likeliest first. Any other text has none.

    A comma can be a decimal mark, so 1,250 is 1250 or 1.25. And 88% is 88 or 0.88. With `percent`, a percentage is
    asked for, so 0.19 is 0.19 or 19.
    """
    if len(typed) > LONGEST or count(typed) != 1:
        return []
    text = _without_names(typed)
    number = _NUMBER.search(text)
    assert number
    # What follows the digits can be a scale, as in "1.2k".
    found = parse_number(text[number.start() :]) or parse_number(number[0])
    if found is None:
        return []
    if found.unit == "%":
        scale = 0.01
    elif percent:
        scale = 100
    else:
        scale = 1
    values = [value for value in (found.point, found.comma) if math.isfinite(value)]
    return list(dict.fromkeys([*values, *(scale * value for value in values)]))
