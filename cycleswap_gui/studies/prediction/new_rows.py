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
    """The rows to predict, in two forms."""

    table: Table
    """As it is shown and saved."""
    inputs: Inputs
    """As the model reads it."""
    rows: Indices

    def line(self, n: int) -> int:
        """Return the number that the nth of these rows has in its file."""
        return int(self.table.row_numbers[self.rows[n]])


def _places(problem: Problem, source: Source, wanted: Sequence[Column], new: Imported) -> list[int | None]:
    """Return where each wanted column is in the new table, or None for one that is missing."""
    training_names = source.cells.names if isinstance(source, Imported) else list(problem.inputs)
    return matching.find_columns(wanted, new.cells.names, training_names, problem.roles.target)


def read(w: Workspace, origin: Origin, progress: Progress) -> ParsedFile:
    """Read a table of new rows from a file or from pasted text.

    Empty rows are skipped, except in a table of one column. There an empty row is a blank text. Without it, the
    later predictions would be in the wrong rows.
    """
    file = _with_header(w, origin, progress)
    cells = file.source.cells
    header_row = file.options.header_row
    if len(cells.names) > 1 or header_row is None:
        return file
    text_of_line = dict(zip(cells.lines, cells.columns[0], strict=True))
    unreadable = {skipped.line for skipped in cells.skipped}
    lines = [line for line in range(header_row + 1, max(text_of_line) + 1) if line not in unreadable]
    with_blanks = Cells(cells.names, [[text_of_line.get(line, "") for line in lines]], lines, cells.skipped)
    return replace(file, source=replace_at(file.source, "cells", with_blanks))


def _with_header(w: Workspace, origin: Origin, progress: Progress) -> ParsedFile:
    """Read the file, and correct the guess about its header, which a few rows say little about.

    A first row with the expected names is always the header. If the training table has no header, a first row
    without such names is data.
    """
    problem = tables.problem_of(w, progress)
    file = opening.read(origin, None, progress)
    wanted = [problem.table[name] for name in (*w.roles.texts, *w.roles.others)]
    cells = file.source.cells
    if cells.sampled_from:
        raise UserError(
            f"The new table's {cells.sampled_from:,} rows are too large for memory.", "Predict it in parts."
        )
    if file.options.header_row is None:  # this kind of table has no header to find
        return file
    if matching.has_no_header(cells.names):
        first_row = [column[0] for column in cells.columns]
        if any(place is not None for place in matching.find_columns(wanted, first_row, (), "")):
            return opening.read(origin, ReadOptions(header_row=int(cells.lines[0])), progress)
    elif isinstance(w.source, Imported) and matching.has_no_header(w.source.cells.names):
        places = _places(problem, w.source, wanted, file.source)
        if all(place is None for place in places):
            return opening.read(origin, ReadOptions(header_row=0), progress)
    return file


@cached
def _matched(
    problem: Problem,
    source: Source,
    model: Model,
    new: Imported,
    leak_fixes: tuple[Fix, ...],
    progress: Progress,
) -> NewRows:
    """Find the model's columns in a second table, and read their cells as those of the training table were read."""
    wanted = [*model.reads(texts=True), *model.reads(texts=False)]
    places = _places(problem, source, wanted, new)
    missing = [column for column, place in zip(wanted, places, strict=True) if place is None]
    if missing:
        raise _missing_columns(missing, new.cells.names)
    columns = tuple(
        matching.read_as(column, source, new, place, progress)
        for column, place in zip(wanted, places, strict=True)
        if place is not None
    )
    inputs = fixes.replayed(Table.of("", columns), leak_fixes, progress).columns

    cells = new.cells
    as_written = [
        Column(name, "text", strings(values)) for name, values in zip(cells.names, cells.columns, strict=True)
    ]
    table = Table.of(new.name, as_written, cells.lines, skipped=cells.skipped)
    return NewRows(table, {column.name: column for column in inputs}, np.arange(len(table)))


def _missing_columns(missing: Sequence[Column], names: Sequence[str]) -> UserError:
    """Return the error that names the columns that the new table lacks, and the `names` that it has."""
    if matching.has_no_header(names):
        it_has = "It has no header row."
    else:
        it_has = f"It has the columns {wording.joined([wording.quoted(name) for name in names], 12)}."
    titles = wording.joined([wording.quoted(column.title) for column in missing], 12)
    return UserError(
        f"The new table has no column {titles}, which the model needs.",
        f"{it_has} Add what is missing, or correct the header row.",
    )


@cached
def _without_target(table: Table, target: str, leak_fixes: tuple[Fix, ...], progress: Progress) -> NewRows:
    """Return the table's rows whose target is blank, without its hidden columns."""
    visible = replace(table.with_columns(column for column in table.columns if not column.hidden), skipped=())
    blank = visible.take(np.flatnonzero(table[target].missing()))
    inputs = fixes.replayed(blank, leak_fixes, progress).columns
    return NewRows(blank, {column.name: column for column in inputs}, np.arange(len(blank)))


def without_target(w: Workspace, progress: Progress) -> NewRows:
    """Return every row of the file whose target is blank, also those that a rule or the sample leaves out."""
    tables.problem_of(w, progress)  # it checks the roles
    hunt = w.leakage.hunt
    if hunt:  # a model may read what the hunt added
        return _without_target(tables.planted(w, hunt, progress).table, w.roles.target, hunt.fixes, progress)
    whole = replace_at(w, "source.cleaning", Cleaning(names=w.source.cleaning.names))
    if isinstance(w.source, Imported):
        whole = replace_at(whole, "source.sample", 0)
    return _without_target(tables.cleaned_table(whole, progress), w.roles.target, w.leakage.fixes, progress)


def of(w: Workspace, model: Model, progress: Progress) -> NewRows:
    """Return the rows to predict with this model. Only the columns that it reads must be there.

    Their texts get the training table's leak fixes. Rules that remove rows are not applied.
    """
    if w.new_rows is None:
        return without_target(w, progress)
    return _matched(
        tables.problem_of(w, progress), w.source, model, w.new_rows, w.leakage.all_fixes, progress
    )


def cell(column: Column, row: int) -> str:
    """Return a cell as the file had it, without the apostrophe that guards a formula. Saving puts that back."""
    return spreadsheet.unescaped(column.show(column.values[row]))
