"""The three ways to draw test rows: at random, by group and by time.

Each function works on plain arrays with one value for each row, and returns places in those arrays. `sets` gives rows
the same number if they must stay on one side, as copies of one text must. The number is the place of the set's first row.
Where no rows must stay together, the splits at random and by group are scikit-learn's own.
"""

import math
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection

from cycleswap_gui.engine import related_rows
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Split

LARGEST_SET_SHARE = 0.1
"""A set of related rows with more of the rows than this would decide a test alone."""
RANDOM_STARTS = 100
"""Systematic sampling starts at one of so many places, by the seed."""


class Fold(NamedTuple):
    """The rows that train one model, and the rows that test it."""

    train: Indices
    test: Indices


def _splitter(split: Split, for_one_test_set: Any, for_folds: Any) -> Any:
    """Return whichever of two scikit-learn splitter classes the split needs, made with its share, folds and seed."""
    if split.folds == 1:
        return for_one_test_set(1, test_size=split.test_share, random_state=split.seed)
    return for_folds(split.folds, shuffle=True, random_state=split.seed)


def can_stratify(classes: Indices, split: Split) -> bool:
    """Return whether scikit-learn can put every class in every part of the split. `classes` has each row's class."""
    class_sizes = np.unique(classes, return_counts=True)[1]
    if class_sizes.min() < max(2, split.folds):
        return False
    smaller_side = min(split.test_share, 1 - split.test_share) * len(classes)
    return split.folds > 1 or len(class_sizes) <= smaller_side


def at_random(classes: Indices | None, sets: Indices, split: Split) -> list[Fold]:
    """Draw the test rows at random, keeping each set of related rows on one side.

    Parameters
    ----------
    classes : array of shape (n_rows,), or None
        Each row's class, for a stratified split: every part then gets the same class shares.
    sets : array of shape (n_rows,)
        Rows with the same number stay on one side.
    split : Split
        The test share or the number of folds, and the seed.

    Returns
    -------
    list of Fold
        Places among the n_rows.
    """
    if not related_rows.in_a_set(sets).any():
        if classes is None:
            return list(_splitter(split, model_selection.ShuffleSplit, model_selection.KFold).split(sets))
        if can_stratify(classes, split):
            splitter = _splitter(
                split, model_selection.StratifiedShuffleSplit, model_selection.StratifiedKFold
            )
            return list(splitter.split(sets, classes))
    if classes is None:
        classes = np.zeros_like(sets)
    return _whole_sets(classes, sets, split)


def _whole_sets(classes: Indices, sets: Indices, split: Split) -> list[Fold]:
    """Draw whole sets by systematic sampling: sort them by class and size, and take test sets at even steps.

    So each part gets its share of each class, and of large and small sets. Sets that tie are in random order.
    With one set of test rows, a set that has over a tenth of the rows always trains.
    """
    first_rows, set_of_row, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    rng = np.random.default_rng(split.seed)
    is_large = sizes > LARGEST_SET_SHARE * len(sets)
    order = np.lexsort(
        (rng.random(len(sizes)), sizes, classes[first_rows], is_large)
    )  # the last key sorts first
    position = np.argsort(order) + rng.integers(RANDOM_STARTS)
    if split.folds > 1:
        tested_sets = [position % split.folds == fold for fold in range(split.folds)]
    else:
        # With a test share of 0.25, position × share passes a whole number at every fourth set.
        is_at_a_step = np.floor((position + 1) * split.test_share) > np.floor(position * split.test_share)
        tested_sets = [is_at_a_step & ~is_large]
    if any(is_tested.all() or not is_tested.any() for is_tested in tested_sets):
        raise UserError(
            f"These rows have only {len(sizes):,} different texts, which is too few to keep copies on one side.",
            "Switch off “Keep copies on one side” under More in Models > Compare.",
        )
    tested_rows = [is_tested[set_of_row] for is_tested in tested_sets]
    return [Fold(np.flatnonzero(~is_tested), np.flatnonzero(is_tested)) for is_tested in tested_rows]


def by_group(groups: Indices, sets: Indices, split: Split) -> list[Fold]:
    """Draw whole groups as the test rows, so that a model is tested on groups that it has never seen.

    Groups that share copies count as one, unless that joins over a tenth of the rows, as a standard sentence can.
    A copy that is then still on both sides is left out of the test.

    Parameters
    ----------
    groups : array of shape (n_rows,)
        Each row's group, as a number.
    sets : array of shape (n_rows,)
        Rows with the same number are copies.
    split : Split
        The share of the groups that is tested, or the number of folds, and the seed.

    Returns
    -------
    list of Fold
        Places among the n_rows.
    """
    if related_rows.in_a_set(sets).any():
        first_joined_row = related_rows.merged([groups, sets])
        is_small = np.bincount(first_joined_row)[first_joined_row] <= LARGEST_SET_SHARE * len(groups)
        groups = np.where(is_small, groups[first_joined_row], groups)

    needed = max(2, split.folds)
    count = len(np.unique(groups))
    if count < needed:
        problem = f"This split needs {needed} groups or more, and these rows have {count}."
        raise UserError(problem, "Use fewer folds, or another group column.")
    if split.folds == 1 and math.ceil(count * split.test_share) == count:
        raise UserError(f"This test share takes all {count} groups.", "Choose a smaller share.")

    splitter = _splitter(split, model_selection.GroupShuffleSplit, model_selection.GroupKFold)
    folds = []
    for train, test in splitter.split(groups, groups=groups):
        has_a_copy_in_training = np.isin(sets[test], sets[train])
        folds.append(Fold(train, test[~has_a_copy_in_training]))
    if not all(len(fold.test) for fold in folds):
        raise UserError(
            "Every text of the test groups has a copy in another group.",
            "Choose another group column, or switch off “Keep copies on one side”.",
        )
    return folds


def with_groups_apart(fold: Fold, groups: Indices) -> Fold:
    """Remove rows from a split by time, until no group is on both sides.

    The groups that are on both sides take turns: one keeps only its test rows, and the next only its training rows.

    Parameters
    ----------
    fold : Fold
        Places among the n_rows.
    groups : array of shape (n_rows,)
        Each row's group, as a number.

    Returns
    -------
    Fold
        With fewer rows. The removed ones are not used at all.
    """
    train, test = fold
    on_both_sides = groups[test][np.isin(groups[test], groups[train])]
    shared = on_both_sides[np.sort(distinct_places(on_both_sides))]  # in the order of their first test rows
    train = train[~np.isin(groups[train], shared[::2])]
    test = test[~np.isin(groups[test], shared[1::2])]
    if len(train) < 2:
        raise UserError(
            "The earlier rows have too few groups, so this split cannot separate the rows by both time and group.",
            "Split by time alone, or by group alone.",
        )
    return Fold(train, test)


def by_time(times: NDArray[Any], sets: Indices, split: Split) -> list[Fold]:
    """Train on the past and test on what follows. Each fold trains on all rows before its test rows.

    Rows with the same time stay together. Copies go with the latest of them, so that the model never learns from the
    future.

    Parameters
    ----------
    times : array of shape (n_rows,)
        Dates or numbers.
    sets : array of shape (n_rows,)
        Rows with the same number, which is below n_rows, are copies.
    split : Split
        The test share or the number of folds.

    Returns
    -------
    list of Fold
        Places among the n_rows. The earliest fold comes first.
    """
    time_ranks = np.unique(times, return_inverse=True)[1]
    latest_of_set = np.zeros_like(time_ranks)
    np.maximum.at(latest_of_set, sets, time_ranks)
    order = np.argsort(latest_of_set[sets], kind="stable")
    sorted_times = latest_of_set[sets][order]

    count = len(times)
    test_size = math.ceil(count * split.test_share) if split.folds == 1 else count // (split.folds + 1)
    even_starts = count - test_size * np.arange(split.folds, 0, -1)
    # A test starts at the first row of its time, but never at the very first time, which must train.
    starts = np.searchsorted(sorted_times, sorted_times[even_starts])
    starts = np.maximum(starts, np.searchsorted(sorted_times, sorted_times[0], "right"))
    edges = np.unique([*starts, count])
    if len(edges) <= split.folds:
        raise UserError(
            "The time column has too few different values for this split.",
            "Use fewer folds, or split at random.",
        )
    return [Fold(order[:start], order[start:end]) for start, end in pairwise(edges)]
