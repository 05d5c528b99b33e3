"""The rows that exported code reads: only those that models use, and only the columns that it needs."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from cycleswap_gui.engine import writing
from cycleswap_gui.engine.features.code.source import unused
from cycleswap_gui.engine.models.splits import is_plain
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices, frame_of, strings
from cycleswap_gui.progress import Progress, chunks
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.workspace import Recipe, Workspace, others_of

CHUNK_CELLS = 2_000
"""Cells that are written between two calls of `progress`."""
LARGEST_WHOLE_NUMBER = 1e15
"""Below this, a float holds every whole number exactly."""
LEAK = (
    "This model leaks: it uses what is not known when a prediction is needed. It will be worse in real use."
)


def columns_of(w: Workspace, problem: Problem, recipes: Sequence[Recipe]) -> dict[str, Column]:
    """The columns that these recipes and the split read, by name.

    A target of classes holds the classes' names, unless they come from cutting a number.
    """
    wanted = {w.roles.target, *(getattr(w.roles, role) for role in w.split.apart)}
    for recipe in recipes:
        wanted |= {*recipe.texts(w.roles), *others_of(w, recipe)}
    columns = {column.name: column for column in problem.table.columns if column.name in wanted}
    if problem.classes and not problem.is_cut:
        names = strings(problem.classes).take(problem.y, mode="clip")
        columns[w.roles.target] = Column(w.roles.target, "category", names)
    return columns


def side_columns(w: Workspace, taken: Collection[str], progress: Progress) -> dict[str, Column]:
    """For each fold, a column that says "train" or "test". There are none if scikit-learn's own split is the same."""
    problem = tables.problem_of(w, progress)
    if is_plain(problem, w.split, progress):
        return {}
    columns = {}
    for number, fold in enumerate(fits.folds(w, progress), 1):
        name = unused("side" if w.split.folds == 1 else f"side_{number}", taken)
        sides = np.full(len(problem.table), "", object)
        sides[fold.train] = "train"
        sides[fold.test] = "test"
        columns[name] = Column(name, "category", sides)
    return columns


def _plain_number(value: float) -> float | None:
    """None for a missing number, and an int for a whole one, so that it is written without ".0"."""
    if math.isnan(value):
        return None
    if value % 1 == 0 and abs(value) < LARGEST_WHOLE_NUMBER:
        return int(value)
    return value


def values_of(column: Column, rows: Indices) -> list[Any]:
    """These rows' values: texts, numbers that lose no digit, or dates as year-month-day.

    A missing number or date is None.
    """
    values = column.values[rows]
    if column.kind == "date":
        return [column.show(value) or None for value in values]
    if column.kind == "number":
        return [_plain_number(value) for value in values.tolist()]
    return values.tolist()


def as_csv(columns: Mapping[str, Column], rows: Indices, progress: Progress) -> bytes:
    """These rows as a CSV file, whose headers are the keys of `columns`."""
    frame = frame_of(columns.values()).set_axis(list(columns), axis="columns")
    return writing.as_csv(frame.take(rows), progress)


def as_json_lines(columns: Mapping[str, Column], rows: Indices, progress: Progress) -> bytes:
    """These rows as a file with one JSON object on each line.

    Spark can share this format out among its workers, which it cannot do with a CSV of texts.
    `DataFrame.to_json` is not used, since it would round the numbers to 15 digits.
    """
    encoder = msgspec.json.Encoder()
    rows_per_chunk = max(1, CHUNK_CELLS // len(columns))
    encoded = []
    for chunk in chunks(len(rows), rows_per_chunk, "Writing the data", progress):
        records = zip(*(values_of(column, rows[chunk]) for column in columns.values()), strict=True)
        encoded.append(encoder.encode_lines([dict(zip(columns, record, strict=True)) for record in records]))
    return b"".join(encoded)
