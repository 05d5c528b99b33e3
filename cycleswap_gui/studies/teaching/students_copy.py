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
CLEAN = "data/left_out"
"""This view lists the rows that rules remove, so a step that shows it needs them."""


def _columns_of(w: Workspace, step: Step) -> Iterator[str | None]:
    """Those that the models, the split or a rule read, and those that the step's own view is set to show.

    The group and the time may only be the app's guesses, and a group is often a person. So they count where they are used.
    """
    roles, looking, explore = w.roles, w.looking, w.explore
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
    """By their numbers in the file. In an assignment, each student's sample is drawn from all of them."""
    if lesson.assignment:
        w = replace_at(w, "source.sample", 0)
    if step.view_id == CLEAN:
        w = replace_at(w, "source.cleaning.rules", ())
    return tables.cleaned_table(w, progress).row_numbers


@cached
def _part_of(cells: Cells, names: tuple[str, ...], lines: tuple[int, ...]) -> Cells:
    """It has none of the lines that could not be read, since those hold every column."""
    rows = np.flatnonzero(np.isin(cells.lines, lines)).tolist()
    columns = [[cells.columns[cells.names.index(name)][row] for row in rows] for name in names]
    return Cells(names, columns, [int(cells.lines[row]) for row in rows], sampled_from=cells.sampled_from)


def _only(table: Imported, columns: Collection[str], lines: tuple[int, ...]) -> Imported:
    """The table with just these columns and rows, and with no setting that tells of the others."""
    formats = {
        name: each for name, each in zip(table.cells.names, table.formats, strict=True) if name in columns
    }
    cleaning = replace(
        table.cleaning,
        left_out=tuple(sorted(set(table.cleaning.left_out).intersection(lines))),
        names=tuple(pair for pair in table.cleaning.names if pair[0] in columns),
    )
    cells = _part_of(table.cells, tuple(formats), lines)
    return replace(table, cells=cells, formats=tuple(formats.values()), cleaning=cleaning)


def _on_less(w: Workspace, columns: Collection[str], lines: tuple[int, ...]) -> Workspace:
    """The workspace on a part of its table. The text to try starts as one of the table's, which may not be in that part."""
    assert isinstance(w.source, Imported)
    whole, part = w.source.cells, _only(w.source, columns, lines)

    def has_the_typed_text(cells: Cells) -> bool:
        start = "".join(w.typed.text.removesuffix("…").split())
        texts = cells.columns[cells.names.index(w.roles.text)] if w.roles.text in cells.names else ()
        return any("".join(text.split()).startswith(start) for text in texts)

    if has_the_typed_text(whole) and not has_the_typed_text(part.cells):
        w = replace(w, typed=TypedText())
    return without_columns(replace(w, source=part), set(whole.names) - set(columns))


def _new_rows_of(w: Workspace, columns: Collection[str]) -> Imported | None:
    """A table to predict can have a column under its new name."""
    new = w.new_rows
    wanted = {*columns, *(title for name, title in w.source.cleaning.names if name in columns)}
    shared = (
        [name for name in new.cells.names if name.casefold() in {each.casefold() for each in wanted}]
        if new
        else []
    )
    return _only(new, shared, tuple(map(int, new.cells.lines))) if new and shared else new


def with_key(w: Workspace, progress: Progress) -> Workspace:
    """The lecturer's work on the table that students get. Their correct answers are calculated on this."""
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
            screen = _on_less(screen, columns, lines)
        steps.append(replace(step, set=lessons.settings_of(screen), models=(), add=(), select=""))
    smaller = replace(_on_less(w, columns, lines), new_rows=_new_rows_of(w, columns))
    return authoring.with_lesson(smaller, replace(lesson, steps=tuple(steps)))


def of(w: Workspace, progress: Progress) -> Workspace:
    return authoring.handed_out(with_key(w, progress))


def tested(w: Workspace, progress: Progress) -> Workspace:
    """The students' copy, once every step and the key have worked on it. No student should be first to meet a mistake."""
    work = with_key(w, progress)
    lesson = lessons.own(work)
    assert lesson
    outcomes(lesson, work, work, progress)
    if assignments.in_work(work):
        key.try_out(lesson, work, progress)
    return authoring.handed_out(work)


def contents(copy: Workspace) -> str:
    """What the copy has of the lecturer's table; "" if it has none."""
    if not isinstance(copy.source, Imported):
        return ""
    cells = copy.source.cells
    names = wording.joined([wording.quoted(name) for name in cells.names], 8)
    return f"Of your table it has {len(cells.lines):,} rows, and the columns {names}."
