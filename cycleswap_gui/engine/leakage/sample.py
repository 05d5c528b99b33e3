"""The training rows that the searches for leaks read, with their target on one scale."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special, stats

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.features.block import Block, design
from cycleswap_gui.engine.features.other_columns import other_blocks
from cycleswap_gui.engine.leakage.quick_fits import FOLDS, out_of_fold
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.models.splits import related_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.related_rows import standardised
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, coded, sampled
from cycleswap_gui.progress import Progress

MOST_ROWS = 3_000
MOST_CHARACTERS = 1_500_000
"""So texts of over 500 characters get fewer rows, in proportion."""
FEWEST_ROWS = 200
"""Even very long texts get so many rows. A rare class also keeps up to so many."""
TEXTS_TO_MEASURE = 1000
"""The mean length of a text is estimated from about so many."""
SKEWED = 2.0
"""A target with more skewness than this is replaced by normal scores, so that a few rows do not decide."""
TAIL_QUANTILES = (0.2, 0.8)


@dataclass(frozen=True, eq=False)
class Sample:
    """Some training rows of a table. Each array that its methods return has an entry for each of `rows`."""

    problem: Problem
    rows: Indices
    """Places in the problem's table."""
    training: Indices
    """All the training rows, in the table's order."""

    @cached_property
    def y(self) -> Floats:
        """The target, centred and with a total variance of 1. Its shape is (n_rows, 1), or (n_rows, n_classes).

        A very skewed number is first replaced by the normal scores of its ranks, so that a few rows do not decide.
        """
        target = self.problem.y[self.rows]
        if self.problem.classes:
            return standardised(target, classes=True)
        if abs(claims.skewness(target)) > SKEWED:
            target = special.ndtri((stats.rankdata(target) - 0.5) / len(target))
        return ((target - target.mean()) / (target.std() or 1))[:, None]

    @cached
    def residuals(self, progress: Progress) -> Floats:
        """Return `y` minus its cross-validated ridge prediction from the models' columns that are not text.

        This is the part of the target that the text has to explain. It is centred, and has the shape of `y`.
        """
        blocks: list[Block] = []
        for name in self.problem.roles.others:
            column = self.problem.table[name]
            if self.is_filled(column).any():
                blocks += other_blocks(column, False, self.rows, "standardise")
        x = design(blocks, self.problem.inputs, self.rows, progress)
        residuals = self.y - out_of_fold(x, self.y, progress)
        return residuals - residuals.mean(axis=0)

    def indicators(self, values: Floats) -> Floats:
        """Return the target as 0-or-1 columns, for tests that only count rows.

        Classes get a column each. For a number there is one column, which is 1 in the upper half of `values`.
        Those have shape (n_rows, 1), and are the target or its residuals.
        """
        if self.problem.classes:
            return (self.y > 0).astype(float)
        return claims.upper_half(values[:, 0]).astype(float)[:, None]

    def indicators_with_tails(self, values: Floats) -> Floats:
        """Return the 0-or-1 `indicators` and, for a number, two more: the lowest and the highest fifth of `values`.

        A trait of only a few rows can be more than luck in such a tail, where it could not be in a half.
        """
        if self.problem.classes:
            return self.indicators(values)
        low, high = np.quantile(values, TAIL_QUANTILES)
        return np.hstack([self.indicators(values), values < low, values > high])

    @cached
    def stream(self, column: Column, progress: Progress) -> Stream:
        """Return the tokens of this column's texts in the sample's rows."""
        return Stream.of(column.values[self.rows], progress)

    @cached
    def codes(self, column: Column) -> Indices:
        """Return a code from 0 for this column's cell in each row. Equal cells share one, and codes follow the values."""
        _, codes = coded(column.take(self.rows))
        return codes

    @cached
    def is_filled(self, column: Column) -> Mask:
        """Return whether this column has a value in each row."""
        return ~column.take(self.rows).missing()

    @property
    def texts(self) -> list[Column]:
        """The text columns that models can read, with the archived one last."""
        roles = self.problem.roles
        return [self.problem.table[name] for name in dict.fromkeys((*roles.texts, roles.archived)) if name]

    @property
    def columns(self) -> list[Column]:
        """Every column of the table except those texts, the target, and the hidden truth of generated data."""
        skipped = (self.problem.target, *self.texts)
        return [
            column for column in self.problem.table.columns if not column.hidden and column not in skipped
        ]


def problem_of_rows(problem: Problem, rows: Indices) -> Problem:
    """Return the same task on a table of only these rows, so that fixes and models spend no time on other texts."""
    table = problem.table.take(rows)
    return replace(
        problem, table=table, rows=np.arange(len(rows)), y=problem.y[rows], left_out=(), opened=None
    )


def most_rows(problem: Problem) -> int:
    """Return how many rows a sample of this table may have: 3,000, or fewer if its texts are long."""
    step = len(problem.rows) // TEXTS_TO_MEASURE + 1
    mean_length = 1 + np.mean([len(text) for text in problem.text().values[problem.rows[::step]]])
    return int(np.clip(MOST_CHARACTERS / mean_length, FEWEST_ROWS, MOST_ROWS))


def without_copies(problem: Problem, rows: Indices, progress: Progress) -> Indices:
    """Return the first of `rows` from each set of copies, since five copies of a text are one piece of evidence.

    All the rows are returned if that would lose a class, or leave too few for cross-validation.
    """
    sets = related_of(problem, progress).labels[rows]
    first_rows = np.sort(rows[distinct_places(sets)])
    if len(first_rows) < 2 * FOLDS:
        return rows
    if problem.classes and len(np.unique(problem.y[first_rows])) < len(np.unique(problem.y[rows])):
        return rows
    return first_rows


@cached
def sample_of(problem: Problem, training: Indices, progress: Progress) -> Sample:
    """Draw the rows that the searches for leaks read.

    They are training rows only, so that looking for leaks does not itself spoil the test. There are up to 3,000, with
    one text from each set of copies. A class that the seeded draw leaves small gets up to 200 more rows.

    Parameters
    ----------
    problem : Problem
        The table and its target.
    training : array of shape (n_train,)
        The training rows.

    Returns
    -------
    Sample
    """
    training = np.sort(training)
    rows = without_copies(problem, training, progress)
    drawn = sampled(rows, most_rows(problem))
    parts = [drawn]
    for index in range(len(problem.classes)):
        rows_of_class = rows[problem.y[rows] == index]
        wanted = min(FEWEST_ROWS, MOST_ROWS // (2 * len(problem.classes)))
        if np.isin(drawn, rows_of_class).sum() < wanted:
            parts.append(sampled(rows_of_class, wanted))
    return Sample(problem, np.unique(np.concatenate(parts)), training)
