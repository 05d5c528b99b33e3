"""What the four studies share: choices that depend on the data, the word options, and the columns of groups."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.explore.groups import membership
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column
from cycleswap_gui.panel import Evidence, Panel, Tone, wording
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
    """A value in words that make sense alone: "coast", but "rating is below 4" and "crude is 1"."""
    title = wording.clipped(column.title, 24)
    if (
        is_range
        or value.lower() in ("yes", "no", "true", "false", "y", "n")
        or not any(map(str.isalpha, value))
    ):
        return Name(as_id(f"{title} {value}"), f"{title} is {value}")  # a lesson can write "crude = 1"
    return wording.clipped(value, 30)


def chosen_class(w: Workspace, problem: Problem, choices: Choices) -> int:
    """Unless told otherwise: the second of two classes, or the rarest of more."""
    sizes = problem.class_sizes
    usual = problem.classes[1 if len(sizes) == 2 else int(sizes.argmin())]
    options = [(name, value_name(problem.target, name, problem.is_cut)) for name in problem.classes]
    return problem.classes.index(choices.settle("explore.of_class", options, w.explore.of_class, usual))


def offer(w: Workspace, dataset: str) -> str:
    """The built-in data set that shows a view, unless it is open already."""
    return "" if isinstance(w.source, Generated) and w.source.dataset == dataset else dataset


def noted(problem: Problem, *notes: str) -> str:
    return " ".join(filter(None, [*notes, *tables.caveats(problem)]))
