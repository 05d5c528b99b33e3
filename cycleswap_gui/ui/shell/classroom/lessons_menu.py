"""The Lessons menu, and how lessons meet the rest of the window: slides, handouts and the editor."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QPushButton, QVBoxLayout, QWidget
from shiboken6 import isValid

from cycleswap_gui import studies
from cycleswap_gui.content import authoring, lessons
from cycleswap_gui.content.assignments import EXAMPLE
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.document import OpenFile
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.lessons.slide import Slide
from cycleswap_gui.ui.lessons.stage import Stage
from cycleswap_gui.ui.shell.classroom.assignments import Assignments
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.look import Look
from cycleswap_gui.ui.shell.menus import add
from cycleswap_gui.ui.shell.tab import Tabs
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.owner import add_name_and_id
from cycleswap_gui.ui.widgets.text import button, caption

if TYPE_CHECKING:
    from cycleswap_gui.ui.lessons.editor import Editor


class Teaching(QObject):
    def __init__(
        self,
        guide: Guide,
        assignments: Assignments,
        services: Services,
        look: Look,
        saver: Saver,
        writer: Writer,
        parent: QMainWindow,
    ) -> None:
        super().__init__(parent)
        self._guide, self._services, self._document = guide, services, services.document
        self._look, self._writer, self._parent = look, writer, parent
        self._assignments, self._saver = assignments, saver
        self.editor: Editor | None = None
        self._previewing = False
        self._menu_button = QPushButton("&Lessons")
        self._menu_button.setObjectName("nav")
        self.header_button = QPushButton("&Lessons")
        self.header_button.setObjectName("nav")
        self.slide = Slide(guide, services, self._menu_button, button("End (Esc)", self.end_show, "nav"))

    def set_stage(self, tabs: Tabs, *around: QWidget) -> None:
        self._tabs = tabs
        self.stage = Stage(self._guide, self.slide, tabs, tabs.bar, around, self._parent)
        self._guide.changed.connect(self._follow_preview)
        self._guide.changed.connect(self._show_menu_buttons)
        self._look.changed.connect(self._show_menu_buttons)
        self._show_menu_buttons()
        self._guide.left_slide.connect(self._look.unfold)

    def _show_menu_buttons(self) -> None:
        """Offer the menu on a button only in projector mode, which hides the menu bar."""
        projector = theme.current().projector
        self._menu_button.setVisible(projector)
        self.header_button.setVisible(projector and not self._guide.on_slide)

    def fill(self, menu: QMenu) -> None:
        guide = self._guide

        def prepare() -> None:
            """The lessons are listed on first use, since reading them all would delay the window."""
            if menu.actions()[0] is line:
                for lesson in map(lessons.shipped, lessons.SHIPPED):
                    title = f"{caption(lesson.title)} ({lesson.minutes} min)"
                    menu.insertAction(line, add(menu, title, partial(guide.start, lesson)))
            own = self._own()
            mine.setVisible(own is not None)
            mine.setText(f"Start “{caption(own.title)}”" if own else "")
            for action in writing:
                action.setEnabled(
                    bool(own) and not guide.session and not authoring.is_students_copy(self._document.own)
                )
            handouts.setEnabled(bool(guide.session or own))
            notes.setEnabled(guide.on_slide)

        def follow() -> None:
            for action in clicker:
                action.setEnabled(guide.session is not None or guide.projected)

        self._menu_button.setMenu(menu)
        self.header_button.setMenu(menu)
        line = menu.addSeparator()
        menu.aboutToShow.connect(prepare)
        mine = add(menu, "", self.start_own)
        add(menu, "&Open a lesson file…", partial(guide.choose_file, self._open))
        add(menu, "My name, ID and &notes…", self._show_notes)
        menu.addSeparator()
        add(menu, "&Add this screen as a step", self._add_screen, "Ctrl+L")
        writing = [
            add(menu, "&Edit my lesson…", lambda: self._editor().present()),
            add(menu, "&Hand out my lesson…", self._hand_out),
        ]
        copies = menu.addMenu("Edit a &copy of")
        copies.aboutToShow.connect(partial(self._list_originals, copies))
        self._assignments.fill(menu.addMenu("A&ssignments"))
        handouts = menu.addMenu("&Print this lesson")
        add(handouts, "With&out answers…", partial(self._print, False))
        add(handouts, "&With answers…", partial(self._print, True))
        menu.addSeparator()
        notes = add(menu, "Show the &lecturer's notes", self.stage.show_notes)
        clicker = [
            add(menu, "Reveal, or step &forward", guide.forward, "PgDown"),
            add(menu, "Step &back", guide.back, "PgUp"),
        ]
        guide.changed.connect(follow)
        follow()

    def _list_originals(self, menu: QMenu) -> None:
        """The lesson that is running, the document's own, and the built-in ones. A students' copy has no key to copy."""
        session = self._guide.session
        open_now = [self._own(), session.lesson if session and session.mode != "trial" else None]
        built_in = map(lessons.shipped, (*lessons.SHIPPED, EXAMPLE))
        originals = {
            lesson.id: lesson
            for lesson in (*open_now, *built_in)
            if lesson and not (lesson.assignment and lesson.handed_out)
        }
        menu.clear()
        for lesson in originals.values():
            add(menu, caption(lesson.title), partial(self._edit_a_copy, lesson))

    def _edit_a_copy(self, lesson: Lesson) -> None:
        """In a new document, so that the original's file and marks stay as they are."""

        def start() -> None:
            self._document.open(authoring.copy_of(lesson, self._document.own), OpenFile())
            self._editor().present()

        self._saver.before_replacing(start)

    def toggle_controls(self) -> None:
        if not self._guide.flip():
            self._look.toggle_controls()

    def end_show(self) -> None:
        if theme.current().projector:
            self._look.toggle_projector()
        if self._previewing:
            self._guide.leave()

    def rehearse(self, width: int, height: int) -> None:
        """Slides as a projector of this size shows them, in a window."""
        self._look.set_projector(True)
        self._parent.menuBar().hide()
        self._parent.setFixedSize(width, height)
        self.stage.one_screen = True
        self._guide.project(True)

    def _own(self) -> Lesson | None:
        return lessons.own(self._document.own)

    def _checked_own(self) -> Lesson | None:
        """A mistake is shown where the lecturer is looking."""
        try:
            return (own := self._own()) and lessons.check(own, own.title, self._document.own)
        except UserError as error:
            editing = self.editor and isValid(self.editor) and self.editor.isVisible()
            (self._editor().say if editing else self._services.report)(error)
            return None

    def start_own(self) -> None:
        if lesson := self._checked_own():
            (self._assignments.start if lesson.assignment else self._guide.start)(lesson)

    def _open(self, lesson: Lesson) -> None:
        """An assignment's file has the key, so it is the lecturer who opens it."""
        if lesson.assignment:
            self._assignments.adopt(lesson, lambda: self._editor().present())
        else:
            self._guide.start(lesson)

    def _editor(self) -> "Editor":
        from cycleswap_gui.ui.lessons.editor import (
            Editor,
        )  # late: few users need it, and the window shows sooner

        if not (self.editor and isValid(self.editor)):  # File > New deletes every dialog
            self.editor = Editor(
                self._services, lambda: self._tabs.view, self._preview, self._hand_out, self._parent
            )
        return self.editor

    def _add_screen(self) -> None:
        if authoring.is_students_copy(self._document.own):
            self._services.report(
                UserError("This is the students' copy of an assignment, so it cannot be edited.")
            )
        elif self._guide.session:
            self._services.report(
                UserError("A step cannot be added while a lesson is running.", "Leave it first.")
            )
        else:
            self._editor().add_screen()

    def _preview(self, index: int) -> None:
        """As slides, in the window. Nothing is recorded. An assignment is tried as a student gets it."""
        if (lesson := self._checked_own()) and lesson.assignment:
            self._assignments.start(lesson, index)
        elif lesson:
            self._guide.project(True)
            self._guide.start(lesson, index)
            self._previewing = True

    def _follow_preview(self) -> None:
        if (session := self._guide.session) and session.lesson.assignment and not self._previewing:
            self._previewing = bool(
                (own := self._own()) and own.id == session.lesson.id and not own.handed_out
            )
        if self._previewing and not (self._guide.session or self._guide.away):
            self._previewing = False
            self._guide.project(theme.current().projector)
            if self._own():
                self._editor().present()

    def _hand_out(self) -> None:
        """An assignment's key is saved first, so that it is never only in a recovery copy."""
        if not (lesson := self._checked_own()):
            return
        ask_where = partial(self._ask_where_to_hand_out, lesson)
        if lesson.assignment and (self._document.is_unsaved or not self._document.file.path):
            self._saver.save(
                ask_where, f"{lesson.title} (with the key)", "First save your own file, which has the key"
            )
        else:
            ask_where()

    def _ask_where_to_hand_out(self, lesson: Lesson) -> None:
        """Neither this dialog nor a later one proposes one folder for both the key and the hand-out."""
        w, own_file = self._document.own, self._document.file.path

        def write(path: Path, progress: Progress) -> str:
            if own_file and path.exists() and own_file.exists() and path.samefile(own_file):
                raise UserError("That is your own file, with your notes.", "Give the hand-out another name.")
            copy = studies.teaching.students_copy.tested(w, progress)
            workspace_file.save(copy, path, progress)
            said = [studies.teaching.students_copy.contents(copy)]
            if lesson.assignment and own_file and own_file.parent == path.absolute().parent:
                said.append("Your file with the key is in the same folder, so do not share that folder.")
            return " ".join(filter(None, said))

        key_folder = own_file.parent if own_file and lesson.assignment else None
        dialogs.ask_where_to_save(
            self._parent,
            "Hand out my lesson",
            "Assignment for students" if lesson.assignment else "Lesson for students",
            {workspace_file.SUFFIX: "CycleSwap workspace"},
            lambda path: self._writer.write(path, partial(write, path), lane="fit"),
            folder=next((each for each in dialogs.usual_folders() if each != key_folder), Path.home().parent),
            remember=False,
        )

    def start_handed_out(self) -> None:
        if (lesson := self._own()) and lesson.handed_out:
            self.start_own()

    def _print(self, answers: bool) -> None:
        from cycleswap_gui.ui.widgets.pages import as_pdf  # late, since the start does not need it

        session, now, family = self._guide.session, self._document.workspace, theme.font().family()
        lesson, work = (session.lesson, session.work) if session else (self._own(), now)

        def write(path: Path, progress: Progress) -> None:
            assert lesson
            handout = studies.teaching.handout.paper(lesson, now, work, answers, progress)
            from cycleswap_gui.export.report import html  # late, as it loads the templates' library

            paged = path.suffix.lower() == ".pdf"
            files.write(
                path, as_pdf(handout, family, progress) if paged else html(handout).encode("utf-8", "replace")
            )

        dialogs.ask_where_to_save(
            self._parent,
            "Print this lesson",
            "Handout with answers" if answers else "Handout",
            {".pdf": "PDF", ".html": "Web page"},
            lambda path: self._writer.write(path, partial(write, path), lane="fit"),
        )

    def _show_notes(self) -> None:
        dialog, form = QDialog(self._parent), Form(self._document)
        dialog.setWindowTitle("My name, ID and notes")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_name_and_id(form)
        form.area("my_notes", "notes").setFixedHeight(min(theme.px(260), self._parent.height() // 3))
        form.add(button("Close", dialog.close))
        form.sync()
        self._document.changed.connect(form.sync)
        QVBoxLayout(dialog).addWidget(form)
        dialog.resize(theme.px(520), 0)
        dialog.show()
