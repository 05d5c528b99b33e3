"""How well the lexicon suits the data, and the words that it lacks."""

from collections.abc import Hashable

from cycleswap_gui.ui.tabs.lexicon.rating import Rater
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.text_column import add_text_choice


class FitToThisDataView(View):
    def build(self) -> None:
        form = self.controls
        add_text_choice(form)
        form.text("Click a suggested rating to take it, or select a word and give it your own.")
        self.rater = Rater(form, self.services)
        form.choice(
            "also_compare_groups_of",
            "looking.by_column",
            lambda w, outline: [("", "Automatic"), *outline.groupings(w.roles.others)],
        )

    def choose(self, key: Hashable) -> None:
        if isinstance(key, tuple):
            self.rater.rate(*key)
        else:
            self.document.look(lexicon_word=key)
