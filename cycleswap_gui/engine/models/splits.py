"""Which rows train a model and which test it.

Each row gets its side once, on the table as it was opened. Cleaning only takes rows away from their side, so the scores
before and after it are for the same test rows. The sides are drawn again only when the split changes, or what it is
drawn from: the sample, the target or the text columns. `drawing.py` has the draws themselves.
"""

import math
from contextlib import suppress
from itertools import product

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import related_rows
from cycleswap_gui.engine.arrays import first_equals
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.models import drawing
from cycleswap_gui.engine.models.drawing import Fold as Fold
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.related_rows import Related
from cycleswap_gui.engine.table import Indices, coded
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Split

INNER_FOLDS = 5
"""Cross-validation among the training rows has so many folds, if the rows allow it."""
FEWEST_TEST_ROWS = 5
"""A class needs so many test rows for a score that depends on it. So does each side of a split."""
FEWEST_SETS = 10
"""A column with fewer different texts than this is a list of categories, and new rows will repeat them too."""


def groups_of(problem: Problem) -> Indices | None:
    """Return each table row's value in the Group column as a number, or None if no column has that role."""
    if not problem.roles.group:
        return None
    _, codes = coded(problem.table[problem.roles.group])
    return codes


@cached
def _related_when_opened(opened: Problem, progress: Progress) -> Related:
    """Find the sets of copies, and of one person's texts, in the table as it was opened.

    Rows are in one set if they are related in any text column. A row's label is the first row of its set.
    """
    rows = opened.rows
    target = related_rows.standardised(opened.y[rows], bool(opened.classes))
    corpora = [corpus_of(opened.table[name], progress) for name in opened.roles.texts]
    by_column = [related_rows.related(corpus, rows, target, progress) for corpus in corpora]
    sets = related_rows.merged([related.labels for related in by_column])
    labels = np.arange(len(opened.table))
    if len(np.unique(sets)) < FEWEST_SETS:
        return Related(labels, by_person=False)
    labels[rows] = rows[sets]
    return Related(labels, by_person=any(related.by_person for related in by_column))


def related_of(problem: Problem, progress: Progress) -> Related:
    """Find the rows that are copies of one text, or texts by one person.

    A model that has learned one of them recognises the others, so a fair split keeps them on one side. They are found
    in the table as it was opened, so that no cleaning changes them.

    Returns
    -------
    Related
        Its `labels` has shape (n_table_rows,), for the table as it is now: the first row of each row's set.
    """
    when_opened = _related_when_opened(problem.as_opened, progress)
    return when_opened._replace(labels=first_equals(when_opened.labels[problem.opened_places]))


def folds_of(problem: Problem, rows: Indices, split: Split, progress: Progress = silent) -> list[Fold]:
    """Divide rows into training rows and test rows.

    The sides are drawn among the rows that these were before any cleaning. Each fold then keeps the rows that are left.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    rows : array of shape (n_rows,)
        All rows that have a target or, for cross-validation, the training rows.
    split : Split
        At random, stratified, by group or by time; with one set of test rows, or with several folds.

    Returns
    -------
    list of Fold
        Their rows are places in the problem's table. A fold that the cleaning has emptied is left out.

    Raises
    ------
    UserError
        If the rows are too few for this split, or it lacks its group or time column.
    """
    _check_size(len(rows), split)
    drawn = _draw(problem.as_opened, _before_cleaning(problem, rows, split, progress), split, progress)
    if is_plain(problem, split, progress):
        return drawn  # in scikit-learn's order, which a random forest notices
    kept = [
        Fold(_still_there(problem, rows, fold.train), _still_there(problem, rows, fold.test))
        for fold in drawn
    ]
    usable = [fold for fold in kept if len(fold.train) > 1 and len(fold.test) > 0]
    if len(usable) < min(2, split.folds):
        raise UserError(
            "The cleaning leaves too few training rows or test rows, since each row stays on its side.",
            "Remove a rule, or choose the test rows another way.",
        )
    return usable


def is_plain(problem: Problem, split: Split, progress: Progress) -> bool:
    """Return whether scikit-learn would give the same folds, if it split the problem's rows as they are now.

    It would not if cleaning has removed rows or changed the classes, if a class is too small to stratify, or if
    copies must stay together.
    """
    opened = problem.as_opened
    rows = problem.rows
    if len(problem.table) != len(opened.table) or not np.array_equal(rows, opened.rows):
        return False
    if split.by == "stratified" and problem.classes:
        has_same_classes = np.array_equal(problem.y[rows], opened.y[rows])
        if not has_same_classes or not drawing.can_stratify(problem.y[rows], split):
            return False
    if split.copies_together:
        return not related_rows.in_a_set(related_of(problem, progress).labels).any()
    return True


def _still_there(problem: Problem, rows: Indices, opened_rows: Indices) -> Indices:
    """Return, sorted, those of the cleaned table's `rows` that were among `opened_rows` in the table as opened."""
    return np.sort(rows[np.isin(problem.opened_places[rows], opened_rows)])


def _before_cleaning(problem: Problem, rows: Indices, split: Split, progress: Progress) -> Indices:
    """Return the rows of the opened table that these rows of the cleaned table stand for.

    If they are all rows, or just the training rows, those that the cleaning removed are included. That is why cleaning
    moves no row to another fold, also in cross-validation among the training rows.
    """
    opened = problem.as_opened
    if len(rows) == len(problem.rows):
        return opened.rows
    with suppress(UserError):
        opened_training = _draw(opened, opened.rows, replace(split, folds=1), progress)[0].train
        if np.array_equal(np.sort(rows), _still_there(problem, problem.rows, opened_training)):
            return opened_training
    return problem.opened_places[rows]


def _check_size(count: int, split: Split) -> None:
    """Raise a UserError if `count` rows are too few for the split's folds, or for one of its sides."""
    if split.folds * 2 > count:
        raise UserError(f"{count} rows are too few for {split.folds} folds.", "Use fewer folds.")
    tested = math.ceil(count * split.test_share)
    fewest_on_a_side = min(FEWEST_TEST_ROWS, count // 4)
    if split.folds == 1 and min(tested, count - tested) < fewest_on_a_side:
        raise UserError(
            f"This test share leaves {count - tested:,} rows for training and {tested:,} for the test.",
            "Choose a share nearer to 25%.",
        )


@cached
def _draw(opened: Problem, rows: Indices, split: Split, progress: Progress) -> list[Fold]:
    """Draw the folds among some rows of the table as it was opened, in the way that the split names."""
    for role in split.apart:
        if not getattr(opened.roles, role):
            raise UserError(f"A split by {role} needs a {role} column.", "Choose one, or split at random.")
    if split.copies_together:
        sets = first_equals(_related_when_opened(opened, progress).labels[rows])
    else:
        sets = np.arange(len(rows))

    def groups() -> Indices:
        return coded(opened.table[opened.roles.group])[1][rows]

    if split.by == "time":
        folds = drawing.by_time(opened.table[opened.roles.time].values[rows], sets, split)
        if split.new_groups:
            folds = [drawing.with_groups_apart(fold, groups()) for fold in folds]
    elif split.by == "group":
        folds = drawing.by_group(groups(), sets, split)
    elif split.by == "stratified" and opened.classes:
        folds = drawing.at_random(opened.y[rows], sets, split)
    else:
        folds = drawing.at_random(None, sets, split)
    return [Fold(rows[train], rows[test]) for train, test in folds]


@cached
def inner_split(problem: Problem, rows: Indices, split: Split) -> Split:
    """Choose the split for cross-validation among the training rows.

    It has five folds, of the same kind as the outer split, so that alpha is chosen for the kind of test that follows.
    Where the rows do not allow that it has fewer folds, and failing that random ones.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    rows : array of shape (n_train,)
        The training rows.
    split : Split
        The split that made them.

    Returns
    -------
    Split
        If none works, two random folds. Using those then raises the error that says why.
    """
    for by, folds in product((split.by, "random"), range(INNER_FOLDS, 1, -1)):
        inner = replace(split, by=by, folds=folds)
        with suppress(UserError):
            folds_of(problem, rows, inner)
            return inner
    return replace(split, by="random", folds=2)
