"""The menu's way into the gradebook: choosing the lecturer's file, and adding the class's files to it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget
from shiboken6 import isValid

from cycleswap_gui import studies
from cycleswap_gui.content import assignments
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.document import OpenFile
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.shell.documents.files import Files
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.menus import add
from cycleswap_gui.ui.view import Services
from cycleswap_gui.workspace import Workspace, replace_at
from cycleswap_gui.workspace.marking import HandIns

if TYPE_CHECKING:
    from cycleswap_gui.studies.marking.marked_class import MarkedClass
    from cycleswap_gui.ui.assignments.gradebook import GradebookWindow

T = TypeVar("T")


class Marking(QObject):
    """Marks the class's files on a worker, and owns the gradebook's window."""

    def __init__(
        self, guide: Guide, services: Services, files: Files, saver: Saver, writer: Writer, parent: QWidget
    ) -> None:
        """Start with no gradebook. One opens with each file that has hand-ins."""
        super().__init__(parent)
        self._guide = guide
        self._services = services
        self._document = services.document
        self._files = files
        self._saver = saver
        self._writer = writer
        self._parent = parent
        self.gradebook: GradebookWindow | None = None
        self._visiting = False
        """The main window shows a student's screen, and the gradebook comes back after it."""
        self._document.replaced.connect(self._forget)
        self._document.changed.connect(self._follow)
        files.workspace_opened.connect(self.show_gradebook)

    def fill(self, menu: QMenu) -> None:
        """Add the entries for marking."""
        add(menu, "&Mark a folder of hand-ins…", partial(self._with_the_key, self._choose_folder))
        add(menu, "Mark a &zip file of hand-ins…", partial(self._with_the_key, self._choose_zip))
        book = add(menu, "Show the &gradebook", self.show_gradebook)
        menu.aboutToShow.connect(lambda: book.setEnabled(self._has_hand_ins))

    @property
    def _has_hand_ins(self) -> bool:
        return assignments.is_lecturers(self._document.own) and bool(self._document.own.marking.hand_ins)

    @property
    def _living_gradebook(self) -> "GradebookWindow | None":
        """The gradebook's window, unless Qt has deleted it. File > New deletes every dialog."""
        return self.gradebook if self.gradebook and isValid(self.gradebook) else None

    @property
    def _shown_gradebook(self) -> "GradebookWindow | None":
        """The gradebook's window, if it is on screen."""
        book = self._living_gradebook
        return book if book and book.isVisible() else None

    def _report(self, error: Exception) -> None:
        """Show an error where the lecturer is looking: in the gradebook, or else in the main window."""
        if book := self._shown_gradebook:
            book.report(error)
        else:
            self._services.report(error)

    def _run(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        """Do work on a worker before any other, and give its result to `done`."""
        self._services.runner.submit(Request(self, work, done, self._report, priority=URGENT))

    def _with_the_key(self, then: Action) -> None:
        """Do `then` once the open document is the lecturer's file of an assignment."""

        def ask_and_load(path: Path) -> None:
            self._saver.before_replacing(partial(self._open_lecturers_file, path, then))

        def choose() -> None:
            endings = (workspace_file.SUFFIX, ".toml")
            dialogs.ask_to_open(
                self._parent, "Open the lecturer's file", "Assignments", endings, ask_and_load
            )

        if assignments.is_lecturers(self._document.own):
            then()
            return
        dialogs.ask(
            self._parent,
            "Marking needs the lecturer's file of the assignment, which has the key and your earlier marks.",
            ("Use the example", partial(ask_and_load, Path(assignments.EXAMPLE))),
            safe=("Open my file…", choose),
        )

    def _open_lecturers_file(self, path: Path, then: Action) -> None:
        """Replace the document with a workspace or a lesson file that has the key, and then do `then`."""
        declined = self._document.own  # the user has just been asked about saving this

        def read(progress: Progress) -> OpenFile:
            digest = files.digest(path)
            w = studies.marking.marked_class.lecturers_file(path, progress)
            if workspace_file.is_workspace(path):
                return OpenFile(path, w, digest, workspace_file.identity(path))
            return OpenFile(saved=w)

        def opened(file: OpenFile) -> None:
            assert file.saved
            self._files.start(file.saved, file, then, declined)

        self._run(read, opened)

    def _choose_folder(self) -> None:
        """Ask for a folder of hand-ins, and mark them."""
        parent = self._shown_gradebook or self._parent
        dialogs.ask_for_folder(parent, "Choose the folder with the hand-ins", self._collect)

    def _choose_zip(self) -> None:
        """Ask for a zip file of hand-ins, and mark them."""
        parent = self._shown_gradebook or self._parent
        dialogs.ask_to_open(
            parent, "Choose the zip file with the hand-ins", "Zip files", [".zip"], self._collect
        )

    def _collect(self, chosen: Path) -> None:
        """Add the hand-ins in a folder or a zip file to the earlier ones, and mark them."""
        self._mark(lambda work, progress: studies.marking.marked_class.collect(work, chosen, progress))

    def show_gradebook(self) -> None:
        """Show the gradebook with up-to-date marks, if the document has hand-ins."""
        if self._has_hand_ins:
            self._mark(lambda work, progress: studies.marking.marked_class.up_to_date(work, progress))

    def _mark(self, hand_ins_of: Callable[[Workspace, Progress], HandIns]) -> None:
        """Mark the hand-ins that `hand_ins_of` gives on a worker, put them into the document, and show them."""
        self._visiting = False
        self._guide.leave()
        work = self._document.own
        file = self._document.file

        def mark(progress: Progress) -> "MarkedClass":
            with_files = replace_at(work, "marking.hand_ins", hand_ins_of(work, progress))
            return studies.marking.marked_class.marked(with_files, progress)

        def done(marked: "MarkedClass") -> None:
            if self._document.file is not file:  # another document was opened meanwhile
                return
            if self._document.own.lesson != work.lesson:
                self._services.report(
                    UserError("The assignment changed while it was marked.", "Mark it again.")
                )
                return
            w = replace_at(self._document.workspace, "marking.hand_ins", marked.marking.hand_ins)
            self._document.edit("marking the hand-ins", w)
            self._present(marked)

        self._run(mark, done)

    def _present(self, marked: "MarkedClass") -> None:
        """Show the marks. The gradebook's window is made again only if the assignment is another one."""
        # Imported late, because only a lecturer needs it.
        from cycleswap_gui.ui.assignments.gradebook import Commands, GradebookWindow

        old = self._living_gradebook
        if old and old.marked.lesson == marked.lesson:
            old.present(marked)
            return
        if old:
            old.hide()
            old.deleteLater()
        commands = Commands(
            self._choose_folder, self._choose_zip, lambda: self._saver.save(), self._writer.write, self._visit
        )
        self.gradebook = GradebookWindow(marked, self._services, commands, self._parent)
        self._saver.saved.connect(self.gradebook.sync)
        self.gradebook.present(marked)

    def _visit(self, lesson: Lesson, work: Workspace) -> None:
        """Hide the gradebook, and show a student's screen in the main window."""
        if book := self._shown_gradebook:
            book.hide()
        self._guide.try_out(lesson, 0, work)
        self._visiting = True

    def _forget(self) -> None:
        """End a visit without showing the gradebook, since its document is gone."""
        self._visiting = False

    def _follow(self) -> None:
        """Show the gradebook again when the lecturer leaves a student's screen."""
        if self._visiting and not self._document.state.session:
            self._visiting = False
            if book := self._living_gradebook:
                book.present(book.marked)
