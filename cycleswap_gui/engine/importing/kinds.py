"""Whether a column holds numbers, dates, categories or text."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.dates import parse_date, parse_date_or_count
from cycleswap_gui.engine.importing.numbers import is_missing, parse_number
from cycleswap_gui.engine.importing.words import words_of
from cycleswap_gui.workspace import Kind

SAMPLE = 200
CODE = re.compile(r"0\d+|\d{16,}")
DATE_NAME = re.compile(r"(?<![a-z])date(?![a-z])|[ _](on|at)$|timestamp|日期", re.IGNORECASE)


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date."""
    return cell.isdecimal() or bool(parse_number(cell) or parse_date(cell))


def guess_kind(name: str, cells: Sequence[str]) -> Kind:
    sample = [cell.strip() for cell in cells[:: len(cells) // SAMPLE | 1] if not is_missing(cell)]
    if len(sample) < SAMPLE / 10 < len(cells):
        sample = [cell.strip() for cell in islice(filter(None, cells), 25 * SAMPLE) if not is_missing(cell)]
        sample = sample[:SAMPLE]
    if not sample:
        return "category"
    distinct = set(sample)

    def mostly(test: Callable[[str], object], share: float) -> bool:
        failures = 0
        for cell in distinct:
            if not test(cell) and (failures := failures + sample.count(cell)) > (1 - share) * len(sample):
                return False
        return True

    if mostly(parse_date_or_count if DATE_NAME.search(name) else parse_date, 0.99):
        return "date"
    if mostly(parse_number, 0.7):
        # Postcodes and long identifiers would lose digits as numbers.
        return "number" if mostly(lambda cell: not CODE.fullmatch(cell), 0.95) else "category"
    if mostly(parse_date, 0.7):
        return "date"
    some = list(dict.fromkeys(sample))[:: len(distinct) // 25 + 1]
    words = sum(len(words_of(cell)) for cell in some) / len(some)
    varied = len(distinct) > min(len(sample) / 2, 1.5 * limits.CLASSES)
    return "text" if words >= (1.8 if varied else 6) else "category"
