"""Let in what the model must not know, on purpose, and see how much that changes the score."""

from collections.abc import Hashable

from cycleswap_gui.content import views
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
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


def _archived_texts(w: Workspace, outline: Outline) -> Options:
    other_texts = [(name, title) for name, title in outline.of_kind("text") if name != w.roles.text]
    return [("", "An invented status line"), *other_texts]


class BreakTheRulesView(View):
    """One list offers every way to break a rule. The archived text is one part, and the others share the second."""

    def build(self) -> None:
        form = self.controls
        form.text(lambda _: THE_RULE[self.id], "title")
        form.choice("break_it_with", Setting(self._broken_rule, self._break_rule), RULES)
        self.group_for(ARCHIVE, form).choice("archived_text", "roles.archived", _archived_texts)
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

    def _broken_rule(self, w: Workspace) -> str:
        return ARCHIVE if self.id == ARCHIVE else w.looking.leakage.sin

    def _break_rule(self, w: Workspace, rule: str) -> Workspace:
        """Show the part that has this rule, and return the workspace with the rule selected."""
        if rule == ARCHIVE:
            self.select(ARCHIVE)
            return w
        self.select(TEST_ROWS)
        return replace_at(w, "looking.leakage.sin", rule)

    def choose(self, key: Hashable) -> None:
        self.document.look("leakage", sin=key)
