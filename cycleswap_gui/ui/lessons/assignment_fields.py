"""The lesson editor's fields for an assignment."""

from collections.abc import Callable

from cycleswap_gui import limits
from cycleswap_gui.content import assignments, own_rows
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Imported, Workspace

Field = Callable[[str], Setting]
FIXED = "0"


def for_lesson(form: Form, field: Field) -> None:
    def rows(w: Workspace) -> int:
        return own_rows.count(w.source, field("rows").get(w))

    form.check("is_an_assignment", field("assignment"))
    more = form.group(when=assignments.in_work)
    more.check("show_sentences", field("sentences"))
    more.number("rows_for_each", Setting(rows, field("rows").put), limits.FEWEST_ROWS, limits.ROWS, step=100)


def for_hand_out(form: Form, field: Field) -> None:
    """What students get of an opened table, beyond what the steps use."""

    def columns(w: Workspace, _outline: object) -> Options:
        return [(name, name) for name in w.source.cells.names] if isinstance(w.source, Imported) else []

    more = form.group(when=lambda w: isinstance(w.source, Imported)).more("more_for_students")
    more.ticks("also_hand_out", field("columns"), columns)
    more.check("hand_out_all_rows", field("all_rows"))


def for_step(form: Form, field: Field, results: Callable[[], Options]) -> None:
    """`results` are the step's live results that are numbers."""
    number, tolerance = field("number"), field("tolerance")

    def kind(w: Workspace) -> str:
        now: str = number.get(w)
        return now if now[:1] in ("", "{") else FIXED

    def kinds(w: Workspace, _outline: object) -> Options:
        known = {"": "None: I will mark the student's words", FIXED: "A fixed number"}
        # The comparison's bars and cells repeat its models' scores, which are much quicker to mark.
        again = ("{bar", "{cell") * (field("view_id").get(w) == "models/compare")
        known |= {
            text: words for text, words in results() if text not in known and not text.startswith(again)
        }
        return [*known.items(), *[(kind(w), kind(w))] * (kind(w) not in known)]

    def is_open(w: Workspace) -> bool:
        return bool(assignments.in_work(w)) and not field("choices").get(w)

    report = field("report")
    form.check("asks_for_report", report, when=lambda w: report.get(w) or (is_open(w) and not number.get(w)))
    form.choice(
        "right_number",
        Setting(kind, number.put),
        kinds,
        when=lambda w: number.get(w) or (is_open(w) and not report.get(w)),
    )
    row = form.row(when=assignments.in_work)
    row.line("fixed_number", number, when=lambda w: kind(w) == FIXED, at_end=True)
    row.line("tolerance", Setting(lambda w: str(tolerance.get(w)), tolerance.put), "1% or 0.5", number.get)
    row.number("points", field("points"), 0, 1000, 2)
    row.box.addStretch(1)
