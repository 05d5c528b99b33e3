"""A typed text, on its way to its TF-IDF weights."""

from cycleswap_gui.ui.tabs.features.build import add_word_options
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.ui.widgets.typed import TypedBox


class FollowATextView(View):
    def build(self) -> None:
        TypedBox(self.top)
        add_text_choice(self.controls, lambda w: w.draft)
        add_word_options(self.controls)
