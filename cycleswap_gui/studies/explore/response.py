"""The target as an average over some texts, with its interval, its bar and its words."""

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
from cycleswap_gui.studies.explore.shared import TONES, Choices, chosen_class, value_name
from cycleswap_gui.workspace import Workspace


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
        text = wording.number(gap, self.decimals, True).followed_by(f" ({self.show(average.value)})")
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
