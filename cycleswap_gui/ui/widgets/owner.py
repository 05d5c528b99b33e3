"""The fields for the name and the ID of the document's owner."""

from cycleswap_gui.content import authoring
from cycleswap_gui.ui.widgets.form import Form


def add_name_and_id(form: Form) -> None:
    """Add the two fields. In an assignment they are only shown, since a change there must be recorded."""

    def is_fixed(_w: object) -> bool:
        return authoring.is_students_copy(form.document.own)

    editable = form.group(when=lambda w: not is_fixed(w))
    editable.line("your_name", "student.name")
    editable.line("your_student_id", "student.id")
    editable.text("If this is another person's work, choose File > New.", when=lambda w: w.student.id)
    form.text(
        lambda w: f"{w.student.name} · {w.student.id}. To change this, choose “Change” in the assignment.",
        when=lambda w: is_fixed(w) and w.student.id,
    )
