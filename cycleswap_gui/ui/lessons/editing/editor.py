"""The lesson editor. It stands beside the view, so that a lecturer sees the screen that a step captures."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QVBoxLayout

from cycleswap_gui.content import assignments, authoring, lessons
from cycleswap_gui.content.authoring import steps_of, with_steps
from cycleswap_gui.content.lessons import Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons.editing import assignment_fields
from cycleswap_gui.ui.lessons.editing.choice_fields import item_of
from cycleswap_gui.ui.lessons.editing.offers import Offers
from cycleswap_gui.ui.lessons.editing.step_fields import add_step_fields
from cycleswap_gui.ui.lessons.ring import control_at
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.controls import Listing
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.recipe import fields_of
from cycleswap_gui.ui.widgets.text import Label, Notice, button, name_control
from cycleswap_gui.workspace import Workspace, spliced

WIDTH_PX = 380
STEPS_IN_SIGHT = 5
"""A longer list would push the selected step's fields off a laptop's screen."""
TYPED_TEXT = "your_text"
"""The id of a view's box for a typed text."""


class Editor(QFrame):
    """The lesson's steps, with the selected step's fields below them.

    Every control edits the workspace, as those of a view do. So Undo, saving and recovery cover the lesson.
    """

    def __init__(
        self, services: Services, view: Callable[[], View], preview: Callable[[int], object], hand_out: Action
    ) -> None:
        """Build the editor, hidden. `view` gives the view on screen, and `preview` takes a step's index."""
        super().__init__()
        self.setObjectName("card")
        self._services = services
        self._document = services.document
        self._view = view
        self.index = 0
        """Of the selected step."""
        self._step = item_of(Setting(steps_of, with_steps), lambda: self.index)
        self.offers = Offers(services, self.sync, self._report)
        self.notice = Notice()

        self._fields = Form(self._document)
        self._add_fields(self._fields)
        self._buttons = Form(self._document, across=True)
        self._buttons.button("preview_step", lambda: preview(self.index), "primary")
        self._buttons.button("hand_out", hand_out)
        self._page = QScrollArea(widgetResizable=True)
        self._lay_out()
        self.hide()
        self._document.changed.connect(self.sync)

    def _lay_out(self) -> None:
        """Put the fields on a page that scrolls, between the heading and the buttons."""
        self._fields.box.setContentsMargins(0, 0, 8, 0)
        self._page.setObjectName("lesson")
        self._page.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._page.setWidget(self._fields)
        self._fields.setAutoFillBackground(False)
        top = QHBoxLayout()
        top.addWidget(Label("My lesson", "heading"), 1)
        top.addWidget(button("Close", self.close, "link"))
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.notice)
        layout.addWidget(self._page, 1)
        layout.addWidget(self._buttons)

    def _add_fields(self, form: Form) -> None:
        """Add the fields of the whole lesson, the list of its steps, and the fields of the selected step."""
        of_lesson = fields_of(Setting(lessons.own, authoring.with_lesson))
        form.line("lesson_title", of_lesson("title"))
        assignment_fields.for_lesson(form, of_lesson)
        self._add_step_list(form)
        self._title = add_step_fields(form, self._step, self.offers)
        assignment_fields.for_hand_out(form, of_lesson)
        form.box.addStretch(1)

    def _add_step_list(self, form: Form) -> None:
        """Add the list of steps, with the buttons that order, remove and add them."""

        def show(w: Workspace) -> None:
            titles = [f"{number}. {step.title}" for number, step in enumerate(steps_of(w), 1)]
            with QSignalBlocker(listing):
                listing.select(list(enumerate(titles)), self.index, STEPS_IN_SIGHT)

        listing = form.add(Listing(), show)
        name_control(listing, "lesson_steps")
        listing.currentRowChanged.connect(self.select)
        row = form.row()
        row.button("up", lambda: self._move(-1), "link", enabled=lambda _: self.index > 0)
        row.button("down", lambda: self._move(1), "link", enabled=lambda w: self.index + 1 < len(steps_of(w)))
        row.edit("remove", lambda w: with_steps(w, spliced(steps_of(w), self.index)), "link")
        form.button("add_this_screen", self.add_screen)
        form.edit("use_this_screen", self._with_this_screen, enabled=lambda w: not self._step.get(w).review)
        form.button("add_a_review", self._add_review, when=_could_have_a_review)

    def _with_this_screen(self, w: Workspace) -> Workspace:
        """Return the workspace with the selected step set to the screen on show. The step keeps its words.

        If that is another view, the step loses what named a part of the old one.
        """
        step = self._step.get(w)
        screen = authoring.screen(w, self._view().id)
        if step.view != screen.view:
            step = replace(step, figure="", controls=(), bars=(), point="", holds="")
        return self._step.put(
            w, replace(step, view=screen.view, set=screen.set, models=(), add=(), select="")
        )

    def add_screen(self) -> None:
        """Add the screen on show as the last step. A typed text goes onto its slide, since the result is about it."""
        view = self._view()
        step = authoring.screen(self._document.workspace, view.id)
        if control_at(view, TYPED_TEXT):
            step = replace(step, controls=(TYPED_TEXT,))
        self._add(step)

    def _add_review(self) -> None:
        """Add a last step with the score and the correct answers."""
        self._add(Step("Score and review", review=True, id=authoring.new_id()))

    def _add(self, step: Step) -> None:
        """Add a step at the end, select it, and give its title the keyboard."""
        w = self._document.workspace
        self.index = len(steps_of(w))
        self._document.edit("adding a step", with_steps(w, (*steps_of(w), step)))
        self.present()
        self._title.setFocus()
        self._title.selectAll()
        QTimer.singleShot(0, self, lambda: self._page.ensureWidgetVisible(self._title))

    def _move(self, places: int) -> None:
        """Move the selected step down the list, or up if `places` is negative."""
        steps = list(steps_of(self._document.workspace))
        steps.insert(self.index + places, steps.pop(self.index))
        self.index += places
        self._document.edit("moving a step", with_steps(self._document.workspace, steps))

    def select(self, index: int) -> None:
        """Show the fields of the step with this index."""
        self.index = index
        self.sync()

    def present(self) -> None:
        """Open the editor beside the view. However large the zoom is, the view keeps half of the window."""
        self.setFixedWidth(min(theme.px(WIDTH_PX), self.window().width() // 2))
        self.show()
        self.sync()

    def sync(self) -> None:
        """Show the workspace's lesson. The editor closes if there is none to edit, as while a lesson runs."""
        w = self._document.workspace
        lesson = lessons.own(w)
        if lesson is None or authoring.is_students_copy(w):
            self.hide()
        elif self.isVisible():
            self.index = min(self.index, len(lesson.steps) - 1)
            self.offers.follow(lesson, lesson.steps[self.index], w)
            self.notice.say()
            self._fields.sync()
            self._buttons.sync()

    def say(self, error: Exception) -> None:
        """Show a mistake in the lesson above the fields, until the next edit."""
        self.notice.say(str(error))

    def _report(self, error: Exception) -> None:
        """Show the user's own mistake in the editor, and any other error in the window."""
        if isinstance(error, UserError):
            self.say(error)
        else:
            self._services.report(error)


def _could_have_a_review(w: Workspace) -> bool:
    """Return whether the lesson has choices to score, and no review yet. An assignment never shows its key."""
    steps = steps_of(w)
    has_choices = any(step.choices for step in steps)
    has_review = any(step.review for step in steps)
    return has_choices and not has_review and not assignments.in_work(w)
