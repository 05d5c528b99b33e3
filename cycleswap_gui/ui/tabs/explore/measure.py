"""A classifier's predictions as a measurement."""

from cycleswap_gui import catalog, studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.tabs.explore.base import ExploreView, snug
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.workspace import Generated, Workspace, changed

PATH = "explore.measure."
MEMBERS = PATH + "members"
WIRE = "wire"


class MeasureView(ExploreView):
    title = "Measure"

    def build(self) -> None:
        form = self.controls
        self.offered(form, "Show", "looking.explore.page")
        self.offered(form, "Label", PATH + "cut")
        self.offered(form, "Label", "explore.of_class")
        self.offered(form, "Group column", PATH + "group", lambda w: changed(w, MEMBERS, ()))
        members = Setting(self._members, self._ticked)
        snug(
            form.ticks(
                "In the group",
                members,
                lambda *_: self.choices[MEMBERS][0],
                lambda _: MEMBERS in self.choices,
            )
        )

        time = form.group(when=lambda _: self.choices.get("looking.explore.page", ((), ""))[1] == "time")
        time.number("Moving average", PATH + "window", 1, 99, step=2)
        self.offered(time, "Outside series", PATH + "outside")
        snug(
            time.area(
                "Or type a series", PATH + "series", "a date and a number on each line, such as 1990, 5.4"
            )
        )
        form.check("Balance classes", PATH + "balanced")

        wire = form.group(when=lambda w: isinstance(w.source, Generated) and w.source.dataset == WIRE)
        for rule in catalog.card(WIRE).rules[:2]:
            wire.slider(rule)
        more = form.more()
        self.offered(more, "Cluster errors by", PATH + "cluster")
        self.offered(more, "Time column", PATH + "time")
        self.offered(more, "Periods", PATH + "period")
        self.add_min_df(more)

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
        return changed(w, MEMBERS, ticked) if ticked else w

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.explore.measure(w, progress)
