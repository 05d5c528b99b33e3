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
    """The parts of a workspace that a finding depends on. If they change, the finding is out of date."""
    hunt_seed = w.leakage.hunt.seed if w.leakage.hunt else None
    return w.source, w.roles, w.split, w.leakage.all_fixes, hunt_seed


class Question:
    """The question about one finding. A view adds the buttons once, and calls `show` for each result."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.finding: Finding | None = None
        self.fix = ""
        """The id of the fix's button; "" if there is no fix to apply."""
        self._shown_for: object = None
        self._buttons: dict[str, QPushButton] = {}

    @property
    def text(self) -> str:
        """The question, or "" if there is none."""
        return self.finding.question if self.finding else ""

    def add_answer(self, form: Form, leaks: bool) -> None:
        """Add the button that answers that this is a leak, or that it is none. The answer given stays down."""
        id = "no" if leaks else "yes"

        def add_button(target: Form) -> QPushButton:
            answer = target.button(id, lambda: self._answer(leaks))
            self._buttons[id] = answer
            answer.setCheckable(True)
            answer.clicked.connect(target.sync)
            target.watch(lambda w: answer.setChecked(self._given_answer(w) is leaks))
            return answer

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
        """Label the buttons for a finding, which was made for the workspace `w`.

        `fix` is the id of the fix's label. With `fix_answers`, the fix's button also answers that this is a leak.
        """
        self.finding = finding
        self.fix = fix
        self._shown_for = _data_of(w) if w else None
        labels = {"fix": fix or "fix_it"}
        if finding and finding.question:
            labels |= {"yes": Name("yes", finding.card.yes), "no": Name("no", finding.card.no)}
            if fix and fix_answers:
                labels["fix"] = Name(fix, f"{finding.card.no}: {tr(fix, 'controls').lower()}")
        for key, label in labels.items():
            self._buttons[key].setText(caption(name_control(self._buttons[key], label)))

    def _given_answer(self, w: Workspace) -> bool | None:
        """True if the user has answered that this is a leak, False if that it is none, and None with no answer."""
        return studies.leak_labels.answer(w, self.finding.candidate) if self.finding else None

    def _current(self) -> "Candidate | None":
        """The finding's candidate leak, or None if the finding is about an earlier table or split."""
        if self.finding and self._shown_for == _data_of(self._document.workspace):
            return self.finding.candidate
        return None

    def _answer(self, leaks: bool) -> None:
        """Record the user's answer in the workspace."""
        if candidate := self._current():
            answered = studies.detection.leak_edits.ruled(self._document.workspace, candidate, leaks)
            self._document.edit("answering a finding", answered)

    def _apply(self) -> None:
        """Add the finding's fix to the workspace."""
        if candidate := self._current():
            fixed = studies.detection.leak_edits.with_fix(self._document.workspace, candidate)
            self._document.edit(f"“{self._buttons['fix'].accessibleName()}”", fixed)
