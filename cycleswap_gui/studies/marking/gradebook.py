"""A marked class with the lecturer's own marks: scores, success rates, and the table for a spreadsheet."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from statistics import fmean

from cycleswap_gui.content import views
from cycleswap_gui.content.lessons import Step
from cycleswap_gui.panel import Bar, Bars, Grid, wording
from cycleswap_gui.studies.marking.marked_class import MarkedClass
from cycleswap_gui.studies.marking.roster import Entry, Member
from cycleswap_gui.workspace.marking import Grade
from cycleswap_gui.workspace.student import plain

ABOUT_A_STUDENT = ("ID", "Name", "Handed in", "Problem", "Score")
"""The first columns of the table of students. The questions follow."""


def points_text(points: float | None) -> str:
    """A mark or a score with at most two decimals, or "" if there is none yet."""
    return "" if points is None else wording.Cell(f"{round(points, 2):g}", round(points, 2))


def time_text(entry: Entry) -> str:
    """When a file was handed in, such as "3 Mar 14:30, late"; "" if that is not known."""
    with suppress(ValueError, OverflowError, OSError):  # a damaged clock
        if entry.time:
            time = datetime.fromtimestamp(entry.time)
            shown = f"{time.day} {time:%b %H:%M}"
            return f"{shown}, late" if entry.upload.late else shown
    return ""


def _handed_in(member: Member) -> str:
    """A student's cell under "Handed in": the time of the file that counts, or why none does."""
    if member.counted:
        return time_text(member.counted)
    if any(not entry.file.is_attachment for entry in member.entries):
        return "Unusable file"
    if any(not entry.upload.is_receipt for entry in member.entries):
        return "Other files only"
    return "Missing"


class Gradebook:
    """The marks of a class: the key's verdicts, overruled by the lecturer's `grades`.

    A parameter `question` is an index into `questions`, whose entries are the step's number and the step.
    """

    def __init__(self, marked: MarkedClass, grades: Sequence[Grade]) -> None:
        self.marked = marked
        self.questions = marked.lesson.questions
        self.counted = [(member, member.counted) for member in marked.members if member.counted]
        """Each student who handed in, with the file that counts."""
        self._grades = {grade.answer: grade for grade in grades}

    def step(self, question: int) -> Step:
        """The step that asks this question."""
        return self.questions[question][1]

    def title(self, question: int) -> str:
        """A question's number and title. A step that still has its view's title is named by its question."""
        number, step = self.questions[question]
        untitled = step.view and step.title == views.title(step.view_id)
        return f"{number}. {wording.clipped(step.question, 45) if untitled else step.title}"

    def grade(self, entry: Entry, question: int) -> Grade:
        """What the lecturer has given. It is empty if they have given nothing."""
        id = entry.responses[question].id
        return self._grades.get(id) or Grade(id)

    def mark(self, entry: Entry, question: int) -> float | None:
        """The points for one answer: the lecturer's if they gave any, or else the key's. None still waits for a mark."""
        full_points = self.step(question).points
        given = self.grade(entry, question).points
        if given is not None:
            return min(given, full_points)
        right = entry.verdicts[question].right
        if right is None:
            return None
        return full_points if right else 0

    def marks(self, entry: Entry) -> list[float | None]:
        """A file's mark for each question."""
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
        """The comments that the lecturer has written on this question, the most used first."""
        used = Counter(self.grade(entry, question).comment for _, entry in self.counted)
        return [comment for comment, _ in used.most_common() if comment]

    def problem(self, entry: Entry) -> str:
        """All of a file's problems in one text. An answer that the key could not decide is one until it has a mark."""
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
        """A sentence on how many students handed in, out of the class list if there is one."""
        if self.marked.roll is None:
            return f"{wording.counted(len(self.counted), 'student')} handed in."
        unlisted = sum(member.row is None for member, _ in self.counted)
        listed = f"{len(self.counted) - unlisted} of {len(self.marked.roll.students)} students"
        if unlisted:
            return f"{listed} handed in, and {wording.counted(unlisted, 'other needs', 'others need')} a correct ID."
        return f"{listed} handed in."

    @property
    def headline(self) -> str:
        """Who handed in, the average score, and how many answers still need a mark."""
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
        """A row for each student, with their marks. Its keys are indices into `marked.members`."""
        headers = (*ABOUT_A_STUDENT, *(f"Q{number}" for number, _ in self.questions))
        numeric = frozenset(range(headers.index("Score"), len(headers)))
        rows = [self._student_row(member) for member in self.marked.members]
        return Grid("", headers, rows, numeric, keys=range(len(rows)), id="students")

    def _student_row(self, member: Member) -> tuple[str, ...]:
        """One row of `by_student`. "?" is a mark that the lecturer must give."""
        has_problem = any(self.problem(entry) for entry in member.entries if not entry.file.is_attachment)
        about = (member.id, member.name, _handed_in(member), "yes" if has_problem else "")
        if member.counted is None:
            return (*about, "", *("" for _ in self.questions))
        marks = (points_text(mark) or "?" for mark in self.marks(member.counted))
        return (*about, points_text(self.score(member.counted)), *marks)

    def _success_bar(self, question: int) -> Bar:
        """The share of one question's points that the class got. A blank answer counts as 0.

        A written question has no rate until all its answers have a mark, since the blank ones alone would give 0%.
        """
        step = self.step(question)
        marks = self.column(question)
        given = [mark for mark in marks if mark is not None]
        waiting = len(marks) - len(given)
        share = math.nan
        texts: list[str] = []
        if given and step.points and (step.has_key or not waiting):
            share = fmean(given) / step.points
            texts.append(wording.percent(share))
        if waiting:
            texts.append(f"{waiting} to mark")
        return Bar(self.title(question), 100 * share, " · ".join(texts), key=question)

    def success(self) -> Bars:
        """The chart of each question's success rate."""
        bars = tuple(map(self._success_bar, range(len(self.questions))))
        return Bars("Success rate of each question", "% of its points", bars, id="success")

    def problems(self) -> Grid:
        """A row for each file that has a problem. Its keys are indices into `marked.entries`."""
        rows = []
        keys = []
        for index, entry in enumerate(self.marked.entries):
            if problem := self.problem(entry):
                id, _ = _student_of(entry)
                rows.append(
                    (id, time_text(entry), "yes" if entry.counts else "no", f"{entry.file.name}: {problem}")
                )
                keys.append(index)
        headers = ("ID", "Handed in", "Counts", "File and problem")
        return Grid("", headers, rows, wide=3, wrap=True, keys=keys, id="problems")

    def table(self) -> Grid:
        """The table for a spreadsheet: a row for each file, with each answer and its mark."""
        per_question = [f"q{number}_{part}" for number, _ in self.questions for part in ("answer", "mark")]
        headers = ("file", "student_id", "name", "score", *per_question, "problem")
        return Grid("", headers, [self._file_row(entry) for entry in self.marked.entries])

    def _file_row(self, entry: Entry) -> tuple[str, ...]:
        """One row of `table`. Only a file that counts has a score, and one that cannot be marked has no answers."""
        cells = [entry.file.name, *_student_of(entry), points_text(self.score(entry))]
        for question in range(len(self.questions)):
            if entry.can_count:
                cells += [entry.responses[question].text, points_text(self.mark(entry, question))]
            else:
                cells += ["", ""]
        return (*cells, self.problem(entry))


def _student_of(entry: Entry) -> tuple[str, str]:
    """The ID and the name as they were typed, unless the file turned out to be another ID's."""
    if entry.owner and plain(entry.owner.id) != plain(entry.typed_id):
        return entry.owner.id, entry.owner.name
    return entry.typed_id, entry.typed_name
