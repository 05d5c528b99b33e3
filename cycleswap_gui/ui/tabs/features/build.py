"""Building a model: which features are on, the keyword flags, and how words become columns."""

from cycleswap_gui import studies
from cycleswap_gui.content import views
from cycleswap_gui.panel import Panel
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.tabs.features.flag_editor import FlagEditor
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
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
    """Add the controls that decide which words become columns."""
    add_chinese_choice(form, "draft")
    form.check("word_pairs_too", "draft.pairs")
    form.check("no_pairs_across_sentences", "draft.within_sentences", when=lambda w: w.draft.pairs)
    form.number("min_df", "draft.min_df", 0.001, 1e6, 3)
    form.number("max_df", "draft.max_df", 0.01, 1, 2, 0.05)
    form.check("drop_stop_words", "draft.stop_words")
    form.line("your_own_stop_words", "draft.own_stop_words", "such as bike, frame")
    form.check("cut_words_to_their_stems", "draft.stem")
    form.check("sublinear_counts", "draft.sublinear")


def _add_other_columns(form: Form) -> None:
    """Add the choice of the columns that the model reads beside the text."""

    def used(w: Workspace) -> list[str]:
        return [name for name in w.roles.others if name not in w.draft.without]

    def use(w: Workspace, names: tuple[str, ...]) -> Workspace:
        left_out = tuple(name for name in w.roles.others if name not in names)
        return replace_at(w, "draft.without", left_out)

    def numeric(w: Workspace, outline: Outline) -> Options:
        return [(name, title) for name, title in outline.of_kind("number") if name in w.roles.others]

    form.ticks("other_columns", Setting(used, use), lambda w, outline: outline.titled(w.roles.others))
    form.ticks("take_the_log_of", "draft.logged", numeric)


class BuildView(View):
    """Edits the workspace's draft, which is the recipe of a model that is not yet in the comparison."""

    def build(self) -> None:
        form = self.controls
        form.text("Text features", "title")
        form.check("sentiment", "draft.sentiment")
        self._add_flags(form)
        form.check("length", "draft.length")
        form.check("bag_of_words", "draft.counts")
        form.check("tf_idf", "draft.tfidf")
        form.check("meaning", "draft.meaning")
        self._add_text_columns(form)

        name = form.line("name", "draft.name")
        form.watch(lambda _: name.setPlaceholderText(recipes.describe(self._as_shown().draft)))
        form.button("add_to_the_comparison", self._add_the_model, "primary")
        form.button("update_the_model", self._update, when=lambda w: recipes.namesake(w) is not None)
        self._add_more_options(form.more())

    def _add_flags(self, form: Form) -> None:
        """Add the tick box of the keyword flags, and their editor, which is this view's second part."""
        flags_on = Setting(lambda _: self._as_shown().draft.keywords, Setting.at("draft.keywords").put)
        form.check("keyword_flags", flags_on).toggled.connect(self._flags_ticked)
        self.group_for(COLUMNS, form).button("edit_the_flags", lambda: self.select(FLAGS), "link")

        editing = self.group_for(FLAGS, form)
        editing.button("close_the_flags", lambda: self.select(COLUMNS), "link")
        add_text_choice(editing, lambda w: w.draft)
        add_chinese_choice(editing.group(when=lambda w: w.draft.picked), "draft")
        self._flags = FlagEditor(self.document)
        self.group_for(FLAGS, self.top).add(self._flags, lambda _: self._flags.sync())

    def _add_text_columns(self, form: Form) -> None:
        """Add the choice of the text columns, for a table with several. One of them always stays ticked."""

        def ticked(w: Workspace) -> list[str]:
            return [name for name in w.roles.texts if name not in w.draft.without_texts]

        def tick(w: Workspace, names: tuple[str, ...]) -> Workspace:
            if not names:
                self.sync()  # puts the last tick back
                return w
            left_out = tuple(name for name in w.roles.texts if name not in names)
            return replace_at(w, "draft.without_texts", left_out)

        form.ticks(
            "text_columns_to_read",
            Setting(ticked, tick),
            lambda w, outline: outline.titled(w.roles.texts),
            when=lambda w: w.roles.more_texts,
        )

    def _add_more_options(self, more: Form) -> None:
        """Add the controls that a first model does not need."""
        more.choice("sentiment_scorer", "draft.scorer", SCORERS, when=lambda w: w.draft.sentiment)
        more.choice("sentiment_of", "draft.scope", SCOPES, when=lambda w: w.draft.sentiment)
        more.check("character_n_grams", "draft.characters")
        more.number("text_components", "draft.components", 0, 100)
        more.number("topics", "draft.topics", 0, 30)
        add_word_options(more.group(when=lambda w: w.draft.has_vocabulary))
        _add_other_columns(more.group(when=lambda w: w.roles.others))
        add_learner_options = add_learner(more, Setting.at("draft"))
        add_learner_options(more)
        more.check(
            "read_archived_text_leaks",
            "draft.archived",
            when=lambda w: w.roles.archived or w.draft.archived,
        )

    def drawn(self, panel: Panel) -> None:
        if self.id == FLAGS:
            assert isinstance(panel, studies.features.keyword_flags.FlagsPanel)
            self._flags.show_shares(panel.shares)

    def _as_shown(self) -> Workspace:
        """Return the workspace as the controls show it: while their editor is open, the flags count as ticked."""
        if self.id == FLAGS:
            return replace_at(self.document.workspace, "draft.keywords", True)
        return self.document.workspace

    def _flags_ticked(self, on: bool) -> None:
        """Close the flags' editor with the tick. A tick opens it if there are no flags yet."""
        if not on:
            self.select(COLUMNS)
        elif not self.document.workspace.draft.flags:
            self.select(FLAGS)

    def _add_the_model(self) -> None:
        """Add the draft to the comparison, and show that. If its name is taken, it is named by its features."""
        w = self._as_shown()
        recipe = w.draft
        if recipes.namesake(w) is not None:
            recipe = replace_at(recipe, "name", "")
        w = recipes.added(w, recipe)
        self.document.edit("adding a model", replace_at(w, "draft.name", ""))
        self.services.go("models/compare")

    def _update(self) -> None:
        """Put the draft in place of the model with the same name, and show the comparison."""
        w = self._as_shown()
        index = recipes.namesake(w)
        if index is not None:
            self.document.edit("updating a model", recipes.updated(w, index, w.draft))
            self.services.go("models/compare")
