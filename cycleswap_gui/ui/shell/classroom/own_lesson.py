"""The lesson in the open document: editing it, trying it, and handing it out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QHBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import authoring, lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.document import OpenFile
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.shell.classroom.assignments import Assignments
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.workspace import Workspace

if TYPE_CHECKING:
    from cycleswap_gui.ui.lessons.editing.editor import Editor

SAME_FOLDER = "Your file with the key is in the same folder, so do not share that folder."


class OwnLesson(QObject):
    """What the Lessons menu can do with the document's own lesson. It owns the editor."""

    def __init__(
        self,
        guide: Guide,
        assignments: Assignments,
        services: Services,
        saver: Saver,
        writer: Writer,
        view: Callable[[], View],
        parent: QWidget,
    ) -> None:
        """Start with no editor. `view` gives the view on screen."""
        super().__init__(parent)
        self._guide = guide
        self._assignments = assignments
        self._services = services
        self._document = services.document
        self._saver = saver
        self._writer = writer
        self._view = view
        self._parent = parent
        self.editor: Editor | None = None
        self.editor_place = QHBoxLayout()
        """For the window to put beside the views."""
        self.previewing = False
        """The lecturer is trying the lesson, and the editor comes back after it."""
        self._document.replaced.connect(self._drop_editor)
        guide.changed.connect(self._follow_preview)

    @property
    def lesson(self) -> Lesson | None:
        """The document's lesson, which may still have mistakes."""
        return lessons.own(self._document.own)

    @property
    def can_be_edited(self) -> bool:
        """Is there a lesson that is not a students' copy, and is no lesson running?"""
        is_students_copy = authoring.is_students_copy(self._document.own)
        return self.lesson is not None and self._guide.session is None and not is_students_copy

    def _checked(self) -> Lesson | None:
        """Return the lesson if it has no mistake. A mistake is shown where the lecturer is looking."""
        lesson = self.lesson
        if lesson is None:
            return None
        try:
            return lessons.check(lesson, lesson.title, self._document.own)
        except UserError as error:
            if self.editor and self.editor.isVisible():
                self.editor.say(error)
            else:
                self._services.report(error)
            return None

    def start(self) -> None:
        """Start the lesson at its first step."""
        lesson = self._checked()
        if lesson and lesson.assignment:
            self._assignments.start(lesson)
        elif lesson:
            self._guide.start(lesson)

    # The editor

    def edit(self) -> None:
        """Open the editor."""
        self._built_editor().present()

    def edit_a_copy(self, lesson: Lesson) -> None:
        """Edit a copy of a lesson in a new document, so that the original's file and marks stay as they are."""

        def open_copy() -> None:
            self._document.open(authoring.copy_of(lesson, self._document.own), OpenFile())
            self.edit()

        self._saver.before_replacing(open_copy)

    def add_screen(self) -> None:
        """Add the screen on show as a step, or say why that cannot be done now."""
        report = self._services.report
        if authoring.is_students_copy(self._document.own):
            report(UserError("This is the students' copy of an assignment, so it cannot be edited."))
        elif self._guide.session:
            report(UserError("A step cannot be added while a lesson is running.", "Leave it first."))
        else:
            self._built_editor().add_screen()

    def _built_editor(self) -> "Editor":
        """Return the editor, which is made on first use."""
        # Imported late: few users need it, and the window shows sooner.
        from cycleswap_gui.ui.lessons.editing.editor import Editor

        if self.editor is None:
            self.editor = Editor(self._services, self._view, self._preview, self.hand_out)
            self.editor_place.addWidget(self.editor)
        return self.editor

    def _drop_editor(self) -> None:
        """Delete the editor, so that nothing of the last document stays in its fields."""
        if self.editor:
            self.editor.offers.stop()
            self.editor.hide()
            self.editor.deleteLater()
            self.editor = None

    def _preview(self, index: int) -> None:
        """Show the lesson from this step as slides, in the window. An assignment is tried as a student gets it."""
        lesson = self._checked()
        if lesson and lesson.assignment:
            self._assignments.start(lesson, index)
        elif lesson:
            self._guide.project(True)
            self._guide.start(lesson, index)
            self.previewing = True

    def _follow_preview(self) -> None:
        """Notice when a lecturer tries their own assignment, and open the editor again when a preview ends."""
        session = self._guide.session
        own = self.lesson
        if (
            session
            and session.lesson.assignment
            and own
            and own.id == session.lesson.id
            and not own.handed_out
        ):
            self.previewing = True
        if self.previewing and not (session or self._guide.away):
            self.previewing = False
            self._guide.project(theme.current().projector)
            if own:
                self.edit()

    # Handing out

    def hand_out(self) -> None:
        """Save a file for students. An assignment's key is saved first, so that it is never only in a recovery copy."""
        lesson = self._checked()
        if lesson is None:
            return
        ask_where = partial(self._ask_where_to_hand_out, lesson)
        if lesson.assignment and (self._document.is_unsaved or not self._document.file.path):
            name = f"{lesson.title} (with the key)"
            self._saver.save(ask_where, name, "First save your own file, which has the key")
        else:
            ask_where()

    def _ask_where_to_hand_out(self, lesson: Lesson) -> None:
        """Ask for the hand-out's name. Neither this dialog nor a later one proposes one folder for it and the key."""
        w = self._document.own
        own_file = self._document.file.path
        key_folder = own_file.parent if own_file and lesson.assignment else None
        other_folders = (folder for folder in dialogs.usual_folders() if folder != key_folder)

        def write(path: Path) -> None:
            self._writer.write(path, partial(_write_hand_out, w, own_file, key_folder, path), lane="fit")

        dialogs.ask_where_to_save(
            self._parent,
            "Hand out my lesson",
            dialogs.as_file_name(f"{lesson.title} (for students)"),
            {workspace_file.SUFFIX: "CycleSwap workspace"},
            write,
            folder=next(other_folders, Path.home().parent),
            remember=False,
        )


def _write_hand_out(
    w: Workspace, own_file: Path | None, key_folder: Path | None, path: Path, progress: Progress
) -> str:
    """Test the students' copy of `w`, save it as `path`, and return what the lecturer should know about it."""
    if own_file and path.exists() and own_file.exists() and path.samefile(own_file):
        raise UserError("That is your own file, with your notes.", "Give the hand-out another name.")
    copy = studies.teaching.students_copy.tested(w, progress)
    workspace_file.save(copy, path, progress)
    contents = studies.teaching.students_copy.contents(copy)
    if key_folder == path.absolute().parent:
        return f"{contents} {SAME_FOLDER}".strip()
    return contents
