"""The words that one group of texts uses more than another."""

from collections.abc import Hashable

from msgspec.structs import replace

from cycleswap_gui.ui.tabs.explore.base import ExploreView, add_vocabulary_options
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Workspace, replace_at

METHODS = [("log-odds", "Log-odds"), ("tfidf", "Summed TF-IDF"), ("frequency", "Frequency")]


class WordsView(ExploreView):
    """Chooses the two groups, and the method that ranks their words."""

    def build(self) -> None:
        form = self.controls
        add_text_choice(form)
        self.add_offered(form, "compare_by", "explore.contrast.column", then=self._new_groups)
        self.add_offered(form, "this_group", "explore.contrast.first")
        self.add_offered(form, "against", "explore.contrast.second")
        self.add_offered(form, "the_lowest_and_the_highest", "explore.contrast.tail")
        form.choice("rank_words_by", "explore.contrast.method", METHODS)
        form.check("show_as_a_table", "looking.explore.as_table")
        add_vocabulary_options(form)
        row = self.top.row()
        row.line(
            "find_a_word", "looking.explore.word", "Click a bar, or type any word or phrase", titled=False
        )
        self.add_read_button(row)

    @staticmethod
    def _new_groups(w: Workspace) -> Workspace:
        """Forget the two groups, which were values of the column that was compared before."""
        return replace_at(w, "explore.contrast", replace(w.explore.contrast, first="", second=""))

    def choose(self, key: Hashable) -> None:
        self.document.look("explore", word=key)
