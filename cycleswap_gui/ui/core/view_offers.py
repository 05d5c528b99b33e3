"""Finds out in the background which views cannot apply to the open data, so that the window does not offer them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from cycleswap_gui import studies
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import BACKGROUND, Request, Runner


class ViewOffers(QObject):
    """Calls `withhold` with the views that cannot apply, again whenever the data or its roles change.

    This is no part of the outline, because the first view waits for the outline, and this has to import SciPy.
    """

    def __init__(
        self, document: Document, runner: Runner, withhold: Callable[[frozenset[str]], None]
    ) -> None:
        super().__init__(document)
        self._document = document
        self._runner = runner
        self._withhold = withhold
        self._asked: object = None
        document.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Ask again, if anything has changed that the answer depends on."""
        w = self._document.workspace
        key = (w.source, w.roles, w.split.by, w.leakage.fixes, w.leakage.hunt, w.explore.measure.time)
        if key != self._asked:
            self._asked = key
            work = partial(studies.inapplicable_views, w)
            self._runner.submit(Request(self, work, self._withhold, self._failed, priority=BACKGROUND))

    def _failed(self, _error: Exception) -> None:
        """Offer every view. Each then meets the same error, and shows it."""
        self._asked = None
        self._withhold(frozenset())
