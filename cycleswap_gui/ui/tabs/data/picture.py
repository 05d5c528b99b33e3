"""Data > Picture: the controls that choose a column, and whether the target is drawn against it."""

from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.tabs.data.base import DataView
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.workspace import Generated, Workspace, replace_at
from cycleswap_gui.workspace.cleaning import new_rule


def _showing(w: Workspace, column: str, with_target: bool) -> Workspace:
    """Return the workspace with both choices made, so that changing one does not let the study change the other."""
    return replace_at(w, "looking.data", replace(w.looking.data, pictured=column, with_target=with_target))


class PictureView(DataView):
    """A picture of any column. Until the user chooses, the controls show what the study chose."""

    _drawn_column = ""
    _drawn_with_target = False
    _is_built_in: bool | None = None

    def build(self) -> None:
        """Add the choice of column, the link to Clean, and the folded controls for the data."""
        form = self.controls
        column = Setting(self._column, lambda w, name: _showing(w, name, self._with_target(w)))
        form.choice("column", column, lambda _, outline: outline.of_kind())
        with_target = Setting(self._with_target, lambda w, on: _showing(w, self._column(w), on))
        form.check("plot_the_target", with_target, when=lambda w: self._column(w) != w.roles.target)
        form.button("keep_some_rows", self._start_a_rule, "link")
        self._source_controls = form.more("data_and_roles")
        self.add_source(self._source_controls)
        form.watch(self._unfold_for_built_in_data)

    def _column(self, w: Workspace) -> str:
        """Return the name of the column that is pictured."""
        chosen = w.looking.data.pictured
        return chosen if self.document.outline.field(chosen) else self._drawn_column

    def _with_target(self, w: Workspace) -> bool:
        """Return whether the target is drawn against the column."""
        chosen = w.looking.data.with_target
        return self._drawn_with_target if chosen is None else chosen

    def _start_a_rule(self) -> None:
        """Go to Clean, with a new rule on the pictured column."""
        field = self.document.outline.field(self._column(self.document.workspace))
        if field:
            self.document.look("data", rule=new_rule(field.name, field.kind))
            self.services.go("data/left_out")

    def _unfold_for_built_in_data(self, w: Workspace) -> None:
        """Unfold the data's controls on a change to built-in data, whose sliders belong beside its picture."""
        is_built_in = isinstance(w.source, Generated)
        if is_built_in != self._is_built_in:
            self._is_built_in = is_built_in
            self._source_controls.unfold(is_built_in)

    def drawn(self, panel: Panel) -> None:
        """Let the controls show what the study chose."""
        assert isinstance(panel, studies.data.picture.PicturePanel)
        self._drawn_column = panel.column
        self._drawn_with_target = panel.with_target
        self.sync()
