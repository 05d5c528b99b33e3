"""The comparison: every model on one split, and the selected model's settings."""

from collections.abc import Hashable

from cycleswap_gui import limits, studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.recipe import add_learner, add_measure, classes, fields_of
from cycleswap_gui.workspace import Workspace, recipes, replace_at

SCALINGS = [("standardise", "Standardise"), ("powers of ten", "Powers of ten")]


def _splits(w: Workspace, _: object) -> Options:
    offered = {
        ("random", "At random"): True,
        ("stratified", "Stratified by class"): classes(w),
        ("group", "By whole groups"): w.roles.group,
        ("time", "By time"): w.roles.time,
    }
    return [option for option, applies in offered.items() if applies or option[0] == w.split.by]


class CompareView(View):
    def build(self) -> None:
        self._best = -1
        form, at = self.controls, self._index
        add_measure(form)
        recipe = Setting(lambda w: w.recipes[at(w)], lambda w, new: recipes.updated(w, at(w), new))
        chosen = form.group(when=lambda w: at(w) >= 0)
        chosen.line("selected_model", fields_of(recipe)("name"))
        add_rest = add_learner(chosen, recipe)
        chosen.button("edit_its_features", self._edit_features)
        chosen.button("show_the_code", self.services.show_code)
        row = chosen.row()
        row.edit("copy", lambda w: recipes.added(w, recipe.get(w), at(w)), "link")
        row.edit("up", lambda w: recipes.moved(w, at(w), -1), "link", enabled=lambda w: at(w) > 0)
        row.edit(
            "down", lambda w: recipes.moved(w, at(w), 1), "link", enabled=lambda w: at(w) < len(w.recipes) - 1
        )
        row.edit("remove", lambda w: recipes.removed(w, at(w)), "link", enabled=lambda w: len(w.recipes) > 1)
        form.check("try_30_other_splits", "looking.many_splits")

        more = form.more()
        add_rest(more.group(when=lambda w: at(w) >= 0))
        more.choice("choose_the_test_rows", "split.by", _splits)
        folds = [(1, "One held-out quarter"), *((count, f"{count} folds") for count in range(2, 21))]
        more.choice("test_on", "split.folds", folds)
        more.number("split_s_seed", "split.seed", 0, limits.SEED, when=lambda w: w.split.by != "time")
        more.choice("scaling_of_numbers", "scaling", SCALINGS)

    def _index(self, w: Workspace) -> int:
        """The selected recipe; until one is chosen, the one that the chart picked; -1 before there is a chart."""
        return next((n for n in (w.looking.model, self._best) if 0 <= n < len(w.recipes)), -1)

    def _edit_features(self) -> None:
        w = self.document.workspace
        self.document.edit("editing a model", replace_at(w, "draft", w.recipes[self._index(w)]))
        self.services.go("features/build")

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.models.compare.ComparePanel)
        self._best = panel.selected
        self.sync()

    def choose(self, key: Hashable) -> None:
        self.document.look(model=key)
