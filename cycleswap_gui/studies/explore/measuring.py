"""What is measured: the label, its cross-fitted prediction, and the columns that it is set against."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.explore.groups import Membership, membership
from cycleswap_gui.engine.explore.measurement import Errors, cross_fit
from cycleswap_gui.engine.explore.periods import Periods, periods_of
from cycleswap_gui.engine.explore.regression import Design
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.explore import shared
from cycleswap_gui.studies.explore.shared import Choices
from cycleswap_gui.workspace import Recipe, Workspace

OTHERS = "the others"
PATH = "explore.measure."
CUT_QUANTILES = np.arange(1, 21) / 20
"""A number can be cut at every 5% of the rows."""
PERIOD_OPTIONS = (
    ("auto", "To suit the data"),
    ("year", "Years"),
    ("month", "Months"),
    ("week", "Weeks"),
    ("day", "Days"),
)


@dataclass(frozen=True, eq=False)
class Measured:
    """A label and a classifier's prediction of it. Each is 1 or 0 for every row of the table that has a target."""

    problem: Problem
    name: str
    """What 1 means, such as "strike" or "rating is 4 or more"."""
    label: Floats
    predicted: Floats

    def errors(self, rows: Indices) -> Errors:
        """Return the prediction's false positives and false negatives in these rows."""
        return Errors.on(rows, self.label, self.predicted)


@dataclass(frozen=True, eq=False)
class Grouped:
    """The group whose difference from the other rows is measured, and the regression that measures it."""

    column: Column
    members: tuple[str, ...]
    """The column's values that are in the group."""
    names: tuple[str, str]
    """The group's, and the other rows'."""
    cluster: Column | None
    """The column that the standard errors are clustered by."""
    design: Design


def label_of(w: Workspace, problem: Problem, choices: Choices) -> tuple[str, Floats]:
    """Return the label's name and its 1 or 0 for each row: one class or, of a number, the values from a cut upwards.

    The usual cut is the one that comes nearest to halving the rows.
    """
    target = problem.target
    if problem.classes:
        index = shared.chosen_class(w, problem, choices)
        name = shared.value_name(target, problem.classes[index], problem.is_cut)
        return name, (problem.y == index).astype(float)

    values = np.sort(problem.y[problem.rows])
    wanted = w.explore.measure.cut
    candidates = set(np.quantile(values, CUT_QUANTILES, method="higher").tolist())
    if wanted is not None:
        candidates.add(wanted)
    cuts = sorted(
        cut for cut in candidates if values[0] < cut <= values[-1]
    )  # each leaves rows on both sides
    usual = min(cuts, key=lambda cut: abs(np.searchsorted(values, cut) - len(values) / 2))
    cut = choices.settle(PATH + "cut", [(cut, f"{target.show(cut)} or more") for cut in cuts], wanted, usual)
    return shared.value_name(target, f"{target.show(cut)} or more", True), (problem.y >= cut).astype(float)


def measured(w: Workspace, progress: Progress, choices: Choices) -> Measured:
    """Predict every row's label from its text alone, with TF-IDF and logistic regression fitted on the other folds."""
    problem = tables.problem_of(w, progress)
    name, label = label_of(w, problem, choices)
    explore = w.explore
    recipe = Recipe(
        tfidf=True,
        min_df=explore.min_df,
        chinese_words=explore.chinese_words,
        balanced=explore.measure.balanced,
    )
    return Measured(problem, name, label, cross_fit(problem, label, recipe, w.split, progress))


def periods(w: Workspace, progress: Progress, choices: Choices) -> Periods | None:
    """Return each row's period, or None if there is no time column.

    The user can choose any column of dates or numbers. The usual one has the time role, or else is the first of dates.
    """
    problem = tables.problem_of(w, progress)
    wanted = w.explore.measure
    columns = [column for column in shared.usable(problem) if column.kind != "category" and not column.levels]
    with_role = [column for column in columns if column.name == w.roles.time]
    of_dates = [column for column in columns if column.kind == "date"]
    usual = next((column.name for column in with_role + of_dates if _varies(column, problem.rows)), None)
    options = [(None, "No time"), *shared.titled(problem, [column.name for column in columns])]
    name = choices.settle(PATH + "time", options, wanted.time, usual)
    if name is None:
        return None
    column = problem.table[name]
    if column.kind == "date":
        choices.settle(PATH + "period", PERIOD_OPTIONS, wanted.period, "auto")
    return periods_of(column, problem.rows, wanted.period)


def _varies(column: Column, rows: Indices) -> bool:
    """Return whether the column has at least two different values in these rows."""
    filled_rows = rows[~column.missing()[rows]]
    return len(np.unique(column.values[filled_rows])) > 1


def grouped(w: Workspace, time: Periods | None, progress: Progress, choices: Choices) -> Grouped:
    """Settle the group column, the values in the group and the cluster column, and lay out the regression."""
    problem = tables.problem_of(w, progress)
    table = problem.table
    wanted = w.explore.measure
    value_counts = shared.groupings(problem, progress)
    options = shared.titled(problem, value_counts)
    usual_group, usual_cluster = _usual_columns(problem, value_counts, progress)

    column = table[choices.settle(PATH + "group", options, wanted.group, usual_group)]
    group = membership(column, progress).within(problem.rows)
    members, names = _members(column, group, wanted.members, choices)

    cluster_options = [(None, "Each row alone"), *options]
    cluster_name = choices.settle(PATH + "cluster", cluster_options, wanted.cluster, usual_cluster)
    cluster = None if cluster_name is None else table[cluster_name]
    if cluster is None:
        clusters = None
    elif cluster_name == column.name:
        clusters = (
            group  # the same object tells `Design` that each listed value is in the group or not by itself
        )
    else:
        clusters = membership(cluster, progress)
    period_of_row = time.of_row if time else np.zeros(len(table), np.intp)
    return Grouped(column, members, names, cluster, Design.of(group, members, clusters, period_of_row))


def _usual_columns(
    problem: Problem, value_counts: dict[str, int], progress: Progress
) -> tuple[str, str | None]:
    """Return the group column and the cluster column that are used until the user chooses.

    A group is best a column with few values, and a cluster one with many. The group role comes first for the group,
    and a column whose cells list several values, such as places, comes first for the cluster.
    """
    table = problem.table
    with_role = [name for name in value_counts if name == problem.roles.group]
    with_lists = [name for name in value_counts if membership(table[name], progress).lists]
    with_few = [name for name, count in value_counts.items() if count <= shared.FEW_VALUES]
    with_few.sort(key=lambda name: table[name].kind != "category")  # categories before numbers

    groups = [*(name for name in with_role if name in with_few), *with_lists, *with_few, *value_counts]
    clusters = [name for name in (*with_lists, *with_role) if name not in with_few]
    return groups[0], clusters[0] if clusters else None


def _members(
    column: Column, group: Membership, wanted: tuple[str, ...], choices: Choices
) -> tuple[tuple[str, ...], tuple[str, str]]:
    """Return the values that are in the group, and the names of the group and of the other rows.

    Until the user ticks any, the group is the second of two values, or the most common of more.
    """
    value_count = np.count_nonzero(group.sizes)
    values = group.commonest(shared.LISTED_VALUES)
    if value_count == 2:
        values.sort(key=group.names.index)
    usual = values[-1] if value_count == 2 else values[0]
    members = tuple(value for value in values if value in wanted) or (usual,)
    choices[PATH + "members"] = [(value, value) for value in values], members

    rest = [value for value in values if value not in members]
    if len(members) == value_count:
        raise UserError(
            "Every value is in the group, so there is nothing to compare it with.", "Remove one value."
        )
    inside = shared.value_name(column, wording.joined(members, 3))
    outside = shared.value_name(column, rest[0]) if len(rest) == 1 else OTHERS
    return members, (inside, outside)
