"""The data's title line, and its columns as the controls list them."""

from contextlib import suppress
from dataclasses import replace

from cycleswap_gui import limits
from cycleswap_gui.cache import cached
from cycleswap_gui.engine.table import Column, Table, commonest
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.panel.outline import Field, Outline
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace, replace_at


def outline(w: Workspace, progress: Progress) -> Outline:
    """Summarise the open table for the title line and the controls.

    A rule or a role that does not work raises nothing here, and only leaves the summary shorter. The user needs
    the controls to correct it, and each view reports what is wrong.
    """
    source = tables.source_table(w.source, progress)
    try:
        table = tables.table_of(w, progress)
    except UserError:
        table = source
    summary = Outline(f"{table.name} · {_size_in_words(w, table)}", _fields(w, source, table, progress))
    with suppress(UserError):
        without_new_class_names = replace_at(w, "roles.class_names", ())
        summary = replace(
            summary, original_classes=tables.problem_of(without_new_class_names, progress).classes
        )
    with suppress(UserError):
        problem = tables.problem_of(w, progress)
        texts = wording.joined([wording.quoted(table[name].title) for name in w.roles.texts])
        title = f"{summary.title} · predict {wording.quoted(problem.target.title)} from {texts}"
        summary = replace(
            summary, title=title, classes=problem.classes, measure=tables.usual_measure(w, problem)
        )
    return summary


def _size_in_words(w: Workspace, table: Table) -> str:
    """Return the table's size and what was done to it, such as "600 listings, cleaned, after 1 leak fix"."""
    size = f"{len(table):,} {tables.noun(w)}"
    parts = [f"a sample of {size} from {table.sampled_from:,}" if table.sampled_from else size]
    if any(len(removal.rows) for removal in table.removals):
        parts.append("cleaned")
    if w.leakage.hunt:
        parts.append("changed for a leak hunt")
    elif w.leakage.fixes:
        parts.append(f"after {wording.counted(len(w.leakage.fixes), 'leak fix', 'leak fixes')}")
    return ", ".join(parts)


def _fields(w: Workspace, source: Table, table: Table, progress: Progress) -> tuple[Field, ...]:
    """Describe each column of `table`, which is `source` after the cleaning and the leak fixes.

    Only the target and the models' other columns are described as cleaned. The rest are described as `source` has
    them, so that their cached descriptions outlast a new rule.
    """
    in_models = (*w.roles.others, w.roles.target)
    as_opened = {column.name: column for column in source.columns if column.name not in in_models}
    flaws = tables.flaws(w, progress)
    fields = []
    for index, column in enumerate(table.columns):
        progress("Listing the columns", index / len(table.columns))
        field = _field(as_opened.get(column.name, column))
        fields.append(replace(field, title=column.title, flaw=flaws.get(column.name, "")))
    return tuple(fields)


@cached
def _field(column: Column) -> Field:
    """Describe one column: its values if they can be listed, its usual value, and whether it means classes."""
    from cycleswap_gui.engine.importing.roles import holds_classes  # late: it loads the readers

    levels = tuple(commonest(column, limits.LEVELS)) if column.kind == "category" else column.levels
    usual: float | str = ""
    if column.kind in ("number", "date"):
        usual = column.usual()
    elif levels:
        usual = levels[0]
    means_classes = column.kind == "date" or holds_classes(column)
    return Field(
        column.name, column.title, column.kind, column.unit, column.hidden, levels, usual, means_classes
    )
