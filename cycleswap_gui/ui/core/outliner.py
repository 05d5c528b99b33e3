"""Keeps a document's outline, which its controls list columns from, in step with its data."""

from PySide6.QtCore import QObject

from cycleswap_gui import studies
from cycleswap_gui.panel.outline import Outline
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui.core.document import Document, data_of
from cycleswap_gui.ui.core.runner import URGENT, Request, Runner


class Outliner(QObject):
    """Has the outline worked out on a worker, whenever something that it depends on has changed."""

    def __init__(self, document: Document, runner: Runner) -> None:
        super().__init__(document)
        self._document = document
        self._runner = runner
        self._asked_for: object = None
        self._data: object = None
        document.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Ask for a new outline, if the table or its roles have changed."""
        w = self._document.workspace

        def work(progress: Progress) -> Outline:
            return studies.data.outline.outline(w, progress)

        if data_of(w) != self._data:
            # Until the new outline is there, no control may offer the columns of the old table.
            self._data = data_of(w)
            self._document.set_outline(Outline())
        inputs = (w.source, w.roles, w.leakage.fixes, w.leakage.hunt)
        if inputs != self._asked_for:
            self._asked_for = inputs
            self._runner.submit(
                Request(self, work, self._document.set_outline, self._failed, priority=URGENT)
            )

    def _failed(self, _error: Exception) -> None:
        """Empty the outline. The view on screen meets the same error, and shows it."""
        self._asked_for = None
        self._document.set_outline(Outline())
