"""From cells and their formats to a table of typed columns."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.arrays import numbered
from cycleswap_gui.engine.importing.cells.dates import parse_date_or_count
from cycleswap_gui.engine.importing.cells.numbers import common_suffix, parse_number
from cycleswap_gui.engine.importing.cells.repair import may_be_damaged, repaired
from cycleswap_gui.engine.importing.cells.words import categories, is_missing, plain_texts
from cycleswap_gui.engine.table import Column, Table, sampled, strings
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, chunks, paced, part, silent
from cycleswap_gui.workspace import Cells, Format, Imported

T = TypeVar("T")
DOING = "Reading the columns"
CLEAR_POINT = re.compile(r"\.(?!\d{3}\b)\d|\d{4}\.|\b0\.")
ISO_DATE = re.compile(r"(?:(?:19|20)\d\d-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?)?", re.ASCII)
QUESTIONS = {
    "number": ("decimal marks", "choose the decimal mark under More, or with --decimal"),
    "date": ("orders of day and month", "choose day or month first under More, or with --dates"),
}


@dataclass(frozen=True)
class ParsedColumn:
    """Numbers and dates have two conventions: a decimal point or a comma, and the month or the day first."""

    column: Column
    second: bool | None = None
    """Whether the second convention was used. None if neither the format nor the cells say."""
    unclear: str = ""
    """A cell that could mean two things, if no other cell shows either convention."""


def build_table(source: Imported, progress: Progress = silent) -> Table:
    cells = source.cells
    columns = tuple(
        parse_column(cells, index, form, part(progress, DOING, index, len(cells.names))).column
        for index, form in enumerate(source.formats)
    )
    table = Table.of(
        source.name, columns, cells.lines, skipped=cells.skipped, sampled_from=cells.sampled_from
    )
    if not 0 < source.sample < len(table):
        return table
    rows = sampled(np.arange(len(table)), source.sample, source.seed)
    return replace(table.take(rows), sampled_from=cells.sampled_from or len(table), taken=None)


@cached
def parse_column(cells: Cells, index: int, form: Format, progress: Progress) -> ParsedColumn:
    name, texts = cells.names[index], cells.columns[index]
    if form.kind == "text":
        texts, note = _repaired(name, texts, progress) if form.repair else (texts, "")
        return ParsedColumn(
            Column(name, "text", strings(_each(plain_texts, texts, progress, 300)), note=note)
        )
    parsed = form.kind == "number" and _plain_numbers(name, texts, form, progress)
    parsed = parsed or _DistinctCells(cells, index, form, progress).parse()
    return replace(parsed, column=_with_missing_code(parsed.column, form))


def _repaired(name: str, cells: Sequence[str], progress: Progress) -> tuple[Sequence[str], str]:
    """The cells, and a note if any of them was damaged."""
    after = _each(lambda some: [repaired(c) if may_be_damaged(c) else c for c in some], cells, progress, 300)
    changed = [pair for pair in zip(cells, after, strict=True) if pair[0] != pair[1]]
    if not changed:
        return cells, ""
    examples = [_around_the_change(*pair) for pair in changed[:100]]
    damaged, mended = map(wording.quoted, min(examples, key=lambda pair: len(pair[0])))
    return after, f"In “{name}”, damaged text was repaired: for example, {damaged} is read as {mended}."


def _around_the_change(before: str, after: str) -> tuple[str, str]:
    """Both texts without the words at their start and at their end that are the same."""
    old, new = deque(before.split(" ")), deque(after.split(" "))
    while len(old) > 1 and len(new) > 1 and old[0] == new[0]:
        old.popleft()
        new.popleft()
    while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
        old.pop()
        new.pop()
    return " ".join(old), " ".join(new)


def _each(work: Callable[[Any], Any], items: Sequence[T], progress: Progress, size: int = 5_000) -> list[Any]:
    """`work` turns some items into as many results."""
    results: list[Any] = []
    for some in chunks(len(items), size, DOING, progress):
        results.extend(work(items[some]))
    return results


def _plain_numbers(name: str, texts: Sequence[str], form: Format, progress: Progress) -> ParsedColumn | None:
    """NumPy reads cells that are all like "-12.5" or empty."""
    values = np.empty(len(texts))
    points, proven = False, form.decimal == "."
    for some in chunks(len(texts), 5_000, DOING, progress):
        joined = " ".join(cells := texts[some])
        if not joined.isascii() or joined.encode().translate(None, b"0123456789.-e "):
            return None
        points = points or "." in joined
        proven = proven or (points and not form.decimal and bool(CLEAR_POINT.search(joined)))
        try:
            values[some] = cells if all(cells) else [cell or "nan" for cell in cells]
        except ValueError:
            return None
    if (points and not proven) or np.isinf(values).any():
        return None
    return ParsedColumn(Column(name, "number", values), False if proven else None)


def _with_missing_code(column: Column, form: Format) -> Column:
    """A -1 or -999 among numbers that are otherwise never negative often stands for "not known"."""
    values = column.values
    negative = np.unique(values[values < 0]).tolist() if column.kind == "number" else []
    if negative not in ([-1], [-9], [-99], [-999], [-9999]):
        return column
    if form.negative_is_missing:
        return replace(column, values=np.where(values < 0, np.nan, values))
    note = (
        f" In “{column.name}”, −{-negative[0]:g} may mean “missing”, but it is read as a number. "
        "If it means “missing”, choose that under More, or empty those cells in the file."
    )
    is_scale = negative == [-1] and not (values > 1).any()
    return column if is_scale else replace(column, note=(column.note + note).strip())


class _DistinctCells:
    """A column's different cells in file order, and which of them each row holds. Each is parsed once."""

    def __init__(self, cells: Cells, index: int, form: Format, progress: Progress) -> None:
        self.name, self.lines, self.form, self.progress = cells.names[index], cells.lines, form, progress
        column = cells.columns[index]
        parts = (column[some] for some in chunks(len(column), 5_000, DOING, progress))
        self.texts, self.codes = numbered(chain.from_iterable(parts))

    def parse(self) -> ParsedColumn:
        if self.form.kind != "category":
            return self._numbers() if self.form.kind == "number" else self._dates()
        cells, note = (
            _repaired(self.name, self.texts, self.progress) if self.form.repair else (self.texts, "")
        )
        labels = categories(cells, np.bincount(self.codes).tolist(), DOING, self.progress)
        return ParsedColumn(Column(self.name, "category", strings(labels)[self.codes], note=note))

    def _parsed(self, parse: Callable[[str, bool], T]) -> list[T]:
        phrases = self.form.phrases
        return _each(lambda some: [parse(text, phrases) for text in some], self.texts, self.progress, 100)

    def _numbers(self) -> ParsedColumn:
        numbers = self._parsed(parse_number)
        suffix = common_suffix(list(filter(None, numbers[:: len(numbers) // 1000 + 1])))
        units: dict[str, int] = {}
        note = ""
        for code, text in enumerate(paced(self.texts, DOING, self.progress)):
            if not (number := numbers[code]) or not number.fits(suffix):
                numbers[code] = None
                continue
            if number.unit:
                units.setdefault(number.unit, code)
            if number.is_range and not note:
                note = (
                    f"In “{self.name}”, a range such as “{text.strip()}” is read as the number in its middle."
                )
        parsed = self._settled(numbers, self.form.decimal and self.form.decimal == ",")
        if len(units) > 1:
            doubt = self._mixed("units", list(units.values()), "Change the file so that it has one unit.")
            return ParsedColumn(replace(parsed.column, doubt=doubt), parsed.second)
        return replace(parsed, column=replace(parsed.column, unit=next(iter(units), suffix), note=note))

    def _dates(self) -> ParsedColumn:
        if all(map(ISO_DATE.fullmatch, paced(self.texts, DOING, self.progress))):
            with suppress(ValueError):  # such as 30 February, which is then listed
                dates = _each(lambda some: [np.array(some, "datetime64[s]")], self.texts, self.progress)
                return ParsedColumn(Column(self.name, "date", np.concatenate(dates)[self.codes]))
        return self._settled(self._parsed(parse_date_or_count), self.form.day_first)

    def _settled(self, pairs: Sequence[tuple[Any, ...] | None], second: bool | None) -> ParsedColumn:
        """Take one value of each pair. Cells that fit only one convention show which, if 9 in 10 agree."""
        kind, nothing = self.form.kind, (np.nan, np.nan)
        parts = _each(lambda some: [np.array([(pair or nothing)[:2] for pair in some])], pairs, self.progress)
        one, other = np.concatenate(parts).T
        proofs = [np.flatnonzero(np.isnan(b) & ~np.isnan(a)) for a, b in ((one, other), (other, one))]
        fewer, more = sorted(map(len, proofs))
        if second is None and more and more >= 9 * fewer:
            second = len(proofs[1]) == more
        what, choice = QUESTIONS[kind]
        doubt, unclear, remedy = None, "", f"For this column, {choice} on the command line."
        if second is None and more:
            doubt = self._mixed(what, [codes[0] for codes in proofs], remedy)
        elif second is None and (differ := abs(one - other) > 0).any():
            unclear = self.texts[code := int(differ.argmax())]
            both = "day/month or month/day" if kind == "date" else f"{one[code]:.12g} or {other[code]:.12g}"
            doubt = UserError(f"In the column “{self.name}”, {self._place(code)} could mean {both}.", remedy)
        values = other if second else one
        unreadable = np.isnan(values) & ~np.array(self._parsed(lambda text, _: is_missing(text)))
        rows = np.flatnonzero(unreadable[self.codes]).tolist()
        unread = _each(lambda some: [(row, self.texts[self.codes[row]]) for row in some], rows, self.progress)
        values = values[self.codes].astype("datetime64[s]" if kind == "date" else float)
        column = Column(self.name, kind, values, unread=tuple(unread), doubt=doubt)
        return ParsedColumn(column, second, unclear)

    def _place(self, code: int) -> str:
        return f"“{self.texts[code].strip()}” in row {self.lines[int(np.argmax(self.codes == code))]:,}"

    def _mixed(self, what: str, codes: Sequence[int], remedy: str) -> UserError:
        places = " and ".join(map(self._place, codes[:2]))
        return UserError(f"The column “{self.name}” mixes two {what}: {places}.", remedy)
