"""Topics, to name and to send to Features."""

from collections.abc import Hashable

from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.tabs.explore.base import ExploreView, add_vocabulary_options
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Recipe, Workspace, replace_at

SENT = (
    "topics",
    "stop_words",
    "own_stop_words",
    "stem",
    "pairs",
    "min_df",
    "max_df",
    "sublinear",
    "chinese_words",
)


class TopicsView(ExploreView):
    def build(self) -> None:
        self._key, self._unnamed, self._recipe = "", "", Recipe()
        form = self.controls
        add_text_choice(form)
        form.number("topics", "explore.topics", 2, 30)
        self.offered(form, "class", "explore.of_class")
        found = form.group(when=lambda _: self._unnamed)
        named = Setting(lambda w: dict(w.explore.topic_names).get(self._key, ""), self._named)
        name = found.line("name_the_selected_topic", named)
        found.watch(lambda _: name.setPlaceholderText(self._unnamed))
        self.add_reading(found)
        found.button("send_to_features", self._send, "primary")
        add_vocabulary_options(form)

    def _named(self, w: Workspace, name: str) -> Workspace:
        names = dict(w.explore.topic_names) | {self._key: name}
        return replace_at(w, "explore.topic_names", tuple(each for each in names.items() if each[1]))

    def _send(self) -> None:
        w = self.document.workspace
        recipe = replace(self._recipe, topics=w.explore.topics)
        draft = replace(w.draft, name="", **{field: getattr(recipe, field) for field in SENT})
        self.document.edit("sending topics to Features", replace_at(w, "draft", draft))
        self.services.go("features/build")

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.explore.topics.TopicsPanel)
        self._key, self._unnamed, self._recipe = panel.key, panel.unnamed, panel.recipe
        super().drawn(panel)

    def choose(self, key: Hashable) -> None:
        self.document.look("explore", topic=key)
