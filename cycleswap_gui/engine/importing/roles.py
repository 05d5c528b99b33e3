"""What each column of an opened table is probably for, judged by its name and by a sample of its values."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui import limits
from cycleswap_gui.cache import cached
from cycleswap_gui.engine.importing.cells.numbers import CURRENCY, is_currency
from cycleswap_gui.engine.importing.cells.words import KNOWN, words_of
from cycleswap_gui.engine.table import Column, Table
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Roles

CHOOSING = "Choosing the columns"
NAMES = KNOWN["names"]
"""For each purpose, the words in a column's name that speak for it. They are in `resources/importing.toml`."""
ROW_NUMBER_NAMES = ("id", "index", "row", "no", "nr")
NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")
"""A word of a name such as "reviewText", "user_ID" or "评论"."""
PLURAL_ENDING = re.compile(r"(?<=..[^s])s$")
UNIT_IN_NAME = re.compile(rf"[(\[]({CURRENCY}|%)[)\]]")
WEB_OR_EMAIL_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[^@\s]+@[^@\s]+\.\w+")

# About how many rows each question is answered from, so that a large table takes no longer than a small one.
VOCABULARY_ROWS = 60
ARCHIVE_ROWS = 240
FLAW_ROWS = 200
TARGET_ROWS = 2_000
GROUP_ROWS = 20_000

TEXT_NAME_FACTOR = 1.5
"""A column with a name such as "review" is the text even if another has up to this many times its vocabulary."""
LEAST_CONTAINED_SHARE = 0.9
MOST_ADDED_LENGTH = 2
"""An archived text contains the text in this share of the rows, and adds less than this many times its length."""
LEAST_ADDRESS_SHARE = 0.8
LEAST_DISTINCT_SHARE = 0.25
"""A column that is named like an address or an identifier is one if over this share of its values differ."""
LEAST_TARGET_FILLED_SHARE = 0.1
LEAST_SPLIT_FILLED_SHARE = 0.9
"""The share of the rows that must have a value: in a target, and in a group or a time."""
FEWEST_GROUPS = 5
FEWEST_ROW_NUMBERS = 5
"""Fewer values cannot be recognised as row numbers or years."""
ROW_NUMBER_SPREAD = 1.5
"""Different whole numbers from 0 to this many times their count are row numbers, shuffled or filtered."""
CLASS_CODES = (-1, 20)
"""The lowest and the highest number that may be the code of a class."""
YEARS = range(1900, 2051)

# The points that rank the columns as targets. A name such as "price" adds 4 to 8, from `NAMES["target"]`.
USELESS_TARGET_POINTS = -20
TOO_MANY_CLASSES_POINTS = -10
NUMBER_POINTS = 1
FEW_CLASSES = 10
FEW_CLASSES_POINTS = 0.5
LONG_NAME_DIVISOR = 1.5
CURRENCY_POINTS = 3
SUMMARY_PENALTY = 2
DERIVED_PENALTY = 1
IDENTIFIER_PENALTY = 5


def guess_roles(table: Table, target: str = "", text: str = "", progress: Progress = silent) -> Roles:
    """Guess the roles that a person would give to a table's columns. The user can correct each.

    | role | guess |
    |---|---|
    | text | The text column with the most different words. A name such as "review" is preferred. |
    | archived text | A column that is nearly always the text with something added. |
    | target | A column named like an outcome, or else money, or else the last number or small set of categories. |
    | task | Classes for words, two values, or small codes under a name such as "label"; otherwise a number. |
    | group | The first column named like an identifier, product or person, with at least five values that repeat. |
    | time | The first date column that varies and is at least 90% filled. |

    Parameters
    ----------
    table : the opened table. Its hidden columns get no role.
    target, text : the names of those columns if the user has chosen them, or "" to guess.
    progress : called for each column; it raises if the user cancels.

    Returns
    -------
    The column names by role, with "" for a role that no column suits.
    """
    columns = [column for column in table.columns if not column.hidden]
    texts = [column for column in columns if column.kind == "text" and column.name != target]
    if text:
        text_column = table[text]
    else:
        not_target = [column for column in columns if column.name != target]
        text_column = _guess_text(texts or not_target or columns, texts, progress)
    archives = (other.name for other in texts if _extends(other, text_column, texts, progress))
    archived = next(archives, "")

    others = [column for column in columns if column is not text_column]
    target_column = table[target] if target else _guess_target(others, columns, progress)
    if target_column is None:
        return Roles(text_column.name, "")
    others = [column for column in others if column is not target_column and not column.doubt]
    is_classification = holds_classes(target_column)
    return Roles(
        text_column.name,
        target_column.name,
        group=next((column.name for column in others if _is_group(column, progress)), ""),
        time=next((column.name for column in others if _is_time(column)), ""),
        archived="" if archived == target_column.name else archived,
        task="classes" if is_classification else "number",
        unit="" if is_classification else _unit_of(target_column),
    )


@cached
def flaw_of(column: Column, progress: Progress) -> str:
    """Return why a model can learn nothing from a column, or "" if it may.

    The answer is "blank", "constant", "address" (web, e-mail, street or phone) or "identifier". The last two are
    judged by the column's name and about 200 of its rows. `progress` is called once.
    """
    progress(CHOOSING, 0.0)
    if column.missing().all():
        return "blank"
    if (column.values == column.values[0]).all():
        return "constant"
    sample = _filled_values(_spaced_rows(column, FLAW_ROWS)).tolist()
    if _is_address(column, sample):
        return "address"
    if _is_identifier(column, sample):
        return "identifier"
    return ""


def holds_prices(column: Column) -> bool:
    """Return whether a column holds numbers with a currency, or numbers under a name such as "price"."""
    return column.kind == "number" and (is_currency(column.unit) or _is_named(column, "money"))


def holds_classes(column: Column) -> bool:
    """Return whether a target means classes, and not a quantity.

    It does if it holds words, or exactly two values, or whole numbers from −1 to 20 under a name such as "label".
    A unit, or a name such as "sentiment_score", makes those numbers a quantity again.
    """
    if column.kind in ("category", "text"):
        return True
    values = column.series.dropna().unique()
    if len(values) == 2:
        return True
    if column.kind != "number" or column.unit or len(values) == 0:
        return False
    if not _is_named(column, "class") or _is_named(column, "summary") or _is_named(column, "measured"):
        return False
    lowest, highest = CLASS_CODES
    return bool((values % 1 == 0).all() and values.min() >= lowest and values.max() <= highest)


def _name_words(column: Column) -> list[str]:
    """Return the words of a column's name, in lower case and in the singular: "userRatings" gives user, rating."""
    return [PLURAL_ENDING.sub("", word.lower()) for word in NAME_WORD.findall(column.name)]


def _last_name_word(column: Column) -> str:
    """Return the word that a column's name ends with, which says what it holds: "id" for "user_id". It may be ""."""
    words = _name_words(column)
    return words[-1] if words else ""


def _is_named(column: Column, purpose: str) -> bool:
    """Return whether a column's name has any of the known words for a `purpose`, such as "price" for "money"."""
    return any(word in NAMES[purpose] for word in _name_words(column))


def _spaced_rows(column: Column, count: int) -> Column:
    """Return about `count` evenly spaced rows of a column. They are the same rows for every column of a table."""
    step = len(column.values) // count | 1  # made odd, so that rows that alternate are both seen
    return column.take(np.arange(0, len(column.values), step))


def _filled_values(column: Column) -> NDArray[Any]:
    """Return a column's values without the missing ones."""
    return column.values[~column.missing()]


def _is_varied(sample: list[Any]) -> bool:
    """Return whether a sample has over a quarter as many different values as it has values."""
    return len(set(sample)) > LEAST_DISTINCT_SHARE * len(sample)


def _is_address(column: Column, sample: list[Any]) -> bool:
    """Return whether a column holds addresses or phone numbers, by its name or by a `sample` of its filled values."""
    holds_words = column.kind in ("category", "text")
    last_word = _last_name_word(column)
    if last_word in NAMES["address"] and (holds_words or last_word == "phone") and _is_varied(sample):
        return True
    if not holds_words:
        return False
    addresses = sum(1 for value in sample if WEB_OR_EMAIL_ADDRESS.fullmatch(value))
    return addresses > LEAST_ADDRESS_SHARE * len(sample)


def _is_identifier(column: Column, sample: list[Any]) -> bool:
    """Return whether a column only tells rows apart, given a `sample` of its filled values.

    It does if it has a name such as "id" and many values, if it is a category that never repeats, or if it
    counts the rows one by one.
    """
    if _last_name_word(column) in NAMES["identifier"] and _is_varied(sample):
        return True
    if len(sample) < limits.FEWEST_ROWS or len(set(sample)) < len(sample):
        return False
    if column.kind == "number":
        return bool(np.all(np.diff(column.values[:TARGET_ROWS]) == 1))
    return column.kind == "category"


def _guess_text(candidates: Sequence[Column], texts: Sequence[Column], progress: Progress) -> Column:
    """Return the one of the `candidates` with the most different words. `texts` are the table's text columns.

    If that one is only another text with something added, as an archived text is, the other text is returned.
    """
    richest = max(candidates, key=lambda column: _text_score(column, progress))
    for other in texts:
        if _extends(richest, other, texts, progress):
            return other
    return richest


def _text_score(column: Column, progress: Progress) -> float:
    """Score a column as the main text: its number of different words in a sample, raised for a name like "review"."""
    progress(CHOOSING, 0.0)
    if column.kind not in ("category", "text"):
        return -1
    vocabulary = {word for text in _spaced_rows(column, VOCABULARY_ROWS).values for word in words_of(text)}
    if _is_named(column, "text"):
        return TEXT_NAME_FACTOR * len(vocabulary)
    return len(vocabulary)


def _extends(longer: Column, base: Column, texts: Sequence[Column], progress: Progress) -> bool:
    """Return whether the column `longer` is nearly always the text `base` with a little added, such as "SOLD".

    It is not if the additions come from another of the table's `texts`, as when a title and a review are joined.
    """
    if longer is base or base.kind != "text":
        return False
    progress(CHOOSING, 0.0)
    longer_texts = _spaced_rows(longer, ARCHIVE_ROWS).values
    base_texts = _spaced_rows(base, ARCHIVE_ROWS).values
    additions = {
        row: whole.replace(part, "", 1).strip()
        for row, (whole, part) in enumerate(zip(longer_texts, base_texts, strict=True))
        if part and part in whole
    }
    if len(additions) < LEAST_CONTAINED_SHARE * np.count_nonzero(base_texts):
        return False
    added_length = sum(map(len, additions.values()))
    if not 0 < added_length < MOST_ADDED_LENGTH * sum(map(len, base_texts)):
        return False
    additions = {row: addition for row, addition in additions.items() if addition}
    return not any(_is_source_of(additions, other) for other in texts if other is not base)


def _is_source_of(additions: dict[int, str], column: Column) -> bool:
    """Return whether most `additions` contain their own row's text from `column`. Their keys count its sampled rows."""
    texts = _spaced_rows(column, ARCHIVE_ROWS).values
    contained = sum(1 for row, addition in additions.items() if texts[row] and texts[row] in addition)
    return contained > len(additions) / 2


def _guess_target(
    candidates: Sequence[Column], columns: Sequence[Column], progress: Progress
) -> Column | None:
    """Return the likeliest target among the `candidates`, or None. `columns` are all of the table's columns."""
    possible = [column for column in candidates if _may_be_target(column)]
    # Tables tend to end with their outcome, so the last column wins a tie.
    return max(reversed(possible), key=lambda column: _target_score(column, columns, progress), default=None)


def _may_be_target(column: Column) -> bool:
    """Return False for a column that is over 90% blank, or that numbers the rows and is not named like an outcome."""
    values = column.series[~column.missing()]
    if len(values) < LEAST_TARGET_FILLED_SHARE * len(column.values):
        return False
    if column.kind != "number" or len(values) < FEWEST_ROW_NUMBERS or _target_name_points(column) > 0:
        return True
    if not values.is_unique or not (values % 1 == 0).all():
        return True
    # After shuffling or filtering, row numbers still fill most of the range from 0, or they still rise.
    fills_its_range = values.min() >= 0 and values.max() < ROW_NUMBER_SPREAD * len(values)
    is_unnamed = _name_words(column)[:1] in (["column"], ["unnamed"])
    is_named_as_row_number = is_unnamed or _last_name_word(column) in ROW_NUMBER_NAMES
    return not (fills_its_range or (is_named_as_row_number and values.is_monotonic_increasing))


def _target_name_points(column: Column) -> int:
    """Return how much a column's name speaks for the target: 8 for "label", 7 for "price", and so on down to 0."""
    words = set(_name_words(column))
    return max((int(points) for points, names in NAMES["target"].items() if words & set(names)), default=0)


def _target_score(column: Column, columns: Sequence[Column], progress: Progress) -> float:
    """Score a column as the target, in points. Only the order of the scores among a table's `columns` matters.

    A name such as "price" counts most, then a currency, then being filled and being a number or a few classes.
    Counts and confidences come later, then identifiers, years and coordinates. Last are free text, dates and
    constant columns.
    """
    progress(CHOOSING, 0.5)
    sample = _spaced_rows(column, TARGET_ROWS)
    values = _filled_values(sample)
    distinct = len(set(values.tolist()))
    if column.kind == "date" or distinct < 2:
        return USELESS_TARGET_POINTS
    is_number = column.kind == "number"
    if column.kind == "text" or (not is_number and (distinct > limits.CLASSES or distinct == len(values))):
        return TOO_MANY_CLASSES_POINTS - distinct / len(values)

    score = len(values) / len(sample.values)  # the share of the rows that are filled
    if is_number:
        score += NUMBER_POINTS
    elif distinct <= FEW_CLASSES:
        score += FEW_CLASSES_POINTS
    if len(_name_words(column)) == 1:
        score += _target_name_points(column)
    else:
        score += _target_name_points(column) / LONG_NAME_DIVISOR
    if is_currency(column.unit):
        score += CURRENCY_POINTS
    if _is_named(column, "summary"):
        score -= SUMMARY_PENALTY
    # "sentiment_confidence" is about "sentiment", so it comes second.
    if any(column.name.startswith((f"{other.name}_", f"{other.name} ")) for other in columns):
        score -= DERIVED_PENALTY
    may_count = is_number and len(values) >= FEWEST_ROW_NUMBERS
    counts_rows_or_years = may_count and _are_row_numbers_or_years(column.values[:TARGET_ROWS])
    if counts_rows_or_years or _last_name_word(column) in NAMES["never_target"]:
        score -= IDENTIFIER_PENALTY
    return score


def _are_row_numbers_or_years(values: NDArray[Any]) -> bool:
    """Return whether numbers always rise, usually by 1, or else are all years from 1900 to 2050 or missing."""
    steps = np.diff(values)
    if (steps > 0).all() and np.median(steps) == 1:
        return True
    return bool((np.isin(values, YEARS) | np.isnan(values)).all())


def _unit_of(column: Column) -> str:
    """Return the unit of a column's cells, or else a currency or % in brackets in its name, as in "price ($)"."""
    in_name = UNIT_IN_NAME.search(column.name)
    if in_name and not column.unit:
        return in_name[1]
    return column.unit


def _is_group(column: Column, progress: Progress) -> bool:
    """Return whether a column names things, such as products or people, that have several rows each.

    Its name must end like "product_id", "hotel" or "hotel name". It must be 90% filled, with at least five values
    that have two rows or more on average.
    """
    words = _name_words(column)
    if not words or column.kind == "date":
        return False
    is_named_as_identifier = words[-1] in NAMES["identifier"]
    thing = words[-2] if words[-1] == "name" and len(words) > 1 else words[-1]
    is_named_as_thing = thing in NAMES["group"] and column.kind != "number"
    if not is_named_as_identifier and not is_named_as_thing:
        return False
    progress(CHOOSING, 0.9)
    sample = column.take(np.arange(min(len(column.values), GROUP_ROWS)))
    values = _filled_values(sample)
    if len(values) < LEAST_SPLIT_FILLED_SHARE * len(sample.values):
        return False
    return FEWEST_GROUPS <= len(set(values.tolist())) <= len(values) / 2


def _is_time(column: Column) -> bool:
    """Return whether a column can order the rows in time: it holds dates that vary, and is at least 90% filled."""
    if column.kind != "date":
        return False
    dates = _filled_values(column)
    if len(dates) == 0 or len(dates) < LEAST_SPLIT_FILLED_SHARE * len(column.values):
        return False
    return bool(dates.min() < dates.max())
