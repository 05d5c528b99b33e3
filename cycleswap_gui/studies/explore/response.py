"""The target as an average over some texts, with its interval, its bar and its words. Topics and Aspects use it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from cycleswap_gui.engine import claims
from cycleswap_gui.engine.explore.groups import Average, has_long_tail, mean_of, median_of, share_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import Bar, wording
from cycleswap_gui.studies.explore.shared import TONES, Choices, chosen_class, short_title, value_name
from cycleswap_gui.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Response:
    """The target as something to average: its number, or whether a row is of one class."""

    values: Floats
    """One for each row of the table. For a class, it is 1 or 0."""
    rows: Indices
    """The rows that have a target."""
    kind: Literal["mean", "median", "share"]
    name: str
    """What follows the kind in a title, such as: of “price”."""
    unit: str = ""
    decimals: int = 1

    @classmethod
    def of(cls, w: Workspace, problem: Problem, choices: Choices) -> "Response":
        """Choose the average that suits the target.

        Classes get the share of one class. A number gets the median if it has a long tail, as most prices do, and
        else the mean. A number that is cut into classes is still averaged as a number.
        """
        target = problem.target
        if problem.classes and not problem.is_cut:
            index = chosen_class(w, problem, choices)
            name = wording.quoted(value_name(target, problem.classes[index]))
            return cls((problem.y == index).astype(float), problem.rows, "share", f"of {name}")

        values = target.values[problem.rows]
        kind: Literal["mean", "median"]
        if has_long_tail(values):
            kind = "median"
            spread = np.ptp(np.quantile(values, [0.25, 0.75]))
        else:
            kind = "mean"
            spread = values.std()
        # Enough decimals to write three times the spread with three digits.
        decimals = int(np.clip(2 - np.floor(np.log10(3 * spread)), 0, 9))
        return cls(target.values, problem.rows, kind, f"of “{short_title(target)}”", w.roles.unit, decimals)

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"

    @property
    def scale(self) -> int:
        """The factor that a difference is shown with: 100 for shares, which differ by percentage points."""
        return 100 if self.kind == "share" else 1

    @cached_property
    def _all_values(self) -> Floats:
        return self.values[self.rows]

    @cached_property
    def overall(self) -> float:
        """The average of all rows."""
        return self.centre(self.rows)

    def centre(self, rows: Indices) -> float:
        """Return the average of these rows, without an interval. It is NaN if there are none."""
        if not len(rows):
            return np.nan
        if self.kind == "median":
            return float(np.median(self.values[rows]))
        return float(self.values[rows].mean())

    def average(self, rows: Indices) -> Average:
        """Return the average of these rows, with its 95% interval."""
        if not len(rows):
            return Average(0, np.nan)
        values = self.values[rows]
        if self.kind == "mean":
            return mean_of(values, self._all_values)
        if self.kind == "median":
            return median_of(values)
        return share_of(values)

    def directions(self, groups: Sequence[Indices]) -> list[int]:
        """Return for each group +1 or −1 if it is above or below the other rows by more than luck, and else 0.

        This is Fisher's exact test, at 5% divided by the number of groups. For a number, it compares the rows above
        and below the median, and the group's average must differ in the same direction. So a group can get 0
        although its own 95% interval does not include the overall average.
        """
        is_high = np.zeros(len(self.values), bool)
        if self.kind == "share":
            is_high[self.rows] = self._all_values == 1
        else:
            is_high[self.rows] = claims.upper_half(self._all_values)
        sizes = np.array([len(rows) for rows in groups], float)
        high_counts = np.array([is_high[rows].sum() for rows in groups], float)
        tested = claims.fisher_directions_from_counts(sizes, high_counts, len(self.rows), int(is_high.sum()))

        directions = []
        for direction, rows in zip(tested, groups, strict=True):
            average_agrees = direction == np.sign(self.centre(rows) - self.overall)
            directions.append(int(direction) if average_agrees else 0)
        return directions

    def show(self, value: float, unit: bool = False) -> wording.Cell:
        """Write an average. A currency sign is always written, and any other unit only with `unit`."""
        if not np.isfinite(value):
            return wording.number(value)
        if self.kind == "share":
            return wording.percent(value, self.decimals)
        is_currency = self.unit.endswith(tuple(wording.CURRENCY_SIGNS))
        return wording.amount(value, self.unit if unit or is_currency else "", self.decimals)

    def interval(self, average: Average) -> str:
        """Write an average's 95% interval, or why it has none."""
        if np.isnan(average.low):
            return "too few texts"
        return wording.span(self.show(average.low), self.show(average.high))

    @property
    def axis(self) -> str:
        """The title of the axis that `bar` draws on."""
        unit = "percentage points" if self.kind == "share" else self.unit
        return wording.with_unit(f"Difference from the overall {self.show(self.overall)}", unit)

    def bar(self, label: str, average: Average, direction: int, key: Hashable) -> Bar:
        """Return a group's bar: its difference from all rows, with its own average in brackets."""
        difference = self.scale * (average.value - self.overall)
        # The interval of a share or a median is not centred on the value, so the bar gets the offset of its middle.
        half_width = self.scale * np.nan_to_num(average.high - average.low) / 2
        offset = self.scale * np.nan_to_num(average.high + average.low - 2 * average.value) / 2
        text = "no texts"
        if average.count:
            text = wording.number(difference, self.decimals, True).followed_by(
                f" ({self.show(average.value)})"
            )
        return Bar(label, difference, text, TONES[direction], half_width, key=key, whisker_offset=offset)

    def notes(self, averages: Sequence[Average]) -> list[str]:
        """Return the sentences that explain a chart of these averages."""
        notes = ["The thin lines are 95% intervals."]
        if any(average.count and np.isnan(average.low) for average in averages):
            notes.append("A bar without a line has too few texts.")
        notes.append("A grey bar could be luck.")
        if self.kind == "median":
            notes.append("These are medians, because a few extreme values would change a mean too much.")
        return notes
