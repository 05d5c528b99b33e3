"""Building a model: which features are on, the keyword flags, and how words become columns."""

from cycleswap_gui import studies
from cycleswap_gui.content import views
from cycleswap_gui.panel import Panel
from cycleswap_gui.ui.tabs.features.flag_editor import FlagEditor
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.recipe import add_learner
from cycleswap_gui.ui.widgets.text_column import add_chinese_choice, add_text_choice
from cycleswap_gui.workspace import Workspace, recipes, replace_at

COLUMNS, FLAGS = views.parts("features/build")
SCORERS = [
    ("vader", "VADER, with your edits"),
    ("stock vader", "VADER, original lexicon"),
    ("counting", "Counting words"),
    ("counting with negation", "Counting with negation"),
]
SCOPES = [
    ("whole", "The whole text"),
    ("lowest", "The lowest sentence"),
    ("highest", "The highest sentence"),
    ("mean", "The average of the sentences"),
]


def add_word_options(form: Form) -> None:
    add_chinese_choice(form, "draft")
    form.check("word_pairs_too", "draft.pairs")
    form.check("no_pairs_across_sentences", "draft.within_sentences", when=lambda w: w.draft.pairs)
    form.number("min_df", "draft.min_df", 0.001, 1e6, 3)
    form.number("max_df", "draft.max_df", 0.01, 1, 2, 0.05)
    form.check("drop_stop_words", "draft.stop_words")
    form.line("your_own_stop_words", "draft.own_stop_words", "such as bike, frame")
    form.check("cut_words_to_their_stems", "draft.stem")
    form.check("sublinear_counts", "draft.sublinear")


class BuildView(View):
    def _draft(self) -> Workspace:
        """While their editor is open, the flags are on."""
        w = self.document.workspace
        return replace_at(w, "draft.keywords", True) if self.id == FLAGS else w

    def _tick_flags(self, on: bool) -> None:
        """With no flags yet, ticking opens their editor."""
        if not (on and self.document.workspace.draft.flags):
            self.select(FLAGS if on else COLUMNS)

    def drawn(self, panel: Panel) -> None:
        if self.id == FLAGS:
            assert isinstance(panel, studies.features.keyword_flags.FlagsPanel)
            self._flags.show_shares(panel.shares)

    def _add(self) -> None:
        w = self._draft()
        recipe = w.draft if recipes.namesake(w) is None else replace_at(w.draft, "name", "")
        self.document.edit("adding a model", replace_at(recipes.added(w, recipe), "draft.name", ""))
        self.services.go("models/compare")

    def _update(self) -> None:
        w = self._draft()
        if (index := recipes.namesake(w)) is not None:
            self.document.edit("updating a model", recipes.updated(w, index, w.draft))
            self.services.go("models/compare")

    def _reading(self, w: Workspace, names: tuple[str, ...]) -> Workspace:
        """One text column always stays ticked."""
        if not names:
            self.sync()
            return w
        return replace_at(w, "draft.without_texts", tuple(n for n in w.roles.texts if n not in names))

    def build(self) -> None:
        form = self.controls
        form.text("Text features", "title")
        form.check("sentiment", "draft.sentiment")
        flags_on = Setting(lambda _: self._draft().draft.keywords, Setting.at("draft.keywords").put)
        form.check("keyword_flags", flags_on).toggled.connect(self._tick_flags)
        self.group_for(COLUMNS, form).button("edit_the_flags", lambda: self.select(FLAGS), "link")
        editing = self.group_for(FLAGS, form)
        editing.button("close_the_flags", lambda: self.select(COLUMNS), "link")
        add_text_choice(editing, lambda w: w.draft)
        add_chinese_choice(editing.group(when=lambda w: w.draft.picked), "draft")
        self._flags: FlagEditor = self.group_for(FLAGS, self.top).add(
            FlagEditor(self.document), lambda _: self._flags.sync()
        )
        form.check("length", "draft.length")
        form.check("bag_of_words", "draft.counts")
        form.check("tf_idf", "draft.tfidf")
        form.check("meaning", "draft.meaning")
        read = Setting(lambda w: [n for n in w.roles.texts if n not in w.draft.without_texts], self._reading)
        form.ticks(
            "text_columns_to_read", read, lambda w, o: o.titled(w.roles.texts), lambda w: w.roles.more_texts
        )
        name = form.line("name", "draft.name")
        form.watch(lambda _: name.setPlaceholderText(recipes.describe(self._draft().draft)))
        form.button("add_to_the_comparison", self._add, "primary")
        form.button("update_the_model", self._update, when=lambda w: recipes.namesake(w) is not None)

        more = form.more()
        more.choice("sentiment_scorer", "draft.scorer", SCORERS, when=lambda w: w.draft.sentiment)
        more.choice("sentiment_of", "draft.scope", SCOPES, when=lambda w: w.draft.sentiment)
        more.check("character_n_grams", "draft.characters")
        more.number("text_components", "draft.components", 0, 100)
        more.number("topics", "draft.topics", 0, 30)
        add_word_options(more.group(when=lambda w: w.draft.has_vocabulary))
        used = Setting(
            lambda w: [name for name in w.roles.others if name not in w.draft.without],
            lambda w, names: replace_at(
                w, "draft.without", tuple(n for n in w.roles.others if n not in names)
            ),
        )
        others = more.group(when=lambda w: w.roles.others)
        others.ticks("other_columns", used, lambda w, outline: outline.titled(w.roles.others))
        others.ticks(
            "take_the_log_of",
            "draft.logged",
            lambda w, o: [c for c in o.of_kind("number") if c[0] in w.roles.others],
        )
        add_learner(more, Setting.at("draft"))(more)
        more.check(
            "read_archived_text_leaks",
            "draft.archived",
            when=lambda w: w.roles.archived or w.draft.archived,
        )
