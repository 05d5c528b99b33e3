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
"""The fields that "Send to Features" copies into the draft, so that Build finds the same topics."""


class TopicsView(ExploreView):
    """Sets the number of topics, and takes the user's name for the selected one."""

    def build(self) -> None:
        self._key = ""
        """Under which the selected topic's name is stored."""
        self._unnamed = ""
        """What the selected topic is called until the user names it."""
        self._recipe = Recipe()
        form = self.controls
        add_text_choice(form)
        form.number("topics", "explore.topics", 2, 30)
        self.add_offered(form, "class", "explore.of_class")
        found = form.group(when=lambda _: self._unnamed)
        named = Setting(lambda w: dict(w.explore.topic_names).get(self._key, ""), self._named)
        name = found.line("name_the_selected_topic", named)
        found.watch(lambda _: name.setPlaceholderText(self._unnamed))
        self.add_read_button(found)
        found.button("send_to_features", self._send, "primary")
        add_vocabulary_options(form)

    def _named(self, w: Workspace, name: str) -> Workspace:
        """Give the selected topic this name. An empty name is not stored."""
        names = dict(w.explore.topic_names) | {self._key: name}
        named = tuple((key, name) for key, name in names.items() if name)
        return replace_at(w, "explore.topic_names", named)

    def _send(self) -> None:
        """Make these topics the draft's features, and show Build."""
        w = self.document.workspace
        recipe = replace(self._recipe, topics=w.explore.topics)
        draft = replace(w.draft, name="", **{field: getattr(recipe, field) for field in SENT})
        self.document.edit("sending topics to Features", replace_at(w, "draft", draft))
        self.services.go("features/build")

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.explore.topics.TopicsPanel)
        self._key = panel.key
        self._unnamed = panel.unnamed
        self._recipe = panel.recipe
        super().drawn(panel)

    def choose(self, key: Hashable) -> None:
        self.document.look("explore", topic=key)
