"""Reads a class's answers to one question, and takes the lecturer's mark and comment for each."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QPlainTextEdit, QStackedWidget, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.controls import Combo, Options, typed_number
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.page_view import PageView
from cycleswap_gui.ui.widgets.pages import Pages, prepared
from cycleswap_gui.ui.widgets.text import Label, name_control
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.marking import Grade

if TYPE_CHECKING:
    from cycleswap_gui.content.lessons import Step
    from cycleswap_gui.studies.marking.answers import Response
    from cycleswap_gui.studies.marking.gradebook import Gradebook
    from cycleswap_gui.studies.marking.roster import Entry

Place = tuple[int, int]
"""Of a question, and of a student among those who handed in."""


class Reader(QWidget):
    def __init__(self, services: Services, book: Callable[[], "Gradebook"], show_screen: Action) -> None:
        super().__init__()
        self._services, self._book = services, book
        self.question, self.student, self._refused = 0, 0, False
        self._report_shown: object = None
        self.questions, self.students = Combo(), QListWidget()
        self.answer, self.report, self._shown = QPlainTextEdit(readOnly=True), PageView(), QStackedWidget()
        self._shown.addWidget(self.answer)
        self._shown.addWidget(self.report)
        self.report.setAccessibleName("The student's report")
        name_control(self.questions, "marked_question")
        name_control(self.students, "marked_students")
        name_control(self.answer, "marked_answer")
        self.questions.currentIndexChanged.connect(lambda place: self.go(place))
        self.students.currentRowChanged.connect(lambda row: self.go(self.question, row))
        self.students.setFixedWidth(theme.px(240))
        self.students.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.asked, self.remark = Label(style="title"), Label()
        self._form = self._fields(show_screen)

        left, right, layout = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        left.addWidget(self.questions)
        left.addWidget(self.students, 1)
        for widget in (self.asked, self._shown, self.remark, self._form):
            right.addWidget(widget, widget is self._shown)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(left)
        layout.addLayout(right, 1)

    def _fields(self, show_screen: Action) -> Form:
        def earlier(_w: Workspace, _outline: object) -> Options:
            comments = self._book().comments(self.question)
            return [
                (None, "Use an earlier comment…"),
                *((each, wording.clipped(each, 90)) for each in comments),
            ]

        def has_screen(_w: Workspace) -> object:
            return studies.marking.marked_class.screen_at(self.response.answer)

        form = Form(self._services.document)
        row = form.row()
        comment = Setting(lambda _: self._grade.comment, self._with_comment)
        self.comment = row.line(
            "comment_on_answer", comment, "Comment for the student", titled=False, at_end=True
        )
        row.box.setStretchFactor(self.comment, 1)
        reused = Setting(lambda _: None, self._with_comment)
        row.choice("earlier_comment", reused, earlier, titled=False).setMinimumContentsLength(20)
        row = form.row()
        row.text("Mark", "title").setWordWrap(False)
        self.mark = row.line(
            "your_mark", Setting(self._mark_text, self._with_mark), titled=False, at_end=True
        )
        self.mark.setFixedWidth(theme.px(70))
        self.mark.returnPressed.connect(lambda: QTimer.singleShot(0, self, self._next))
        self.comment.returnPressed.connect(self.mark.setFocus)
        row.box.setStretchFactor(row.text(self._hint), 1)
        row.button("show_set_up", show_screen, "link", when=has_screen)
        return form

    @property
    def step(self) -> "Step":
        return self._book().questions[self.question][1]

    @property
    def entry(self) -> "Entry":
        return self._book().counted[self.student][1]

    @property
    def response(self) -> "Response":
        return self.entry.responses[self.question]

    @property
    def _grade(self) -> Grade:
        return self._book().grade(self.entry, self.question)

    def _mark_text(self, _w: Workspace) -> str:
        return "" if (mark := self._book().mark(self.entry, self.question)) is None else f"{mark:g}"

    def _hint(self, _w: Workspace) -> str:
        most = f"{self.step.points:g}"
        if self._refused:
            return f"That mark was not taken. Type a number from 0 to {most}."
        return f"of {most}. Enter goes to the next answer that needs a mark."

    def _with_grade(self, w: Workspace, **changed: object) -> Workspace:
        """An empty grade is not kept."""
        id = self.response.id
        old = next((each for each in w.grades if each.answer == id), Grade(id))
        new, others = replace(old, **changed), tuple(each for each in w.grades if each is not old)
        return replace_at(w, "grades", others if new == Grade(id) else (*others, new))

    def _with_mark(self, w: Workspace, typed: str) -> Workspace:
        """With no mark typed, the key's stands again."""
        points = typed_number(typed)
        self._refused = bool(typed.strip()) and (points is None or not 0 <= points <= self.step.points)
        if self._refused:
            self._form.sync()
            return w
        return self._with_grade(w, points=points)

    def _with_comment(self, w: Workspace, comment: str | None) -> Workspace:
        return w if comment is None else self._with_grade(w, comment=comment.strip())

    def finish_typing(self) -> None:
        """Take a mark or a comment that is typed, even without Enter."""
        self.comment.editingFinished.emit()
        self.mark.editingFinished.emit()

    def _waiting(self) -> list[Place]:
        book = self._book()
        return [
            (question, student)
            for question in range(len(book.questions))
            for student, mark in enumerate(book.column(question))
            if mark is None
        ]

    def _next(self) -> None:
        if not self._refused:
            self.go_to_waiting((self.question, self.student + 1))

    def go_to_waiting(self, start: Place = (0, 0)) -> None:
        """To the next answer that needs a mark. After the last one comes the first."""
        waiting = self._waiting()
        later = [place for place in waiting if place >= start]
        self.go(*(later or waiting or [(self.question, self.student)])[0])

    def go(self, question: int, student: int | None = None) -> None:
        """With no student: the first whose answer needs a mark."""
        self.finish_typing()
        first = next((row for place, row in self._waiting() if place == question), 0)
        self.question, self.student, self._refused = question, first if student is None else student, False
        self.sync()
        if not self.students.hasFocus():
            self.mark.setFocus()
            self.mark.selectAll()

    def _list(self) -> None:
        """The questions and the students, each with how far the marking is."""
        book, titles = self._book(), []
        for question in range(len(book.questions)):
            left = book.column(question).count(None)
            titles.append(
                (question, f"{book.title(question)} ({left} to mark)" if left else book.title(question))
            )
        rows = [
            f"{'?' if mark is None else f'{mark:g}'}  ·  {member.id}  {member.name}"
            for (member, _), mark in zip(book.counted, book.column(self.question), strict=True)
        ]
        with QSignalBlocker(self.questions), QSignalBlocker(self.students):
            self.questions.offer(titles, self.question)
            if self.students.count() != len(rows):
                self.students.clear()
                self.students.addItems(rows)
            for row, text in enumerate(rows):
                self.students.item(row).setText(text)
            self.students.setCurrentRow(self.student)

    def _show_answer(self) -> None:
        """A report's words are there at once, and its pages follow."""
        self.answer.setPlaceholderText("No answer")
        if self.answer.toPlainText() != self.response.text:
            self.answer.setPlainText(self.response.text)
        marked, file, step = self._book().marked, self.entry.file, self.step
        wanted = (self.entry.id, step.id) if step.report and self.response.was_asked else None
        if wanted == self._report_shown:
            return
        self._report_shown, family = wanted, theme.font().family()
        self._shown.setCurrentWidget(self.answer)
        self._services.runner.drop(self)

        def make(progress: Progress) -> Callable[[], Pages]:
            return prepared(marked.report_of(file, step, progress), family)

        def show(lay_out: Callable[[], Pages]) -> None:
            self._shown.setCurrentWidget(self.report)
            self.report.draw(lay_out())
            self.report.turn_to(0)

        def failed(error: Exception) -> None:
            if isinstance(error, UserError):
                self.remark.setText(f"Only the report's words can be shown. {error}")
            else:
                self._services.report(error)

        if wanted:
            self._services.runner.submit(Request(self, make, show, failed, priority=URGENT))

    def sync(self) -> None:
        book = self._book()
        self.student = min(self.student, len(book.counted) - 1)
        self._list()
        self.asked.setText(self.step.question.strip())
        self._show_answer()
        verdict = self.entry.verdicts[self.question]
        said = [
            verdict.doubt,
            book.marked.changes_in(self.entry.file, self.step, self.response.answer),
            *self.entry.problems,
            self.step.notes.strip(),
        ]
        if verdict.expected:
            said.insert(0, f"Correct answer for this student: {verdict.expected}")
        self.remark.setText("\n".join(filter(None, said)))
        self._form.sync()
