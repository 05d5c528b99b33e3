"""The rows to predict: those of a second table, or else the table's own rows whose target is blank."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.importing import Origin, ParsedFile, ReadOptions, matching
from cycleswap_gui.engine.leakage import fixes
from cycleswap_gui.engine.models.fitting import Model
from cycleswap_gui.engine.problem import Inputs, Problem
from cycleswap_gui.engine.table import Column, Indices, Table, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import spreadsheet, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import opening
from cycleswap_gui.workspace import Cells, Imported, Source, Workspace, replace_at
from cycleswap_gui.workspace.data import Cleaning
from cycleswap_gui.workspace.leakage import Fix


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    """As it is shown and saved."""
    inputs: Inputs
    """As the model reads it."""
    rows: Indices

    def line(self, n: int) -> int:
        """The row's number in its file."""
        return int(self.table.row_numbers[self.rows[n]])


def _places(problem: Problem, source: Source, wanted: Sequence[Column], new: Imported) -> list[int | None]:
    own = source.cells.names if isinstance(source, Imported) else list(problem.inputs)
    return matching.find_columns(wanted, new.cells.names, own, problem.roles.target)


def read(w: Workspace, origin: Origin, progress: Progress) -> ParsedFile:
    """In a single column an empty row is a blank text. Without it, later predictions would be in the wrong rows."""
    file = _with_header(w, origin, progress)
    cells, header = file.source.cells, file.options.header_row
    if len(cells.names) > 1 or header is None:
        return file
    written, skipped = dict(zip(cells.lines, cells.columns[0], strict=True)), {s.line for s in cells.skipped}
    lines = [line for line in range(header + 1, max(written) + 1) if line not in skipped]
    whole = Cells(cells.names, [[written.get(line, "") for line in lines]], lines, cells.skipped)
    return replace(file, source=replace_at(file.source, "cells", whole))


def _with_header(w: Workspace, origin: Origin, progress: Progress) -> ParsedFile:
    """A few rows say little about their header, so a first row with the expected names is always the header."""
    problem, file = tables.problem_of(w, progress), opening.read(origin, None, progress)
    wanted = [problem.table[name] for name in (*w.roles.texts, *w.roles.others)]
    cells = file.source.cells
    if cells.sampled_from:
        raise UserError(
            f"The new table's {cells.sampled_from:,} rows are too large for memory.", "Predict it in parts."
        )
    if file.options.header_row is None:  # this kind of table has no header to find
        return file
    if matching.has_no_header(cells.names):
        first = [column[0] for column in cells.columns]
        named = any(place is not None for place in matching.find_columns(wanted, first, (), ""))
        return opening.read(origin, ReadOptions(header_row=int(cells.lines[0])), progress) if named else file
    if isinstance(w.source, Imported) and matching.has_no_header(w.source.cells.names):
        named = any(place is not None for place in _places(problem, w.source, wanted, file.source))
        return file if named else opening.read(origin, ReadOptions(header_row=0), progress)
    return file


@cached
def _matched(
    problem: Problem, source: Source, model: Model, new: Imported, done: tuple[Fix, ...], progress: Progress
) -> NewRows:
    wanted, cells = [*model.reads(texts=True), *model.reads(texts=False)], new.cells
    places = _places(problem, source, wanted, new)
    if missing := [wording.quoted(c.title) for c, place in zip(wanted, places, strict=True) if place is None]:
        has = (
            "no header row"
            if matching.has_no_header(cells.names)
            else f"the columns {wording.joined(list(map(wording.quoted, cells.names)), 12)}"
        )
        raise UserError(
            f"The new table has no column {wording.joined(missing, 12)}, which the model needs.",
            f"It has {has}. Add what is missing, or correct the header row.",
        )
    columns = (
        matching.read_as(c, source, new, place or 0, progress)
        for c, place in zip(wanted, places, strict=True)
    )
    inputs = fixes.replayed(Table.of("", tuple(columns)), done, progress).columns
    written = (
        Column(name, "text", strings(each)) for name, each in zip(cells.names, cells.columns, strict=True)
    )
    table = Table.of(new.name, list(written), cells.lines, skipped=cells.skipped)
    return NewRows(table, {column.name: column for column in inputs}, np.arange(len(table)))


@cached
def _without_target(table: Table, target: str, done: tuple[Fix, ...], progress: Progress) -> NewRows:
    visible = replace(table.with_columns(column for column in table.columns if not column.hidden), skipped=())
    blank = visible.take(np.flatnonzero(table[target].missing()))
    inputs = fixes.replayed(blank, done, progress).columns
    return NewRows(blank, {column.name: column for column in inputs}, np.arange(len(blank)))


def without_target(w: Workspace, progress: Progress) -> NewRows:
    """Every row of the file whose target is blank, also those that a rule or the sample keeps from the models."""
    tables.problem_of(w, progress)  # it checks the roles
    if hunt := w.leakage.hunt:  # a model may read what the hunt added
        return _without_target(tables.planted(w, hunt, progress).table, w.roles.target, hunt.fixes, progress)
    whole = replace_at(w, "source.cleaning", Cleaning(names=w.source.cleaning.names))
    if isinstance(w.source, Imported):
        whole = replace_at(whole, "source.sample", 0)
    return _without_target(tables.cleaned_table(whole, progress), w.roles.target, w.leakage.fixes, progress)


def of(w: Workspace, model: Model, progress: Progress) -> NewRows:
    """Only the columns that the model reads must be there. Their texts get the training table's leak fixes."""
    if w.new_rows is None:
        return without_target(w, progress)
    return _matched(
        tables.problem_of(w, progress), w.source, model, w.new_rows, w.leakage.all_fixes, progress
    )


def cell(column: Column, row: int) -> str:
    """As the file had it, but for the apostrophe that guards a formula, which saving puts back."""
    return spreadsheet.unescaped(column.show(column.values[row]))
