"""A table of typed columns, whether generated or opened."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.cache import cached
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Kind, Skipped
from cycleswap_gui.workspace.data import Condition

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Column:
    """One column. Never changed, and compared by identity.

    | kind | `values` | missing |
    |---|---|---|
    | number | float64 | NaN |
    | category, text | object array of str | "" |
    | date | datetime64[s] | NaT |
    """

    name: str
    kind: Kind
    values: NDArray[Any]
    unit: str = ""
    label: str = ""
    """The name in plain words, where `name` is not."""
    levels: tuple[str, ...] = ()
    """A category's natural order, if it has one; for a number that is 0 or 1, what the two mean."""
    hidden: bool = False
    """The truth behind generated data, which no model may see."""
    unread: tuple[tuple[int, str], ...] = ()
    """Row and text of each cell that is missing because it could not be read as `kind`."""
    doubt: UserError | None = None
    """Why the cells are ambiguous. Raised if the column is given a role."""
    note: str = ""
    """What whoever gives the column a role should know about how it was read."""

    @property
    def title(self) -> str:
        return self.label or self.name

    def missing(self) -> Mask:
        return self.values == "" if self.values.dtype == object else np.isnan(self.values)

    def at(self, row: int) -> Any:
        return self.values[row]

    def take(self, rows: Indices) -> "Column":
        unread, taken = dict(self.unread), object.__new__(_Taken)
        places = np.flatnonzero(np.isin(rows, list(unread))).tolist() if unread else ()
        vars(taken).update(vars(self), unread=tuple((at, unread[rows[at]]) for at in places))
        vars(taken).update(_whole=self.values, _rows=rows)
        vars(taken).pop("values", None)
        return taken

    def usual(self) -> float:
        """The median of a number column, or of a date column in years."""
        known = numbers(self)[~self.missing()]
        return float(np.median(known)) if len(known) else 0.0

    def own_order(self) -> list[str]:
        """A category's values in their natural order; none if that is the alphabet's."""
        order = [*self.levels, *sorted(set(self.values) - set(self.levels))] if self.levels else []
        return order if order != sorted(order) else []

    def show(self, value: Any) -> str:
        """One of this column's values as text, with no rounding that could merge two of them."""
        if isinstance(value, str):
            return value
        if value != value:  # NaN or NaT
            return ""
        if self.kind == "date":
            return str(value).replace("T00:00:00", "").replace("T", " ")
        return self.levels[int(value)] if self.levels else f"{value:.15g}"


class _Taken(Column):
    """Some rows of a column, copied only when they are needed. Most columns of a wide table never are."""

    _whole: NDArray[Any]
    _rows: Indices

    @cached_property
    def values(self) -> NDArray[Any]:
        return self._whole[self._rows]

    def at(self, row: int) -> Any:
        return self.values[row] if "values" in vars(self) else self._whole[self._rows[row]]


class Removal(NamedTuple):
    """The rows that one rule took out of a table; with no rule, those that the user left out one by one."""

    rule: Condition | None
    rows: Indices
    kind: Kind = "text"
    blanks: int = 0
    """How many of them are blank in the rule's column."""


@dataclass(frozen=True, eq=False)
class Table:
    """`lines` gives each row's place in its file; a generated table has none."""

    name: str
    columns: tuple[Column, ...]
    lines: NDArray[np.int64] | None = None
    skipped: tuple[Skipped, ...] = ()
    sampled_from: int = 0
    """How many rows there were before sampling; 0 if this is all of them."""
    removals: tuple[Removal, ...] = ()
    taken: Indices | None = None
    """Each row's place in the table as it was opened. None if this has all of those rows, in their order."""

    @property
    def opened_places(self) -> Indices:
        return np.arange(len(self)) if self.taken is None else self.taken

    @property
    def row_numbers(self) -> NDArray[np.int64]:
        return np.arange(1, len(self) + 1) if self.lines is None else self.lines

    def take(self, rows: Indices) -> "Table":
        """Some of its rows, which remember their places in the file and in the opened table."""
        columns = tuple(each.take(rows) for each in self.columns)
        return replace(self, columns=columns, lines=self.row_numbers[rows], taken=self.opened_places[rows])

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def __getitem__(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        names = ", ".join(column.name for column in self.columns if not column.hidden)
        raise UserError(f"The table has no column “{name}”.", f"Its columns are: {names}.")


def sampled(rows: Indices, most: int, seed: int = 0) -> Indices:
    """A seeded choice of at most so many rows, in order."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(seed).choice(rows, most, False))


def strings(texts: Any) -> NDArray[np.object_]:
    """Texts as the object array that a category or text column holds."""
    return np.array(texts, dtype=object)


BLANK = "(blank)"
SECONDS_PER_YEAR = 365.25 * 86_400


def numbers(column: Column) -> Floats:
    """A number column's values, or a date column's in years."""
    if column.kind == "date":
        seconds = (column.values - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
        return seconds / SECONDS_PER_YEAR + 1970
    return column.values


@cached
def coded(column: Column) -> tuple[NDArray[np.object_], Indices]:
    """Any column's distinct values as text, in their natural order, and each row's place among them."""
    if column.values.dtype == object:
        present = set(column.values)
        order = [level for level in column.levels if level in present] + sorted(present - set(column.levels))
        place = {level: index for index, level in enumerate(order)}
        codes = np.fromiter(map(place.__getitem__, column.values), np.intp, len(column.values))
    else:
        distinct, codes = np.unique(column.values, return_inverse=True)
        order = [column.show(value) for value in distinct]
    return strings([level or BLANK for level in order]), codes
