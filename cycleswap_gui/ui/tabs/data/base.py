"""What the Data tab's views share: the controls for where the rows come from."""

from cycleswap_gui import limits
from cycleswap_gui.content import catalog
from cycleswap_gui.panel import tr
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets import roles
from cycleswap_gui.ui.widgets.controls import Combo, LeaveToWindow
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text import name_control
from cycleswap_gui.workspace import Generated, Workspace, replace_at

SLIDERS_ON_SHOW = 3
"""How many of a built-in data set's sliders show at once. The others are under More."""


def _dataset(w: Workspace) -> str:
    """Return the name of the built-in data set that is open, or "" for the user's own table."""
    return w.source.dataset if isinstance(w.source, Generated) else ""


def _differs_from_the_lecture(w: Workspace) -> bool:
    """Return whether anything but the selection on screen differs from the lecture's workspace."""
    lecture = catalog.lecture()
    return replace_at(w, "looking", lecture.looking) != lecture


def _generator_setting(path: str) -> Setting:
    """Return the setting at `path`, whose change generates other rows. It therefore puts back all left-out rows."""
    setting = Setting.at(path)

    def put(w: Workspace, value: int) -> Workspace:
        return setting.put(replace_at(w, "source.cleaning.left_out", ()), value)

    return Setting(setting.get, put)


class DataView(View):
    """A view of the Data tab."""

    def add_source(self, form: Form) -> None:
        """Add the controls that choose the data, and those for the chosen data's own settings and roles."""
        form.define(self._add_data_sets)
        form.button("open_your_own_table", self.services.open_file)
        form.rebuilt(_dataset, _add_settings_of_data)
        form.button(
            "reset_to_the_lecture",
            self.services.reset,
            when=lambda _: not self.document.state.in_assignment,
            enabled=_differs_from_the_lecture,
        )

    def _add_data_sets(self, form: Form) -> Combo:
        """Add the list of built-in data sets. Choosing one opens it."""
        sets = Combo()
        built_in = [(name, catalog.card(name).title) for name in catalog.NAMES]
        name_control(sets, "data_set")
        sets.currentIndexChanged.connect(lambda: self.services.open_dataset(sets.value))
        sets.currentIndexChanged.connect(self.sync)  # the user may be asked first, and may cancel
        LeaveToWindow(sets)

        def show(w: Workspace) -> None:
            if _dataset(w):
                sets.offer(built_in, _dataset(w))
            else:
                sets.offer([("", "Your table"), *built_in], "")

        return form.add(sets, show)


def _add_settings_of_data(form: Form, w: Workspace) -> None:
    """Add the controls for the data that is open, which differ for each built-in data set and for a table."""
    if _dataset(w):
        _add_built_in_settings(form, _dataset(w))
    else:
        _add_table_settings(form)


def _add_built_in_settings(form: Form, name: str) -> None:
    """Add a built-in data set's size, seed and sliders. Its roles are under More."""
    card = catalog.card(name)
    assert isinstance(card.preset.source, Generated)
    most_rows = limits.ROWS if card.generated else card.preset.source.rows
    form.number("rows", _generator_setting("source.rows"), limits.FEWEST_ROWS, most_rows, step=100)
    form.number("seed", _generator_setting("source.seed"), 0, limits.SEED)
    for rule in card.rules[:SLIDERS_ON_SHOW]:
        form.slider(rule)
    if card.truth:
        form.check(tr("reveal_{truth}", "controls", truth=card.truth), "reveal")
    more = form.more()
    for rule in card.rules[SLIDERS_ON_SHOW:]:
        more.slider(rule)
    roles.add_roles(more)
    roles.add_further_roles(more)


def _add_table_settings(form: Form) -> None:
    """Add an opened table's main roles. The further roles and the columns' formats are under More."""
    roles.add_roles(form)
    more = form.more()
    roles.add_further_roles(more)
    roles.add_formats(more)
