"""The lesson editor's fields for an assignment."""

from collections.abc import Callable

from cycleswap_gui import limits
from cycleswap_gui.content import assignments, own_rows
from cycleswap_gui.ui.lessons.editing.offers import FIXED_NUMBER
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Imported, Workspace

Field = Callable[[str], Setting]
"""Gives the setting for a field of the lesson, or of the step, by its name."""
MOST_POINTS = 1000


def for_lesson(form: Form, field: Field) -> None:
    """Add the tick that makes a lesson an assignment, and the settings of a whole assignment."""

    def rows(w: Workspace) -> int:
        return own_rows.count(w.source, field("rows").get(w))

    def make_assignment(w: Workspace, is_assignment: bool) -> Workspace:
        """An assignment starts without the computed sentences, since they often give its answers away."""
        w = field("assignment").put(w, is_assignment)
        return field("sentences").put(w, not is_assignment)

    form.check("is_an_assignment", Setting(field("assignment").get, make_assignment))
    more = form.group(when=assignments.in_work)
    more.check("show_sentences", field("sentences"))
    more.number("rows_for_each", Setting(rows, field("rows").put), limits.FEWEST_ROWS, limits.ROWS, step=100)


def for_hand_out(form: Form, field: Field) -> None:
    """Add the choice of what students get of an opened table, beyond what the steps use."""

    def columns(w: Workspace, _outline: object) -> Options:
        return [(name, name) for name in w.source.cells.names] if isinstance(w.source, Imported) else []

    more = form.group(when=lambda w: isinstance(w.source, Imported)).more("more_for_students")
    more.ticks("also_hand_out", field("columns"), columns)
    more.check("hand_out_all_rows", field("all_rows"))


def for_step(form: Form, field: Field, numbers: Callable[[], Options]) -> None:
    """Add how a question is marked: the report or a correct number, the tolerance, and the points.

    `numbers` gives the step's live results that are numbers.
    """
    number = field("number")
    report = field("report")
    tolerance = field("tolerance")

    def listed_number(w: Workspace) -> str:
        """Return the correct number as the list has it, where one entry stands for every fixed number."""
        written: str = number.get(w)
        return written if not written or written.startswith("{") else FIXED_NUMBER

    def options(w: Workspace, _outline: object) -> Options:
        return _correct_numbers(numbers(), field("view_id").get(w), listed_number(w))

    def is_written_answer(w: Workspace) -> bool:
        has_other_answer = field("choices").get(w) or number.get(w) or report.get(w)
        return assignments.in_work(w) is not None and not has_other_answer

    form.check("asks_for_report", report, when=lambda w: report.get(w) or is_written_answer(w))
    form.choice(
        "right_number",
        Setting(listed_number, number.put),
        options,
        when=lambda w: number.get(w) or is_written_answer(w),
    )
    marking = form.group(when=assignments.in_work)
    row = marking.row(when=number.get)
    row.line("fixed_number", number, when=lambda w: listed_number(w) == FIXED_NUMBER, at_end=True)
    row.line("tolerance", Setting(lambda w: str(tolerance.get(w)), tolerance.put), "1% or 0.5")
    marking.number("points", field("points"), 0, MOST_POINTS, 2)


def _correct_numbers(numbers: Options, view: str, current: str) -> Options:
    """Return the list for a step's correct number: none, a fixed one, the live results, and the current value."""
    labels = {"": "None: I will mark the student's words", FIXED_NUMBER: "A fixed number"}
    for written, label in numbers:
        # The comparison's bars and cells repeat its models' scores, which are much quicker to mark.
        repeats_a_score = view == "models/compare" and written.startswith(("{bar", "{cell"))
        if not repeats_a_score:
            labels.setdefault(written, label)
    labels.setdefault(current, current)
    return list(labels.items())
