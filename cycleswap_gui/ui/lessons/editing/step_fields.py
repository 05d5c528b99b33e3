"""The lesson editor's fields for one step."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from cycleswap_gui.content import assignments, authoring, lessons
from cycleswap_gui.content.lessons import Choice
from cycleswap_gui.panel.labels import tr
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.lessons.editing import assignment_fields
from cycleswap_gui.ui.lessons.editing.choice_fields import add_choice
from cycleswap_gui.ui.lessons.editing.offers import Offers
from cycleswap_gui.ui.widgets.controls import Combo, LeaveToWindow
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.recipe import fields_of
from cycleswap_gui.ui.widgets.text import name_control
from cycleswap_gui.workspace import Workspace, spliced

MOST_CHOICES = 6
TWO_LINES_PX = 56
"""The height of a box for text."""


def add_step_fields(form: Form, step: Setting, offers: Offers) -> QLineEdit:
    """Add all the fields of a step, and return the first, which is for its title."""
    field = fields_of(step)
    title = form.line("step_title", field("title"))
    form.area("step_text", field("text")).setFixedHeight(theme.px(TWO_LINES_PX))
    _add_question(form, step, offers)
    assignment_fields.for_step(form, field, offers.numbers)
    _add_result_words(form.group(when=_is_practice), step, offers)
    form.choice("step_figure", field("figure"), lambda *_: [("", "The view's first"), *offers.figures])
    row = form.row(when=_is_practice)
    for place in range(lessons.MOST_CONTROLS):
        label = tr("step_control_{n}", "controls", n=place + 1)
        row.choice(label, _control_at(field("controls"), place), lambda *_: [("", "None"), *offers.controls])
    notes = form.area("step_notes", field("notes"), "Students never get these")
    notes.setFixedHeight(theme.px(TWO_LINES_PX))
    return title


def _is_practice(w: Workspace) -> bool:
    """Return whether the lesson is no assignment. Only then do students get its explanations."""
    return assignments.in_work(w) is None


def _add_question(form: Form, step: Setting, offers: Offers) -> None:
    """Add the question, its choices, and the button for one more choice."""
    choices = fields_of(step)("choices")

    def add_choices(inner: Form, w: Workspace) -> None:
        for index in range(len(choices.get(w))):
            add_choice(inner, choices, index, offers)

    def with_new_choice(w: Workspace) -> Workspace:
        return choices.put(w, (*choices.get(w), Choice("", id=authoring.new_id())))

    def can_add_a_choice(w: Workspace) -> bool:
        asks_for_something_else = step.get(w).number or step.get(w).report
        return len(choices.get(w)) < MOST_CHOICES and not asks_for_something_else

    form.line("step_question", fields_of(step)("question"), "With no choices, students write an answer")
    form.rebuilt(lambda w: (step.get(w).id, len(choices.get(w))), add_choices)
    form.edit("new_choice", with_new_choice, "link", when=can_add_a_choice)


def _add_result_words(form: Form, step: Setting, offers: Offers) -> None:
    """Add the headline and the explanation, each with a list of live results to insert."""
    field = fields_of(step)
    headline = form.line("step_headline", field("headline"), "Answer the question in one sentence")
    _add_inserter(form, "result_in_headline", headline.insert, offers)
    explanation = form.area("step_explanation", field("explain"))
    explanation.setFixedHeight(theme.px(TWO_LINES_PX))
    _add_inserter(form, "result_in_explanation", explanation.insertPlainText, offers)


def _add_inserter(form: Form, id: str, insert: Callable[[str], None], offers: Offers) -> None:
    """Add a list of the live results. It gives the picked one to `insert`, and then shows its own title again."""

    def insert_picked() -> None:
        if combo.value:
            insert(combo.value)

    def show(_w: Workspace) -> None:
        combo.offer([("", f"{title}…"), *((offer.written, offer.label) for offer in offers.results)], "")

    combo = Combo()
    title = name_control(combo, id)
    combo.activated.connect(insert_picked)
    LeaveToWindow(combo)
    form.add(combo, show)


def _control_at(controls: Setting, place: int) -> Setting:
    """Return the setting for one of the slide's controls; "" is none. No control is stored twice."""

    def get(w: Workspace) -> str:
        names: tuple[str, ...] = controls.get(w)
        return names[place] if place < len(names) else ""

    def put(w: Workspace, new: str) -> Workspace:
        names = [name for name in spliced(controls.get(w), place, new) if name]
        return controls.put(w, tuple(dict.fromkeys(names)))

    return Setting(get, put)
