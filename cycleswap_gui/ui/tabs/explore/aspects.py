"""The aspects' word lists, and their scorecard."""

from collections.abc import Hashable

from cycleswap_gui import studies
from cycleswap_gui.content.aspects import presets
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.tabs.explore.base import ExploreView, snug
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Workspace, replace_at, spliced
from cycleswap_gui.workspace.explore import Aspect


def _with(w: Workspace, aspects: tuple[Aspect, ...], selected: int) -> Workspace:
    return replace_at(replace_at(w, "explore.aspects", aspects), "looking.explore.aspect", selected)


class AspectsView(ExploreView):
    def build(self) -> None:
        self._usual: tuple[Aspect, ...] = ()
        self._selected = 0
        form = self.controls
        add_text_choice(form)
        form.choice("word_lists", Setting(self._listed, lambda w, new: _with(w, new, -1)), self._lists)
        chosen = form.group(when=self._listed)
        chosen.line("selected_aspect", self._field("name"), "its name")
        self._words = chosen.area(
            "its_words", self._field("words"), "with commas between them; “rust” finds “rusty” too"
        )
        snug(self._words)
        row = form.row()
        row.button("new_aspect", self._new, "link")
        row.edit(
            "remove", lambda w: _with(w, spliced(self._listed(w), self._index(w)), -1), "link", self._listed
        )
        self.offered(form, "split_by", "explore.aspects_by")
        self.add_reading(form)
        more = form.more()
        self.offered(more, "class", "explore.of_class")
        self.offered(more, "which_is_better", "explore.better")

    def _listed(self, w: Workspace) -> tuple[Aspect, ...]:
        return self._usual if w.explore.aspects is None else w.explore.aspects

    def _lists(self, w: Workspace, _: object) -> Options:
        options = [(preset.aspects, preset.title) for preset in presets()]
        own = "Common words" if w.explore.aspects is None else "Your own"
        return options if self._listed(w) in dict(options) else [(self._listed(w), own), *options]

    def _index(self, w: Workspace) -> int:
        """The aspect that was chosen or, until one is, the one that the headline names."""
        return next(
            (n for n in (w.looking.explore.aspect, self._selected) if 0 <= n < len(self._listed(w))), 0
        )

    def _field(self, name: str) -> Setting:
        def put(w: Workspace, value: str) -> Workspace:
            listed, index = self._listed(w), self._index(w)
            return _with(w, spliced(listed, index, replace_at(listed[index], name, value)), index)

        return Setting(lambda w: getattr(self._listed(w)[self._index(w)], name), put)

    def _new(self) -> None:
        w = self.document.workspace
        listed = self._listed(w)
        self.document.edit("adding an aspect", _with(w, (*listed, Aspect("", "")), len(listed)))
        self._words.setFocus()

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.explore.aspects.AspectsPanel)
        self._selected = panel.selected
        if self.answered and self.answered.explore.aspects is None:
            self._usual = panel.aspects
        super().drawn(panel)

    def choose(self, key: Hashable) -> None:
        self.document.look("explore", aspect=key)
