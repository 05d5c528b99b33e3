"""The training rows that the searches read, with their target on one scale, and the steps that several searches share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special, stats
from sklearn.feature_extraction.text import TfidfTransformer

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import claims
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.features.other_columns import other_blocks
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.linear import Matrix, System
from cycleswap_gui.engine.models.splits import Fold, related_of
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.related_rows import standardised
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, coded, sampled
from cycleswap_gui.progress import Progress

MOST_ROWS, MOST_CHARACTERS, FEWEST_ROWS = 3_000, 1_500_000, 200
"""A sample's size. Long texts get fewer rows, and a rare class keeps up to FEWEST_ROWS."""
FOLDS = 3
SKEWED = 2.0
"""A target with more skewness than this is replaced by normal scores, so that a few rows do not decide."""
ROWS_PER_BAND, MOST_BANDS = 12, 100
AGREEMENT = 0.15
"""A correlation between two predictions. In the lecture's texts, sellers' lines have over 0.2, and SOLD has under 0.1."""


def squares(residuals: Floats) -> Floats:
    """Each row's squared residual, from an array of shape (rows, outputs)."""
    return (residuals**2).sum(axis=1)


def explained(y: Floats, predicted: Floats, rows: Mask | slice = slice(None)) -> float:
    """R² in some rows, against always predicting the mean of all rows. Both arrays have shape (rows, outputs)."""
    total = squares(y - y.mean(axis=0))[rows].sum()
    return float(1 - squares(y - predicted)[rows].sum() / total) if total > 1e-9 else 0.0


def leave_one_out(codes: Indices, y: Floats, prior_rows: float = 0.1) -> Floats:
    """For each row, the mean `y` of the other rows with its code, as if `prior_rows` more had the overall mean."""
    overall = y.mean(axis=0)
    sums = np.column_stack([np.bincount(codes, each) for each in (y - overall).T])
    return overall + (sums[codes] - (y - overall)) / (np.bincount(codes)[codes, None] - 1 + prior_rows)


def only_agrees(trait: Indices, y: Floats, told_by_the_rest: Floats) -> bool:
    """Does the rest of the text say much the same? A seller's own lines agree with each other, and a status line is news."""
    told = leave_one_out(trait, y)
    lengths = np.sqrt(squares(told).sum() * squares(told_by_the_rest).sum())
    return bool((told * told_by_the_rest).sum() > AGREEMENT * lengths)


def bands(values: Floats) -> Indices:
    """Codes for numbers: few values stay apart, and many are cut into bands of equal size. 0 is for NaN."""
    known, codes = ~np.isnan(values), np.zeros(len(values), np.intp)
    count = int(np.clip(known.sum() // ROWS_PER_BAND, 2, MOST_BANDS))
    distinct, places = np.unique(values[known], return_inverse=True)
    if len(distinct) > count:
        places = (stats.rankdata(places) - 0.5) / len(places) * count
    codes[known] = 1 + places
    return codes


def folds_keeping(sets: Indices) -> list[Fold]:
    """Seeded folds of about equal size, in which rows with the same label stay together."""
    _, set_of_row, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    order = np.random.default_rng(0).permutation(len(sizes))
    fold_of_set = np.empty(len(sizes), np.intp)
    fold_of_set[order] = (np.cumsum(sizes[order]) - sizes[order] / 2) * FOLDS // len(sets)
    fold_of_row = fold_of_set[set_of_row]
    return [
        Fold(np.flatnonzero(fold_of_row != n), np.flatnonzero(fold_of_row == n))
        for n in np.unique(fold_of_row)
    ]


def out_of_fold(x: Matrix, y: Floats, progress: Progress) -> Floats:
    """Ridge's cross-validated predictions, as from `cross_val_predict`. `y` has shape (rows, outputs)."""
    predicted = np.tile(y.mean(axis=0), (len(y), 1))
    if not x.shape[1]:
        return predicted
    for train, test in folds_keeping(np.arange(len(y))):
        system = System(x[train], tolerance=1e-3)
        for output, values in enumerate(y[train].T):
            system.last = None  # another output's answer is no good start
            predicted[test, output] = system.solve(values, 1.0, progress).predict(x[test])
    return predicted


def tfidf(stream: Stream, kept: Mask) -> tuple[Matrix, Indices]:
    """TF-IDF of the `kept` tokens that are words and in three texts or more; and each column's code in `stream.words`."""
    tokens = kept & stream.is_word
    shape = (stream.size, stream.words.max() + 1)
    counts = sparse.csr_matrix((np.ones(tokens.sum()), (stream.owners[tokens], stream.words[tokens])), shape)
    common = np.flatnonzero(counts.getnnz(axis=0) >= 3)
    if not len(common):
        return counts[:, common], common
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, common]), common


@dataclass(frozen=True, eq=False)
class Sample:
    """Its arrays have an entry for each of `rows`, which are rows of the problem's table."""

    problem: Problem
    rows: Indices
    training: Indices
    """All the training rows, in the table's order."""

    @cached_property
    def y(self) -> Floats:
        """The target, centred and with a total variance of 1. Its shape is (rows, 1), or (rows, classes)."""
        target = self.problem.y[self.rows]
        if self.problem.classes:
            return standardised(target, classes=True)
        if abs(claims.skewness(target)) > SKEWED:
            target = special.ndtri((stats.rankdata(target) - 0.5) / len(target))
        return ((target - target.mean()) / (target.std() or 1))[:, None]

    @cached
    def residuals(self, progress: Progress) -> Floats:
        """What the models' other columns leave of `y`. The text has to explain this."""
        columns = [self.problem.table[name] for name in self.problem.roles.others]
        filled = [column for column in columns if self.is_filled(column).any()]
        blocks = [b for column in filled for b in other_blocks(column, False, self.rows, "standardise")]
        x = design(blocks, self.problem.inputs, self.rows, progress)
        residuals = self.y - out_of_fold(x, self.y, progress)
        return residuals - residuals.mean(axis=0)

    def sides(self, values: Floats) -> Floats:
        """The target as 0-or-1 columns: one for each class or, for numbers, one for the upper half of `values`."""
        if self.problem.classes:
            return (self.y > 0).astype(float)
        return claims.upper_half(values[:, 0]).astype(float)[:, None]

    def sides_and_tails(self, values: Floats) -> Floats:
        """For numbers, also a column for the lowest and for the highest fifth, where a few rows can be more than luck."""
        if self.problem.classes:
            return self.sides(values)
        low, high = np.quantile(values, [0.2, 0.8])
        return np.hstack([self.sides(values), values < low, values > high])

    @cached
    def stream(self, column: Column, progress: Progress) -> Stream:
        return Stream.of(column.values[self.rows], progress)

    @cached
    def codes(self, column: Column) -> Indices:
        """Equal cells have equal codes, in the order of their values."""
        return coded(column.take(self.rows))[1]

    @cached
    def is_filled(self, column: Column) -> Mask:
        return ~column.take(self.rows).missing()

    @property
    def texts(self) -> list[Column]:
        """The text columns that models can read, with the archived one last."""
        roles = self.problem.roles
        return [self.problem.table[name] for name in dict.fromkeys((*roles.texts, roles.archived)) if name]

    @property
    def columns(self) -> list[Column]:
        """Every other column, except the target."""
        skipped = (self.problem.target, *self.texts)
        return [
            column for column in self.problem.table.columns if not column.hidden and column not in skipped
        ]


def most_rows(problem: Problem) -> int:
    """How many rows a sample of this table may have."""
    some = problem.text().values[problem.rows[:: len(problem.rows) // 1000 + 1]]
    length = 1 + np.mean([len(text) for text in some])
    return int(np.clip(MOST_CHARACTERS / length, FEWEST_ROWS, MOST_ROWS))


def without_copies(problem: Problem, rows: Indices, progress: Progress) -> Indices:
    """The first row of each related set, since five copies of a text are one piece of evidence."""
    firsts = np.sort(rows[distinct_places(related_of(problem, progress).labels[rows])])
    has_every_class = not problem.classes or len(np.unique(problem.y[firsts])) == len(
        np.unique(problem.y[rows])
    )
    return firsts if has_every_class and len(firsts) >= 2 * FOLDS else rows


@cached
def sample_of(problem: Problem, training: Indices, progress: Progress) -> Sample:
    """A seeded sample of the training rows, without copies."""
    training = np.sort(training)
    rows = without_copies(problem, training, progress)
    chosen = [sampled(rows, most_rows(problem))]
    for index in range(len(problem.classes)):
        of_class = rows[problem.y[rows] == index]
        fewest = min(FEWEST_ROWS, MOST_ROWS // (2 * len(problem.classes)))
        if np.isin(chosen[0], of_class).sum() < fewest:
            chosen.append(sampled(of_class, fewest))
    return Sample(problem, np.unique(np.concatenate(chosen)), training)
