"""Reads a class's answers to one question, and takes the lecturer's mark for each."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QPlainTextEdit, QVBoxLayout, QWidget

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.widgets.controls import Combo, typed_number
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text import Label, name_control
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.assignments import Grade

if TYPE_CHECKING:
    from cycleswap_gui.content.lessons import Step
    from cycleswap_gui.studies.teaching.gradebook import Gradebook
    from cycleswap_gui.studies.teaching.marking import Response


class Reader(QWidget):
    def __init__(self, document: Document, book: Callable[[], "Gradebook"], show_set_up: Action) -> None:
        super().__init__()
        self._book, self.question, self.student, self._refused = book, 0, 0, False
        self.questions, self.students, self.answer = Combo(), QListWidget(), QPlainTextEdit(readOnly=True)
        name_control(self.questions, "marked_question")
        name_control(self.students, "marked_students")
        name_control(self.answer, "marked_answer")
        self.questions.currentIndexChanged.connect(lambda place: self.go(place))
        self.students.currentRowChanged.connect(lambda row: self.go(self.question, row))
        self.students.setFixedWidth(theme.px(240))
        self.students.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.asked, self.remark = Label(style="title"), Label()
        self._form = form = Form(document, across=True)
        form.text("Mark", "title").setWordWrap(False)
        self.mark = form.line("your_mark", Setting(self._shown, self._with_mark), titled=False, at_end=True)
        self.mark.setFixedWidth(theme.px(70))
        self.mark.returnPressed.connect(lambda: QTimer.singleShot(0, self, self._next))
        form.box.setStretchFactor(form.text(self._hint), 1)
        form.button("show_set_up", show_set_up, "link", when=lambda _: self.response.set_up)
        right, body, layout = QVBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget in (self.answer, self.remark, form):
            right.addWidget(widget, widget is self.answer)
        body.addWidget(self.students)
        body.addLayout(right, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.questions)
        layout.addWidget(self.asked)
        layout.addLayout(body, 1)

    @property
    def step(self) -> "Step":
        return self._book().questions[self.question][1]

    @property
    def response(self) -> "Response":
        return self._book().students[self.student].responses[self.question]

    def _shown(self, _w: Workspace) -> str:
        return "" if (mark := self._book().mark(self.step, self.response)) is None else f"{mark:g}"

    def _hint(self, _w: Workspace) -> str:
        most = f"{self.step.points:g}"
        if self._refused:
            return f"That mark was not taken. Type a number from 0 to {most}."
        return f"of {most}. Enter goes to the next answer that needs a mark."

    def _with_mark(self, w: Workspace, typed: str) -> Workspace:
        """With no mark typed, the key's stands again."""
        points, id = typed_number(typed), self.response.id
        self._refused = bool(typed.strip()) and (points is None or not 0 <= points <= self.step.points)
        if self._refused:
            self._form.sync()
            return w
        others = (each for each in w.grades if each.answer != id)
        return replace_at(w, "grades", (*others, *([] if points is None else [Grade(id, points)])))

    def take_mark(self) -> None:
        """One that is typed, even without Enter."""
        self.mark.editingFinished.emit()

    def _waiting(self) -> list[tuple[int, int]]:
        book = self._book()
        places = range(len(book.questions))
        return [
            (place, row) for place in places for row, mark in enumerate(book.column(place)) if mark is None
        ]

    def _next(self) -> None:
        if not self._refused:
            self.go_to_waiting((self.question, self.student + 1))

    def go_to_waiting(self, start: tuple[int, int] = (0, 0)) -> None:
        waiting = self._waiting()
        self.go(
            *next((each for each in waiting if each >= start), (*waiting, (self.question, self.student))[0])
        )

    def go(self, question: int, student: int | None = None) -> None:
        """With no student: the first whose answer needs a mark."""
        self.take_mark()
        first = next((row for place, row in self._waiting() if place == question), 0)
        self.question, self.student, self._refused = question, first if student is None else student, False
        self.sync()
        if not self.students.hasFocus():
            self.mark.setFocus()
            self.mark.selectAll()

    def sync(self) -> None:
        book, response = self._book(), self.response
        titles = [
            (place, book.title(place) + f"  ({left} to mark)" * bool(left))
            for place in range(len(book.questions))
            for left in [book.column(place).count(None)]
        ]
        rows = [
            f"{'?' if mark is None else f'{mark:g}'}  ·  {each.student.id}  {each.student.name}"
            for each, mark in zip(book.students, book.column(self.question), strict=True)
        ]
        with QSignalBlocker(self.questions), QSignalBlocker(self.students):
            self.questions.offer(titles, self.question)
            if self.students.count() != len(rows):
                self.students.clear()
                self.students.addItems(rows)
            for row, text in enumerate(rows):
                self.students.item(row).setText(text)
            self.students.setCurrentRow(self.student)
        self.asked.setText(self.step.question.strip())
        self.answer.setPlaceholderText("No answer")
        if self.answer.toPlainText() != response.text:
            self.answer.setPlainText(response.text)
        key = f"Correct answer for this student: {response.expected}" * bool(response.expected)
        said = (
            key,
            response.doubt,
            response.changes,
            *book.students[self.student].problems,
            self.step.notes.strip(),
        )
        self.remark.setText("\n".join(filter(None, said)))
        self._form.sync()
