"""Building a recipe: which features are on, and how words become columns."""

from cycleswap_gui import recipes, studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.recipe import add_learner
from cycleswap_gui.ui.widgets.typed import TypedBox
from cycleswap_gui.workspace import Workspace, changed

SCORERS = [
    ("vader", "VADER, with your edits"),
    ("stock vader", "VADER, stock lexicon"),
    ("counting", "Counting words"),
    ("counting with negation", "Counting with negation"),
]
SCOPES = [
    ("whole", "The whole text"),
    ("lowest", "The lowest sentence"),
    ("highest", "The highest sentence"),
    ("mean", "The mean sentence"),
]


def add_word_options(form: Form) -> None:
    form.check("Word pairs too", "draft.pairs")
    form.check("No pairs across sentences", "draft.within_sentences", when=lambda w: w.draft.pairs)
    form.number("min_df", "draft.min_df", 0.001, 1e6, 3)
    form.number("max_df", "draft.max_df", 0.01, 1, 2, 0.05)
    form.check("Drop stop words", "draft.stop_words")
    form.line("Your own stop words", "draft.own_stop_words", "such as bike, frame")
    form.check("Cut words to their stems", "draft.stem")
    form.check("Sublinear counts", "draft.sublinear")


class DraftView(View):
    """A view of the recipe being built."""

    def add_buttons(self, form: Form) -> None:
        form.button("Add to the comparison", self._add, "primary")
        form.button("Update the model", self._update, when=lambda w: recipes.namesake(w) is not None)

    def draft(self) -> Workspace:
        return self.document.workspace

    def _add(self) -> None:
        w = self.draft()
        recipe = w.draft if recipes.namesake(w) is None else changed(w.draft, "name", "")
        self.document.edit("adding a model", changed(recipes.added(w, recipe), "draft.name", ""))
        self.services.go("Models", "Compare")

    def _update(self) -> None:
        w = self.draft()
        if (index := recipes.namesake(w)) is not None:
            self.document.edit("updating a model", recipes.updated(w, index, w.draft))
            self.services.go("Models", "Compare")


class BuildView(DraftView):
    title = "Build"

    def build(self) -> None:
        form = self.controls
        form.text("Text features", "title")
        form.check("Sentiment", "draft.sentiment")
        form.check("Keyword flags", "draft.keywords")
        form.button(
            "Edit the flags…",
            lambda: self.services.go("Features", "Keyword flags"),
            "link",
            lambda w: w.draft.keywords,
        )
        form.check("Length", "draft.length")
        form.check("Bag of words", "draft.counts")
        form.check("TF-IDF", "draft.tfidf")
        name = form.line("Name", "draft.name")
        form.watch(lambda w: name.setPlaceholderText(recipes.describe(w.draft)))
        self.add_buttons(form)

        more = form.more()
        more.choice("Sentiment scorer", "draft.scorer", SCORERS, when=lambda w: w.draft.sentiment)
        more.choice("Sentiment of", "draft.scope", SCOPES, when=lambda w: w.draft.sentiment)
        more.number("Text components", "draft.components", 0, 100)
        more.number("Topics", "draft.topics", 0, 30)
        add_word_options(more.group(when=lambda w: w.draft.has_vocabulary))
        used = Setting(
            lambda w: [name for name in w.roles.others if name not in w.draft.without],
            lambda w, names: changed(w, "draft.without", tuple(n for n in w.roles.others if n not in names)),
        )
        others = more.group(when=lambda w: w.roles.others)
        others.ticks("Other columns", used, lambda w, outline: outline.titled(w.roles.others))
        others.ticks(
            "Take the log of",
            "draft.logged",
            lambda w, o: [c for c in o.of_kind("number") if c[0] in w.roles.others],
        )
        add_learner(more, Setting.at("draft"))(more)
        more.check(
            "Read archived text (leaks)",
            "draft.archived",
            when=lambda w: w.roles.archived or w.draft.archived,
        )

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.features.build(w, progress)


class WordsView(View):
    title = "Words kept"

    def build(self) -> None:
        add_word_options(self.controls)

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.features.vocabulary(w, progress)


class FollowView(View):
    title = "Follow a text"

    def build(self) -> None:
        TypedBox(self.top)
        add_word_options(self.controls)

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.follow.follow(w, progress)
