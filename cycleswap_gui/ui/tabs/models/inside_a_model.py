"""One model, one detail at a time."""

from collections.abc import Callable, Hashable

from cycleswap_gui.content.choices import details_of
from cycleswap_gui.panel import tr
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.recipe import add_measure, add_model, classes
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Workspace


def _showing(*details: str) -> Callable[[Workspace], bool]:
    return lambda w: w.looking.detail in details


class InsideAModelView(View):
    def build(self) -> None:
        form = self.controls
        add_model(form)
        form.listing(
            "detail", "looking.detail", lambda w, _: [(id, tr(id, "details")) for id in details_of(w)]
        )
        add_text_choice(form.group(when=_showing("strongest_words", "strongest_sentences")))
        add_measure(form.group(when=_showing("what_it_leans_on", "training_against_test", "scores_by_group")))
        form.choice(
            "class",
            "looking.of_class",
            lambda w, outline: [
                (name, name)
                for name in outline.classes[:: -1 if _showing("roc_and_precision_recall")(w) else 1]
            ],
            when=lambda w: (
                classes(w)
                and _showing(
                    "roc_and_precision_recall",
                    *["strongest_sentences"] * (len(self.document.outline.classes) > 2),
                    *["strongest_words"] * (len(self.document.outline.classes) > 3),
                )(w)
            ),
        )
        form.choice(
            "groups_of",
            "looking.by_column",
            lambda w, outline: [("", "Automatic"), *outline.groupings((*w.roles.others, w.roles.group))],
            when=_showing("scores_by_group"),
        )

    def choose(self, key: Hashable) -> None:
        self.document.look(model=key)
