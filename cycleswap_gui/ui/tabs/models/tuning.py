"""Choosing a learner's settings or, for two classes, the threshold that follows from the costs of mistakes."""

from cycleswap_gui import studies
from cycleswap_gui.content import views
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.recipe import add_measure, add_model, classes
from cycleswap_gui.workspace import Workspace, recipes, replace_at

LEARNER, THRESHOLD = views.parts("models/tuning")
MOST_COST = 1e9


class TuningView(View):
    """Has two parts: the learner's settings, and the threshold."""

    def build(self) -> None:
        """Add the choice of part and of model, and each part's controls."""
        self._threshold_in_use = 0.5
        form = self.controls
        self.add_parts(
            form.group(when=lambda w: self._has_two_classes(w) or self.id == THRESHOLD), "what_to_tune"
        )
        add_model(form)

        learner = self.group_for(LEARNER, form)
        add_measure(learner)
        learner.edit(
            "use_the_best_setting",
            self._with_best_setting,
            "primary",
            enabled=lambda w: self._with_best_setting(w).recipes != w.recipes,
        )

        self._add_costs(self.group_for(THRESHOLD, form).group(when=self._has_two_classes))
        self.board.dragged.connect(self._drag)
        self.document.changed.connect(self._leave_threshold)

    def _add_costs(self, form: Form) -> None:
        """Add the costs of the two kinds of mistake, and the threshold. Until that is set, it shows the cheapest."""
        form.number("cost_of_a_miss", "costs.miss", 0, MOST_COST, 2)
        form.number("cost_of_a_false_alarm", "costs.false_alarm", 0, MOST_COST, 2)
        threshold = Setting(
            lambda w: self._threshold_in_use if w.costs.threshold is None else w.costs.threshold,
            Setting.at("costs.threshold").put,
        )
        form.number("threshold", threshold, 0, 1, 2, 0.05)
        form.edit(
            "use_the_cheapest",
            lambda w: threshold.put(w, None),
            enabled=lambda w: w.costs.threshold is not None,
        )

    def _has_two_classes(self, _w: Workspace) -> bool:
        """Return whether a threshold applies to the target."""
        return len(self.document.outline.classes) == 2

    def _leave_threshold(self) -> None:
        """Go to the learner's part once the target is a number, which has no threshold. A lesson may stay."""
        if not classes(self.document.workspace) and not self.document.state.session:
            self.select(LEARNER)

    def _drag(self, place: float) -> None:
        """Set the threshold to where its line was dragged. One Undo takes back the whole drag."""
        w = replace_at(self.document.workspace, "costs.threshold", round(min(max(place, 0), 1), 2))
        self.document.edit("moving the threshold", w, merge="threshold")

    def _with_best_setting(self, w: Workspace) -> Workspace:
        """Return `w` with the best setting on screen; unchanged if that result is out of date, or an error followed it."""
        if self.panel is None or self.answered != w or not self.notice.isHidden():
            return w
        if not isinstance(self.panel, studies.models.tuning.TuningPanel):
            return w
        return recipes.updated(w, self.panel.index, self.panel.best)

    def drawn(self, panel: Panel) -> None:
        """Show the panel's threshold in its control."""
        if self.id == THRESHOLD and isinstance(panel, studies.models.threshold.ThresholdPanel):
            self._threshold_in_use = panel.threshold
        self.sync()
