"""A new table's columns, found by the training table's names and read as its columns were."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cycleswap_gui.engine.importing.cells.columns import parse_column
from cycleswap_gui.engine.importing.cells.words import KNOWN, categories
from cycleswap_gui.engine.importing.readers.header import column_names
from cycleswap_gui.engine.table import Column, coded, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Cells, Format, Imported, Source

# A unit that is a word of its own at the end of a column's name, as in "book (€)", "book_USD" or "size in kg".
UNIT_IN_HEADER = re.compile(
    rf"(?:\bin )?(?:(?<![^\W_])|(?=\W))(?P<unit>{KNOWN['currency']}|{KNOWN['measure']})[)\]]?\s*$"
)


def has_no_header(names: Sequence[str]) -> bool:
    return list(names) == column_names([""] * len(names))


def _unit_in(header: str) -> str:
    """The unit that a column's name ends in; "" if there is none."""
    found = UNIT_IN_HEADER.search(header)
    return KNOWN["same_unit"].get(found["unit"], found["unit"]) if found else ""


def _without_unit(header: str) -> str:
    return wording.letters(UNIT_IN_HEADER.sub("", header))


def places(
    wanted: Sequence[Column], names: Sequence[str], own: Sequence[str], target: str
) -> list[int | None]:
    """Where each column is among `names`: by its name in the file, or else by the name that it was given.

    A table with no header must have the training table's `own` columns in order, with or without the target.
    """
    if has_no_header(names):
        layouts = (
            [column.name for column in wanted] * (len(wanted) == 1),
            [n for n in own if n != target],
            own,
        )
        names = next((layout for layout in layouts if len(layout) == len(names)), ())
    found: dict[Column, int] = {}
    for form in (str, wording.letters, _without_unit):
        for spellings in zip(
            *((c.name, c.title, wording.with_unit(c.title, c.unit)) for c in wanted), strict=True
        ):
            for column, name in zip(wanted, spellings, strict=True):
                alike = [
                    n
                    for n, each in enumerate(names)
                    if form(each) == form(name) != "" and n not in found.values()
                ]
                if column not in found and len(alike) == 1:
                    found[column] = alike[0]
    return [found.get(column) for column in wanted]


def _spelled_as(known: Sequence[str], cells: Sequence[str], progress: Progress) -> list[str]:
    """ "Shop" is the training table's "shop"."""
    distinct = list(dict.fromkeys(cells))
    counts = [1] * len(known) + [0] * len(distinct)
    labels = dict(
        zip(
            distinct,
            categories([*known, *distinct], counts, "Reading the columns", progress)[len(known) :],
            strict=True,
        )
    )
    return [labels[cell] for cell in cells]


def _values(known: Column, source: Source, new: Imported, index: int, progress: Progress) -> Column:
    """Numbers or dates. What the new cells leave open, such as 01/02, is settled as it was in the training table."""
    place = index
    cells, form, guess = new.cells, Format(known.kind), new.formats[index]
    if known.levels:
        codes = {level: str(n) for n, level in enumerate(known.levels)}
        spelled = _spelled_as(known.levels, cells.columns[index], progress)
        cells, index = (
            Cells([cells.names[index]], [[codes.get(each, each) for each in spelled]], cells.lines),
            0,
        )
    second: bool | None = False
    if isinstance(source, Imported) and known.name in source.cells.names:
        at = source.cells.names.index(known.name)
        second = parse_column(source.cells, at, trained := source.formats[at], progress).second
        form = Format(known.kind, None, None, trained.phrases, trained.negative_is_missing)
    parsed = parse_column(cells, index, form, progress)
    if parsed.unclear:
        settled = (guess.decimal, guess.day_first) if second is None else ("," if second else ".", second)
        form = Format(known.kind, *settled, form.phrases, form.negative_is_missing)
        parsed = parse_column(cells, index, form, progress)
    column = parsed.column
    if column.doubt:
        plainly = "as year-month-day" if known.kind == "date" else "as plain numbers, such as 1200.5"
        raise UserError(column.doubt.problem, f"In the new table, write them {plainly}.")
    unit, known_unit = column.unit or _unit_in(new.cells.names[place]), known.unit or _unit_in(known.name)
    if unit and known_unit and unit != known_unit:
        why = f"“{column.name}” is in {unit} in the new table, and in {known_unit} in the training table."
        raise UserError(why, "Change the new table so that it has the same unit.")
    return column


def read_as(known: Column, source: Source, new: Imported, index: int, progress: Progress) -> Column:
    """One column of the new table, under the name and with the kind that the model knows."""
    repair = new.formats[index].repair
    if isinstance(source, Imported) and known.name in source.cells.names:
        repair = source.formats[source.cells.names.index(known.name)].repair
    if known.kind == "text":
        column = parse_column(new.cells, index, Format("text", repair=repair), progress).column
    elif known.kind == "category":
        values = parse_column(new.cells, index, Format("category", repair=repair), progress).column.values
        column = Column("", "category", strings(_spelled_as(list(coded(known)[0]), list(values), progress)))
    else:
        column = _values(known, source, new, index, progress)
    return replace(known, values=column.values, unread=column.unread)
