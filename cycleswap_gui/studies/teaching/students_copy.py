"""The file that students get. Of the lecturer's table it has only what the steps need."""

from collections.abc import Collection, Iterator

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.content import assignments, authoring, lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.engine.table import Indices
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.teaching import key
from cycleswap_gui.studies.teaching.lesson import outcomes
from cycleswap_gui.workspace import Cells, Imported, TypedText, Workspace, replace_at
from cycleswap_gui.workspace.edits import without_columns

OF_GROUPS_AND_TIMES = ("leakage/findings", "explore/measure", "explore/aspects")
"""These views read the table's group and time columns."""
MOST_COLUMNS_NAMED = 8
"""In the sentence about what the copy has."""
CLEAN = "data/left_out"
"""This view lists the rows that rules remove, so a step that shows it needs them."""


def _columns_of(w: Workspace, step: Step) -> Iterator[str | None]:
    """Yield the columns that a step needs, and None or "" for each setting that names no column.

    They are those that its models, split or rules read, and those that its view is set to show. The group and the
    time may only be the app's guesses, and a group is often a person. So they count only where they are used.
    """
    roles = w.roles
    looking = w.looking
    tab = step.view_id.partition("/")[0]
    yield from (*roles.texts, roles.target, *roles.others)
    yield from (rule.column for rule in w.source.cleaning.rules)
    yield from (getattr(roles, role) for role in w.split.apart)
    if tab == "leakage" or any(recipe.archived for recipe in (*w.recipes, w.draft)):
        yield roles.archived
    if step.view_id in OF_GROUPS_AND_TIMES:
        yield from (roles.group, roles.time)
    if tab == "data":
        yield from (looking.data.pictured, looking.sort)
    elif tab in ("features", "models"):
        yield from (looking.by_column, *(looking.controls or ()))
    elif tab == "leakage":
        yield from (w.leakage.audit, *looking.leakage.finding[1:2])
    elif tab == "explore":
        explore = w.explore
        measure = explore.measure
        yield from (
            explore.contrast.column,
            explore.aspects_by,
            measure.group,
            measure.cluster,
            measure.time,
            measure.outside,
        )


def _rows_of(w: Workspace, step: Step, lesson: Lesson, progress: Progress) -> Indices:
    """Return the rows that a step needs, by their numbers in the file.

    An assignment needs them without its sample, since each student's sample is drawn from all of them.
    """
    if lesson.assignment:
        w = replace_at(w, "source.sample", 0)
    if step.view_id == CLEAN:
        w = replace_at(w, "source.cleaning.rules", ())
    return tables.cleaned_table(w, progress).row_numbers


@cached
def _part_of(cells: Cells, names: tuple[str, ...], lines: tuple[int, ...]) -> Cells:
    """Return the cells of these columns and of the rows with these numbers in the file.

    The lines that could not be read are left out, since they hold every column.
    """
    rows = np.flatnonzero(np.isin(cells.lines, lines)).tolist()
    columns = [[cells.columns[cells.names.index(name)][row] for row in rows] for name in names]
    return Cells(names, columns, [int(cells.lines[row]) for row in rows], sampled_from=cells.sampled_from)


def _only(table: Imported, columns: Collection[str], lines: tuple[int, ...]) -> Imported:
    """Return the table with just these columns and rows, and with no setting that tells of the others."""
    all_formats = zip(table.cells.names, table.formats, strict=True)
    formats = {name: column_format for name, column_format in all_formats if name in columns}
    cleaning = replace(
        table.cleaning,
        left_out=tuple(sorted(set(table.cleaning.left_out).intersection(lines))),
        names=tuple((name, title) for name, title in table.cleaning.names if name in columns),
    )
    cells = _part_of(table.cells, tuple(formats), lines)
    return replace(table, cells=cells, formats=tuple(formats.values()), cleaning=cleaning)


def _has_the_typed_text(cells: Cells, w: Workspace) -> bool:
    """Return whether a text in these cells starts with the workspace's typed text, whatever their spaces."""
    if w.roles.text not in cells.names:
        return False
    start = "".join(w.typed.text.removesuffix("…").split())
    texts = cells.columns[cells.names.index(w.roles.text)]
    return any("".join(text.split()).startswith(start) for text in texts)


def _on_part_of_table(w: Workspace, columns: Collection[str], lines: tuple[int, ...]) -> Workspace:
    """Return the workspace on just these columns and rows of its table.

    The text to try starts as one of the table's texts. If students do not get that row, they do not get it either.
    """
    assert isinstance(w.source, Imported)
    whole = w.source.cells
    part = _only(w.source, columns, lines)
    if _has_the_typed_text(whole, w) and not _has_the_typed_text(part.cells, w):
        w = replace(w, typed=TypedText())
    return without_columns(replace(w, source=part), set(whole.names) - set(columns))


def _new_rows_of(w: Workspace, columns: Collection[str]) -> Imported | None:
    """Return the table to predict with just these columns, or as it is if it has none of them.

    It can have a column under the new name that the lecturer gave it, and in any letter case.
    """
    new = w.new_rows
    if new is None:
        return None
    new_names = [title for name, title in w.source.cleaning.names if name in columns]
    wanted = {name.casefold() for name in (*columns, *new_names)}
    shared = [name for name in new.cells.names if name.casefold() in wanted]
    return _only(new, shared, tuple(map(int, new.cells.lines))) if shared else new


def with_key(w: Workspace, progress: Progress) -> Workspace:
    """Return the lecturer's work on the part of the table that students get. The key is calculated on this.

    That part has the columns and rows that some step needs, and those that the lecturer chose to add.
    """
    lesson = lessons.own(w)
    assert lesson
    screens = [(step, lessons.workspace_for(lesson, step, work=w)) for step in lesson.steps]
    on_table = [(step, screen) for step, screen in screens if isinstance(screen.source, Imported)]
    if not (isinstance(w.source, Imported) and on_table):
        return w
    columns = {
        *lesson.columns,
        *(name for step, screen in on_table for name in _columns_of(screen, step) if name),
    }
    used = [_rows_of(screen, step, lesson, progress) for step, screen in on_table]
    lines = tuple(map(int, w.source.cells.lines if lesson.all_rows else np.unique(np.concatenate(used))))

    steps = []
    for step, screen in screens:
        if isinstance(screen.source, Imported):
            screen = _on_part_of_table(screen, columns, lines)
        steps.append(lessons.with_all_settings(step, screen))
    smaller = replace(_on_part_of_table(w, columns, lines), new_rows=_new_rows_of(w, columns))
    return authoring.with_lesson(smaller, replace(lesson, steps=tuple(steps)))


def of(w: Workspace, progress: Progress) -> Workspace:
    """Return the students' copy of the lecturer's workspace."""
    return authoring.handed_out(with_key(w, progress))


def tested(w: Workspace, progress: Progress) -> Workspace:
    """Return the students' copy, once every step and the key have worked on it. A mistake raises a `UserError`."""
    work = with_key(w, progress)
    lesson = lessons.own(work)
    assert lesson
    outcomes(lesson, work, work, progress)
    if assignments.in_work(work):
        key.try_out(lesson, work, progress)
    return authoring.handed_out(work)


def contents(copy: Workspace) -> str:
    """Return a sentence that says what the copy has of the lecturer's table; "" if it has none."""
    if not isinstance(copy.source, Imported):
        return ""
    cells = copy.source.cells
    names = wording.joined([wording.quoted(name) for name in cells.names], MOST_COLUMNS_NAMED)
    return f"Of your table it has {len(cells.lines):,} rows, and the columns {names}."
