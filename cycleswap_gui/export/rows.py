"""The rows that exported code reads: only those that models use, and only the columns that it needs."""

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
LEAK = (
    "This model leaks: it uses what is not known when a prediction is needed. It will be worse in real use."
)


def columns_of(w: Workspace, problem: Problem, recipes: Sequence[Recipe]) -> dict[str, Column]:
    """By name. Classes are given by their names, unless they come from cutting a number."""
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
        sides[fold.train], sides[fold.test] = "train", "test"
        columns[name] = Column(name, "category", sides)
    return columns


def values_of(column: Column, rows: Indices) -> list[Any]:
    """Texts, numbers that lose no digit, and dates as year-month-day. A missing number or date is None."""
    values = column.values[rows]
    if column.kind == "date":
        return [column.show(value) or None for value in values]
    if column.kind == "number":
        return [None if v != v else int(v) if v % 1 == 0 and abs(v) < 1e15 else v for v in values.tolist()]
    return values.tolist()


def as_csv(columns: Mapping[str, Column], rows: Indices, progress: Progress) -> bytes:
    frame = frame_of(columns.values()).set_axis(list(columns), axis="columns")
    return writing.as_csv(frame.take(rows), progress)


def as_json_lines(columns: Mapping[str, Column], rows: Indices, progress: Progress) -> bytes:
    """Spark can share this format out among its workers, which it cannot do with a CSV of texts.

    `DataFrame.to_json` would round the numbers to 15 digits.
    """
    encode, parts = msgspec.json.Encoder().encode_lines, []
    for some in chunks(len(rows), max(1, CHUNK_CELLS // len(columns)), "Writing the data", progress):
        records = zip(*(values_of(column, rows[some]) for column in columns.values()), strict=True)
        parts.append(encode([dict(zip(columns, record, strict=True)) for record in records]))
    return b"".join(parts)
