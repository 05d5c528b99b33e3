"""Models > Compare: the controls for the split that all models share, and for the selected model's settings."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from cycleswap_gui import limits, studies
from cycleswap_gui.panel import Panel, wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.question import Question
from cycleswap_gui.ui.widgets.recipe import add_learner, add_measure, classes, fields_of
from cycleswap_gui.ui.widgets.text import name_control
from cycleswap_gui.workspace import Workspace, recipes, replace_at

if TYPE_CHECKING:
    from cycleswap_gui.studies.cautions import Caution
    from cycleswap_gui.studies.models.search import Winner

SCALES = [("as it is", "As it is"), ("log", "Log"), ("capped", "Capped in training")]
SCALINGS = [("standardise", "Standardise"), ("powers of ten", "Powers of ten")]
FOLDS = [(1, "One set of test rows"), *((count, f"{count} folds") for count in range(2, 21))]
NO_MODEL = -1


def _splits(w: Workspace, _outline: object) -> Options:
    """Return the ways to choose the test rows that apply to this table. The one in use is always among them."""
    if classes(w):
        options = [("random", "At random"), ("stratified", "Stratified by class")]
    elif w.split.by == "stratified":  # a number has no classes, so this is a random split too
        options = [("stratified", "At random")]
    else:
        options = [("random", "At random")]
    if w.roles.group or w.split.by == "group":
        options.append(("group", "By whole groups"))
    if w.roles.time or w.split.by == "time":
        options.append(("time", "By time"))
    return options


def _searched_data(w: Workspace) -> object:
    """Return what a search for the best model is about. If that changes meanwhile, its winner is dropped."""
    return w.source, w.roles, w.split, w.leakage


class CompareView(View):
    """Every model's score, with the settings of the selected one."""

    def build(self) -> None:
        """Add the controls. Those that are needed less often are under More."""
        self._selected_in_chart = NO_MODEL
        self._alpha = ""
        self._caution: Caution | None = None
        self._winner: Winner | None = None

        form = self.controls
        add_measure(form)
        form.choice("target_scale", "target_scale", SCALES, when=lambda w: not classes(w))
        recipe = Setting(
            lambda w: w.recipes[self._selected(w)], lambda w, new: recipes.updated(w, self._selected(w), new)
        )
        of_model = form.group(when=self._has_selection)
        of_model.line("selected_model", fields_of(recipe)("name"))
        add_learner_details = add_learner(of_model, recipe)
        of_model.text(lambda _: wording.capital(self._alpha), when=lambda _: self._alpha)
        of_model.button("edit_its_features", self._edit_features)
        of_model.button("show_the_code", self.services.show_code)
        self._add_list_edits(of_model.row())
        form.button("find_the_best_recipe", self._search, "primary")
        without_meaning = form.group(when=lambda w: not any(model.meaning for model in w.recipes))
        without_meaning.edit("add_meaning", recipes.with_meaning)

        self.top.text(lambda _: self._winner.account if self._winner else "", when=self._shows_winner)
        self._add_question()
        self._add_remedy()

        more = form.more()
        more.check("try_30_other_splits", "looking.many_splits")
        add_learner_details(more.group(when=self._has_selection))
        self._add_split(more)
        more.check("never_negative", "never_negative", when=lambda w: not classes(w))
        more.choice("scaling_of_numbers", "scaling", SCALINGS)

    def _add_list_edits(self, row: Form) -> None:
        """Add the links that copy, move and remove the selected model."""
        at = self._selected
        row.edit("copy", lambda w: recipes.added(w, w.recipes[at(w)], at(w)), "link")
        row.edit("up", lambda w: recipes.moved(w, at(w), -1), "link", enabled=lambda w: at(w) > 0)
        row.edit(
            "down", lambda w: recipes.moved(w, at(w), 1), "link", enabled=lambda w: at(w) < len(w.recipes) - 1
        )
        row.edit("remove", lambda w: recipes.removed(w, at(w)), "link", enabled=lambda w: len(w.recipes) > 1)

    def _add_split(self, form: Form) -> None:
        """Add the controls that choose the test rows."""
        form.choice("choose_the_test_rows", "split.by", _splits)
        form.check(
            "new_groups_only", "split.new_groups", when=lambda w: w.split.by == "time" and w.roles.group
        )
        form.check("keep_copies_together", "split.copies_together")
        form.choice("test_on", "split.folds", FOLDS)
        form.number("split_s_seed", "split.seed", 0, limits.SEED, when=lambda w: w.split.by != "time")

    def _add_question(self) -> None:
        """Add the answers to a headline that asks about a leak. If there is a fix, it replaces the answer "it leaks"."""
        self.question = Question(self.document)
        row = self.top.row(when=lambda _: self.question.finding)
        self.question.add_answer(row, leaks=False)
        self.question.add_answer(row.group(when=lambda _: not self.question.fix), leaks=True)
        self.question.add_fix(row)
        row.button("see_the_evidence", self._see_the_evidence, "link")
        row.box.addStretch(1)

    def _add_remedy(self) -> None:
        """Add the button that applies a caution's remedy. `drawn` gives it its words."""
        row = self.top.row(when=lambda _: self._caution and self._caution.remedy)
        self._remedy = row.button("fix_it", self._apply_remedy, "primary")
        row.box.addStretch(1)

    def _selected(self, w: Workspace) -> int:
        """Return the place of the selected model or, until the user selects one, of the one that the chart picked."""
        for place in (w.looking.model, self._selected_in_chart):
            if 0 <= place < len(w.recipes):
                return place
        return NO_MODEL

    def _has_selection(self, w: Workspace) -> bool:
        """Return whether there is a model to show the settings of. There is none before the first chart."""
        return self._selected(w) != NO_MODEL

    def _see_the_evidence(self) -> None:
        """Open the finding that the headline asks about."""
        if finding := self.question.finding:
            self.document.look("leakage", show="findings", finding=finding.candidate.key)
            self.services.go("leakage/findings")

    def _search(self) -> None:
        """Search for the best model on a worker, and add it to the comparison."""
        asked = self.document.workspace

        def search(progress: Progress) -> "Winner":
            return studies.models.search.best_recipe(asked, progress)

        def add_winner(winner: "Winner") -> None:
            w = self.document.workspace
            if _searched_data(w) == _searched_data(asked):
                self._winner = winner
                self.document.edit("finding the best model", winner.added_to(w))
                self.sync()

        self.services.runner.submit(Request("search", search, add_winner, self.services.report))

    def _shows_winner(self, w: Workspace) -> bool:
        """Return whether the search's winner is in the comparison and selected: adding it again would change nothing."""
        return self._winner is not None and self._has_selection(w) and self._winner.added_to(w) == w

    def _apply_remedy(self) -> None:
        """Make the caution's changes, unless the caution is about an earlier workspace."""
        w = self.document.workspace
        if self._caution and self.answered == w:
            for path, value in self._caution.changes:
                w = replace_at(w, path, value)
        self.document.edit(f"“{self._remedy.text()}”", w)

    def _edit_features(self) -> None:
        """Open the selected model in Features > Build."""
        w = self.document.workspace
        self.document.edit("editing a model", replace_at(w, "draft", w.recipes[self._selected(w)]))
        self.services.go("features/build")

    def short_note(self, panel: Panel) -> str:
        """Return the note that matters most. A lesson step's panel has only the one."""
        if self.panel is not panel:
            return panel.note
        assert isinstance(panel, studies.models.compare.ComparePanel)
        return panel.main_note

    def drawn(self, panel: Panel) -> None:
        """Show the selected model's controls, and the buttons for a doubt or a caution."""
        assert isinstance(panel, studies.models.compare.ComparePanel)
        self._selected_in_chart = panel.selected
        self._alpha = panel.alpha
        self._caution = None if self.covered else panel.caution
        if panel.doubt and panel.doubt.asks and not self.covered:
            self.question.show(panel.doubt.finding, panel.doubt.fix, self.answered, fix_answers=True)
        else:
            self.question.show(None, "", None)
        if panel.caution and panel.caution.remedy:
            self._remedy.setText(name_control(self._remedy, panel.caution.remedy))
        self.sync()

    def choose(self, key: Hashable) -> None:
        """Select the model whose bar or row was clicked."""
        self.document.look(model=key)
