"""The controls that rate one word. Two of the tab's views share them."""

from functools import partial

from PySide6.QtCore import QObject

from cycleswap_gui import studies
from cycleswap_gui.content import lexicon
from cycleswap_gui.errors import UserError
from cycleswap_gui.ui.core.runner import Request
from cycleswap_gui.ui.view import Services
from cycleswap_gui.ui.widgets.controls import LeaveToWindow, Spin
from cycleswap_gui.ui.widgets.form import Form
from cycleswap_gui.ui.widgets.text import Notice, name_control
from cycleswap_gui.workspace import Workspace, replace_at


def _entry(w: Workspace) -> str:
    """The entry that is named in the Word box. A few stock entries have capitals."""
    typed = w.looking.lexicon_word.strip()
    return typed if typed in lexicon.entries() else typed.lower()


def _rating(w: Workspace) -> float | None:
    return lexicon.ratings(w.lexicon.edits).get(_entry(w))


def _rated(w: Workspace, word: str, rating: float | None) -> Workspace:
    """Give the word this rating. None removes it from the lexicon."""
    return replace_at(w, "lexicon.edits", lexicon.with_ratings(w.lexicon.edits, {word: rating}))


class Rater(QObject):
    """A box for a word and one for its rating, with the buttons that rate, remove and reset it."""

    def __init__(self, form: Form, services: Services) -> None:
        super().__init__(form)
        self._services = services
        self._shown: object = None
        form.line("word_to_rate", "looking.lexicon_word", "such as rust").returnPressed.connect(
            self._rate_as_set
        )
        row = form.row()
        row.define(self._add_spin)
        row.button("rate_it", self._rate_as_set, "primary", enabled=_entry)
        row = form.row()
        row.edit(
            "remove_word",
            lambda w: _rated(w, _entry(w), None),
            "link",
            enabled=lambda w: _rating(w) is not None,
        )
        row.edit(
            "reset_word",
            lambda w: _rated(w, _entry(w), lexicon.stock_rating(_entry(w))),
            "link",
            enabled=lambda w: _entry(w) in dict(w.lexicon.edits),
        )
        self.notice = form.add(Notice())
        self.notice.say()
        form.watch(self._show)

    def _add_spin(self, form: Form) -> Spin:
        """Add the box for the rating, on VADER's scale from −4 to +4. Enter in it rates the word."""
        self._spin = form.add(Spin(-4, 4, 1, 0.5))
        self._spin.setValue(_rating(form.document.workspace) or 0)
        name_control(self._spin, "rating")
        LeaveToWindow(self._spin)
        self._spin.lineEdit().returnPressed.connect(self._rate_as_set)
        return self._spin

    def _show(self, w: Workspace) -> None:
        """Show the word's rating, but only if the word or its rating has changed, so that typing is not lost."""
        if self._shown != (_entry(w), _rating(w)):
            self._shown = (_entry(w), _rating(w))
            self._spin.setValue(_rating(w) or 0)
            self.notice.say()

    def _rate_as_set(self) -> None:
        """Rate the word in the box with the number beside it."""
        self._spin.interpretText()
        self.rate(self._services.document.workspace.looking.lexicon_word, self._spin.value())

    def rate(self, typed: str, rating: float) -> None:
        """Rate a word as it was typed. NLTK must say whether it can ever match, so that is asked on a worker."""
        work = Request(
            object(),
            lambda _: studies.lexicon.all_rated_words.entry_for(typed),
            partial(self._accept, rating),
            self._refuse,
            "quick",
        )
        self._services.runner.submit(work)

    def _accept(self, rating: float, found: tuple[str, str]) -> None:
        """Store the rating. `found` is the word as the lexicon spells it, and a warning about it, if any."""
        document = self._services.document
        word, caution = found
        document.edit(
            f"rating “{word}”",
            replace_at(_rated(document.workspace, word, rating), "looking.lexicon_word", word),
        )
        self.notice.say(caution)

    def _refuse(self, error: Exception) -> None:
        """Say why the word cannot be rated."""
        if isinstance(error, UserError):
            self.notice.say(str(error))
        else:
            self._services.report(error)
