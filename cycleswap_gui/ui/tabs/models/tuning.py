"""Choosing a learner's settings or, for two classes, the threshold that follows from the costs of mistakes."""

from cycleswap_gui import studies
from cycleswap_gui.content import views
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.recipe import add_measure, add_model, classes
from cycleswap_gui.workspace import Workspace, recipes, replace_at

LEARNER, THRESHOLD = views.parts("models/tuning")


class TuningView(View):
    def build(self) -> None:
        self._threshold, form = 0.5, self.controls

        def two_classes(_: Workspace) -> bool:
            return len(self.document.outline.classes) == 2

        self.add_parts(form.group(when=lambda w: two_classes(w) or self.id == THRESHOLD), "what_to_tune")
        add_model(form)
        add_measure(learner := self.group_for(LEARNER, form))
        learner.edit(
            "use_the_best_setting",
            self._tuned,
            "primary",
            enabled=lambda w: self._tuned(w).recipes != w.recipes,
        )
        costs = self.group_for(THRESHOLD, form).group(when=two_classes)
        costs.number("cost_of_a_miss", "costs.miss", 0, 1e9, 2)
        costs.number("cost_of_a_false_alarm", "costs.false_alarm", 0, 1e9, 2)
        at = Setting(
            lambda w: self._threshold if w.costs.threshold is None else w.costs.threshold,
            Setting.at("costs.threshold").put,
        )
        costs.number("threshold", at, 0, 1, 2, 0.05)
        costs.edit(
            "use_the_cheapest", lambda w: at.put(w, None), enabled=lambda w: w.costs.threshold is not None
        )
        self.board.dragged.connect(self._drag)
        self.document.changed.connect(self._leave_threshold)

    def _leave_threshold(self) -> None:
        """It is empty for a number target. A lesson may still ask for it."""
        if not (classes(self.document.workspace) or self.document.state.session):
            self.select(LEARNER)

    def _drag(self, place: float) -> None:
        w = replace_at(self.document.workspace, "costs.threshold", round(min(max(place, 0), 1), 2))
        self.document.edit("moving the threshold", w, merge="threshold")

    def _tuned(self, w: Workspace) -> Workspace:
        panel = self.panel
        if (
            panel
            and self.answered == w
            and self.notice.isHidden()
            and isinstance(panel, studies.models.tuning.TuningPanel)
        ):
            return recipes.updated(w, panel.index, panel.best)
        return w

    def drawn(self, panel: Panel) -> None:
        if self.id == THRESHOLD and isinstance(panel, studies.models.threshold.ThresholdPanel):
            self._threshold = panel.threshold
        self.sync()
