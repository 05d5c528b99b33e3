"""The two views that work on a vocabulary: Words and Topics."""

from collections.abc import Hashable

from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.tabs.explore.base import ExploreView
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.workspace import Recipe, Workspace, changed

METHODS = [("log-odds", "Log-odds"), ("tfidf", "Summed TF-IDF"), ("frequency", "Frequency")]
SENT = ("topics", "stop_words", "own_stop_words", "stem", "pairs", "min_df", "max_df", "sublinear")


def add_word_options(form: Form) -> None:
    form.line("Words to leave out", "explore.own_stop_words", "such as hotel, room")
    more = form.more()
    more.check("Drop stop words", "explore.stop_words")
    more.check("Word pairs too", "explore.pairs")
    more.check("Cut words to their stems", "explore.stem")
    ExploreView.add_min_df(more)


class WordsView(ExploreView):
    title = "Words"

    def build(self) -> None:
        form = self.controls
        self.offered(form, "Compare by", "explore.contrast.column", self._new_groups)
        self.offered(form, "This group", "explore.contrast.first")
        self.offered(form, "Against", "explore.contrast.second")
        self.offered(form, "The lowest and the highest", "explore.contrast.tail")
        form.choice("Rank words by", "explore.contrast.method", METHODS)
        form.check("Show as a table", "looking.explore.as_table")
        add_word_options(form)
        row = self.top.row()
        row.line(
            "Find a word", "looking.explore.word", "Click a bar, or type any word or phrase", titled=False
        )
        self.add_reading(row)

    @staticmethod
    def _new_groups(w: Workspace) -> Workspace:
        return changed(w, "explore.contrast", replace(w.explore.contrast, first="", second=""))

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.explore.words(w, progress)

    def choose(self, key: Hashable) -> None:
        self.look("word", key)


class TopicsView(ExploreView):
    title = "Topics"

    def build(self) -> None:
        self._key, self._unnamed, self._recipe = "", "", Recipe()
        form = self.controls
        form.number("Topics", "explore.topics", 2, 30)
        self.offered(form, "Class", "explore.of_class")
        found = form.group(when=lambda _: self._unnamed)
        named = Setting(lambda w: dict(w.explore.topic_names).get(self._key, ""), self._named)
        name = found.line("Name the selected topic", named)
        found.watch(lambda _: name.setPlaceholderText(self._unnamed))
        self.add_reading(found)
        found.button("Send to Features", self._send, "primary")
        add_word_options(form)

    def _named(self, w: Workspace, name: str) -> Workspace:
        names = dict(w.explore.topic_names) | {self._key: name}
        return changed(w, "explore.topic_names", tuple(each for each in names.items() if each[1]))

    def _send(self) -> None:
        w = self.document.workspace
        recipe = replace(self._recipe, topics=w.explore.topics)
        draft = replace(w.draft, name="", **{field: getattr(recipe, field) for field in SENT})
        self.document.edit("sending topics to Features", changed(w, "draft", draft))
        self.services.go("Features", "Build")

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.explore.topics(w, progress)

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.explore.TopicsPanel)
        self._key, self._unnamed, self._recipe = panel.key, panel.unnamed, panel.recipe
        super().drawn(panel)

    def choose(self, key: Hashable) -> None:
        self.look("topic", key)
