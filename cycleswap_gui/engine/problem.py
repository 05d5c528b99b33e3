"""A table with roles: what is to be predicted, from what, on which rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui import limits
from cycleswap_gui.engine.language.corpus import Corpus, corpus_of
from cycleswap_gui.engine.lists import about_lists, list_separator
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, Table, coded
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Recipe, Roles

YES = frozenset({"yes", "y", "true", "t", "positive", "pos", "good", "high", "是", "好评"})
"""Of two classes, one with such a name is the class to find."""
CLEAR_MAJORITY = 2 / 3
"""If one of two classes has over this share of the rows, the other is the class to find, unless the names decide."""
ONLY_ROW = "no other row has the same class"
"""The reason for leaving out a class with one row."""
RARE = 0.2
"""A class is rare if it has under this share of the commonest class's rows."""
Inputs = dict[str, Column]
"""The columns that a model is given, by name."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A prediction task: a table, the roles of its columns, and its target as numbers. Make one with `build_problem`."""

    table: Table
    roles: Roles
    rows: Indices
    """The places in `table` of the rows that models can use."""
    y: NDArray[Any]
    """For every row of `table`: its target, or its class's place in `classes`. It is valid only at `rows`."""
    classes: tuple[str, ...]
    """Empty if the target is a number. Of two classes, the second is the one to find (the positive class)."""
    left_out: tuple[tuple[str, Indices], ...]
    """The other rows, grouped by reason. A reason is worded to follow "because"."""
    opened: "Problem | None" = None
    """The same task on the table as it was opened, where each row gets its side of a split."""

    @property
    def as_opened(self) -> "Problem":
        """The same task before any cleaning; this problem itself if it was built without one."""
        return self.opened or self

    @property
    def opened_places(self) -> Indices:
        """Each row's place in the table of `as_opened`."""
        return self.table.opened_places if self.opened else np.arange(len(self.table))

    @property
    def target(self) -> Column:
        return self.table[self.roles.target]

    @property
    def is_cut(self) -> bool:
        """Are the classes made by cutting a number?"""
        return bool(self.classes) and self.roles.cut is not None and self.target.kind == "number"

    @cached_property
    def class_sizes(self) -> Indices:
        """The number of usable rows in each class. Empty if the target is a number."""
        return np.bincount(self.y[self.rows]) if self.classes else np.zeros(0, np.intp)

    @property
    def has_rare_class(self) -> bool:
        """Whether the smallest class has under a fifth of the largest one's rows."""
        return bool(self.classes) and self.class_sizes.min() < RARE * self.class_sizes.max()

    @property
    def inputs(self) -> Inputs:
        """The columns that a model may be given, by name: all but the hidden truth of generated data."""
        return {column.name: column for column in self.table.columns if not column.hidden}

    def text(self, archived: bool = False) -> Column:
        """Return the main text column or, with `archived`, the column that has those texts as they were stored later."""
        if archived and not self.roles.archived:
            raise UserError("This model reads the archived text, but no column has that role.", "Choose one.")
        return self.table[self.roles.archived if archived else self.roles.text]

    def texts(self, recipe: Recipe) -> list[Column]:
        """Return the columns that a recipe's text features read."""
        # A name is "" if the recipe reads the archived text and the table has none. `text` then raises the error.
        return [self.table[name] if name else self.text(archived=True) for name in recipe.texts(self.roles)]

    def corpus(self, progress: Progress, archived: bool = False) -> Corpus:
        """Return the distinct texts of the main text column, or of the archived one, ready for counting."""
        return corpus_of(self.text(archived), progress)

    def targets(self, rows: Indices) -> Floats:
        """Return these rows' targets as a matrix: one column for a number, or a 0-or-1 column for each class."""
        if self.classes:
            return np.eye(len(self.classes))[self.y[rows]]
        return self.y[rows, None]

    def averageable(self) -> list[Floats]:
        """Return each form of the target that a leaking column of group means could have been calculated from.

        The forms are the target's own number, if it is one, and a 0 or 1 for each class. Each has a value for every row.
        """
        in_each_class = [(self.y == number).astype(float) for number in range(len(self.classes))]
        if self.target.kind == "number":
            return [self.target.values, *in_each_class]
        return in_each_class


def build_problem(
    table: Table, roles: Roles, by_time: bool = False, opened: Problem | None = None
) -> Problem:
    """Check the roles, code the target as numbers, and leave out the rows that no model can use.

    Those are rows with no target, rows with no time in a split by time, and the row of a class that has only one.

    Parameters
    ----------
    table, roles
        The data, and which of its columns are the target, the texts and the other inputs.
    by_time
        Whether the rows will be split by time.
    opened
        The same task before cleaning, from `opened_problem`. Splits are drawn on it, so that cleaning moves no row
        between training and test.

    Raises
    ------
    UserError
        If no model could be trained and tested on these rows.
    """
    check_roles(table, roles)
    target = table[roles.target]
    usable, left_out = _usable_rows(table, roles, by_time)
    if not usable.any():
        raise UserError(f"The target “{target.title}” is blank in every row.", "Choose another target.")

    y: NDArray[Any] = target.values
    classes: tuple[str, ...] = ()
    if roles.task == "classes":
        names, y = _named_classes(target, roles)
        sizes = np.bincount(y[usable], minlength=len(names))
        _check_class_sizes(target, names, sizes)
        # A class with one row cannot be both learned and tested. If it is the only class, `_check_rows` says so.
        alone = usable & (sizes[y] == 1)
        has_several_classes = np.count_nonzero(sizes) > 1
        if has_several_classes and alone.any():
            left_out.append((ONLY_ROW, np.flatnonzero(alone)))
            usable &= ~alone
        classes, y = _classes_in_use(target, roles, names, y, usable)

    problem = Problem(table, roles, np.flatnonzero(usable), y, classes, tuple(left_out), opened)
    _check_rows(problem)
    return problem


def opened_problem(table: Table, roles: Roles, by_time: bool) -> Problem:
    """Return the task on a table that is not yet cleaned. It serves only to draw the split into training and test rows.

    Unlike `build_problem`, it refuses nothing and keeps classes of one row, since the cleaning may repair either.
    With `by_time`, rows that have no time are left out.
    """
    target = table[roles.target]
    usable, _ = _usable_rows(table, roles, by_time)
    y = target.values
    classes: tuple[str, ...] = ()
    if roles.task == "classes" and usable.any():
        names, y = _named_classes(target, roles)
        classes, y = _classes_in_use(target, roles, names, y, usable)
    return Problem(table, roles, np.flatnonzero(usable), y, classes, ())


def _usable_rows(table: Table, roles: Roles, by_time: bool) -> tuple[Mask, list[tuple[str, Indices]]]:
    """Return a mask of the rows that have a target and, with `by_time`, a time; and the reasons for the others.

    Each reason comes with the places of its rows. A row is listed only under the first reason that applies to it.
    """
    target = table[roles.target]
    unread = np.isin(np.arange(len(table)), [row for row, _ in target.unread])
    reasons = [
        (f"“{target.title}” could not be read as a {target.kind}", unread),
        (f"“{target.title}” is missing", target.missing()),
    ]
    if by_time and roles.time:
        reasons.append((f"“{table[roles.time].title}” is missing", table[roles.time].missing()))
    usable = np.ones(len(table), bool)
    left_out = []
    for reason, applies in reasons:
        if (applies & usable).any():
            left_out.append((reason, np.flatnonzero(applies & usable)))
            usable &= ~applies
    return usable, left_out


def _named_classes(target: Column, roles: Roles) -> tuple[list[str], Indices]:
    """Return the classes under the names that the user gave them, and each row's place among those names.

    Classes that were given the same name become one class.
    """
    originals, y = _original_classes(target, roles.cut)
    if not roles.class_names:
        return originals, y
    names = list(dict.fromkeys(map(roles.class_name, originals)))
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places[roles.class_name(original)] for original in originals])[y]


def _check_class_sizes(target: Column, names: list[str], sizes: Indices) -> None:
    """Refuse a target with too many classes, or with several classes of which fewer than two have a second row.

    `sizes` holds the number of usable rows for each of `names`.
    """
    count = np.count_nonzero(sizes)
    if count > limits.CLASSES and list_separator(target):
        raise UserError(*about_lists(target))
    if count > limits.CLASSES:
        raise UserError(
            f"The target “{target.title}” has {count:,} different values; the limit for classes is {limits.CLASSES}.",
            "Predict it as a number, or choose another target.",
        )
    if count > 1 and np.count_nonzero(sizes > 1) < 2:
        name = names[int(np.flatnonzero(sizes == 1)[0])]
        raise UserError(f"The class “{name}” has only one row.", "Each class needs two rows or more.")


def _classes_in_use(
    target: Column, roles: Roles, names: list[str], y: Indices, usable: Mask
) -> tuple[tuple[str, ...], Indices]:
    """Drop the classes that no usable row has, and return the remaining names and each row's place among them.

    `y` holds each row's place in `names`, and `usable` is a mask of the same shape. If two classes remain, they are
    ordered so that the class to find is the second.
    """
    kept = np.unique(y[usable])
    classes = tuple(names[index] for index in kept)
    y = np.searchsorted(kept, y)
    # After a cut, the upper class is always the one to find.
    may_swap = len(classes) == 2 and roles.cut is None
    if may_swap and _first_is_positive(target, classes, y[usable], roles.sought):
        return classes[::-1], 1 - y
    return classes, y


def _check_rows(problem: Problem) -> None:
    """Refuse a problem whose usable rows all have the same target, are too few, or have no text."""
    target = problem.target
    rows = problem.rows
    y = problem.y
    if np.ptp(y[rows]) == 0:
        value = problem.classes[0] if problem.classes else target.show(y[rows[0]])
        remedy = "Choose another target."
        if problem.roles.cut is not None:
            remedy = "Change the value that divides the two classes."
        raise UserError(
            f"The target “{target.title}” has only one value ({value}), so there is nothing to predict.",
            remedy,
        )
    if len(rows) < limits.FEWEST_ROWS:
        raise UserError(
            f"Only {len(rows)} rows have a target, which is too few to train and test a model.",
            f"Use at least {limits.FEWEST_ROWS} rows; a few hundred are better.",
        )
    for column in (problem.table[name] for name in problem.roles.texts):
        if not any(text.strip() for text in column.values[rows]):
            raise UserError(f"The text column “{column.title}” is blank in every row.", "Choose another.")


def _first_is_positive(target: Column, classes: tuple[str, ...], y: Indices, sought: str) -> bool:
    """Say whether the first of two classes is the one to find, which precision, recall and F1 are about.

    That class is `sought`, if the user has chosen one. Otherwise it is the larger number or the higher level; or else a
    name such as "yes"; or else a class with under a third of the rows; or else the later one in the alphabet.
    `y` is 0 or 1 for each usable row.
    """
    if sought in classes:
        return sought == classes[0]
    if target.kind == "number" or target.levels:
        return False
    first_means_yes, second_means_yes = (name.casefold() in YES for name in classes)
    if second_means_yes:
        return False
    share_of_second = y.mean()
    return first_means_yes or share_of_second > CLEAR_MAJORITY


def _original_classes(target: Column, cut: float | None) -> tuple[list[str], Indices]:
    """Return the target's classes, and each row's place among them.

    With a `cut`, a number target has two classes: below it, and from it up. Otherwise each distinct value is a class.
    """
    if cut is not None and target.kind == "number":
        return [f"below {cut:.15g}", f"{cut:.15g} or more"], (target.values >= cut).astype(np.intp)
    names, codes = coded(target)
    return list(names), codes


def check_roles(table: Table, roles: Roles) -> None:
    """Refuse a role that is missing, given twice, or given to a column that cannot have it, with a `UserError`."""
    if not roles.text or not roles.target:
        raise UserError("A model needs a text column and a target column.", "Choose both.")
    inputs = (*roles.texts, roles.archived, *roles.others)
    for name in filter(None, (*inputs, roles.target, roles.group, roles.time)):
        column = table[name]
        if column.doubt:
            raise column.doubt
        if column.hidden:
            raise UserError(f"“{column.title}” is the hidden truth.", "No model may use it.")
    target = table[roles.target]
    if roles.target in inputs:
        raise UserError(
            f"“{target.title}” is the target, so it cannot also be an input.", "Choose another column."
        )
    if twice := [name for name in roles.more_texts if inputs.count(name) > 1]:
        raise UserError(f"“{table[twice[0]].title}” is an input twice.", "Give it one role.")
    _check_kinds(table, roles)


def _check_kinds(table: Table, roles: Roles) -> None:
    """Refuse a text, a target or a time whose column holds the wrong kind of value."""
    target = table[roles.target]
    for name in filter(None, (*roles.texts, roles.archived)):
        if table[name].values.dtype != object:
            raise UserError(
                f"“{table[name].title}” contains {table[name].kind}s, not text.", "Choose a column of text."
            )
    if roles.task == "number" and target.kind != "number":
        raise UserError(
            f"The target “{target.title}” is not a number.", "Predict it as classes, or choose another."
        )
    if roles.time and table[roles.time].kind not in ("date", "number"):
        raise UserError(
            f"“{table[roles.time].title}” contains no dates and no numbers.", "Choose another time column."
        )
