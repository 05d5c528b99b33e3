"""A corrected version of the open table takes over its settings."""

from contextlib import suppress

from msgspec import ValidationError
from msgspec.structs import replace

from cycleswap_gui.content.authoring import with_steps
from cycleswap_gui.content.lessons import Lesson, Step, own, settings_of, workspace_for
from cycleswap_gui.engine.importing.cells.columns import READING_COLUMNS, parse_column
from cycleswap_gui.engine.importing.cells.formats import guess_kind
from cycleswap_gui.engine.importing.versions import find_rows_again, former_names
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.studies.data import cleaning
from cycleswap_gui.workspace import Cells, Format, Imported, Roles, Selection, Workspace, replace_at
from cycleswap_gui.workspace.cleaning import in_words
from cycleswap_gui.workspace.data import Cleaning
from cycleswap_gui.workspace.edits import without_columns

MOST_NAMED_HEADERS = 6
"""How many changed headers the preview names."""


def as_version(w: Workspace, source: Imported, progress: Progress) -> Imported | None:
    """Return a newly read table under the open table's column names, or None if it is no version of that table.

    A version has the open table's text, its target, and over half of its columns. All settings refer to the old
    names. So a column whose header was changed keeps its old name, and the new header becomes its title.
    """
    if not isinstance(w.source, Imported):
        return None
    cells = source.cells
    former = former_names(w.source.cells, cells, progress)
    names = [former.get(name, name) for name in cells.names]
    old_names = set(w.source.cells.names)
    has_text_and_target = w.roles.text in names and w.roles.target in names
    has_most_columns = len(old_names.intersection(names)) > len(old_names) / 2
    if not (has_text_and_target and has_most_columns):
        return None
    return replace(
        source,
        cells=Cells(names, cells.columns, cells.lines, cells.skipped, cells.sampled_from),
        cleaning=Cleaning(names=tuple((old_name, header) for header, old_name in former.items())),
    )


def carried_over(old: Workspace, version: Imported, progress: Progress) -> tuple[Workspace, list[str]]:
    """Put the `old` work on a corrected `version` of its table, which comes from `as_version`.

    Roles, chosen column kinds, cleaning, models, leak fixes, the lesson and the report are kept as far as they
    still apply. Returns the new workspace, and a sentence for each thing that could not be kept.
    """
    assert isinstance(old.source, Imported)
    source = replace(
        version,
        formats=_formats(old.source, version, progress),
        sample=old.source.sample,
        seed=old.source.seed,
        cleaning=Cleaning(names=_titles(old.source, version)),
    )
    missing = _missing_columns(old, source)
    w = without_columns(replace(old, source=source, looking=Selection()), missing)
    w = replace_at(w, "leakage.hunt", None)

    lost = []
    if missing:
        columns = wording.joined([wording.quoted(name) for name in missing])
        lost.append(f"This file has no column {columns}, so it is no longer used.")
    if version.cleaning.names:
        renamings = [
            f"{wording.quoted(name)} is now {wording.quoted(header)}"
            for name, header in version.cleaning.names
        ]
        lost.append(f"The column {wording.joined(renamings, MOST_NAMED_HEADERS)}.")
    if w.split != old.split:
        lost.append("The test rows are now chosen another way.")
    if old.leakage.hunt:
        lost.append("The leak hunt has ended.")

    w, lost_rules = _with_old_rules(w, old.source, old.roles, progress)
    w, lost_rows = _with_old_rows_left_out(w, old.source, source, progress)
    if lesson := own(old):
        w = with_steps(w, [_carried_step(step, lesson, old, source, progress) for step in lesson.steps])
    return w, [*lost, *lost_rules, *lost_rows]


def _formats(old: Imported, new: Imported, progress: Progress) -> tuple[Format, ...]:
    """Return the formats for the `new` version of a table, with the user's choices from the `old` one.

    What was only guessed is guessed again, since the cells may have been corrected.
    """
    formats = []
    for index, (name, form) in enumerate(zip(new.cells.names, new.formats, strict=True)):
        progress(READING_COLUMNS, index / len(new.formats))
        if name in old.cells.names:
            old_index = old.cells.names.index(name)
            old_form = old.formats[old_index]
            kind_was_chosen = old_form.kind != guess_kind(name, old.cells.columns[old_index])
            if kind_was_chosen and form.kind != old_form.kind:
                form = Format(old_form.kind)
            form = replace(form, negative_is_missing=old_form.negative_is_missing, repair=old_form.repair)
            # A spreadsheet may have written the numbers and dates in another way, so the new cells decide if they can.
            is_in_doubt = parse_column(new.cells, index, form, progress).column.doubt is not None
            if is_in_doubt and form.kind == old_form.kind:
                form = replace(form, decimal=old_form.decimal, day_first=old_form.day_first)
        formats.append(form)
    return tuple(formats)


def _titles(old: Imported, version: Imported) -> tuple[tuple[str, str], ...]:
    """Return each renamed column's (name, title): the new file's headers, and the user's titles that are still free."""
    names = version.cells.names
    new_headers = dict(version.cleaning.names)
    taken = {*names, *new_headers.values()}
    users_titles = {name: title for name, title in old.cleaning.names if name in names and title not in taken}
    return tuple(sorted((users_titles | new_headers).items()))


def _missing_columns(old: Workspace, source: Imported) -> list[str]:
    """Return the columns that have a role or a new name in the `old` work, but that `source` does not have."""
    roles = old.roles
    renamed = [name for name, _ in old.source.cleaning.names]
    used = [*roles.more_texts, *roles.others, roles.group, roles.time, roles.archived, *renamed]
    return [name for name in dict.fromkeys(used) if name and name not in source.cells.names]


def _with_old_rules(
    w: Workspace, old: Imported, roles: Roles, progress: Progress
) -> tuple[Workspace, list[str]]:
    """Add the `old` table's rules that still work. Returns the workspace, and a sentence for each that does not."""
    kinds = {name: form.kind for name, form in zip(old.cells.names, old.formats, strict=True)}
    lost = []
    for rule in old.cleaning.rules:
        try:
            w = cleaning.with_checked_rule(w, rule, progress)
        except UserError as error:
            description = in_words(rule, rule.column, kinds.get(rule.column, "number"), roles)
            lost.append(f"This rule can no longer be used: {description}. {error.problem}")
    return w, lost


def _with_old_rows_left_out(
    w: Workspace, old: Imported, new: Imported, progress: Progress
) -> tuple[Workspace, list[str]]:
    """Leave out the rows of `new` that the user left out of `old`. Returns the workspace, and a sentence if any is gone."""
    old_lines = old.cleaning.left_out
    if not old_lines:
        return w, []
    # The two versions' samples would have different rows, so the whole tables are searched.
    old_table = tables.source_table(replace(old, sample=0), progress)
    new_table = tables.source_table(replace(new, sample=0), progress)
    new_lines = find_rows_again(old_table, new_table, old_lines, progress)
    w = replace_at(w, "source.cleaning.left_out", tuple(new_lines))
    not_found = len(old_lines) - len(new_lines)
    if not not_found:
        return w, []
    return w, [
        f"Of the rows that you left out, {wording.counted(not_found, 'is', 'are')} changed or deleted "
        "in this file. A changed row is used again."
    ]


def _carried_step(step: Step, lesson: Lesson, old: Workspace, source: Imported, progress: Progress) -> Step:
    """Carry one step of the user's lesson over to the new table, `source`.

    A step may store formats and left-out rows of its own, which refer to positions in the old file. A step that
    is already broken stays as it is.
    """
    if "source" not in step.set:
        return step
    with suppress(ValueError, ValidationError, UserError):
        step_workspace = workspace_for(lesson, step, work=old)
        if isinstance(step_workspace.source, Imported):
            carried, _ = carried_over(step_workspace, source, progress)
            settings = settings_of(carried)
            return replace(step, set=step.set | {key: settings[key] for key in ("source", "roles", "split")})
    return step
