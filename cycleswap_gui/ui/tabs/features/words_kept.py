"""The options that decide which words become columns."""

from cycleswap_gui.ui.tabs.features.build import add_word_options
from cycleswap_gui.ui.view import View


class WordsKeptView(View):
    def build(self) -> None:
        add_word_options(self.controls)
