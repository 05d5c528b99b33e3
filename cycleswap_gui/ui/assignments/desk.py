"""What an assignment adds for the student: signing in, and under each question what has been answered."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import assignments, set_up
from cycleswap_gui.content.lessons import Lesson, Step
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.text import Label, Notice, OneLine, button, name_control
from cycleswap_gui.workspace import Student, Workspace
from cycleswap_gui.workspace.student import plain

LONGEST = 100
"""Of a name or an ID, in characters."""
CHANGED = "You changed this step. Reset it before you read your answer."


def _changes_the_results(w: Workspace, given: Workspace) -> bool:
    """Return whether the student has changed the step's set-up. Another metric, or one more model, is no change."""
    changed = set(set_up.changed(set_up.parts(given), set_up.parts(w))) - {"metric"}
    if set(given.recipes) <= set(w.recipes):
        changed.discard("recipes")
    return bool(changed)


def sign_in(parent: QWidget, lesson: Lesson, student: Student, then: Callable[[Student], object]) -> None:
    """Ask for the student's name and ID, starting from those of `student`, and give them to `then`."""
    dialog = QDialog(parent)
    dialog.setWindowTitle("Your name and ID")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    name = QLineEdit(student.name)
    id = QLineEdit(student.id)
    start = button("Start", dialog.accept, "primary")

    def enable_start() -> None:
        start.setEnabled(bool(plain(name.text()) and plain(id.text())))

    layout = QVBoxLayout(dialog)
    layout.addWidget(Label(lesson.title, "heading"))
    layout.addWidget(
        Label("Your ID decides your rows, so you get your own numbers. Check that it is correct.")
    )
    for label, line in (("your_name", name), ("your_student_id", id)):
        layout.addWidget(Label(name_control(line, label)))
        layout.addWidget(line)
        line.setMaxLength(LONGEST)
        line.textChanged.connect(enable_start)
    buttons = QHBoxLayout()
    buttons.addStretch(1)
    buttons.addWidget(button("Cancel", dialog.reject))
    buttons.addWidget(start)
    layout.addLayout(buttons)

    start.setDefault(True)
    enable_start()
    dialog.accepted.connect(lambda: then(Student(name.text().strip(), id.text().strip())))
    dialog.resize(theme.px(440), layout.totalHeightForWidth(theme.px(440)))
    dialog.open()


def _worth(step: Step) -> str:
    return "1 point." if step.points == 1 else f"{step.points:g} points."


def _how_it_is_read(typed: str, numbers: list[float]) -> str:
    """Say which number the marking will take from what was typed. It tells nothing of whether that is correct."""
    if not numbers:
        return "This is not one number yet."
    unit = "%" if "%" in typed else ""
    return f"Read as {numbers[0]:.12g}{unit}."


class Desk:
    """Adds to the lesson's panel: a line under the answer, and a footer with the student and "Hand in"."""

    def __init__(self, guide: Guide, services: Services, change: Action, hand_in: Action) -> None:
        self._guide = guide
        self._services = services
        self._described: tuple[Step, str] | None = None
        """The step and the answer that `reading` is about."""
        self.reading = Label(style="muted")
        self.notice = Notice()
        self.count = Label()
        self.who = OneLine()

        self._footer = QWidget()
        rows = QVBoxLayout(self._footer)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setSpacing(2)
        for label, control in (
            (self.who, button("Change", change, "link")),
            (self.count, button("Hand in…", hand_in)),
        ):
            row = QHBoxLayout()
            rows.addLayout(row)
            row.addWidget(label, 1)
            row.addWidget(control)

        guide.panel.under_answer.addWidget(self.reading)
        guide.panel.under_answer.addWidget(self.notice)
        guide.panel.footer.addWidget(self._footer)
        guide.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        """Show the open step's state, or nothing if the lesson is not an assignment."""
        scene = self._guide.scene
        if scene is None or not scene.session.lesson.assignment:
            self._footer.hide()
            self.reading.hide()
            self.notice.say()
            return

        w = self._services.document.workspace
        lesson = scene.session.lesson
        step = scene.session.step
        self._footer.show()
        self.reading.setVisible(bool(step.question))
        self.who.setText(f"{w.student.name} · {w.student.id}")
        self.count.setText(f"{len(assignments.answers_to(lesson, w))} of {len(lesson.questions)} answered")

        warning = CHANGED if step.has_key and _changes_the_results(w, scene.session.start) else ""
        if warning != self.notice.label.text():
            self.notice.say(warning, ("Reset", self._reset))
        if step.report:
            self._describe_report(step)
        else:
            self._describe_answer(step, scene.answer.answer.strip() if scene.answer else "")

    def _reset(self) -> None:
        """Put the step's settings back."""
        if session := self._guide.session:
            self._guide.go(session.index)

    def _describe_report(self, step: Step) -> None:
        """Say how much the report has, for a question that the report answers."""
        self._described = None
        self._services.runner.drop(self)
        report = self._services.document.workspace.report
        words = wording.counted(len(assignments.words_of(report).split()), "word")
        figures = wording.counted(sum(len(section.figures) for section in report.sections), "figure")
        self.reading.setText(
            f"{_worth(step)} Your report is the answer. You have added {words} and {figures}."
        )

    def _describe_answer(self, step: Step, typed: str) -> None:
        """Say what the question is worth, and how a typed number is read or how long a typed text is."""
        if self._described == (step, typed):
            return
        self._described = (step, typed)
        self._services.runner.drop(self)

        def read(_progress: Progress) -> list[float]:
            return studies.teaching.typed_numbers.readings(typed)

        def show(numbers: list[float]) -> None:
            self.reading.setText(f"{_worth(step)} {_how_it_is_read(typed, numbers)}")

        if step.number and typed:
            self._services.runner.submit(Request(self, read, show, self._services.report, "quick"))
        elif step.number:
            self.reading.setText(f"{_worth(step)} Type one number, with all the digits that you see.")
        elif " " in typed and not step.choices:
            self.reading.setText(f"{_worth(step)} {wording.counted(len(typed.split()), 'word')}.")
        else:
            self.reading.setText(_worth(step))
