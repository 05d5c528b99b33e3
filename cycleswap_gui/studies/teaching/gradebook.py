"""A marked folder with the lecturer's own marks: scores, success rates, and the table for a spreadsheet."""

import math
from collections.abc import Sequence
from statistics import fmean

from cycleswap_gui.content import views
from cycleswap_gui.content.lessons import Step
from cycleswap_gui.panel import Bar, Bars, Grid, wording
from cycleswap_gui.studies.teaching.marking import Entry, Marked, Response
from cycleswap_gui.workspace.assignments import Grade


def points_text(points: float | None) -> str:
    return "" if points is None else wording.Cell(f"{round(points, 2):g}", round(points, 2))


class Gradebook:
    def __init__(self, marked: Marked, grades: Sequence[Grade]) -> None:
        self.marked, self.students, self.questions = marked, marked.students, marked.lesson.questions
        self._given = {grade.answer: grade.points for grade in grades}

    def title(self, question: int) -> str:
        """A step that still has its view's title is named by its question."""
        number, step = self.questions[question]
        untitled = step.view and step.title == views.title(step.view_id)
        return f"{number}. {wording.clipped(step.question, 45) if untitled else step.title}"

    def mark(self, step: Step, response: Response) -> float | None:
        """The lecturer's mark overrules the key. None still waits for one."""
        if response.id in self._given:
            return min(self._given[response.id], step.points)
        return None if response.right is None else step.points * response.right

    def marks(self, entry: Entry) -> list[float | None]:
        return [
            self.mark(step, each) for (_, step), each in zip(self.questions, entry.responses, strict=False)
        ]

    def score(self, entry: Entry) -> float | None:
        return sum(filter(None, self.marks(entry))) if entry.counts else None

    def problem(self, entry: Entry) -> str:
        """An answer that the key could not decide is a problem until the lecturer marks it."""
        asked = zip(self.questions, entry.responses, self.marks(entry), strict=False)
        doubts = (
            f"Question {n} needs your mark. {each.doubt}"
            for (n, _), each, mark in asked
            if each.doubt and mark is None
        )
        return " ".join([*entry.problems, *doubts])

    def column(self, question: int) -> list[float | None]:
        """Each student's mark for the question at this place."""
        return [self.mark(self.questions[question][1], each.responses[question]) for each in self.students]

    @property
    def headline(self) -> str:
        if not self.students:
            return "No file here is a hand-in of this assignment."
        waiting = sum(self.marks(each).count(None) for each in self.students)
        mean = points_text(round(fmean(self.score(each) or 0 for each in self.students), 1))
        return (
            f"{wording.counted(len(self.students), 'student')} handed in. "
            f"The average score{' so far' * bool(waiting)} is {mean} of {self.marked.lesson.points:g} points."
            + f" You have {wording.counted(waiting, 'answer')} to mark."
            * bool(waiting)
        )

    def by_student(self) -> Grid:
        headers = ("ID", "Name", "Problem", "Score", *(f"Q{number}" for number, _ in self.questions))
        rows = [
            (
                each.student.id,
                each.student.name,
                "yes" * bool(self.problem(each)),
                points_text(self.score(each)),
                *(points_text(mark) or "?" for mark in self.marks(each)),
            )
            for each in self.students
        ]
        return Grid(
            "", headers, rows, frozenset(range(3, len(headers))), keys=range(len(rows)), id="students"
        )

    def success(self) -> Bars:
        """A blank answer counts as 0. While answers wait for their marks, the blank ones alone would give a false rate."""
        bars = []
        for place, (_, step) in enumerate(self.questions):
            column, label = self.column(place), self.title(place)
            given, waiting = [each for each in column if each is not None], column.count(None)
            rated = given and step.points and (step.has_key or not waiting)
            share = fmean(given) / step.points if rated else math.nan
            said = [wording.percent(share)] * bool(rated) + [f"{waiting} to mark"] * bool(waiting)
            bars.append(Bar(label, 100 * share, " · ".join(said), key=place))
        return Bars("Success rate of each question", "% of its points", tuple(bars), id="success")

    def problems(self) -> Grid:
        rows = [
            (each.file, each.student.id, "yes" if each.counts else "no", problem)
            for each in self.marked.entries
            if (problem := self.problem(each))
        ]
        return Grid("", ("File", "ID", "Counts", "Problem"), rows, wide=3, wrap=True, id="problems")

    def table(self) -> Grid:
        """A row per file. Only a file that counts has a score."""

        def row(entry: Entry) -> tuple[str, ...]:
            pairs = zip(entry.responses, self.marks(entry), strict=True)
            cells = [cell for each, mark in pairs for cell in (each.text, points_text(mark))]
            who = (entry.file, entry.student.id, entry.student.name, points_text(self.score(entry)))
            return (*who, *(cells or [""] * len(asked)), self.problem(entry))

        asked = [f"q{number}_{part}" for number, _ in self.questions for part in ("answer", "mark")]
        headers = ("file", "student_id", "name", "score", *asked, "problem")
        return Grid("", headers, list(map(row, self.marked.entries)))
