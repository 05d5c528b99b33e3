"""A text feature's coefficient, as other columns are added and removed."""

from collections.abc import Hashable

from cycleswap_gui.content import catalog
from cycleswap_gui.content.choices import proxy_controls, proxy_features
from cycleswap_gui.panel import wording
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Workspace, replace_at


def _hold(w: Workspace, names: tuple[str, ...]) -> Workspace:
    """Controls keep the order in which they were added."""
    order = dict.fromkeys((*proxy_controls(w), *names))
    return replace_at(w, "looking.controls", tuple(name for name in order if name in names))


class ProxiesView(View):
    def build(self) -> None:
        form = self.controls
        add_text_choice(form)
        form.choice(
            "text_feature",
            "looking.proxy",
            lambda w, _: [(key, wording.capital(key)) for key in proxy_features(w)],
        )
        form.ticks(
            "hold_constant",
            Setting(proxy_controls, _hold),
            lambda w, outline: [
                c for c in outline.of_kind("number", "category", "date") if c[0] != w.roles.target
            ],
        )
        form.check(
            "rewrite_the_text_only",
            "looking.rewrite",
            when=lambda w: catalog.is_generated(w.source),
        )

    def choose(self, key: Hashable) -> None:
        self.document.look(controls=key)
