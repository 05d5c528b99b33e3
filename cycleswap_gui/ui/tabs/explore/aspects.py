"""The aspects' word lists, and their scorecard."""

from collections.abc import Hashable

from cycleswap_gui import studies
from cycleswap_gui.content.aspects import presets
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.tabs.explore.base import ExploreView, keep_height
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Workspace, replace_at, spliced
from cycleswap_gui.workspace.explore import Aspect

NOT_CHOSEN = -1


def _with_aspects(w: Workspace, aspects: tuple[Aspect, ...], selected: int = NOT_CHOSEN) -> Workspace:
    w = replace_at(w, "explore.aspects", aspects)
    return replace_at(w, "looking.explore.aspect", selected)


class AspectsView(ExploreView):
    """Edits the aspects: named lists of words, such as "service" or "price"."""

    def build(self) -> None:
        self._suggested: tuple[Aspect, ...] = ()
        """The aspects that the study uses while the workspace has none of its own."""
        self._in_the_headline = 0
        form = self.controls
        add_text_choice(form)
        form.choice("word_lists", Setting(self._aspects, _with_aspects), self._sets_of_aspects)

        selected = form.group(when=self._aspects)
        selected.line("selected_aspect", self._field("name"), "its name")
        self._words = selected.area(
            "its_words", self._field("words"), "with commas between them; “rust” finds “rusty” too"
        )
        keep_height(self._words)
        row = form.row()
        row.button("new_aspect", self._new_aspect, "link")
        row.edit("remove", self._without_selected, "link", when=self._aspects)
        self.add_offered(form, "split_by", "explore.aspects_by")
        self.add_read_button(form)

        more = form.more()
        self.add_offered(more, "class", "explore.of_class")
        self.add_offered(more, "which_is_better", "explore.better")

    def _aspects(self, w: Workspace) -> tuple[Aspect, ...]:
        return self._suggested if w.explore.aspects is None else w.explore.aspects

    def _sets_of_aspects(self, w: Workspace, _outline: object) -> Options:
        """Return the built-in sets, after the one in use if that is not among them."""
        built_in = [(preset.aspects, preset.title) for preset in presets()]
        in_use = self._aspects(w)
        if in_use in dict(built_in):
            return built_in
        title = "Common words" if w.explore.aspects is None else "Your own"
        return [(in_use, title), *built_in]

    def _selected(self, w: Workspace) -> int:
        """Return the index of the aspect that was chosen or, until one is, of the one that the headline names."""
        for index in (w.looking.explore.aspect, self._in_the_headline):
            if 0 <= index < len(self._aspects(w)):
                return index
        return 0

    def _field(self, name: str) -> Setting:
        """Return the setting for one field of the selected aspect."""

        def get(w: Workspace) -> object:
            return getattr(self._aspects(w)[self._selected(w)], name)

        def put(w: Workspace, value: str) -> Workspace:
            aspects = self._aspects(w)
            index = self._selected(w)
            changed = replace_at(aspects[index], name, value)
            return _with_aspects(w, spliced(aspects, index, changed), index)

        return Setting(get, put)

    def _without_selected(self, w: Workspace) -> Workspace:
        return _with_aspects(w, spliced(self._aspects(w), self._selected(w)))

    def _new_aspect(self) -> None:
        """Add an empty aspect at the end, ready for typing."""
        w = self.document.workspace
        aspects = self._aspects(w)
        self.document.edit("adding an aspect", _with_aspects(w, (*aspects, Aspect("", "")), len(aspects)))
        self._words.setFocus()

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.explore.aspects.AspectsPanel)
        self._in_the_headline = panel.selected
        if self.answered and self.answered.explore.aspects is None:
            self._suggested = panel.aspects
        super().drawn(panel)

    def choose(self, key: Hashable) -> None:
        self.document.look("explore", aspect=key)
