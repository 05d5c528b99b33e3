"""Let in what the model must not know, on purpose, and see how much that changes the score."""

from collections.abc import Hashable

from cycleswap_gui.content import views
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.recipe import add_measure
from cycleswap_gui.workspace import Workspace, replace_at

ARCHIVE, TEST_ROWS = views.parts("leakage/break_the_rules")
THE_RULE = {
    ARCHIVE: "The rule: use only what you would know when the model is used.",
    TEST_ROWS: "The rule: learn and choose everything from the training rows only.",
}
RULES = [
    (ARCHIVE, "Archived text"),
    ("training", "Training on test rows"),
    ("keywords", "Keywords from test rows"),
    ("alpha", "Alpha from test rows"),
    ("vectoriser", "Vectoriser on all rows"),
]


class BreakTheRulesView(View):
    def build(self) -> None:
        form = self.controls
        form.text(lambda _: THE_RULE[self.id], "title")
        broken = Setting(lambda w: ARCHIVE if self.id == ARCHIVE else w.looking.leakage.sin, self._breaking)
        form.choice("break_it_with", broken, RULES)
        self.group_for(ARCHIVE, form).choice(
            "archived_text",
            "roles.archived",
            lambda w, outline: (
                [("", "An invented status line")]
                + [c for c in outline.of_kind("text") if c[0] != w.roles.text]
            ),
        )
        trials = self.group_for(TEST_ROWS, form)
        trials.number(
            "keywords",
            "looking.leakage.keywords",
            1,
            200,
            step=10,
            when=lambda w: w.looking.leakage.sin == "keywords",
        )
        trials.number("rows_at_most", "looking.leakage.rows", 40, 5_000, step=100)
        trials.text("Try fewer rows: the difference is larger in a small table.")
        add_measure(form)

    def _breaking(self, w: Workspace, rule: str) -> Workspace:
        self.select(ARCHIVE if rule == ARCHIVE else TEST_ROWS)
        return w if rule == ARCHIVE else replace_at(w, "looking.leakage.sin", rule)

    def choose(self, key: Hashable) -> None:
        self.document.look("leakage", sin=key)
