"""One figure with its title, and the menu that copies or saves it."""

from typing import Any

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from cycleswap_gui.panel import Bars, Figure, Grid, Heatmap, Plot, wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.widgets.figures.grid import GridView
from cycleswap_gui.ui.widgets.figures.heatmap import HeatmapChart
from cycleswap_gui.ui.widgets.figures.passages import PassagesView
from cycleswap_gui.ui.widgets.text import Label

LEGEND_CHARACTERS = 66


def _drawer(figure: Figure) -> Any:
    if isinstance(figure, Bars | Plot):  # late: the window shows before pyqtgraph loads
        from cycleswap_gui.ui.charts.bars import BarChart
        from cycleswap_gui.ui.charts.plot import PlotChart

        return BarChart() if isinstance(figure, Bars) else PlotChart()
    if isinstance(figure, Heatmap):
        return HeatmapChart()
    return GridView() if isinstance(figure, Grid) else PassagesView()


class Card(QFrame):
    chosen = Signal(object)
    sorted = Signal(str)
    dragged = Signal(float)
    menu_wanted = Signal(object, QPoint)

    def __init__(self, figure: Figure, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("card")
        self.figure = figure
        self.title = Label(style="title")
        self.drawer = _drawer(figure)
        self._legend: QWidget | None = None
        self._legend_key: object = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(12, 8, 12, 6)
        self._layout.setSpacing(2)
        self._layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        self._layout.addWidget(self.title)
        self._layout.addWidget(self.drawer, 1)
        for name in ("chosen", "sorted", "dragged"):
            if hasattr(type(self.drawer), name):
                getattr(self.drawer, name).connect(getattr(self, name))
        self.drawer.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._ask_for_menu)

    def _ask_for_menu(self, at: QPoint) -> None:
        self.menu_wanted.emit(self, self.mapToGlobal(at))

    def draw(self, figure: Figure) -> None:
        self.figure = figure
        self.title.setText(" · ".join(filter(None, [figure.title, figure.caveat])))
        self.title.setVisible(bool(figure.title or figure.caveat))
        self.drawer.setAccessibleName(figure.title or type(figure).__name__)
        self.drawer.draw(figure)
        if isinstance(figure, Plot):
            self._draw_legend(figure)

    def _draw_legend(self, figure: Plot) -> None:
        from cycleswap_gui.ui.charts.plot import legend

        entries = legend(figure)
        if self._legend_key == (entries, theme.current()):
            return
        self._legend_key = (entries, theme.current())
        if self._legend:
            self._legend.hide()
            self._legend.deleteLater()
        self._legend = QWidget()
        row = QHBoxLayout(self._legend)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(4)
        for glyph, tone, name in entries:
            key = Label(glyph, "title", wrap=False)
            key.setStyleSheet(f"color: {theme.colour(tone).name()}")
            row.addWidget(key)
            most = max(14, LEGEND_CHARACTERS // len(entries))
            row.addWidget(Label(wording.clipped(name, most) + "  ", "muted", wrap=False))
        row.addStretch()
        self._layout.insertWidget(1, self._legend)
