"""A text feature's coefficient, as other columns are added and removed."""

from collections.abc import Hashable

from cycleswap_gui import catalog, studies
from cycleswap_gui.choices import proxy_controls, proxy_features
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies import wording
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.workspace import Generated, Workspace, changed


def _hold(w: Workspace, names: tuple[str, ...]) -> Workspace:
    """Controls keep the order in which they were added."""
    order = dict.fromkeys((*proxy_controls(w), *names))
    return changed(w, "looking.controls", tuple(name for name in order if name in names))


class ProxiesView(View):
    title = "Proxies"

    def build(self) -> None:
        form = self.controls
        form.choice(
            "Text feature",
            "looking.proxy",
            lambda w, _: [(key, wording.capital(key)) for key in proxy_features(w)],
        )
        form.ticks(
            "Hold constant",
            Setting(proxy_controls, _hold),
            lambda w, outline: [
                c for c in outline.of_kind("number", "category", "date") if c[0] != w.roles.target
            ],
        )
        form.check(
            "Rewrite the text only",
            "looking.rewrite",
            when=lambda w: isinstance(w.source, Generated) and catalog.card(w.source.dataset).generated,
        )

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.proxies.proxies(w, progress)

    def choose(self, key: Hashable) -> None:
        self.document.look(controls=key)
