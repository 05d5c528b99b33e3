"""The words that one group of texts uses more than another."""

from collections.abc import Hashable

from msgspec.structs import replace

from cycleswap_gui.ui.tabs.explore.base import ExploreView, add_vocabulary_options
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Workspace, replace_at

METHODS = [("log-odds", "Log-odds"), ("tfidf", "Summed TF-IDF"), ("frequency", "Frequency")]


class WordsView(ExploreView):
    def build(self) -> None:
        form = self.controls
        add_text_choice(form)
        self.offered(form, "compare_by", "explore.contrast.column", self._new_groups)
        self.offered(form, "this_group", "explore.contrast.first")
        self.offered(form, "against", "explore.contrast.second")
        self.offered(form, "the_lowest_and_the_highest", "explore.contrast.tail")
        form.choice("rank_words_by", "explore.contrast.method", METHODS)
        form.check("show_as_a_table", "looking.explore.as_table")
        add_vocabulary_options(form)
        row = self.top.row()
        row.line(
            "find_a_word", "looking.explore.word", "Click a bar, or type any word or phrase", titled=False
        )
        self.add_reading(row)

    @staticmethod
    def _new_groups(w: Workspace) -> Workspace:
        return replace_at(w, "explore.contrast", replace(w.explore.contrast, first="", second=""))

    def choose(self, key: Hashable) -> None:
        self.document.look("explore", word=key)
