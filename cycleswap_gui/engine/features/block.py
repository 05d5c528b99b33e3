"""A block is one feature's columns, fitted on training rows and ready for any rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.progress import Progress

Matrix = Any
"""A dense array or a sparse matrix, with a row per example."""

BlockKind = Literal[
    "number",
    "log",
    "missing",
    "category",
    "sentiment",
    "length",
    "flag",
    "picked",
    "counts",
    "tfidf",
    "components",
    "topics",
]
OTHER_KINDS = ("number", "log", "missing", "category")


@dataclass(frozen=True, eq=False)
class Block:
    """`values` gives the columns in their original unit; a learner sees (values − centre) ÷ scale.

    Names are only for showing, so the word "price" cannot collide with the column "price".
    """

    kind: BlockKind
    title: str
    names: Sequence[str] | NDArray[np.object_]
    values: Callable[[Inputs, Indices, Progress], Matrix]
    centre: float = 0.0
    scale: float = 1.0
    source: Any = None
    """What it was made from: a column, a flag, a scoring or a vocabulary."""

    def scaled(self, inputs: Inputs, rows: Indices, progress: Progress) -> Matrix:
        values = self.values(inputs, rows, progress)
        return values if sparse.issparse(values) else (values - self.centre) / self.scale


def scale(block: Block, training: Floats, scaling: str) -> Block:
    """Put a number column on a scale near 1, where ridge's penalty is fair and its solver is exact.

    Centring changes no slope, so both scalings do it, for precision.
    """
    largest = np.abs(training).max()
    if np.ptp(training) == 0:
        return replace(block, centre=float(training[0]))
    size = training.std() if scaling == "standardise" else 10.0 ** np.floor(np.log10(largest))
    return replace(block, centre=float(training.mean()), scale=float(size))


def design(blocks: Sequence[Block], inputs: Inputs, rows: Indices, progress: Progress) -> Matrix:
    """The blocks side by side: sparse if any of them is."""
    parts = [block.scaled(inputs, rows, progress) for block in blocks]
    if any(sparse.issparse(each) for each in parts):
        return sparse.hstack([sparse.csr_matrix(each) for each in parts], format="csr")
    return np.hstack([np.empty((len(rows), 0)), *parts])


def dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
