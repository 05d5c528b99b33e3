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
from cycleswap_gui.workspace.marking import ClassList
from cycleswap_gui.workspace.student import plain

MOST_CELLS, MOST_BYTES = 200_000, 5_000_000
ID_HEADERS = (
    *("studentid", "idnumber", "sisuserid", "studentnumber", "studentno", "学号", "username", "sisloginid"),
    *("id", "emailaddress", "email", "identifier"),
)
"""As `plain` writes them. Students most likely type the first that a list has."""
NAME_HEADERS = (
    *("fullname", "student", "studentname", "name", "姓名"),
    *("firstname", "givenname", "lastname", "surname", "familyname"),
)
NOT_STUDENTS = ("pointspossible", "studenttest")
"""Rows that Canvas adds."""


def read(path: Path, progress: Progress) -> ClassList:
    """A text file keeps every cell and its form, so that it can be written again. A workbook becomes CSV."""
    content = content_of(path, progress)
    too_large = UserError(
        f"“{path.name}” is too large for a class list.", "Choose the list of your students."
    )
    if len(content) > MOST_BYTES:
        raise too_large
    parsed = importing.read(content, path.name, progress=progress)
    options, cells = parsed.options, parsed.source.cells
    if len(cells.lines) * len(cells.names) > MOST_CELLS:
        raise too_large

    if options.encoding is None or options.separator is None:
        body = [tuple(map(_as_csv_cell, row)) for row in zip(*cells.columns, strict=True)]
        found = ClassList(path.name, (tuple(map(_as_csv_cell, cells.names)), *body), 0)
    else:
        encoding = "utf-8" if options.encoding == "ascii" else options.encoding
        text, separator = content.decode(encoding, "replace"), options.separator or ","
        rows = tuple(map(tuple, csv.reader(io.StringIO(text, newline=""), delimiter=separator)))
        header = next((n for n, row in enumerate(rows) if _names_an_id(row)), (options.header_row or 0) - 1)
        all_quoted, line_end = text.startswith('"'), "\r\n" if "\r\n" in text else "\n"
        found = ClassList(path.name, rows, header, encoding, separator, all_quoted, line_end)
    if not _id_columns(found):
        raise UserError(f"“{path.name}” has no column of student IDs.", "Call that column “Student ID”.")
    return found


def _as_csv_cell(text: str) -> str:
    """Moodle's "-" for no mark is no formula."""
    return text if text == "-" else spreadsheet.escaped(text)


def _names_an_id(row: tuple[str, ...]) -> bool:
    return any(plain(cell) in ID_HEADERS for cell in row)


def _cell(row: tuple[str, ...], column: int) -> str:
    return row[column].strip() if column < len(row) else ""


def _columns_called(listed: ClassList, wanted: tuple[str, ...]) -> list[int]:
    headers = list(map(plain, listed.headers))
    return [headers.index(name) for name in wanted if name in headers]


def _body(listed: ClassList) -> dict[int, tuple[str, ...]]:
    """The rows that can be students, by their places."""
    below = enumerate(listed.rows[listed.header + 1 :], listed.header + 1)
    return {place: row for place, row in below if plain("".join(row)) and plain(row[0]) not in NOT_STUDENTS}


def _id_columns(listed: ClassList) -> list[int]:
    """Those with a known header and some IDs. In a list with none: each whose cells are nearly all different."""
    rows = _body(listed).values()

    def distinct(column: int) -> int:
        return len({plain(_cell(row, column)) for row in rows} - {""})

    if known := list(filter(distinct, _columns_called(listed, ID_HEADERS))):
        return known
    others = set(range(max(map(len, rows), default=0))) - set(_columns_called(listed, NAME_HEADERS))
    return [column for column in sorted(others) if distinct(column) >= 0.9 * len(rows)]


class Listed(NamedTuple):
    """One student of the list."""

    row: int
    id: str
    name: str


class Roll:
    """Finds students in a class list. Each search gives all who fit, which is usually one or none."""

    def __init__(self, listed: ClassList, typed_ids: Collection[str]) -> None:
        """Of several ID columns, the main one is that with most of the IDs that students typed."""
        self._listed, rows, typed = listed, _body(listed), set(map(plain, typed_ids))
        columns = _id_columns(listed)
        main = max(columns, key=lambda column: len(typed & {plain(_cell(r, column)) for r in rows.values()}))
        name_columns = _columns_called(listed, NAME_HEADERS)
        if not _columns_called(listed, ID_HEADERS):
            columns = [main]
        self.reserved = {*columns, *name_columns}
        """Columns that say who a student is."""
        self.students: list[Listed] = []
        self._by_id = defaultdict[str, list[Listed]](list)
        self._by_other_id = defaultdict[str, list[Listed]](list)
        for place, row in rows.items():
            ids = [id for column in dict.fromkeys([main, *columns]) if plain(id := _cell(row, column))]
            if ids:
                name = " ".join(filter(None, (_cell(row, column) for column in name_columns[:2])))
                self._add(Listed(place, ids[0], name), ids[1:])

    def _add(self, student: Listed, other_ids: list[str]) -> None:
        """Another column's number is not used, since a mistyped ID could equal it by chance."""
        self.students.append(student)
        self._by_id[plain(student.id)].append(student)
        logins = {plain(form) for id in (student.id, *other_ids) for form in (id, id.partition("@")[0])}
        without_zeros = plain(student.id).lstrip("0")  # a spreadsheet removes them
        for other in {without_zeros, *(login for login in logins if not login.isdigit())}:
            self._by_other_id[other].append(student)

    def with_id(self, id: str) -> list[Listed]:
        id = plain(id)
        return self._by_id.get(id) or self._by_other_id.get(id) or self._by_other_id.get(id.lstrip("0"), [])

    def with_name(self, name: str) -> list[Listed]:
        return [student for student in self.students if names.are_alike(student.name, name)]

    def _cells(self, header: str) -> list[tuple[str, Listed]]:
        columns = _columns_called(self._listed, (header,))
        return [
            (_cell(self._listed.rows[each.row], column), each) for column in columns for each in self.students
        ]

    def senders_of(self, upload: Upload) -> list[Listed]:
        """Who the platform says sent a file."""
        if upload.platform == "Canvas" and _columns_called(self._listed, ("sisloginid", "sisuserid")):
            return [student for id, student in self._cells("id") if id == upload.sender]
        if upload.platform == "Moodle":
            by_number = [each for id, each in self._cells("identifier") if id.split()[-1:] == [upload.sender]]
            return by_number or [
                each for each in self.students if names.are_same(each.name, upload.sender_name)
            ]
        if upload.platform == "Blackboard":
            # Both the assignment's name and a user name can have "_" in them, so the longest that fits is meant.
            fitting = [
                (len(id), each) for id, each in self._cells("username") if upload.sender.endswith(f"_{id}")
            ]
            return [max(fitting)[1]] if fitting else []
        return []
