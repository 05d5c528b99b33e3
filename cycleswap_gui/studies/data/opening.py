"""Opening a user's table: the guess at how to read it, and its preview."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cycleswap_gui.content import catalog
from cycleswap_gui.engine import importing
from cycleswap_gui.engine.importing import ENCODINGS, SEPARATORS, ParsedFile, ReadOptions
from cycleswap_gui.engine.language.text import is_chinese
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Grid, Panel, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import clean, grids, reopening
from cycleswap_gui.workspace import Imported, Workspace, replace_at, with_format, with_text_role

__all__ = ["ENCODINGS", "SEPARATORS", "ReadOptions"]
PREVIEW_ROWS, EXAMPLE_CHARACTERS = 200, 60


@dataclass(frozen=True, eq=False)
class Opened:
    file: ParsedFile
    workspace: Workspace
    is_version: bool = False
    """Can it take over the set-up of the table that is open?"""
    lost: tuple[str, ...] = ()
    """What of that set-up could not be kept."""


def read(origin: importing.Origin, options: ReadOptions | None, progress: Progress) -> ParsedFile:
    if isinstance(origin, Path):
        name = origin.absolute().name
    else:
        name = "Pasted table" if isinstance(origin, bytes) else "DataFrame"
    return importing.read(origin, name, options, progress)


def texts_of(source: Imported, name: str, progress: Progress) -> tuple[list[str], list[str]]:
    """One column's texts (the likeliest column's, if `name` is ""), and notes on how they were read."""
    w = guessed(source, progress, text=name)
    if not w.roles.text:
        raise UserError("The table has no column of text.", "Name one with --text.")
    table = tables.table_of(with_format(w, source.cells.names.index(w.roles.text), kind="text"), progress)
    notes = [] if name else [f"The text is taken from “{w.roles.text}”."]
    notes += [f"Row {each.line} was left out: {each.reason}" for each in table.skipped]
    return table[w.roles.text].values.tolist(), [*notes, table[w.roles.text].note]


def guessed(source: Imported, progress: Progress, target: str = "", text: str = "") -> Workspace:
    """The standard ladder on a table, with a guess at any role that is not given."""
    roles = importing.guess_roles(tables.source_table(source, progress), target, text, progress)
    w = with_text_role(catalog.for_table(source, roles), roles.text)
    cells = dict(zip(source.cells.names, source.cells.columns, strict=True)).get(roles.text, ())
    if is_chinese(" ".join(cell[:300] for cell in cells[:PREVIEW_ROWS])):
        w = _with_chinese_sentiment(w)
    return replace_at(w, "typed.text", _example(cells[:PREVIEW_ROWS]) or w.typed.text)


def _with_chinese_sentiment(w: Workspace) -> Workspace:
    """VADER would give every text 0, but the counting scorer has Chinese lists."""
    scorer = "counting with negation"
    recipes = tuple(replace_at(each, "scorer", scorer) if each.sentiment else each for each in w.recipes)
    return replace_at(replace_at(w, "recipes", recipes), "draft.scorer", scorer)


def _example(texts: Sequence[str]) -> str:
    """A text to try first: one of the table's own, so that the models know its words, and about one line long."""
    line = min(filter(str.strip, texts), key=lambda text: abs(len(text) - EXAMPLE_CHARACTERS), default="")
    return wording.clipped(line, 3 * EXAMPLE_CHARACTERS)


def open_table(
    origin: Path | bytes,
    options: ReadOptions | None,
    progress: Progress,
    current: Workspace | None = None,
    keep: bool = True,
) -> Opened:
    """With `keep`, another version of the `current` table takes over its set-up."""
    file = read(origin, options, progress)
    version = current and reopening.as_version(current, file.source, progress)
    if current and version and keep:
        w, lost = reopening.carried_over(current, version, progress)
        return Opened(file, w, True, tuple(lost))
    return Opened(file, guessed(file.source, progress), bool(version))


def preview(w: Workspace, progress: Progress) -> Panel:
    """The first rows as they will be read, the target and the text first, each column headed by its type and role."""
    table, roles = tables.table_of(w, progress), w.roles
    role_of = dict.fromkeys(roles.others, "other") | {
        roles.group: "group",
        roles.time: "time",
        roles.archived: "archived",
        **dict.fromkeys(roles.texts, "TEXT"),
        roles.target: "TARGET",
    }
    assert isinstance(w.source, Imported)
    flaws, names = tables.flaws(w, progress), w.source.cells.names
    columns = sorted(
        table.columns,
        key=lambda c: (
            c.name != roles.target,
            c.name != roles.text,
            c.name not in roles.texts,
            c.name in flaws,
        ),
    )
    rows = grids.cells_grid("", columns, np.arange(min(len(table), PREVIEW_ROWS)), roles=roles)
    grid = Grid(
        "",
        tuple(f"{c.title}\n{' · '.join(filter(None, [c.kind, role_of.get(c.name)]))}" for c in columns),
        rows.rows,
        rows.numeric,
        sort_keys=tuple(str(names.index(c.name)) for c in columns),
    )
    size = f"{wording.counted(len(table), 'row')} and {wording.counted(len(table.columns), 'column')}"
    try:
        problem = tables.problem_of(w, progress)
    except UserError as error:
        return Panel(f"{size}.", ((grid,),), warning=str(error))
    kind = f"one of {len(problem.classes)} classes" if problem.classes else "a number"
    texts = wording.joined([wording.quoted(table[name].title) for name in roles.texts])
    said = f"{size}. Predict {wording.quoted(problem.target.title)}, {kind}, from {texts}."
    omitted = clean.listed(clean.steps(w, problem, progress), "Left out")
    figures = ((grid,), (omitted,)) if omitted.rows else ((grid,),)
    notes = tables.caveats(problem)
    if w.source.cells.sampled_from:
        notes.insert(0, "The whole table is too large for memory.")
    return Panel(said, figures, " ".join(notes), heights=(2, 1))
