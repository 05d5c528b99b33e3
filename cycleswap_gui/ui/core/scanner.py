"""Scans an opened table for leaks in the background, so that its marks are ready when a view wants them."""

from PySide6.QtCore import QObject, Qt

from cycleswap_gui.studies import leak_labels
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import Runner
from cycleswap_gui.workspace import Imported


class Scanner(QObject):
    def __init__(self, document: Document, runner: Runner) -> None:
        super().__init__(document)
        self._document, self._runner = document, runner
        self._asked: object = None
        document.changed.connect(self.refresh, Qt.ConnectionType.QueuedConnection)  # the view asks first

    def refresh(self) -> None:
        w = self._document.workspace
        key = (w.source, w.roles, w.split, w.leakage.fixes, w.leakage.hunt)
        if key != self._asked:
            self._asked = key
            self._runner.drop(self)
            if isinstance(w.source, Imported):
                self._runner.prepare(self, lambda p: leak_labels.candidates(w, p))
