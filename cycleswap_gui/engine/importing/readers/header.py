"""Where a table starts among a file's first rows, and what its columns are called.

A *value* is a cell that holds a number or a date, and a *word* is any other cell that is not missing. The main
sign of a header is a row with words in the columns where the later rows have values.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest
from statistics import median_low
from typing import NamedTuple

from cycleswap_gui.engine.importing.cells.dates import parse_date
from cycleswap_gui.engine.importing.cells.numbers import CURRENCY, MEASURE, parse_number
from cycleswap_gui.engine.importing.cells.words import is_missing, tidy, words_of
from cycleswap_gui.progress import Progress

Row = list[str]

HEAD_ROWS = 60
"""How many of a file's first rows are used to find its header."""
TYPICAL_ROWS = 20
"""At most this many of those rows, the last ones, show which columns hold values."""
MOST_WORDS_IN_NAME = 12
MOST_WORDS_BEFORE_FULL_STOP = 3
"""A cell with more words is a sentence, and not a column's name. The second applies if it ends as a sentence does."""
MOST_WORDS_IN_SHORT_NAME = 4
"""For a row name, and for the name of a table's only column unless its texts are much longer."""
LEAST_SECOND_NAMES = 4
LEAST_SECOND_NAMES_UNDER_CODES = 2
"""How many different words above values make the second row a part of the header: in general, and below "Q1"."""

UNIT = re.compile(rf"{CURRENCY}|{MEASURE}|[(\[]\D{{1,20}}[)\]]")
YEAR = re.compile(r"(19|20)\d\d")
QUALTRICS_ROW = re.compile(r"""\{["']ImportId""")
"""How the last row of a Qualtrics header starts."""
SURVEYMONKEY_OPEN_ANSWER = "Open-Ended Response"
SURVEYMONKEY_PARTS = ("Response", SURVEYMONKEY_OPEN_ANSWER)
"""What SurveyMonkey writes in the header's second row, below a question that has no parts."""


class TableStart(NamedTuple):
    """The index of a table's first row among a file's rows, and whether that row is a header."""

    row: int
    has_header: bool


def count_filled(row: Sequence[str]) -> int:
    """Return how many of a row's cells hold more than white space."""
    return sum(1 for cell in row if cell.strip())


def usual_width(rows: Sequence[Row]) -> int:
    """Return the commonest number of cells in a row. Title rows are narrow, so the wider wins a tie."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def is_value(cell: str) -> bool:
    """Return whether a cell is a number or a date. "2024 sales" is neither, since "sales" is no known unit."""
    number = parse_number(cell)
    if number and (not number.suffix or number.is_score):
        return True
    return parse_date(cell) is not None


def is_word(cell: str) -> bool:
    """Return whether a cell holds something other than a number, a date or a sign for "missing"."""
    return not is_missing(cell) and not is_value(cell)


def find_value_columns(rows: Sequence[Row], progress: Progress) -> list[int]:
    """Return the indices of the columns in which most cells are numbers or dates.

    Parameters
    ----------
    rows : a file's first rows that are not empty. Only their later half is read, which is below any header.
    progress : called for each column; it raises if the user cancels.
    """
    width = usual_width(rows)
    first_typical = max(len(rows) // 2, len(rows) - TYPICAL_ROWS)
    typical_rows = [row for row in rows[first_typical:] if len(row) == width]
    value_columns = []
    for index, column in enumerate(zip(*typical_rows, strict=True)):
        progress("Finding the header", 0.0)
        cells = [cell for cell in column if not is_missing(cell)]
        if sum(map(is_value, cells)) > len(cells) / 2:
            value_columns.append(index)
    return value_columns


def find_start(rows: Sequence[Row], value_columns: Sequence[int]) -> TableStart:
    """Find a table's first row, below any titles, and decide whether it is a header.

    Titles fill few cells, so only rows with over half the usual number of filled cells count. Among those above
    the data, the header is the fullest one that has words where the data has numbers or dates. If there is no
    such row, the table starts at the first row that counts, and that row's own look decides.

    Parameters
    ----------
    rows : a file's first rows that are not empty.
    value_columns : the indices of the columns that hold numbers or dates.
    """
    usually_filled = median_low(map(count_filled, rows[len(rows) // 2 :]))
    wide_rows = [
        index
        for index, row in enumerate(rows)
        if count_filled(row) > usually_filled / 2 or has_row_names(rows[index:])
    ]
    candidates = _header_candidates(rows, wide_rows, value_columns, usually_filled)
    if not candidates:
        first = wide_rows[0]
        return TableStart(first, _starts_with_header(rows[first:], value_columns))
    best = max(candidates, key=lambda index: count_filled(rows[index]) + sum(map(is_word, rows[index])))
    if best > 0 and _are_questions_above_parts(rows[best - 1], rows[best]):
        return TableStart(best - 1, has_header=True)
    return TableStart(best, has_header=True)


def _header_candidates(
    rows: Sequence[Row], wide_rows: Sequence[int], value_columns: Sequence[int], usually_filled: int
) -> list[int]:
    """Return those of the indices `wide_rows` whose rows have names in the columns of numbers or dates.

    The search ends at the first row of data: one that has a value there, and at least `usually_filled` cells.
    """
    candidates: list[int] = []
    for index in wide_rows:
        row = rows[index]
        if has_row_names(rows[index:]):
            row = ["", *row]
        cells = [row[column].strip() for column in value_columns if column < len(row)]
        if _are_names_of_value_columns(cells, rows[index + 1 :]):
            candidates.append(index)
        elif any(map(is_value, cells)) and count_filled(row) >= usually_filled:
            is_labelled_fact = count_filled(row) == 2 and row[0].rstrip().endswith(":")  # "Rows:", "600"
            if candidates or not is_labelled_fact:
                break
    return candidates


def _are_names_of_value_columns(cells: Sequence[str], rows_below: Sequence[Row]) -> bool:
    """Return whether `cells`, from one row of the columns that hold numbers or dates, are those columns' names.

    They are if at least half are words. Years can be names too: beside a word, or if there are several, in
    rising order, that do not occur again in `rows_below`.
    """
    word_count = sum(map(is_word, cells))
    values = [cell for cell in cells if is_value(cell)]
    are_years = all(map(YEAR.fullmatch, values))
    if word_count:
        return word_count >= len(values) or are_years
    if not are_years or len(values) < 2 or values != sorted(values):
        return False
    return set(values).isdisjoint(chain.from_iterable(rows_below))


def _starts_with_header(rows: Sequence[Row], value_columns: Sequence[int]) -> bool:
    """Return whether the first of `rows` is a header, although it has no words above numbers or dates."""
    first = rows[0]
    # pandas and R save a table with its rows numbered, in a first column that has no name.
    only_numbers_its_rows = list(value_columns) == [0] and (not first[0].strip() or has_row_names(rows))
    if not value_columns or only_numbers_its_rows:
        return _looks_like_names(first, rows[1:])
    # pandas calls the columns 0, 1, 2 and so on if they have no names.
    return len(first) > 1 and first == [str(number) for number in range(len(first))]


def _looks_like_names(first: Row, rows_below: Sequence[Row]) -> bool:
    """Return whether the `first` row of a table without numbers is a header.

    It is, unless one of its cells occurs again in its own column, or reads like a sentence.
    """
    for index, cell in enumerate(first):
        if not cell.strip():
            continue
        cells_below = [row[index] for row in rows_below if index < len(row) and row != first]
        if cell in cells_below or _is_sentence(cell, cells_below, is_only_column=len(first) == 1):
            return False
    return True


def _is_sentence(cell: str, cells_below: Sequence[str], is_only_column: bool) -> bool:
    """Return whether a column's top cell has too many words to be its name. A survey's question may be a name."""
    if "?" in cell:
        return False
    word_count = len(words_of(cell))
    ends_as_sentence = cell.rstrip().endswith((".", "!", "。", "！"))
    if word_count > (MOST_WORDS_BEFORE_FULL_STOP if ends_as_sentence else MOST_WORDS_IN_NAME):
        return True
    if not is_only_column or word_count <= MOST_WORDS_IN_SHORT_NAME:
        return False
    # Alone on its line, a header is much shorter than the texts below it.
    usual_word_count = median_low([len(words_of(text)) for text in cells_below] or [0])
    return word_count > usual_word_count / 2


def has_row_names(rows: Sequence[Row]) -> bool:
    """Return whether the first column holds row names, as R writes them: with no name above them.

    `rows` starts with the header. Every later row must have one cell more than the header, and their first cells
    must be short and all different. If all their last cells are empty, the lines only end with a separator.
    """
    header, *below = rows
    if len(header) < 2 or len(below) < 2 or header[0].lower() == "id":
        return False
    if any(len(row) != len(header) + 1 for row in below):
        return False
    names = {row[0] for row in below if len(row[0].split()) <= MOST_WORDS_IN_SHORT_NAME}
    return len(names) == len(below) and any(row[-1] for row in below)


def _are_questions_above_parts(upper: Row, lower: Row) -> bool:
    """Return whether two rows form one header: both hold only words, and `upper` names a column that `lower` does not."""
    if len(upper) != len(lower) or count_filled(upper) < 2 or count_filled(lower) < 2:
        return False
    if any(map(is_value, upper + lower)):
        return False
    return any(above.strip() and not below.strip() for above, below in zip(upper[1:], lower[1:], strict=True))


def header_height(rows: Sequence[Row], value_columns: Sequence[int]) -> int:
    """Return how many rows a table's header takes: 1, 2 or 3.

    Qualtrics writes two or three, SurveyMonkey two, and some tables add a row of units or of longer names.

    Parameters
    ----------
    rows : the table's first rows, starting with the top row of its header.
    value_columns : the indices of the columns that hold numbers or dates.
    """
    for height, row in enumerate(rows[1:3], 2):
        if QUALTRICS_ROW.match(row[0]):
            return height
    if len(rows) < 3:
        return 1
    top, second, *below = rows
    filled_columns = {index for index, cell in enumerate(second) if not is_missing(cell)}
    if filled_columns and filled_columns.issubset(value_columns) and _are_units(second):
        return 2
    if SURVEYMONKEY_OPEN_ANSWER in second or _is_second_row_of_names(top, second, below, value_columns):
        return 2
    return 1


def _is_second_row_of_names(
    top: Row, second: Row, below: Sequence[Row], value_columns: Sequence[int]
) -> bool:
    """Return whether the `second` row of a table goes on naming the columns, and is not yet data.

    A row of data has a number or a date, or a cell that occurs again `below` it. A row of names has words in the
    `value_columns`. A few words among numbers prove little, so it takes several, unless the `top` row leaves a
    column unnamed or holds codes such as "Q1".
    """
    if len(second) != len(top) or any(map(is_value, second)):
        return False
    cells = {index: cell for index, cell in enumerate(second) if not is_missing(cell)}
    if any(index < len(row) and row[index] == cell for row in below for index, cell in cells.items()):
        return False
    different_words = len({cells[index] for index in value_columns if index in cells})
    if any(not top[index].strip() for index in cells):
        return different_words >= 1
    names_with_digits = sum(any(map(str.isdigit, name)) for name in top)
    if names_with_digits > len(top) / 2:
        return different_words >= LEAST_SECOND_NAMES_UNDER_CODES
    return different_words >= LEAST_SECOND_NAMES


def _are_units(row: Row) -> bool:
    """Return whether each filled cell of a row is a unit, such as "$", "km" or "(years)"."""
    return all(is_missing(cell) or UNIT.fullmatch(cell.strip()) for cell in row)


def joined_names(header: Sequence[Row]) -> Row:
    """Return one name for each column, from the one to three rows of a `header`.

    - A second row that holds units, or Qualtrics' own identifiers, is ignored.
    - If both rows name every column, as with codes above questions, the second is used.
    - Otherwise the top row has questions and the second their parts, which gives "Rate these: Food". A question
      is written only above its first part, and holds for those to its right.
    """
    top = header[0]
    second = header[1] if len(header) > 1 else []
    if _are_units(second) or QUALTRICS_ROW.match(second[0]):
        return top
    both_name_every_column = len(set(top)) == count_filled(top) == count_filled(second)
    if both_name_every_column and set(second).isdisjoint(SURVEYMONKEY_PARTS):
        return second
    names = []
    question = ""
    for upper, part in zip_longest(map(tidy, top), map(tidy, second), fillvalue=""):
        if upper or not part:
            question = upper
        if part in ("", question, *SURVEYMONKEY_PARTS):
            names.append(question)
        else:
            names.append(f"{question}: {part}".lstrip(": "))
    return names


def column_names(header: Sequence[str]) -> list[str]:
    """Return a `header`'s cells as names without padding, none of them empty and no two the same.

    An empty third cell becomes "Column 3", and a second "price" becomes "price (2)".
    """
    given = [tidy(cell) or f"Column {position}" for position, cell in enumerate(header, 1)]
    taken = set(given)
    names: list[str] = []
    for name in given:
        if name in names:
            number = 2
            while f"{name} ({number})" in taken:
                number += 1
            name = f"{name} ({number})"
            taken.add(name)
        names.append(name)
    return names
