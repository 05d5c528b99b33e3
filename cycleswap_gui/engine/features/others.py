"""Blocks for the table's other columns: numbers, their logs, dates and categories."""

import numpy as np
from scipy import sparse

from cycleswap_gui import limits
from cycleswap_gui.engine.features.block import Block, Matrix, scale
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.engine.table import Column, Floats, Indices, coded, numbers
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress


def other_blocks(column: Column, logged: bool, train: Indices, scaling: str) -> list[Block]:
    if column.kind in ("category", "text"):
        return [_category(column, train)]
    gaps = column.missing()[train]
    if gaps.all():
        raise UserError(f"“{column.title}” is blank in every training row.", "Leave that column out.")
    blocks = [_number(column, logged, train[~gaps], train, scaling)]
    if gaps.any():
        title = f"{column.title} is missing"
        blocks.append(
            Block(
                "missing",
                title,
                [title],
                lambda inputs, rows, _: inputs.others[column.name].missing()[rows, None].astype(float),
                source=column,
            )
        )
    return blocks


def _number(column: Column, logged: bool, known: Indices, train: Indices, scaling: str) -> Block:
    """A gap is filled with the training median. The log is of 1 + the value, so that 0 has one."""
    median = np.median(numbers(column)[known])

    def filled(source: Column, rows: Indices) -> Floats:
        values = np.nan_to_num(numbers(source)[rows, None], nan=median)
        if logged and (values < 0).any():
            raise UserError(f"“{column.title}” has values below 0, which have no log.", "Use it as it is.")
        return np.log1p(values) if logged else values

    title = f"log of {column.title}" if logged else column.title
    block = Block(
        "log" if logged else "number",
        title,
        [title],
        lambda inputs, rows, _: filled(inputs.others[column.name], rows),
        source=column,
    )
    return scale(block, filled(column, train)[:, 0], scaling)


def _category(column: Column, train: Indices) -> Block:
    """One column per level seen in training, the commonest first. Any other level is all zeros."""
    levels, codes = coded(column)
    sizes = np.bincount(codes[train], minlength=len(levels))
    kept = levels[np.argsort(-sizes, kind="stable")[: min(limits.LEVELS, np.count_nonzero(sizes))]]
    place = {level: index for index, level in enumerate(kept)}

    def values(inputs: Inputs, rows: Indices, _progress: Progress) -> Matrix:
        theirs, their_codes = coded(inputs.others[column.name])
        columns = np.array([place.get(level, -1) for level in theirs])[their_codes[rows]]
        known = np.flatnonzero(columns >= 0)
        return sparse.csr_matrix((np.ones(len(known)), (known, columns[known])), (len(rows), len(kept)))

    return Block("category", column.title, kept, values, source=column)
