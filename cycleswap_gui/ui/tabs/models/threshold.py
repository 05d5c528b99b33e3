"""The costs of mistakes, and the threshold that follows."""

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.recipe import add_model
from cycleswap_gui.workspace import replace_at


class ThresholdView(View):
    def build(self) -> None:
        self._shown = 0.5
        form = self.controls.group(when=lambda _: len(self.document.outline.classes) == 2)
        add_model(form)
        form.number("cost_of_a_miss", "costs.miss", 0, 1e9, 2)
        form.number("cost_of_a_false_alarm", "costs.false_alarm", 0, 1e9, 2)
        at = Setting(
            lambda w: self._shown if w.costs.threshold is None else w.costs.threshold,
            Setting.at("costs.threshold").put,
        )
        form.number("threshold", at, 0, 1, 2, 0.05)
        form.edit(
            "use_the_cheapest", lambda w: at.put(w, None), enabled=lambda w: w.costs.threshold is not None
        )
        self.board.dragged.connect(self._drag)

    def _drag(self, place: float) -> None:
        w = replace_at(self.document.workspace, "costs.threshold", round(min(max(place, 0), 1), 2))
        self.document.edit("moving the threshold", w, merge="threshold")

    def drawn(self, panel: Panel) -> None:
        if isinstance(panel, studies.models.threshold.ThresholdPanel):
            self._shown = panel.threshold
            self.sync()
