"""Draws a Plot: points and lines, marks with their values, and a line that can be dragged."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QResizeEvent

from cycleswap_gui.panel import Evidence, Plot
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.charts.base import AXIS_PX, Chart
from cycleswap_gui.ui.guard import reports_errors

SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "+": "+"}
"""pyqtgraph's name for each shape, and the character that stands for it in a legend."""


def shapes(figure: Plot) -> list[str]:
    """Each series' shape: named sets of points differ in shape as well as in colour."""
    names = list(dict.fromkeys(series.name for series in figure.series if "points" in series.style))
    return [
        list(SYMBOLS)[names.index(s.name) % len(SYMBOLS)] if "points" in s.style else ""
        for s in figure.series
    ]


def legend(figure: Plot) -> list[tuple[str, str, str]]:
    """Glyph, tone and name of each named series."""
    return [
        (
            SYMBOLS.get(shape) or {"dashed": "- -", "bars": "■"}.get(series.style, "—"),
            series.tone,
            series.name,
        )
        for series, shape in zip(figure.series, shapes(figure), strict=True)
        if series.name
    ]


@reports_errors
class PlotChart(Chart):
    dragged = Signal(float)
    figure = Plot("", "", "", ())

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[pg.PlotCurveItem] = []
        self._points: list[pg.ScatterPlotItem] = []
        self._bars: list[pg.BarGraphItem] = []
        self._texts: list[pg.TextItem] = []
        self._rings = pg.ScatterPlotItem()
        self._rings.setZValue(5)
        self._handle = pg.InfiniteLine(movable=True)
        self._handle.setCursor(Qt.CursorShape.SizeHorCursor)
        self._handle.sigDragged.connect(lambda line: self.dragged.emit(line.value()))
        self.box.addItem(self._rings)
        self.box.addItem(self._handle)

    def _pool(self, items: list, make: Callable[[], object], count: int) -> list:  # type: ignore[type-arg]
        """Items are reused, since making one costs more than a key press may."""
        while len(items) < count:
            items.append(make())
            self.box.addItem(items[-1])
        for index, item in enumerate(items):
            item.setVisible(index < count)
        return items[:count]

    def draw(self, figure: Plot) -> None:
        self.figure = figure
        self.dress(figure.x_axis, figure.y_axis)
        bars = [series for series in figure.series if series.style == "bars"]
        make = partial(pg.BarGraphItem, x=[0], height=[0], width=1)
        for item, series in zip(self._pool(self._bars, make, len(bars)), bars, strict=True):
            fill = theme.colour(series.tone)
            item.setOpts(
                x=series.x, height=series.y, width=0.94 * series.width, brush=fill, pen=pg.mkPen(fill)
            )
        lines = [series for series in figure.series if series.style not in ("points", "bars")]
        for item, series in zip(self._pool(self._lines, pg.PlotCurveItem, len(lines)), lines, strict=True):
            dash = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
            width = theme.thickness() * (2 if figure.faint else 1)
            pen = pg.mkPen(theme.colour(series.tone), width=width, style=dash)
            item.setShadowPen(pg.mkPen(theme.colour("card"), width=2 * width) if figure.faint else None)
            item.setData(
                np.asarray(series.x, float),
                np.asarray(series.y, float),
                pen=pen,
                antialias=True,
                connect="finite",
            )
            item.setZValue(2)
        points = [
            (series, shape) for series, shape in zip(figure.series, shapes(figure), strict=True) if shape
        ]
        many = sum(len(series.x) for series, _ in points) > 200
        for item, (series, shape) in zip(
            self._pool(self._points, pg.ScatterPlotItem, len(points)), points, strict=True
        ):
            brush = theme.colour(series.tone, 0.3 if figure.faint else 0.6 if many else 0.9)
            item.setData(
                series.x, series.y, symbol=shape, size=theme.px(8 if many else 10), pen=None, brush=brush
            )
        ring = pg.mkPen(theme.colour("ink"), width=theme.thickness())
        self._rings.setData(
            [m.x for m in figure.marks], [m.y for m in figure.marks], size=theme.px(16), pen=ring, brush=None
        )

        left, right = self._span(
            [*(s.x for s in figure.series), [m.x for m in figure.marks], [x for x, _ in figure.x_ticks]]
            + [s.x + side * s.width for s in bars for side in (-0.5, 0.5)]
        )
        low, high = self._span([*(s.y for s in figure.series), [m.y for m in figure.marks], [0] * len(bars)])
        for item, mark in zip(
            self._pool(self._texts, pg.TextItem, len(figure.marks)), figure.marks, strict=True
        ):
            item.setFont(theme.font(16, bold=True))
            item.setText(mark.text, theme.colour("ink"))
            item.fill = pg.mkBrush(theme.colour("card", 0.8 if mark.text else 0))
            item.setAnchor(
                (1.15 if mark.x > (left + right) / 2 else -0.15, -0.15 if mark.y > (low + high) / 2 else 1.15)
            )
            item.setPos(mark.x, mark.y)
            item.setZValue(6)
        self._handle.setVisible(figure.handle is not None)
        if figure.handle is not None:
            self._handle.setPen(theme.colour("accent"), width=theme.thickness() * 2)
            self._handle.setHoverPen(theme.colour("accent"), width=theme.thickness() * 3)
            self._handle.setBounds((left, right))
            if not self._handle.moving:
                self._handle.setValue(figure.handle)
        across, up = (right - left) * 0.04, (high - low) * 0.07
        self.box.setRange(xRange=(left - across, right + across), yRange=(low - up, high + up), padding=0)
        self.bottom.setTicks([list(figure.x_ticks)] if figure.x_ticks else None)
        self._fit_left(low, high)

    def _fit_left(self, low: float, high: float) -> None:
        if self.figure.y_ticks:
            self.name_rows(self.figure.y_ticks)
            return
        self.left.setTicks(None)
        self.left.setTickFont(theme.font(AXIS_PX))
        spacing = 10 ** np.floor(np.log10((high - low) / 5))
        widest = max(self.left.tickStrings([low, high], 1, spacing), key=len)
        self.left.setWidth(QFontMetrics(theme.font(AXIS_PX)).horizontalAdvance(widest + "0") + theme.px(34))

    @staticmethod
    def _span(parts: list[object]) -> tuple[float, float]:
        values = np.concatenate([np.asarray(part, float) for part in parts])
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0, 1)
        margin = 0 if high - low > 1e-9 * abs(high) else max(abs(high) * 0.05, 0.5)
        return low - margin, high + margin

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.figure.series:
            self.dress(self.figure.x_axis, self.figure.y_axis)
        if self.figure.y_ticks:
            self.name_rows(self.figure.y_ticks)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click near a point shows its texts."""
        super().mousePressEvent(event)
        at = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        across, up = self.box.viewPixelSize()
        best, found = float(theme.px(12)), None
        for series in self.figure.series:
            if len(series.x) and (series.rows is not None or series.evidence):
                aside = np.maximum(abs(np.asarray(series.x) - at.x()) - series.width / 2, 0)
                above = (np.asarray(series.y) - at.y()) * (series.style != "bars")
                distances = np.hypot(aside / across, above / up)
                index = int(np.nan_to_num(distances, nan=np.inf).argmin())
                if distances[index] < best:
                    best = distances[index]
                    found = (
                        series.evidence[index]
                        if series.rows is None
                        else Evidence("This row", series.rows[[index]])
                    )
        if found and event.button() == Qt.MouseButton.LeftButton:
            self.chosen.emit(found)
