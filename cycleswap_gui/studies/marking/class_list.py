"""Reads a class list: a platform's gradebook, or any table with IDs."""

import csv
import io
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from cycleswap_gui.engine import importing
from cycleswap_gui.engine.importing.readers.files import content_of
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import spreadsheet
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies.marking import names
from cycleswap_gui.studies.marking.platforms import Upload
from cycleswap_gui.workspace import Cells
from cycleswap_gui.workspace.marking import ClassList
from cycleswap_gui.workspace.student import plain

MOST_CELLS = 200_000
MOST_BYTES = 5_000_000
"""A larger file is refused. The whole list is saved in the lecturer's workspace."""
LEAST_DISTINCT_SHARE = 0.9
"""A column with no known header can hold IDs if it has this many different values per row."""
ID_HEADERS = (
    *("studentid", "idnumber", "sisuserid", "studentnumber", "studentno", "学号", "username", "sisloginid"),
    *("id", "emailaddress", "email", "identifier"),
)
"""Headers of ID columns, as `plain` writes them. Students most likely type the first that a list has."""
NAME_HEADERS = (
    *("fullname", "student", "studentname", "name", "姓名"),
    *("firstname", "givenname", "lastname", "surname", "familyname"),
)
NOT_STUDENTS = ("pointspossible", "studenttest")
"""Rows that Canvas adds."""


def read(path: Path, progress: Progress) -> ClassList:
    """Read a class list, and refuse a file that is too large or has no IDs.

    A text file keeps every cell and its form, so that it can be written again. A workbook becomes CSV.
    """
    too_large = UserError(
        f"“{path.name}” is too large for a class list.", "Choose the list of your students."
    )
    content = content_of(path, progress)
    if len(content) > MOST_BYTES:
        raise too_large
    parsed = importing.read(content, path.name, progress=progress)
    options = parsed.options
    cells = parsed.source.cells
    if len(cells.lines) * len(cells.names) > MOST_CELLS:
        raise too_large

    if options.encoding is None or options.separator is None:
        listed = _from_cells(path.name, cells)
    else:
        listed = _from_text(
            path.name, content, options.encoding, options.separator or ",", options.header_row or 0
        )
    if not _id_columns(listed):
        raise UserError(f"“{path.name}” has no column of student IDs.", "Call that column “Student ID”.")
    return listed


def _from_cells(name: str, cells: Cells) -> ClassList:
    """A list from a file that is not delimited text, such as a workbook."""
    rows = [cells.names, *zip(*cells.columns, strict=True)]
    return ClassList(name, tuple(tuple(map(_as_csv_cell, row)) for row in rows), header=0)


def _from_text(name: str, content: bytes, encoding: str, separator: str, header_row: int) -> ClassList:
    """A list from delimited text. Its header is the first row that names an ID column.

    If no row does, it is `header_row`, the importer's guess, which counts from 1 and is 0 for no header.
    """
    if encoding == "ascii":  # the column that is added may have any letters in its header
        encoding = "utf-8"
    text = content.decode(encoding, "replace")
    rows = tuple(map(tuple, csv.reader(io.StringIO(text, newline=""), delimiter=separator)))
    header = next((index for index, row in enumerate(rows) if _names_an_id(row)), header_row - 1)
    line_end = "\r\n" if "\r\n" in text else "\n"
    return ClassList(
        name, rows, header, encoding, separator, all_quoted=text.startswith('"'), line_end=line_end
    )


def _as_csv_cell(text: str) -> str:
    """A cell that no spreadsheet will run as a formula. Moodle's "-" for no mark stays as it is."""
    return text if text == "-" else spreadsheet.escaped(text)


def _names_an_id(row: tuple[str, ...]) -> bool:
    """Is any cell of this row the header of an ID column?"""
    return any(plain(cell) in ID_HEADERS for cell in row)


def _cell(row: tuple[str, ...], column: int) -> str:
    """One cell's text, or "" if the row is too short to have it."""
    return row[column].strip() if column < len(row) else ""


def _columns_called(listed: ClassList, wanted: tuple[str, ...]) -> list[int]:
    """The indices of the columns with these headers, in the order of `wanted`."""
    headers = list(map(plain, listed.headers))
    return [headers.index(name) for name in wanted if name in headers]


def _body(listed: ClassList) -> dict[int, tuple[str, ...]]:
    """The rows that can be students, by their indices among all rows."""
    below = enumerate(listed.rows[listed.header + 1 :], listed.header + 1)
    return {place: row for place, row in below if plain("".join(row)) and plain(row[0]) not in NOT_STUDENTS}


def _id_columns(listed: ClassList) -> list[int]:
    """The columns that can hold IDs: those with a known header that are not empty.

    If there are none, it is each column, apart from the names, whose cells are nearly all different.
    """
    rows = _body(listed).values()

    def distinct(column: int) -> int:
        return len({plain(_cell(row, column)) for row in rows} - {""})

    if known := list(filter(distinct, _columns_called(listed, ID_HEADERS))):
        return known
    others = set(range(max(map(len, rows), default=0))) - set(_columns_called(listed, NAME_HEADERS))
    return [column for column in sorted(others) if distinct(column) >= LEAST_DISTINCT_SHARE * len(rows)]


class Listed(NamedTuple):
    """One student of the list."""

    row: int
    id: str
    name: str


class Roll:
    """Finds students in a class list. Each search gives all who fit, which is usually one or none."""

    def __init__(self, listed: ClassList, typed_ids: Collection[str]) -> None:
        """Of several ID columns, the main one is that with most of `typed_ids`, the IDs that students typed."""
        self._listed = listed
        rows = _body(listed)
        typed = set(map(plain, typed_ids))

        def matches(column: int) -> int:
            return len(typed & {plain(_cell(row, column)) for row in rows.values()})

        id_columns = _id_columns(listed)
        main = max(id_columns, key=matches)
        # Without a known header the columns were only guessed, so the others may be anything.
        further = id_columns if _columns_called(listed, ID_HEADERS) else []
        id_columns = list(dict.fromkeys([main, *further]))
        name_columns = _columns_called(listed, NAME_HEADERS)
        self.reserved = {*id_columns, *name_columns}
        """Columns that say who a student is."""
        self.students: list[Listed] = []
        self._by_id = defaultdict[str, list[Listed]](list)
        self._by_other_id = defaultdict[str, list[Listed]](list)
        for index, row in rows.items():
            ids = [_cell(row, column) for column in id_columns if plain(_cell(row, column))]
            name_parts = [_cell(row, column) for column in name_columns[:2]]
            if ids:
                self._add(Listed(index, ids[0], " ".join(part for part in name_parts if part)), ids[1:])

    def _add(self, student: Listed, other_ids: list[str]) -> None:
        """Let a student be found by their ID, also without its zeros at the start, and by user name or e-mail address.

        Another column's number is not used, since a mistyped ID could equal it by chance.
        """
        self.students.append(student)
        self._by_id[plain(student.id)].append(student)
        logins = {plain(form) for id in (student.id, *other_ids) for form in (id, id.partition("@")[0])}
        without_zeros = plain(student.id).lstrip("0")  # a spreadsheet removes them
        for other in {without_zeros, *(login for login in logins if not login.isdigit())}:
            self._by_other_id[other].append(student)

    def with_id(self, id: str) -> list[Listed]:
        """The students with this ID or, if there are none, with it as a user name or apart from zeros at the start."""
        id = plain(id)
        return self._by_id.get(id) or self._by_other_id.get(id) or self._by_other_id.get(id.lstrip("0"), [])

    def with_name(self, name: str) -> list[Listed]:
        """The students whose name is like this one."""
        return [student for student in self.students if names.are_alike(student.name, name)]

    def _cells(self, header: str) -> list[tuple[str, Listed]]:
        """Each student's cell in the column with this header, and the student. [] if there is no such column."""
        return [
            (_cell(self._listed.rows[student.row], column), student)
            for column in _columns_called(self._listed, (header,))
            for student in self.students
        ]

    def senders_of(self, upload: Upload) -> list[Listed]:
        """Who the platform says sent a file."""
        if upload.platform == "Canvas":
            return self._canvas_senders(upload)
        if upload.platform == "Moodle":
            return self._moodle_senders(upload)
        if upload.platform == "Blackboard":
            return self._blackboard_senders(upload)
        return []

    def _canvas_senders(self, upload: Upload) -> list[Listed]:
        """By the column "ID". That is Canvas's own number only in a list from Canvas, which also has SIS columns."""
        if not _columns_called(self._listed, ("sisloginid", "sisuserid")):
            return []
        return [student for id, student in self._cells("id") if id == upload.sender]

    def _moodle_senders(self, upload: Upload) -> list[Listed]:
        """By the number in a cell such as "Participant 4711", or else by the full name."""
        by_number = [
            student for cell, student in self._cells("identifier") if cell.split()[-1:] == [upload.sender]
        ]
        if by_number:
            return by_number
        return [student for student in self.students if names.are_same(student.name, upload.sender_name)]

    def _blackboard_senders(self, upload: Upload) -> list[Listed]:
        """By the user name at the end of "Assignment_username". Both parts can contain "_", so the longest fit wins."""
        fitting = [
            (len(username), student)
            for username, student in self._cells("username")
            if upload.sender.endswith(f"_{username}")
        ]
        return [max(fitting)[1]] if fitting else []
