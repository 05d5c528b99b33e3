"""What every chart shares: readable axes, and no stray pan, zoom or menu."""

import html
import math
from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QWheelEvent

from cycleswap_gui.panel import wording
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors

AXIS_PX = 14
"""The size of the type on an axis."""
AXIS_LINE_PX = 22
"""The height of one line under the bottom axis: its numbers, or its title."""
TOP_MARGIN_PX = 6
RIGHT_MARGIN_PX = 18
MOST_STEPS = 8
"""The most steps between ticks that an axis has, however long it is."""
MOST_DECIMALS = 12
MOST_TITLE_CHARACTERS = 70
ROW_NAMES_SHARE = 0.47
"""The most of a chart's width that the names of its rows may take."""
FIRST_YEAR, LAST_YEAR = 1800, 2200
"""If every tick is in this range, the ticks are taken to be years, and have no comma."""


def _decimals_for(step: float) -> int:
    """The fewest decimals that show a step between ticks, to within a thousandth of it."""
    for decimals in range(MOST_DECIMALS):
        if abs(round(step, decimals) - step) < step / 1000:
            return decimals
    return MOST_DECIMALS


def _in_millions(value: float) -> str:
    """A tick's label, such as "2.5 M"."""
    if value == 0:
        return "0"
    return f"{value / 1e6:g} M".replace("-", "−")


@reports_errors
class Axis(pg.AxisItem):
    """An axis with one level of round ticks, whose labels never overlap."""

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, maxTextLevel=0, tickLength=4, hideOverlappingLabels=False)
        self._styled_for: tuple[str, theme.Theme] | None = None
        self.tick_limits = (-math.inf, math.inf)
        """Ticks stop here, so that the room left for a bar's value never shows a probability of 150%."""

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        """The finest round step whose labels do not touch, as pyqtgraph's list of (step, offset)."""
        span = abs(high - low)
        if not (span > 0 and pixels > 0):
            return []
        finest = 10 ** math.floor(math.log10(span / 10))
        for factor in (1, 2, 5, 10, 20, 50, 100):
            step = finest * factor
            if span / step <= MOST_STEPS and pixels * step / span >= self._room_for_label(low, high, step):
                break
        return [(step, 0)]

    def _room_for_label(self, low: float, high: float, step: float) -> float:
        """The pixels that one label needs along the axis. The widest label is at one of the two ends."""
        metrics = QFontMetrics(theme.font(AXIS_PX))
        if self.orientation != "bottom":
            return 1.6 * metrics.height()
        end_labels = self.tickStrings([low // step * step, high // step * step], 1, step)
        return max(map(metrics.horizontalAdvance, end_labels)) + theme.px(24)

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        """The ticks that pyqtgraph chose, without those outside `tick_limits`."""
        lowest, highest = self.tick_limits
        return [
            (step, [tick for tick in ticks if lowest <= tick <= highest])
            for step, ticks in super().tickValues(low, high, pixels)
        ]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        """The ticks' labels, written as the app writes numbers everywhere else."""
        if spacing >= 1e6 - 1:
            return [_in_millions(value) for value in values]
        decimals = _decimals_for(spacing)
        labels = [str(wording.number(value, decimals)) for value in values]
        if all(FIRST_YEAR <= value <= LAST_YEAR for value in values):
            return [label.replace(",", "") for label in labels]
        return labels

    def set_title(self, title: str) -> None:
        """Give the axis its title, and the theme's colours and type, unless it has them already."""
        if self._styled_for == (title, theme.current()):
            return
        self._styled_for = (title, theme.current())
        self.setPen(theme.colour("baseline"))
        self.setTextPen(theme.colour("ink"))
        self.setTickFont(theme.font(AXIS_PX))
        self.label.setFont(theme.font(AXIS_PX))
        escaped = html.escape(wording.clipped(title, MOST_TITLE_CHARACTERS))  # pyqtgraph reads it as HTML
        self.setLabel(escaped, color=theme.colour("muted").name())
        self.showLabel(bool(title))
        self.resizeEvent()

    def resizeEvent(self, event: object = None) -> None:
        """Move a title that is wider than the bottom axis to the left, where the rows' names leave room."""
        super().resizeEvent(event)
        if self.label and self.orientation == "bottom":
            self.label.setX(min(self.label.x(), self.width() - self.label.boundingRect().width()))


@reports_errors
class Chart(pg.GraphicsView):
    """A plotting area, `box`, with the axes `left` and `bottom`.

    It is not a `pg.PlotWidget`, which builds a hidden menu of some hundred controls for every chart.
    """

    chosen = Signal(object)
    """The key or the evidence of what the user chose."""

    def __init__(self) -> None:
        super().__init__()
        self.left = Axis("left")
        self.bottom = Axis("bottom")
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self._frame = pg.GraphicsLayout()
        self._frame.setSpacing(0)
        self._frame.addItem(self.box, row=0, col=1)
        self._frame.addItem(self.left, row=0, col=0)
        self._frame.addItem(self.bottom, row=1, col=1)
        self.left.linkToView(self.box)
        self.bottom.linkToView(self.box)
        self.setCentralItem(self._frame)
        self.setAntialiasing(True)
        # With a cache, each chart would keep a picture of its plain background.
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setMinimumSize(80, 40)

    def set_titles(self, x_title: str, y_title: str) -> None:
        """Give the axes their titles, and the whole chart the theme's colours and sizes."""
        self.setBackground(theme.colour("card"))
        self._frame.setContentsMargins(0, theme.px(TOP_MARGIN_PX), theme.px(RIGHT_MARGIN_PX), 0)
        self.bottom.set_title(x_title)
        metrics = QFontMetrics(theme.font(AXIS_PX))
        room = max(self.height() - theme.px(16), theme.px(120))
        self.left.set_title(metrics.elidedText(y_title, Qt.TextElideMode.ElideRight, room))
        self.show_bottom_numbers(True)

    def show_bottom_numbers(self, shown: bool) -> None:
        """Show or hide the numbers on the bottom axis, and give it the height that it then needs."""
        self.bottom.setStyle(showValues=shown)
        height = 2
        if shown:
            height += AXIS_LINE_PX
        if self.bottom.labelText:
            height += AXIS_LINE_PX
        self.bottom.setHeight(theme.px(height))

    def name_rows(self, ticks: Sequence[tuple[float, str]], size: float = theme.TEXT_PX) -> None:
        """Write each (y, name) on the left axis, cut short if it would take too much of the chart."""
        font = theme.font(size)
        metrics = QFontMetrics(font)
        room = int(self.width() * ROW_NAMES_SHARE)
        shown = [
            (y, metrics.elidedText(" ".join(name.split()), Qt.TextElideMode.ElideMiddle, room))
            for y, name in ticks
        ]
        self.left.setTickFont(font)
        self.left.setTicks([shown])
        widest = max((metrics.horizontalAdvance(name) for _, name in shown), default=0)
        self.left.setWidth(widest + theme.px(16))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Leave the wheel to the page, which scrolls. pyqtgraph would zoom the chart."""
        event.ignore()
