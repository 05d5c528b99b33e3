"""A text feature's coefficient, as other columns are added and removed."""

from collections.abc import Hashable

from cycleswap_gui.content import catalog
from cycleswap_gui.content.choices import proxy_controls, proxy_features
from cycleswap_gui.panel import wording
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Workspace, replace_at


def _hold(w: Workspace, names: tuple[str, ...]) -> Workspace:
    """Hold these columns constant. They keep the order in which they were ticked, which the chart follows."""
    order = dict.fromkeys((*proxy_controls(w), *names))
    return replace_at(w, "looking.controls", tuple(name for name in order if name in names))


def _possible_controls(w: Workspace, outline: Outline) -> Options:
    columns = outline.of_kind("number", "category", "date")
    return [(name, title) for name, title in columns if name != w.roles.target]


class ProxiesView(View):
    """Chooses the text feature, and the control variables of its regression."""

    def build(self) -> None:
        form = self.controls
        add_text_choice(form)
        form.choice(
            "text_feature",
            "looking.proxy",
            lambda w, _: [(key, wording.capital(key)) for key in proxy_features(w)],
        )
        form.ticks("hold_constant", Setting(proxy_controls, _hold), _possible_controls)
        form.check(
            "rewrite_the_text_only",
            "looking.rewrite",
            when=lambda w: catalog.is_generated(w.source),
        )

    def choose(self, key: Hashable) -> None:
        self.document.look(controls=key)
