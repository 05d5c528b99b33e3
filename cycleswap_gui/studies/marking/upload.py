"""The class list with each student's total in one column, to give back to the learning platform."""

import csv
import io
from pathlib import PurePath
from typing import NamedTuple

from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import spreadsheet, wording
from cycleswap_gui.studies.marking.gradebook import Gradebook, points_text
from cycleswap_gui.studies.marking.marked_class import MarkedClass
from cycleswap_gui.workspace.marking import ClassList
from cycleswap_gui.workspace.student import plain


class Filled(NamedTuple):
    content: bytes
    note: str
    """Whose totals it has, and whose it lacks."""


def ending_of(listed: ClassList) -> str:
    """Blackboard calls a text file with tabs ".xls", and takes it back under that name."""
    ending = PurePath(listed.name).suffix.lower()
    return ending if listed.separator == "\t" and ending in (".xls", ".tsv", ".txt") else ".csv"


def columns_for_totals(marked: MarkedClass) -> list[str]:
    """The list's headers, without those that say who a student is."""
    assert marked.roll and marked.marking.class_list
    headers = enumerate(marked.marking.class_list.headers)
    return [header for column, header in headers if header.strip() and column not in marked.roll.reserved]


def _column_called(headers: tuple[str, ...], name: str) -> int | None:
    """A platform adds words of its own to an assignment's name, as in "Quiz 3 (4711)"."""
    if name in headers:
        return headers.index(name)

    def is_named(header: str) -> bool:
        title = header.partition(" [")[0] if " [" in header else header.rpartition(" (")[0]
        return plain(name) in (plain(header), plain(title), plain(title.removeprefix("Assignment:")))

    found = [column for column, header in enumerate(headers) if plain(name) and is_named(header)]
    if len(found) > 1:
        listed = wording.joined([f"“{headers[column]}”" for column in found])
        raise UserError(f"“{name}” could be {listed}.", "Give the column's whole name.")
    return found[0] if found else None


def _note(book: Gradebook, header: str) -> str:
    listed = [member for member in book.marked.members if member.row is not None]
    complete = sum(book.total(member) is not None for member in listed)
    missing = sum(member.counted is None for member in listed)
    said = [f"“{header}” has the totals of {complete} of {wording.counted(len(listed), 'student')}."]
    if waiting := len(listed) - complete - missing:
        said.append(f"{wording.counted(waiting, 'student needs', 'students need')} more of your marks.")
    if missing:
        said.append(f"{wording.counted(missing, 'student has', 'students have')} no hand-in.")
    if outside := len(book.marked.members) - len(listed):
        said.append(f"{wording.counted(outside, 'hand-in is', 'hand-ins are')} left out, with no correct ID.")
    return " ".join(said)


def filled(book: Gradebook) -> Filled:
    """Only complete totals are written. No other cell changes and no row is added, since Moodle erases a mark
    for an empty cell, and refuses the whole file for one unknown ID.
    """
    marking, lesson, roll = book.marked.marking, book.marked.lesson, book.marked.roll
    listed = marking.class_list
    assert listed and roll
    rows = list(map(list, listed.rows))

    def put(row: list[str], text: str) -> None:
        row += [""] * (column + 1 - len(row))
        row[column] = text

    def as_number(points: float) -> str:
        return points_text(points).replace(".", ",") if listed.separator == ";" else points_text(points)

    header = marking.column or lesson.title
    # Without the lecturer's word, only a column that an earlier upload added is written again.
    found = _column_called(listed.headers, header) if marking.column or header in listed.headers else None
    if found in roll.reserved:
        raise UserError(f"“{header}” says who each student is.", "Choose another column for the totals.")
    if found is None:
        column = max(map(len, rows))
        for row in filter(None, rows[max(listed.header, 0) :]):
            put(row, as_number(lesson.points) if plain(row[0]) == "pointspossible" else "")
        if listed.headers:
            put(rows[listed.header], spreadsheet.escaped(header))
    else:
        column, header = found, listed.headers[found]

    for member in book.marked.members:
        if member.row is not None and (total := book.total(member)) is not None:
            put(rows[member.row], as_number(total))
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=listed.separator,
        lineterminator=listed.line_end,
        quoting=csv.QUOTE_ALL if listed.all_quoted else csv.QUOTE_MINIMAL,
    ).writerows(rows)
    return Filled(text.getvalue().encode(listed.encoding, "replace"), _note(book, header))
