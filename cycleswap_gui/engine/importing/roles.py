"""What each column of an opened table is probably for."""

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

DOING = "Choosing the columns"
TEXTS = 60
VALUES = 2_000
LEAST_FILLED = 0.1
"""A column with a value in a smaller share of the rows is nearly empty."""
MOST_CODE = 20
"""The largest number that may be the code of a class."""
NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")
UNIT_IN_NAME = re.compile(rf"[(\[]({CURRENCY}|%)[)\]]")
ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[^@\s]+@[^@\s]+\.\w+")
NAMES = KNOWN["names"]
ROW_NUMBER_NAMES = ("id", "index", "row", "no", "nr")


def guess_roles(table: Table, target: str = "", text: str = "", progress: Progress = silent) -> Roles:
    """The roles that a person would likely choose. A given `target` or `text` is kept."""
    columns = [column for column in table.columns if not column.hidden]
    words = [column for column in columns if column.kind == "text" and column.name != target]
    if text:
        chosen = table[text]
    else:
        free = [column for column in columns if column.name != target] or columns
        chosen = max(words or free, key=lambda column: _text_score(column, progress))
        chosen = next((other for other in words if _extends(chosen, other, words, progress)), chosen)
    archived = next((other.name for other in words if _extends(other, chosen, words, progress)), "")
    rest = [column for column in columns if column is not chosen]
    if target:
        aim = table[target]
    elif possible := [column for column in rest if _may_be_target(column)]:
        # Tables tend to end with their outcome, so the last column wins a tie.
        aim = max(reversed(possible), key=lambda column: _target_score(column, columns, progress))
    else:
        return Roles(chosen.name, "")
    rest = [column for column in rest if column is not aim and not column.doubt]
    number = not holds_classes(aim)
    named_unit = UNIT_IN_NAME.search(aim.name)
    return Roles(
        chosen.name,
        aim.name,
        group=next((column.name for column in rest if _is_group(column, progress)), ""),
        time=next((column.name for column in rest if _is_time(column)), ""),
        archived="" if archived == aim.name else archived,
        task="number" if number else "classes",
        unit=(aim.unit or (named_unit[1] if named_unit else "")) if number else "",
    )


@cached
def flaw_of(column: Column, progress: Progress) -> str:
    """Why a model can learn nothing from a column; "" if it may."""
    progress(DOING, 0.0)
    if column.missing().all():
        return "blank"
    if (column.values == column.values[0]).all():
        return "constant"
    last, values = "".join(_name(column)[-1:]), _known(_spread(column, 200)).tolist()
    words = column.values.dtype == object
    if last in NAMES["address"] and (words or last == "phone") and len(set(values)) > len(values) / 4:
        return "address"
    if words and sum(map(bool, map(ADDRESS.fullmatch, values))) > 0.8 * len(values):
        return "address"
    unique = len(set(values)) == len(values) >= limits.FEWEST_ROWS
    counts_rows = column.kind == "number" and unique and bool(np.all(np.diff(column.values[:VALUES]) == 1))
    named = last in NAMES["identifier"] and len(set(values)) > len(values) / 4
    return "identifier" if named or counts_rows or (unique and column.kind == "category") else ""


def _name(column: Column) -> list[str]:
    """The words of a column's name, in the singular."""
    return [re.sub(r"(?<=..[^s])s$", "", word.lower()) for word in NAME_WORD.findall(column.name)]


def _spread(column: Column, count: int) -> Column:
    """About `count` rows from all over a column, the same rows for every column."""
    return column.take(np.arange(0, len(column.values), len(column.values) // count | 1))


def _known(column: Column) -> NDArray[Any]:
    return column.values[~column.missing()]


def _text_score(column: Column, progress: Progress) -> float:
    """Free text has the most different words."""
    progress(DOING, 0.0)
    if column.values.dtype != object:
        return -1
    vocabulary = {word for text in _spread(column, TEXTS).values for word in words_of(text)}
    return len(vocabulary) * (1.5 if {*_name(column)} & {*NAMES["text"]} else 1)


def _extends(longer: Column, base: Column, texts: Sequence[Column], progress: Progress) -> bool:
    """Whether `longer` is nearly always `base` with a little added, and not just two columns joined."""
    if longer is base or base.kind != "text":
        return False
    progress(DOING, 0.0)
    pairs = list(zip(_spread(longer, 4 * TEXTS).values, _spread(base, 4 * TEXTS).values, strict=True))
    added = {
        row: whole.replace(part, "", 1).strip()
        for row, (whole, part) in enumerate(pairs)
        if part and part in whole
    }
    if len(added) < 0.9 * sum(bool(part) for _, part in pairs):
        return False
    if not 0 < sum(map(len, added.values())) < 2 * sum(len(part) for _, part in pairs):
        return False
    added = {row: rest for row, rest in added.items() if rest}
    for other in texts:
        cells = _spread(other, 4 * TEXTS).values
        joined = sum(bool(cells[row]) and cells[row] in rest for row, rest in added.items())
        if other is not base and joined > len(added) / 2:
            return False
    return True


def _may_be_target(column: Column) -> bool:
    """A row number is never the target, and neither is a nearly empty column."""
    known = column.series[~column.missing()]
    if len(known) < LEAST_FILLED * len(column.values):
        return False
    if column.kind != "number" or len(known) < 5 or not (known.is_unique and (known % 1 == 0).all()):
        return True
    name = _name(column)
    if _worth_as_target(name):
        return True
    # After shuffling or filtering, row numbers still fill most of the range from 0, or they still rise.
    is_dense = known.min() >= 0 and known.max() < 1.5 * len(known)
    has_no_own_name = name[:1] in (["column"], ["unnamed"]) or "".join(name[-1:]) in ROW_NUMBER_NAMES
    return not (is_dense or (has_no_own_name and known.is_monotonic_increasing))


def _worth_as_target(name: list[str]) -> int:
    """How much the words of a name speak for the target."""
    return max((int(worth) for worth, names in NAMES["target"].items() if {*names} & {*name}), default=0)


def holds_prices(column: Column) -> bool:
    """Numbers with a currency, or under a name such as "price"."""
    return column.kind == "number" and (
        is_currency(column.unit) or bool({*_name(column)} & {*NAMES["money"]})
    )


def holds_classes(column: Column) -> bool:
    """Words, two values, or a few small codes under a name such as "label"."""
    if column.kind in ("category", "text"):
        return True
    values = column.series.dropna().unique()
    if len(values) == 2:
        return True
    name = _name(column)
    if column.kind != "number" or column.unit or not len(values) or not {*name} & {*NAMES["class"]}:
        return False
    is_measured = bool({*name} & {*NAMES["summary"], *NAMES["measured"]})
    are_codes = (values % 1 == 0).all() and values.min() >= -1 and values.max() <= MOST_CODE
    return bool(are_codes and not is_measured)


def _target_score(column: Column, columns: Sequence[Column], progress: Progress) -> float:
    progress(DOING, 0.5)
    sample = _spread(column, VALUES)
    values = _known(sample)
    distinct = len(set(values.tolist()))
    name = _name(column)
    if column.kind == "date" or distinct < 2:
        return -20
    is_number = column.kind == "number"
    if not is_number and (distinct > limits.CLASSES or distinct == len(values) or column.kind == "text"):
        return -10 - distinct / len(values)
    score = len(values) / len(sample.values) + (1 if is_number else 0.5 if distinct <= 10 else 0)
    score += _worth_as_target(name) / (1 if len(name) == 1 else 1.5)
    score += 3 * is_currency(column.unit) - 2 * bool({*name} & {*NAMES["summary"]})
    # "sentiment_confidence" is about "sentiment", so it comes second.
    score -= any(column.name.startswith((f"{other.name}_", f"{other.name} ")) for other in columns)
    is_index = is_number and len(values) > 4 and _counts_rows_or_years(column.values[:VALUES])
    return score - 5 * bool(is_index or (name and name[-1] in NAMES["never_target"]))


def _counts_rows_or_years(values: NDArray[Any]) -> bool:
    steps = np.diff(values)
    years = np.isin(values, range(1900, 2051)) | np.isnan(values)
    return bool(((steps > 0).all() and np.median(steps) == 1) or years.all())


def _is_group(column: Column, progress: Progress) -> bool:
    """Whether a column names things, such as products or people, that have several rows each."""
    name = _name(column)
    if not name or column.kind == "date":
        return False
    thing = name[:-1] if name[-1] == "name" else name
    identifier = name[-1] in NAMES["identifier"]
    if not identifier and not (thing and thing[-1] in NAMES["group"] and column.kind != "number"):
        return False
    progress(DOING, 0.9)
    sample = column.take(np.arange(min(len(column.values), 10 * VALUES)))
    values = _known(sample)
    return len(values) >= 0.9 * len(sample.values) and 5 <= len(set(values.tolist())) <= len(values) / 2


def _is_time(column: Column) -> bool:
    if column.kind != "date":
        return False
    values = _known(column)
    return len(values) >= 0.9 * len(column.values) > 0 and bool(values.min() < values.max())
