"""The small window that shows the texts behind a number."""

from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.panel import Evidence, Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.runner import URGENT
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.workspace import Workspace


class EvidenceView(View):
    priority = URGENT
    evidence = Evidence("")

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.evidence.texts(w, self.evidence, progress)


class EvidenceWindow(QDialog):
    """Closes when the workspace changes, since its rows belong to the result that they came from."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The texts behind it")
        services.document.changed.connect(self.hide)
        self.view = EvidenceView(services)
        QVBoxLayout(self).addWidget(self.view)
        self.resize(theme.px(680), min(theme.px(500), parent.height() - 40))

    def present(self, evidence: Evidence) -> None:
        self.view.evidence, self.view.answered = evidence, None
        self.view.restyle(folded=True)
        self.show()
        self.raise_()
        self.view.refresh()
