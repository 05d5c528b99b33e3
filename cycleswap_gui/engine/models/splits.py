"""Which rows train a model and which test it.

Each row gets its side once, on the table as it was opened. Cleaning only takes rows away from their side, so the scores
before and after it are for the same test rows. Where no rows must stay together, random splits are scikit-learn's own.
"""

import math
from contextlib import suppress
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from sklearn import model_selection as sk

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import related_rows
from cycleswap_gui.engine.arrays import distinct_places, first_equals
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.related_rows import Related
from cycleswap_gui.engine.table import Indices, coded
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Split

INNER_FOLDS = 5
FEWEST_TEST_ROWS = 5
"""Of a class, for a score that depends on it."""
LARGEST_SET_SHARE = 0.1
"""A set of related rows with more of the rows than this would decide a test alone."""
FEWEST_SETS = 10
"""A column with fewer different texts than this is a list of categories, and new rows will repeat them too."""


class Fold(NamedTuple):
    train: Indices
    test: Indices


def groups_of(problem: Problem) -> Indices | None:
    """Each row's value in the Group column, as a code."""
    return coded(problem.table[problem.roles.group])[1] if problem.roles.group else None


@cached
def _related_when_opened(opened: Problem, progress: Progress) -> Related:
    rows = opened.rows
    target = related_rows.standardised(opened.y[rows], bool(opened.classes))
    corpora = [corpus_of(opened.table[name], progress) for name in opened.roles.texts]
    found = [related_rows.related(corpus, rows, target, progress) for corpus in corpora]
    labels = np.arange(len(opened.table))
    sets = related_rows.merged([each.labels for each in found])
    if len(np.unique(sets)) < FEWEST_SETS:
        return Related(labels, by_person=False)
    labels[rows] = rows[sets]
    return Related(labels, by_person=any(each.by_person for each in found))


def related_of(problem: Problem, progress: Progress) -> Related:
    """The copies and each person's texts, found in the table as it was opened. It has a label for each row of now."""
    found = _related_when_opened(problem.as_opened, progress)
    return found._replace(labels=first_equals(found.labels[problem.opened_places]))


def folds_of(problem: Problem, rows: Indices, split: Split, progress: Progress = silent) -> list[Fold]:
    """Split some of a problem's rows: all of them, or the training rows for cross-validation.

    The sides are drawn among the rows that these were before any cleaning. Each fold then keeps the rows that are left.
    """
    _check_size(len(rows), split)
    drawn = _drawn(problem.as_opened, _before_cleaning(problem, rows, split, progress), split, progress)
    if is_plain(problem, split, progress):
        return drawn  # in scikit-learn's order, which a random forest notices
    kept = [Fold(*(_still_there(problem, rows, side) for side in fold)) for fold in drawn]
    usable = [fold for fold in kept if len(fold.train) > 1 and len(fold.test) > 0]
    if len(usable) < min(2, split.folds):
        raise UserError(
            "The cleaning leaves too few training rows or test rows, since each row stays on its side.",
            "Remove a rule, or choose the test rows another way.",
        )
    return usable


def is_plain(problem: Problem, split: Split, progress: Progress) -> bool:
    """Would scikit-learn give the same folds, if it split the problem's own rows as they are now?"""
    opened, rows = problem.as_opened, problem.rows
    if len(problem.table) != len(opened.table) or not np.array_equal(rows, opened.rows):
        return False
    if split.by == "stratified" and problem.classes:
        same_classes = np.array_equal(problem.y[rows], opened.y[rows])
        if not same_classes or not _can_stratify(problem.y[rows], split):
            return False
    return not (split.copies_together and related_rows.in_a_set(related_of(problem, progress).labels).any())


def _still_there(problem: Problem, rows: Indices, opened_rows: Indices) -> Indices:
    """Those of `rows` that were among these rows of the opened table, in the table's order."""
    return np.sort(rows[np.isin(problem.opened_places[rows], opened_rows)])


def _before_cleaning(problem: Problem, rows: Indices, split: Split, progress: Progress) -> Indices:
    """The opened table's rows that these stand for: with the removed ones, if they are all rows or the training rows."""
    opened = problem.as_opened
    if len(rows) == len(problem.rows):
        return opened.rows
    with suppress(UserError):
        training = _drawn(opened, opened.rows, replace(split, folds=1), progress)[0].train
        if np.array_equal(np.sort(rows), _still_there(problem, problem.rows, training)):
            return training
    return problem.opened_places[rows]


def _check_size(count: int, split: Split) -> None:
    if split.folds * 2 > count:
        raise UserError(f"{count} rows are too few for {split.folds} folds.", "Use fewer folds.")
    tested = math.ceil(count * split.test_share)
    if split.folds == 1 and min(tested, count - tested) < min(FEWEST_TEST_ROWS, count // 4):
        raise UserError(
            f"This test share leaves {count - tested:,} rows for training and {tested:,} for the test.",
            "Choose a share nearer to 25%.",
        )


@cached
def _drawn(opened: Problem, rows: Indices, split: Split, progress: Progress) -> list[Fold]:
    """The draw itself, among some rows of the opened table."""
    for role in split.apart:
        if not getattr(opened.roles, role):
            raise UserError(f"A split by {role} needs a {role} column.", "Choose one, or split at random.")
    sets = np.arange(len(rows))
    if split.copies_together:
        sets = first_equals(_related_when_opened(opened, progress).labels[rows])

    if split.by == "time":
        places = _by_time(opened.table[opened.roles.time].values[rows], sets, split)
        if split.new_groups:
            groups = coded(opened.table[opened.roles.group])[1][rows]
            places = [_groups_apart(groups, train, test) for train, test in places]
    elif split.by == "group":
        places = _by_group(coded(opened.table[opened.roles.group])[1][rows], sets, split)
    elif split.by == "stratified" and opened.classes:
        places = _at_random(opened.y[rows], sets, split)
    else:
        places = _at_random(None, sets, split)
    return [Fold(rows[train], rows[test]) for train, test in places]


@cached
def inner_split(problem: Problem, rows: Indices, split: Split) -> Split:
    """Folds within some rows, of the split's own kind; fewer, or else random ones, where the rows allow no other."""
    for by, count in product((split.by, "random"), range(INNER_FOLDS, 1, -1)):
        with suppress(UserError):
            folds_of(problem, rows, inner := replace(split, by=by, folds=count))
            break
    return inner


def _splitter(split: Split, once: Any, in_folds: Any) -> Any:
    if split.folds == 1:
        return once(1, test_size=split.test_share, random_state=split.seed)
    return in_folds(split.folds, shuffle=True, random_state=split.seed)


def _can_stratify(classes: Indices, split: Split) -> bool:
    """scikit-learn needs enough rows to put each class in every part."""
    sizes = np.unique(classes, return_counts=True)[1]
    smaller_side = min(split.test_share, 1 - split.test_share) * len(classes)
    return sizes.min() >= max(2, split.folds) and (split.folds > 1 or len(sizes) <= smaller_side)


def _at_random(classes: Indices | None, sets: Indices, split: Split) -> list[Fold]:
    """With `classes`, each part gets the same class shares."""
    if not related_rows.in_a_set(sets).any():
        if classes is None:
            return list(_splitter(split, sk.ShuffleSplit, sk.KFold).split(sets))
        if _can_stratify(classes, split):
            return list(_splitter(split, sk.StratifiedShuffleSplit, sk.StratifiedKFold).split(sets, classes))
    return _whole_sets(np.zeros_like(sets) if classes is None else classes, sets, split)


def _whole_sets(classes: Indices, sets: Indices, split: Split) -> list[Fold]:
    """Systematic sampling: the sets are sorted by class and size, and the test takes them at even steps.

    So each part gets its share of each class, and of large and small sets. Sets that tie are in random order.
    """
    firsts, set_of_row, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    rng = np.random.default_rng(split.seed)
    is_large = sizes > LARGEST_SET_SHARE * len(sets)
    order = np.lexsort((rng.random(len(firsts)), sizes, classes[firsts], is_large))
    place = np.argsort(order) + rng.integers(100)
    if split.folds > 1:
        tests = [place % split.folds == fold for fold in range(split.folds)]
    else:
        at_a_step = np.floor((place + 1) * split.test_share) > np.floor(place * split.test_share)
        tests = [at_a_step & ~is_large]
    if not all(test.any() and not test.all() for test in tests):
        raise UserError(
            f"These rows have only {len(firsts):,} different texts, which is too few to keep copies on one side.",
            "Switch off “Keep copies on one side” under More in Models > Compare.",
        )
    return [Fold(np.flatnonzero(~test[set_of_row]), np.flatnonzero(test[set_of_row])) for test in tests]


def _by_group(groups: Indices, sets: Indices, split: Split) -> list[Fold]:
    """Groups that share copies count as one, unless that joins much of the table, as a standard sentence can.

    A copy that is still on both sides is then left out of the test.
    """
    if related_rows.in_a_set(sets).any():
        joined = related_rows.merged([groups, sets])
        is_small = np.bincount(joined)[joined] <= LARGEST_SET_SHARE * len(groups)
        groups = np.where(is_small, groups[joined], groups)
    needed, count = max(2, split.folds), len(np.unique(groups))
    if count < needed:
        problem = f"This split needs {needed} groups or more, and these rows have {count}."
        raise UserError(problem, "Use fewer folds, or another group column.")
    if split.folds == 1 and math.ceil(count * split.test_share) == count:
        raise UserError(f"This test share takes all {count} groups.", "Choose a smaller share.")
    drawn = _splitter(split, sk.GroupShuffleSplit, sk.GroupKFold).split(groups, groups=groups)
    folds = [Fold(train, test[~np.isin(sets[test], sets[train])]) for train, test in drawn]
    if not all(len(fold.test) for fold in folds):
        raise UserError(
            "Every text of the test groups has a copy in another group.",
            "Choose another group column, or switch off “Keep copies on one side”.",
        )
    return folds


def _groups_apart(groups: Indices, train: Indices, test: Indices) -> Fold:
    """The groups that are on both sides take turns: one keeps its test rows, and the next its training rows."""
    both = groups[test][np.isin(groups[test], groups[train])]
    shared = both[np.sort(distinct_places(both))]
    train, test = train[~np.isin(groups[train], shared[::2])], test[~np.isin(groups[test], shared[1::2])]
    if len(train) < 2:
        raise UserError(
            "The earlier rows have too few groups, so this split cannot separate the rows by both time and group.",
            "Split by time alone, or by group alone.",
        )
    return Fold(train, test)


def _by_time(times: NDArray[Any], sets: Indices, split: Split) -> list[Fold]:
    """Train on the past and test on what follows. Rows of the same moment stay together.

    Copies go with the latest of them, so that the model never learns from the future.
    """
    moments = np.unique(times, return_inverse=True)[1]
    latest = np.zeros_like(moments)
    np.maximum.at(latest, sets, moments)
    order = np.argsort(latest[sets], kind="stable")
    count, ordered, folds = len(times), latest[sets][order], split.folds
    size = int(np.ceil(count * split.test_share)) if folds == 1 else count // (folds + 1)
    wanted = ordered[count - size * np.arange(folds, 0, -1)]
    starts = np.maximum(np.searchsorted(ordered, wanted), np.searchsorted(ordered, ordered[0], "right"))
    edges = np.unique([*starts, count])
    if len(edges) <= folds:
        raise UserError(
            "The time column has too few different values for this split.",
            "Use fewer folds, or split at random.",
        )
    return [Fold(order[:start], order[start:end]) for start, end in pairwise(edges)]
