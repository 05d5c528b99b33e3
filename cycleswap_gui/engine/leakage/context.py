"""What every check works on: the rows, their target, and one quick model that is only ever read out of fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special, stats
from sklearn.feature_extraction.text import TfidfTransformer

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import distinct_places
from cycleswap_gui.engine.features.block import design
from cycleswap_gui.engine.features.other_columns import other_blocks
from cycleswap_gui.engine.leakage.near_duplicates import originals
from cycleswap_gui.engine.leakage.tokens import Stream
from cycleswap_gui.engine.linear import Matrix, System
from cycleswap_gui.engine.models.splits import Fold
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Floats, Indices, Mask, coded
from cycleswap_gui.progress import Progress, part

FOLDS, TOLERANCE = 4, 1e-3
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


def group_folds(groups: Indices) -> list[Fold]:
    """Folds of about equal size that keep each group whole."""
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.random.default_rng(0).permutation(len(sizes))
    part = np.empty(len(sizes), np.intp)
    part[order] = (np.cumsum(sizes[order]) - sizes[order] / 2) * FOLDS // len(groups)
    parts = part[codes]
    return [Fold(np.flatnonzero(parts != n), np.flatnonzero(parts == n)) for n in np.unique(parts)]


def out_of_folds(designs: Sequence[Matrix], y: Floats, folds: Sequence[Fold], progress: Progress) -> Floats:
    """Ridge learns from the first design, and predicts each fold's test rows from each. Other rows get 0."""

    predicted = np.zeros((len(designs), *y.shape))
    for index, (train, test) in enumerate(folds):
        report = part(progress, "Testing for leaks", index, len(folds))
        predicted[:, test] = y.mean(axis=0)
        if designs[0].shape[1] and len(train):
            system, tests = System(designs[0][train], tolerance=TOLERANCE), [x[test] for x in designs]
            for column, values in enumerate(y[train].T):
                line, system.last = system.solve(values, 1.0, report), None
                predicted[:, test, column] = [line.predict(x) for x in tests]
    return predicted


def out_of_fold(x: Matrix, y: Floats, folds: Sequence[Fold], progress: Progress) -> Floats:
    return out_of_folds([x], y, folds, progress)[0]


def word_weights(stream: Stream, keep: Mask | None = None) -> tuple[Matrix, Indices]:
    """TF-IDF of the words in three texts or more, and each column's place in `stream.lower.names`."""
    lower, words = stream.lower, stream.is_word if keep is None else stream.is_word & keep
    shape = (stream.size, len(lower.names))
    counts = sparse.csr_matrix((np.ones(words.sum()), (stream.owners[words], lower.ids[words])), shape)
    common = np.flatnonzero(np.bincount(counts.indices, minlength=shape[1]) >= 3)
    if not len(common):
        return counts[:, common], common
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, common]), common


words_of = cached(lambda stream: word_weights(stream))


@cached
def _stream(column: Column, rows: Indices, progress: Progress) -> Stream:
    return Stream.of(column.values[rows], progress)


@dataclass(frozen=True, eq=False)
class LeakContext:
    """Arrays here have an entry per row of `rows`: the problem's rows, or a sample of them."""

    problem: Problem
    rows: Indices
    by_rank: bool = False

    @property
    def text(self) -> Column:
        return self.problem.text()

    @cached_property
    def texts(self) -> list[Column]:
        """The texts that models read, with the main one first and the archived one last."""
        roles = self.problem.roles
        return [self.problem.table[name] for name in dict.fromkeys((*roles.texts, roles.archived)) if name]

    @property
    def live(self) -> list[Column]:
        """Without the archived one."""
        return self.texts[: len(self.problem.roles.texts)]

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
        return (
            LeakContext(self.problem, self.rows, True) if crowded and not self.problem.roles.others else self
        )

    @property
    def everyone(self) -> Indices:
        """The place of every row."""
        return np.arange(len(self.rows))

    @cached_property
    def folds(self) -> list[Fold]:
        return group_folds(self.everyone)

    def columns(self) -> Iterator[Column]:
        """Every column that a model could read."""
        return (c for c in self.problem.table.columns if not c.hidden and c is not self.problem.target)

    def is_read(self, column: Column) -> bool:
        return column in self.texts or column.name in self.problem.roles.others

    def part(self, read: bool) -> list[Column]:
        """The columns that models read, or the others."""
        return [column for column in self.columns() if self.is_read(column) == read]

    def count(self, places: Indices) -> str:
        """How many of the table's rows these places stand for."""
        problem = self.problem
        if len(self.rows) == len(problem.rows):
            return f"{len(places):,}"
        classes = problem.y[self.rows] if problem.classes else np.zeros_like(self.rows)
        sizes = problem.class_sizes if problem.classes else len(problem.rows)
        weights = sizes / np.maximum(np.bincount(classes, minlength=len(problem.classes)), 1)
        return f"about {float(f'{weights[classes[places]].sum():.2g}'):,.0f}"

    @cached
    def codes(self, column: Column) -> Indices:
        """Equal cells have equal codes, in the order of their values."""
        return coded(column.take(self.rows))[1]

    @cached
    def filled(self, column: Column) -> Mask:
        return ~column.take(self.rows).missing()

    def stream(self, column: Column, progress: Progress) -> Stream:
        return _stream(column, self.rows, progress)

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
        filled = [column for column in columns if self.filled(column).any()]
        blocks = [b for column in filled for b in other_blocks(column, False, self.rows, "standardise")]
        return sparse.csr_matrix(design(blocks, self.problem.inputs, self.rows, progress))

    @cached
    def unexplained(self, progress: Progress) -> Floats:
        """What the other columns leave of the target."""
        return self.y - out_of_fold(self.others(progress), self.y, self.folds, progress)

    def design(self, words: Sequence[Matrix], progress: Progress) -> Matrix:
        return sparse.hstack([self.others(progress), *words], format="csr")

    def words(self, column: Column, progress: Progress) -> Matrix:
        return words_of(self.stream(column, progress))[0]

    def predict(self, folds: Sequence[Fold], progress: Progress) -> Floats:
        """From the texts and the other columns."""
        x = self.design([self.words(column, progress) for column in self.live], progress)
        return out_of_fold(x, self.y, folds, progress)

    @cached
    def predicted(self, progress: Progress) -> Floats:
        return self.predict(self.folds, progress)

    def without(self, column: Column, taken: Mask, progress: Progress) -> Floats:
        """A model that learns without these tokens of a text: its predictions without them, and with them."""
        stream = self.stream(column, progress)
        (rest, kept), (every, common) = word_weights(stream, ~taken), words_of(stream)
        beside = self.live if column in self.live else self.live[1:]  # the archived text holds the main one
        more = [self.words(each, progress) for each in beside if each is not column]
        designs = [self.design([*more, x], progress) for x in (rest, every[:, np.searchsorted(common, kept)])]
        return out_of_folds(designs, self.y, self.folds, progress)

    def by_target(self, places: Indices) -> Indices:
        """Table rows for some places, led by examples from each end and the middle of the target."""
        rows = self.rows[places]
        ordered = rows[distinct_places(self.problem.y[rows])]
        leads = (
            ordered[(np.array([0.1, 0.9, 0.5, 0.3, 0.7]) * len(ordered)).astype(int)] if len(rows) else rows
        )
        return np.array(list(dict.fromkeys([*leads, *rows])), np.intp)
