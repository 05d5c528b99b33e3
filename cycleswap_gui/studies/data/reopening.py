"""A corrected version of the open table takes over its set-up."""

from contextlib import suppress

from msgspec import ValidationError
from msgspec.structs import replace

from cycleswap_gui.content.authoring import with_steps
from cycleswap_gui.content.lessons import Lesson, Step, own, settings_of, workspace_for
from cycleswap_gui.engine.importing.cells.columns import parse_column
from cycleswap_gui.engine.importing.cells.formats import guess_kind
from cycleswap_gui.engine.importing.versions import find_rows_again, former_names
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import cleaning
from cycleswap_gui.workspace import Cells, Format, Imported, Selection, Workspace, replace_at
from cycleswap_gui.workspace.cleaning import in_words
from cycleswap_gui.workspace.data import Cleaning
from cycleswap_gui.workspace.edits import without_columns


def as_version(w: Workspace, source: Imported, progress: Progress) -> Imported | None:
    """If it has the open table's text, its target, and most of its other columns: the table under their names.

    The whole set-up refers to those names, so a changed header becomes the name that is shown.
    """
    if not isinstance(w.source, Imported):
        return None
    cells, old = source.cells, set(w.source.cells.names)
    former = former_names(w.source.cells, cells, progress)
    new = [former.get(name, name) for name in cells.names]
    if not {w.roles.text, w.roles.target} <= set(new) or len(old.intersection(new)) <= len(old) / 2:
        return None
    return replace(
        source,
        cells=Cells(new, cells.columns, cells.lines, cells.skipped, cells.sampled_from),
        cleaning=Cleaning(names=tuple((was, now) for now, was in former.items())),
    )


def _formats(old: Imported, new: Imported, progress: Progress) -> tuple[Format, ...]:
    """What the user chose stays. What was only guessed is guessed again, since the cells may have been repaired."""
    formats: list[Format] = []
    for name, form in zip(new.cells.names, new.formats, strict=True):
        progress("Reading the columns", len(formats) / len(new.formats))
        if name in old.cells.names:
            was = old.formats[place := old.cells.names.index(name)]
            if was.kind != guess_kind(name, old.cells.columns[place]):
                form = form if form.kind == was.kind else Format(was.kind)
            form = replace(form, negative_is_missing=was.negative_is_missing, repair=was.repair)
            parsed = parse_column(new.cells, len(formats), form, progress)
            if parsed.column.doubt and form.kind == was.kind:  # a spreadsheet may write marks and dates anew
                form = replace(form, decimal=was.decimal, day_first=was.day_first)
        formats.append(form)
    return tuple(formats)


def _moved(step: Step, lesson: Lesson, old: Workspace, source: Imported, progress: Progress) -> Step:
    """A step has its own formats and left-out rows, which go by their places in the file."""
    with suppress(ValueError, ValidationError, UserError):  # a step that is already broken stays as it is
        if "source" in step.set and isinstance((w := workspace_for(lesson, step, work=old)).source, Imported):
            now = settings_of(carried_over(w, source, progress)[0])
            return replace(step, set=step.set | {key: now[key] for key in ("source", "roles", "split")})
    return step


def carried_over(old: Workspace, source: Imported, progress: Progress) -> tuple[Workspace, list[str]]:
    """The old work on the new cells, and a sentence for each thing that could not be kept."""
    assert isinstance(old.source, Imported)
    before, names = old.source.cleaning, set(source.cells.names)
    headers = dict(source.cleaning.names)
    taken = {*names, *headers.values()}
    given = {name: title for name, title in before.names if name in names and title not in taken}
    titles = Cleaning(names=tuple(sorted((given | headers).items())))
    formats = _formats(old.source, source, progress)
    source = replace(source, formats=formats, sample=old.source.sample, seed=old.source.seed, cleaning=titles)
    roles = old.roles
    used = (*roles.more_texts, *roles.others, roles.group, roles.time, roles.archived, *dict(before.names))
    gone = [name for name in dict.fromkeys(used) if name and name not in names]
    w = without_columns(replace(old, source=source, looking=Selection()), gone)
    w, named = replace_at(w, "leakage.hunt", None), wording.joined(list(map(wording.quoted, gone)))
    lost = [f"This file has no column {named}, so it is no longer used."] * bool(gone)
    now = [f"{wording.quoted(name)} is now {wording.quoted(title)}" for name, title in headers.items()]
    lost += [f"The column {wording.joined(now, 6)}."] * bool(now)
    lost += ["The test rows are now chosen another way."] * (w.split != old.split)
    lost += ["The leak hunt has ended."] * bool(old.leakage.hunt)
    kinds = {name: form.kind for name, form in zip(old.source.cells.names, old.source.formats, strict=True)}
    for rule in before.rules:
        try:
            w = cleaning.with_checked_rule(w, rule, progress)
        except UserError as error:
            said = in_words(rule, rule.column, kinds.get(rule.column, "number"), roles)
            lost.append(f"This rule can no longer be used: {said}. {error.problem}")
    if before.left_out:
        whole = (tables.source_table(replace(each, sample=0), progress) for each in (old.source, source))
        lines = find_rows_again(next(whole), next(whole), before.left_out, progress)
        w = replace_at(w, "source.cleaning.left_out", tuple(lines))
        if missing := len(before.left_out) - len(lines):
            lost.append(
                f"Of the rows that you left out, {wording.counted(missing, 'is', 'are')} changed or deleted "
                "in this file. A changed row is used again."
            )
    if lesson := own(old):
        w = with_steps(w, [_moved(step, lesson, old, source, progress) for step in lesson.steps])
    return w, lost
