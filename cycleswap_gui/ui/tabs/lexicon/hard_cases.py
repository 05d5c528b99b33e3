"""Sentences that fool a scorer, to edit."""

from collections.abc import Hashable
from typing import Any

from cycleswap_gui.content import catalog
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.workspace import HardCase, Workspace, replace_at, spliced


def _index(w: Workspace) -> int:
    return min(w.looking.hard_case, len(catalog.hard_cases(w)) - 1)


def _field(name: str) -> Setting:
    def put(w: Workspace, value: Any) -> Workspace:
        cases = catalog.hard_cases(w)
        return replace_at(
            w, "hard_cases", spliced(cases, _index(w), replace_at(cases[_index(w)], name, value))
        )

    return Setting(lambda w: getattr(catalog.hard_cases(w)[_index(w)], name), put)


class HardCasesView(View):
    def build(self) -> None:
        form = self.controls
        form.button("new_sentence", self._new, "primary")
        case = form.group(when=catalog.hard_cases)
        self._sentence = case.area("sentence", _field("text"))
        case.choice(
            "meant_as",
            _field("intended"),
            [(name, name.capitalize()) for name in ("positive", "neutral", "negative")],
        )
        case.line("kind", _field("kind"), "such as sarcasm")
        case.edit(
            "remove_this_sentence",
            lambda w: replace_at(w, "hard_cases", spliced(catalog.hard_cases(w), _index(w))),
            "link",
        )
        form.edit(
            "reset_the_list",
            lambda w: replace_at(w, "hard_cases", None),
            "link",
            enabled=lambda w: w.hard_cases is not None,
        )

    def _new(self) -> None:
        w = replace_at(self.document.workspace, "looking.hard_case", 0)
        self.document.edit(
            "adding a sentence",
            replace_at(w, "hard_cases", (HardCase("", "positive"), *catalog.hard_cases(w))),
        )
        self._sentence.setFocus()

    def choose(self, key: Hashable) -> None:
        self.document.look(hard_case=key)
