"""Archived text against live text, and what the difference does to a model."""

from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.recipe import add_measure


class ArchivedTextView(View):
    def build(self) -> None:
        form = self.controls
        form.text("Ask of every feature: would you know this when the model is used?", "title")
        add_measure(form)
        form.choice(
            "archived_text",
            "roles.archived",
            lambda w, outline: (
                [("", "A made-up status line")] + [c for c in outline.of_kind("text") if c[0] != w.roles.text]
            ),
        )
