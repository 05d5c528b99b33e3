"""What the four studies share: choices that depend on the data, the word options, and the columns of groups."""

from collections.abc import Iterable, Sequence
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
"""The entries of a list on screen: for each, the value that is stored and the words that are shown."""
FEW_VALUES = 12
"""A number column with at most this many different values, such as a rating, can sort rows into groups."""
LISTED_VALUES = 200
"""A list on screen offers at most this many values of a column, the most common first."""
TONES: dict[int, Tone] = {1: "up", 0: "baseline", -1: "down"}
"""A bar's colour by the direction of its difference. Grey, for 0, could be luck."""
YES_OR_NO = ("yes", "no", "true", "false", "y", "n")


class Choices(dict[str, tuple[Options, Any]]):
    """For each setting whose options depend on the data, by its path: the options, and the one in use.

    A study fills this as it runs. The view then shows a control for each path that is in it.
    """

    def settle(self, path: str, options: Options, wanted: Any, usual: Any) -> Any:
        """Record a setting's options. Return the user's `wanted` value if it is one of them, and else `usual`."""
        value = wanted if any(wanted == option for option, _ in options) else usual
        self[path] = options, value
        return value

    def in_use(self, path: str) -> Any:
        """Return the value that was settled on for this setting."""
        return self[path][1]


@dataclass(frozen=True, eq=False, kw_only=True)
class ExplorePanel(Panel):
    """A result of the Explore tab, with what its controls need."""

    choices: Choices = field(default_factory=Choices)
    texts: Evidence | None = None
    """The texts of what is selected."""


def vocabulary_options(w: Workspace) -> Recipe:
    """Return the word options that Words and Topics share, as a recipe that a vocabulary can be learned with."""
    explore = w.explore
    return Recipe(
        stop_words=explore.stop_words,
        own_stop_words=explore.own_stop_words,
        stem=explore.stem,
        pairs=explore.pairs,
        min_df=explore.min_df,
        chinese_words=explore.chinese_words,
    )


def usable(problem: Problem) -> list[Column]:
    """Return the columns other than the target, the texts, the hidden truth and those with ambiguous cells."""
    roles = problem.roles
    taken = (roles.target, *roles.texts, roles.archived)
    return [
        column
        for column in problem.table.columns
        if not (column.hidden or column.doubt or column.name in taken or column.kind == "text")
    ]


@cached
def groupings(problem: Problem, progress: Progress) -> dict[str, int]:
    """Return the names of the columns that sort the rows into groups, each with its number of values.

    Such a column has at least two values, and on average at least two rows for each. That leaves out identifiers.
    """
    value_counts = {}
    for column in usable(problem):
        progress("Finding groups", 0)
        if column.kind == "category" or column.name == problem.roles.group or _has_few_numbers(column):
            groups = membership(column, progress).within(problem.rows)
            value_counts[column.name] = int(np.count_nonzero(groups.sizes))
    return {name: count for name, count in value_counts.items() if 1 < count <= len(problem.rows) / 2}


def _has_few_numbers(column: Column) -> bool:
    return column.kind == "number" and len(np.unique(column.values)) <= FEW_VALUES


def titled(problem: Problem, names: Iterable[str]) -> list[tuple[Any, str]]:
    """Return these columns as the options of a list: each one's name, and its title."""
    return [(name, problem.table[name].title) for name in names]


def short_title(column: Column) -> str:
    """Return the column's title, cut to fit into a sentence."""
    return wording.clipped(column.title, 24)


def value_name(column: Column, value: str, is_range: bool = False) -> str:
    """Return a value in words that make sense alone: "coast", but "rating is below 4" and "crude is 1"."""
    has_letters = any(map(str.isalpha, value))
    if is_range or value.lower() in YES_OR_NO or not has_letters:
        title = short_title(column)
        return Name(as_id(f"{title} {value}"), f"{title} is {value}")  # a lesson can write "crude = 1"
    return wording.clipped(value, 30)


def chosen_class(w: Workspace, problem: Problem, choices: Choices) -> int:
    """Return the index of the class to describe: the user's choice, or else the second of two or the rarest of more."""
    sizes = problem.class_sizes
    usual = problem.classes[1 if len(sizes) == 2 else int(sizes.argmin())]
    options = [(name, value_name(problem.target, name, problem.is_cut)) for name in problem.classes]
    return problem.classes.index(choices.settle("explore.of_class", options, w.explore.of_class, usual))


def offer(w: Workspace, dataset: str) -> str:
    """Return the built-in data set to suggest for a view, or "" if it is open already."""
    if isinstance(w.source, Generated) and w.source.dataset == dataset:
        return ""
    return dataset


def noted(problem: Problem, *notes: str) -> str:
    """Join the view's own notes and the problem's caveats into one note. Empty ones are skipped."""
    return " ".join(filter(None, [*notes, *tables.caveats(problem)]))
