"""Choosing a learner's settings."""

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.recipe import add_measure, add_model
from cycleswap_gui.workspace import Workspace, recipes


class TuningView(View):
    def build(self) -> None:
        add_model(self.controls)
        add_measure(self.controls)
        self.controls.edit(
            "use_the_best_setting",
            self._tuned,
            "primary",
            enabled=lambda w: self._tuned(w).recipes != w.recipes,
        )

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
        self.sync()
