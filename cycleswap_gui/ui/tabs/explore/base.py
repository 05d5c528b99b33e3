"""What the Explore views share: controls whose options come with the study's result."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QWidget

from cycleswap_gui import studies
from cycleswap_gui.panel import Evidence, Panel
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text_column import add_chinese_choice
from cycleswap_gui.workspace import Workspace


def keep_height(control: QWidget) -> None:
    """Stop a text area from growing, so that the panel's spare height stays below the controls."""
    control.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)


class ExploreView(View):
    """A view whose lists depend on the table, such as the groups of a column, so that only the study knows them."""

    def __init__(self, services: Services, id: str) -> None:
        self.choices: dict[str, tuple[Options, Any]] = {}
        """By a setting's path: the options that the study offers, and the one that it used."""
        self._texts: Evidence | None = None
        super().__init__(services, id)

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.explore.shared.ExplorePanel)
        self.choices = panel.choices
        self._texts = panel.texts
        self.sync()

    def add_offered(
        self, form: Form, label: str, path: str, then: Callable[[Workspace], Workspace] = lambda w: w
    ) -> None:
        """Add a list that shows while the study offers a choice for `path`. `then` is applied after each change."""
        stored = Setting.at(path)

        def get(w: Workspace) -> Any:
            options, used = self.choices[path]
            if any(stored.get(w) == value for value, _ in options):
                return stored.get(w)
            return used

        def has_a_choice(_w: Workspace) -> bool:
            return path in self.choices and len(self.options_for(path)) > 1

        setting = Setting(get, lambda w, value: then(stored.put(w, value)))
        form.choice(label, setting, lambda *_: self.options_for(path), when=has_a_choice)

    def options_for(self, path: str) -> Options:
        """Return what the study offers for the setting at `path`."""
        options, _used = self.choices[path]
        return options

    def add_read_button(self, form: Form) -> None:
        """Add the button that shows the texts behind the selected word, topic or aspect."""
        form.button("read_its_texts", self._show_texts, enabled=lambda _: self._texts)

    def _show_texts(self) -> None:
        is_up_to_date = self.answered == self.document.workspace
        if self._texts and is_up_to_date:
            self.services.show_evidence(self._texts)


def add_min_df(form: Form) -> None:
    """Add the smallest number, or share, of texts that a word must be in."""
    form.number("min_df", "explore.min_df", 0.001, 1e6, 3)


def add_vocabulary_options(form: Form) -> None:
    """Add the controls that decide which words count. All but the first are under "More"."""
    form.line("words_to_leave_out", "explore.own_stop_words", "such as hotel, room")
    more = form.more()
    add_chinese_choice(more, "explore")
    more.check("drop_stop_words", "explore.stop_words")
    more.check("word_pairs_too", "explore.pairs")
    more.check("cut_words_to_their_stems", "explore.stem")
    add_min_df(more)
