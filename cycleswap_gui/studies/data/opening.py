"""Opening a user's table: the guess at how to read it, and its preview."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import importing
from cycleswap_gui.engine.importing import ENCODINGS, SEPARATORS, ParsedFile, ReadOptions
from cycleswap_gui.engine.language.text import is_chinese
from cycleswap_gui.engine.table import Column, Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Grid, Panel, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import grids, reopening, unused_rows
from cycleswap_gui.workspace import Imported, Roles, Workspace, replace_at, with_format, with_text_role

__all__ = ["ENCODINGS", "SEPARATORS", "ReadOptions"]

PREVIEW_ROWS = 200
"""How many rows the preview shows. The same rows show the texts' language, and give the example text."""
LANGUAGE_SAMPLE_CHARACTERS = 300
"""How much of each of those texts is read to tell the language."""
EXAMPLE_CHARACTERS = 60
MOST_EXAMPLE_CHARACTERS = 180
"""The example is the text whose length is nearest to the first, about one line. It is cut at the second."""


@dataclass(frozen=True, eq=False)
class Opened:
    """A file that has been read, and the workspace that Open would give."""

    file: ParsedFile
    workspace: Workspace
    is_version: bool = False
    """Whether it is a version of the table that is open, so that it can take over that table's settings."""
    lost: tuple[str, ...] = ()
    """A sentence for each of those settings that could not be kept."""


def open_table(
    origin: Path | bytes,
    options: ReadOptions | None,
    progress: Progress,
    current: Workspace | None = None,
    keep: bool = True,
) -> Opened:
    """Read a file, a folder or pasted text, and set up a workspace for it.

    The workspace has guessed roles and the standard models. But with `keep`, a corrected version of the table in
    the `current` workspace takes over that workspace's settings.
    """
    file = read(origin, options, progress)
    version = reopening.as_version(current, file.source, progress) if current else None
    if current and version and keep:
        w, lost = reopening.carried_over(current, version, progress)
        return Opened(file, w, is_version=True, lost=tuple(lost))
    return Opened(file, guessed(file.source, progress), is_version=version is not None)


def read(origin: importing.Origin, options: ReadOptions | None, progress: Progress) -> ParsedFile:
    """Read a table's cells, and name the table after its file, or after where it came from."""
    if isinstance(origin, Path):
        name = origin.absolute().name
    elif isinstance(origin, bytes):
        name = "Pasted table"
    else:
        name = "DataFrame"
    return importing.read(origin, name, options, progress)


def texts_of(source: Imported, name: str, progress: Progress) -> tuple[list[str], list[str]]:
    """Return one column's texts, and notes on how they were read. If `name` is "", the likeliest column is taken."""
    w = guessed(source, progress, text=name)
    if not w.roles.text:
        raise UserError("The table has no column of text.", "Name one with --text.")
    as_text = with_format(w, source.cells.names.index(w.roles.text), kind="text")
    table = tables.table_of(as_text, progress)
    column = table[w.roles.text]
    notes = [] if name else [f"The text is taken from “{column.name}”."]
    notes += [f"Row {row.line} was left out: {row.reason}" for row in table.skipped]
    return column.values.tolist(), [*notes, column.note]


def guessed(source: Imported, progress: Progress, target: str = "", text: str = "") -> Workspace:
    """Return a workspace with the standard models for a table. The `target` and `text` are guessed unless given."""
    roles = importing.guess_roles(tables.source_table(source, progress), target, text, progress)
    w = with_text_role(catalog.for_table(source, roles), roles.text)
    cells_by_name = dict(zip(source.cells.names, source.cells.columns, strict=True))
    first_texts = cells_by_name.get(roles.text, ())[:PREVIEW_ROWS]
    if is_chinese(" ".join(cell[:LANGUAGE_SAMPLE_CHARACTERS] for cell in first_texts)):
        w = _with_chinese_sentiment(w)
    return replace_at(w, "typed.text", _example(first_texts) or w.typed.text)


def _with_chinese_sentiment(w: Workspace) -> Workspace:
    """Switch the models to the counting scorer, which has Chinese word lists. VADER would give every text 0."""
    scorer = "counting with negation"
    recipes = tuple(
        replace_at(recipe, "scorer", scorer) if recipe.sentiment else recipe for recipe in w.recipes
    )
    w = replace_at(w, "recipes", recipes)
    return replace_at(w, "draft.scorer", scorer)


def _example(texts: Sequence[str]) -> str:
    """Return a text to try first: one of the table's own, so that the models know its words, and about a line long."""
    filled = [text for text in texts if text.strip()]
    nearest = min(filled, key=lambda text: abs(len(text) - EXAMPLE_CHARACTERS), default="")
    return wording.clipped(nearest, MOST_EXAMPLE_CHARACTERS)


def preview(w: Workspace, progress: Progress) -> Panel:
    """Show an opened table's first rows as they will be read, what will be predicted, and the rows left out."""
    assert isinstance(w.source, Imported)
    table = tables.table_of(w, progress)
    first_rows = _first_rows(w, table, progress)
    size = f"{wording.counted(len(table), 'row')} and {wording.counted(len(table.columns), 'column')}"
    try:
        problem = tables.problem_of(w, progress)
    except UserError as error:
        return Panel(f"{size}.", ((first_rows,),), warning=str(error))

    target = wording.quoted(problem.target.title)
    texts = wording.joined([wording.quoted(table[name].title) for name in w.roles.texts])
    if problem.classes:
        headline = f"{size}. Predict {target}, one of {len(problem.classes)} classes, from {texts}."
    else:
        headline = f"{size}. Predict {target}, a number, from {texts}."
    figures = [(first_rows,)]
    left_out = unused_rows.as_grid(unused_rows.reasons(w, problem, progress), "Left out")
    if left_out.rows:
        figures.append((left_out,))
    notes = tables.caveats(problem)
    if w.source.cells.sampled_from:
        notes.insert(0, "The whole table is too large for memory.")
    return Panel(headline, tuple(figures), " ".join(notes), heights=(2, 1))


def _first_rows(w: Workspace, table: Table, progress: Progress) -> Grid:
    """Return the preview's grid: the target and the texts first, and columns of no use to a model last.

    A click on a header hands the view that column's position in the file, so that its format can be changed.
    """
    assert isinstance(w.source, Imported)
    roles = w.roles
    flaws = tables.flaws(w, progress)
    columns = sorted(
        table.columns,
        key=lambda column: (  # False sorts before True
            column.name != roles.target,
            column.name != roles.text,
            column.name not in roles.texts,
            column.name in flaws,
        ),
    )
    cells = grids.cells_grid("", columns, np.arange(min(len(table), PREVIEW_ROWS)), roles=roles)
    headers = tuple(_header(column, roles) for column in columns)
    positions = tuple(str(w.source.cells.names.index(column.name)) for column in columns)
    return Grid("", headers, cells.rows, cells.numeric, sort_keys=positions)


def _header(column: Column, roles: Roles) -> str:
    """Return a column's header in the preview: its title, and below that its kind and any role."""
    role_of = dict.fromkeys(roles.others, "other") | {
        roles.group: "group",
        roles.time: "time",
        roles.archived: "archived",
        **dict.fromkeys(roles.texts, "TEXT"),
        roles.target: "TARGET",
    }
    if column.name in role_of:
        return f"{column.title}\n{column.kind} · {role_of[column.name]}"
    return f"{column.title}\n{column.kind}"
