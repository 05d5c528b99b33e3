"""How well the lexicon suits the data, and the words that it lacks."""

from collections.abc import Hashable

from cycleswap_gui import studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.workspace import Workspace


class FitView(View):
    title = "Fit to this data"

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.mismatch.mismatch(w, progress)

    def choose(self, key: Hashable) -> None:
        self.document.look(lexicon_word=key)
