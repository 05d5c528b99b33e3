"""Keeps a document's outline, which its controls list columns from, in step with its data."""

from PySide6.QtCore import QObject

from cycleswap_gui import studies
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import URGENT, Request, Runner
from cycleswap_gui.workspace import Generated


class Outliner(QObject):
    def __init__(self, document: Document, runner: Runner) -> None:
        super().__init__(document)
        self._document, self._runner = document, runner
        self._asked: object = None
        self._data: object = None
        document.changed.connect(self.refresh)

    def refresh(self) -> None:
        w = self._document.workspace
        key = (w.source, w.roles, w.leakage.fixes, w.leakage.hunt)
        data = w.source.dataset if isinstance(w.source, Generated) else w.source.cells
        if data != self._data:  # until the new outline is there, no control may offer the old data's columns
            self._data = data
            self._document.set_outline(Outline())
        if key != self._asked:
            self._asked = key
            self._runner.submit(
                Request(
                    self,
                    lambda p: studies.data.outline.outline(w, p),
                    self._document.set_outline,
                    self._failed,
                    priority=URGENT,
                )
            )

    def _failed(self, _error: Exception) -> None:
        """The view on screen meets the same error, and shows it."""
        self._asked = None
        self._document.set_outline(Outline())
