"""A classifier's predictions as a measurement."""

from cycleswap_gui.content import catalog
from cycleswap_gui.ui.tabs.explore.base import ExploreView, add_min_df, keep_height
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text_column import add_chinese_choice
from cycleswap_gui.workspace import Generated, Workspace, replace_at

PATH = "explore.measure."
MEMBERS = PATH + "members"
PAGE = "looking.explore.page"
WIRE = "wire"


def _is_wire(w: Workspace) -> bool:
    """Return whether the generated news is open. Its first two rules set what Measure should find."""
    return isinstance(w.source, Generated) and w.source.dataset == WIRE


class MeasureView(ExploreView):
    """Chooses what is measured, and the groups or the dates over which it is compared."""

    def build(self) -> None:
        form = self.controls
        self.add_offered(form, "show", PAGE)
        self.add_offered(form, "label", PATH + "cut")
        self.add_offered(form, "label", "explore.of_class")
        self.add_offered(form, "group_column", PATH + "group", then=lambda w: replace_at(w, MEMBERS, ()))
        members = Setting(self._members, self._with_members)
        form.ticks("in_the_group", members, lambda *_: self.options_for(MEMBERS), when=self._has_groups)
        self._add_time_options(form.group(when=self._shows_time))
        form.number("labelled_sample", PATH + "labelled", 1, 100, when=self._has_groups)

        wire = form.group(when=_is_wire)
        for rule in catalog.card(WIRE).rules[:2]:
            wire.slider(rule)

        more = form.more()
        more.check("balance_classes", PATH + "balanced")
        self.add_offered(more, "cluster_errors_by", PATH + "cluster")
        self.add_offered(more, "time_column", PATH + "time")
        self.add_offered(more, "periods", PATH + "period")
        add_min_df(more)
        add_chinese_choice(more, "explore")

    def _add_time_options(self, form: Form) -> None:
        """Add the smoothing of the measured series, and the series that it is compared with."""
        form.number("moving_average", PATH + "window", 1, 99, step=2)
        self.add_offered(form, "outside_series", PATH + "outside")
        hint = "a date and a number on each line, such as 1990, 5.4"
        keep_height(form.area("or_type_a_series", PATH + "series", hint))

    def _has_groups(self, _w: Workspace) -> bool:
        return MEMBERS in self.choices

    def _shows_time(self, _w: Workspace) -> bool:
        if PAGE not in self.choices:
            return False
        _options, shown = self.choices[PAGE]
        return bool(shown == "time")

    def _members(self, w: Workspace) -> tuple[str, ...]:
        """Return the values that make up the group: those that were ticked, or else those that the study chose."""
        options, used = self.choices[MEMBERS]
        ticked = tuple(value for value, _ in options if value in w.explore.measure.members)
        return ticked or used

    def _with_members(self, w: Workspace, ticked: tuple[str, ...]) -> Workspace:
        """Of two values, exactly one is in the group, so any click swaps them. Of more, one always stays."""
        options = self.options_for(MEMBERS)
        if len(options) == 2:
            ticked = tuple(value for value, _ in options if value not in self._members(w))
        if not ticked:
            self.sync()  # puts the last tick back
            return w
        return replace_at(w, MEMBERS, ticked)
