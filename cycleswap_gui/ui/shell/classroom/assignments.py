"""The Assignments menu: starting one, and handing it in."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import assignments, authoring, catalog, changes, lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.storage.workspace_file import SUFFIX
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.assignments.desk import Desk, sign_in
from cycleswap_gui.ui.core.document import OpenFile
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.core.state import OF_THE_STUDENT, State
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.shell.classroom.gradebook_menu import Marker
from cycleswap_gui.ui.shell.documents.files import Files
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.menus import add
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.view import Services
from cycleswap_gui.workspace import Student, Workspace
from cycleswap_gui.workspace.student import plain


class Assignments(QObject):
    def __init__(
        self,
        guide: Guide,
        services: Services,
        files: Files,
        saver: Saver,
        writer: Writer,
        messages: Messages,
        start_clean: Callable[[Workspace], None],
        parent: QWidget,
    ) -> None:
        """`start_clean` opens a new document for another person."""
        super().__init__(parent)
        self._guide, self._services, self._document = guide, services, services.document
        self._files, self._saver, self._messages = files, saver, messages
        self._start_clean, self._parent = start_clean, parent
        self.desk = Desk(guide, services, self._change_student, self._hand_in)
        self.marker = Marker(guide, services, files, saver, writer, parent)
        self._step: int | None = None
        """Where a student is in their assignment, while they are in it."""
        self._document.replaced.connect(self._forget)
        self._document.changed.connect(self._follow)

    def fill(self, menu: QMenu) -> None:
        self.marker.fill(menu)
        menu.addSeparator()
        add(menu, "&Answer the example", self._answer_example)

    @property
    def _own(self) -> Workspace:
        return self._document.own

    def adopt(self, lesson: Lesson, then: Action) -> None:
        """A lecturer's lesson file becomes a workspace, to hand out and to keep marks.

        It joins the open document if it needs that one's table, or is a corrected file of that one's assignment.
        """
        own, before = self._own, lessons.own(self._own)
        if lessons.needs_work(lesson) and authoring.is_students_copy(own):
            self._services.report(
                UserError("A students' copy cannot get another assignment.", "Open the table first.")
            )
            return
        is_corrected = before is not None and before.id == lesson.id and not before.handed_out
        joins = is_corrected or (before is None and lessons.needs_work(lesson))
        if joins:
            self._document.push(
                "opening the assignment",
                State(authoring.with_lesson(own, assignments.written_out(lesson, own))),
            )
            then()
        else:
            self._files.start(authoring.new_document(lesson, own), OpenFile(), then)

    def _answer_example(self) -> None:
        copy = authoring.handed_out(
            authoring.with_lesson(catalog.lecture(), lessons.shipped(assignments.EXAMPLE))
        )
        lesson = assignments.in_work(copy)
        assert lesson
        if self._own.lesson == copy.lesson:
            self.start(lesson)
        else:
            self._files.start(copy, OpenFile(saved=copy), partial(self.start, lesson))

    def start(self, lesson: Lesson, index: int = 0) -> None:
        """A student's own file goes on where it was. A lecturer tries theirs with any ID."""
        if not lesson.handed_out:
            sign_in(self._parent, lesson, Student(), partial(self._try_out, index))
        elif plain(self._own.student.id):
            self._guide.start(lesson, index)
        else:
            sign_in(self._parent, lesson, self._own.student, partial(self._begin, lesson, index))

    def _try_out(self, index: int, student: Student) -> None:
        def show(copy: Workspace) -> None:
            if self._own == own and (lesson := lessons.own(copy)):
                self._guide.try_out(lesson, index, replace(copy, student=student))

        own = self._own
        self._services.runner.submit(
            Request(
                self,
                lambda progress: studies.teaching.students_copy.of(own, progress),
                show,
                self._services.report,
                priority=URGENT,
            )
        )

    def _begin(self, lesson: Lesson, index: int, student: Student) -> None:
        """A name and an ID alone are no work to be asked about."""
        w = lessons.with_own_rows(replace(self._own, student=student), lesson, student.id)
        if self._document.file.path is None and not self._document.is_unsaved:
            self._document.open(w, OpenFile(saved=w))
        else:
            self._document.push("giving your name and ID", State(w))
        self._guide.start(lesson, index)

    def _change_student(self) -> None:
        """Correcting a mistake keeps the work, and is recorded. Another person starts with nothing."""
        session, lesson, student = self._guide.session, assignments.in_work(self._own), self._own.student
        if not (session and lesson):
            return
        if session.mode == "trial":
            self.start(lesson, session.index)
            return

        def correct(new: Student) -> None:
            if (new.name, new.id) != (student.name, student.id):
                corrected = (*student.corrected, (student.name, student.id))
                w = replace(self._own, student=replace(new, corrected=corrected))
                self._document.push(
                    "correcting your name or ID", State(lessons.with_own_rows(w, lesson, new.id))
                )
                self._guide.start(lesson, session.index)

        def hand_over() -> None:
            self._start_clean(authoring.handed_out(self._own))
            self.start(lesson)

        dialogs.ask(
            self._parent,
            f"This work belongs to {student.name} ({student.id}).\n\n"
            "If you correct the name or the ID, your lecturer will see that. Another ID gives other numbers.",
            ("Correct my name or ID…", partial(sign_in, self._parent, lesson, student, correct)),
            ("I am another person…", partial(self._saver.before_replacing, hand_over)),
        )

    def _hand_in(self) -> None:
        session, w = self._guide.session, self._document.workspace
        if session is None:
            return
        if session.mode == "trial":
            trial, kinds = changes.with_fields_of(session.work, w, OF_THE_STUDENT), {SUFFIX: "Workspaces"}
            save: Action = partial(
                self._services.export, "Hand in", "Trial", kinds, lambda _, p: workspace_file.encode(trial, p)
            )
        else:
            advice = "Give this file to your lecturer. If you change an answer, hand it in again."
            tell = partial(self._messages.tell, "Your work is saved.", advice)
            name = f"{w.student.id} {wording.clipped(session.lesson.title, 60)}"
            save = partial(self._saver.save_as, tell, name, "Hand in")
        checks = (assignments.unanswered, assignments.on_other_rows)
        if said := " ".join(check(session.lesson, w) for check in checks).strip():
            dialogs.ask(self._parent, said, safe=("Save it as it is…", save), leave="Go back")
        else:
            save()

    def _forget(self) -> None:
        self._step = None
        self._messages.banner.withdraw("assignment")

    def _follow(self) -> None:
        """When a student leaves their assignment, a banner leads back to it."""
        session, lesson = self._document.state.session, assignments.in_work(self._own)
        if session:
            self._messages.banner.withdraw("assignment")
            if lesson and lesson.handed_out and session.lesson.id == lesson.id:
                self._step = session.index
        elif lesson and self._step is not None:
            back = ("Go to the assignment", partial(self.start, lesson, self._step))
            said = "You are outside the assignment. Your answers are kept."
            self._messages.banner.post(said, back, ("Not now", dialogs.nothing), key="assignment")
            self._step = None
