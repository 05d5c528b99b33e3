"""Scans an opened table for leaks in the background, so that the leak labels are ready when a view wants them."""

from PySide6.QtCore import QObject, Qt

from cycleswap_gui.studies import leak_labels
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import Runner
from cycleswap_gui.workspace import Imported


class Scanner(QObject):
    """Starts the scan whenever something that it depends on has changed. The result waits in the cache."""

    def __init__(self, document: Document, runner: Runner) -> None:
        super().__init__(document)
        self._document = document
        self._runner = runner
        self._asked_for: object = None
        # The connection is queued, so that the view on screen asks for its result first.
        document.changed.connect(self.refresh, Qt.ConnectionType.QueuedConnection)

    def refresh(self) -> None:
        """Stop a scan that is out of date, and start a new one if the table is the user's own."""
        w = self._document.workspace
        inputs = (w.source, w.roles, w.split, w.leakage.fixes, w.leakage.hunt)
        if inputs != self._asked_for:
            self._asked_for = inputs
            self._runner.drop(self)
            if isinstance(w.source, Imported):
                self._runner.prepare(self, lambda progress: leak_labels.candidates(w, progress))
