"""What an assignment adds for the student: signing in, and under each question what has been answered."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import assignments
from cycleswap_gui.content.lessons import Lesson
from cycleswap_gui.panel import wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons.guide import Guide
from cycleswap_gui.ui.lessons.scene import Scene
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.text import Label, Notice, OneLine, button, name_control
from cycleswap_gui.workspace import Student, Workspace
from cycleswap_gui.workspace.student import plain

LONGEST = 100
CHANGED = "You changed this step. Reset it before you read your answer."


def _differs(w: Workspace, given: Workspace) -> bool:
    """In a way that changes the results? Another measure, or one more model, does not."""
    names = ("source", "roles", "split", "scaling", "target_scale", "lexicon", "leakage")
    return any(getattr(w, name) != getattr(given, name) for name in names) or not {*given.recipes} <= {
        *w.recipes
    }


def sign_in(parent: QWidget, lesson: Lesson, student: Student, then: Callable[[Student], object]) -> None:
    def follow() -> None:
        start.setEnabled(all(plain(each.text()) for each in (name, id)))

    dialog, name, id = QDialog(parent), QLineEdit(student.name), QLineEdit(student.id)
    dialog.setWindowTitle("Your name and ID")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    layout, buttons, start = QVBoxLayout(dialog), QHBoxLayout(), button("Start", dialog.accept, "primary")
    layout.addWidget(Label(lesson.title, "heading"))
    layout.addWidget(
        Label("Your ID decides your rows, so you get your own numbers. Check that it is correct.")
    )
    for label, line in (("your_name", name), ("your_student_id", id)):
        layout.addWidget(Label(name_control(line, label)))
        layout.addWidget(line)
        line.setMaxLength(LONGEST)
        line.textChanged.connect(follow)
    buttons.addStretch(1)
    buttons.addWidget(button("Cancel", dialog.reject))
    buttons.addWidget(start)
    layout.addLayout(buttons)
    start.setDefault(True)
    dialog.accepted.connect(lambda: then(Student(name.text().strip(), id.text().strip())))
    follow()
    dialog.resize(theme.px(440), layout.totalHeightForWidth(theme.px(440)))
    dialog.open()


class Desk:
    """It fills two places in the lesson's panel."""

    def __init__(self, guide: Guide, services: Services, change: Action, hand_in: Action) -> None:
        self._guide, self._services = guide, services
        self.reading, self.notice, self.count, self.who = Label(style="muted"), Notice(), Label(), OneLine()
        self._foot = QWidget()
        rows = QVBoxLayout(self._foot)
        rows.setContentsMargins(0, 0, 0, 0)
        rows.setSpacing(2)
        for label, control in (
            (self.who, button("Change", change, "link")),
            (self.count, button("Hand in…", hand_in)),
        ):
            rows.addLayout(row := QHBoxLayout())
            row.addWidget(label, 1)
            row.addWidget(control)
        guide.panel.under_answer.addWidget(self.reading)
        guide.panel.under_answer.addWidget(self.notice)
        guide.panel.footer.addWidget(self._foot)
        self._typed: object = None
        guide.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        scene, w = self._guide.scene, self._services.document.workspace
        shown = bool(scene and scene.session.lesson.assignment)
        self._foot.setVisible(shown)
        self.reading.setVisible(shown and bool(scene and scene.session.step.question))
        if not (scene and shown):
            self.notice.say()
            return
        lesson, step = scene.session.lesson, scene.session.step
        self.who.setText(f"{w.student.name} · {w.student.id}")
        self.count.setText(f"{len(assignments.answers_to(lesson, w))} of {len(lesson.questions)} answered")
        warning = CHANGED * (step.has_key and _differs(w, scene.session.start))
        if warning != self.notice.label.text():
            self.notice.say(warning, ("Reset", self._reset))
        self._read(scene)

    def _reset(self) -> None:
        if session := self._guide.session:
            self._guide.go(session.index)

    def _read(self, scene: Scene) -> None:
        """Says how a number is read, which tells nothing of whether it is right."""
        step, typed = scene.session.step, scene.answer.answer.strip() if scene.answer else ""
        worth = f"{step.points:g} point{'s' * (step.points != 1)}."

        def show(found: list[float]) -> None:
            read = (
                f"Read as {found[0]:.12g}{'%' * ('%' in typed)}." if found else "This is not one number yet."
            )
            self.reading.setText(f"{worth} {read}")

        if step.report:
            self._typed, report = None, self._services.document.workspace.report
            self._services.runner.drop(self)
            words = wording.counted(len(assignments.words_of(report).split()), "word")
            figures = wording.counted(sum(len(section.figures) for section in report.sections), "figure")
            self.reading.setText(f"{worth} Your report is the answer. You have added {words} and {figures}.")
            return
        if self._typed == (step, typed):
            return
        self._typed = (step, typed)
        self._services.runner.drop(self)
        if step.number and typed:
            self._services.runner.submit(
                Request(
                    self,
                    lambda _: studies.teaching.typed_numbers.readings(typed),
                    show,
                    self._services.report,
                    "quick",
                )
            )
        elif step.number:
            self.reading.setText(f"{worth} Type one number, with all the digits that you see.")
        else:
            words = f" {wording.counted(len(typed.split()), 'word')}." * (" " in typed and not step.choices)
            self.reading.setText(worth + words)
