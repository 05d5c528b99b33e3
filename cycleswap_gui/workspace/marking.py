"""The gradebook, as the lecturer's file keeps it: the hand-ins, the class list, and the lecturer's decisions."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from cycleswap_gui.workspace.base import Frozen
from cycleswap_gui.workspace.game import Round
from cycleswap_gui.workspace.report import Report
from cycleswap_gui.workspace.student import Answer, Changes, Student


class Grade(Frozen, frozen=True):
    """The lecturer's mark and comment for one answer. They do not pass to a later hand-in that answers otherwise."""

    answer: str
    """A checksum of the question's id, the student's ID and their words."""
    points: Annotated[float, Meta(ge=0)] | None = None
    """None leaves the mark to the key."""
    comment: str = ""


class Verdict(Frozen, frozen=True):
    """What the key says of one answer. `right` is None if that is for the lecturer to say."""

    right: bool | None = None
    expected: str = ""
    doubt: str = ""
    """Why the key could not decide."""


class Checked(Frozen, frozen=True):
    """What the key says of one file. It is stored, so that a later version of the app does not change a mark."""

    key: str
    """A checksum of the assignment and its table. With another one, the file is checked again."""
    verdicts: tuple[Verdict, ...]
    """One for each question."""
    problems: tuple[str, ...] = ()


class HandIn(Frozen, frozen=True):
    """One file from the class. Of a workspace it has what the student wrote, and never the table."""

    name: str
    """Its path in the folder or the zip."""
    digest: str = ""
    problem: str = ""
    """Why it cannot be marked."""
    is_attachment: bool = False
    """It is some other kind of file, such as a receipt."""
    saved: float = 0
    """In seconds since 1970, by the clock of the student's PC."""
    version: str = ""
    """Of the CycleSwap that saved it."""
    table: int = 0
    """The checksum of its table; 0 for built-in data."""
    lesson: str = ""
    """The student's copy of the assignment, as JSON."""
    student: Student = Student()
    answers: tuple[Answer, ...] = ()
    changes: tuple[Changes, ...] = ()
    notes: str = ""
    report: Report = Report()
    rounds: tuple[Round, ...] = ()
    """The finished rounds of the game."""
    checked: Checked | None = None


class HandIns:
    """All of a class's files. Like a table's cells, they never change, and compare by identity."""

    def __init__(self, files: Iterable[HandIn]) -> None:
        self.files = tuple(files)


class ClassList(Frozen, frozen=True):
    """The lecturer's list of students, with all that is needed to write the same file again."""

    name: str
    rows: tuple[tuple[str, ...], ...]
    """Every row, also those above the header."""
    header: int
    """Its place among the rows; -1 if there is none."""
    encoding: str = "utf-8-sig"
    separator: str = ","
    all_quoted: bool = False
    line_end: str = "\r\n"

    @property
    def headers(self) -> tuple[str, ...]:
        """The header row, or () if the list has none."""
        return self.rows[self.header] if self.header >= 0 else ()


class Marking(Frozen, frozen=True):
    """The hand-ins, the class list, and the lecturer's decisions about whose each file is.

    A file is named here by the id that `studies/marking/platforms.py` gives it.
    """

    hand_ins: HandIns | None = None
    class_list: ClassList | None = None
    column: str = ""
    """The header of the list's column for the totals. "" is a new column with the assignment's title."""
    owners: tuple[tuple[str, str], ...] = ()
    """A file, and the student ID that the lecturer gave it."""
    chosen: tuple[str, ...] = ()
    """Files that count although they may not be a student's last. Of two, the one chosen later counts."""
