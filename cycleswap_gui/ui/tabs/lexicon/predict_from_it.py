"""The typed text, as each model sees it."""

from collections.abc import Hashable
from typing import Any

from cycleswap_gui.panel import wording
from cycleswap_gui.panel.labels import Name, as_id
from cycleswap_gui.panel.outline import Field
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.typed import TypedBox
from cycleswap_gui.workspace import Workspace, replace_at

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


class PredictFromItView(View):
    def build(self) -> None:
        self.box = TypedBox(self.top)
        form = self.controls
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
        form.text(f"Pin up to {MOST_PINS} texts to compare them. Click a pinned text to bring it back.")

    def _fields(self, w: Workspace) -> list[Field]:
        return [field for field in self.document.outline.fields if field.name in w.roles.others]

    def _add_values(self, form: Form, w: Workspace) -> None:
        for field in self._fields(w):
            unit = "year" if field.kind == "date" else field.unit
            title = Name(as_id(field.name), wording.capital(wording.with_unit(field.title, unit)))
            if isinstance(field.usual, str):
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
        if not isinstance(key, tuple):
            self.document.look(model=key)
        elif key[1] < len(w.pinned):
            self.document.edit("bringing a pinned text back", replace_at(w, "typed", w.pinned[key[1]]))
