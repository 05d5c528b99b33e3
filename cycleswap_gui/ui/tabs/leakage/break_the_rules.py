"""Let the test rows in on purpose, and see how much it changes the score."""

from collections.abc import Hashable

from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.recipe import add_measure
from cycleswap_gui.workspace import replace_at

RULES = [
    ("training", "Training on test rows"),
    ("keywords", "Keywords from test rows"),
    ("alpha", "Alpha from test rows"),
    ("vectoriser", "Vectoriser on all rows"),
]


class BreakTheRulesView(View):
    def build(self) -> None:
        form = self.controls
        form.text("The rule: learn and choose everything from the training rows only.", "title")
        form.choice("break_it_with", "looking.leakage.sin", RULES)
        form.number(
            "keywords",
            "looking.leakage.keywords",
            1,
            200,
            step=10,
            when=lambda w: w.looking.leakage.sin == "keywords",
        )
        form.number("rows_at_most", "looking.leakage.rows", 40, 5_000, step=100)
        form.text("Try fewer rows: the gap is larger in a small table.")
        add_measure(form)

    def choose(self, key: Hashable) -> None:
        self.document.edit("", replace_at(self.document.workspace, "looking.leakage.sin", key))
