"""A notebook's code for the split. It defines `train` and `test` or, with several folds, a list `folds` of such pairs."""

from collections.abc import Sequence

import numpy as np

from cycleswap_gui.engine.features.code.notebook import in_data
from cycleswap_gui.engine.features.code.source import Code, assigned, call, literal, written
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.export import rows
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Split, Workspace

_DATA = Code("data")


def lines(w: Workspace, side_columns: Sequence[str], progress: Progress) -> list[str]:
    """The lines that give the app's training and test rows.

    They are scikit-learn's own calls, unless the exported data has `side_columns`, one for each fold.
    """
    problem = tables.problem_of(w, progress)
    if side_columns:
        return _from_columns(side_columns)
    if w.split.by == "time":
        return [*_by_time(w, problem, progress), *_groups_apart(w)]
    if w.split.by == "group":
        return _by_group(w, problem)
    return _at_random(w.split, stratified=w.split.by == "stratified" and bool(problem.classes))


def _from_columns(side_columns: Sequence[str]) -> list[str]:
    """Lines that read each row's side from the data."""
    comment = "# CycleSwap chose the sides on the table as it was opened, before any cleaning."
    if len(side_columns) == 1:
        return [comment, assigned("train, test", call("sides", _DATA, side_columns[0]))]
    return [
        comment,
        assigned("columns", list(side_columns)),
        "folds = [sides(data, each) for each in columns]",
    ]


def _at_random(split: Split, stratified: bool) -> list[str]:
    """Lines for a random split. If it is `stratified`, each class has the same share on both sides."""
    classes = Code("data[target]")
    if split.folds == 1:
        options = {"test_size": split.test_share, "random_state": split.seed}
        sides = call("train_test_split", _DATA, **options, stratify=classes if stratified else None)
        return [assigned("train, test", sides)]
    kind = "StratifiedKFold" if stratified else "KFold"
    indices = call("splitter.split", _DATA, classes) if stratified else call("splitter.split", _DATA)
    return [
        assigned("splitter", call(kind, split.folds, shuffle=True, random_state=split.seed)),
        f"folds = [(data.iloc[train], data.iloc[test]) for train, test in {written(indices)}]",
    ]


def _by_group(w: Workspace, problem: Problem) -> list[str]:
    """Lines for a split that keeps each group on one side."""
    split = w.split
    groups = assigned("groups", _groups(w.roles.group, problem))
    if split.folds > 1:
        return [groups, f"folds = group_folds(data, groups, {split.folds}, seed={split.seed})"]
    return [
        groups,
        assigned(
            "splitter", call("GroupShuffleSplit", 1, test_size=split.test_share, random_state=split.seed)
        ),
        "train, test = (data.iloc[rows] for rows in next(splitter.split(data, groups=groups)))",
    ]


def _groups(name: str, problem: Problem) -> object:
    """The source for each row's group, in values that sort as the app's groups do.

    Groups are sorted before they are shuffled. So a category with an order of its own is turned into numbers, and
    so is a number or a date that has gaps.
    """
    column = problem.table[name]
    if column.values.dtype != object:
        if column.missing()[problem.rows].any():
            return Code(f"pd.factorize({in_data(name)}, sort=True, use_na_sentinel=False)[0]")
    elif order := column.own_order():
        return call(f"{in_data(name)}.map", {level: rank for rank, level in enumerate(order)})
    return in_data(name)


def _by_time(w: Workspace, problem: Problem, progress: Progress) -> list[str]:
    """Lines that train on the past and test on what follows. They state the time at which each test begins."""
    name = w.roles.time
    first_test_rows = np.array([fold.test[0] for fold in fits.folds(w, progress)])
    starts = rows.values_of(problem.table[name], first_test_rows)
    sorting = [f'data = data.sort_values({literal(name)}, kind="stable")', f"time = {in_data(name)}"]
    if len(starts) == 1:
        start = assigned("start", starts[0]) + "  # where the test rows begin"
        return [*sorting, start, "train, test = data[time < start], data[time >= start]"]
    return [
        *sorting,
        "# Each fold is tested from its own start up to the next one.",
        assigned("starts", starts),
        "fold = sum(time >= start for start in starts)",
        f"folds = [(data[fold < n], data[fold == n]) for n in range(1, {len(starts) + 1})]",
    ]


def _groups_apart(w: Workspace) -> list[str]:
    """The line that follows a split by time, if that must also keep each group on one side."""
    if not w.split.new_groups:
        return []
    group = literal(w.roles.group)
    if w.split.folds == 1:
        return [f"train, test = groups_apart(train, test, {group})"]
    return [f"folds = [groups_apart(train, test, {group}) for train, test in folds]"]
