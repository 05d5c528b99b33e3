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

READ_ONLY = "(read only)"
"""What Canvas writes under the header of a column that it calculates."""
NO_MARK = ("", "-")
"""What the platforms write for a student who has no mark yet."""


class Filled(NamedTuple):
    """The file to upload, and a note for the lecturer."""

    content: bytes
    note: str
    """Whose totals it has, and whose it lacks."""


def ending_of(listed: ClassList) -> str:
    """The ending for the upload's file. Blackboard calls a text file with tabs ".xls", and wants that name back."""
    ending = PurePath(listed.name).suffix.lower()
    return ending if listed.separator == "\t" and ending in (".xls", ".tsv", ".txt") else ".csv"


def columns_for_totals(marked: MarkedClass) -> list[str]:
    """The list's headers, without those that say who a student is, and those that the platform fills itself."""
    listed = marked.marking.class_list
    assert marked.roll and listed
    read_only = {column for row in listed.rows for column, cell in enumerate(row) if cell == READ_ONLY}
    left_out = read_only | set(marked.roll.reserved)
    return [
        header for column, header in enumerate(listed.headers) if header.strip() and column not in left_out
    ]


def column_for(listed: ClassList, title: str) -> str:
    """The header of the list's column for the assignment with this title; "" unless exactly one has that name."""
    try:
        column = _column_called(listed.headers, title)
    except UserError:
        return ""
    return "" if column is None else listed.headers[column]


def _column_called(headers: tuple[str, ...], name: str) -> int | None:
    """The index of the column with this name, or None.

    A platform adds words of its own to an assignment's name, as in "Quiz 3 (4711)", so those may be left out.
    """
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


def _note(book: Gradebook, header: str, replaced: int) -> str:
    """What the upload has, how many of the column's earlier values it `replaced`, and who is not in it and why."""
    listed = [member for member in book.marked.members if member.row is not None]
    complete = sum(book.total(member) is not None for member in listed)
    missing = sum(member.counted is None for member in listed)
    sentences = [f"“{header}” has the totals of {complete} of {wording.counted(len(listed), 'student')}."]
    if replaced:
        values = wording.counted(replaced, "different value")
        sentences.append(f"They replace {values} in that column, so check it before you upload.")
    if waiting := len(listed) - complete - missing:
        sentences.append(f"{wording.counted(waiting, 'student needs', 'students need')} more of your marks.")
    if missing:
        sentences.append(f"{wording.counted(missing, 'student has', 'students have')} no hand-in.")
    if outside := len(book.marked.members) - len(listed):
        sentences.append(
            f"{wording.counted(outside, 'hand-in is', 'hand-ins are')} left out, with no correct ID."
        )
    return " ".join(sentences)


def _as_cell(listed: ClassList, points: float) -> str:
    """A number as the list writes it. A file with semicolons has decimal commas."""
    text = points_text(points)
    return text.replace(".", ",") if listed.separator == ";" else text


def _is_same_number(first: str, second: str) -> bool:
    """Whether two cells have the same number, as "7.50" and "7,5" do."""
    try:
        return float(first.replace(",", ".")) == float(second.replace(",", "."))
    except ValueError:
        return False


def _put(row: list[str], column: int, text: str) -> None:
    """Set one cell. A row that is too short gets empty cells up to it."""
    while len(row) <= column:
        row.append("")
    row[column] = text


def _existing_column(marked: MarkedClass, listed: ClassList, header: str) -> int | None:
    """The index of the list's column for the totals, or None if one must be added.

    Unless the lecturer chose a column, only one that an earlier upload added is written again.
    """
    assert marked.roll
    if not marked.marking.column and header not in listed.headers:
        return None
    column = _column_called(listed.headers, header)
    if column in marked.roll.reserved:
        raise UserError(f"“{header}” says who each student is.", "Choose another column for the totals.")
    return column


def _add_column(rows: list[list[str]], listed: ClassList, header: str, points: float) -> int:
    """Add an empty column after all others, and return its index. Canvas's row "Points Possible" gets `points`."""
    column = max(map(len, rows))
    for row in rows[max(listed.header, 0) :]:
        if row:
            _put(row, column, _as_cell(listed, points) if plain(row[0]) == "pointspossible" else "")
    if listed.headers:
        _put(rows[listed.header], column, spreadsheet.escaped(header))
    return column


def _encoded(rows: list[list[str]], listed: ClassList) -> bytes:
    """The rows, with the separator, quotation marks, line ends and encoding of the original file."""
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=listed.separator,
        lineterminator=listed.line_end,
        quoting=csv.QUOTE_ALL if listed.all_quoted else csv.QUOTE_MINIMAL,
    ).writerows(rows)
    return text.getvalue().encode(listed.encoding, "replace")


def filled(book: Gradebook) -> Filled:
    """The class list with the total of each student whose marks are complete.

    No other cell changes and no row is added, since Moodle erases a mark for an empty cell, and refuses the whole
    file for one unknown ID.
    """
    marked = book.marked
    listed = marked.marking.class_list
    assert listed
    rows = [list(row) for row in listed.rows]
    header = marked.marking.column or marked.lesson.title
    column = _existing_column(marked, listed, header)
    if column is None:
        column = _add_column(rows, listed, header, marked.lesson.points)
    else:
        header = listed.headers[column]
    replaced = 0
    for member in marked.members:
        total = book.total(member)
        if member.row is None or total is None:
            continue
        row = rows[member.row]
        before = row[column].strip() if column < len(row) else ""
        _put(row, column, _as_cell(listed, total))
        if before not in NO_MARK and not _is_same_number(before, row[column]):
            replaced += 1
    return Filled(_encoded(rows, listed), _note(book, header, replaced))
