"""A guess at each column's format: its kind, and what settles cells that could mean two things."""

import re
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.cells.columns import DOING, parse_column
from cycleswap_gui.engine.importing.cells.dates import parse_date, parse_date_or_count
from cycleswap_gui.engine.importing.cells.numbers import common_suffix, is_currency, parse_number
from cycleswap_gui.engine.importing.cells.words import is_missing, words_of
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Cells, DecimalMark, Format, Kind

SAMPLE = 200
CODE = re.compile(r"0\d+|\d{16,}")
BARE_RANGE = re.compile(r"\d+ ?- ?\d*(?!00)\d\d|\d+-\d")
DATE_NAME = re.compile(r"(?<![a-z])date(?![a-z])|[ _](on|at)$|timestamp|日期", re.IGNORECASE)
POINT_CURRENCIES = ("$", "£", "¥", "元", "₹")


def guess_formats(
    cells: Cells,
    usual: DecimalMark | None,
    chosen: Format,
    settled: dict[str, Format],
    notes: list[str],
    progress: Progress,
) -> tuple[Format, ...]:
    """`usual` is the mark of this kind of file. `chosen` holds the user's mark and order, if any, and `repair`.

    The columns in `settled` need no guess.
    """
    formats, parsed = [], []
    for index, name in enumerate(cells.names):
        progress(DOING, index / len(cells.names))
        formats.append(settled.get(name) or Format(kind_of(name, cells.columns[index]), repair=chosen.repair))
        parsed.append(parse_column(cells, index, formats[-1], part(progress, DOING, index, len(cells.names))))
    # One program wrote the whole file, so its other columns speak for a column that is unclear.
    commas = {
        each.second for each in parsed if each.column.kind == "number" and each.column.name not in settled
    } - {None}
    shown: DecimalMark | None = "," if commas == {True} else "." if commas == {False} else None
    for index, each in enumerate(parsed):
        progress(DOING, index / len(parsed))
        if each.column.kind == "number" and (abs(each.column.values - 44_000) < 4_000).all():  # 2009 to 2031
            notes.append(
                f"“{each.column.name}” may contain dates from a spreadsheet. If so, choose Dates under More."
            )
        if not each.column.doubt or each.second is not None:
            continue
        if each.column.kind == "date":
            dotted = each.unclear.count(".") > 1 or None  # who writes 01.02.2024 puts the day first
            formats[index] = replace(
                formats[index], day_first=dotted if chosen.day_first is None else chosen.day_first
            )
        elif chosen.decimal or not (number := parse_number(each.unclear)):
            formats[index] = replace(formats[index], decimal=chosen.decimal)
        else:
            sample = [each.unclear, *_sample(cells.columns[index])]
            mark = _likely_mark(sample, each.column.unit, shown, None if commas else usual)
            formats[index] = replace(formats[index], decimal=mark)
            if mark and "," in mark + each.unclear and each.column.unit not in POINT_CURRENCIES:
                notes.append(
                    f"In “{each.column.name}”, “{each.unclear}” was read as {number[mark == ',']:.12g}. "
                    "If that is wrong, choose the other decimal mark."
                )
    return tuple(formats)


def _likely_mark(
    sample: list[str], unit: str, shown: DecimalMark | None, usual: DecimalMark | None
) -> DecimalMark | None:
    """For a sample that starts like "1.200": the mark of its currency or file, unless whole numbers disagree."""
    written: DecimalMark = "," if "," in sample[0] else "."
    # Euros are written both ways, but "€1,200" with the sign in front is English.
    either_way = is_currency(unit) and not (written == "," and sample[0].startswith(unit))
    mark = "." if unit in POINT_CURRENCIES and not shown else shown or (None if either_way else usual)
    wholes = [abs(n.point) for n in map(parse_number, sample) if n and n.point == n.comma]
    if 0 < max(wholes, default=0) < 100 and unit not in POINT_CURRENCIES:  # 4 beside 3.250
        return written if mark in (None, written) else None
    padded = any(re.search(r"[.,]\d\d0\b", cell) for cell in sample)
    return None if mark == written and padded and max(wholes, default=0) >= 100 else mark  # 950 beside 1.200


def _sample(cells: Sequence[str]) -> list[str]:
    """Cells from all over a column, or its first ones if it is nearly empty."""
    sample = [cell.strip() for cell in cells[:: len(cells) // SAMPLE | 1] if not is_missing(cell)]
    if len(sample) < SAMPLE / 10 < len(cells):
        sample = [cell.strip() for cell in islice(filter(None, cells), 25 * SAMPLE) if not is_missing(cell)]
    return sample[: 2 * SAMPLE]


def kind_of(name: str, cells: Sequence[str]) -> Kind:
    if not (sample := _sample(cells)):
        return "category"
    some = sample[:: len(sample) // 40 + 1]
    if all(map(parse_date_or_count if DATE_NAME.search(name) else parse_date, some)):
        return "date"
    if _are_numbers(sample):
        # Postcodes and long identifiers would lose digits as numbers.
        return "category" if 20 * sum(map(bool, map(CODE.fullmatch, sample))) > len(sample) else "number"
    if sum(map(bool, map(parse_date, some))) >= 0.7 * len(some):
        return "date"
    distinct = list(dict.fromkeys(sample))
    some = distinct[:: len(distinct) // 25 + 1]
    words = sum(len(words_of(cell)) for cell in some) / len(some)
    varied = len(distinct) > min(len(sample) / 2, 1.5 * limits.CLASSES)
    return "text" if words >= (1.8 if varied else 6) else "category"


def _are_numbers(sample: list[str]) -> bool:
    """Phrases must be the rule, or bands such as "under 18" and "18-24 years" would lose their ends."""
    if sum(cell.isdecimal() or bool(parse_number(cell, False)) for cell in sample) >= 0.7 * len(sample):
        return True
    # "555-1234" and "2019-2020" have neither a unit nor a round end.
    numbers = [number for cell in sample if not BARE_RANGE.fullmatch(cell) and (number := parse_number(cell))]
    suffix = common_suffix(numbers)
    return sum(number.fits(suffix) for number in numbers) >= 0.95 * len(sample)
