"""A new table's columns, found by the training table's names and read as its columns were."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from cycleswap_gui.engine.importing.cells.columns import READING_COLUMNS, parse_column
from cycleswap_gui.engine.importing.cells.numbers import CURRENCY, MEASURE, standard_unit
from cycleswap_gui.engine.importing.cells.words import categories
from cycleswap_gui.engine.importing.readers.header import column_names
from cycleswap_gui.engine.table import Column, coded, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace import Cells, DecimalMark, Format, Imported, Source

UNIT_IN_NAME = re.compile(rf"(?:\bin )?(?:(?<![^\W_])|(?=\W))(?P<unit>{CURRENCY}|{MEASURE})[)\]]?\s*$")
"""A unit that is a word of its own at the end of a column's name, as in "book (€)", "book_USD" or "size in kg"."""


def has_no_header(names: Sequence[str]) -> bool:
    """Return whether a table's `names` are only those that were made up for it: "Column 1", "Column 2" and so on."""
    return list(names) == column_names([""] * len(names))


def _unit_in(name: str) -> str:
    """Return the unit that a column's name ends in, such as "$" for "price (USD)"; "" if there is none."""
    match = UNIT_IN_NAME.search(name)
    return standard_unit(match["unit"]) if match else ""


def _letters_without_unit(name: str) -> str:
    """Return only the letters and digits of a column's name, in lower case and without a unit at its end."""
    return wording.letters(UNIT_IN_NAME.sub("", name))


def find_columns(
    wanted: Sequence[Column], new_names: Sequence[str], training_names: Sequence[str], target: str
) -> list[int | None]:
    """Find the columns that a model needs in a new table.

    A column is found by its name in the training file, or by the name that the user gave it. Exact names are
    matched first, then names that differ in case, spacing or punctuation, and last those that differ in a unit.
    A name that would fit two columns of the new table finds neither.

    Parameters
    ----------
    wanted : the training table's columns that the model reads.
    new_names : the new table's column names.
    training_names : all names of the training table, in order. A new table without a header must have these
        columns, with or without the target; or else just the one wanted column.
    target : the name of the training table's target.

    Returns
    -------
    For each wanted column, its position in the new table from 0, or None if it is not there.
    """
    if has_no_header(new_names):
        new_names = _names_by_position(wanted, len(new_names), training_names, target)
    spellings = (
        [column.name for column in wanted],
        [column.title for column in wanted],
        [wording.with_unit(column.title, column.unit) for column in wanted],
    )
    simplifiers: tuple[Callable[[str], str], ...] = (str, wording.letters, _letters_without_unit)
    found: dict[Column, int] = {}
    for simplify in simplifiers:
        new_keys = [simplify(name) for name in new_names]
        for names in spellings:
            for column, name in zip(wanted, names, strict=True):
                key = simplify(name)
                if column in found or not key:
                    continue
                matches = [
                    position
                    for position, new_key in enumerate(new_keys)
                    if new_key == key and position not in found.values()
                ]
                if len(matches) == 1:
                    found[column] = matches[0]
    return [found.get(column) for column in wanted]


def _names_by_position(
    wanted: Sequence[Column], width: int, training_names: Sequence[str], target: str
) -> Sequence[str]:
    """Return the names that a table of `width` columns without a header is taken to have; none if nothing fits."""
    if width == 1 and len(wanted) == 1:
        return [wanted[0].name]
    without_target = [name for name in training_names if name != target]
    if width == len(without_target):
        return without_target
    if width == len(training_names):
        return training_names
    return ()


def read_as(known: Column, source: Source, new: Imported, index: int, progress: Progress) -> Column:
    """Read one column of a new table in the way that the training table's column was read.

    Its own cells might be guessed differently, above all if they are few. So it gets the training column's kind,
    its spellings of categories, and its repair of damaged text.

    Parameters
    ----------
    known : the training table's column.
    source : where the training table came from: an opened file with its formats, or a built-in data set.
    new : the new table's cells and guessed formats.
    index : the column's position in the new table, from 0.
    progress : called every few milliseconds; it raises if the user cancels.

    Returns
    -------
    `known`, with the new table's values.

    Raises
    ------
    UserError
        If numbers or dates could mean two things, or have another unit than in the training table.
    """
    if known.kind in ("number", "date"):
        column = _read_values(known, source, new, index, progress)
        _check_same_unit(known, column)
        return replace(known, values=column.values, unread=column.unread)
    training_format = _training_format(known, source) or new.formats[index]
    form = Format(known.kind, repair=training_format.repair)
    values = parse_column(new.cells, index, form, progress).column.values
    if known.kind == "category":
        known_categories, _ = coded(known)
        values = strings(_spelled_as(list(known_categories), list(values), progress))
    return replace(known, values=values, unread=())


def _training_format(known: Column, source: Source) -> Format | None:
    """Return the format that a training column was read with, or None if the column came from no opened file."""
    if isinstance(source, Imported) and known.name in source.cells.names:
        return source.formats[source.cells.names.index(known.name)]
    return None


def _spelled_as(known: Sequence[str], cells: Sequence[str], progress: Progress) -> list[str]:
    """Return the `cells` in the spellings of the `known` categories, so that "Shop" is the training table's "shop"."""
    distinct = list(dict.fromkeys(cells))
    # The commonest spelling wins, so each known one counts once, and each new one not at all.
    counts = [1] * len(known) + [0] * len(distinct)
    labels = categories([*known, *distinct], counts, READING_COLUMNS, progress)
    label_of = dict(zip(distinct, labels[len(known) :], strict=True))
    return [label_of[cell] for cell in cells]


def _read_values(known: Column, source: Source, new: Imported, index: int, progress: Progress) -> Column:
    """Read the column at `index` of a `new` table as numbers or dates, as the training column `known` is.

    What the new cells leave open, such as 01/02/2024, is settled as it was in the training table.
    """
    cells = new.cells
    guessed = new.formats[index]
    if known.levels:
        cells = _with_levels_as_numbers(known.levels, cells, index, progress)
        index = 0
    training_format = _training_format(known, source)
    negative_is_missing = training_format is not None and training_format.negative_is_missing
    form = Format(known.kind, negative_is_missing=negative_is_missing)
    parsed = parse_column(cells, index, form, progress)
    if parsed.ambiguous_cell:
        decimal, day_first = _training_conventions(known, source, progress) or (
            guessed.decimal,
            guessed.day_first,
        )
        form = Format(known.kind, decimal, day_first, negative_is_missing=negative_is_missing)
        parsed = parse_column(cells, index, form, progress)
    doubt = parsed.column.doubt
    if doubt and known.kind == "date":
        raise UserError(doubt.problem, "In the new table, write them as year-month-day.")
    if doubt:
        raise UserError(doubt.problem, "In the new table, write them as plain numbers, such as 1200.5.")
    return parsed.column


def _with_levels_as_numbers(levels: Sequence[str], cells: Cells, index: int, progress: Progress) -> Cells:
    """Return the column at `index` on its own, with words such as "no" and "yes" as their positions in `levels`."""
    number_of = {level: str(position) for position, level in enumerate(levels)}
    words = _spelled_as(levels, cells.columns[index], progress)
    return Cells([cells.names[index]], [[number_of.get(word, word) for word in words]], cells.lines)


def _training_conventions(
    known: Column, source: Source, progress: Progress
) -> tuple[DecimalMark | None, bool | None] | None:
    """Return a training column's decimal mark and whether its day came first, or None if its cells did not say.

    A column that came from no opened file has a decimal point, and the month first.
    """
    if not isinstance(source, Imported) or known.name not in source.cells.names:
        return ".", False
    index = source.cells.names.index(known.name)
    parsed = parse_column(source.cells, index, source.formats[index], progress)
    return (parsed.decimal, parsed.day_first) if parsed.is_settled else None


def _check_same_unit(known: Column, new: Column) -> None:
    """Raise a `UserError` if a training column and a new one state different units, in their cells or their names."""
    known_unit = known.unit or _unit_in(known.name)
    new_unit = new.unit or _unit_in(new.name)
    if known_unit and new_unit and known_unit != new_unit:
        raise UserError(
            f"“{new.name}” is in {new_unit} in the new table, and in {known_unit} in the training table.",
            "Change the new table so that it has the same unit.",
        )
