"""The scorers side by side, on the data and on the hard cases."""

from collections.abc import Hashable

from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.text_column import add_chinese_choice, add_text_choice


class OtherScorersView(View):
    def build(self) -> None:
        form = self.controls
        add_text_choice(form)
        form.text("A counting lexicon scores positive words minus negative words.")
        form.choice(
            "words_to_count", "lexicon.own_lists", [(False, "Hu and Liu's lists"), (True, "My own two lists")]
        )
        own = form.group(when=lambda w: w.lexicon.own_lists)
        own.area("positive_words", "lexicon.positive", "profit, rose, growth")
        own.area("negative_words", "lexicon.negative", "loss, fell, weak")
        add_chinese_choice(own, "lexicon")

    def choose(self, key: Hashable) -> None:
        self.document.look(scorer=key)
