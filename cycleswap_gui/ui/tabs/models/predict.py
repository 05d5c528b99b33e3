"""What the models predict, and why: for a typed text, or for a table of new rows."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QMimeData

from cycleswap_gui import studies
from cycleswap_gui.content import views
from cycleswap_gui.panel import Panel, wording
from cycleswap_gui.panel.labels import Name, as_id
from cycleswap_gui.panel.outline import Field
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui.tabs.models.new_rows import NewRows
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.recipe import add_model
from cycleswap_gui.ui.widgets.typed import EffectsBox
from cycleswap_gui.workspace import Workspace, replace_at

TYPED, ROWS = views.parts("models/predict")
MOST_PINS = 12
LARGEST_NUMBER = 1e12


def _typed_value(field: Field) -> Setting:
    """Return the setting for the value of one column that goes with the typed text."""

    def get(w: Workspace) -> Any:
        """Return the column's usual value if none was chosen, or if the column has since changed its kind."""
        value = dict(w.typed.values).get(field.name)
        if value is None or isinstance(value, str) != isinstance(field.usual, str):
            return field.usual
        return value

    def put(w: Workspace, value: Any) -> Workspace:
        values = dict(w.typed.values) | {field.name: value}
        return replace_at(w, "typed.values", tuple(values.items()))

    return Setting(get, put)


def _pinned(w: Workspace) -> Workspace:
    """Return `w` with the typed text among the pinned ones."""
    return replace_at(w, "pinned", (*w.pinned, w.typed))


def _unpinned(w: Workspace) -> Workspace:
    """Return `w` without the typed text among the pinned ones."""
    return replace_at(w, "pinned", tuple(pinned for pinned in w.pinned if pinned != w.typed))


class PredictView(View):
    """Has two parts: a typed text, and a table of new rows."""

    def build(self) -> None:
        """Add the text box, the choice of part and of model, and each part's controls."""
        self.group_for(TYPED, self.top).define(self._add_box)
        self.add_parts(self.controls, "predict_for")
        add_model(self.controls)
        self._new_rows = NewRows(self.group_for(ROWS, self.controls), self)
        form = self.group_for(TYPED, self.controls)
        form.rebuilt(self._fields, self._add_values)
        form.edit(
            "pin_this_text",
            _pinned,
            "primary",
            enabled=lambda w: w.typed not in w.pinned and len(w.pinned) < MOST_PINS,
        )
        form.edit("unpin_it", _unpinned, when=lambda w: w.typed in w.pinned)
        form.text(f"You can keep up to {MOST_PINS} texts. Click a kept text to use it again.")

    def _add_box(self, form: Form) -> EffectsBox:
        """Add the box for the text, which shows each word's effect."""
        self.box = EffectsBox(form)
        return self.box

    def study(self, w: Workspace, progress: Progress) -> Panel:
        """Return the part's panel.

        An early panel of the typed text has no chart of steps beside its bars. The previous panel's chart stays there
        until the new one is ready, so that the figures do not jump at each key.
        """
        panel = super().study(w, progress)
        previous = self.panel
        if self.id != TYPED or not previous or not panel.figures or len(panel.figures[0]) > 1:
            return panel
        (bars,), *other_rows = panel.figures
        previous_steps = previous.figures[0][1:]
        return replace(panel, figures=((bars, *previous_steps), *other_rows))

    def drawn(self, panel: Panel) -> None:
        """Highlight the words in the text box. An early panel has no highlights yet, so the old ones stay."""
        if self.id == ROWS:
            self.sync()
            return
        assert isinstance(panel, studies.models.predict_from_a_text.TypedPanel)
        if self.covered:
            self.box.highlight_words(panel.text, ())
        elif panel.words is not None:
            self.box.highlight_words(panel.text, panel.words)

    def take(self, mime: QMimeData) -> bool:
        """Use a dropped or pasted table as the new rows, while that part is selected."""
        return self.id == ROWS and self._new_rows.take(mime)

    def _fields(self, w: Workspace) -> list[Field]:
        """Return the columns that need a value beside the typed text: the further texts, and the other columns."""
        fields = self.document.outline.fields
        texts = [
            replace(field, kind="text", usual="") for field in fields if field.name in w.roles.more_texts
        ]
        return [*texts, *(field for field in fields if field.name in w.roles.others)]

    def _add_values(self, form: Form, w: Workspace) -> None:
        """Add a control for each of those columns: a line of text, a list of its values, or a number."""
        for field in self._fields(w):
            unit = "year" if field.kind == "date" else field.unit
            title = Name(as_id(field.name), wording.capital(wording.with_unit(field.title, unit)))
            value = _typed_value(field)
            if field.name in w.roles.more_texts:
                form.line(title, value)
            elif isinstance(field.usual, str):
                form.choice(title, value, [(level, level) for level in field.levels])
            elif field.levels:  # a number whose values have names
                form.choice(title, value, [(float(code), level) for code, level in enumerate(field.levels)])
            else:
                step = 10 if abs(field.usual) >= 100 and field.kind != "date" else 1
                form.number(title, value, -LARGEST_NUMBER, LARGEST_NUMBER, 3, step)

    def choose(self, key: Hashable) -> None:
        """Select a new row or a model, or bring back a pinned text, whose key is ("pin", its place)."""
        w = self.document.workspace
        if self.id == ROWS:
            self.document.look(new_row=key)
        elif isinstance(key, tuple):
            _, place = key
            if place < len(w.pinned):
                self.document.edit("bringing a pinned text back", replace_at(w, "typed", w.pinned[place]))
        else:
            self.document.look(model=key)
