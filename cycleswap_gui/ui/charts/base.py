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


@reports_errors
class Axis(pg.AxisItem):
    def __init__(self, side: str) -> None:
        super().__init__(side)
        self.enableAutoSIPrefix(False)
        self.setStyle(maxTickLevel=0, maxTextLevel=0, tickLength=4, hideOverlappingLabels=False)
        self._dressed: object = None
        self.reach = (-math.inf, math.inf)
        """Ticks stop here, so that the room left for a value never shows a chance of 150%."""

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        """The finest round step whose labels keep clear of each other."""
        span, metrics = abs(high - low), QFontMetrics(theme.font(AXIS_PX))
        if not (span > 0 and pixels > 0):
            return []
        start = 10 ** math.floor(math.log10(span / 10))
        for step in (start * factor for factor in (1, 2, 5, 10, 20, 50, 100)):
            widest = max(
                map(
                    metrics.horizontalAdvance,
                    self.tickStrings([low // step * step, high // step * step], 1, step),
                )
            )
            if span / step <= 8 and pixels * step / span >= (
                widest + theme.px(24) if self.orientation == "bottom" else 1.6 * metrics.height()
            ):
                break
        return [(step, 0)]

    def tickValues(self, low: float, high: float, pixels: float) -> list[tuple[float, list[float]]]:
        levels = super().tickValues(low, high, pixels)
        return [
            (step, [at for at in ticks if self.reach[0] <= at <= self.reach[1]]) for step, ticks in levels
        ]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        decimals = next((n for n in range(12) if abs(round(spacing, n) - spacing) < spacing / 1000), 12)
        years = all(1800 <= value <= 2200 for value in values)
        if spacing >= 1e6 - 1:
            return [f"{value / 1e6:g} M".replace("-", "−") if value else "0" for value in values]
        return [wording.number(value, decimals).replace(",", "" if years else ",") for value in values]

    def dress(self, title: str) -> None:
        if self._dressed != (title, theme.current()):
            self._dressed = (title, theme.current())
            self.setPen(theme.colour("baseline"))
            self.setTextPen(theme.colour("ink"))
            self.setTickFont(theme.font(AXIS_PX))
            self.label.setFont(theme.font(AXIS_PX))
            self.setLabel(html.escape(wording.clipped(title, 70)), color=theme.colour("muted").name())
            self.showLabel(bool(title))
            self.resizeEvent()

    def resizeEvent(self, event: object = None) -> None:
        """A title that is wider than the bottom axis moves to the left, where the rows' names leave room."""
        super().resizeEvent(event)
        if self.label and self.orientation == "bottom":
            self.label.setX(min(self.label.x(), self.width() - self.label.boundingRect().width()))


@reports_errors
class Chart(pg.GraphicsView):
    chosen = Signal(object)
    """A key or evidence."""

    def __init__(self) -> None:
        # Not a PlotWidget, which builds a hidden menu of some hundred controls for every chart.
        super().__init__()
        self.left, self.bottom = Axis("left"), Axis("bottom")
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self._frame = pg.GraphicsLayout()
        self._frame.setSpacing(0)
        self._frame.addItem(self.box, 0, 1)
        for axis, place in ((self.left, (0, 0)), (self.bottom, (1, 1))):
            self._frame.addItem(axis, *place)
            axis.linkToView(self.box)
        self.setCentralItem(self._frame)
        self.setAntialiasing(True)
        self.setCacheMode(
            self.CacheModeFlag.CacheNone
        )  # or each chart keeps a picture of its plain background
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setMinimumSize(80, 40)

    def dress(self, x_title: str, y_title: str) -> None:
        self.setBackground(theme.colour("card"))
        self._frame.setContentsMargins(0, theme.px(6), theme.px(18), 0)
        metrics, cut = QFontMetrics(theme.font(AXIS_PX)), Qt.TextElideMode.ElideRight
        self.bottom.dress(x_title)
        self.left.dress(metrics.elidedText(y_title, cut, max(self.height() - theme.px(16), theme.px(120))))
        self.number_bottom(True)

    def number_bottom(self, shown: bool) -> None:
        self.bottom.setStyle(showValues=shown)
        self.bottom.setHeight(theme.px(2 + 22 * shown + 22 * bool(self.bottom.labelText)))

    def name_rows(self, ticks: Sequence[tuple[float, str]], size: float = theme.TEXT_PX) -> None:
        """Words on the left axis, cut short if they would take too much of the chart."""
        font = theme.font(size)
        metrics, most = QFontMetrics(font), int(self.width() * 0.47)
        shown = [
            (at, metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideMiddle, most))
            for at, text in ticks
        ]
        self.left.setTickFont(font)
        self.left.setTicks([shown])
        self.left.setWidth(
            max((metrics.horizontalAdvance(text) for _, text in shown), default=0) + theme.px(16)
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
