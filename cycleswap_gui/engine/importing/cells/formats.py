"""A guess at each column's format: its kind, and what settles cells that could mean two things."""

import re
from collections.abc import Collection, Sequence
from itertools import islice

from msgspec.structs import replace

from cycleswap_gui import limits
from cycleswap_gui.engine.importing.cells.columns import READING_COLUMNS, ParsedColumn, parse_column
from cycleswap_gui.engine.importing.cells.dates import parse_date, parse_date_or_count
from cycleswap_gui.engine.importing.cells.numbers import (
    common_suffix,
    is_currency,
    is_plain_amount,
    parse_number,
)
from cycleswap_gui.engine.importing.cells.words import is_missing, words_of
from cycleswap_gui.engine.table import Column
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.workspace import Cells, DecimalMark, Format, Kind

SAMPLE_CELLS = 200
"""About how many cells of a column its kind is guessed from."""
FEWEST_SAMPLE_CELLS = 20
SEARCHED_CELLS = 5_000
"""If fewer of the sample are filled, the column is nearly empty. Then its first filled cells are searched."""
DATE_SAMPLE_CELLS = 40
WORD_SAMPLE_CELLS = 25
"""At most this many cells of the sample are parsed as dates, and have their words counted."""
LEAST_READABLE_SHARE = 0.7
"""A column holds numbers, or dates, if this share of its sample are."""
LEAST_PHRASE_SHARE = 0.95
"""The same, where the numbers are scores, ranges or have unknown words after them."""
MOST_CODE_SHARE = 0.05
"""With a larger share of cells such as "01234", a column of digits is a category."""
LEAST_WORDS_IF_VARIED = 1.8
LEAST_WORDS_IF_REPEATED = 6
"""The mean number of words that makes a column a text: if it has many different cells, and if it has few."""
MANY_DIFFERENT_CELLS = 1.5 * limits.CLASSES
"""A sample with more different cells than this, or than half its size, has many."""
RECENT_DAY_COUNTS = (40_000, 48_000)
"""The numbers that a spreadsheet stores for the dates from 2009 to 2031."""
SMALL_NUMBERS_BELOW = 100
"""Beside whole numbers that are all below this, 3.250 is taken for a small number too."""

CODE = re.compile(r"0\d+|\d{16,}")
"""A postcode or a long identifier, which would lose digits as a number."""
DIGITS_WITH_DASH = re.compile(r"\d+ ?- ?\d*(?!00)\d\d|\d+-\d")
"""Such as "555-1234" and "2019-2020". With neither a unit nor a round end, these are not taken for ranges."""
ENDS_IN_ZERO = re.compile(r"[.,]\d\d0\b")
"""Three digits after a mark, of which the last is 0. A program that writes decimals would usually leave that out."""
DATE_NAME = re.compile(r"(?<![a-z])date(?![a-z])|[ _](on|at)$|timestamp|日期", re.IGNORECASE)
POINT_CURRENCIES = ("$", "£", "¥", "元", "₹")
"""The signs that go with a decimal point."""


def guess_formats(
    cells: Cells,
    known: dict[str, Format],
    progress: Progress,
    *,
    usual_decimal: DecimalMark | None,
    chosen_decimal: DecimalMark | None,
    chosen_day_first: bool | None,
    repair: bool,
) -> tuple[tuple[Format, ...], list[str]]:
    """Guess each column's kind, and settle the decimal mark or order of dates where its own cells do not.

    "1.234" may be a little over one, or over a thousand. The first of these that applies decides:

    1. Other cells of the column, such as "2.5" or "1.200,50". The format then stays open.
    2. The user's choice.
    3. The file's other columns, since one program wrote them all.
    4. A sign such as $ or £, which goes with a decimal point.
    5. The kind of file.
    6. Small whole numbers: beside 4, "3.250" is 3.25.

    Steps 3 to 5 do not apply if the column's whole numbers disagree. A date with dots, "01.02.2024", has the day
    first. If nothing decides, the format stays open, and the column cannot take a role until the user chooses.

    Parameters
    ----------
    cells : the table, as text.
    known : by column name, the formats that the kind of file settles. These are not guessed.
    progress : called every few milliseconds; it raises if the user cancels.
    usual_decimal : the mark that this kind of file uses, if it has one.
    chosen_decimal, chosen_day_first : the user's choices for ambiguous columns, or None.
    repair : whether damaged text is to be repaired.

    Returns
    -------
    A format for each column, and notes on the guesses that the user should check.
    """
    formats = []
    parsed_columns = []
    for index, name in enumerate(cells.names):
        progress(READING_COLUMNS, index / len(cells.names))
        form = known.get(name) or Format(guess_kind(name, cells.columns[index]), repair=repair)
        formats.append(form)
        column_progress = part(progress, READING_COLUMNS, index, len(cells.names))
        parsed_columns.append(parse_column(cells, index, form, column_progress))
    marks_in_file = {
        parsed.decimal for parsed in parsed_columns if parsed.decimal and parsed.column.name not in known
    }

    notes = []
    for index, parsed in enumerate(parsed_columns):
        progress(READING_COLUMNS, index / len(parsed_columns))
        column = parsed.column
        if _may_be_day_counts(column):
            notes.append(
                f"“{column.name}” may contain dates from a spreadsheet. If so, choose Dates under More."
            )
        if not column.doubt or parsed.is_settled:
            continue
        if column.kind == "date":
            day_first = chosen_day_first
            if day_first is None and parsed.ambiguous_cell.count(".") > 1:
                day_first = True
            formats[index] = replace(formats[index], day_first=day_first)
        elif chosen_decimal:
            formats[index] = replace(formats[index], decimal=chosen_decimal)
        elif parsed.ambiguous_cell:
            decimal = _likely_decimal(parsed, cells.columns[index], marks_in_file, usual_decimal)
            formats[index] = replace(formats[index], decimal=decimal)
            if decimal:
                notes += _decimal_notes(parsed, decimal)
    return tuple(formats), notes


def _may_be_day_counts(column: Column) -> bool:
    """Return whether every value is a number such as 45000, which a spreadsheet stores for a recent date."""
    low, high = RECENT_DAY_COUNTS
    return column.kind == "number" and bool(((column.values > low) & (column.values < high)).all())


def _likely_decimal(
    parsed: ParsedColumn,
    cells: Sequence[str],
    marks_in_file: Collection[DecimalMark],
    usual_decimal: DecimalMark | None,
) -> DecimalMark | None:
    """Guess the decimal mark of a column whose `cells` are like "1.200", or return None if it is too uncertain.

    The guess comes from outside the column: the marks that the file's other columns show, the currency, or the
    mark that is usual in this kind of file. It is then checked against the sizes of the column's whole numbers.
    """
    cell = parsed.ambiguous_cell
    unit = parsed.column.unit
    written: DecimalMark = "," if "," in cell else "."
    # Euros are written both ways, but "€1,200" with the sign in front is English.
    is_english_price = written == "," and cell.startswith(unit)
    guess: DecimalMark | None
    if len(marks_in_file) == 1:
        (guess,) = marks_in_file
    elif unit in POINT_CURRENCIES:
        guess = "."
    elif marks_in_file or (is_currency(unit) and not is_english_price):
        guess = None
    else:
        guess = usual_decimal

    sample = [cell, *_sample(cells)]
    whole_numbers = [
        number for number in map(parse_number, sample) if number and number.point == number.comma
    ]
    largest = max((abs(number.point) for number in whole_numbers), default=0)
    if 0 < largest < SMALL_NUMBERS_BELOW and unit not in POINT_CURRENCIES:
        # Beside 4, the written mark of 3.250 is a decimal one. If the guess says otherwise, the user must choose.
        return written if guess in (None, written) else None
    if largest >= SMALL_NUMBERS_BELOW and guess == written and any(map(ENDS_IN_ZERO.search, sample)):
        return None  # beside 950, 1.200 is hardly 1.2
    return guess


def _decimal_notes(parsed: ParsedColumn, decimal: DecimalMark) -> list[str]:
    """Return a note that says how an ambiguous cell was read, once the `decimal` mark has been guessed.

    There is none where the guess is the expected one: a point as the decimal mark, or a comma in "$1,200".
    """
    cell = parsed.ambiguous_cell
    number = parse_number(cell)
    involves_a_comma = decimal == "," or "," in cell
    if not number or not involves_a_comma or parsed.column.unit in POINT_CURRENCIES:
        return []
    value = number.comma if decimal == "," else number.point
    return [
        f"In “{parsed.column.name}”, “{cell}” was read as {value:.12g}. "
        "If that is wrong, choose the other decimal mark."
    ]


def _sample(cells: Sequence[str]) -> list[str]:
    """Return about 200 filled cells from all over a column, or its first filled ones if it is nearly empty."""
    step = len(cells) // SAMPLE_CELLS | 1  # made odd, so that rows that alternate are both seen
    sample = [cell.strip() for cell in cells[::step] if not is_missing(cell)]
    if len(sample) < FEWEST_SAMPLE_CELLS < len(cells):
        sample = [
            cell.strip() for cell in islice(filter(None, cells), SEARCHED_CELLS) if not is_missing(cell)
        ]
    return sample[: 2 * SAMPLE_CELLS]


def _thinned(cells: list[str], most: int) -> list[str]:
    """Return at most `most` evenly spaced cells."""
    return cells[:: len(cells) // most + 1]


def guess_kind(name: str, cells: Sequence[str]) -> Kind:
    """Guess whether a column holds numbers, dates, categories or texts, from about 200 cells spread over it.

    It holds numbers or dates if 70% of those cells are, so that a few typing mistakes do not change its kind.
    Otherwise the number of words in a cell, and how often cells repeat, tell texts from categories.

    Parameters
    ----------
    name : the column's name. Under one such as "date" or "sold on", years, a spreadsheet's counts of days and
        Unix times are dates too.
    cells : all of the column's cells.
    """
    sample = _sample(cells)
    if not sample:
        return "category"
    date_sample = _thinned(sample, DATE_SAMPLE_CELLS)
    read_date = parse_date_or_count if DATE_NAME.search(name) else parse_date
    if all(map(read_date, date_sample)):
        return "date"
    if _are_numbers(sample):
        codes = sum(1 for cell in sample if CODE.fullmatch(cell))
        return "category" if codes / len(sample) > MOST_CODE_SHARE else "number"
    dates = sum(1 for cell in date_sample if parse_date(cell))
    if dates >= LEAST_READABLE_SHARE * len(date_sample):
        return "date"
    return "text" if _are_texts(sample) else "category"


def _are_numbers(sample: list[str]) -> bool:
    """Return whether a `sample` of a column's filled cells are numbers.

    70% of plain amounts are enough. With scores, ranges or unknown words it takes 95%, or else bands such as
    "under 18" and "18-24 years" would be read as numbers, and lose their first and last band.
    """
    amounts = sum(cell.isdecimal() or is_plain_amount(cell) for cell in sample)
    if amounts >= LEAST_READABLE_SHARE * len(sample):
        return True
    parsed = [parse_number(cell) for cell in sample if not DIGITS_WITH_DASH.fullmatch(cell)]
    numbers = [number for number in parsed if number]
    suffix = common_suffix(numbers)
    return sum(number.fits(suffix) for number in numbers) >= LEAST_PHRASE_SHARE * len(sample)


def _are_texts(sample: list[str]) -> bool:
    """Return whether a `sample` of a column's filled cells are free text, and not the names of categories.

    Cells that mostly differ need about two words each. Cells that repeat need as many as a sentence has.
    """
    distinct = list(dict.fromkeys(sample))
    word_counts = [len(words_of(cell)) for cell in _thinned(distinct, WORD_SAMPLE_CELLS)]
    mean_words = sum(word_counts) / len(word_counts)
    is_varied = len(distinct) > min(len(sample) / 2, MANY_DIFFERENT_CELLS)
    return mean_words >= (LEAST_WORDS_IF_VARIED if is_varied else LEAST_WORDS_IF_REPEATED)
