"""The small window that shows the texts behind a number."""

from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from cycleswap_gui import studies
from cycleswap_gui.panel import Evidence, Panel
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.runner import URGENT
from cycleswap_gui.ui.view import Services, View
from cycleswap_gui.workspace import Workspace, replace_at


class EvidenceView(View):
    priority = URGENT
    evidence = Evidence("")
    origin: Workspace
    """The workspace that the evidence is from."""

    def study(self, w: Workspace, progress: Progress) -> Panel:
        return studies.evidence.texts(self.origin, self.evidence, progress, w)


class EvidenceWindow(QDialog):
    """Its rows belong to the result that they came from, so any change closes it, except leaving rows out."""

    def __init__(self, services: Services, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The texts for this result")
        services.document.changed.connect(self._follow)
        self.view = EvidenceView(services)
        QVBoxLayout(self).addWidget(self.view)
        self.resize(min(theme.px(820), parent.width() - 40), min(theme.px(500), parent.height() - 40))

    def _follow(self) -> None:
        if self.isVisible():
            then, now = self.view.origin, self.view.document.workspace
            if replace_at(now, "source.cleaning.left_out", then.source.cleaning.left_out) != then:
                self.hide()

    def present(self, evidence: Evidence) -> None:
        self.view.origin = self.view.document.workspace
        self.view.evidence, self.view.answered = evidence, None
        self.view.restyle(folded=True)
        self.show()
        self.raise_()
        self.view.refresh()
