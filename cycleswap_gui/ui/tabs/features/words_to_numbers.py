"""How words become columns: for one typed text, or for all the training texts."""

from cycleswap_gui.content import views
from cycleswap_gui.content.choices import followed
from cycleswap_gui.ui.tabs.features.build import add_word_options
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.ui.widgets.typed import TypedBox

ONE_TEXT, ALL_TEXTS = views.parts("features/words_to_numbers")


class WordsToNumbersView(View):
    """Shows the word options of Build, with their effect on one text or on the whole vocabulary."""

    def build(self) -> None:
        self.group_for(ONE_TEXT, self.top).define(TypedBox)
        form = self.controls
        self.add_parts(form, "look_at")
        add_text_choice(form, lambda w: w.draft)
        self.group_for(ONE_TEXT, form).choice(
            "follow_it_to",
            Setting(followed, Setting.at("looking.follow").put),
            [("words", "Words (TF-IDF)"), ("meaning", "Meaning")],
        )
        add_word_options(form.group(when=lambda w: self.id == ALL_TEXTS or followed(w) == "words"))
