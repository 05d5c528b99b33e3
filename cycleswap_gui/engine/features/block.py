"""What every kind of feature makes: a `Block` of columns, fitted on training rows and ready for any rows.

A model's design matrix is its blocks side by side. A block also says how its columns are named and put into words, so
that no view needs to know which kind it is. Traits that hold before any fitting are on `workspace.models.Feature`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cycleswap_gui.engine.linear import Matrix
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.sentiment.scorers import Scoring
from cycleswap_gui.engine.table import Column, Floats, Indices
from cycleswap_gui.panel import Evidence
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Recipe
from cycleswap_gui.workspace.models import Split, TargetScale


@dataclass(frozen=True)
class Plan:
    """A recipe, with the settings that it shares with the other models. Equal plans give equal models."""

    recipe: Recipe
    scaling: str = "standardise"
    """How number columns are scaled: "standardise" or "powers of ten"."""
    scoring: Scoring = Scoring()  # noqa: RUF009 (frozen)
    target_scale: TargetScale = "as it is"
    never_negative: bool = False
    inner: Split = Split()  # noqa: RUF009 (frozen)
    """The kind and the seed of the folds in which alpha is chosen."""
    factor: float | None = None
    """What predictions of a log are multiplied by, once that is settled."""
    for_f1: bool = False
    """The decision between classes is moved to where F1 is highest."""
    class_weights: tuple[float, ...] | None = None
    """What each class's probability is multiplied by for that decision, once that is settled."""


class Misread(NamedTuple):
    """A warning that a feature cannot read one text well."""

    place: int
    """The text's place among the rows that were asked about."""
    kind: Literal["far", "negated"]
    problem: str
    """The rest of a sentence that starts with "The text"."""


@dataclass(frozen=True, eq=False)
class Block(ABC):
    """One feature's columns, such as all the TF-IDF words, or the levels of one category.

    A subclass must give `values` and `step`. The rest has defaults.
    """

    column: Column
    """What it was fitted on. To predict, it reads whichever column has that name."""
    title: str
    names: Sequence[str] | NDArray[np.object_]
    """One for each of its columns. They are only for showing, so the word "price" cannot collide with a column."""
    centre: float = field(default=0.0, kw_only=True)
    scale: float = field(default=1.0, kw_only=True)
    source: str = field(default="", kw_only=True)
    """The title of its text column, if the table has several."""

    of_text: ClassVar[bool] = True
    """It is made from a text column, and not from one of the table's other columns."""
    of_words: ClassVar[bool] = False
    """Each of its columns is one word."""
    needs_known_words: ClassVar[bool] = False
    """It stands for the whole text, but can use only the words that the training texts have."""
    has_reference: ClassVar[bool] = False
    """Its coefficients are differences from that of its first column."""
    explained: ClassVar[int] = 12
    """How many of its coefficients are put into words."""

    @property
    def candidates(self) -> int:
        """How many columns its own were picked from, by their link with the target."""
        return len(self.names)

    @abstractmethod
    def values(self, column: Column, rows: Indices, progress: Progress) -> Matrix:
        """Return its columns for some rows, as a dense or sparse matrix of shape (len(rows), len(names)).

        `column` is the one that it was fitted on, or one with new cells to predict. The values are in their original
        unit. A learner sees (values − centre) ÷ scale.
        """

    @abstractmethod
    def step(self, name: str, train: Indices) -> tuple[float, str]:
        """Return a realistic change in the column `name`, and that change in words, to follow "When".

        A coefficient is explained by its effect for such a change, as in (10, "the text is 10 words longer").
        `train` holds the places of the training rows.
        """

    def named(self, name: str) -> str:
        """Return `name` with its text column in front, as in "title: new", if the table has several text columns."""
        return f"{self.source}: {name}" if self.source else name

    @property
    def text(self) -> str:
        """What a sentence calls its text."""
        return f"the text in “{self.source}”" if self.source else "the text"

    @property
    def within(self) -> str:
        """The words that follow a name in a sentence to say which text column is meant; "" if there is only one."""
        return f" in “{self.source}”" if self.source else ""

    def term(self, name: str) -> str:
        """Return the name of one of its columns in a list that has other blocks' columns too, such as a chart."""
        return self.named(name)

    def header(self, name: str) -> str:
        """Return the heading for one of its columns in a table of the features' values."""
        return self.named(name)

    @property
    def grows_with_length(self) -> bool:
        """Whether its value is larger for a text that says the same thing twice."""
        return False

    def misread(self, column: Column, rows: Indices, progress: Progress) -> Iterator[Misread]:
        """Yield a warning for each of these rows that it cannot read well, for a reason that only this kind has."""
        return iter(())

    def evidence(self, name: str) -> Evidence | None:
        """Return how to find the rows behind one of its columns when the user clicks it, or None if there is no way."""
        return None


class Embedding(Block):
    """A block whose columns are the coordinates of a text in a space where similar texts are close.

    No single column can be put into words, so views use the two methods below to show what it does.
    """

    explained = 0

    @abstractmethod
    def nearest(
        self, column: Column, rows: Indices, count: int, progress: Progress
    ) -> tuple[Indices, Floats]:
        """Return the `count` most similar training rows for each of `rows`, and their similarities.

        Both arrays have shape (len(rows), count), with the most similar first. A blank text's similarities are NaN.
        """

    @abstractmethod
    def score(self, train: Indices, y: Floats, progress: Progress) -> Block:
        """Return a block of one column that sums up the embedding, learned from the rows `train` and their targets."""


@dataclass(frozen=True, eq=False)
class Training:
    """What a feature is given to learn from. It may learn only from `rows`."""

    problem: Problem
    plan: Plan
    rows: Indices
    """The places of the training rows."""
    targets: Floats
    """For `rows`: one column for a number, or a 0-or-1 column for each class."""
    progress: Progress
    blocks: list[Block] = field(default_factory=list)
    """The model's blocks that are fitted so far. The table's other columns come first."""


def scale(block: Block, training: Floats, scaling: str) -> Block:
    """Return a block of one number column, set to be centred and scaled to a size near 1.

    Ridge's penalty depends on a column's size, so without this a column in dollars and one in years would be treated
    differently. Centring changes no slope, but makes the solver more precise.

    Parameters
    ----------
    training : array of shape (training rows,)
        The column's values. If they are all equal, it is only centred.
    scaling
        "standardise" divides by the standard deviation. "powers of ten", as in the lecture, divides by the largest
        power of ten that is not above the largest absolute value.
    """
    if np.ptp(training) == 0:
        return replace(block, centre=float(training[0]))
    largest = np.abs(training).max()
    size = training.std() if scaling == "standardise" else 10.0 ** np.floor(np.log10(largest))
    return replace(block, centre=float(training.mean()), scale=float(size))


def realistic_step(values: Floats) -> float:
    """Return a round change of the size that a column really has, by which to explain its coefficient.

    It is the power of ten at or below the standard deviation of `values`, and at least 1 if they are whole numbers.
    Prices with a standard deviation of $340 give $100.
    """
    spread = values.std()
    step = 10.0 ** math.floor(math.log10(spread)) if spread > 0 else 1.0
    are_whole = (values % 1 == 0).all()
    return max(step, 1) if are_whole else step


def design(blocks: Sequence[Block], inputs: Inputs, rows: Indices, progress: Progress) -> Matrix:
    """Return the design matrix that a learner sees: the columns of all the blocks, scaled and side by side.

    Parameters
    ----------
    blocks
        The fitted features.
    inputs
        The table's columns by name, or columns with the same names that hold new rows to predict.
    rows : int array
        The places in those columns of the rows to use.

    Returns
    -------
    matrix of shape (len(rows), the blocks' columns)
        It is sparse if any block is. Sparse blocks, such as word counts, are never centred, so that they stay sparse.
    """
    parts = []
    for block in blocks:
        values = block.values(inputs[block.column.name], rows, progress)
        parts.append(values if sparse.issparse(values) else (values - block.centre) / block.scale)
    if any(sparse.issparse(part) for part in parts):
        return sparse.hstack([sparse.csr_matrix(part) for part in parts], format="csr")
    no_columns = np.empty((len(rows), 0))  # gives the result its rows, even if there are no blocks
    return np.hstack([no_columns, *parts])
