"""A table is a pandas DataFrame, with each column's kind, unit and notes beside it.

The engine's loops read a column as a NumPy array. `Column` holds that array, which is the DataFrame's own memory.
Throughout the engine, a row's *place* is its index from 0, and `rows` is an array of places. A row's *number* is what
the user sees: its line in the file.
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
    """Why the cells are ambiguous, as 01/02/2024 is. It is raised if the column is given a role."""
    note: str = ""
    """How the cells were read, if the user should know that before giving the column a role."""

    @property
    def title(self) -> str:
        """What the screen calls it."""
        return self.label or self.name

    def missing(self) -> Mask:
        """Return a mask of its blank cells."""
        return self.values == "" if self.values.dtype == object else np.isnan(self.values)

    @property
    def series(self) -> pd.Series:
        """Its values, not copied, with the rows' places as the index."""
        return pd.Series(self.values, dtype=self.values.dtype, name=self.name, copy=False)

    def take(self, rows: Indices) -> "Column":
        """Return a column of only the rows at these places, in their order."""
        return self.at_rows(rows, self.values[rows])

    def at_rows(self, rows: Indices, values: NDArray[Any]) -> "Column":
        """Return a column of only the rows at these places, for a caller that already has their `values`.

        The notes on cells that could not be read move to the cells' new places.
        """
        if not self.unread:
            return replace(self, values=values)
        cell_at = dict(self.unread)
        new_places = np.flatnonzero(np.isin(rows, list(cell_at))).tolist()
        return replace(self, values=values, unread=tuple((new, cell_at[rows[new]]) for new in new_places))

    def usual(self) -> float:
        """Return the median of a number column, or of a date column in years. It is 0 if every cell is blank."""
        known = numbers(self)[~self.missing()]
        return float(np.median(known)) if len(known) else 0.0

    def own_order(self) -> list[str]:
        """Return a category's values in their natural order, such as low, medium, high; [] if that is alphabetical."""
        if not self.levels:
            return []
        order = [*self.levels, *sorted(set(self.values) - set(self.levels))]
        return [] if order == sorted(order) else order

    def show(self, value: Any) -> str:
        """Return one of this column's values as text, with no rounding that could merge two of them. A blank is "".

        In a 0-or-1 column with `levels`, the text is the level's name.
        """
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
    """Return the columns side by side as a DataFrame, without copying their values."""
    return pd.DataFrame({column.name: column.series for column in columns}, copy=False)


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length. Make one with `Table.of`. Like a column, it is never changed."""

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
    """The rows that Data > Clean has taken out, rule by rule."""
    taken: Indices | None = None
    """Each row's place in the table as it was opened. None if this has all of those rows, in their order."""

    @classmethod
    def of(
        cls, name: str, columns: Sequence[Column], row_numbers: Sequence[int] | None = None, **more: Any
    ) -> "Table":
        """Make a table from its columns. Rows are numbered from 1 unless `row_numbers` is given.

        `more` sets other fields, such as `skipped`.
        """
        frame = frame_of(columns)
        if row_numbers is None:
            frame.index = np.arange(1, len(frame) + 1)
        else:
            frame.index = np.asarray(row_numbers, np.int64)
        return cls(name, frame, tuple(columns), **more)

    @property
    def opened_places(self) -> Indices:
        """Each row's place in the table as it was opened, before any row was removed."""
        return np.arange(len(self)) if self.taken is None else self.taken

    @property
    def row_numbers(self) -> NDArray[np.int64]:
        """Each row's number as the user sees it: its line in the file, or its place from 1 in generated data."""
        return self.frame.index.to_numpy()

    def take(self, rows: Indices) -> "Table":
        """Return a table of only the rows at these places. They remember their row numbers and their opened places."""
        frame = self.frame.take(rows)
        columns = tuple(column.at_rows(rows, frame[column.name].to_numpy()) for column in self.columns)
        return replace(self, frame=frame, columns=columns, taken=self.opened_places[rows])

    def with_columns(self, columns: Iterable[Column]) -> "Table":
        """Return the same rows with these columns in place of its own.

        A column that stays is the same object, and so keeps its cached results.
        """
        kept = tuple(columns)
        frame = frame_of(kept)
        frame.index = self.frame.index
        return replace(self, frame=frame, columns=kept)

    def with_column(self, column: Column) -> "Table":
        """Return the table with this column in place of the one with the same name, or else added at the end."""
        by_name = {old.name: old for old in self.columns}
        by_name[column.name] = column
        return self.with_columns(by_name.values())

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, name: str) -> Column:
        """Return the column with this name, or raise a `UserError` that lists the names."""
        for column in self.columns:
            if column.name == name:
                return column
        names = ", ".join(column.name for column in self.columns if not column.hidden)
        raise UserError(f"The table has no column “{name}”.", f"Its columns are: {names}.")


def sampled(rows: Indices, most: int, seed: int = 0) -> Indices:
    """Return `rows` if there are at most `most`, and otherwise a sorted random sample of that size, fixed by `seed`."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def strings(texts: Any) -> NDArray[np.object_]:
    """Return texts as an array of Python strings (dtype object), which is what a category or text column holds."""
    return np.array(texts, dtype=object)


BLANK = "(blank)"
SECONDS_PER_YEAR = 365.25 * 86_400


def numbers(column: Column) -> Floats:
    """Return a number column's values, or a date column's as years, such as 2024.5. A blank is NaN."""
    if column.kind == "date":
        seconds = (column.values - np.datetime64("1970-01-01")) / np.timedelta64(1, "s")
        return seconds / SECONDS_PER_YEAR + 1970
    return column.values


@cached
def coded(column: Column) -> tuple[NDArray[np.object_], Indices]:
    """Treat a column of any kind as categories, as `pandas.factorize` does.

    Returns
    -------
    levels : array of str, of shape (distinct values,)
        The values as text, in the column's own order if it has one, and otherwise sorted. A blank is "(blank)".
    codes : int array of shape (rows,)
        Each row's place in `levels`.
    """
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
    """Group rows by a key, and return each key with its rows, from the smallest key up.

    `keys` and `rows` have the same shape (n,): `keys[i]` is the key of `rows[i]`.
    """
    return {key: rows[places] for key, places in pd.Series(rows).groupby(keys).indices.items()}


def commonest(column: Column, most: int) -> list[str]:
    """Return the column's `most` most common values as text, the most common first. Ties keep their natural order."""
    levels, codes = coded(column)
    counts = pd.Series(codes).value_counts().sort_index()
    by_count = counts.sort_values(ascending=False, kind="stable")
    return levels[by_count.index[:most]].tolist()
