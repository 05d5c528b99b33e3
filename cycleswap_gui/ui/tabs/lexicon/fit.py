"""How well the lexicon suits the data, and the words that it lacks."""

from collections.abc import Hashable

from cycleswap_gui import studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.tabs.lexicon.rating import Rater
from cycleswap_gui.ui.view import View
from cycleswap_gui.workspace import Workspace


class FitView(View):
    title = "Fit to this data"

    def build(self) -> None:
        form = self.controls
        form.text("Click a suggested rating to take it, or select a word and give it your own.")
        self.rater = Rater(form, self.services)
        form.choice(
            "Also compare groups of",
            "looking.by_column",
            lambda w, outline: [("", "Automatic"), *outline.groupings(w.roles.others)],
        )

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.mismatch.mismatch(w, progress)

    def choose(self, key: Hashable) -> None:
        if isinstance(key, tuple):
            self.rater.rate(*key)
        else:
            self.document.look(lexicon_word=key)
