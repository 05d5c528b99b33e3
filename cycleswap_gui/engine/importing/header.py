"""Where a table starts among a file's first rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import median_low

from cycleswap_gui.engine.importing.kinds import is_value
from cycleswap_gui.engine.importing.numbers import CURRENCY, MEASURE, is_missing
from cycleswap_gui.engine.importing.words import tidy, words_of
from cycleswap_gui.progress import Progress, silent

Row = list[str]

UNIT = re.compile(rf"{CURRENCY}|{MEASURE}|[(\[]\D{{1,20}}[)\]]")
YEAR = re.compile(r"(19|20)\d\d")


def filled(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Title rows are narrow, so the wider wins a tie."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def value_columns(rows: Sequence[Row], progress: Progress = silent) -> list[int]:
    """The columns in which the later rows hold mostly numbers or dates."""
    width = usual_width(rows)
    later = [row for row in rows[max(len(rows) // 2, len(rows) - 20) :] if len(row) == width]
    columns = []
    for index, column in enumerate(zip(*later, strict=True)):
        progress("Finding the header", 0.0)
        cells = [cell for cell in column if not is_missing(cell)]
        if cells and sum(map(is_value, cells)) > len(cells) / 2:
            columns.append(index)
    return columns


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def find_start(rows: Sequence[Row], values: Sequence[int]) -> tuple[int, bool]:
    """Which row is the table's first, and whether it is a header. The rows above it are titles.

    `rows` are the file's first rows that are not empty, and `values` their columns of numbers and dates.
    """
    usual = median_low(map(filled, rows[len(rows) // 2 :]))
    wide = [index for index, row in enumerate(rows) if filled(row) > usual / 2]
    headers = []
    for index in wide:
        row = rows[index]
        cells = [row[column].strip() for column in values if column < len(row)]
        words = sum(map(is_word, cells))
        figures = [cell for cell in cells if is_value(cell)]
        years = all(map(YEAR.fullmatch, figures))
        named_by_years = years and len(figures) > 1 and not set(figures) & set(chain(*rows[index + 1 :]))
        if (words and (words >= len(figures) or years)) or (named_by_years and figures == sorted(figures)):
            headers.append(index)
        elif figures and filled(row) >= usual and (headers or not _title(row)):
            break
    if headers:
        return max(headers, key=lambda index: filled(rows[index]) + sum(map(is_word, rows[index]))), True
    first = rows[wide[0]]
    # A data frame is saved with its rows numbered in a column without a name, or its columns numbered.
    if not values or (values == [0] and not first[0].strip()):
        return wide[0], _like_names(first, rows[wide[0] + 1 :])
    return wide[0], len(first) > 1 and first == [str(number) for number in range(len(first))]


def are_units(row: Row, values: Sequence[int]) -> bool:
    """Whether a row holds only units, such as "$" or "(kg)", above the columns of numbers."""
    cells = {index: cell.strip() for index, cell in enumerate(row) if not is_missing(cell)}
    return bool(cells) and all(index in values and UNIT.fullmatch(cell) for index, cell in cells.items())


def _title(row: Row) -> bool:
    """Whether a row is a label with its value, such as "Rows:", "600"."""
    return filled(row) == 2 and row[0].rstrip().endswith(":")


def _like_names(first: Row, others: Sequence[Row]) -> bool:
    """In a table of words, a header neither comes again in its column nor reads like a sentence."""
    for index, cell in enumerate(first):
        below = [row[index] for row in others if index < len(row) and row != first]
        ended = cell.rstrip().endswith((".", "!", "。", "！"))
        sentence = len(words_of(cell)) > (3 if ended else 12) and "?" not in cell
        if cell.strip() and (cell in below or sentence):
            return False
    return True


def column_names(header: Sequence[str]) -> list[str]:
    """Names without padding, none of them empty and no two the same."""
    names = [tidy(cell) or f"Column {place}" for place, cell in enumerate(header, 1)]
    taken = set(names)
    seen: Counter[str] = Counter()
    for index, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[index] = f"{name} ({seen[name]})"
            taken.add(names[index])
    return names
