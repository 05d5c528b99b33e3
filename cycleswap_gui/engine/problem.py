"""A table with roles: what is to be predicted, from what, on which rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cycleswap_gui import limits
from cycleswap_gui.engine.corpus import Corpus, corpus_of
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, Table, coded
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Recipe, Roles

YES = frozenset({"yes", "y", "true", "t", "positive", "pos", "good", "high", "是", "好评"})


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

    def balances(self, recipe: Recipe) -> bool:
        return self.has_rare_class if recipe.balanced is None else recipe.balanced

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


def build_problem(table: Table, roles: Roles, by_time: bool = False) -> Problem:
    _check_roles(table, roles)
    target = table[roles.target]
    usable = np.ones(len(table), bool)
    left_out = []

    def leave_out(reason: str, rows: Mask) -> None:
        if (rows & usable).any():
            left_out.append((reason, np.flatnonzero(rows & usable)))
            usable[rows] = False

    unread = np.isin(np.arange(len(table)), [row for row, _ in target.unread])
    leave_out(f"“{target.title}” could not be read as a {target.kind}", unread)
    leave_out(f"“{target.title}” is missing", target.missing())
    if by_time and roles.time:
        leave_out(f"“{table[roles.time].title}” is missing", table[roles.time].missing())
    if not usable.any():
        raise UserError(f"The target “{target.title}” is blank in every row.", "Choose another target.")

    y: NDArray[Any] = target.values
    classes: tuple[str, ...] = ()
    if roles.task == "classes":
        originals, y = _classes(target, roles.cut)
        names = list(dict.fromkeys(map(roles.class_name, originals)))
        if roles.class_names:
            places = {name: place for place, name in enumerate(names)}
            y = np.array([places[roles.class_name(each)] for each in originals])[y]
        sizes = np.bincount(y[usable], minlength=len(names))
        if np.count_nonzero(sizes) > limits.CLASSES:
            raise UserError(
                f"The target “{target.title}” has {np.count_nonzero(sizes):,} different values; "
                f"the limit for classes is {limits.CLASSES}.",
                "Predict it as a number, or choose another target.",
            )
        if np.count_nonzero(sizes) > 1:
            if np.count_nonzero(sizes > 1) < 2:
                lonely = names[int(np.flatnonzero(sizes == 1)[0])]
                raise UserError(
                    f"The class “{lonely}” has only one row.", "Each class needs two rows or more."
                )
            for lonely_class in np.flatnonzero(sizes == 1):
                leave_out(f"the class “{names[lonely_class]}” has only one row", y == lonely_class)
        kept = np.unique(y[usable])
        classes, y = tuple(names[index] for index in kept), np.searchsorted(kept, y)
        if len(classes) == 2 and roles.cut is None and _seeks_first(target, classes, y[usable], roles.sought):
            classes, y = classes[::-1], 1 - y

    rows = np.flatnonzero(usable)
    if np.ptp(y[rows]) == 0:
        value = classes[0] if classes else target.show(y[rows[0]])
        raise UserError(
            f"The target “{target.title}” has only one value ({value}), so there is nothing to predict.",
            "Choose another target."
            if roles.cut is None
            else "Change the value that divides the two classes.",
        )
    if len(rows) < limits.FEWEST_ROWS:
        raise UserError(
            f"Only {len(rows)} rows have a target, which is too few to train and test a model.",
            f"Use at least {limits.FEWEST_ROWS} rows; a few hundred are better.",
        )
    for column in (table[name] for name in roles.texts):
        if not any(text.strip() for text in column.values[rows]):
            raise UserError(f"The text column “{column.title}” is blank in every row.", "Choose another.")
    return Problem(table, roles, rows, y, classes, tuple(left_out))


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


def _check_roles(table: Table, roles: Roles) -> None:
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
