"""The lesson editor's fields for a question's choices."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cycleswap_gui.content import assignments, lessons
from cycleswap_gui.content.lessons import OTHERWISE
from cycleswap_gui.panel.labels import tr
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.lessons.editing.offers import Offers
from cycleswap_gui.ui.widgets.controls import Combo, Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.recipe import fields_of
from cycleswap_gui.workspace import Workspace, spliced

IF = "if"
"""In the list of verdicts, it stands for any condition."""
VERDICTS: Options = [
    (False, "Incorrect"),
    (True, "Correct"),
    (IF, "Correct if…"),
    (OTHERWISE, "Correct if no other is"),
]
COMPARISONS: Options = [("<", "is below"), (">", "is above"), ("=", "equals")]
COMPARISON_PX = 105
LEFT, COMPARISON, RIGHT = range(3)
"""The parts of a condition."""


def item_of(items: Setting, index: Callable[[], int]) -> Setting:
    """Return the setting for one item of a tuple. `index` says which, at the time of each use."""
    return Setting(
        lambda w: items.get(w)[index()],
        lambda w, item: items.put(w, spliced(items.get(w), index(), item)),
    )


def add_choice(form: Form, choices: Setting, index: int, offers: Offers) -> None:
    """Add the fields of one choice: its words, when it is correct, and its feedback."""
    field = fields_of(item_of(choices, lambda: index))
    right = field("right")
    verdict = _verdict_of(right, offers)
    label = partial(tr, section="controls", n=index + 1)

    form.line(label("choice_{n}"), field("text"), label("choice_{n}"), titled=False)
    row = form.row()
    row.box.setStretchFactor(_add_list(row, label("choice_{n}_is"), verdict, lambda: VERDICTS), 1)
    remove = row.edit(
        label("remove_choice_{n}"), lambda w: choices.put(w, spliced(choices.get(w), index)), "link"
    )
    remove.setText("Remove")

    condition = form.group(when=lambda w: verdict.get(w) == IF)
    _add_list(condition, label("choice_{n}_first_result"), _part_of(right, LEFT), offers.numbers)
    row = condition.row()
    comparison = _add_list(
        row, label("choice_{n}_comparison"), _part_of(right, COMPARISON), lambda: COMPARISONS
    )
    comparison.setFixedWidth(theme.px(COMPARISON_PX))
    _add_list(row, label("choice_{n}_second_result"), _part_of(right, RIGHT), offers.numbers)

    feedback = label("choice_{n}_feedback")
    form.line(feedback, field("feedback"), feedback, when=lambda w: not assignments.in_work(w), titled=False)


def _verdict_of(right: Setting, offers: Offers) -> Setting:
    """Return a choice's `right` as one of `VERDICTS`. A new condition compares the first two numbers on offer."""

    def get(w: Workspace) -> Any:
        rule = right.get(w)
        return rule if rule in (True, False, OTHERWISE) else IF

    def put(w: Workspace, verdict: object) -> Workspace:
        if verdict != IF:
            return right.put(w, verdict)
        numbers = [written for written, _ in offers.numbers()]
        second = numbers[1] if len(numbers) > 1 else numbers[0]
        return right.put(w, f"{numbers[0]} < {second}")

    return Setting(get, put)


def _part_of(right: Setting, part: int) -> Setting:
    """Return the setting for one part of a choice's first condition. A lesson file can have more, and they stay."""

    def put(w: Workspace, new: str) -> Workspace:
        first, *others = lessons.conditions(right.get(w))
        conditions = [spliced(first, part, new), *others]
        return right.put(w, " and ".join(" ".join(condition) for condition in conditions))

    return Setting(lambda w: lessons.conditions(right.get(w))[0][part], put)


def _add_list(form: Form, label: str, setting: Setting, options: Callable[[], Options]) -> Combo:
    """Add a drop-down list with no title. A value that is not on offer is added to it, as it is written."""

    def offered(w: Workspace, _outline: object) -> Options:
        value = setting.get(w)
        if value in dict(options()):
            return options()
        return [*options(), (value, str(value))]

    return form.choice(label, setting, offered, titled=False)
