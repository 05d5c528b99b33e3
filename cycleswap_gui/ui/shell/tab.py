"""A tab: a row of view names over the chosen view. Each view is built when it is first shown."""

from collections.abc import Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabBar, QVBoxLayout, QWidget

from cycleswap_gui.content import views
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.tabs import make_view
from cycleswap_gui.ui.view import Services, View


def tab_bar(titles: Sequence[str], name: str, style: str = "") -> QTabBar:
    bar = QTabBar()
    bar.setObjectName(style)
    bar.setAccessibleName(name)
    bar.setDrawBase(False)
    bar.setExpanding(False)
    for title in titles:
        bar.addTab(title)
    return bar


@reports_errors
class Tab(QWidget):
    def __init__(self, id: str, services: Services) -> None:
        super().__init__()
        self.title, self._services = views.title(id), services
        self.ids = [f"{id}/{name}" for name in views.TABS[id]]
        self._views: dict[int, View] = {}
        self._folded = False
        self.bar = tab_bar(list(map(views.title, self.ids)), f"Views of {self.title}", "views")
        self.bar.currentChanged.connect(self._show_view)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(4)
        self._layout.addWidget(self.bar)

    @property
    def view(self) -> View:
        index = self.bar.currentIndex()
        if index not in self._views:
            self._views[index] = make_view(self.ids[index], self._services)
            self._views[index].hide()
            self._layout.addWidget(self._views[index], 1)
            self._views[index].restyle(self._folded)
        return self._views[index]

    def _show_view(self) -> None:
        current = self.view
        for view in self._views.values():
            if view is not current:
                view.hide()
        current.show()

    def showEvent(self, _event: QShowEvent) -> None:
        self._show_view()

    def restyle(self, folded: bool) -> None:
        self._folded = folded
        for view in self._views.values():
            view.restyle(folded)
