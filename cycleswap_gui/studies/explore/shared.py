"""What the four studies share: choices that depend on the data, the words, and the target as a mean."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.explore.groups import Mean, mean_of, membership
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.panel import Bar, Evidence, Panel, Tone, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Generated, Recipe, Workspace

Options = Sequence[tuple[Any, str]]
FEW_VALUES = 12
LISTED_VALUES = 200
FEWEST_TO_NAME = 5
"""A headline makes no claim about fewer texts."""


class Choices(dict[str, tuple[Options, Any]]):
    """For each setting whose options depend on the data, by its path: the options, and the one in use."""

    def settle(self, path: str, options: Options, wanted: Any, usual: Any) -> Any:
        value = wanted if any(wanted == option for option, _ in options) else usual
        self[path] = options, value
        return value


@dataclass(frozen=True, eq=False, kw_only=True)
class ExplorePanel(Panel):
    choices: Choices = field(default_factory=Choices)
    texts: Evidence | None = None
    """The texts of what is selected."""


def vocabulary_options(w: Workspace) -> Recipe:
    e = w.explore
    return Recipe(
        stop_words=e.stop_words, own_stop_words=e.own_stop_words, stem=e.stem, pairs=e.pairs, min_df=e.min_df
    )


def usable(problem: Problem) -> list[Column]:
    """The columns other than the target, the texts and the hidden truth."""
    roles = problem.roles
    taken = (roles.target, roles.text, roles.archived)
    return [
        column
        for column in problem.table.columns
        if not (column.hidden or column.doubt or column.name in taken or column.kind == "text")
    ]


@cached
def groupings(problem: Problem, progress: Progress) -> dict[str, int]:
    """The columns that sort the rows into groups, each with its number of values. Identifiers do not."""
    found = {}
    for column in usable(problem):
        progress("Finding groups", 0)
        if column.kind == "category" or column.name == problem.roles.group or has_few_numbers(column):
            found[column.name] = int(
                np.count_nonzero(membership(column, progress).within(problem.rows).sizes)
            )
    return {name: count for name, count in found.items() if 1 < count <= len(problem.rows) / 2}


def has_few_numbers(column: Column) -> bool:
    return column.kind == "number" and len(np.unique(column.values)) <= FEW_VALUES


def titled(problem: Problem, names: Sequence[str] | dict[str, int]) -> list[tuple[Any, str]]:
    return [(name, problem.table[name].title) for name in names]


def value_name(column: Column, value: str, is_range: bool = False) -> str:
    """A value in words that make sense alone: "coast", but "stars 4" and "crude = 1"."""
    title = wording.clipped(column.title, 24)
    if is_range:
        return f"{title} {value}"
    if value.lower() in ("yes", "no", "true", "false", "y", "n") or not any(map(str.isalpha, value)):
        return f"{title} = {value}"
    return wording.clipped(value, 30)


def chosen_class(w: Workspace, problem: Problem, choices: Choices) -> int:
    """Unless told otherwise: the second of two classes, or the rarest of more."""
    sizes = np.bincount(problem.y[problem.rows])
    usual = problem.classes[1 if len(sizes) == 2 else int(sizes.argmin())]
    options = [(name, value_name(problem.target, name, problem.is_cut)) for name in problem.classes]
    return problem.classes.index(choices.settle("explore.of_class", options, w.explore.of_class, usual))


@dataclass(frozen=True, eq=False)
class Response:
    """The target as something to average: its number, or whether a row is of one class."""

    values: Floats
    title: str
    unit: str
    is_share: bool
    decimals: int = 1

    @classmethod
    def of(cls, w: Workspace, problem: Problem, choices: Choices) -> "Response":
        target = problem.target
        if not problem.classes or problem.is_cut:
            decimals = int(np.clip(2 - np.floor(np.log10(3 * target.values[problem.rows].std())), 0, 9))
            return cls(
                target.values, f"mean {wording.clipped(target.title, 24)}", w.roles.unit, False, decimals
            )
        index = chosen_class(w, problem, choices)
        name = value_name(target, problem.classes[index])
        return cls(1.0 * (problem.y == index), f"share of {wording.quoted(name)}", "", True)

    def mean(self, rows: Indices) -> Mean:
        return mean_of(self.values[rows], self.is_share)

    def show(self, value: float, unit: bool = False) -> wording.Cell:
        if not np.isfinite(value):
            return wording.number(value)
        if self.is_share:
            return wording.percent(value, self.decimals)
        currency = self.unit[-1:] in tuple(wording.CURRENCY_SIGNS)
        return wording.amount(value, self.unit if unit or currency else "", self.decimals)

    def interval(self, mean: Mean) -> str:
        return wording.span(self.show(mean.low), self.show(mean.high))

    def axis(self, overall: float) -> str:
        return wording.with_unit(
            f"Gap to the overall {self.show(overall)}", "points" if self.is_share else self.unit
        )

    def bar(
        self,
        label: str,
        mean: Mean,
        base: float,
        key: Hashable | None = None,
        evidence: Evidence | None = None,
    ) -> Bar:
        """The gap to `base`, grey unless the interval leaves it out. The whisker is the interval's nearer half."""
        gap, scale = mean.value - base, 100 if self.is_share else 1
        tone: Tone = "down" if mean.high < base else "up" if mean.low > base else "baseline"
        margin = mean.high - mean.value if gap < 0 else mean.value - mean.low
        text = self.show(mean.value) if mean.count else "no texts"
        return Bar(label, scale * gap, text, tone, scale * np.nan_to_num(margin), evidence=evidence, key=key)


def offer(w: Workspace, dataset: str) -> str:
    """The built-in data set that shows a view, unless it is open already."""
    return "" if isinstance(w.source, Generated) and w.source.dataset == dataset else dataset


def noted(problem: Problem, *notes: str) -> str:
    return " ".join(filter(None, [*notes, *tables.caveats(problem)]))
