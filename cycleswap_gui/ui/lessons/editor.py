"""The lesson editor: the steps on the left, and the selected step's words on the right."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QScrollArea, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.content import assignments, authoring, lessons, views
from cycleswap_gui.content.authoring import steps_of, with_steps
from cycleswap_gui.content.lessons import OTHERWISE, Choice, Step
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel.labels import tr
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.dialogs import Action
from cycleswap_gui.ui.lessons import assignment_fields
from cycleswap_gui.ui.lessons.ring import control_at, controls_of
from cycleswap_gui.ui.tabs import make_view
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.controls import Combo, Listing, Options, Polite
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text import Label, Notice, button, name_control
from cycleswap_gui.workspace import Workspace, spliced

MOST_CHOICES = 6
IF, TYPED = "if", "your_text"
VERDICTS: Options = [
    (False, "Incorrect"),
    (True, "Correct"),
    (IF, "Correct if…"),
    (OTHERWISE, "Correct if no other is"),
]
COMPARISONS = [("<", "is below"), (">", "is above"), ("=", "equals")]


def _field(owner: Setting, name: str) -> Setting:
    return Setting(
        lambda w: getattr(owner.get(w), name),
        lambda w, value: owner.put(w, replace(owner.get(w), **{name: value})),
    )


def _item(items: Setting, place: Callable[[], int]) -> Setting:
    return Setting(
        lambda w: items.get(w)[place()], lambda w, item: items.put(w, spliced(items.get(w), place(), item))
    )


class Editor(QDialog):
    """Every control edits the workspace, as those of a view do."""

    def __init__(
        self,
        services: Services,
        view: Callable[[], View],
        preview: Callable[[int], object],
        hand_out: Action,
        parent: QWidget,
    ) -> None:
        """`view` gives the view on screen."""
        super().__init__(parent)
        self.setWindowTitle("My lesson")
        self._services, self._document, self._view = services, services.document, view
        self.index = 0
        self._step = _item(Setting(steps_of, with_steps), lambda: self.index)
        self._listed: object = None
        self._results: list[tuple[str, str, bool]] = []
        self._figures: Options = []
        self._controls: Options = []
        self._left, self._right, self.notice = Form(self._document), Form(self._document), Notice()
        self._add_steps(self._left, preview, hand_out)
        self._add_words(self._right)
        area = QScrollArea(widgetResizable=True)
        area.setWidget(self._right)
        self._right.box.setContentsMargins(0, 0, 8, 0)
        self._left.setFixedWidth(theme.px(250))
        columns, layout = QHBoxLayout(), QVBoxLayout(self)
        columns.setSpacing(16)
        columns.addWidget(self._left)
        columns.addWidget(area, 1)
        layout.addWidget(self.notice)
        layout.addLayout(columns)
        self.resize(min(theme.px(900), parent.width()), min(theme.px(700), parent.height() - 40))
        self._document.changed.connect(self.sync)

    def _add_steps(self, form: Form, preview: Callable[[int], object], hand_out: Action) -> None:
        def show(w: Workspace) -> None:
            with QSignalBlocker(listing):
                listing.select(
                    [(n, f"{n + 1}. {step.title}") for n, step in enumerate(steps_of(w))], self.index
                )

        of_lesson = partial(_field, Setting(lessons.own, authoring.with_lesson))
        form.line("lesson_title", of_lesson("title"))
        assignment_fields.for_lesson(form, of_lesson)
        listing = form.add(Listing(), show)
        name_control(listing, "lesson_steps")
        listing.currentRowChanged.connect(self.select)
        row = form.row()
        row.button("up", lambda: self._move(-1), "link", enabled=lambda _: self.index > 0)
        row.button("down", lambda: self._move(1), "link", enabled=lambda w: self.index + 1 < len(steps_of(w)))
        row.edit("remove", lambda w: with_steps(w, spliced(steps_of(w), self.index)), "link")
        form.button("add_this_screen", self.add_screen)
        form.edit("use_this_screen", self._with_this_screen, enabled=lambda w: not self._step.get(w).review)
        form.button(
            "add_a_review",
            lambda: self._add(Step("Score and review", review=True, id=authoring.new_id())),
            when=lambda w: (
                any(each.choices for each in steps_of(w))
                and not any(each.review for each in steps_of(w))
                and not assignments.in_work(w)
            ),
        )
        form.box.addStretch(1)
        form.button("preview_step", lambda: preview(self.index), "primary")
        form.button("hand_out", hand_out)
        form.add(button("Close", self.close))

    def _add_words(self, form: Form) -> None:
        def field(name: str) -> Setting:
            return _field(self._step, name)

        def count(w: Workspace) -> int:
            return len(self._step.get(w).choices)

        def with_choice(w: Workspace) -> Workspace:
            return field("choices").put(w, (*field("choices").get(w), Choice("", id=authoring.new_id())))

        form.line("step_title", field("title"))
        form.area("step_text", field("text")).setFixedHeight(theme.px(56))
        form.line("step_question", field("question"), "With no choices, students write an answer")
        form.rebuilt(lambda w: (self._step.get(w).id, count(w)), self._add_choices)
        form.edit(
            "new_choice",
            with_choice,
            "link",
            when=lambda w: count(w) < MOST_CHOICES and not (field("number").get(w) or field("report").get(w)),
        )
        assignment_fields.for_step(form, field, self._numbers)
        practice = form.group(when=lambda w: not assignments.in_work(w))
        headline = practice.line("step_headline", field("headline"), "Answer the question in one sentence")
        self._add_inserter(practice, "result_in_headline", headline.insert)
        explanation = practice.area("step_explanation", field("explain"))
        explanation.setFixedHeight(theme.px(56))
        self._add_inserter(practice, "result_in_explanation", explanation.insertPlainText)
        form.choice("step_figure", field("figure"), lambda *_: [("", "The view's first"), *self._figures])
        row = form.row(when=lambda w: not assignments.in_work(w))
        for n in range(lessons.MOST_CONTROLS):
            name = tr("step_control_{n}", "controls", n=n + 1)
            row.choice(name, self._control(n), lambda *_: [("", "None"), *self._controls])
        form.area("step_notes", field("notes"), "Students never get these").setFixedHeight(theme.px(56))
        assignment_fields.for_hand_out(form, partial(_field, Setting(lessons.own, authoring.with_lesson)))
        form.box.addStretch(1)

    def _control(self, place: int) -> Setting:
        names = _field(self._step, "controls")
        return Setting(
            lambda w: "".join(names.get(w)[place : place + 1]),
            lambda w, new: names.put(
                w, tuple(dict.fromkeys(filter(None, spliced(names.get(w), place, new))))
            ),
        )

    def _add_inserter(self, form: Form, id: str, insert: Callable[[str], None]) -> None:
        def picked() -> None:
            if written := combo.value:
                insert(written)

        combo = Combo()
        title = name_control(combo, id) + "…"
        combo.activated.connect(picked)
        Polite(combo)
        form.add(combo, lambda _: combo.offer([("", title), *(each[:2] for each in self._results)], ""))

    def _numbers(self) -> list[tuple[str, str]]:
        return [*((written, words) for written, words, number in self._results if number), ("0", "0")]

    def _add_choices(self, form: Form, w: Workspace) -> None:
        for n in range(len(self._step.get(w).choices)):
            self._add_choice(form, n)

    def _add_choice(self, form: Form, n: int) -> None:
        choices = _field(self._step, "choices")
        choice = _item(choices, lambda: n)
        right = _field(choice, "right")

        def name(id: str) -> str:
            return tr(id, "controls", n=n + 1)

        def verdict(w: Workspace) -> Any:
            return rule if (rule := right.get(w)) in (True, False, OTHERWISE) else IF

        def with_verdict(w: Workspace, new: object) -> Workspace:
            first, second = (self._numbers() * 2)[:2]
            return right.put(w, f"{first[0]} < {second[0]}" if new == IF else new)

        def part(place: int) -> Setting:
            """Of the rule's first condition. A lesson file can have more, and they stay."""

            def put(w: Workspace, new: str) -> Workspace:
                first, *others = lessons.conditions(right.get(w))
                return right.put(w, " and ".join(map(" ".join, [spliced(first, place, new), *others])))

            return Setting(lambda w: lessons.conditions(right.get(w))[0][place], put)

        row = form.row()
        row.line(name("choice_{n}"), _field(choice, "text"), name("choice_{n}"), titled=False)
        self._add_bare(
            row, name("choice_{n}_is"), Setting(verdict, with_verdict), lambda: VERDICTS
        ).setMinimumContentsLength(14)
        row.edit(
            name("remove_choice_{n}"), lambda w: choices.put(w, spliced(choices.get(w), n)), "link"
        ).setText("Remove")
        rule = form.row(when=lambda w: verdict(w) == IF)
        self._add_bare(rule, name("choice_{n}_first_result"), part(0), self._numbers)
        self._add_bare(rule, name("choice_{n}_comparison"), part(1), lambda: COMPARISONS).setFixedWidth(
            theme.px(105)
        )
        self._add_bare(rule, name("choice_{n}_second_result"), part(2), self._numbers)
        form.line(
            name("choice_{n}_feedback"),
            _field(choice, "feedback"),
            name("choice_{n}_feedback"),
            when=lambda w: not assignments.in_work(w),
            titled=False,
        )

    def _add_bare(self, form: Form, name: str, setting: Setting, options: Callable[[], Options]) -> Combo:
        """A choice with no title above it. A value that is not on offer is shown as it is written."""

        def offered(w: Workspace, _outline: object) -> Options:
            now = setting.get(w)
            return [*options(), *[(now, str(now))] * (now not in dict(options()))]

        combo = form.choice(name, setting, offered)
        form.box.setStretch(form.box.count() - 1, options() not in (VERDICTS, COMPARISONS))
        for title in form.findChildren(Label):
            title.hide()
        return combo

    def _with_this_screen(self, w: Workspace) -> Workspace:
        old, new = self._step.get(w), authoring.screen(w, self._view().id)
        kept = (
            old if old.view == new.view else replace(old, figure="", controls=(), bars=(), point="", holds="")
        )
        return self._step.put(w, replace(kept, view=new.view, set=new.set, models=(), add=(), select=""))

    def add_screen(self) -> None:
        """A typed text goes onto the slide, since the view's result is about it."""
        view = self._view()
        step = authoring.screen(self._document.workspace, view.id)
        self._add(replace(step, controls=(TYPED,) * bool(control_at(view, TYPED))))

    def _add(self, step: Step) -> None:
        w = self._document.workspace
        self.index = len(steps_of(w))
        self._document.edit("adding a step", with_steps(w, (*steps_of(w), step)))
        self.present()

    def _move(self, by: int) -> None:
        steps = list(steps_of(self._document.workspace))
        steps.insert(self.index + by, steps.pop(self.index))
        self.index += by
        self._document.edit("moving a step", with_steps(self._document.workspace, steps))

    def select(self, index: int) -> None:
        self.index = index
        self.sync()

    def present(self) -> None:
        self.show()
        self.sync()
        self.raise_()
        self.activateWindow()

    def sync(self) -> None:
        w = self._document.workspace
        lesson = None if authoring.is_students_copy(w) else lessons.own(w)
        if not lesson:
            self.hide()
        if not (lesson and self.isVisible()):
            return
        self.index = min(self.index, len(lesson.steps) - 1)
        step = lesson.steps[self.index]
        if self._listed != (step.view, step.set):
            self._listed = (step.view, step.set)
            self._list(lesson, step, w)
        self.notice.say()
        self._left.sync()
        self._right.sync()

    def _list(self, lesson: lessons.Lesson, step: Step, w: Workspace) -> None:
        """Finds what the step's screen offers: its controls, its figures and its live results."""

        def work(progress: Progress) -> tuple[list[tuple[str, str, bool]], Options]:
            facts = studies.teaching.live_results.LiveResults(
                lessons.workspace_for(lesson, step, w, w), step.view_id, progress
            )
            return [*facts.listed()], [
                (each.id, each.title or views.title(step.view_id)) for each in facts.figures
            ]

        def done(found: tuple[list[tuple[str, str, bool]], Options]) -> None:
            self._results, self._figures = found
            self.sync()

        def failed(error: Exception) -> None:
            self._listed = None
            (self.say if isinstance(error, UserError) else self._services.report)(error)

        self._results, self._figures, self._controls = [], [], []
        if step.view_id in views.IDS:
            view = make_view(step.view_id, self._services)
            view.controls.sync()
            view.top.sync()
            usable = [each for each in controls_of(view) if not isinstance(each, QPushButton)]
            self._controls = list({each.property("id"): each.accessibleName() for each in usable}.items())
            view.deleteLater()
        self._services.runner.submit(Request(self, work, done, failed))

    def say(self, error: Exception) -> None:
        self.notice.say(str(error))
