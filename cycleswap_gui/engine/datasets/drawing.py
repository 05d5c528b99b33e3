"""Random draws that the generators share.

How many numbers a draw takes from its stream never depends on a rule, so moving one rule
leaves every other draw as it was.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cycleswap_gui.engine.table import Column, Indices, Mask
from cycleswap_gui.progress import Progress, chunks

BLOCK_ROWS = 500
"""The rows that are drawn at once: a few milliseconds' work. Changing this would change every generated table."""


def in_blocks(
    rows: int,
    seed: int,
    doing: str,
    progress: Progress,
    draw: Callable[[Generator, Indices], tuple[Column, ...]],
) -> tuple[Column, ...]:
    """Generate the columns of a table with `rows` rows, one block of rows at a time, so that the user can cancel.

    `draw(rng, places)` returns the columns for the rows at those places. All blocks share one generator, made from `seed`.
    `doing` is the text for the progress bar.
    """
    rng = np.random.default_rng(seed)
    columns: tuple[Column, ...] = ()
    for part in chunks(rows, BLOCK_ROWS, doing, progress):
        block = draw(rng, np.arange(part.start, part.stop))
        if not columns:  # the first block shows which columns the table has
            columns = tuple(replace(piece, values=np.empty(rows, piece.values.dtype)) for piece in block)
        for column, piece in zip(columns, block, strict=True):
            column.values[part] = piece.values
    return columns


def happens(rng: Generator, chance: ArrayLike, size: int | tuple[int, ...]) -> Mask:
    """Return a random mask of shape `size`, in which each item is true with its probability in `chance`.

    `chance` is one number, or an array that NumPy can broadcast to that shape.
    """
    return rng.random(size) < np.asarray(chance)


def choose(rng: Generator, shares: ArrayLike) -> Indices:
    """Choose one option at random for each row of `shares`, with probabilities in proportion to that row.

    `shares` has shape (..., options), and its rows need not add up to 1. The result holds the options' places, with
    shape (...). Unlike `rng.choice`, it allows each row its own probabilities.
    """
    upper_edges = np.cumsum(shares, axis=-1)
    totals = upper_edges[..., -1:]
    points = rng.random(totals.shape) * totals
    return (upper_edges[..., :-1] <= points).sum(axis=-1)


def category(
    name: str, levels: Iterable[str], codes: ArrayLike, label: str = "", hidden: bool = False
) -> Column:
    """Return a category column whose row i has the value `levels[codes[i]]`. The levels keep their order on screen."""
    names = tuple(levels)
    values = np.array(names, dtype=object).take(np.asarray(codes))
    return Column(name, "category", values, label=label, levels=names, hidden=hidden)
