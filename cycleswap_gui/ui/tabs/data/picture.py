"""A picture of any column."""

from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.tabs.data.base import DataView
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.workspace import Generated, Workspace, replace_at
from cycleswap_gui.workspace.cleaning import new_rule


class PictureView(DataView):
    _column, _with_target = "", False
    """What the study chose, where nothing is selected."""
    _source: type | None = None

    def build(self) -> None:
        def column(w: Workspace) -> str:
            return (
                w.looking.data.pictured
                if self.document.outline.field(w.looking.data.pictured)
                else self._column
            )

        def show(w: Workspace, name: str, with_target: bool) -> Workspace:
            return replace_at(
                w, "looking.data", replace(w.looking.data, pictured=name, with_target=with_target)
            )

        def against(w: Workspace) -> bool:
            return self._with_target if w.looking.data.with_target is None else w.looking.data.with_target

        def clean() -> None:
            if field := self.document.outline.field(column(self.document.workspace)):
                rule = new_rule(field.name, field.kind)
                self.document.look("data", rule=rule)
                self.services.go("data/left_out")

        def unfold(w: Workspace) -> None:
            """A built-in data set's sliders belong beside its picture."""
            if type(w.source) is not self._source:
                self._source = type(w.source)
                source.unfold(self._source is Generated)

        form = self.controls
        chosen = Setting(column, lambda w, name: show(w, name, against(w)))
        form.choice("column", chosen, lambda _, outline: outline.of_kind())
        both = Setting(against, lambda w, on: show(w, column(w), on))
        form.check("plot_the_target", both, when=lambda w: column(w) != w.roles.target)
        form.button("keep_some_rows", clean, "link")
        self.add_source(source := form.more("data_and_roles"))
        form.watch(unfold)

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.data.picture.PicturePanel)
        self._column, self._with_target = panel.column, panel.with_target
        self.sync()
