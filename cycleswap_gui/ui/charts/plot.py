"""Draws a Plot: points, lines and upright bars, markers with their values, and a line that can be dragged."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QMouseEvent, QResizeEvent

from cycleswap_gui.panel import Evidence, Plot, Series
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.charts.base import AXIS_PX, Chart
from cycleswap_gui.ui.guard import reports_errors

SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "+": "+"}
"""pyqtgraph's name for each shape of point, and the character that stands for it in a legend."""
GLYPHS = {"line": "—", "dashed": "- -", "bars": "■"}
"""What stands in a legend for each style of series that has no points."""
MANY_POINTS = 200
"""A plot with more points than this draws them smaller and paler."""
BAR_SHARE = 0.94
"""An upright bar's width, as a share of its bin's."""
X_PADDING, Y_PADDING = 0.04, 0.07
"""The room on each side of the data, as a share of its range."""
CLICK_RADIUS_PX = 12
"""A click chooses the nearest point only if it is nearer than this."""
LINE_LAYER = 2
RING_LAYER = 5
TEXT_LAYER = 6
"""A higher layer is drawn over a lower one. Points and bars are in layer 0."""


class Range(NamedTuple):
    """The lowest and the highest value along one axis."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def padded(self, share: float) -> tuple[float, float]:
        """The range, with this share of its length added at each end."""
        padding = (self.high - self.low) * share
        return self.low - padding, self.high + padding


def _range_of(arrays: Sequence[object]) -> Range:
    """The range of all finite values in the arrays. If those are all equal, it is widened so that it has a length."""
    values = np.concatenate([np.asarray(array, float) for array in arrays])
    values = values[np.isfinite(values)]
    if len(values) == 0:
        return Range(0, 1)
    low, high = values.min(), values.max()
    if high - low > 1e-9 * abs(high):
        return Range(low, high)
    margin = max(abs(high) * 0.05, 0.5)
    return Range(low - margin, high + margin)


def _ranges(figure: Plot) -> tuple[Range, Range]:
    """The ranges of x and y that hold all series and markers, the named ticks of x, and each bar from its foot."""
    xs = [series.x for series in figure.series]
    ys = [series.y for series in figure.series]
    xs.append([marker.x for marker in figure.markers])
    ys.append([marker.y for marker in figure.markers])
    xs.append([x for x, _ in figure.x_ticks])
    for series in figure.series:
        if series.style == "bars":
            xs += [series.x - series.width / 2, series.x + series.width / 2]
            ys.append([0])
    return _range_of(xs), _range_of(ys)


def _symbols(figure: Plot) -> dict[str, str]:
    """The shape of each series with points, by its name. Such series differ in shape as well as in colour."""
    names = dict.fromkeys(series.name for series in figure.series if "points" in series.style)
    shapes = list(SYMBOLS)
    return {name: shapes[index % len(shapes)] for index, name in enumerate(names)}


def legend(figure: Plot) -> list[tuple[str, str, str]]:
    """The glyph, tone and name of each named series."""
    symbols = _symbols(figure)
    entries: list[tuple[str, str, str]] = []
    for series in figure.series:
        if series.name:
            glyph = SYMBOLS[symbols[series.name]] if "points" in series.style else GLYPHS[series.style]
            entries.append((glyph, series.tone, series.name))
    return entries


def _evidence_of(series: Series, index: int) -> Evidence:
    """The texts behind one point: its own evidence, or its row of the table."""
    if series.rows is None:
        return series.evidence[index]
    return Evidence("This row", series.rows[[index]])


@reports_errors
class PlotChart(Chart):
    """A chart with numbers on both axes. A click near a point hands over that point's evidence."""

    dragged = Signal(float)
    """The new x of the line that the user drags."""
    figure = Plot("", "", "", ())

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[pg.PlotCurveItem] = []
        self._points: list[pg.ScatterPlotItem] = []
        self._bars: list[pg.BarGraphItem] = []
        self._texts: list[pg.TextItem] = []
        self._rings = pg.ScatterPlotItem()
        self._rings.setZValue(RING_LAYER)
        self._handle = pg.InfiniteLine(movable=True)
        self._handle.setCursor(Qt.CursorShape.SizeHorCursor)
        self._handle.sigDragged.connect(lambda line: self.dragged.emit(line.value()))
        self.box.addItem(self._rings)
        self.box.addItem(self._handle)

    def draw(self, figure: Plot) -> None:
        """Show the figure in place of the last one."""
        self.figure = figure
        self.set_titles(figure.x_axis, figure.y_axis)
        x_range, y_range = _ranges(figure)
        self._draw_bars()
        self._draw_lines()
        self._draw_points()
        self._draw_markers(x_range, y_range)
        self._draw_handle(x_range)
        self.box.setRange(xRange=x_range.padded(X_PADDING), yRange=y_range.padded(Y_PADDING), padding=0)
        self.bottom.setTicks([list(figure.x_ticks)] if figure.x_ticks else None)
        self._fit_left_axis(y_range)

    def _take(self, pool: list[Any], make: Callable[[], object], count: int) -> list[Any]:
        """Return `count` of pyqtgraph's items from a pool, making any that it lacks, and hide the others.

        Items are reused, because making them is too slow for a chart that follows each key press.
        """
        while len(pool) < count:
            pool.append(make())
            self.box.addItem(pool[-1])
        for index, item in enumerate(pool):
            item.setVisible(index < count)
        return pool[:count]

    def _draw_bars(self) -> None:
        """Draw the series of upright bars."""
        bars = [series for series in self.figure.series if series.style == "bars"]
        items = self._take(self._bars, partial(pg.BarGraphItem, x=[0], height=[0], width=1), len(bars))
        for item, series in zip(items, bars, strict=True):
            fill = theme.colour(series.tone)
            width = BAR_SHARE * series.width
            item.setOpts(x=series.x, height=series.y, width=width, brush=fill, pen=pg.mkPen(fill))

    def _draw_lines(self) -> None:
        """Draw the series that have lines. Over faint points, a line is twice as thick and has a pale edge."""
        lines = [series for series in self.figure.series if series.style not in ("points", "bars")]
        width = theme.thickness()
        edge = None
        if self.figure.faint:
            width *= 2
            edge = pg.mkPen(theme.colour("card"), width=2 * width)
        for item, series in zip(self._take(self._lines, pg.PlotCurveItem, len(lines)), lines, strict=True):
            dash = Qt.PenStyle.DashLine if series.style == "dashed" else Qt.PenStyle.SolidLine
            item.setShadowPen(edge)
            item.setData(
                np.asarray(series.x, float),
                np.asarray(series.y, float),
                pen=pg.mkPen(theme.colour(series.tone), width=width, style=dash),
                antialias=True,
                connect="finite",
            )
            item.setZValue(LINE_LAYER)

    def _draw_points(self) -> None:
        """Draw the series that have points."""
        points = [series for series in self.figure.series if "points" in series.style]
        are_many = sum(len(series.x) for series in points) > MANY_POINTS
        size = theme.px(8 if are_many else 10)
        if self.figure.faint:
            opacity = 0.3
        elif are_many:
            opacity = 0.6
        else:
            opacity = 0.9
        symbols = _symbols(self.figure)
        items = self._take(self._points, pg.ScatterPlotItem, len(points))
        for item, series in zip(items, points, strict=True):
            brush = theme.colour(series.tone, opacity)
            item.setData(series.x, series.y, symbol=symbols[series.name], size=size, pen=None, brush=brush)

    def _draw_markers(self, x_range: Range, y_range: Range) -> None:
        """Draw a ring at each marker, with its text on the side that faces the middle of the chart."""
        markers = self.figure.markers
        self._rings.setData(
            [marker.x for marker in markers],
            [marker.y for marker in markers],
            size=theme.px(16),
            pen=pg.mkPen(theme.colour("ink"), width=theme.thickness()),
            brush=None,
        )
        for item, marker in zip(self._take(self._texts, pg.TextItem, len(markers)), markers, strict=True):
            item.setFont(theme.font(16, bold=True))
            item.setText(marker.text, theme.colour("ink"))
            item.fill = pg.mkBrush(theme.colour("card", 0.8 if marker.text else 0))
            # The anchor is the marker's place within the text, from (0, 0) at its top left to (1, 1).
            anchor_x = 1.15 if marker.x > x_range.middle else -0.15
            anchor_y = -0.15 if marker.y > y_range.middle else 1.15
            item.setAnchor((anchor_x, anchor_y))
            item.setPos(marker.x, marker.y)
            item.setZValue(TEXT_LAYER)

    def _draw_handle(self, x_range: Range) -> None:
        """Show the line that can be dragged, if the figure has one. During a drag, it stays under the mouse."""
        self._handle.setVisible(self.figure.handle is not None)
        if self.figure.handle is None:
            return
        self._handle.setPen(theme.colour("accent"), width=theme.thickness() * 2)
        self._handle.setHoverPen(theme.colour("accent"), width=theme.thickness() * 3)
        self._handle.setBounds(x_range)
        if not self._handle.moving:
            self._handle.setValue(self.figure.handle)

    def _fit_left_axis(self, y_range: Range) -> None:
        """Put names or numbers on the left axis, and make it wide enough for them and its title."""
        if self.figure.y_ticks:
            self.name_rows(self.figure.y_ticks)
            return
        font = theme.font(AXIS_PX)
        self.left.setTicks(None)
        self.left.setTickFont(font)
        likely_step = 10 ** np.floor(np.log10((y_range.high - y_range.low) / 5))
        longest = max(self.left.tickStrings(y_range, 1, likely_step), key=len)
        self.left.setWidth(QFontMetrics(font).horizontalAdvance(longest + "0") + theme.px(34))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """Cut the title and the names on the left axis to the new size."""
        super().resizeEvent(event)
        if self.figure.series:
            self.set_titles(self.figure.x_axis, self.figure.y_axis)
        if self.figure.y_ticks:
            self.name_rows(self.figure.y_ticks)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Show the texts of the point that was clicked."""
        super().mousePressEvent(event)
        if event.button() != Qt.MouseButton.LeftButton:
            return
        evidence = self._evidence_near(self.box.mapSceneToView(self.mapToScene(event.position().toPoint())))
        if evidence:
            self.chosen.emit(evidence)

    def _evidence_near(self, click: QPointF) -> Evidence | None:
        """The evidence of the point nearest to a click, which is in the units of the axes."""
        least_distance = float(theme.px(CLICK_RADIUS_PX))
        evidence = None
        for series in self.figure.series:
            has_evidence = series.rows is not None or bool(series.evidence)
            if len(series.x) == 0 or not has_evidence:
                continue
            distances = self._pixels_from(click, series)
            nearest = int(distances.argmin())
            if distances[nearest] < least_distance:
                least_distance = distances[nearest]
                evidence = _evidence_of(series, nearest)
        return evidence

    def _pixels_from(self, click: QPointF, series: Series) -> np.ndarray:
        """Each point's distance from a click. A bar is hit at any height, so that a low bar is easy to click."""
        x_per_pixel, y_per_pixel = self.box.viewPixelSize()
        across = np.maximum(abs(np.asarray(series.x) - click.x()) - series.width / 2, 0) / x_per_pixel
        up = 0 if series.style == "bars" else (np.asarray(series.y) - click.y()) / y_per_pixel
        return np.nan_to_num(np.hypot(across, up), nan=np.inf)
