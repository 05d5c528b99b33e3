"""Which rows train a model and which test it. Random splits are scikit-learn's own."""

import math
from contextlib import suppress
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from sklearn import model_selection as sk

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Indices, coded
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Split

INNER_FOLDS = 5
FEWEST_TEST_ROWS = 5
"""Of a class, for a score that depends on it."""


class Fold(NamedTuple):
    train: Indices
    test: Indices


def groups_of(problem: Problem) -> Indices | None:
    return coded(problem.table[problem.roles.group])[1] if problem.roles.group else None


def folds_of(problem: Problem, rows: Indices, split: Split) -> list[Fold]:
    if split.folds * 2 > len(rows):
        raise UserError(f"{len(rows)} rows are too few for {split.folds} folds.", "Use fewer folds.")
    tested = math.ceil(len(rows) * split.test_share)
    if split.folds == 1 and min(tested, len(rows) - tested) < min(FEWEST_TEST_ROWS, len(rows) // 4):
        raise UserError(
            f"This test share leaves {len(rows) - tested:,} rows for training and {tested:,} for the test.",
            "Choose a share nearer to 25%.",
        )
    for role in split.apart:
        if not getattr(problem.roles, role):
            raise UserError(f"A split by {role} needs a {role} column.", "Choose one, or split at random.")
    if split.by == "time":
        places = _by_time(problem.table[problem.roles.time].values[rows], split)
        if split.new_groups:
            groups = coded(problem.table[problem.roles.group])[1][rows]
            places = [_groups_apart(groups, train, test) for train, test in places]
    elif split.by == "group":
        places = _by_group(coded(problem.table[problem.roles.group])[1][rows], split)
    elif split.by == "stratified" and problem.classes:
        places = _stratified(problem, problem.y[rows], split)
    else:
        places = list(_splitter(split, sk.ShuffleSplit, sk.KFold).split(rows))
    return [Fold(rows[train], rows[test]) for train, test in places]


def _splitter(split: Split, once: Any, in_folds: Any) -> Any:
    if split.folds == 1:
        return once(1, test_size=split.test_share, random_state=split.seed)
    return in_folds(split.folds, shuffle=True, random_state=split.seed)


@cached
def inner_split(problem: Problem, rows: Indices, split: Split) -> Split:
    """Folds within some rows, of the split's own kind; fewer, or else random ones, where the rows allow no other."""
    for by, count in product((split.by, "random"), range(INNER_FOLDS, 1, -1)):
        with suppress(UserError):
            folds_of(problem, rows, inner := replace(split, by=by, folds=count))
            break
    return inner


def _stratified(problem: Problem, y: Indices, split: Split) -> list[Any]:
    present, sizes = np.unique(y, return_counts=True)
    if sizes.min() < max(2, split.folds) or (
        split.folds == 1 and len(present) > min(split.test_share, 1 - split.test_share) * len(y)
    ):
        raise UserError(
            f"The class “{problem.classes[present[sizes.argmin()]]}” has only {sizes.min()} of these rows, "
            "too few to put some in every part.",
            "Use fewer folds, or split at random.",
        )
    return list(_splitter(split, sk.StratifiedShuffleSplit, sk.StratifiedKFold).split(y, y))


def _by_group(groups: Indices, split: Split) -> list[Any]:
    needed, count = max(2, split.folds), len(np.unique(groups))
    if count < needed:
        problem = f"This split needs {needed} groups or more, and these rows have {count}."
        raise UserError(problem, "Use fewer folds, or another group column.")
    if split.folds == 1 and math.ceil(count * split.test_share) == count:
        raise UserError(f"This test share takes all {count} groups.", "Choose a smaller share.")
    return list(_splitter(split, sk.GroupShuffleSplit, sk.GroupKFold).split(groups, groups=groups))


def _groups_apart(groups: Indices, train: Indices, test: Indices) -> tuple[Indices, Indices]:
    """The groups that are on both sides take turns: one keeps its test rows, and the next its training rows."""
    both = groups[test][np.isin(groups[test], groups[train])]
    shared = both[np.sort(distinct_places(both))]
    train, test = train[~np.isin(groups[train], shared[::2])], test[~np.isin(groups[test], shared[1::2])]
    if len(train) < 2:
        raise UserError(
            "The earlier rows have too few groups, so this split cannot separate the rows by both time and group.",
            "Split by time alone, or by group alone.",
        )
    return train, test


def _by_time(times: NDArray[Any], split: Split) -> list[Any]:
    """Train on the past and test on what follows. Rows of the same moment stay together."""
    order = np.argsort(times, kind="stable")
    count, ordered, folds = len(times), times[order], split.folds
    size = int(np.ceil(count * split.test_share)) if folds == 1 else count // (folds + 1)
    wanted = ordered[count - size * np.arange(folds, 0, -1)]
    starts = np.maximum(np.searchsorted(ordered, wanted), np.searchsorted(ordered, ordered[0], "right"))
    edges = np.unique([*starts, count])
    if len(edges) <= folds:
        raise UserError(
            "The time column has too few different values for this split.",
            "Use fewer folds, or split at random.",
        )
    return [(order[:start], order[start:end]) for start, end in pairwise(edges)]
