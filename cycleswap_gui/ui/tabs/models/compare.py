"""The comparison: every model on one split, and the selected model's settings."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from cycleswap_gui import limits, studies
from cycleswap_gui.panel import Panel, wording
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.question import Question
from cycleswap_gui.ui.widgets.recipe import add_learner, add_measure, classes, fields_of
from cycleswap_gui.ui.widgets.text import name_control
from cycleswap_gui.workspace import Workspace, recipes, replace_at

if TYPE_CHECKING:
    from cycleswap_gui.studies.cautions import Caution
    from cycleswap_gui.studies.models.search import Winner

SCALES = [("as it is", "As it is"), ("log", "Log"), ("capped", "Capped in training")]
SCALINGS = [("standardise", "Standardise"), ("powers of ten", "Powers of ten")]


def _splits(w: Workspace, _: object) -> Options:
    offered = {
        ("random", "At random"): classes(w) or w.split.by != "stratified",
        ("stratified", "Stratified by class" if classes(w) else "At random"): classes(w),
        ("group", "By whole groups"): w.roles.group,
        ("time", "By time"): w.roles.time,
    }
    return [option for option, applies in offered.items() if applies or option[0] == w.split.by]


class CompareView(View):
    def build(self) -> None:
        self._best, self._alpha = -1, ""
        self._caution: Caution | None = None
        self._winner: Winner | None = None
        form, at = self.controls, self._index
        add_measure(form)
        form.choice("target_scale", "target_scale", SCALES, when=lambda w: not classes(w))
        recipe = Setting(lambda w: w.recipes[at(w)], lambda w, new: recipes.updated(w, at(w), new))
        chosen = form.group(when=lambda w: at(w) >= 0)
        chosen.line("selected_model", fields_of(recipe)("name"))
        add_rest = add_learner(chosen, recipe)
        chosen.text(lambda _: wording.capital(self._alpha), when=lambda _: self._alpha)
        chosen.button("edit_its_features", self._edit_features)
        chosen.button("show_the_code", self.services.show_code)
        row = chosen.row()
        row.edit("copy", lambda w: recipes.added(w, recipe.get(w), at(w)), "link")
        row.edit("up", lambda w: recipes.moved(w, at(w), -1), "link", enabled=lambda w: at(w) > 0)
        row.edit(
            "down", lambda w: recipes.moved(w, at(w), 1), "link", enabled=lambda w: at(w) < len(w.recipes) - 1
        )
        row.edit("remove", lambda w: recipes.removed(w, at(w)), "link", enabled=lambda w: len(w.recipes) > 1)
        form.button("find_the_best_recipe", self._search, "primary")
        form.group(when=lambda w: not any(r.meaning for r in w.recipes)).edit(
            "add_meaning", recipes.with_meaning
        )
        self.top.text(lambda _: self._winner.account if self._winner else "", when=self._has_winner)
        self._add_question()
        advice = self.top.row(when=lambda _: self._caution and self._caution.remedy)
        self._remedy = advice.button("fix_it", self._follow_advice, "primary")
        advice.box.addStretch(1)
        more = form.more()
        more.check("try_30_other_splits", "looking.many_splits")
        add_rest(more.group(when=lambda w: at(w) >= 0))
        more.choice("choose_the_test_rows", "split.by", _splits)
        more.check(
            "new_groups_only", "split.new_groups", when=lambda w: w.split.by == "time" and w.roles.group
        )
        more.check("keep_copies_together", "split.copies_together")
        folds = [(1, "One set of test rows"), *((count, f"{count} folds") for count in range(2, 21))]
        more.choice("test_on", "split.folds", folds)
        more.number("split_s_seed", "split.seed", 0, limits.SEED, when=lambda w: w.split.by != "time")
        more.check("never_negative", "never_negative", when=lambda w: not classes(w))
        more.choice("scaling_of_numbers", "scaling", SCALINGS)

    def _add_question(self) -> None:
        """Under a headline that asks: "yes", and the fix or else "no"."""
        self.question = Question(self.document)
        row = self.top.row(when=lambda _: self.question.finding)
        self.question.add_answer(row, leaks=False)
        self.question.add_answer(row.group(when=lambda _: not self.question.fix), leaks=True)
        self.question.add_fix(row)
        row.button("see_the_evidence", self._see_the_evidence, "link")
        row.box.addStretch(1)

    def _see_the_evidence(self) -> None:
        if finding := self.question.finding:
            self.document.look("leakage", show="findings", finding=finding.candidate.key)
            self.services.go("leakage/findings")

    def _index(self, w: Workspace) -> int:
        """The selected recipe; until one is chosen, the one that the chart picked; -1 before there is a chart."""
        return next((n for n in (w.looking.model, self._best) if 0 <= n < len(w.recipes)), -1)

    def _search(self) -> None:
        asked = self.document.workspace

        def add(winner: "Winner") -> None:
            w = self.document.workspace
            if (w.source, w.roles, w.split, w.leakage) == (
                asked.source,
                asked.roles,
                asked.split,
                asked.leakage,
            ):
                self._winner = winner
                self.document.edit("finding the best model", winner.added_to(w))
                self.sync()

        self.services.runner.submit(
            Request(
                "search", lambda p: studies.models.search.best_recipe(asked, p), add, self.services.report
            )
        )

    def _has_winner(self, w: Workspace) -> bool:
        return bool(self._winner and self._index(w) >= 0 and self._winner.added_to(w) == w)

    def _follow_advice(self) -> None:
        w = self.document.workspace
        for path, value in self._caution.changes if self._caution and self.answered == w else ():
            w = replace_at(w, path, value)
        self.document.edit(f"“{self._remedy.text()}”", w)

    def _edit_features(self) -> None:
        w = self.document.workspace
        self.document.edit("editing a model", replace_at(w, "draft", w.recipes[self._index(w)]))
        self.services.go("features/build")

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.models.compare.ComparePanel)
        self._best, self._alpha, self._caution = (
            panel.selected,
            panel.alpha,
            None if self.covered else panel.caution,
        )
        if panel.doubt and panel.doubt.asks and not self.covered:
            self.question.show(panel.doubt.finding, panel.doubt.fix, self.answered, fix_answers=True)
        else:
            self.question.show(None, "", None)
        if panel.caution and panel.caution.remedy:
            self._remedy.setText(name_control(self._remedy, panel.caution.remedy))
        self.sync()

    def choose(self, key: Hashable) -> None:
        self.document.look(model=key)
