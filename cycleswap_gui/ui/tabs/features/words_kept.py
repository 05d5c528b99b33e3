"""The options that decide which words become columns."""

from cycleswap_gui.ui.tabs.features.build import add_word_options
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.text_column import add_text_choice


class WordsKeptView(View):
    def build(self) -> None:
        add_text_choice(self.controls, lambda w: w.draft)
        add_word_options(self.controls)
