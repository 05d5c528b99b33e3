"""The buttons that answer a finding's question or apply its fix. Compare and Findings both have them."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPushButton

from cycleswap_gui import studies
from cycleswap_gui.panel.labels import Name, tr
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.text import caption, name_control
from cycleswap_gui.workspace import Workspace

if TYPE_CHECKING:
    from cycleswap_gui.engine.leakage.candidate import Candidate
    from cycleswap_gui.studies.detection.findings import Finding


def _data_of(w: Workspace) -> object:
    return w.source, w.roles, w.split, w.leakage.all_fixes, w.leakage.hunt and w.leakage.hunt.seed


class Question:
    """A view adds the buttons once, and calls `show` for each result."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.finding: Finding | None = None
        self.fix = ""
        """The id of the fix's button; "" if there is no fix to apply."""
        self._shown_for: object = None
        self._buttons: dict[str, QPushButton] = {}

    @property
    def text(self) -> str:
        return self.finding.question if self.finding else ""

    def add_answer(self, form: Form, leaks: bool) -> None:
        """The button of the answer that was given stays down."""
        id = "no" if leaks else "yes"

        def add_button(target: Form) -> QPushButton:
            given = self._buttons[id] = target.button(id, lambda: self._answer(leaks))
            given.setCheckable(True)
            given.clicked.connect(target.sync)
            target.watch(lambda w: given.setChecked(self._ruling(w) is leaks))
            return given

        form.define(add_button)

    def add_fix(self, form: Form) -> None:
        """Add the button that applies the fix. It shows while there is one."""

        def add_button(target: Form) -> QPushButton:
            self._buttons["fix"] = target.button("fix_it", self._apply, "primary", when=lambda _: self.fix)
            return self._buttons["fix"]

        form.define(add_button)

    def show(
        self, finding: "Finding | None", fix: str, w: Workspace | None, fix_answers: bool = False
    ) -> None:
        """`w` is the workspace that the finding was made for. With `fix_answers`, the fix's button also says "no"."""
        self.finding, self.fix, self._shown_for = finding, fix, w and _data_of(w)
        labels = {"fix": fix or "fix_it"}
        if finding and finding.question:
            labels |= {"yes": Name("yes", finding.card.yes), "no": Name("no", finding.card.no)}
            if fix and fix_answers:
                labels["fix"] = Name(fix, f"{finding.card.no}: {tr(fix, 'controls').lower()}")
        for key, label in labels.items():
            self._buttons[key].setText(caption(name_control(self._buttons[key], label)))

    def _ruling(self, w: Workspace) -> bool | None:
        return studies.leak_labels.answer(w, self.finding.candidate) if self.finding else None

    def _current(self) -> "Candidate | None":
        """A finding on screen may be about an earlier table, or come from before an error."""
        if self.finding and self._shown_for == _data_of(self._document.workspace):
            return self.finding.candidate
        return None

    def _answer(self, leaks: bool) -> None:
        if candidate := self._current():
            answered = studies.detection.leak_edits.ruled(self._document.workspace, candidate, leaks)
            self._document.edit("answering a finding", answered)

    def _apply(self) -> None:
        if candidate := self._current():
            fixed = studies.detection.leak_edits.with_fix(self._document.workspace, candidate)
            self._document.edit(f"“{self._buttons['fix'].accessibleName()}”", fixed)
