"""The Lessons menu, and how lessons meet the rest of the window: slides, printing, and the student's notes."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QMainWindow, QMenu, QPushButton, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import lessons
from cycleswap_gui.content.assignments import EXAMPLE
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.lessons.slides.slide import Slide
from cycleswap_gui.ui.lessons.slides.slide_show import SlideShow
from cycleswap_gui.ui.shell.classroom.assignments import Assignments
from cycleswap_gui.ui.shell.classroom.own_lesson import OwnLesson
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.look import Look
from cycleswap_gui.ui.shell.menus import add
from cycleswap_gui.ui.shell.tab import Tabs
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.owner import add_name_and_id
from cycleswap_gui.ui.widgets.text import button, caption

NOTES_WIDTH_PX = 520
NOTES_HEIGHT_PX = 260


class Teaching(QObject):
    """Fills the Lessons menu, and owns the slide and the slide show.

    The window places `slide`, `header_button` and `own.editor_place`. It then calls `set_up_slides`, and then `fill`.
    """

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
        """Make the parts that the window places."""
        super().__init__(parent)
        self._guide = guide
        self._assignments = assignments
        self._document = services.document
        self._look = look
        self._writer = writer
        self._parent = parent
        self.own = OwnLesson(guide, assignments, services, saver, writer, lambda: self._tabs.view, parent)
        self.header_button = _menu_button()
        self._slide_button = _menu_button()
        self.slide = Slide(guide, services, self._slide_button, button("End (Esc)", self.end_show, "nav"))

    # Slides

    def set_up_slides(self, tabs: Tabs, *around: QWidget) -> None:
        """Say which parts of the window a slide hides: the tabs, and all that is `around` them."""
        self._tabs = tabs
        self.slide_show = SlideShow(self._guide, self.slide, tabs, tabs.bar, around, self._parent)
        self._guide.left_slide.connect(self._look.unfold)
        self._guide.changed.connect(self._show_menu_buttons)
        self._look.changed.connect(self._show_menu_buttons)
        self._show_menu_buttons()

    def _show_menu_buttons(self) -> None:
        """Offer the menu on a button only in projector mode, which hides the menu bar."""
        projector = theme.current().projector
        self._slide_button.setVisible(projector)
        self.header_button.setVisible(projector and not self._guide.on_slide)

    def toggle_controls(self) -> None:
        """Go between the slide and the full app. With no slide, show or hide the view's controls."""
        if not self._guide.flip():
            self._look.toggle_controls()

    def end_show(self) -> None:
        """Leave projector mode, and end a preview."""
        if theme.current().projector:
            self._look.toggle_projector()
        if self.own.previewing:
            self._guide.leave()

    def rehearse(self, width: int, height: int) -> None:
        """Show slides in a window, as a projector of this size shows them."""
        self._look.set_projector(True)
        self._parent.menuBar().hide()
        self._parent.setFixedSize(width, height)
        self.slide_show.one_screen = True
        self._guide.project(True)

    # The menu

    def fill(self, menu: QMenu) -> None:
        """Add the entries for students, and then one submenu with all the lecturer's tools."""
        core, *others = lessons.SHIPPED
        start_core = add(menu, "", lambda: self._guide.start(lessons.shipped(core)))
        more = menu.addMenu("&More lessons")
        start_own = add(menu, "", self.own.start)
        add(menu, "Answer the &example assignment", self._assignments.answer_example)
        add(menu, "&Open a lesson file…", partial(self._guide.choose_file, self._open))
        menu.addSeparator()
        add(menu, "My name, ID and &notes…", self._show_notes)
        printing = menu.addMenu("&Print this lesson")
        add(printing, "With&out answers…", partial(self._print, answers=False))
        add(printing, "&With answers…", partial(self._print, answers=True))
        menu.addSeparator()
        lecturer = menu.addMenu("For the &lecturer")
        self._add_writing(lecturer)
        lecturer.addSeparator()
        self._assignments.marking.fill(lecturer)
        lecturer.addSeparator()
        self._add_presenting(lecturer)

        # The lessons are read only when a menu opens, since reading them at the start would delay the window.
        def update() -> None:
            own = self.own.lesson
            start_core.setText(_entry_for(lessons.shipped(core)))
            start_own.setVisible(own is not None)
            start_own.setText(f"Start “{caption(own.title)}”" if own else "")
            printing.setEnabled(self._guide.session is not None or own is not None)

        def list_others() -> None:
            if more.isEmpty():
                for lesson in map(lessons.shipped, others):
                    add(more, _entry_for(lesson), partial(self._guide.start, lesson))

        menu.aboutToShow.connect(update)
        more.aboutToShow.connect(list_others)
        self.header_button.setMenu(menu)
        self._slide_button.setMenu(menu)

    def _add_writing(self, menu: QMenu) -> None:
        """Add the entries for writing a lesson and handing it out."""
        add(menu, "&Add this screen as a step", self.own.add_screen, "Ctrl+L")
        edit = add(menu, "&Edit my lesson", self.own.edit)
        hand_out = add(menu, "&Hand out my lesson…", self.own.hand_out)
        copies = menu.addMenu("Edit a &copy of")
        copies.aboutToShow.connect(partial(self._list_originals, copies))
        menu.aboutToShow.connect(lambda: _enable(self.own.can_be_edited, edit, hand_out))

    def _add_presenting(self, menu: QMenu) -> None:
        """Add the entries for giving a lesson. Their keys are those that a clicker sends."""
        guide = self._guide
        notes = add(menu, "Show the lecturer's &notes", self.slide_show.show_notes)
        forward = add(menu, "Reveal, or step &forward", guide.forward, "PgDown")
        back = add(menu, "Hide the answer, or step &back", guide.back, "PgUp")
        blank = add(menu, "B&lank the screen, or show the slide again", guide.toggle_blank, "B", ".")

        def update() -> None:
            _enable(guide.session is not None or guide.projected, forward, back)
            _enable(guide.on_slide, notes, blank)

        guide.changed.connect(update)
        update()

    def _list_originals(self, menu: QMenu) -> None:
        """List the lessons to copy: the document's own, the one that is running, and the built-in ones."""
        session = self._guide.session
        running = session.lesson if session and session.mode != "trial" else None
        built_in = [lessons.shipped(name) for name in (*lessons.SHIPPED, EXAMPLE)]
        originals = {}
        for lesson in (self.own.lesson, running, *built_in):
            # The students' copy of an assignment has no key to copy.
            if lesson and not (lesson.assignment and lesson.handed_out):
                originals[lesson.id] = lesson
        menu.clear()
        for lesson in originals.values():
            add(menu, caption(lesson.title), partial(self.own.edit_a_copy, lesson))

    # What the entries do

    def start_handed_out(self) -> None:
        """Start the document's lesson, if this is a file that was handed out to students."""
        lesson = self.own.lesson
        if lesson and lesson.handed_out:
            self.own.start()

    def _open(self, lesson: Lesson) -> None:
        """Start the lesson in a file. An assignment's file has the key, so it opens in the lecturer's editor."""
        if lesson.assignment:
            self._assignments.adopt(lesson, self.own.edit)
        else:
            self._guide.start(lesson)

    def _print(self, answers: bool) -> None:
        """Ask for a file's name, and save the running lesson, or else the document's own, as a handout."""
        from cycleswap_gui.ui.widgets.pages import as_pdf  # late, since the start does not need it

        session = self._guide.session
        now = self._document.workspace
        lesson = session.lesson if session else self.own.lesson
        work = session.work if session else now
        font_family = theme.font().family()

        def write(path: Path, progress: Progress) -> None:
            assert lesson
            handout = studies.teaching.handout.paper(lesson, now, work, answers, progress)
            from cycleswap_gui.export.report import html  # late, as it loads the templates' library

            if path.suffix.lower() == ".pdf":
                files.write(path, as_pdf(handout, font_family, progress))
            else:
                files.write(path, html(handout).encode("utf-8", "replace"))

        dialogs.ask_where_to_save(
            self._parent,
            "Print this lesson",
            "Handout with answers" if answers else "Handout",
            {".pdf": "PDF", ".html": "Web page"},
            lambda path: self._writer.write(path, partial(write, path), lane="fit"),
        )

    def _show_notes(self) -> None:
        """Open the dialog for the student's name, ID and notes."""
        dialog = QDialog(self._parent)
        dialog.setWindowTitle("My name, ID and notes")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        form = Form(self._document)
        add_name_and_id(form)
        notes = form.area("my_notes", "notes")
        notes.setFixedHeight(min(theme.px(NOTES_HEIGHT_PX), self._parent.height() // 3))
        form.add(button("Close", dialog.close))
        form.sync()
        self._document.changed.connect(form.sync)
        QVBoxLayout(dialog).addWidget(form)
        dialog.resize(theme.px(NOTES_WIDTH_PX), 0)
        dialog.show()


def _menu_button() -> QPushButton:
    """Return a button for the Lessons menu. Alt+L opens it, as it does in the menu bar."""
    made = QPushButton("&Lessons")
    made.setObjectName("nav")
    return made


def _entry_for(lesson: Lesson) -> str:
    """Return the menu's words for a built-in lesson."""
    return f"{caption(lesson.title)} ({lesson.minutes} min)"


def _enable(enabled: bool, *entries: QAction) -> None:
    """Enable these entries of a menu, or disable them."""
    for entry in entries:
        entry.setEnabled(enabled)
