"""The gradebook's window. The lecturer's marks are in the workspace, so Undo, saving and recovery cover them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtWidgets import QDialog, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import assignments, lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Grid, wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.assignments.reader import Reader
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.card import Card
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.text import Label, Notice, button
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.game import GameSelection

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.marking import Marked

STUDENTS, QUESTIONS, ANSWERS, PROBLEMS = range(4)
FIRST_QUESTION = 4
"""Its column in the table of students."""


class GradebookWindow(QDialog):
    def __init__(
        self,
        marked: "Marked",
        services: Services,
        visit: Callable[[Lesson, Workspace], object],
        again: Action,
        save: Action,
        parent: QWidget,
    ) -> None:
        """`visit` shows a lesson on some work in the main window."""
        super().__init__(parent)
        self.setWindowTitle(f"Gradebook: {marked.lesson.title}")
        self._marked, self._services, self._document, self._visit = marked, services, services.document, visit
        self._grades = self._document.workspace.grades
        self.book = studies.teaching.gradebook.Gradebook(marked, self._grades)
        self.headline, self.notice, self.pages = Label(style="headline"), Notice(), QStackedWidget()
        self.students, self.problems = Card(Grid("", (), ()), self), Card(Grid("", (), ()), self)
        self.success = Card(Bars("", "", ()), self)
        self.reader = Reader(self._document, lambda: self.book, self._show_set_up)
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName("Pages of the gradebook")
        titles = ("Students", "Questions", "Read and mark", "Problems")
        for title, page in zip(
            titles, (self.students, self.success, self.reader, self.problems), strict=True
        ):
            self.bar.setTabVisible(self.bar.addTab(title), bool(marked.students) or page is self.problems)
            self.pages.addWidget(page)
        self.bar.setCurrentIndex(STUDENTS if marked.students else PROBLEMS)
        self.bar.currentChanged.connect(self._turn)
        self.students.drawer.activated.connect(lambda at: self._read(at.column() - FIRST_QUESTION, at.row()))
        self.success.chosen.connect(self._read)
        self._buttons = form = Form(self._document, across=True)
        form.button("save_gradebook", self._export, "primary")
        form.button("save_marks", save, enabled=lambda _: self._document.is_unsaved)
        form.button("mark_again", again)
        form.button("class_listings", self._show_listings, when=lambda _: marked.pool.students)
        form.box.addStretch(1)
        form.add(button("Close", self.close))
        layout = QVBoxLayout(self)
        for widget in (self.headline, self.notice, self.bar, self.pages, form):
            layout.addWidget(widget, widget is self.pages)
        self.resize(min(theme.px(1100), parent.width()), min(theme.px(700), parent.height() - 40))
        self._document.changed.connect(self.sync)
        self.finished.connect(self.reader.take_mark)

    @property
    def applies(self) -> bool:
        """Is its assignment still the open work? Marks must never go into other work."""
        return assignments.in_work(self._document.own) == self._marked.lesson

    def present(self) -> None:
        self.show()
        self.sync()
        self.raise_()
        self.activateWindow()

    def sync(self) -> None:
        if not (self.isVisible() and self.applies):
            self.hide()
            return
        if self._grades != (grades := self._document.workspace.grades):
            self._grades, self.book = grades, studies.teaching.gradebook.Gradebook(self._marked, grades)
        self.headline.setText(self.book.headline)
        self.bar.setTabText(PROBLEMS, f"Problems ({len(self.book.problems().rows)})")
        self.pages.setCurrentIndex(page := self.bar.currentIndex())
        if page == ANSWERS:
            self.reader.sync()
        elif page == QUESTIONS:
            self.success.draw(self.book.success())
        elif page == STUDENTS:
            self.students.draw(self.book.by_student())
        else:
            self.problems.draw(self.book.problems())
        self._buttons.sync()

    def _turn(self, page: int) -> None:
        self.notice.say()
        self.sync()
        if page == ANSWERS:
            self.reader.go_to_waiting()

    def _read(self, question: int, student: int | None = None) -> None:
        self.bar.setCurrentIndex(ANSWERS)
        self.reader.go(question if 0 <= question < len(self.book.questions) else 0, student)

    def _export(self) -> None:
        self.reader.take_mark()
        table = self.book.table()
        self._services.save_table("Save the gradebook", "Gradebook", lambda _: table)

    def _show_set_up(self) -> None:
        """As a lesson of one step, so that it works on a copy."""
        asked, response = self.reader.step, self.reader.response
        assert response.set_up
        name = self.book.students[self.reader.student].student.name or "a student"
        said = f"{asked.question.strip()}\n\nThe answer: {wording.clipped(response.text, 300)}\n\n{response.changes}"
        step = Step("The student's screen", "", response.set_up.view, asked.dataset, response.set_up.set)
        lesson = Lesson(f"Hand-in of {name}", (step,), dataset=self._marked.lesson.dataset)
        work = self.book.students[self.reader.student].work or self._document.own
        try:
            lessons.check(lesson, lesson.title, work)
        except UserError as error:
            self.notice.say(str(error), ("OK", self.notice.say))
        else:
            self._visit(replace(lesson, steps=(replace(step, text=said),)), work)

    def _show_listings(self) -> None:
        w = replace_at(
            self._document.workspace, "game", self._document.workspace.game.pooled(self._marked.pool)
        )
        self._document.edit(
            "collecting the class's listings", replace_at(w, "looking.game", GameSelection("class"))
        )
        self._services.go("lexicon/describe_this_bike")
        self.close()
