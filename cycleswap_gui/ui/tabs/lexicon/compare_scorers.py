"""The scorers side by side: on the table, or on hard cases that the user can edit."""

from collections.abc import Hashable
from typing import Any

from cycleswap_gui.content import catalog, views
from cycleswap_gui.ui.view import View
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text_column import add_chinese_choice, add_text_choice
from cycleswap_gui.workspace import HardCase, Workspace, replace_at, spliced

TABLE, CASES = views.parts("lexicon/compare_scorers")


def _selected(w: Workspace) -> int:
    """Return the index of the selected hard case. After the last one is removed, it is the new last one."""
    return min(w.looking.hard_case, len(catalog.hard_cases(w)) - 1)


def _field(name: str) -> Setting:
    """Return the setting for one field of the selected hard case."""

    def put(w: Workspace, value: Any) -> Workspace:
        cases = catalog.hard_cases(w)
        changed = replace_at(cases[_selected(w)], name, value)
        return replace_at(w, "hard_cases", spliced(cases, _selected(w), changed))

    return Setting(lambda w: getattr(catalog.hard_cases(w)[_selected(w)], name), put)


def _without_selected(w: Workspace) -> Workspace:
    return replace_at(w, "hard_cases", spliced(catalog.hard_cases(w), _selected(w)))


class CompareScorersView(View):
    """Edits the word lists of the counting scorer, and the list of hard cases."""

    def build(self) -> None:
        form = self.controls
        self.add_parts(form, "test_the_scorers_on")
        self._add_cases(self.group_for(CASES, form))
        table = self.group_for(TABLE, form)
        add_text_choice(table)
        table.choice(
            "words_to_count", "lexicon.own_lists", [(False, "Hu and Liu's lists"), (True, "My own two lists")]
        )
        table.text(
            "The score of “Counting” is the number of positive words minus the number of negative words."
        )
        own = table.group(when=lambda w: w.lexicon.own_lists)
        own.area("positive_words", "lexicon.positive", "profit, rose, growth")
        own.area("negative_words", "lexicon.negative", "loss, fell, weak")
        add_chinese_choice(own, "lexicon")

    def _add_cases(self, form: Form) -> None:
        """Add the controls that add, change and remove a hard case."""
        form.check("add_meaning_to_the_scorers", "looking.hard_cases_by_meaning")
        form.button("new_sentence", self._new, "primary")
        case = form.group(when=catalog.hard_cases)
        self._sentence = case.area("sentence", _field("text"))
        case.choice(
            "meant_as",
            _field("intended"),
            [(name, name.capitalize()) for name in ("positive", "neutral", "negative")],
        )
        case.line("kind", _field("kind"), "such as sarcasm")
        case.edit("remove_this_sentence", _without_selected, "link")
        form.edit(
            "reset_the_list",
            lambda w: replace_at(w, "hard_cases", None),
            "link",
            enabled=lambda w: w.hard_cases is not None,
        )

    def _new(self) -> None:
        """Add an empty sentence at the top of the list, ready for typing."""
        w = replace_at(self.document.workspace, "looking.hard_case", 0)
        self.document.edit(
            "adding a sentence",
            replace_at(w, "hard_cases", (HardCase("", "positive"), *catalog.hard_cases(w))),
        )
        self._sentence.setFocus()

    def choose(self, key: Hashable) -> None:
        if self.id == CASES:
            self.document.look(hard_case=key)
        else:
            self.document.look(scorer=key)
