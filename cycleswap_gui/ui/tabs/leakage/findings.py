"""What the detector found, with each finding's question and its fix."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.recipe import add_measure
from cycleswap_gui.ui.widgets.text import name_control
from cycleswap_gui.workspace import Workspace

if TYPE_CHECKING:
    from cycleswap_gui.engine.leakage.finding import Finding

SHOWS = [
    ("findings", "Findings"),
    ("checks", "Every check"),
    ("words", "Strongest words"),
    ("checklist", "Checklist"),
]


def _data_of(w: Workspace) -> object:
    return w.source, w.roles, w.split, w.leakage.all_fixes, w.leakage.hunt and w.leakage.hunt.seed


class FindingsView(View):
    def build(self) -> None:
        self._finding: Finding | None = None
        self._shown_for: object = None
        self._change, self._can_fix = "", False
        form = self.controls
        form.choice("show", "looking.leakage.show", SHOWS)
        asked = form.group(when=lambda _: self._finding and self._finding.question)
        asked.box.setContentsMargins(0, 12, 0, 0)
        asked.text(lambda _: self._finding.question if self._finding else "", "title")
        for label, leaks in (("yes", False), ("no", True)):
            self._add_answer(asked, label, leaks)
        fix = form.group(when=lambda _: self._change)
        fix.box.setContentsMargins(0, 12, 0, 12)
        fix.text(lambda _: self._change, "")
        self.fix_button = fix.button("fix_it", self._apply, "primary", when=lambda _: self._can_fix)
        cleaned = form.group(when=lambda w: w.leakage.all_fixes)
        cleaned.button("save_the_cleaned_table", self._ask_to_save)
        cleaned.edit("take_back_the_fixes", lambda w: studies.leak_edits.without_fixes(w), "link")

        add_measure(more := form.more())
        more.choice(
            "look_for_proxies_of",
            "leakage.audit",
            lambda w, outline: (
                [("", "The group column" if w.roles.group else "Any column of two groups")]
                + [
                    c
                    for c in outline.of_kind("category", "number")
                    if c[0] not in (w.roles.target, w.roles.text)
                ]
            ),
        )

    def _add_answer(self, form: Form, label: str, leaks: bool) -> None:
        """The button of the answer that was given stays down."""
        given = form.button(label, lambda: self._answer(leaks))
        given.setCheckable(True)
        given.clicked.connect(self.sync)
        form.watch(lambda w: given.setChecked(self._ruling(w) is leaks))

    def drawn(self, panel: Panel) -> None:
        self._finding, self._change, self._can_fix = None, "", False
        if isinstance(panel, studies.leakage.findings.FindingsPanel):
            self._finding, self._change, self._can_fix = panel.finding, panel.change, bool(panel.fix)
            self._shown_for = self.answered and _data_of(self.answered)
            self.fix_button.setText(name_control(self.fix_button, panel.fix or "fix_it"))
        self.sync()

    def choose(self, key: Hashable) -> None:
        self.document.look("leakage", finding=key)

    def _ruling(self, w: Workspace) -> bool | None:
        return studies.marks.answer(w, self._finding) if self._finding else None

    def _current(self) -> "Finding | None":
        """A finding on screen may be about an earlier table, or come from before an error."""
        return self._finding if self._shown_for == _data_of(self.document.workspace) else None

    def _answer(self, leaks: bool) -> None:
        if finding := self._current():
            self.document.edit(
                "answering a finding", studies.leak_edits.ruled(self.document.workspace, finding, leaks)
            )

    def _apply(self) -> None:
        if finding := self._current():
            self.document.edit(
                f"“{self.fix_button.text()}”", studies.leak_edits.with_fix(self.document.workspace, finding)
            )

    def _ask_to_save(self) -> None:
        w = self.document.workspace
        self.services.save_table(
            "Save the cleaned table", "Cleaned table", lambda p: studies.data.grids.published(w, p)
        )
