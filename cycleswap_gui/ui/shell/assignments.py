"""The Assignments menu: starting one, handing it in, and marking a folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu, QWidget
from shiboken6 import isValid

from cycleswap_gui import studies
from cycleswap_gui.content import assignments, authoring, catalog, lessons
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.assignments.desk import Desk, sign_in
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.core.state import CARRIED, Piece, SaveState, carrying
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.shell.menus import add
from cycleswap_gui.ui.shell.saver import Saver
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.text import Banner
from cycleswap_gui.workspace import Student, Workspace
from cycleswap_gui.workspace.assignments import plain

if TYPE_CHECKING:
    from cycleswap_gui.studies.teaching.marking import Marked
    from cycleswap_gui.ui.assignments.gradebook import GradebookWindow

T = TypeVar("T")


class Assignments(QObject):
    def __init__(
        self, guide: Guide, services: Services, saver: Saver, banner: Banner, parent: QWidget
    ) -> None:
        super().__init__(parent)
        self._guide, self._services, self._document = guide, services, services.document
        self._saver, self._banner, self._parent = saver, banner, parent
        self.desk = Desk(guide, services, self._change_student, self._hand_in)
        self.gradebook: GradebookWindow | None = None
        self._visiting = False
        self._offered: SaveState | None = None
        self._left: tuple[Piece, int] | None = None
        """The student's assignment as it last was, and its step."""
        self._document.changed.connect(self._follow)

    def fill(self, menu: QMenu, edit: Action) -> None:
        """`edit` opens the lesson editor."""

        def copy() -> None:
            self.adopt(replace(lessons.shipped(assignments.EXAMPLE), id=authoring.new_id()))
            edit()

        add(menu, "&Mark a folder…", self._choose_assignment)
        book = add(menu, "Show the &gradebook", self._show_gradebook)
        menu.addSeparator()
        add(menu, "&Answer the example", self._answer_example)
        add(menu, "&Edit a copy of the example", copy)
        menu.aboutToShow.connect(lambda: book.setEnabled(self._open_gradebook is not None))

    @property
    def _own(self) -> Workspace:
        return self._document.state.own.workspace

    def _open(self, w: Workspace, save_state: SaveState) -> None:
        self._document.open("opening the assignment", w, save_state)

    def adopt(self, lesson: Lesson) -> None:
        """A lecturer's lesson file becomes a workspace, to hand out and to keep marks. A corrected file keeps them."""
        own, before = self._own, assignments.in_work(self._own)
        again = before and before.id == lesson.id and not before.handed_out
        base = own if again else replace(assignments.base_of(lesson, own), grades=())
        w = authoring.with_lesson(base, assignments.written_out(lesson, base))
        if again and not self._guide.session:
            self._document.edit("opening the assignment", w)
        else:
            self._open(w, SaveState(None, None))

    def _answer_example(self) -> None:
        lesson = lessons.shipped(assignments.EXAMPLE)
        copy = authoring.handed_out(authoring.with_lesson(catalog.lecture(), lesson))
        if self._own.lesson != copy.lesson:
            self._open(carrying(copy, self._own, CARRIED), SaveState(None, copy))
        self._ask_who(assignments.in_work(copy) or lesson, 0)

    def start(self, lesson: Lesson, index: int = 0) -> None:
        """A student's own file goes on where it was. A lecturer tries theirs with any ID."""
        if lesson.handed_out and plain(self._own.student.id):
            self._guide.start(lesson, index)
        else:
            self._ask_who(lesson, index)

    def _change_student(self) -> None:
        if (session := self._guide.session) and (lesson := assignments.in_work(self._own)):
            self._ask_who(lesson, session.index)

    def _ask_who(self, lesson: Lesson, index: int) -> None:
        def signed(student: Student) -> None:
            others = tuple(each for each in self._own.answers if each.lesson != lesson.id)
            same = plain(self._own.student.id) in ("", plain(student.id))
            if same or others == self._own.answers or not lesson.handed_out:
                begin(replace(self._own, student=student), fresh=not self._own.student.id)
                return
            dialogs.ask(
                self._parent,
                "These answers were given with another ID. A new ID gives other numbers, so check any that you keep.",
                (
                    "Start with no answers",
                    partial(begin, replace(self._own, student=student, answers=others), True),
                ),
                safe=("Keep the answers", partial(begin, replace(self._own, student=student), False)),
            )

        def begin(w: Workspace, fresh: bool) -> None:
            """A fresh start has no file, so that Save never writes on a hand-out that a class shares."""
            if lesson.handed_out:
                w = lessons.with_own_rows(w, lesson, w.student.id)
            if lesson.handed_out and fresh:
                self._open(w, SaveState(None, replace(w, answers=())))
            else:
                if self._guide.session:
                    self._guide.leave()
                self._document.edit("giving your name and ID", w)
            self._guide.start(lesson, index)

        sign_in(self._parent, lesson, self._own.student, signed)

    def _hand_in(self) -> None:
        if not ((session := self._guide.session) and plain(self._own.student.id)):
            self._change_student()
            return
        own = self._own
        if assignments.is_lecturers(own):  # a trial hand-in, which must not have the key
            trial = carrying(authoring.handed_out(own), own, ("student", "answers"))
            kinds = {workspace_file.SUFFIX: "Workspaces"}
            save: Action = partial(
                self._services.export, "Hand in", "Trial", kinds, lambda _, p: workspace_file.encode(trial, p)
            )
        else:
            name = f"{own.student.id} {wording.clipped(session.lesson.title, 60)}"
            save = partial(
                self._saver.save_as,
                name,
                "Give this file to your lecturer. If you change an answer, hand it in again.",
            )
        checks = (assignments.unanswered, assignments.on_other_rows)
        if said := " ".join(check(session.lesson, self._own) for check in checks).strip():
            dialogs.ask(self._parent, said, safe=("Save it as it is…", save), leave="Go back")
        else:
            save()

    def _follow(self) -> None:
        """Whatever took a student out of an assignment, a banner leads back to it."""
        state, lesson = self._document.state, assignments.in_work(self._own)
        if self._visiting and not state.session:
            self._visiting = False
            self._show_gradebook()
        if lesson and lesson.handed_out:
            inside = state.session and state.session.lesson.id == lesson.id
            step = self._left[1] if self._left and self._left[0].save_state is state.save_state else 0
            self._left = (state.own, state.session.index if state.session and inside else step)
        elif not (
            self._left and self._left[0].unsaved and self._document.history.count()
        ):  # no history: File > New
            self._left = None
        if state.session or not self._left:
            self._banner.withdraw("assignment")
            self._offered = None
        elif self._offered is not state.save_state:
            self._offered = state.save_state
            back = ("Go to the assignment", self._return)
            self._banner.post(
                "You are outside the assignment."
                + " Your answers are kept." * bool(self._left[0].workspace.answers),
                back,
                ("Not now", dialogs.nothing),
                key="assignment",
            )

    def _return(self) -> None:
        if self._left:
            (w, save_state), index = self._left
            if save_state is not self._document.state.save_state:
                self._document.push(
                    "returning to the assignment", self._document.state.back_to(Piece(w, save_state))
                )
            if lesson := assignments.in_work(w):
                self.start(lesson, index)

    def _run(self, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        self._services.runner.submit(Request(self, work, done, self._services.report, priority=URGENT))

    def _choose_assignment(self) -> None:
        def load(path: Path) -> None:
            def opened(found: tuple[bytes, Workspace]) -> None:
                digest, w = found
                self._open(w, SaveState(path if workspace_file.is_one(path) else None, w, digest))
                self._choose_folder()

            self._run(
                lambda p: (files.digest(path), studies.teaching.marking.lecturers_file(path, p)), opened
            )

        if assignments.is_lecturers(self._own):
            self._choose_folder()
            return
        endings = (workspace_file.SUFFIX, ".toml")
        choose = partial(
            dialogs.ask_to_open, self._parent, "Open the lecturer's file", "Assignments", endings, load
        )
        dialogs.ask(
            self._parent,
            "Marking needs the lecturer's file of the assignment, which has the key and your earlier marks.",
            ("Use the example", partial(load, Path(assignments.EXAMPLE))),
            safe=("Open my file…", choose),
        )

    def _choose_folder(self) -> None:
        def mark(folder: Path) -> None:
            work = self._own
            self._run(lambda progress: studies.teaching.marking.marked(work, folder, progress), self._present)

        if self._guide.session:
            self._guide.leave()
        dialogs.ask_for_folder(
            self._open_gradebook or self._parent, "Choose the folder with the hand-ins", mark
        )

    def _present(self, marked: "Marked") -> None:
        from cycleswap_gui.ui.assignments.gradebook import GradebookWindow  # late: only a lecturer needs it

        if self.gradebook and isValid(self.gradebook):
            self.gradebook.hide()
            self.gradebook.deleteLater()
        self.gradebook = book = GradebookWindow(
            marked, self._services, self._visit, self._choose_folder, self._saver.save, self._parent
        )
        self._saver.saved.connect(book.sync)
        if not book.applies:
            self._services.report(
                UserError("The assignment changed while it was marked.", "Mark the folder again.")
            )
        book.present()

    @property
    def _open_gradebook(self) -> "GradebookWindow | None":
        """File > New deletes every dialog."""
        return (
            self.gradebook if self.gradebook and isValid(self.gradebook) and self.gradebook.applies else None
        )

    def _show_gradebook(self) -> None:
        if book := self._open_gradebook:
            book.present()

    def _visit(self, lesson: Lesson) -> None:
        if book := self._open_gradebook:
            book.hide()
        self._guide.start(lesson)
        self._visiting = True
