"""What the detector found, with each finding's question and its fix."""

from collections.abc import Hashable

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.question import Question
from cycleswap_gui.ui.widgets.recipe import add_measure
from cycleswap_gui.workspace import Workspace

SHOWS = [
    ("findings", "Findings"),
    ("checks", "Every check"),
    ("words", "Strongest words"),
    ("checklist", "Checklist"),
]


def _columns_to_audit(w: Workspace, outline: Outline) -> Options:
    """Return the columns whose proxies can be looked for, such as a person's gender."""
    taken = (w.roles.target, w.roles.text)
    columns = [(name, title) for name, title in outline.of_kind("category", "number") if name not in taken]
    return [("", "Not chosen"), *columns]


class FindingsView(View):
    """Beside the list of findings are the selected one's question, its two answers and its fix."""

    def build(self) -> None:
        self.question = Question(self.document)
        self._change = ""
        """What the selected finding's fix would change, as a sentence."""
        form = self.controls
        form.choice("show", "looking.leakage.show", SHOWS)
        asked = form.group(when=lambda _: self.question.text)
        asked.box.setContentsMargins(0, 12, 0, 0)
        asked.text(lambda _: self.question.text, "title")
        self.question.add_answer(asked, leaks=False)
        self.question.add_answer(asked, leaks=True)
        fix = form.group(when=lambda _: self._change)
        fix.box.setContentsMargins(0, 12, 0, 12)
        fix.text(lambda _: self._change, "")
        self.question.add_fix(fix)
        cleaned = form.group(when=lambda w: w.leakage.all_fixes)
        cleaned.button("save_the_cleaned_table", self._ask_to_save)
        cleaned.edit("take_back_the_fixes", lambda w: studies.detection.leak_edits.without_fixes(w), "link")

        more = form.more()
        add_measure(more)
        more.choice("look_for_proxies_of", "leakage.audit", _columns_to_audit)

    def drawn(self, panel: Panel) -> None:
        if isinstance(panel, studies.leakage.findings.FindingsPanel):
            self._change = panel.change
            self.question.show(panel.finding, panel.fix, self.answered)
        else:
            self._change = ""
            self.question.show(None, "", None)
        self.sync()

    def choose(self, key: Hashable) -> None:
        self.document.look("leakage", finding=key)

    def _ask_to_save(self) -> None:
        w = self.document.workspace
        self.services.save_csv(
            "Save the cleaned table", "Cleaned table", lambda p: studies.data.grids.published_csv(w, p)
        )
