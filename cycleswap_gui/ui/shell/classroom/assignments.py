"""Opening an assignment, starting it with a name and an ID, and handing it in."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import assignments, authoring, catalog, changes, lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.content.set_up import OF_THE_STUDENT
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import workspace_file
from cycleswap_gui.storage.workspace_file import SUFFIX
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.assignments.desk import Desk, sign_in
from cycleswap_gui.ui.core.document import OpenFile
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.core.state import State
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.shell.classroom.gradebook_menu import Marking
from cycleswap_gui.ui.shell.documents.files import Files
from cycleswap_gui.ui.shell.documents.saver import Saver
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.view import Services
from cycleswap_gui.workspace import Student, Workspace
from cycleswap_gui.workspace.student import plain

TITLE_IN_FILE_NAME = 60
"""The most characters of an assignment's title that the name of a hand-in has."""


class Assignments(QObject):
    """Takes a student, or a lecturer who tries their own work, into an assignment and out of it."""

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
        """Make the student's desk and the way to marking. `start_clean` opens a new document for another person."""
        super().__init__(parent)
        self._guide = guide
        self._services = services
        self._document = services.document
        self._files = files
        self._saver = saver
        self._messages = messages
        self._start_clean = start_clean
        self._parent = parent
        self.desk = Desk(guide, services, self._change_student, self._hand_in)
        self.marking = Marking(guide, services, files, saver, writer, parent)
        self._step: int | None = None
        """Where a student is in their assignment, while they are in it."""
        self._document.replaced.connect(self._forget)
        self._document.changed.connect(self._follow)

    @property
    def _own(self) -> Workspace:
        return self._document.own

    def adopt(self, lesson: Lesson, then: Action) -> None:
        """Make a workspace of a lecturer's lesson file, to hand out and to keep marks. Then do `then`.

        It joins the open document if it needs that one's table, or is a corrected file of that one's assignment.
        """
        own = self._own
        before = lessons.own(own)
        if lessons.needs_work(lesson) and authoring.is_students_copy(own):
            self._services.report(
                UserError("A students' copy cannot get another assignment.", "Open the table first.")
            )
            return
        is_corrected = before is not None and before.id == lesson.id and not before.handed_out
        needs_this_table = before is None and lessons.needs_work(lesson)
        if is_corrected or needs_this_table:
            joined = authoring.with_lesson(own, assignments.written_out(lesson, own))
            self._document.push("opening the assignment", State(joined))
            then()
        else:
            self._files.start(authoring.new_document(lesson, own), OpenFile(), then)

    def answer_example(self) -> None:
        """Start the students' copy of the built-in assignment, in a new document unless it is open already."""
        with_key = authoring.with_lesson(catalog.lecture(), lessons.shipped(assignments.EXAMPLE))
        copy = authoring.handed_out(with_key)
        lesson = assignments.in_work(copy)
        assert lesson
        if self._own.lesson == copy.lesson:
            self.start(lesson)
        else:
            self._files.start(copy, OpenFile(saved=copy), partial(self.start, lesson))

    def start(self, lesson: Lesson, index: int = 0) -> None:
        """Start an assignment at this step.

        A student gives a name and an ID the first time. A lecturer tries their own file with any ID, each time.
        """
        if not lesson.handed_out:
            sign_in(self._parent, lesson, Student(), partial(self._try_out, index))
        elif plain(self._own.student.id):
            self._guide.start(lesson, index)
        else:
            sign_in(self._parent, lesson, self._own.student, partial(self._begin, lesson, index))

    def _try_out(self, index: int, student: Student) -> None:
        """Make the students' copy on a worker, and show it to the lecturer as this student would get it."""
        own = self._own

        def make_copy(progress: Progress) -> Workspace:
            return studies.teaching.students_copy.of(own, progress)

        def show(copy: Workspace) -> None:
            lesson = lessons.own(copy)
            if lesson and self._own == own:  # the document may have changed meanwhile
                self._guide.try_out(lesson, index, replace(copy, student=student))

        self._services.runner.submit(Request(self, make_copy, show, self._services.report, priority=URGENT))

    def _begin(self, lesson: Lesson, index: int, student: Student) -> None:
        """Put the student's name, ID and own rows into the document, and start.

        A name and an ID alone are no work, so a document with no file does not count as unsaved yet.
        """
        w = lessons.with_own_rows(replace(self._own, student=student), lesson, student.id)
        if self._document.file.path is None and not self._document.is_unsaved:
            self._document.open(w, OpenFile(saved=w))
        else:
            self._document.push("giving your name and ID", State(w))
        self._guide.start(lesson, index)

    def _change_student(self) -> None:
        """Ask whether the name or ID is a mistake, or this is another person.

        A correction keeps the work, and the hand-in records the earlier name and ID. Another person gets a new
        document, with nothing of the first one's.
        """
        session = self._guide.session
        lesson = assignments.in_work(self._own)
        student = self._own.student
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
        """Save the file to hand in. First warn of questions with no answer, or with one from other rows."""
        session = self._guide.session
        if session is None:
            return
        w = self._document.workspace
        if session.mode == "trial":
            save: Action = partial(self._save_trial, changes.with_fields_of(session.work, w, OF_THE_STUDENT))
        else:
            save = partial(self._save_hand_in, session.lesson, w.student)
        unanswered = assignments.unanswered(session.lesson, w)
        on_other_rows = assignments.on_other_rows(session.lesson, w)
        if unanswered or on_other_rows:
            warning = f"{unanswered} {on_other_rows}".strip()
            dialogs.ask(self._parent, warning, safe=("Save it as it is…", save), leave="Go back")
        else:
            save()

    def _save_hand_in(self, lesson: Lesson, student: Student) -> None:
        """Save the student's document under a name that starts with their ID."""
        advice = "Give this file to your lecturer. If you change an answer, hand it in again."
        name = f"{student.id} {wording.clipped(lesson.title, TITLE_IN_FILE_NAME)}"
        self._saver.save_as(partial(self._messages.tell, "Your work is saved.", advice), name, "Hand in")

    def _save_trial(self, trial: Workspace) -> None:
        """Save a lecturer's trial as a hand-in to try the marking on. Their own document keeps its file."""
        self._services.export(
            "Hand in",
            "Trial",
            {SUFFIX: "Workspaces"},
            lambda _, progress: workspace_file.encode(trial, progress),
        )

    def _forget(self) -> None:
        """Forget the last document's assignment."""
        self._step = None
        self._messages.banner.withdraw("assignment")

    def _follow(self) -> None:
        """Show a banner that leads back to a student's assignment, when they leave it."""
        session = self._document.state.session
        lesson = assignments.in_work(self._own)
        if session:
            self._messages.banner.withdraw("assignment")
            if lesson and lesson.handed_out and session.lesson.id == lesson.id:
                self._step = session.index
        elif lesson and self._step is not None:
            back = ("Go to the assignment", partial(self.start, lesson, self._step))
            outside = "You are outside the assignment. Your answers are kept."
            self._messages.banner.post(outside, back, ("Not now", dialogs.nothing), key="assignment")
            self._step = None
