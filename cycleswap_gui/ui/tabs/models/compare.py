"""The comparison: every model on one split, and the selected model's settings."""

from collections.abc import Hashable

from cycleswap_gui import limits, recipes, studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.recipe import add_learner, add_measure, classes, fields_of
from cycleswap_gui.workspace import Workspace, changed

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
    title = "Compare"

    def build(self) -> None:
        self._best = -1
        form, at = self.controls, self._index
        add_measure(form)
        recipe = Setting(lambda w: w.recipes[at(w)], lambda w, new: recipes.updated(w, at(w), new))
        chosen = form.group(when=lambda w: at(w) >= 0)
        chosen.line("Selected model", fields_of(recipe)("name"))
        add_rest = add_learner(chosen, recipe)
        chosen.button("Edit its features…", self._edit_features)
        chosen.button("Show the code", self.services.show_code)
        row = chosen.row()
        row.edit("Copy", lambda w: recipes.added(w, recipe.get(w), at(w)), "link")
        row.edit("Up", lambda w: recipes.moved(w, at(w), -1), "link", enabled=lambda w: at(w) > 0)
        row.edit(
            "Down", lambda w: recipes.moved(w, at(w), 1), "link", enabled=lambda w: at(w) < len(w.recipes) - 1
        )
        row.edit("Remove", lambda w: recipes.removed(w, at(w)), "link", enabled=lambda w: len(w.recipes) > 1)
        form.check("Try 30 other splits", "looking.many_splits")

        more = form.more()
        add_rest(more.group(when=lambda w: at(w) >= 0))
        more.choice("Choose the test rows", "split.by", _splits)
        folds = [(1, "One held-out quarter"), *((count, f"{count} folds") for count in range(2, 21))]
        more.choice("Test on", "split.folds", folds)
        more.number("Split's seed", "split.seed", 0, limits.SEED, when=lambda w: w.split.by != "time")
        more.choice("Scaling of numbers", "scaling", SCALINGS)

    def _index(self, w: Workspace) -> int:
        """The selected recipe; until one is chosen, the one that the chart picked; -1 before there is a chart."""
        return next((n for n in (w.looking.model, self._best) if 0 <= n < len(w.recipes)), -1)

    def _edit_features(self) -> None:
        w = self.document.workspace
        self.document.edit("editing a model", changed(w, "draft", w.recipes[self._index(w)]))
        self.services.go("Features", "Build")

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.comparison.chart(w, progress)

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.comparison.Chart)
        self._best = panel.selected
        self.sync()

    def choose(self, key: Hashable) -> None:
        self.document.look(model=key)
