"""Models > Inside a model: the controls that choose a model and one of its details."""

from collections.abc import Callable, Hashable

from cycleswap_gui.content.choices import details_of
from cycleswap_gui.panel import tr
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.recipe import add_measure, add_model, classes
from cycleswap_gui.ui.widgets.text_column import add_text_choice
from cycleswap_gui.workspace import Workspace


def _showing(*details: str) -> Callable[[Workspace], bool]:
    """Return a condition that holds while one of these details is selected."""
    return lambda w: w.looking.detail in details


def _details(w: Workspace, _outline: Outline) -> Options:
    """Return the details that apply to the task."""
    return [(id, tr(id, "details")) for id in details_of(w)]


def _classes(w: Workspace, outline: Outline) -> Options:
    """Return the classes, with the one that the detail shows by default first. For the curves, that is the last."""
    names = outline.classes[::-1] if w.looking.detail == "roc_and_precision_recall" else outline.classes
    return [(name, name) for name in names]


def _group_columns(w: Workspace, outline: Outline) -> Options:
    """Return the columns that can put the rows in groups."""
    return [("", "Automatic"), *outline.groupings((*w.roles.others, w.roles.group))]


class InsideAModelView(View):
    """One detail of one model."""

    def build(self) -> None:
        """Add the choice of model and of detail, and the controls that only some details have."""
        form = self.controls
        add_model(form)
        form.listing("detail", "looking.detail", _details)
        add_text_choice(form.group(when=_showing("strongest_words", "strongest_sentences")))
        add_measure(form.group(when=_showing("what_it_leans_on", "training_against_test", "scores_by_group")))
        form.choice("class", "looking.of_class", _classes, when=self._needs_a_class)
        form.choice("groups_of", "looking.by_column", _group_columns, when=_showing("scores_by_group"))

    def _needs_a_class(self, w: Workspace) -> bool:
        """Return whether the detail cannot show all the classes at once."""
        if not classes(w):
            return False
        count = len(self.document.outline.classes)
        if w.looking.detail == "strongest_sentences":  # one chart, whose two ends serve two classes
            return count > 2
        if w.looking.detail == "strongest_words":  # up to three charts
            return count > 3
        return w.looking.detail == "roc_and_precision_recall"

    def choose(self, key: Hashable) -> None:
        """Select the model whose bar was clicked."""
        self.document.look(model=key)
