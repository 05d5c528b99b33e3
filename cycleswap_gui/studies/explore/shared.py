"""What the four studies share: choices that depend on the data, the words, and the target as an average."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.groups import (
    Average,
    has_long_tail,
    mean_of,
    median_of,
    membership,
    share_of,
)
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.panel import Bar, Evidence, Panel, Tone, wording
from cycleswap_gui.panel.labels import Name, as_id
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Generated, Recipe, Workspace

Options = Sequence[tuple[Any, str]]
FEW_VALUES = 12
LISTED_VALUES = 200
TONES: dict[int, Tone] = {1: "up", 0: "baseline", -1: "down"}
"""By leaning: grey may be luck."""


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
        stop_words=e.stop_words,
        own_stop_words=e.own_stop_words,
        stem=e.stem,
        pairs=e.pairs,
        min_df=e.min_df,
        chinese_words=e.chinese_words,
    )


def usable(problem: Problem) -> list[Column]:
    """The columns other than the target, the texts and the hidden truth."""
    roles = problem.roles
    taken = (roles.target, *roles.texts, roles.archived)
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
    """A value in words that make sense alone: "coast", but "stars below 4" and "crude is 1"."""
    title = wording.clipped(column.title, 24)
    if is_range:
        return f"{title} {value}"
    if value.lower() in ("yes", "no", "true", "false", "y", "n") or not any(map(str.isalpha, value)):
        return Name(as_id(f"{title} {value}"), f"{title} is {value}")  # a lesson can write "crude = 1"
    return wording.clipped(value, 30)


def chosen_class(w: Workspace, problem: Problem, choices: Choices) -> int:
    """Unless told otherwise: the second of two classes, or the rarest of more."""
    sizes = problem.class_sizes
    usual = problem.classes[1 if len(sizes) == 2 else int(sizes.argmin())]
    options = [(name, value_name(problem.target, name, problem.is_cut)) for name in problem.classes]
    return problem.classes.index(choices.settle("explore.of_class", options, w.explore.of_class, usual))


@dataclass(frozen=True, eq=False)
class Response:
    """The target as something to average: its number, or whether a row is of one class."""

    values: Floats
    rows: Indices
    kind: Literal["mean", "median", "share"]
    name: str
    unit: str = ""
    decimals: int = 1

    @classmethod
    def of(cls, w: Workspace, problem: Problem, choices: Choices) -> "Response":
        target, rows = problem.target, problem.rows
        if problem.classes and not problem.is_cut:
            index = chosen_class(w, problem, choices)
            name = wording.quoted(value_name(target, problem.classes[index]))
            return cls(1.0 * (problem.y == index), rows, "share", f"of {name}")
        values = target.values[rows]
        tailed = has_long_tail(values)
        spread = np.ptp(np.quantile(values, [0.25, 0.75])) if tailed else values.std()
        decimals = int(np.clip(2 - np.floor(np.log10(3 * spread)), 0, 9))
        name = f"of “{wording.clipped(target.title, 24)}”"
        return cls(target.values, rows, "median" if tailed else "mean", name, w.roles.unit, decimals)

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def scale(self) -> int:
        """Shares differ by percentage points."""
        return 100 if self.kind == "share" else 1

    @cached_property
    def _all(self) -> Floats:
        return self.values[self.rows]

    @cached_property
    def overall(self) -> float:
        return self.centre(self.rows)

    def centre(self, rows: Indices) -> float:
        values = self.values[rows]
        return float(np.median(values) if self.kind == "median" else values.mean()) if len(rows) else np.nan

    def average(self, rows: Indices) -> Average:
        values = self.values[rows]
        if not len(rows):
            return Average(0, np.nan)
        if self.kind == "mean":
            return mean_of(values, self._all)
        return median_of(values) if self.kind == "median" else share_of(values)

    def leanings(self, groups: Sequence[Indices]) -> list[int]:
        """For each group: +1 or −1 if it is above or below the rest by more than luck, among all groups; else 0."""
        high = np.zeros(len(self.values), bool)
        high[self.rows] = self._all == 1 if self.kind == "share" else claims.upper_half(self._all)
        sizes, hits = np.array([(len(rows), high[rows].sum()) for rows in groups], float).T
        found = claims.counted_leanings(sizes, hits, len(self.rows), int(high.sum()))
        gaps = [self.centre(rows) - self.overall for rows in groups]
        return [int(leaning) * (leaning * gap > 0).item() for leaning, gap in zip(found, gaps, strict=True)]

    def show(self, value: float, unit: bool = False) -> wording.Cell:
        if not np.isfinite(value):
            return wording.number(value)
        if self.kind == "share":
            return wording.percent(value, self.decimals)
        currency = self.unit[-1:] in tuple(wording.CURRENCY_SIGNS)
        return wording.amount(value, self.unit if unit or currency else "", self.decimals)

    def interval(self, average: Average) -> str:
        if np.isnan(average.low):
            return "too few texts"
        return wording.span(self.show(average.low), self.show(average.high))

    @property
    def axis(self) -> str:
        unit = "percentage points" if self.kind == "share" else self.unit
        return wording.with_unit(f"Difference from the overall {self.show(self.overall)}", unit)

    def bar(self, label: str, average: Average, leaning: int, key: Hashable) -> Bar:
        """The difference from all rows."""
        gap = self.scale * (average.value - self.overall)
        margin, lean = (
            self.scale
            * np.nan_to_num([average.high - average.low, average.high + average.low - 2 * average.value])
            / 2
        )
        text = f"{wording.number(gap, self.decimals, True)} ({self.show(average.value)})"
        return Bar(
            label, gap, text if average.count else "no texts", TONES[leaning], margin, key=key, lean=lean
        )

    def notes(self, averages: Sequence[Average]) -> list[str]:
        withheld = any(each.count and np.isnan(each.low) for each in averages)
        return [
            f"The thin lines are 95% intervals.{' A bar without a line has too few texts.' * withheld}",
            "A grey bar could be luck.",
            "These are medians, because a few extreme values would change a mean too much."
            * (self.kind == "median"),
        ]


def offer(w: Workspace, dataset: str) -> str:
    """The built-in data set that shows a view, unless it is open already."""
    return "" if isinstance(w.source, Generated) and w.source.dataset == dataset else dataset


def noted(problem: Problem, *notes: str) -> str:
    return " ".join(filter(None, [*notes, *tables.caveats(problem)]))
