"""What every check works on: the rows, their target, and one quick model that is only ever read out of fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special, stats
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.features.other_columns import other_blocks
from cycleswap_gui.engine.leakage.near_duplicates import originals
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices, coded, sampled
from cycleswap_gui.progress import Progress, interruptible

MOST_ROWS = 40_000
MOST_CHARACTERS = 20_000_000
FOLDS = 4
SKEWED = 2.0


def ranks(values: Floats) -> Floats:
    """From 0 to 1, with ties sharing their mean place."""
    return (stats.rankdata(values) - 0.5) / len(values)


def standard(values: Floats) -> Floats:
    centred = values - values.mean(axis=0)
    return centred / (np.sqrt((centred**2).sum() / len(values)) or 1)


def squares(residuals: Floats) -> Floats:
    """Each row's squared miss."""
    return (residuals**2).sum(axis=1)


def explained(y: Floats, predicted: Floats) -> float:
    total = squares(y - y.mean(axis=0)).sum()
    return float(1 - squares(y - predicted).sum() / total) if total > 1e-9 else 0.0


def reduction(share: float) -> float:
    """By what share the RMSE falls, if this share of the squared errors is explained."""
    return 1 - max(1 - share, 0) ** 0.5


def indicator(codes: Indices, size: int | None = None) -> Matrix:
    """A row per item, with a 1 in its code's column."""
    shape = (len(codes), size or codes.max() + 1)
    return sparse.csr_matrix((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), shape)


def group_folds(groups: Indices) -> list[Fold]:
    """Folds of about equal size that keep each group whole."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.random.default_rng(0).permutation(len(sizes))
    part = np.empty(len(sizes), np.intp)
    part[order] = (np.cumsum(sizes[order]) - sizes[order] / 2) * FOLDS // len(groups)
    parts = part[codes]
    return [Fold(np.flatnonzero(parts != n), np.flatnonzero(parts == n)) for n in np.unique(parts)]


def shuffled_folds(fold: Fold) -> list[Fold]:
    """The same test rows and as many training rows, but drawn at random from both sides of the split."""
    rng = np.random.default_rng(0)
    return [
        Fold(rng.permutation(np.setdiff1d(np.concatenate(fold), test))[: len(fold.train)], test)
        for test in np.array_split(rng.permutation(fold.test), min(FOLDS, len(fold.test)))
    ]


def out_of_folds(designs: Sequence[Matrix], y: Floats, folds: Sequence[Fold], progress: Progress) -> Floats:
    """Ridge learns from the first design, and predicts each fold's test rows from each. Other rows get 0."""

    def run(report: Progress) -> Floats:
        predicted = np.zeros((len(designs), *y.shape))
        for index, (train, test) in enumerate(folds):
            report("", index / len(folds))
            if designs[0].shape[1] and len(train):
                model = Ridge(solver="lsqr", tol=1e-4).fit(designs[0][train], y[train])
                predicted[:, test] = [model.predict(x[test]).reshape(len(test), -1) for x in designs]
            else:
                predicted[:, test] = y.mean(axis=0)
        return predicted

    return interruptible(run, "Testing for leaks", progress)


def out_of_fold(x: Matrix, y: Floats, folds: Sequence[Fold], progress: Progress) -> Floats:
    return out_of_folds([x], y, folds, progress)[0]


def word_weights(stream: Stream, keep: NDArray[np.bool_] | None = None) -> tuple[Matrix, Indices]:
    """TF-IDF of the words in three texts or more, and each column's place in `stream.lower.names`."""
    lower, words = stream.lower, stream.is_word if keep is None else stream.is_word & keep
    shape = (stream.size, len(lower.names))
    counts = sparse.csr_matrix((np.ones(words.sum()), (stream.owners[words], lower.ids[words])), shape)
    common = np.flatnonzero(np.bincount(counts.indices, minlength=shape[1]) >= 3)
    if not len(common):
        return counts[:, common], common
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, common]), common


@dataclass(frozen=True, eq=False)
class LeakContext:
    """Arrays here have an entry per row of `rows`: a seeded sample, if the table is very large."""

    problem: Problem
    by_rank: bool = False

    @cached_property
    def rows(self) -> Indices:
        rows, texts = self.problem.rows, self.text.values
        probe = rows[:: max(1, len(rows) // 1000)]
        most = min(MOST_ROWS, max(200, int(MOST_CHARACTERS / (1 + np.mean([len(t) for t in texts[probe]])))))
        return sampled(rows, most)

    @property
    def text(self) -> Column:
        return self.problem.table[self.problem.roles.text]

    @cached_property
    def y(self) -> Floats:
        """The target with a total variance of 1: a column per class, or one. Long tails are drawn in."""
        if self.problem.classes:
            targets = self.problem.targets(self.rows)
            return standard(targets[:, 1:] if targets.shape[1] == 2 else targets)
        y = standard(self.problem.y[self.rows, None])
        if self.by_rank:
            return standard(ranks(y[:, 0])[:, None])
        return standard(special.ndtri(ranks(y[:, 0]))[:, None]) if abs(np.mean(y**3)) > SKEWED else y

    @cached_property
    def evened(self) -> "LeakContext":
        """The case with its target as ranks, if most rows crowd at one end, as ratings do near the top.

        Other columns follow the target's own scale, so with them it stays as it is.
        """
        crowded = not self.problem.classes and abs(np.mean(self.y**3)) > SKEWED / 2
        return LeakContext(self.problem, by_rank=True) if crowded and not self.problem.roles.others else self

    @cached_property
    def folds(self) -> list[Fold]:
        return group_folds(np.arange(len(self.rows)))

    def columns(self) -> Iterator[Column]:
        """Every column that a model could read."""
        return (c for c in self.problem.table.columns if not c.hidden and c is not self.problem.target)

    def texts(self, progress: Progress) -> list[Column]:
        """The text, and every other column that holds sentences."""
        others = [c for c in self.columns() if c.kind == "text" and c is not self.text]
        return [self.text, *(c for c in others if self.stream(c, progress).lengths.max() >= 2)]

    def is_read(self, column: Column) -> bool:
        roles = self.problem.roles
        return column.name in (roles.text, roles.archived, *roles.others)

    @cached
    def codes(self, column: Column) -> Indices:
        """Equal cells have equal codes, in the order of their values."""
        return coded(column.take(self.rows))[1]

    @cached
    def stream(self, column: Column, progress: Progress) -> Stream:
        return Stream.of(column.values[self.rows], progress)

    @cached
    def originals(self, column: Column, progress: Progress) -> Indices:
        return originals(self.stream(column, progress), progress)

    def uncopied(self, places: Indices, progress: Progress) -> Indices:
        """Those whose text has no copy, unless they are few. What copies do to a score is a finding of its own."""
        first = self.originals(self.text, progress)
        single = places[np.bincount(first)[first[places]] == 1]
        return single if len(single) >= len(places) / 3 else places

    @cached
    def others(self, progress: Progress) -> Matrix:
        """The other columns that the models read."""
        columns = (self.problem.table[name] for name in self.problem.roles.others)
        filled = [column for column in columns if not column.missing()[self.rows].all()]
        blocks = [b for column in filled for b in other_blocks(column, False, self.rows, "standardise")]
        return sparse.csr_matrix(design(blocks, self.problem.inputs, self.rows, progress))

    @cached
    def unexplained(self, progress: Progress) -> Floats:
        """What the other columns leave of the target."""
        return self.y - out_of_fold(self.others(progress), self.y, self.folds, progress)

    def with_others(self, words: Matrix, progress: Progress) -> Matrix:
        return sparse.hstack([self.others(progress), words], format="csr")

    @cached
    def words(self, progress: Progress) -> tuple[Matrix, Indices]:
        return word_weights(self.stream(self.text, progress))

    def predict(self, folds: Sequence[Fold], progress: Progress) -> Floats:
        """From the text and the other columns."""
        return out_of_fold(self.with_others(self.words(progress)[0], progress), self.y, folds, progress)

    @cached
    def predicted(self, progress: Progress) -> Floats:
        return self.predict(self.folds, progress)

    def without(self, stream: Stream, taken: NDArray[np.bool_], progress: Progress) -> Floats:
        """A model that learns without these tokens: its predictions without them, and with them."""
        (rest, kept), (every, common) = word_weights(stream, ~taken), word_weights(stream)
        designs = [self.with_others(x, progress) for x in (rest, every[:, np.searchsorted(common, kept)])]
        return out_of_folds(designs, self.y, self.folds, progress)

    def spread(self, codes: Indices) -> Indices:
        """Codes for `rows` as codes for the whole table."""
        whole = np.full(len(self.problem.table), -1)
        whole[self.rows] = codes
        return whole

    def by_target(self, places: Indices) -> Indices:
        """Table rows for some places, led by examples from each end and the middle of the target."""
        rows = self.rows[places]
        ordered = rows[np.unique(self.problem.y[rows], return_index=True)[1]]
        leads = (
            ordered[(np.array([0.1, 0.9, 0.5, 0.3, 0.7]) * len(ordered)).astype(int)] if len(rows) else rows
        )
        return np.array(list(dict.fromkeys([*leads, *rows])), np.intp)


def lift(
    context: LeakContext, flattered: Floats, honest: Floats, units: Indices, places: Indices
) -> tuple[float, float]:
    """By what share the flattered predictions' typical miss is smaller, and by how many standard errors.

    Rows of one unit count as one observation.
    """
    easy, hard = (squares(context.y - predicted)[places] for predicted in (flattered, honest))
    gaps = np.bincount(np.unique(units[places], return_inverse=True)[1], hard - easy)
    error = gaps.std() * np.sqrt(len(gaps))
    if len(gaps) < 3 or error < 1e-9:
        return 0.0, 0.0
    return float(1 - np.sqrt(easy.sum() / max(hard.sum(), 1e-9))), float(gaps.sum() / error)
