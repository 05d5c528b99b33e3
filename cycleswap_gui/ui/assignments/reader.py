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
    """The gradebook's page "Read and mark". `question` and `student` are the indices of the answer on show."""

    def __init__(self, services: Services, book: Callable[[], "Gradebook"], show_screen: Action) -> None:
        super().__init__()
        self._services = services
        self._book = book
        self.question = 0
        self.student = 0
        self._refused = False
        """The typed mark is not a number from 0 to the question's points."""
        self._report_shown: object = None
        self.questions = Combo()
        self.students = QListWidget()
        self.answer = QPlainTextEdit(readOnly=True)
        self.report = PageView()
        self._shown = QStackedWidget()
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
        self.asked = Label(style="title")
        self.remark = Label()
        self._form = self._fields(show_screen)
        self._lay_out()

    def _lay_out(self) -> None:
        """Put the questions and the students on the left, and the answer with its mark on the right."""
        left = QVBoxLayout()
        left.addWidget(self.questions)
        left.addWidget(self.students, 1)
        right = QVBoxLayout()
        right.addWidget(self.asked)
        right.addWidget(self._shown, 1)
        right.addWidget(self.remark)
        right.addWidget(self._form)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(left)
        layout.addLayout(right, 1)

    def _fields(self, show_screen: Action) -> Form:
        """Return the boxes for the comment and the mark."""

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
        mark = self._book().mark(self.entry, self.question)
        return "" if mark is None else f"{mark:g}"

    def _hint(self, _w: Workspace) -> str:
        """Return the words beside the mark's box."""
        most = f"{self.step.points:g}"
        if self._refused:
            return f"That mark was not taken. Type a number from 0 to {most}."
        return f"of {most}. Enter goes to the next answer that needs a mark."

    def _with_grade(self, w: Workspace, **changed: object) -> Workspace:
        """Change the lecturer's mark or comment for this answer. A grade with neither is not stored."""
        id = self.response.id
        old = next((each for each in w.grades if each.answer == id), Grade(id))
        new = replace(old, **changed)
        others = tuple(each for each in w.grades if each is not old)
        if new == Grade(id):
            return replace_at(w, "grades", others)
        return replace_at(w, "grades", (*others, new))

    def _with_mark(self, w: Workspace, typed: str) -> Workspace:
        """Store a typed mark, or refuse it. With no mark typed, the automatic one counts again."""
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
        """Return the answers that have no mark yet, by question and then by student."""
        book = self._book()
        return [
            (question, student)
            for question in range(len(book.questions))
            for student, mark in enumerate(book.column(question))
            if mark is None
        ]

    def _next(self) -> None:
        """Go on after Enter, unless the mark was refused."""
        if not self._refused:
            self.go_to_waiting((self.question, self.student + 1))

    def go_to_waiting(self, start: Place = (0, 0)) -> None:
        """Show the next answer from `start` that needs a mark. After the last one comes the first."""
        waiting = self._waiting()
        later = [place for place in waiting if place >= start]
        if later:
            self.go(*later[0])
        elif waiting:
            self.go(*waiting[0])
        else:
            self.go(self.question, self.student)

    def go(self, question: int, student: int | None = None) -> None:
        """Show a student's answer to a question. With no student, it is the first whose answer needs a mark."""
        self.finish_typing()
        if student is None:
            student = next((row for place, row in self._waiting() if place == question), 0)
        self.question = question
        self.student = student
        self._refused = False
        self.sync()
        if not self.students.hasFocus():
            self.mark.setFocus()
            self.mark.selectAll()

    def _list(self) -> None:
        """List the questions and the students, each with how far the marking is."""
        book = self._book()
        titles = []
        for question in range(len(book.questions)):
            title = book.title(question)
            if unmarked := book.column(question).count(None):
                title = f"{title} ({unmarked} to mark)"
            titles.append((question, title))
        rows = []
        for (member, _), mark in zip(book.counted, book.column(self.question), strict=True):
            shown = "?" if mark is None else f"{mark:g}"
            rows.append(f"{shown}  ·  {member.id}  {member.name}")
        with QSignalBlocker(self.questions), QSignalBlocker(self.students):
            self.questions.offer(titles, self.question)
            if self.students.count() != len(rows):
                self.students.clear()
                self.students.addItems(rows)
            for row, text in enumerate(rows):
                self.students.item(row).setText(text)
            self.students.setCurrentRow(self.student)

    def _show_answer(self) -> None:
        """Show the answer. A report's words are there at once, and its pages follow."""
        self.answer.setPlaceholderText("No answer")
        if self.answer.toPlainText() != self.response.text:
            self.answer.setPlainText(self.response.text)
        is_a_report = self.step.report and self.response.was_asked
        wanted = (self.entry.id, self.step.id) if is_a_report else None
        if wanted == self._report_shown:
            return
        self._report_shown = wanted
        self._shown.setCurrentWidget(self.answer)
        self._services.runner.drop(self)
        if is_a_report:
            self._ask_for_the_pages()

    def _ask_for_the_pages(self) -> None:
        """Have a worker make the student's report, and show its pages in place of its words."""
        marked = self._book().marked
        file = self.entry.file
        step = self.step
        family = theme.font().family()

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

        self._services.runner.submit(Request(self, make, show, failed, priority=URGENT))

    def sync(self) -> None:
        """Show the answer, with the correct one and all else that helps to mark it."""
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
