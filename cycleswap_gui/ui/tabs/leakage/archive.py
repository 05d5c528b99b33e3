"""Archived text against live text, and what the difference does to a model."""

from cycleswap_gui import studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.recipe import add_measure
from cycleswap_gui.workspace import Workspace


class ArchiveView(View):
    title = "Archived text"

    def build(self) -> None:
        form = self.controls
        form.text("Ask of every feature: would you know this when the model is used?", "title")
        add_measure(form)
        form.choice(
            "Archived text",
            "roles.archived",
            lambda w, outline: (
                [("", "A made-up status line")] + [c for c in outline.of_kind("text") if c[0] != w.roles.text]
            ),
        )

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.archive.archive(w, progress)
