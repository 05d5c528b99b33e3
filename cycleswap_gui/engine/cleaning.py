"""The rows that the user's rules keep. A rule's value is read as a number, a date or words, and never run."""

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

DOING = "Applying the rules"
DATE_PART = re.compile(r"\d+|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)


def _number(typed: str, column: Column) -> float:
    """1,200 is over a thousand. 1.200 is not, so it is refused where the column's values are that large."""
    levels = [category_key(level) for level in column.levels]
    if category_key(typed) in levels:
        return levels.index(category_key(typed))
    found = parse_number(typed.replace("。", "."))
    if not found or found.is_range or not (found.fits(column.unit) or found.suffix.isalpha()):
        raise UserError(f"“{typed}” is not a number.", "Type one number, such as 500.")
    if found.unit and column.unit and found.unit != column.unit:
        raise UserError(
            f"“{column.title}” is in {column.unit}, not in {found.unit}.", "Type the number alone."
        )
    if abs(found.comma) > abs(found.point) and abs(column.usual()) > 30 * abs(found.point):
        raise UserError(
            f"“{typed}” could mean {found.point:.12g} or {found.comma:.12g}.", "Type one of those two."
        )
    return found.comma if math.isnan(found.point) else found.point


def _period(typed: str) -> tuple[np.datetime64, np.datetime64]:
    """The first and the last second of a year, a month, a day or a moment."""
    is_year = re.fullmatch(r"(\d{4})年?", typed)
    readings = parse_date(f"{is_year[1]}-01-01" if is_year else typed) or ()
    seconds = {int(each) for each in readings if not math.isnan(each)}
    if len(seconds) != 1:
        problem = "could mean day/month or month/day" if seconds else "is not a date"
        raise UserError(f"“{typed}” {problem}.", "Type the year first, such as 2024-02-26, 2024-02 or 2024.")
    parts = len(DATE_PART.findall(typed)) + 2 * bool(re.match(r"\d{8}", typed))
    start = np.datetime64(seconds.pop(), "s").astype(f"datetime64[{'YMDs'[min(parts, 4) - 1]}]")
    return start.astype("datetime64[s]"), (start + 1).astype("datetime64[s]") - 1


def _meets(column: Column, comparison: str, typed: str, progress: Progress) -> Mask:
    values = column.values
    if comparison == "contains":
        return containing(column, typed, progress) & ~column.missing()
    if comparison.endswith("words") and values.dtype == object:
        lengths = corpus_of(column, progress).lengths(progress)
        counted = Column(column.name, "number", lengths)
        return _meets(counted, ">=" if comparison == "min words" else "<=", typed, progress)
    if comparison == "=" and values.dtype == object:
        wanted, (cells, codes) = category_key(tidy(text.plain(typed))), folded(column, progress)
        return np.array([category_key(tidy(cell)) == wanted for cell in paced(cells, DOING, progress)])[codes]
    if values.dtype == object or comparison.endswith("words"):
        raise UserError(
            f"“{column.title}” does not contain {'numbers or dates' if values.dtype == object else 'text'}.",
            "Choose another comparison, or change the column's type.",
        )
    first, last = _period(typed) if column.kind == "date" else (_number(typed, column),) * 2
    before, after = values < first, values > last
    passes = {"<": before, "<=": ~after, ">": after, ">=": ~before, "=": ~before & ~after}[comparison]
    return passes & ~column.missing()


@cached
def kept(column: Column, rule: Condition, progress: Progress) -> Mask:
    """A blank cell is not anything and contains nothing, so it passes only `!=` and `lacks`."""
    if rule.comparison in ("blank", "filled"):
        return column.missing() ^ (rule.comparison == "filled")
    if column.doubt:
        raise column.doubt
    comparison = {"!=": "=", "lacks": "contains"}.get(rule.comparison, rule.comparison)
    met = np.zeros(len(column.values), bool)
    for typed in rule.values:
        met |= _meets(column, comparison, typed.strip(), progress)
    return met ^ (comparison != rule.comparison)


@cached
def filtered(
    table: Table, rules: tuple[Condition, ...], left_out: tuple[int, ...], target: str, progress: Progress
) -> Table:
    """A rule on the target keeps the rows that have none. No model uses them, and they can still be predicted."""
    stays, removals = np.ones(len(table), bool), []
    for rule in rules:
        try:
            passes = kept(column := table[rule.column], rule, progress)
        except UserError as error:
            problem = f"The rule on “{rule.column}” cannot be used. {error.problem}"
            raise UserError(problem, "Remove the rule in Data > Clean.") from error
        blank = column.missing()
        if rule.column == target and rule.comparison != "filled":
            passes = passes | blank
        gone = stays & ~passes
        removals.append(Removal(rule, np.flatnonzero(gone), column.kind, int((gone & blank).sum())))
        stays &= passes
    if left_out:
        by_hand = stays & np.isin(table.row_numbers, left_out)
        removals.append(Removal(None, np.flatnonzero(by_hand)))
        stays &= ~by_hand
    if not stays.any():
        raise UserError("The rules leave no row.", "Check the values, or remove a rule.")
    rest = table if stays.all() else table.take(np.flatnonzero(stays))
    return replace(rest, removals=tuple(removals))


@cached
def _named(column: Column, name: str) -> Column:
    return replace(column, label=name)


@cached
def renamed(table: Table, names: tuple[tuple[str, str], ...]) -> Table:
    """Only the titles change. Roles, rules, fixes and exported files go on using the names in the file."""
    new = dict(names)
    return table.with_columns(_named(c, new[c.name]) if c.name in new else c for c in table.columns)
