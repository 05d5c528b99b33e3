"""The Data tab's views, which share the controls for where the rows come from."""

from cycleswap_gui import limits
from cycleswap_gui.content import catalog
from cycleswap_gui.panel import tr
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets import roles
from cycleswap_gui.ui.widgets.controls import Combo, Polite
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text import name_control
from cycleswap_gui.workspace import Generated, Workspace, replace_at

RULES_ON_SHOW = 3


def _dataset(w: Workspace) -> str:
    return w.source.dataset if isinstance(w.source, Generated) else ""


def _drawing(path: str) -> Setting:
    """It draws other rows, so the numbers of those that were left out mean nothing any more."""
    plain = Setting.at(path)
    return Setting(
        plain.get, lambda w, value: plain.put(replace_at(w, "source.cleaning.left_out", ()), value)
    )


class DataView(View):
    def build(self) -> None:
        self.add_source(self.controls)

    def _add_data_sets(self, form: Form) -> Combo:
        """Add the list of built-in data sets. Choosing one opens it."""
        sets = Combo()
        built_in = [(name, catalog.card(name).title) for name in catalog.NAMES]
        name_control(sets, "data_set")
        sets.currentIndexChanged.connect(lambda: self.services.open_dataset(sets.value))
        sets.currentIndexChanged.connect(self.sync)  # the user may be asked first, and may cancel
        Polite(sets)
        return form.add(
            sets,
            lambda w: sets.offer(built_in if _dataset(w) else [("", "Your table"), *built_in], _dataset(w)),
        )

    def add_source(self, form: Form) -> None:
        form.define(self._add_data_sets)
        form.button("open_your_own_table", self.services.open_file)
        form.rebuilt(
            _dataset,
            lambda inner, w: self._add_world(inner, _dataset(w)) if _dataset(w) else self._add_own(inner),
        )
        form.button(
            "reset_to_the_lecture",
            self.services.reset,
            when=lambda _: not self.document.state.in_assignment,
            enabled=lambda w: replace_at(w, "looking", catalog.lecture().looking) != catalog.lecture(),
        )

    @staticmethod
    def _add_world(form: Form, name: str) -> None:
        card = catalog.card(name)
        assert isinstance(card.preset.source, Generated)
        most = limits.ROWS if card.generated else card.preset.source.rows
        form.number("rows", _drawing("source.rows"), limits.FEWEST_ROWS, most, step=100)
        form.number("seed", _drawing("source.seed"), 0, limits.SEED)
        for rule in card.rules[:RULES_ON_SHOW]:
            form.slider(rule)
        if card.truth:
            form.check(tr("reveal_{truth}", "controls", truth=card.truth), "reveal")
        more = form.more()
        for rule in card.rules[RULES_ON_SHOW:]:
            more.slider(rule)
        roles.add_roles(more)
        roles.add_further_roles(more)

    @staticmethod
    def _add_own(form: Form) -> None:
        roles.add_roles(form)
        more = form.more()
        roles.add_further_roles(more)
        roles.add_formats(more)
