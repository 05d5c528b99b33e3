"""The words that the lexicon lacks for this data, and those that it has: search, rate, import and export."""

from collections.abc import Hashable
from pathlib import Path

from msgspec.structs import replace

from cycleswap_gui import studies
from cycleswap_gui.content import views
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.tabs.lexicon.rating import Rater
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Recipe, Workspace, recipes, replace_at, usual_recipe

FIT, LIST = views.parts("lexicon/word_ratings")


def _search(w: Workspace, text: str) -> Workspace:
    """Search for this text, and put it into the Word box, so that a missing word can be rated at once."""
    return replace_at(replace_at(w, "looking.lexicon_search", text), "looking.lexicon_word", text)


def _uses_edited_lexicon(recipe: Recipe) -> bool:
    return recipe.sentiment and recipe.scorer == "vader"


def _side_by_side(w: Workspace) -> Workspace:
    """Put a model with the original lexicon beside the first one that uses the edited lexicon.

    If no model uses the edited lexicon, one is added first.
    """
    if not any(map(_uses_edited_lexicon, w.recipes)):
        w = recipes.added(w, usual_recipe(w, "+ Sentiment", sentiment=True))
    edited = next(filter(_uses_edited_lexicon, w.recipes))
    index = w.recipes.index(edited)
    original = replace(edited, scorer="stock vader", name=f"{edited.name} (original lexicon)")
    if original not in w.recipes:
        w = recipes.added(w, original, index)
    return recipes.selected(w, index)


class WordRatingsView(View):
    """Shows the words that the lexicon lacks, or its whole list. A search changes to the list."""

    def build(self) -> None:
        search = Setting(lambda w: w.looking.lexicon_search, _search)
        box = self.top.line("search_the_lexicon", search, "Search the lexicon", titled=False)
        box.textEdited.connect(lambda: self.select(LIST))
        form = self.controls
        self.add_parts(form, "list")
        self.rater = Rater(form, self.services)
        add_text_choice(self.group_for(FIT, form))
        self.group_for(LIST, form).check("show_only_my_edits", "looking.edited_only")
        form.button("compare_stock_and_edited", self._compare, enabled=lambda w: w.lexicon.edits)
        more = form.more()
        self.group_for(FIT, more).choice(
            "also_compare_groups_of",
            "looking.by_column",
            lambda w, outline: [("", "Automatic"), *outline.groupings(w.roles.others)],
        )
        more.button(
            "import_from_csv",
            lambda: dialogs.ask_to_open(self, "Import ratings", "CSV", [".csv"], self._import),
        )
        more.button("export_as_csv", self._export)
        more.edit(
            "reset_all_words", lambda w: replace_at(w, "lexicon.edits", ()), enabled=lambda w: w.lexicon.edits
        )

    def _compare(self) -> None:
        self.document.edit("comparing the lexicons", _side_by_side(self.document.workspace))
        self.services.go("models/compare")

    def _import(self, path: Path) -> None:
        """Read ratings from a CSV file on a worker, and make them the lexicon's edits."""

        def take(edits: object) -> None:
            self.document.edit(
                "importing ratings", replace_at(self.document.workspace, "lexicon.edits", edits)
            )

        w = self.document.workspace
        self.services.runner.submit(
            Request(
                "ratings",
                lambda p: studies.lexicon.all_rated_words.read(w, path, p),
                take,
                self.services.report,
            )
        )

    def _export(self) -> None:
        """Save the edited lexicon as a CSV file."""
        w = self.document.workspace
        self.services.save_table(
            "Export the lexicon", "Lexicon", lambda _: studies.lexicon.all_rated_words.as_table(w)
        )

    def choose(self, key: Hashable) -> None:
        """Select a word. A key that is a word with a rating is a suggestion that the user has accepted."""
        if isinstance(key, tuple):
            self.rater.rate(*key)
        else:
            self.document.look(lexicon_word=key)
