"""The gradebook's window. All that it shows is in the workspace, so Undo, saving and recovery cover it."""

import dataclasses
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QDialog, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import assignments, lessons
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Bars, Grid, spreadsheet, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files
from cycleswap_gui.storage.suffixes import SUFFIXES
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.assignments.file_actions import FileActions
from cycleswap_gui.ui.assignments.reader import Reader
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.text import Label, Notice, button
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.game import GameSelection
from cycleswap_gui.workspace.marking import ClassList

if TYPE_CHECKING:
    from cycleswap_gui.studies.marking.gradebook import Gradebook
    from cycleswap_gui.studies.marking.marked_class import MarkedClass
    from cycleswap_gui.studies.marking.roster import Entry

STUDENTS, QUESTIONS, ANSWERS, PROBLEMS = range(4)
TITLES = ("Students", "Questions", "Read and mark", "Problems")
NONE_SELECTED = -1


class Commands(NamedTuple):
    """What the gradebook asks of the main window."""

    add_folder: Action
    add_zip: Action
    save: Action
    write: Callable[[Path, Callable[[Progress], None], Action], object]
    """Writes to this path on a worker, and then does the action."""
    visit: Callable[[Lesson, Workspace], object]
    """Shows a lesson on a student's work."""


class GradebookWindow(QDialog):
    """Shows a marked class by student, by question, by answer and by problem, and writes the results."""

    def __init__(
        self, marked: "MarkedClass", services: Services, commands: Commands, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Gradebook: {marked.lesson.title}")
        self._services = services
        self._document = services.document
        self._commands = commands
        self._take(marked)
        self.headline = Label(style="headline")
        self.notice = Notice()
        self._make_pages()

        above = self._above()
        self._file_actions = FileActions(self._document, self._selected_file)
        below = self._below()
        self._forms = (above, self._file_actions, below)
        layout = QVBoxLayout(self)
        layout.addWidget(self.headline)
        layout.addWidget(self.notice)
        layout.addWidget(above)
        layout.addWidget(self.pages, 1)
        layout.addWidget(self._file_actions)
        layout.addWidget(below)
        self.resize(min(theme.px(1150), parent.width()), min(theme.px(720), parent.height() - 40))
        self._document.changed.connect(self.sync)
        self.finished.connect(self.reader.finish_typing)

    def _make_pages(self) -> None:
        """Make the four pages, and the bar that chooses among them."""
        self.students = Card(Grid("", (), ()), self)
        self.success = Card(Bars("", "", ()), self)
        self.reader = Reader(self._services, lambda: self.book, self._show_screen)
        self.problems = Card(Grid("", (), ()), self)

        self.pages = QStackedWidget()
        self.bar = QTabBar(drawBase=False, expanding=False)
        self.bar.setAccessibleName("Pages of the gradebook")
        pages = (self.students, self.success, self.reader, self.problems)
        for title, page in zip(TITLES, pages, strict=True):
            self.bar.addTab(title)
            self.pages.addWidget(page)

        self.bar.currentChanged.connect(self._turn)
        self.students.drawer.activated.connect(self._read_cell)
        self.students.chosen.connect(self._select_student)
        self.problems.chosen.connect(self._select_problem)
        self.success.chosen.connect(self._read)

    def _above(self) -> Form:
        """Return the row with the pages' tabs, and the buttons that read files."""
        form = Form(self._document, across=True)
        form.add(self.bar)
        form.box.addStretch(1)
        form.button("choose_class_list", self._choose_class_list, "link")
        form.button("add_a_folder", self._commands.add_folder, "link")
        form.button("add_a_zip", self._commands.add_zip, "link")
        form.button("class_listings", self._show_listings, "link", when=lambda _: self.marked.pool.students)
        return form

    def _below(self) -> Form:
        """Return the row with the buttons that write files."""

        def has_list(_w: Workspace) -> object:
            return self.marked.roll

        def columns(_w: Workspace, _outline: object) -> Options:
            found = studies.marking.upload.columns_for_totals(self.marked)
            return [("", "Totals in a new column"), *((name, f"Totals in “{name}”") for name in found)]

        form = Form(self._document, across=True)
        form.choice(
            "column_for_totals", "marking.column", columns, has_list, titled=False
        ).setMinimumContentsLength(28)
        form.button("save_upload", self._save_upload, "primary", when=has_list)
        form.button("write_feedback", self._write_feedback)
        form.button("save_gradebook", self._save_table)
        form.button("save_marks", self._commands.save, enabled=lambda _: self._document.is_unsaved)
        form.box.addStretch(1)
        form.add(button("Close", self.close))
        return form

    def _take(self, marked: "MarkedClass") -> None:
        """Make this the class on show, with the lecturer's marks from the document."""
        self.marked = marked
        self._asked = marked.marking
        """The hand-ins and decisions whose marking was last asked for."""
        self._selected_student = NONE_SELECTED
        self._selected_problem = NONE_SELECTED
        self._grades = self._document.workspace.grades
        self.book = studies.marking.gradebook.Gradebook(marked, self._grades)

    @property
    def applies(self) -> bool:
        """Is its assignment still the open work? Marks must never go into other work."""
        own = self._document.own
        return assignments.in_work(own) == self.marked.lesson and own.marking.hand_ins is not None

    def present(self, marked: "MarkedClass") -> None:
        """Open the window on this class, in front of the others."""
        self.show()
        self._show(marked)
        self.raise_()
        self.activateWindow()

    def _show(self, marked: "MarkedClass") -> None:
        """Show this class. If no file counts, only the problems can be seen."""
        if marked is not self.marked:
            self.reader.finish_typing()
            self._take(marked)
        for page in (QUESTIONS, ANSWERS):
            self.bar.setTabVisible(page, bool(self.book.counted))
        if not self.book.counted:
            self.bar.setCurrentIndex(PROBLEMS)
        self.sync()

    def report(self, error: Exception) -> None:
        """Show a user's error here, and leave any other to the main window."""
        if isinstance(error, UserError):
            self._say(str(error), "notice")
        else:
            self._services.report(error)

    def _say(self, text: str, style: str) -> None:
        """Show a message in the colour of a warning ("notice") or of plain news ("banner")."""
        self.notice.restyle(style)
        self.notice.say(text, ("OK", self.notice.say))

    def sync(self) -> None:
        """Follow the document. Changed hand-ins are marked again on a worker; a changed mark shows at once."""
        if not (self.isVisible() and self.applies):
            self.hide()
            return
        own = self._document.own
        if self._asked != own.marking:
            self._asked = own.marking
            mark = partial(studies.marking.marked_class.marked, own)
            self._services.runner.submit(Request(self, mark, self._show, self.report, priority=URGENT))
        if self._grades != own.grades:
            self._grades = own.grades
            self.notice.say()  # what it says of a saved file is no longer true of the marks
            self.book = studies.marking.gradebook.Gradebook(self.marked, own.grades)
        self._draw()

    def _draw(self) -> None:
        """Draw the headline and the open page."""
        problems = self.book.problems()
        self.headline.setText(self.book.headline)
        self.bar.setTabText(PROBLEMS, f"Problems ({len(problems.rows)})")
        page = self.bar.currentIndex()
        self.pages.setCurrentIndex(page)
        if page == ANSWERS and self.book.counted:
            self.reader.sync()
        elif page == QUESTIONS:
            self.success.draw(self.book.success())
        elif page == STUDENTS:
            self.students.draw(dataclasses.replace(self.book.by_student(), selected=self._selected_student))
        else:
            self.problems.draw(dataclasses.replace(problems, selected=self._selected_problem))
        self._file_actions.setVisible(page in (STUDENTS, PROBLEMS))
        for form in self._forms:
            form.sync()

    def _turn(self, page: int) -> None:
        """Show the page that the user chose."""
        self.notice.say()
        self.sync()
        if page == ANSWERS and self.book.counted:
            self.reader.go_to_waiting()

    def _select_student(self, place: int) -> None:
        self._selected_student = place
        self._file_actions.sync()

    def _select_problem(self, place: int) -> None:
        self._selected_problem = place
        self._file_actions.sync()

    def _selected_file(self) -> "Entry | None":
        """Return the file of the selected student or problem, if there is one."""
        if self.bar.currentIndex() == STUDENTS and self._selected_student >= 0:
            return self.marked.members[self._selected_student].counted
        if self.bar.currentIndex() == PROBLEMS and self._selected_problem >= 0:
            return self.marked.entries[self._selected_problem]
        return None

    def _read_cell(self, cell: QModelIndex) -> None:
        """Show the answer behind a cell of the students' table."""
        member = self.marked.members[cell.row()]
        handed_in = [member for member, _ in self.book.counted]
        if member in handed_in:
            question = cell.column() - len(studies.marking.gradebook.ABOUT_A_STUDENT)
            self._read(max(question, 0), handed_in.index(member))

    def _read(self, question: int, student: int | None = None) -> None:
        """Show a student's answer to a question. With no student, it is the first that needs a mark."""
        self.bar.setCurrentIndex(ANSWERS)
        self.reader.go(question, student)

    def _choose_class_list(self) -> None:
        """Ask for the class list, read it on a worker, and store it in the document."""

        def use(listed: ClassList) -> None:
            w = self._document.workspace
            if self.applies:
                column = w.marking.column
                if not column or column not in listed.headers:
                    column = studies.marking.upload.column_for(listed, self.marked.lesson.title)
                marking = replace(w.marking, class_list=listed, column=column)
                self.notice.say()
                self._document.edit("choosing the class list", replace(w, marking=marking))

        def read(path: Path) -> None:
            def work(progress: Progress) -> ClassList:
                return studies.marking.class_list.read(path, progress)

            self._services.runner.submit(Request((self, "list"), work, use, self.report, priority=URGENT))

        dialogs.ask_to_open(self, "Choose the class list", "Tables", SUFFIXES, read)

    def _write(self, write: Callable[[Path, "Gradebook", Progress], str], path: Path) -> None:
        """Write a file from the document as it is now, which the screen may not show yet.

        `write` runs on a worker, and returns a sentence to show here.
        """
        self.reader.finish_typing()
        own = self._document.own
        notes: list[str] = []

        def work(progress: Progress) -> None:
            marked = studies.marking.marked_class.marked(own, progress)
            notes.append(write(path, studies.marking.gradebook.Gradebook(marked, own.grades), progress))

        if self.applies:
            self._commands.write(path, work, lambda: self._say(notes[0], "banner"))

    def _save_upload(self) -> None:
        """Save the class list with the totals filled in, for the learning platform."""

        def write(path: Path, book: "Gradebook", _progress: Progress) -> str:
            content, note = studies.marking.upload.filled(book)
            files.write(path, content)
            return note

        if listed := self._document.own.marking.class_list:
            name = f"{Path(listed.name).stem} with marks"
            kinds = {studies.marking.upload.ending_of(listed): "Table"}
            dialogs.ask_where_to_save(
                self, "Save the class list for upload", name, kinds, partial(self._write, write)
            )

    def _write_feedback(self) -> None:
        """Write a page of feedback for each student into a folder."""

        def write(folder: Path, book: "Gradebook", progress: Progress) -> str:
            from cycleswap_gui.export import feedback  # late, as it loads the templates' library

            return feedback.write(book, folder, progress)

        dialogs.ask_for_folder(self, "Choose a folder for the feedback", partial(self._write, write))

    def _save_table(self) -> None:
        """Save every file's marks as a CSV file."""

        def write(path: Path, book: "Gradebook", progress: Progress) -> str:
            files.write(path, spreadsheet.as_csv(book.table(), progress))
            return f"“{path.name}” has a row for each file."

        dialogs.ask_where_to_save(
            self, "Save the gradebook", "Gradebook", {".csv": "CSV"}, partial(self._write, write)
        )

    def _show_screen(self) -> None:
        """Show what the student saw at this answer. It opens as a lesson of one step, which works on a copy."""
        asked = self.reader.step
        file = self.reader.entry.file
        response = self.reader.response
        screen = studies.marking.marked_class.screen_at(response.answer)
        assert screen
        step = Step("The student's screen", "", screen.view, asked.dataset, screen.set)
        title = f"Hand-in of {file.student.name or 'a student'}"
        of_class = self.marked.lesson
        lesson = Lesson(title, (step,), dataset=of_class.dataset, sentences=of_class.sentences)
        work = self.marked.with_work_of(file, self.marked.checker.work_of(file))
        try:
            lessons.check(lesson, lesson.title, work)
        except UserError as error:
            self.report(error)
            return
        answer = f"The answer: {wording.clipped(response.text, 300)}"
        said = "\n\n".join(
            [asked.question.strip(), answer, self.marked.changes_in(file, asked, response.answer)]
        )
        self._commands.visit(replace(lesson, steps=(replace(step, text=said),)), work)

    def _show_listings(self) -> None:
        """Show the bike listings of the hand-ins in the game's view."""
        w = self._document.workspace
        w = replace_at(w, "game", w.game.pooled(self.marked.pool))
        self._document.edit(
            "collecting the class's listings", replace_at(w, "looking.game", GameSelection("class"))
        )
        self._services.go("lexicon/describe_this_bike")
        self.close()
