"""Random draws that the generators share.

How many numbers a draw takes from its stream never depends on a rule, so moving one rule
leaves every other draw as it was.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress, chunks

BLOCK_ROWS = 500


def in_blocks(
    rows: int,
    seed: int,
    doing: str,
    progress: Progress,
    draw: Callable[[Generator, Indices], tuple[Column, ...]],
) -> tuple[Column, ...]:
    """A table built from `draw(rng, row numbers)`, a few milliseconds' worth of rows at a time."""
    rng = np.random.default_rng(seed)
    columns: tuple[Column, ...] = ()
    for part in chunks(rows, BLOCK_ROWS, doing, progress):
        block = draw(rng, np.arange(part.start, part.stop))
        columns = columns or tuple(replace(each, values=np.empty(rows, each.values.dtype)) for each in block)
        for column, piece in zip(columns, block, strict=True):
            column.values[part] = piece.values
    return columns


def choose(rng: Generator, shares: ArrayLike) -> Indices:
    """One option for each row of `shares`, with chances in proportion to that row."""
    edges = np.cumsum(shares, axis=-1)
    return (edges[..., :-1] <= rng.random((*edges.shape[:-1], 1)) * edges[..., -1:]).sum(axis=-1)


def category(
    name: str, levels: Iterable[str], codes: ArrayLike, label: str = "", hidden: bool = False
) -> Column:
    """A category column from each row's place in `levels`."""
    names = tuple(levels)
    values = np.array(names, dtype=object).take(np.asarray(codes))
    return Column(name, "category", values, label=label, levels=names, hidden=hidden)
