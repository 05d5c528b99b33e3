"""A typed text, on its way to its TF-IDF weights or to its meaning."""

from cycleswap_gui.content.choices import followed
from cycleswap_gui.ui.tabs.features.build import add_word_options
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.ui.widgets.typed import TypedBox


class FollowATextView(View):
    def build(self) -> None:
        TypedBox(self.top)
        add_text_choice(self.controls, lambda w: w.draft)
        follow = Setting(followed, Setting.at("looking.follow").put)
        self.controls.choice("follow_it_to", follow, [("words", "Words (TF-IDF)"), ("meaning", "Meaning")])
        add_word_options(self.controls.group(when=lambda w: followed(w) == "words"))
