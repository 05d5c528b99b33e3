"""A classifier's predictions as a measurement."""

from cycleswap_gui.content import catalog
from cycleswap_gui.ui.tabs.explore.base import ExploreView, snug
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_chinese_choice
from cycleswap_gui.workspace import Generated, Workspace, replace_at

PATH = "explore.measure."
MEMBERS = PATH + "members"
WIRE = "wire"


class MeasureView(ExploreView):
    def build(self) -> None:
        form = self.controls
        self.offered(form, "show", "looking.explore.page")
        self.offered(form, "label", PATH + "cut")
        self.offered(form, "label", "explore.of_class")
        self.offered(form, "group_column", PATH + "group", lambda w: replace_at(w, MEMBERS, ()))
        members = Setting(self._members, self._ticked)
        form.ticks(
            "in_the_group", members, lambda *_: self.choices[MEMBERS][0], lambda _: MEMBERS in self.choices
        )

        time = form.group(when=lambda _: self.choices.get("looking.explore.page", ((), ""))[1] == "time")
        time.number("moving_average", PATH + "window", 1, 99, step=2)
        self.offered(time, "outside_series", PATH + "outside")
        snug(
            time.area(
                "or_type_a_series", PATH + "series", "a date and a number on each line, such as 1990, 5.4"
            )
        )
        form.number("labelled_sample", PATH + "labelled", 1, 100, when=lambda _: MEMBERS in self.choices)

        wire = form.group(when=lambda w: isinstance(w.source, Generated) and w.source.dataset == WIRE)
        for rule in catalog.card(WIRE).rules[:2]:
            wire.slider(rule)
        more = form.more()
        more.check("balance_classes", PATH + "balanced")
        self.offered(more, "cluster_errors_by", PATH + "cluster")
        self.offered(more, "time_column", PATH + "time")
        self.offered(more, "periods", PATH + "period")
        self.add_min_df(more)
        add_chinese_choice(more, "explore")

    def _members(self, w: Workspace) -> tuple[str, ...]:
        options, used = self.choices[MEMBERS]
        return tuple(value for value, _ in options if value in w.explore.measure.members) or used

    def _ticked(self, w: Workspace, ticked: tuple[str, ...]) -> Workspace:
        """Of two values, exactly one is in the group, so any click swaps them. Of more, one always stays."""
        options, before = self.choices[MEMBERS][0], self._members(w)
        if len(options) == 2:
            ticked = tuple(value for value, _ in options if value not in before)
        if not ticked:
            self.sync()
        return replace_at(w, MEMBERS, ticked) if ticked else w
