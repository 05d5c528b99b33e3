"""A block is one feature's columns, fitted on training rows and ready for any rows."""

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
    """A recipe with the shared settings that it depends on. Equal plans give equal models."""

    recipe: Recipe
    scaling: str = "standardise"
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
    place: int
    """Among the rows that were asked about."""
    kind: Literal["far", "negated"]
    problem: str
    """The rest of a sentence that starts with "The text"."""


@dataclass(frozen=True, eq=False)
class Block(ABC):
    """Names are only for showing, so the word "price" cannot collide with the column "price"."""

    column: Column
    """What it was fitted on. It reads whichever column has that name."""
    title: str
    names: Sequence[str] | NDArray[np.object_]
    centre: float = field(default=0.0, kw_only=True)
    scale: float = field(default=1.0, kw_only=True)
    source: str = field(default="", kw_only=True)
    """The title of its text column, if the table has several."""

    of_text: ClassVar[bool] = True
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
        """In their original unit. A learner sees (values − centre) ÷ scale."""

    @abstractmethod
    def step(self, name: str, train: Indices) -> tuple[float, str]:
        """A realistic change in one of its columns, and that change in words, to follow "When"."""

    def named(self, name: str) -> str:
        """A name that tells “title: new” from “description: new”."""
        return f"{self.source}: {name}" if self.source else name

    @property
    def text(self) -> str:
        """What a sentence calls its text."""
        return f"the text in “{self.source}”" if self.source else "the text"

    @property
    def within(self) -> str:
        """Follows the name of one of its columns in a sentence."""
        return f" in “{self.source}”" if self.source else ""

    def term(self, name: str) -> str:
        """One of its columns, as it is called among those of other blocks."""
        return self.named(name)

    def header(self, name: str) -> str:
        """The same, above the column's values."""
        return self.named(name)

    @property
    def grows_with_length(self) -> bool:
        """Is its value larger for a text that says the same thing twice?"""
        return False

    def misread(self, column: Column, rows: Indices, progress: Progress) -> Iterator[Misread]:
        """The texts that this kind of feature cannot read, for a reason that only it has."""
        return iter(())

    def evidence(self, name: str) -> Evidence | None:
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
    """All that a feature may learn from. `targets` is for `rows`, as one column or as one per class."""

    problem: Problem
    plan: Plan
    rows: Indices
    targets: Floats
    progress: Progress
    blocks: list[Block] = field(default_factory=list)
    """Those that are fitted so far."""


def scale(block: Block, training: Floats, scaling: str) -> Block:
    """Put a number column on a scale near 1, where ridge's penalty is fair and its solver is exact.

    Centring changes no slope, so both scalings do it, for precision.
    """
    largest = np.abs(training).max()
    if np.ptp(training) == 0:
        return replace(block, centre=float(training[0]))
    size = training.std() if scaling == "standardise" else 10.0 ** np.floor(np.log10(largest))
    return replace(block, centre=float(training.mean()), scale=float(size))


def realistic_step(values: Floats) -> float:
    """The power of ten at or below the standard deviation; at least 1 for whole numbers."""
    step = 10.0 ** math.floor(math.log10(values.std())) if values.std() > 0 else 1.0
    return max(step, 1) if (values % 1 == 0).all() else step


def design(blocks: Sequence[Block], inputs: Inputs, rows: Indices, progress: Progress) -> Matrix:
    """The blocks side by side, scaled: sparse if any of them is."""
    values = ((block, block.values(inputs[block.column.name], rows, progress)) for block in blocks)
    parts = [x if sparse.issparse(x) else (x - block.centre) / block.scale for block, x in values]
    if any(sparse.issparse(each) for each in parts):
        return sparse.hstack([sparse.csr_matrix(each) for each in parts], format="csr")
    return np.hstack([np.empty((len(rows), 0)), *parts])
