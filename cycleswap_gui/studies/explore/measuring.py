"""What is measured: the label, its cross-fitted prediction, and the columns that it is set against."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.engine.explore.groups import membership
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


@dataclass(frozen=True, eq=False)
class Measured:
    problem: Problem
    name: str
    label: Floats
    predicted: Floats

    def errors(self, rows: Indices) -> Errors:
        return Errors.on(rows, self.label, self.predicted)


def label_of(w: Workspace, problem: Problem, choices: Choices) -> tuple[str, Floats]:
    """One class or, of a number, the values from a cut upwards. The usual cut comes nearest to halving the rows."""
    target = problem.target
    if problem.classes:
        index = shared.chosen_class(w, problem, choices)
        return shared.value_name(target, problem.classes[index], problem.is_cut), 1.0 * (problem.y == index)
    values, wanted = np.sort(problem.y[problem.rows]), w.explore.measure.cut
    cuts = set(np.quantile(values, [*np.arange(1, 20) / 20, 1], method="higher").tolist())
    cuts = {cut for cut in cuts | ({wanted} - {None}) if cut is not None and values[0] < cut <= values[-1]}
    usual = min(sorted(cuts), key=lambda cut: abs(np.searchsorted(values, cut) - len(values) / 2))
    options = [(cut, f"{target.show(cut)} or more") for cut in sorted(cuts)]
    cut = choices.settle(PATH + "cut", options, wanted, usual)
    return shared.value_name(target, f"{target.show(cut)} or more", True), 1.0 * (problem.y >= cut)


def measured(w: Workspace, progress: Progress, choices: Choices) -> Measured:
    problem = tables.problem_of(w, progress)
    name, label = label_of(w, problem, choices)
    e = w.explore
    recipe = Recipe(tfidf=True, min_df=e.min_df, chinese_words=e.chinese_words, balanced=e.measure.balanced)
    return Measured(problem, name, label, cross_fit(problem, label, recipe, w.split, progress))


def periods(w: Workspace, progress: Progress, choices: Choices) -> Periods | None:
    problem, wanted = tables.problem_of(w, progress), w.explore.measure
    columns = [c for c in shared.usable(problem) if c.kind != "category" and not c.levels]
    dated = [c for c in columns if c.name == w.roles.time] + [c for c in columns if c.kind == "date"]
    dates = [c.name for c in dated if len(np.unique(c.values[problem.rows][~c.missing()[problem.rows]])) > 1]
    options = [(None, "No time"), *shared.titled(problem, [c.name for c in columns])]
    name = choices.settle(PATH + "time", options, wanted.time, dates[0] if dates else None)
    if name is None:
        return None
    column = problem.table[name]
    if column.kind == "date":
        units = [
            ("auto", "To suit the data"),
            *((unit, f"{unit.title()}s") for unit in ("year", "month", "week", "day")),
        ]
        choices.settle(PATH + "period", units, wanted.period, "auto")
    return periods_of(column, problem.rows, wanted.period)


@dataclass(frozen=True, eq=False)
class Grouped:
    column: Column
    members: tuple[str, ...]
    names: tuple[str, str]
    """The group's, and the other rows'."""
    cluster: Column | None
    design: Design


def grouped(w: Workspace, time: Periods | None, progress: Progress, choices: Choices) -> Grouped:
    problem, wanted = tables.problem_of(w, progress), w.explore.measure
    sizes = shared.groupings(problem, progress)
    table, options = problem.table, shared.titled(problem, sizes)
    role = [name for name in sizes if name == w.roles.group]
    lists = [name for name in sizes if membership(table[name], progress).lists]
    few = sorted(
        (n for n in sizes if sizes[n] <= shared.FEW_VALUES), key=lambda n: table[n].kind != "category"
    )
    usual = [*(name for name in role if name in few), *lists, *few, *sizes][0]
    column = table[choices.settle(PATH + "group", options, wanted.group, usual)]
    group = membership(column, progress).within(problem.rows)

    values = group.commonest(shared.LISTED_VALUES)
    two = sizes[column.name] == 2
    if two:
        values.sort(key=group.names.index)
    members = tuple(value for value in values if value in wanted.members) or (values[-1 if two else 0],)
    choices[PATH + "members"] = [(value, value) for value in values], members
    rest = [value for value in values if value not in members]
    if not rest and sizes[column.name] == len(values):
        raise UserError(
            "Every value is in the group, so there is nothing to compare it with.", "Remove one value."
        )
    inside = shared.value_name(column, members[0] if len(members) == 1 else wording.joined(members, 3))
    names = inside, shared.value_name(column, rest[0]) if len(rest) == 1 else OTHERS

    many = [name for name in (*lists, *role) if name not in few]
    cluster = choices.settle(
        PATH + "cluster", [(None, "Each row alone"), *options], wanted.cluster, [*many, None][0]
    )
    places = (
        None if cluster is None else group if cluster == column.name else membership(table[cluster], progress)
    )
    design = Design.of(group, members, places, time.of_row if time else np.zeros(len(table), np.intp))
    return Grouped(column, members, names, None if cluster is None else table[cluster], design)
