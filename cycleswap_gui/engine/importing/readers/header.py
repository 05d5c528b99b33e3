"""Where a table starts among a file's first rows, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest
from statistics import median_low

from cycleswap_gui.engine.importing.cells.dates import parse_date
from cycleswap_gui.engine.importing.cells.numbers import CURRENCY, MEASURE, parse_number
from cycleswap_gui.engine.importing.cells.words import is_missing, tidy, words_of
from cycleswap_gui.progress import Progress

Row = list[str]

HEAD = 60
"""How many of the first rows are looked at."""
UNIT = re.compile(rf"{CURRENCY}|{MEASURE}|[(\[]\D{{1,20}}[)\]]")
YEAR = re.compile(r"(19|20)\d\d")
QUALTRICS = re.compile(r"""\{["']ImportId""")
SURVEYMONKEY = ("Response", "Open-Ended Response")


def filled(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells. Title rows are narrow, so the wider wins a tie."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date. "2024 sales" is neither."""
    if number := parse_number(cell):
        return not number.suffix or number.suffix.startswith("out of") or bool(parse_date(cell))
    return bool(parse_date(cell))


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_value(cell)


def value_columns(rows: Sequence[Row], progress: Progress) -> list[int]:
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


def find_start(rows: Sequence[Row], values: Sequence[int]) -> tuple[int, bool]:
    """Which row is the table's first, and whether it is a header. The rows above it are titles."""
    usual = median_low(map(filled, rows[len(rows) // 2 :]))
    wide = [index for index, row in enumerate(rows) if filled(row) > usual / 2 or has_row_names(rows[index:])]
    headers = []
    for index in wide:
        row = [""] * has_row_names(rows[index:]) + rows[index]
        cells = [row[column].strip() for column in values if column < len(row)]
        words = sum(map(is_word, cells))
        figures = [cell for cell in cells if is_value(cell)]
        years = all(map(YEAR.fullmatch, figures))
        named_by_years = years and len(figures) > 1 and not set(figures) & set(chain(*rows[index + 1 :]))
        is_label = filled(row) == 2 and row[0].rstrip().endswith(":")  # such as "Rows:", "600"
        if (words and (words >= len(figures) or years)) or (named_by_years and figures == sorted(figures)):
            headers.append(index)
        elif figures and filled(row) >= usual and (headers or not is_label):
            break
    if headers:
        best = max(headers, key=lambda index: filled(rows[index]) + sum(map(is_word, rows[index])))
        return best - (best > 0 and _share_the_names(rows[best - 1], rows[best])), True
    first = rows[wide[0]]
    # A data frame is saved with its rows numbered in a column without a name, or its columns numbered.
    if not values or (values == [0] and (not first[0].strip() or has_row_names(rows[wide[0] :]))):
        return wide[0], _like_names(first, rows[wide[0] + 1 :])
    return wide[0], len(first) > 1 and first == [str(number) for number in range(len(first))]


def _like_names(first: Row, others: Sequence[Row]) -> bool:
    """In a table of words, a header neither comes again in its column nor reads like a sentence."""
    for index, cell in enumerate(first):
        below = [row[index] for row in others if index < len(row) and row != first]
        ended = cell.rstrip().endswith((".", "!", "。", "！"))
        words = len(words_of(cell))
        # Alone on its line, a header is much shorter than the texts below it.
        like_the_rest = (
            len(first) == 1 and words > 4 and words > median_low([len(words_of(c)) for c in below] or [0]) / 2
        )
        sentence = (words > (3 if ended else 12) or like_the_rest) and "?" not in cell
        if cell.strip() and (cell in below or sentence):
            return False
    return True


def has_row_names(rows: Sequence[Row]) -> bool:
    """R writes no name above its row names, which are short and all different."""
    header, *below = rows
    if len(header) < 2 or len(below) < 2 or any(len(row) != len(header) + 1 for row in below):
        return False
    names = {row[0] for row in below if len(row[0].split()) < 5}
    return len(names) == len(below) and any(row[-1] for row in below) and header[0].lower() != "id"


def _share_the_names(upper: Row, lower: Row) -> bool:
    """Whether two rows are questions above their parts, so that the lower alone leaves a column unnamed."""
    if len(upper) != len(lower) or min(filled(upper), filled(lower)) < 2 or any(map(is_value, upper + lower)):
        return False
    return any(above.strip() and not below.strip() for above, below in zip(upper[1:], lower[1:], strict=True))


def header_height(rows: Sequence[Row], values: Sequence[int]) -> int:
    """How many rows the header takes. Survey tools write two or three, and some tables add a row of units."""
    for height, row in enumerate(rows[1:3], 2):
        if QUALTRICS.match(row[0]):
            return height
    if len(rows) < 3:
        return 1
    top, second, *below = rows
    cells = {index: cell for index, cell in enumerate(second) if not is_missing(cell)}
    if cells and cells.keys() <= {*values} and _are_units(second):
        return 2
    # A row of data has a number, or a cell that comes again. A few odd words among numbers prove nothing.
    again = any(row[index : index + 1] == [cell] for row in below for index, cell in cells.items())
    fills_a_gap = any(not name.strip() and index in cells for index, name in enumerate(top))
    codes = 2 * sum(any(map(str.isdigit, name)) for name in top) > len(top)
    words = len({cells[index] for index in values if index in cells})
    enough = words >= (1 if fills_a_gap else 2 if codes else 4)
    is_names = enough and len(second) == len(top) and not again and not any(map(is_value, second))
    return 1 + (is_names or SURVEYMONKEY[1] in second)


def _are_units(row: Row) -> bool:
    return all(is_missing(cell) or UNIT.fullmatch(cell.strip()) for cell in row)


def joined_names(header: Sequence[Row]) -> Row:
    """One name for each column: the question rather than its code, and a question with its part."""
    top, second = header[0], header[1] if len(header) > 1 else []
    if QUALTRICS.match("".join(second[:1])) or _are_units(second):
        return top
    if len(set(top)) == filled(top) == filled(second) and not set(second) & set(SURVEYMONKEY):
        return second
    names, question = [], ""
    for upper, part in zip_longest(map(tidy, top), map(tidy, second), fillvalue=""):
        question = upper or (question if part else "")
        names.append(
            question if part in ("", question, *SURVEYMONKEY) else f"{question}: {part}".lstrip(": ")
        )
    return names


def column_names(header: Sequence[str]) -> list[str]:
    """Names without padding, none of them empty and no two the same."""
    given = [tidy(cell) or f"Column {place}" for place, cell in enumerate(header, 1)]
    names: dict[str, None] = {}
    for name in given:
        copies = (f"{name} ({number})" for number in range(2, len(given) + 2))
        names[next(c for c in copies if c not in names and c not in given) if name in names else name] = None
    return list(names)
