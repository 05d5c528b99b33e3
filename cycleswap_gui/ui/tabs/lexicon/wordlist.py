"""The lexicon's words: search, edit, import and export."""

from collections.abc import Hashable
from pathlib import Path

from cycleswap_gui import recipes, studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.export import files, tables
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.runner import Request
from cycleswap_gui.ui.tabs.lexicon.rating import Rater
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.workspace import Recipe, Workspace, changed


def _search(w: Workspace, text: str) -> Workspace:
    return changed(changed(w, "looking.lexicon_search", text), "looking.lexicon_word", text)


def _side_by_side(w: Workspace) -> Workspace:
    """The first model that uses the edited lexicon, with a twin that uses the stock one."""
    if not any(recipe.sentiment and recipe.scorer == "vader" for recipe in w.recipes):
        w = recipes.added(w, Recipe("+ Sentiment", sentiment=True))
    index, edited = next((n, r) for n, r in enumerate(w.recipes) if r.sentiment and r.scorer == "vader")
    twin = changed(changed(edited, "scorer", "stock vader"), "name", f"{edited.name} (stock lexicon)")
    return recipes.selected(w if twin in w.recipes else recipes.added(w, twin, index), index)


class WordListView(View):
    title = "Word list"
    lane = "quick"

    def build(self) -> None:
        self.top.line(
            "Search the lexicon",
            Setting(lambda w: w.looking.lexicon_search, _search),
            "Search the lexicon",
            titled=False,
        )
        form = self.controls
        self.rater = Rater(form, self.services)
        form.check("Show only my edits", "looking.edited_only")
        form.button("Compare stock and edited", self._compare, enabled=lambda w: w.lexicon.edits)
        more = form.more()
        more.button(
            "Import from CSV…",
            lambda: dialogs.ask_for_file(self, "Import ratings", "CSV (*.csv);;All files (*)", self._import),
        )
        more.button(
            "Export as CSV…",
            lambda: dialogs.ask_for_file(
                self, "Export the lexicon", "CSV (*.csv)", self._export, "Lexicon.csv"
            ),
        )
        more.edit(
            "Reset all words", lambda w: changed(w, "lexicon.edits", ()), enabled=lambda w: w.lexicon.edits
        )

    def _compare(self) -> None:
        self.document.edit("comparing the lexicons", _side_by_side(self.document.workspace))
        self.services.go("Models", "Compare")

    def _import(self, path: Path) -> None:
        def take(edits: object) -> None:
            self.document.edit("importing ratings", changed(self.document.workspace, "lexicon.edits", edits))

        w = self.document.workspace
        self.services.runner.submit(
            Request("ratings", lambda p: studies.wordlist.read(w, path, p), take, self.services.report)
        )

    def _export(self, path: Path) -> None:
        w = self.document.workspace
        self.services.write(path, lambda p: files.write(path, tables.as_csv(studies.wordlist.as_table(w), p)))

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.wordlist.words(w, progress)

    def choose(self, key: Hashable) -> None:
        self.document.look(lexicon_word=key)
