"""The small window that shows the texts behind a number."""

from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.panel import Evidence, Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.runner import URGENT
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.workspace import Workspace, replace_at


class EvidenceView(View):
    """Lists the texts of `evidence`."""

    priority = URGENT
    evidence = Evidence("")
    origin: Workspace
    """The workspace that the evidence is from."""

    def study(self, w: Workspace, progress: Progress) -> Panel:
        """The texts as they were in `origin`. `w` tells which of their rows have been left out since."""
        return studies.evidence.texts(self.origin, self.evidence, progress, w)


class EvidenceWindow(QDialog):
    """A window around an `EvidenceView`. Its rows belong to one result, so it closes when that may have changed."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The texts for this result")
        services.document.changed.connect(self._close_if_outdated)
        self.view = EvidenceView(services)
        QVBoxLayout(self).addWidget(self.view)
        dialogs.resize_within(self, parent, 820, 500)

    def _close_if_outdated(self) -> None:
        """Close after any change of the workspace, except one that only leaves rows out."""
        if not self.isVisible():
            return
        origin = self.view.origin
        now = self.view.document.workspace
        if replace_at(now, "source.cleaning.left_out", origin.source.cleaning.left_out) != origin:
            self.hide()

    def present(self, evidence: Evidence) -> None:
        """Open the window on this evidence, which must be from the workspace on screen."""
        self.view.origin = self.view.document.workspace
        self.view.evidence = evidence
        self.view.answered = None
        self.view.restyle(folded=True)
        self.show()
        self.raise_()
        self.view.refresh()
