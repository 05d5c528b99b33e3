"""The Data tab's views, which share the controls for where the rows come from."""

from cycleswap_gui import catalog, limits, studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets import roles
from cycleswap_gui.ui.widgets.controls import Combo, Polite
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.workspace import Generated, Workspace, changed

RULES_ON_SHOW = 3


def _dataset(w: Workspace) -> str:
    return w.source.dataset if isinstance(w.source, Generated) else ""


class DataView(View):
    def build(self) -> None:
        form, sets = self.controls, Combo()
        built_in = [(name, catalog.card(name).title) for name in catalog.NAMES]
        sets.setAccessibleName("Data set")
        sets.currentIndexChanged.connect(lambda: self.services.open_dataset(sets.value))
        Polite(sets)
        form.add(
            sets,
            lambda w: sets.offer(built_in if _dataset(w) else [("", "Your table"), *built_in], _dataset(w)),
        )
        form.button("Open your own table…", self.services.open_file)
        form.rebuilt(
            _dataset,
            lambda inner, w: self._add_world(inner, _dataset(w)) if _dataset(w) else self._add_own(inner),
        )
        form.button(
            "Reset to the lecture",
            self.services.reset,
            enabled=lambda w: changed(w, "looking", catalog.lecture().looking) != catalog.lecture(),
        )

    @staticmethod
    def _add_world(form: Form, name: str) -> None:
        card = catalog.card(name)
        assert isinstance(card.preset.source, Generated)
        most = limits.ROWS if card.generated else card.preset.source.rows
        form.number("Rows", "source.rows", limits.FEWEST_ROWS, most, step=100)
        form.number("Seed", "source.seed", 0, limits.SEED)
        for rule in card.rules[:RULES_ON_SHOW]:
            form.slider(rule)
        if card.truth:
            form.check(f"Reveal {card.truth}", "reveal")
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


class TableView(DataView):
    title = "Table"

    def build(self) -> None:
        super().build()
        self.top.line(
            "Search", "looking.search", "Search the table. Double-click a row to read it.", titled=False
        )
        self.board.sorted.connect(self._sort)

    def _sort(self, column: str) -> None:
        """Ascending, then descending, then the table's own order."""
        look = self.document.workspace.looking
        again = look.sort == column
        self.document.look(
            sort="" if again and look.descending else column, descending=again and not look.descending
        )

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.data.rows(w, progress)


class PictureView(DataView):
    title = "Picture"

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.data.picture(w, progress)


class LeftOutView(DataView):
    title = "Left out"

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.data.left_out(w, progress)
