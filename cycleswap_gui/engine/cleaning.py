"""Data > Clean: the rows that the user's rules keep, and the columns' new titles.

A rule compares one column with typed values. A value is read as a number, a date or words, and is never run as code.
"""

import math
import re
from dataclasses import replace

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.importing.cells.dates import parse_date
from cycleswap_gui.engine.importing.cells.numbers import parse_number
from cycleswap_gui.engine.importing.cells.words import category_key, tidy
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import corpus_of
from cycleswap_gui.engine.language.searching import containing, folded
from cycleswap_gui.engine.table import Column, Mask, Removal, Table
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace.data import Condition

DATE_PART = re.compile(r"\d+|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
PERIOD_UNITS = {1: "Y", 2: "M", 3: "D"}
"""NumPy's unit for a date that is typed with so many parts: a year, a month or a day. With more, it is a second."""
NEARER_THOUSANDS = 30
"""1.200 may mean 1200 if the column's median is over this many times 1.2. On a log scale, 30 is about half way."""
OPPOSITES = {"!=": "=", "lacks": "contains"}
"""Each of these comparisons keeps just the rows that its opposite does not."""
LENGTH_COMPARISONS = {"min words": ">=", "max words": "<="}
"""These compare a text's number of words."""


def _typed_number(typed: str, column: Column) -> float:
    """Read a rule's value as a number of this column, in any form that a cell may have, such as $1,200 or 1.5k.

    In a 0-or-1 column, the name of a level also counts. 1,200 is over a thousand. 1.200 is read as 1.2, but is refused
    if the column's values are so large that it may mean 1200.
    """
    levels = [category_key(level) for level in column.levels]
    if category_key(typed) in levels:
        return levels.index(category_key(typed))
    number = parse_number(typed.replace("。", "."))
    # A word after the number, as in "3 years", is allowed even where the column's own cells have none.
    if not number or number.is_range or not (number.fits(column.unit) or number.suffix.isalpha()):
        raise UserError(f"“{typed}” is not a number.", "Type one number, such as 500.")
    if number.unit and column.unit and number.unit != column.unit:
        raise UserError(
            f"“{column.title}” is in {column.unit}, not in {number.unit}.", "Type the number alone."
        )
    # `point` and `comma` are its values if the decimal sign is a point or a comma; NaN where it cannot be.
    point_may_mark_thousands = abs(number.comma) > abs(number.point)
    if point_may_mark_thousands and abs(column.usual()) > NEARER_THOUSANDS * abs(number.point):
        raise UserError(
            f"“{typed}” could mean {number.point:.12g} or {number.comma:.12g}.", "Type one of those two."
        )
    return number.comma if math.isnan(number.point) else number.point


def _typed_period(typed: str) -> tuple[np.datetime64, np.datetime64]:
    """Read a rule's value as a year, a month, a day or a moment, and return its first and its last second."""
    year_alone = re.fullmatch(r"(\d{4})年?", typed)
    # A date has two readings, in seconds since 1970: with the day or the month first. An impossible one is NaN.
    readings = parse_date(f"{year_alone[1]}-01-01" if year_alone else typed) or ()
    seconds = {int(reading) for reading in readings if not math.isnan(reading)}
    remedy = "Type the year first, such as 2024-02-26, 2024-02 or 2024."
    if not seconds:
        raise UserError(f"“{typed}” is not a date.", remedy)
    if len(seconds) > 1:
        raise UserError(f"“{typed}” could mean day/month or month/day.", remedy)

    parts = len(DATE_PART.findall(typed))
    if re.match(r"\d{8}", typed):  # 20240226 is one run of digits, but three parts
        parts += 2
    period = np.datetime64(seconds.pop(), "s").astype(f"datetime64[{PERIOD_UNITS.get(parts, 's')}]")
    next_period = period + 1
    return period.astype("datetime64[s]"), next_period.astype("datetime64[s]") - 1


def _compare_numbers(column: Column, comparison: str, typed: str) -> Mask:
    """Return a mask of the rows of a number or date column that are <, <=, =, >= or > the typed value.

    A typed date stands for a whole period, so "<= 2024" keeps all of 2024. A blank cell never passes.
    """
    first: float | np.datetime64
    last: float | np.datetime64
    if column.kind == "date":
        first, last = _typed_period(typed)
    else:
        first = last = _typed_number(typed, column)
    before = column.values < first
    after = column.values > last
    passes = {"<": before, "<=": ~after, ">": after, ">=": ~before, "=": ~before & ~after}[comparison]
    return passes & ~column.missing()


def _equals_text(column: Column, typed: str, progress: Progress) -> Mask:
    """Return a mask of the rows of a text or category column that equal `typed`, ignoring letter case and extra spaces."""
    wanted = category_key(tidy(text.plain(typed)))
    cells, cell_of_row = folded(column, progress)
    is_equal = [category_key(tidy(cell)) == wanted for cell in paced(cells, "Applying the rules", progress)]
    return np.array(is_equal)[cell_of_row]


def _compare(column: Column, comparison: str, typed: str, progress: Progress) -> Mask:
    """Return a mask of the rows whose cell passes one comparison with one typed value.

    Raises a `UserError` if the comparison does not suit the column, such as "<" on a text.
    """
    has_strings = column.values.dtype == object
    remedy = "Choose another comparison, or change the column's type."
    if comparison == "contains":
        return containing(column, typed, progress) & ~column.missing()
    if comparison in LENGTH_COMPARISONS:
        if not has_strings:
            raise UserError(f"“{column.title}” does not contain text.", remedy)
        lengths = Column(column.name, "number", corpus_of(column, progress).lengths(progress))
        return _compare_numbers(lengths, LENGTH_COMPARISONS[comparison], typed)
    if not has_strings:
        return _compare_numbers(column, comparison, typed)
    if comparison == "=":
        return _equals_text(column, typed, progress)
    raise UserError(f"“{column.title}” does not contain numbers or dates.", remedy)


@cached
def kept(column: Column, rule: Condition, progress: Progress) -> Mask:
    """Return a mask, with one item for each cell of `column`, of the rows that pass one rule.

    With several values, "is" and "contains" need any one of them, and "is not" and "does not contain" need none of
    them. A blank cell equals nothing and contains nothing, so it passes the latter two.
    """
    if rule.comparison == "blank":
        return column.missing()
    if rule.comparison == "filled":
        return ~column.missing()
    if column.doubt:
        raise column.doubt
    comparison = OPPOSITES.get(rule.comparison, rule.comparison)
    matches = np.zeros(len(column.values), bool)
    for typed in rule.values:
        matches |= _compare(column, comparison, typed.strip(), progress)
    return ~matches if rule.comparison in OPPOSITES else matches


@cached
def filtered(
    table: Table, rules: tuple[Condition, ...], left_out: tuple[int, ...], target: str, progress: Progress
) -> Table:
    """Return the table with only the rows that pass every rule, and that the user has not left out.

    Parameters
    ----------
    rules
        They apply in turn. The result's `removals` list each removed row under the first rule that it fails.
    left_out
        The row numbers, as in the file, of rows that were left out one by one.
    target
        The target column's name. A rule on it keeps the rows whose target is blank, unless it asks for filled cells.
        No model learns from those rows, and the user may want to predict them.
    """
    stays = np.ones(len(table), bool)
    removals = []
    for rule in rules:
        try:
            column = table[rule.column]
            passes = kept(column, rule, progress)
        except UserError as error:
            problem = f"The rule on “{rule.column}” cannot be used. {error.problem}"
            raise UserError(problem, "Remove the rule in Data > Clean.") from error
        blank = column.missing()
        if rule.column == target and rule.comparison != "filled":
            passes = passes | blank
        removed = stays & ~passes
        removals.append(Removal(rule, np.flatnonzero(removed), column.kind, int((removed & blank).sum())))
        stays &= passes
    if left_out:
        removed = stays & np.isin(table.row_numbers, left_out)
        removals.append(Removal(None, np.flatnonzero(removed)))
        stays &= ~removed
    if not stays.any():
        raise UserError("The rules leave no row.", "Check the values, or remove a rule.")
    remaining = table if stays.all() else table.take(np.flatnonzero(stays))
    return replace(remaining, removals=tuple(removals))


@cached
def _with_title(column: Column, title: str) -> Column:
    """Return the column under a new title. Being cached, it stays one object, and so keeps its own cached results."""
    return replace(column, label=title)


@cached
def renamed(table: Table, names: tuple[tuple[str, str], ...]) -> Table:
    """Return the table with new titles. `names` holds pairs of a column's name in the file and its new title.

    Only what the screen shows changes. Roles, rules, fixes and exported files go on using the names in the file.
    """
    titles = dict(names)
    return table.with_columns(
        _with_title(column, titles[column.name]) if column.name in titles else column
        for column in table.columns
    )
