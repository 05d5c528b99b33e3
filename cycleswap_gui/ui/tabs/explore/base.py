"""What the Explore views share: controls whose options come with the study's result."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtWidgets import QSizePolicy, QWidget

from cycleswap_gui import studies
from cycleswap_gui.panel import Evidence, Panel
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.ui.widgets.controls import Options
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text_column import add_chinese_choice
from cycleswap_gui.workspace import Workspace

W = TypeVar("W", bound=QWidget)


def snug(control: W) -> W:
    """A list or a text area that leaves the panel's spare height below the controls."""
    control.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    return control


class ExploreView(View):
    def __init__(self, services: Services, id: str) -> None:
        self.choices: dict[str, tuple[Options, Any]] = {}
        self._texts: Evidence | None = None
        super().__init__(services, id)

    def drawn(self, panel: Panel) -> None:
        assert isinstance(panel, studies.explore.shared.ExplorePanel)
        self.choices, self._texts = panel.choices, panel.texts
        self.sync()

    def offered(
        self, form: Form, label: str, path: str, then: Callable[[Workspace], Workspace] = lambda w: w
    ) -> None:
        """A list that shows while the study offers options for `path`. `then` tidies up after a change."""
        stored = Setting.at(path)

        def get(w: Workspace) -> Any:
            options, used = self.choices[path]
            return stored.get(w) if any(stored.get(w) == value for value, _ in options) else used

        form.choice(
            label,
            Setting(get, lambda w, value: then(stored.put(w, value))),
            lambda *_: self.choices[path][0],
            lambda _: path in self.choices and len(self.choices[path][0]) > 1,
        )

    def add_reading(self, form: Form) -> None:
        form.button("read_its_texts", self._read, enabled=lambda _: self._texts)

    def _read(self) -> None:
        if self._texts and self.answered == self.document.workspace:
            self.services.show_evidence(self._texts)

    @staticmethod
    def add_min_df(form: Form) -> None:
        form.number("min_df", "explore.min_df", 0.001, 1e6, 3)


def add_vocabulary_options(form: Form) -> None:
    form.line("words_to_leave_out", "explore.own_stop_words", "such as hotel, room")
    more = form.more()
    add_chinese_choice(more, "explore")
    more.check("drop_stop_words", "explore.stop_words")
    more.check("word_pairs_too", "explore.pairs")
    more.check("cut_words_to_their_stems", "explore.stem")
    ExploreView.add_min_df(more)
