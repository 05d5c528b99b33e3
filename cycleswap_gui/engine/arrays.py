"""Small operations on arrays that NumPy has no single function for. A *place* is an index, counted from 0."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cycleswap_gui.engine.table import Floats, Indices


def largest(values: NDArray[Any], most: Any = None) -> Indices:
    """Return the places of the `most` largest values of a 1-D array, largest first; with None, of all values.

    Equal values keep their order, so the result is the same on every computer.

    >>> largest(np.array([5, 9, 5]), 2)
    array([1, 0])
    """
    return np.argsort(-values, kind="stable")[:most]


def distinct_places(values: NDArray[Any]) -> Indices:
    """Return the place at which each distinct value of a 1-D array first occurs, from the smallest value up.

    >>> distinct_places(np.array([9, 5, 9]))
    array([1, 0])
    """
    return np.unique(values, return_index=True)[1]


def first_equals(values: NDArray[Any]) -> Indices:
    """Return, for each item of a 1-D array, the place of the first item that is equal to it.

    >>> first_equals(np.array([9, 5, 9]))
    array([0, 1, 0])
    """
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return firsts[codes]


def group_means(codes: Indices, values: NDArray[Any]) -> Floats:
    """Return, for each item, the mean of `values` in its group. `codes` gives the groups; all three have shape (n,).

    >>> group_means(np.array([0, 1, 0]), np.array([2.0, 7.0, 4.0]))
    array([3., 7., 3.])
    """
    return pd.Series(values).groupby(codes).transform("mean").to_numpy()


def numbered(items: Iterable[str], dtype: type = np.intp) -> tuple[list[str], NDArray[Any]]:
    """Return the distinct strings in order of first appearance, and each item's place among them.

    This is `pandas.factorize` for a stream: the items are never all in memory at once.

    >>> numbered(["b", "a", "b"])
    (['b', 'a'], array([0, 1, 0]))
    """
    code_of: defaultdict[str, int] = defaultdict(count().__next__)  # a new string gets the next number
    codes: NDArray[Any] = np.fromiter(map(code_of.__getitem__, items), dtype)
    return list(code_of), codes
