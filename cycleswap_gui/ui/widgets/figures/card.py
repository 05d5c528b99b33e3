"""One figure with its title and legend. A right click on it asks for the menu that copies or saves it."""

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
"""The names in a legend share this many characters."""
LEAST_NAME_CHARACTERS = 14
"""No name in a legend is cut shorter than this."""


def _drawer_for(figure: Figure) -> Any:
    """A new widget that can draw this type of figure.

    The charts are imported only here, so that the window can show before pyqtgraph has loaded.
    """
    if isinstance(figure, Bars):
        from cycleswap_gui.ui.charts.bars import BarChart

        return BarChart()
    if isinstance(figure, Plot):
        from cycleswap_gui.ui.charts.plot import PlotChart

        return PlotChart()
    if isinstance(figure, Heatmap):
        return HeatmapChart()
    if isinstance(figure, Grid):
        return GridView()
    return PassagesView()


def _legend_row(entries: list[tuple[str, str, str]]) -> QWidget:
    """A row that shows each entry's glyph in the colour of its tone, and then its name."""
    legend = QWidget()
    row = QHBoxLayout(legend)
    row.setContentsMargins(0, 0, 0, 0)
    row.setSpacing(4)
    for glyph, tone, name in entries:
        symbol = Label(glyph, "title", wrap=False)
        symbol.setStyleSheet(f"color: {theme.colour(tone).name()}")
        row.addWidget(symbol)
        most_characters = max(LEAST_NAME_CHARACTERS, LEGEND_CHARACTERS // len(entries))
        row.addWidget(Label(wording.clipped(name, most_characters) + "  ", "muted", wrap=False))
    row.addStretch()
    return legend


class Card(QFrame):
    """A frame with a title over `drawer`, the widget that draws the figure. It shows one type of figure only."""

    chosen = Signal(object)
    """The key, evidence or action of what the user chose in the figure."""
    sorted = Signal(str)
    """The sort key of a table's column whose header was clicked."""
    dragged = Signal(float)
    """The new x of a plot's line that the user drags."""
    menu_wanted = Signal(object, QPoint)
    """This card, and where on the screen its menu should open."""

    def __init__(self, figure: Figure, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("card")
        self.figure = figure
        self.title = Label(style="title")
        self.drawer = _drawer_for(figure)
        self._legend: QWidget | None = None
        self._legend_drawn_for: object = None
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(12, 8, 12, 6)
        self._layout.setSpacing(2)
        self._layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetNoConstraint)
        self._layout.addWidget(self.title)
        self._layout.addWidget(self.drawer, 1)
        self.drawer.chosen.connect(self.chosen)
        if isinstance(self.drawer, GridView):
            self.drawer.sorted.connect(self.sorted)
        if isinstance(figure, Plot):
            self.drawer.dragged.connect(self.dragged)
        self.drawer.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._ask_for_menu)

    def _ask_for_menu(self, at: QPoint) -> None:
        """Ask for the figure's menu at this point of the card."""
        self.menu_wanted.emit(self, self.mapToGlobal(at))

    def draw(self, figure: Figure) -> None:
        """Show the figure, under its title and caveat."""
        self.figure = figure
        heading = " · ".join(part for part in (figure.title, figure.caveat) if part)
        self.title.setText(heading)
        self.title.setVisible(bool(heading))
        self.drawer.setAccessibleName(figure.title or type(figure).__name__)
        self.drawer.draw(figure)
        if isinstance(figure, Plot):
            self._draw_legend(figure)

    def _draw_legend(self, figure: Plot) -> None:
        """Put a legend between the title and the plot, unless the same one is there already."""
        from cycleswap_gui.ui.charts.plot import legend

        entries = legend(figure)
        if self._legend_drawn_for == (entries, theme.current()):
            return
        self._legend_drawn_for = (entries, theme.current())
        if self._legend:
            self._legend.hide()
            self._legend.deleteLater()
        self._legend = _legend_row(entries)
        self._layout.insertWidget(1, self._legend)
