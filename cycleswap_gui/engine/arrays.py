"""Small steps on arrays that NumPy has no one word for."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui.engine.table import Floats, Indices


def largest(values: NDArray[Any], most: Any = None) -> Indices:
    """The places of the largest values, from the top. Ties keep their order."""
    return np.argsort(-values, kind="stable")[:most]


def distinct_places(values: NDArray[Any]) -> Indices:
    """Where each distinct value first stands, in the order of the values."""
    return np.unique(values, return_index=True)[1]


def first_equals(values: NDArray[Any]) -> Indices:
    """For each place, the first place with the same value. The values of a matrix are its rows."""
    _, firsts, codes = np.unique(values, True, True, axis=0 if values.ndim > 1 else None)
    return firsts[codes.ravel()]


def group_means(codes: Indices, values: NDArray[Any]) -> Floats:
    """For each place, the mean of the values that have its code."""
    return np.bincount(codes, values)[codes] / np.bincount(codes)[codes]


def numbered(items: Iterable[str], dtype: type = np.intp) -> tuple[list[str], NDArray[Any]]:
    """The distinct strings in the order in which they come, and each item's place among them."""
    number: defaultdict[str, int] = defaultdict(count().__next__)
    codes: NDArray[Any] = np.fromiter(map(number.__getitem__, items), dtype)
    return list(number), codes
