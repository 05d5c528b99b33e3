"""The scorers side by side, on the data and on the hard cases."""

from collections.abc import Hashable

from cycleswap_gui.ui.view import View


class OtherScorersView(View):
    def build(self) -> None:
        form = self.controls
        form.text("A counting lexicon scores positive words minus negative words.")
        form.choice(
            "words_to_count", "lexicon.own_lists", [(False, "Hu and Liu's lists"), (True, "My own two lists")]
        )
        own = form.group(when=lambda w: w.lexicon.own_lists)
        own.area("positive_words", "lexicon.positive", "profit, rose, growth")
        own.area("negative_words", "lexicon.negative", "loss, fell, weak")

    def choose(self, key: Hashable) -> None:
        self.document.look(scorer=key)
