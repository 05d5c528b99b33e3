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
"""A name whose digit is no number."""
_NUMBER = re.compile(
    rf"(?:^[-+] |[-+])?(?:[{CURRENCY_SIGNS}] ?)?[-+]?"
    r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)|[.,]?\d+)(?:[.,]\d+)*(?:[eE][-+]?\d+)?(?: ?%)?"
)


def tidy(typed: str) -> str:
    """With one form of each digit, sign and space, whichever keyboard wrote them."""
    return " ".join(unicodedata.normalize("NFKC", typed).translate(_OTHER_FORMS).split())


def _without_names(typed: str) -> str:
    return _METRIC_NAME.sub(" ", tidy(typed))


def count(typed: str) -> int:
    """How many numbers the text has."""
    return len(_NUMBER.findall(_without_names(typed[:LONGEST])))


def readings(typed: str, percent: bool = False) -> list[float]:
    """What a text with just one number can mean, the likeliest first: 1,250 has two readings, and 88% is also 0.88.

    With `percent` a percentage is asked for, so 0.19 can be 19.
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
    values = [each for each in (found.point, found.comma) if math.isfinite(each)]
    return list(dict.fromkeys([*values, *(scale * each for each in values)]))
