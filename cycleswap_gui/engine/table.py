"""A table is a pandas DataFrame, with our kinds, units and notes beside it.

The engine's loops read a column as a NumPy array. `Column` holds that array, which is the DataFrame's own memory.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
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
    """One column of a table. It is never changed, so results are cached under its identity.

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

    @property
    def series(self) -> pd.Series:
        """Its values, not copied, with the rows' places as the index."""
        return pd.Series(self.values, dtype=self.values.dtype, name=self.name, copy=False)

    def take(self, rows: Indices) -> "Column":
        """Some of its rows, by their places."""
        return self.at_rows(rows, self.values[rows])

    def at_rows(self, rows: Indices, values: NDArray[Any]) -> "Column":
        """The same, where the `values` of those rows are at hand."""
        unread = dict(self.unread)
        places = np.flatnonzero(np.isin(rows, list(unread))).tolist() if unread else []
        return replace(self, values=values, unread=tuple((place, unread[rows[place]]) for place in places))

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


class Removal(NamedTuple):
    """The rows that one rule took out of a table; with no rule, those that the user left out one by one."""

    rule: Condition | None
    rows: Indices
    kind: Kind = "text"
    blanks: int = 0
    """How many of them are blank in the rule's column."""


def frame_of(columns: Iterable[Column]) -> pd.DataFrame:
    """The columns side by side, not copied."""
    return pd.DataFrame({column.name: column.series for column in columns}, copy=False)


@dataclass(frozen=True, eq=False)
class Table:
    """Make one with `Table.of`. Like a column, it is never changed."""

    name: str
    frame: pd.DataFrame
    """Its index has each row's number: the one in its file or, in a generated table, its place from 1."""
    columns: tuple[Column, ...]
    """What we know about each column of `frame`."""
    skipped: tuple[Skipped, ...] = ()
    """The rows of the file that could not be read."""
    sampled_from: int = 0
    """How many rows there were before sampling; 0 if this is all of them."""
    removals: tuple[Removal, ...] = ()
    taken: Indices | None = None
    """Each row's place in the table as it was opened. None if this has all of those rows, in their order."""

    @classmethod
    def of(
        cls, name: str, columns: Sequence[Column], row_numbers: Sequence[int] | None = None, **more: Any
    ) -> "Table":
        frame = frame_of(columns)
        frame.index = (
            np.arange(1, len(frame) + 1) if row_numbers is None else np.asarray(row_numbers, np.int64)
        )
        return cls(name, frame, tuple(columns), **more)

    @property
    def opened_places(self) -> Indices:
        return np.arange(len(self)) if self.taken is None else self.taken

    @property
    def row_numbers(self) -> NDArray[np.int64]:
        return self.frame.index.to_numpy()

    def take(self, rows: Indices) -> "Table":
        """Some of its rows, which remember their numbers in the file and their places in the opened table."""
        frame = self.frame.take(rows)
        columns = tuple(column.at_rows(rows, frame[column.name].to_numpy()) for column in self.columns)
        return replace(self, frame=frame, columns=columns, taken=self.opened_places[rows])

    def with_columns(self, columns: Iterable[Column]) -> "Table":
        """The same rows, with these columns. A column that stays is the same object, and keeps its cached results."""
        kept = tuple(columns)
        frame = frame_of(kept)
        frame.index = self.frame.index
        return replace(self, frame=frame, columns=kept)

    def with_column(self, column: Column) -> "Table":
        """The column takes the place of the one with its name, or else comes last."""
        return self.with_columns({each.name: each for each in (*self.columns, column)}.values())

    def __len__(self) -> int:
        return len(self.frame)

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
        # Not `pd.factorize`, which takes two texts for one if they are the same up to a null character.
        present = set(column.values)
        order = [level for level in column.levels if level in present] + sorted(present - set(column.levels))
        codes = pd.Index(order, dtype=object).get_indexer(pd.Index(column.values, dtype=object))
    else:
        codes, distinct = pd.factorize(column.values, sort=True, use_na_sentinel=False)
        order = [column.show(value) for value in distinct]
    return strings([level or BLANK for level in order]), codes


def rows_by(keys: NDArray[Any], rows: Indices) -> dict[Any, Indices]:
    """The rows in groups, in the order of their keys. `keys` has one number for each of the rows."""
    return {key: rows[places] for key, places in pd.Series(rows).groupby(keys).indices.items()}


def commonest(column: Column, most: int) -> list[str]:
    """Its most common values as text, from the top. Equally common ones keep their natural order."""
    levels, codes = coded(column)
    counts = pd.Series(codes).value_counts().sort_index()
    return levels[counts.sort_values(ascending=False, kind="stable").index[:most]].tolist()
