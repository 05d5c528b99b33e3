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


def _value(field: Field) -> Setting:
    def get(w: Workspace) -> Any:
        value = dict(w.typed.values).get(field.name)
        return (
            value
            if value is not None and isinstance(value, str) == isinstance(field.usual, str)
            else field.usual
        )

    return Setting(
        get,
        lambda w, value: replace_at(
            w, "typed.values", tuple((dict(w.typed.values) | {field.name: value}).items())
        ),
    )


class PredictView(View):
    def build(self) -> None:
        self.group_for(TYPED, self.top).define(self._add_box)
        self.add_parts(self.controls, "predict_for")
        add_model(self.controls)
        self._new_rows = NewRows(self.group_for(ROWS, self.controls), self)
        form = self.group_for(TYPED, self.controls)
        form.rebuilt(self._fields, self._add_values)
        form.edit(
            "pin_this_text",
            lambda w: replace_at(w, "pinned", (*w.pinned, w.typed)),
            "primary",
            enabled=lambda w: w.typed not in w.pinned and len(w.pinned) < MOST_PINS,
        )
        form.edit(
            "unpin_it",
            lambda w: replace_at(w, "pinned", tuple(each for each in w.pinned if each != w.typed)),
            when=lambda w: w.typed in w.pinned,
        )
        form.text(f"You can keep up to {MOST_PINS} texts. Click a kept text to use it again.")

    def _add_box(self, form: Form) -> EffectsBox:
        """Add the box for the text, which shows each word's effect."""
        self.box = EffectsBox(form)
        return self.box

    def study(self, w: Workspace, progress: Progress) -> Panel:
        """Until the words' effects are known, the last steps stay, so that the figures do not jump at each key."""
        panel, last = super().study(w, progress), self.panel
        if self.id == TYPED and last and panel.figures and len(panel.figures[0]) == 1:
            return replace(panel, figures=((*panel.figures[0], *last.figures[0][1:]), *panel.figures[1:]))
        return panel

    def drawn(self, panel: Panel) -> None:
        if self.id == ROWS:
            self.sync()
            return
        assert isinstance(panel, studies.models.predict_from_a_text.TypedPanel)
        if panel.words is not None or self.covered:
            self.box.highlight_words(panel.text, () if self.covered else panel.words or ())

    def take(self, mime: QMimeData) -> bool:
        return self.id == ROWS and self._new_rows.take(mime)

    def _fields(self, w: Workspace) -> list[Field]:
        fields = self.document.outline.fields
        texts = [
            replace(field, kind="text", usual="") for field in fields if field.name in w.roles.more_texts
        ]
        return [*texts, *(field for field in fields if field.name in w.roles.others)]

    def _add_values(self, form: Form, w: Workspace) -> None:
        for field in self._fields(w):
            unit = "year" if field.kind == "date" else field.unit
            title = Name(as_id(field.name), wording.capital(wording.with_unit(field.title, unit)))
            if field.name in w.roles.more_texts:
                form.line(title, _value(field))
            elif isinstance(field.usual, str):
                form.choice(title, _value(field), [(level, level) for level in field.levels])
            elif field.levels:
                form.choice(title, _value(field), [(float(n), level) for n, level in enumerate(field.levels)])
            else:
                form.number(
                    title,
                    _value(field),
                    -1e12,
                    1e12,
                    3,
                    10 if abs(field.usual) >= 100 and field.kind != "date" else 1,
                )

    def choose(self, key: Hashable) -> None:
        w = self.document.workspace
        if self.id == ROWS:
            self.document.look(new_row=key)
        elif not isinstance(key, tuple):
            self.document.look(model=key)
        elif key[1] < len(w.pinned):
            self.document.edit("bringing a pinned text back", replace_at(w, "typed", w.pinned[key[1]]))
