"""Small steps on arrays that NumPy has no one word for."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cycleswap_gui.engine.table import Floats, Indices


def largest(values: NDArray[Any], most: Any = None) -> Indices:
    """The places of the largest values, from the top. Ties keep their order."""
    return np.argsort(-values, kind="stable")[:most]


def distinct_places(values: NDArray[Any]) -> Indices:
    """Where each distinct value first stands, in the order of the values."""
    return np.unique(values, return_index=True)[1]


def first_equals(values: NDArray[Any]) -> Indices:
    """For each place, the first place with the same value."""
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    return firsts[codes]


def group_means(codes: Indices, values: NDArray[Any]) -> Floats:
    """For each place, the mean of the values that have its code."""
    return pd.Series(values).groupby(codes).transform("mean").to_numpy()


def numbered(items: Iterable[str], dtype: type = np.intp) -> tuple[list[str], NDArray[Any]]:
    """The distinct strings in the order in which they come, and each item's place among them."""
    number: defaultdict[str, int] = defaultdict(count().__next__)
    codes: NDArray[Any] = np.fromiter(map(number.__getitem__, items), dtype)
    return list(number), codes
