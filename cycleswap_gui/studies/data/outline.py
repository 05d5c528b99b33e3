"""The data's title line, and its columns as the controls list them."""

from contextlib import suppress
from dataclasses import replace

from cycleswap_gui import limits
from cycleswap_gui.cache import cached
from cycleswap_gui.engine.table import Column, commonest
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.panel.outline import Field, Outline
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Workspace, replace_at


def outline(w: Workspace, progress: Progress) -> Outline:
    table = source = tables.source_table(w.source, progress)
    with suppress(UserError):  # the controls must be there to take back a rule that no longer works
        table = tables.table_of(w, progress)
    # A column with no role is described as the file has it, so that a new rule does not describe them all again.
    whole = {c.name: c for c in source.columns if c.name not in (*w.roles.others, w.roles.target)}
    flaws = tables.flaws(w, progress)
    fields: list[Field] = []
    for column in table.columns:
        progress("Listing the columns", len(fields) / len(table.columns))
        field = _field(whole.get(column.name, column))
        fields.append(replace(field, title=column.title, flaw=flaws.get(column.name, "")))
    size = f"{len(table):,} {tables.noun(w)}"
    if table.sampled_from:
        size = f"a sample of {size} from {table.sampled_from:,}"
    if any(len(each.rows) for each in table.removals):
        size += ", cleaned"
    if w.leakage.hunt:
        size += ", changed for a leak hunt"
    elif w.leakage.fixes:
        size += f", after {wording.counted(len(w.leakage.fixes), 'leak fix', 'leak fixes')}"
    found = Outline(f"{table.name} · {size}", tuple(fields))
    with suppress(UserError):  # each view reports what is wrong with the roles
        originals = tables.problem_of(replace_at(w, "roles.class_names", ()), progress).classes
        found = replace(found, original_classes=originals)
    with suppress(UserError):
        problem = tables.problem_of(w, progress)
        texts = wording.joined([wording.quoted(table[name].title) for name in w.roles.texts])
        title = f"{found.title} · predict {wording.quoted(problem.target.title)} from {texts}"
        found = replace(found, title=title, classes=problem.classes, measure=tables.usual_measure(w, problem))
    return found


@cached
def _field(column: Column) -> Field:
    levels = column.levels
    if column.kind == "category":
        levels = tuple(commonest(column, limits.LEVELS))
    usual = column.usual() if column.values.dtype != object else levels[0] if levels else ""
    from cycleswap_gui.engine.importing.roles import holds_classes  # late: it loads the readers

    classes = column.kind == "date" or holds_classes(column)
    return Field(column.name, column.title, column.kind, column.unit, column.hidden, levels, usual, classes)
