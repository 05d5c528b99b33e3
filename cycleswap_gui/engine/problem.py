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


ONLY_ROW = "no other row has the same class"
RARE = 0.2
"""A class is rare if it has under this share of the commonest class's rows."""
Inputs = dict[str, Column]
"""The columns that a model is given, by name."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Row numbers are always the table's own. `y` is a number or a class's index, and counts only at `rows`."""

    table: Table
    roles: Roles
    rows: Indices
    y: NDArray[Any]
    classes: tuple[str, ...]
    left_out: tuple[tuple[str, Indices], ...]
    """Each reason, to follow "because", with its rows."""
    opened: "Problem | None" = None
    """The same task on the table as it was opened, where each row gets its side of a split."""

    @property
    def as_opened(self) -> "Problem":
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
        return np.bincount(self.y[self.rows]) if self.classes else np.zeros(0, np.intp)

    @property
    def has_rare_class(self) -> bool:
        return bool(self.classes) and self.class_sizes.min() < RARE * self.class_sizes.max()

    @property
    def inputs(self) -> Inputs:
        return {column.name: column for column in self.table.columns if not column.hidden}

    def text(self, archived: bool = False) -> Column:
        if archived and not self.roles.archived:
            raise UserError("This model reads the archived text, but no column has that role.", "Choose one.")
        return self.table[self.roles.archived if archived else self.roles.text]

    def texts(self, recipe: Recipe) -> list[Column]:
        """The columns that a recipe's text features read."""
        return [self.table[name] if name else self.text(True) for name in recipe.texts(self.roles)]

    def corpus(self, progress: Progress, archived: bool = False) -> Corpus:
        return corpus_of(self.text(archived), progress)

    def targets(self, rows: Indices) -> Floats:
        """The target as one column, or as a 0-or-1 column per class."""
        return np.eye(len(self.classes))[self.y[rows]] if self.classes else self.y[rows, None]

    def averageable(self) -> list[Floats]:
        """What a column of group means may be the mean of: the target's own number, or being in one class."""
        own = [self.target.values] * (self.target.kind == "number")
        return own + [1.0 * (self.y == n) for n in range(len(self.classes))]


def build_problem(
    table: Table, roles: Roles, by_time: bool = False, opened: Problem | None = None
) -> Problem:
    """Check the roles, code the target, and leave out the rows that no model can use."""
    check_roles(table, roles)
    target = table[roles.target]
    usable, left_out = _with_target(table, roles, by_time)
    if not usable.any():
        raise UserError(f"The target “{target.title}” is blank in every row.", "Choose another target.")

    y: NDArray[Any] = target.values
    classes: tuple[str, ...] = ()
    if roles.task == "classes":
        names, y = _named_classes(target, roles)
        alone = usable & _is_only_row(target, names, y, usable)
        if alone.any():
            left_out.append((ONLY_ROW, np.flatnonzero(alone)))
            usable &= ~alone
        classes, y = _in_use(target, roles, names, y, usable)

    problem = Problem(table, roles, np.flatnonzero(usable), y, classes, tuple(left_out), opened)
    _check_rows(problem)
    return problem


def opened_problem(table: Table, roles: Roles, by_time: bool) -> Problem:
    """The task before any cleaning, only for drawing a split. Nothing is refused, since the cleaning may mend it."""
    target = table[roles.target]
    usable, _ = _with_target(table, roles, by_time)
    y, classes = target.values, tuple[str, ...]()
    if roles.task == "classes" and usable.any():
        classes, y = _in_use(target, roles, *_named_classes(target, roles), usable)
    return Problem(table, roles, np.flatnonzero(usable), y, classes, ())


def _with_target(table: Table, roles: Roles, by_time: bool) -> tuple[Mask, list[tuple[str, Indices]]]:
    """The rows that have a target, and a time if the split needs one; then each reason why the others have not."""
    target = table[roles.target]
    unread = np.isin(np.arange(len(table)), [row for row, _ in target.unread])
    reasons = [
        (f"“{target.title}” could not be read as a {target.kind}", unread),
        (f"“{target.title}” is missing", target.missing()),
    ]
    if by_time and roles.time:
        reasons.append((f"“{table[roles.time].title}” is missing", table[roles.time].missing()))
    usable, left_out = np.ones(len(table), bool), []
    for reason, rows in reasons:
        if (rows & usable).any():
            left_out.append((reason, np.flatnonzero(rows & usable)))
            usable &= ~rows
    return usable, left_out


def _named_classes(target: Column, roles: Roles) -> tuple[list[str], Indices]:
    """The classes under the user's names, and each row's place among them. Classes with one name are one class."""
    originals, y = _classes(target, roles.cut)
    if not roles.class_names:
        return originals, y
    names = list(dict.fromkeys(map(roles.class_name, originals)))
    places = {name: place for place, name in enumerate(names)}
    return names, np.array([places[roles.class_name(each)] for each in originals])[y]


def _is_only_row(target: Column, names: list[str], y: Indices, usable: Mask) -> Mask:
    """The rows whose class has no other row, so that it cannot be both learned and tested."""
    sizes = np.bincount(y[usable], minlength=len(names))
    count = np.count_nonzero(sizes)
    if count > limits.CLASSES and list_separator(target):
        raise UserError(*about_lists(target))
    if count > limits.CLASSES:
        raise UserError(
            f"The target “{target.title}” has {count:,} different values; the limit for classes is {limits.CLASSES}.",
            "Predict it as a number, or choose another target.",
        )
    if count == 1:
        return np.zeros(len(y), bool)  # `_check_rows` says that there is nothing to predict
    if np.count_nonzero(sizes > 1) < 2:
        name = names[int(np.flatnonzero(sizes == 1)[0])]
        raise UserError(f"The class “{name}” has only one row.", "Each class needs two rows or more.")
    return sizes[y] == 1


def _in_use(
    target: Column, roles: Roles, names: list[str], y: Indices, usable: Mask
) -> tuple[tuple[str, ...], Indices]:
    """Only the classes of the usable rows, numbered again. Of two, the second is the one to find."""
    kept = np.unique(y[usable])
    classes, y = tuple(names[index] for index in kept), np.searchsorted(kept, y)
    if len(classes) == 2 and roles.cut is None and _seeks_first(target, classes, y[usable], roles.sought):
        return classes[::-1], 1 - y
    return classes, y


def _check_rows(problem: Problem) -> None:
    target, rows, y = problem.target, problem.rows, problem.y
    if np.ptp(y[rows]) == 0:
        value = problem.classes[0] if problem.classes else target.show(y[rows[0]])
        raise UserError(
            f"The target “{target.title}” has only one value ({value}), so there is nothing to predict.",
            "Choose another target."
            if problem.roles.cut is None
            else "Change the value that divides the two classes.",
        )
    if len(rows) < limits.FEWEST_ROWS:
        raise UserError(
            f"Only {len(rows)} rows have a target, which is too few to train and test a model.",
            f"Use at least {limits.FEWEST_ROWS} rows; a few hundred are better.",
        )
    for column in (problem.table[name] for name in problem.roles.texts):
        if not any(text.strip() for text in column.values[rows]):
            raise UserError(f"The text column “{column.title}” is blank in every row.", "Choose another.")


def _seeks_first(target: Column, classes: tuple[str, ...], y: Indices, sought: str) -> bool:
    """The class to find is the one that means yes. Failing that it is a clearly rarer one, or else the later."""
    if sought in classes:
        return sought == classes[0]
    first, second = (name.casefold() in YES for name in classes)
    return target.kind != "number" and not target.levels and not second and (first or y.mean() > 2 / 3)


def _classes(target: Column, cut: float | None) -> tuple[list[str], Indices]:
    if cut is not None and target.kind == "number":
        return [f"below {cut:.15g}", f"{cut:.15g} or more"], (target.values >= cut).astype(np.intp)
    names, codes = coded(target)
    return list(names), codes


def check_roles(table: Table, roles: Roles) -> None:
    """Refuse a role that is missing, given twice, or given to a column that cannot have it."""
    if not roles.text or not roles.target:
        raise UserError("A model needs a text column and a target column.", "Choose both.")
    readable = (*roles.texts, roles.archived, *roles.others)
    for name in filter(None, (*readable, roles.target, roles.group, roles.time)):
        if doubt := table[name].doubt:
            raise doubt
        if table[name].hidden:
            raise UserError(f"“{table[name].title}” is the hidden truth.", "No model may use it.")
    target = table[roles.target]
    if roles.target in readable:
        raise UserError(
            f"“{target.title}” is the target, so it cannot also be an input.", "Choose another column."
        )
    if twice := [name for name in roles.more_texts if readable.count(name) > 1]:
        raise UserError(f"“{table[twice[0]].title}” is an input twice.", "Give it one role.")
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
