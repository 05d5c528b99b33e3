"""Let the test rows in on purpose, and see how much it flatters the score."""

from collections.abc import Hashable

from cycleswap_gui import studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.recipe import add_measure
from cycleswap_gui.workspace import Workspace, changed

SINS = [
    ("keywords", "Keywords from test rows"),
    ("alpha", "Alpha from test rows"),
    ("vectoriser", "Vectoriser on all rows"),
]


class RulesView(View):
    title = "Break the rules"

    def build(self) -> None:
        form = self.controls
        form.text("The rule: learn and choose everything from the training rows only.", "title")
        form.choice("Break it with", "looking.leakage.sin", SINS)
        form.number("Keywords", "looking.leakage.keywords", 1, 200, step=10)
        form.number("Rows, at most", "looking.leakage.rows", 40, 5_000, step=100)
        form.text("Try fewer rows: a small test is easier to fool.")
        add_measure(form)

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.leakage.broken_rules(w, progress)

    def choose(self, key: Hashable) -> None:
        self.document.edit("", changed(self.document.workspace, "looking.leakage.sin", key))
