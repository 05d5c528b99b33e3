"""One text feature, fitted with any other columns held constant, and whether its coefficient is more than luck."""

from dataclasses import dataclass

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.content.choices import proxy_controls, proxy_features
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.features.block import Block, Embedding, design
from cycleswap_gui.engine.features.other_columns import other_blocks
from cycleswap_gui.engine.linear import Line, dense, residuals_of, solve
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices, sampled
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, one_text, tables
from cycleswap_gui.workspace import Recipe, Workspace

ROUNDING = 1e-6
"""Residuals whose spread is below this share of the column's own are only rounding errors."""


@dataclass(frozen=True, eq=False)
class Fit:
    """Least squares of the target on the feature, which comes first, and some other columns."""

    blocks: list[Block]
    line: Line

    @property
    def slope(self) -> float:
        """The feature's coefficient, in the feature's own unit."""
        return float(self.line.weights[0] / self.blocks[0].scale)

    @property
    def text(self) -> wording.Cell:
        return wording.number(self.slope, signed=True)

    def coefficient_of(self, column: Column) -> float | None:
        """Return another column's own coefficient, or None for a category, which has one for each value."""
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
    """Fit least squares, with no penalty, on the feature and the columns named in `controls`."""
    blocks = [feature]
    for name in controls:
        blocks += other_blocks(problem.table[name], False, train, "standardise")
    return Fit(blocks, solve(design(blocks, problem.inputs, train, progress), y[train], 0, progress))


@cached
def _residuals(
    problem: Problem, fit: Fit, train: Indices, y: Floats, progress: Progress
) -> tuple[Floats, Floats]:
    """Return the residuals of the feature and of the target, each regressed on the fit's other columns.

    The slope of the second on the first is the feature's coefficient (the Frisch–Waugh–Lovell theorem).
    """
    feature = dense(design(fit.blocks[:1], problem.inputs, train, progress))
    controls = design(fit.blocks[1:], problem.inputs, train, progress)
    both = np.column_stack([feature, y[train]])
    residuals = residuals_of(controls, both, progress)
    is_real = residuals.std(axis=0) > ROUNDING * both.std(axis=0)
    feature_residuals, target_residuals = np.where(is_real, residuals, 0.0).T
    return feature_residuals, target_residuals


def _possible_controls(w: Workspace, problem: Problem, train: Indices) -> dict[str, Column]:
    """Return the columns that can be held constant, by name. Those that the models read come first."""
    usable = [
        column
        for column in problem.table.columns
        if column.kind != "text"
        and column.name not in (w.roles.target, w.roles.text)
        and not (column.hidden or column.doubt or column.missing()[train].all())
    ]
    usable.sort(key=lambda column: column.name not in w.roles.others)
    return {column.name: column for column in usable}


class Proxy:
    """The selected text feature, ready to be fitted with any `controls`, which are the columns held constant.

    For classes, the target is the probability of the last class, in percentage points.

    Attributes
    ----------
    key, recipe, feature, name
        The feature: its key in `proxy_features`, its recipe, its one column, and what a sentence calls it.
    train, y
        The rows that are fitted on, and the target of every row of the table.
    columns, controls
        The columns that can be held constant, and the names of those that the user holds constant.
    unit, axis
        The target's unit, and its title on a chart.
    step, per
        A sentence gives the coefficient for this much of the feature, and says so in these words.
    """

    def __init__(self, w: Workspace, progress: Progress) -> None:
        problem = tables.problem_of(w, progress)
        self.problem = problem
        self.progress = progress
        self.train = fits.training_rows(w, progress)
        self.y: Floats = problem.y
        self.unit = w.roles.unit
        target = problem.target.title
        if problem.classes:
            self.y = np.where(problem.y == len(problem.classes) - 1, 100.0, 0.0)
            self.unit = "points"
            target = f"the probability of {wording.quoted(problem.classes[-1])}"
        self.axis = wording.with_unit(target, self.unit)

        features = proxy_features(w)
        self.key = w.looking.proxy if w.looking.proxy in features else next(iter(features))
        self.recipe: Recipe = features[self.key]
        self.feature = fits.fitted(w, self.recipe, progress).blocks[0]
        self.name = f"the flag {wording.quoted(self.feature.title)}" if self.recipe.flags else self.key
        if isinstance(self.feature, Embedding):
            # Its many columns become one learned score. On the rows that taught it, even a worthless score would fit.
            taught = sampled(self.train, len(self.train) // 2)
            self.feature = self.feature.score(taught, self.y[taught], progress)
            self.train = np.setdiff1d(self.train, taught)
            self.name = f"the {self.feature.title}"
        if w.roles.more_texts:
            self.name += f" in {wording.quoted(self.feature.column.title)}"

        self.columns = _possible_controls(w, problem, self.train)
        self.controls = tuple(name for name in proxy_controls(w) if name in self.columns)
        self.step = 1.0
        self.per = ""
        if self.key == "length":
            self.per = f"per {one_text.corpus(w, progress).length_unit()}"
        elif self.key == "sentiment":
            self.step = 0.1
            self.per = "per 0.1"

    def values(self) -> Floats:
        """Return the feature's value in each of the rows that are fitted on."""
        return self.feature.values(self.feature.column, self.train, self.progress)[:, 0]

    def fit(self, controls: tuple[str, ...]) -> Fit:
        """Return the regression with these columns held constant."""
        return _fitted(self.problem, self.feature, controls, self.train, self.y, self.progress)

    def toggled(self, name: str) -> tuple[str, ...]:
        """Return the user's controls with this column removed, if it is one of them, or else added."""
        if name in self.controls:
            return tuple(control for control in self.controls if control != name)
        return (*self.controls, name)

    def _residuals(self, controls: tuple[str, ...]) -> tuple[Floats, Floats]:
        """Return what these columns leave unexplained of the feature and of the target."""
        return _residuals(self.problem, self.fit(controls), self.train, self.y, self.progress)

    def _associated(self, x: Floats, y: Floats, controls: tuple[str, ...], picked_from: int) -> bool:
        """Return whether two residuals correlate by more than luck. Each control costs degrees of freedom."""
        control_columns = len(self.fit(controls).line.weights) - 1
        independent_rows = max(1, len(x) - control_columns)
        return bool(claims.associations(x[:, None], y, picked_from, independent_rows)[0])

    def is_clear(self, controls: tuple[str, ...], picked_from: int) -> bool:
        """Return whether the coefficient is more than luck, as one of `picked_from` tests."""
        feature, target = self._residuals(controls)
        return self._associated(feature, target, controls, picked_from)

    def moves(self, controls: tuple[str, ...], name: str, picked_from: int) -> bool:
        """Return whether holding one more column constant moves the coefficient by more than luck.

        For that, the column must be clearly related both to the target and to the feature.
        """
        x, y = self._residuals(controls)
        x_after, y_after = self._residuals((*controls, name))
        if not (x.any() and x_after.any()):
            return False
        # A coefficient is a weighted sum of the targets, with the weights x / (x @ x). So the change in the weights
        # must go with what the feature leaves unexplained of the target.
        weight_change = x / (x @ x) - x_after / (x_after @ x_after)
        left_by_feature = y - x * (x @ y) / (x @ x)
        if not self._associated(weight_change, left_by_feature, controls, picked_from):
            return False
        explained_by_column = y - y_after
        return self._associated(explained_by_column, x, controls, picked_from)

    def amount(self, controls: tuple[str, ...]) -> str:
        """Write the coefficient for a sentence, such as "+$2 per word"."""
        slope = self.fit(controls).slope * self.step
        return f"{wording.amount(slope, self.unit, signed=True)} {self.per}".strip()

    def quoted(self, name: str) -> str:
        """Return a column's title in quotes."""
        return wording.quoted(self.columns[name].title)

    def held(self, controls: tuple[str, ...]) -> str:
        """Write which columns are held constant, as a part of a sentence."""
        if not controls:
            return "with no column held constant"
        return f"with {wording.joined([self.quoted(name) for name in controls], 3)} held constant"
