"""One text feature, fitted with any other columns held constant, and whether its coefficient is more than luck."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.content.choices import proxy_controls, proxy_features
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.features.block import Block, Embedding, design
from cycleswap_gui.engine.features.other_columns import other_blocks
from cycleswap_gui.engine.linear import Line, dense, solve, unexplained
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices, sampled
from cycleswap_gui.panel import (
    wording,
)
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, one_text, tables
from cycleswap_gui.workspace import Recipe, Workspace


@dataclass(frozen=True, eq=False)
class Fit:
    """Least squares of the target on the feature, which comes first, and some other columns."""

    blocks: list[Block]
    line: Line

    @property
    def slope(self) -> float:
        return float(self.line.weights[0] / self.blocks[0].scale)

    @property
    def text(self) -> wording.Cell:
        return wording.number(self.slope, signed=True)

    def own(self, column: Column) -> float | None:
        """A number column's own coefficient."""
        place = 0
        for block in self.blocks:
            if block.column is column and not block.has_reference:
                return float(self.line.weights[place] / block.scale)
            place += len(block.names)
        return None


@cached
def _fitted(
    problem: Problem, feature: Block, controls: tuple[str, ...], train: Indices, y: Floats, progress: Progress
) -> Fit:
    blocks = [
        feature,
        *(b for name in controls for b in other_blocks(problem.table[name], False, train, "standardise")),
    ]
    return Fit(blocks, solve(design(blocks, problem.inputs, train, progress), y[train], 0, progress))


@cached
def _residuals(
    problem: Problem, fit: Fit, train: Indices, y: Floats, progress: Progress
) -> tuple[Floats, Floats]:
    """What the other columns of a fit leave of the feature and of the target. Rounding errors count as nothing."""
    both = np.column_stack([dense(design(fit.blocks[:1], problem.inputs, train, progress)), y[train]])
    left = unexplained(design(fit.blocks[1:], problem.inputs, train, progress), both, progress)
    feature, target = (left * (left.std(axis=0) > 1e-6 * both.std(axis=0))).T
    return feature, target


class Proxy:
    """For classes, the target is the probability of one class, in percentage points."""

    def __init__(self, w: Workspace, progress: Progress) -> None:
        self.progress = progress
        self.problem = problem = tables.problem_of(w, progress)
        self.train = fits.training_rows(w, progress)
        features = proxy_features(w)
        self.key = w.looking.proxy if w.looking.proxy in features else next(iter(features))
        self.recipe: Recipe = features[self.key]
        self.y: Floats = 100.0 * (problem.y == len(problem.classes) - 1) if problem.classes else problem.y
        self.feature = fits.fitted(w, self.recipe, progress).blocks[0]
        self.name = f"the flag {wording.quoted(self.feature.title)}" if self.recipe.flags else self.key
        if isinstance(self.feature, Embedding):
            # Its many columns become one learned score. On the rows that taught it, even a worthless score would fit.
            taught = sampled(self.train, len(self.train) // 2)
            self.feature = self.feature.score(taught, self.y[taught], progress)
            self.train, self.name = np.setdiff1d(self.train, taught), f"the {self.feature.title}"
        self.name += f" in {wording.quoted(self.feature.column.title)}" * bool(w.roles.more_texts)
        usable = [
            column
            for column in problem.table.columns
            if column.kind != "text"
            and column.name not in (w.roles.target, w.roles.text)
            and not (column.hidden or column.doubt or column.missing()[self.train].all())
        ]
        self.columns = {
            column.name: column for column in sorted(usable, key=lambda c: c.name not in w.roles.others)
        }
        self.controls = tuple(name for name in proxy_controls(w) if name in self.columns)
        self.unit = "points" if problem.classes else w.roles.unit
        target = f"the probability of {wording.quoted(problem.classes[-1])}" if problem.classes else ""
        self.axis = wording.with_unit(target or problem.target.title, self.unit)
        per = f"per {one_text.corpus(w, progress).length_unit()}"
        self.step, self.per = {"length": (1, per), "sentiment": (0.1, "per 0.1")}.get(self.key, (1, ""))

    def fit(self, controls: tuple[str, ...]) -> Fit:
        return _fitted(self.problem, self.feature, controls, self.train, self.y, self.progress)

    def toggled(self, name: str) -> tuple[str, ...]:
        return (
            tuple(each for each in self.controls if each != name)
            if name in self.controls
            else (*self.controls, name)
        )

    def _left(self, controls: tuple[str, ...]) -> tuple[Floats, Floats]:
        return _residuals(self.problem, self.fit(controls), self.train, self.y, self.progress)

    def _associated(self, x: Floats, y: Floats, controls: tuple[str, ...], picked_from: int) -> bool:
        rows = max(1, len(x) - len(self.fit(controls).line.weights) + 1)
        return bool(claims.associations(x[:, None], y, picked_from, rows)[0])

    def is_clear(self, controls: tuple[str, ...], picked_from: int) -> bool:
        """Is the coefficient more than luck?"""
        return self._associated(*self._left(controls), controls, picked_from)

    def moves(self, controls: tuple[str, ...], name: str, picked_from: int) -> bool:
        """A column moves the coefficient by more than luck if it goes both with the target and with the feature."""
        (x, y), (x_after, y_after) = self._left(controls), self._left((*controls, name))
        if not (x.any() and x_after.any()):
            return False
        change = x / (x @ x) - x_after / (x_after @ x_after)  # times the target, the coefficient's change
        pairs = (change, y - x * (x @ y) / (x @ x)), (y - y_after, x)
        return all(self._associated(*pair, controls, picked_from) for pair in pairs)

    def amount(self, controls: tuple[str, ...]) -> str:
        slope = self.fit(controls).slope * self.step
        return f"{wording.amount(slope, self.unit, signed=True)} {self.per}".strip()

    def quoted(self, name: str) -> str:
        return wording.quoted(self.columns[name].title)

    def held(self, controls: tuple[str, ...]) -> str:
        names = wording.joined(list(map(self.quoted, controls)), 3)
        return f"with {names or 'no column'} held constant"
