"""A marked class with the lecturer's own marks: scores, success rates, and the table for a spreadsheet."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from statistics import fmean

from cycleswap_gui.content import views
from cycleswap_gui.panel import Bar, Bars, Grid, wording
from cycleswap_gui.studies.marking.marked_class import MarkedClass
from cycleswap_gui.studies.marking.roster import Entry, Member
from cycleswap_gui.workspace.marking import Grade
from cycleswap_gui.workspace.student import plain

ABOUT_A_STUDENT = ("ID", "Name", "Handed in", "Problem", "Score")
"""The first columns of the table of students. The questions follow."""


def points_text(points: float | None) -> str:
    return "" if points is None else wording.Cell(f"{round(points, 2):g}", round(points, 2))


def time_text(entry: Entry) -> str:
    with suppress(ValueError, OverflowError, OSError):  # a damaged clock
        if entry.time:
            time = datetime.fromtimestamp(entry.time)
            shown = f"{time.day} {time:%b %H:%M}"
            return f"{shown}, late" if entry.upload.late else shown
    return ""


def _handed_in(member: Member) -> str:
    if member.counted:
        return time_text(member.counted)
    if any(not entry.file.is_attachment for entry in member.entries):
        return "Unusable file"
    if any(not entry.upload.is_receipt for entry in member.entries):
        return "Other files only"
    return "Missing"


class Gradebook:
    """A question is given by its place in `questions`."""

    def __init__(self, marked: MarkedClass, grades: Sequence[Grade]) -> None:
        self.marked, self.questions = marked, marked.lesson.questions
        self.counted = [(member, member.counted) for member in marked.members if member.counted]
        """Each student who handed in, with the file that counts."""
        self._grades = {grade.answer: grade for grade in grades}

    def title(self, question: int) -> str:
        """A step that still has its view's title is named by its question."""
        number, step = self.questions[question]
        untitled = step.view and step.title == views.title(step.view_id)
        return f"{number}. {wording.clipped(step.question, 45) if untitled else step.title}"

    def grade(self, entry: Entry, question: int) -> Grade:
        """What the lecturer has given. It is empty if they have given nothing."""
        id = entry.responses[question].id
        return self._grades.get(id) or Grade(id)

    def mark(self, entry: Entry, question: int) -> float | None:
        """The lecturer's mark overrules the key. None still waits for one."""
        most, given = self.questions[question][1].points, self.grade(entry, question).points
        if given is not None:
            return min(given, most)
        right = entry.verdicts[question].right
        if right is None:
            return None
        return most if right else 0

    def marks(self, entry: Entry) -> list[float | None]:
        return [self.mark(entry, question) for question in range(len(entry.responses))]

    def score(self, entry: Entry) -> float | None:
        """The sum of the marks so far. Only a file that counts has one."""
        return sum(filter(None, self.marks(entry))) if entry.counts else None

    def total(self, member: Member) -> float | None:
        """A student's score, once all their marks are given."""
        if member.counted is None or None in self.marks(member.counted):
            return None
        return self.score(member.counted)

    def comments(self, question: int) -> list[str]:
        """Those that the lecturer has written on this question, the most used first."""
        used = Counter(self.grade(entry, question).comment for _, entry in self.counted)
        return [comment for comment, _ in used.most_common() if comment]

    def problem(self, entry: Entry) -> str:
        """An answer that the key could not decide is a problem until the lecturer marks it."""
        doubts = [
            f"Question {self.questions[question][0]} needs your mark. {entry.verdicts[question].doubt}"
            for question, mark in enumerate(self.marks(entry))
            if mark is None and entry.verdicts[question].doubt and entry.counts
        ]
        return " ".join([*entry.problems, *doubts])

    def column(self, question: int) -> list[float | None]:
        """The mark of each student who handed in."""
        return [self.mark(entry, question) for _, entry in self.counted]

    def _who_handed_in(self) -> str:
        if self.marked.roll is None:
            return f"{wording.counted(len(self.counted), 'student')} handed in."
        outside = sum(member.row is None for member, _ in self.counted)
        said = f"{len(self.counted) - outside} of {len(self.marked.roll.students)} students handed in"
        if outside:
            return f"{said}, and {wording.counted(outside, 'other needs', 'others need')} a correct ID."
        return f"{said}."

    @property
    def headline(self) -> str:
        if not self.counted:
            return "No file here is a hand-in of this assignment."
        waiting = sum(self.marks(entry).count(None) for _, entry in self.counted)
        mean = points_text(round(fmean(self.score(entry) or 0 for _, entry in self.counted), 1))
        average = f"{mean} of {self.marked.lesson.points:g} points"
        if waiting:
            to_mark = wording.counted(waiting, "answer")
            return (
                f"{self._who_handed_in()} The average score so far is {average}. You have {to_mark} to mark."
            )
        return f"{self._who_handed_in()} The average score is {average}."

    def by_student(self) -> Grid:
        """Its keys are places in `marked.members`."""

        def row(member: Member) -> tuple[str, ...]:
            has_problem = any(self.problem(each) for each in member.entries if not each.file.is_attachment)
            about = (member.id, member.name, _handed_in(member), "yes" if has_problem else "")
            if member.counted is None:
                return (*about, *[""] * (1 + len(self.questions)))
            marks = (points_text(mark) or "?" for mark in self.marks(member.counted))
            return (*about, points_text(self.score(member.counted)), *marks)

        headers = (*ABOUT_A_STUDENT, *(f"Q{number}" for number, _ in self.questions))
        numeric, rows = (
            frozenset(range(len(ABOUT_A_STUDENT) - 1, len(headers))),
            list(map(row, self.marked.members)),
        )
        return Grid("", headers, rows, numeric, keys=range(len(rows)), id="students")

    def _success_bar(self, question: int) -> Bar:
        """A blank answer counts as 0. While answers wait for their marks, the blank ones alone would give a false rate."""
        step, column = self.questions[question][1], self.column(question)
        given, waiting = [each for each in column if each is not None], column.count(None)
        share, said = math.nan, list[str]()
        if given and step.points and (step.has_key or not waiting):
            share = fmean(given) / step.points
            said.append(wording.percent(share))
        if waiting:
            said.append(f"{waiting} to mark")
        return Bar(self.title(question), 100 * share, " · ".join(said), key=question)

    def success(self) -> Bars:
        bars = tuple(map(self._success_bar, range(len(self.questions))))
        return Bars("Success rate of each question", "% of its points", bars, id="success")

    def problems(self) -> Grid:
        """Its keys are places in `marked.entries`."""
        rows, keys = [], []
        for place, entry in enumerate(self.marked.entries):
            if problem := self.problem(entry):
                counts = "yes" if entry.counts else "no"
                rows.append(
                    (_student_of(entry)[0], time_text(entry), counts, f"{entry.file.name}: {problem}")
                )
                keys.append(place)
        headers = ("ID", "Handed in", "Counts", "File and problem")
        return Grid("", headers, rows, wide=3, wrap=True, keys=keys, id="problems")

    def table(self) -> Grid:
        """A row per file. Only a file that counts has a score."""

        def row(entry: Entry) -> tuple[str, ...]:
            pairs = zip(entry.responses, self.marks(entry), strict=True)
            cells = [cell for each, mark in pairs for cell in (each.text, points_text(mark))]
            who = (entry.file.name, *_student_of(entry), points_text(self.score(entry)))
            return (*who, *(cells or [""] * len(asked)), self.problem(entry))

        asked = [f"q{number}_{part}" for number, _ in self.questions for part in ("answer", "mark")]
        headers = ("file", "student_id", "name", "score", *asked, "problem")
        return Grid("", headers, list(map(row, self.marked.entries)))


def _student_of(entry: Entry) -> tuple[str, str]:
    """The ID and the name as they were typed, unless the file turned out to be another ID's."""
    if entry.owner and plain(entry.owner.id) != plain(entry.typed_id):
        return entry.owner.id, entry.owner.name
    return entry.typed_id, entry.typed_name
