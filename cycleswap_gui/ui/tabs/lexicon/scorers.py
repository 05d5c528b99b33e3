"""The scorers side by side, on the data and on the hard cases."""

from collections.abc import Hashable
from typing import Any

from cycleswap_gui import catalog, studies
from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Setting
from cycleswap_gui.workspace import HardCase, Workspace, changed, swapped


class ScorersView(View):
    title = "Other scorers"

    def build(self) -> None:
        form = self.controls
        form.text("A counting lexicon scores positive words minus negative words.")
        form.choice(
            "Words to count", "lexicon.own_lists", [(False, "Hu and Liu's lists"), (True, "My own two lists")]
        )
        own = form.group(when=lambda w: w.lexicon.own_lists)
        own.area("Positive words", "lexicon.positive", "profit, rose, growth")
        own.area("Negative words", "lexicon.negative", "loss, fell, weak")

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.scorers.against_target(w, progress)

    def choose(self, key: Hashable) -> None:
        self.document.look(scorer=key)


def _index(w: Workspace) -> int:
    return min(w.looking.hard_case, len(catalog.hard_cases(w)) - 1)


def _field(name: str) -> Setting:
    def put(w: Workspace, value: Any) -> Workspace:
        cases = catalog.hard_cases(w)
        return changed(w, "hard_cases", swapped(cases, _index(w), changed(cases[_index(w)], name, value)))

    return Setting(lambda w: getattr(catalog.hard_cases(w)[_index(w)], name), put)


class HardCasesView(View):
    title = "Hard cases"

    def build(self) -> None:
        form = self.controls
        form.button("New sentence", self._new, "primary")
        case = form.group(when=catalog.hard_cases)
        self._sentence = case.area("Sentence", _field("text"))
        case.choice(
            "Meant as",
            _field("intended"),
            [(name, name.capitalize()) for name in ("positive", "neutral", "negative")],
        )
        case.line("Kind", _field("kind"), "such as sarcasm")
        case.edit(
            "Remove this sentence",
            lambda w: changed(w, "hard_cases", swapped(catalog.hard_cases(w), _index(w))),
            "link",
        )
        form.edit(
            "Reset the list",
            lambda w: changed(w, "hard_cases", None),
            "link",
            enabled=lambda w: w.hard_cases is not None,
        )

    def _new(self) -> None:
        w = changed(self.document.workspace, "looking.hard_case", 0)
        self.document.edit(
            "adding a sentence", changed(w, "hard_cases", (HardCase("", "positive"), *catalog.hard_cases(w)))
        )
        self._sentence.setFocus()

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.scorers.hard_cases(w, progress)

    def choose(self, key: Hashable) -> None:
        self.document.look(hard_case=key)
