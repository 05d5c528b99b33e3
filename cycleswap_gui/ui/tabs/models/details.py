"""The views of one model: its details, its tuning and its threshold."""

from collections.abc import Callable, Hashable

from cycleswap_gui import recipes, studies
from cycleswap_gui.choices import details_of
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.recipe import add_measure, classes
from cycleswap_gui.workspace import Workspace, changed


def add_model(form: Form) -> None:
    form.choice(
        "Model",
        "looking.model",
        lambda w, _: [(-1, "The best honest one"), *enumerate(r.name for r in w.recipes)],
    )


def _showing(*details: str) -> Callable[[Workspace], bool]:
    return lambda w: w.looking.detail in details


class InsideView(View):
    title = "Inside a model"

    def build(self) -> None:
        form = self.controls
        add_model(form)
        form.listing("Detail", "looking.detail", lambda w, _: [(name, name) for name in details_of(w)])
        add_measure(form.group(when=_showing("What it leans on", "Training against test", "Scores by group")))
        form.choice(
            "Class",
            "looking.of_class",
            lambda w, outline: [
                (name, name) for name in outline.classes[:: -1 if "ROC" in w.looking.detail else 1]
            ],
            when=lambda w: (
                classes(w)
                and _showing(
                    "ROC and precision-recall",
                    *["Strongest words"] * (len(self.document.outline.classes) > 3),
                )(w)
            ),
        )
        form.choice(
            "Groups of",
            "looking.by_column",
            lambda w, outline: [("", "Automatic"), *outline.groupings((*w.roles.others, w.roles.group))],
            when=_showing("Scores by group"),
        )

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.inside.detail(w, progress)

    def choose(self, key: Hashable) -> None:
        self.document.look(model=key)


class TuningView(View):
    title = "Tuning"

    def build(self) -> None:
        add_model(self.controls)
        add_measure(self.controls)
        self.controls.edit(
            "Use the best setting",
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
            and isinstance(panel, studies.tuning.Tuned)
        ):
            return recipes.updated(w, panel.index, panel.best)
        return w

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.tuning.tune(w, progress)

    def drawn(self, panel: Panel) -> None:
        self.sync()


class ThresholdView(View):
    title = "Threshold"

    def build(self) -> None:
        self._shown = 0.5
        form = self.controls.group(when=lambda _: len(self.document.outline.classes) == 2)
        add_model(form)
        form.number("Cost of a miss", "costs.miss", 0, 1e9, 2)
        form.number("Cost of a false alarm", "costs.false_alarm", 0, 1e9, 2)
        at = Setting(
            lambda w: self._shown if w.costs.threshold is None else w.costs.threshold,
            Setting.at("costs.threshold").put,
        )
        form.number("Threshold", at, 0, 1, 2, 0.05)
        form.edit(
            "Use the cheapest", lambda w: at.put(w, None), enabled=lambda w: w.costs.threshold is not None
        )
        self.board.dragged.connect(self._drag)

    def _drag(self, place: float) -> None:
        w = changed(self.document.workspace, "costs.threshold", round(min(max(place, 0), 1), 2))
        self.document.edit("moving the threshold", w, merge=True)

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.threshold.threshold(w, progress)

    def drawn(self, panel: Panel) -> None:
        if isinstance(panel, studies.threshold.Cut):
            self._shown = panel.threshold
            self.sync()
