"""Draws Bars across the page, with each value written beside its bar."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QBrush,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
    QTransform,
)

from cycleswap_gui.panel import Bar, Bars
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.charts.base import RIGHT_MARGIN_PX, TOP_MARGIN_PX, Chart
from cycleswap_gui.ui.guard import reports_errors

BAR_SHARE = 0.72
"""A bar's thickness, as a share of its row's height."""
THICKEST_BAR_PX = 72
SMALLEST_TYPE_PX = 8
LARGEST_VALUE_PX = 17
LARGEST_NAME_PX = 16
TYPE_SHARE = 0.78
"""The size of the type, as a share of a row's height."""
VALUE_GAP_PX = 6
"""Between a bar and its written value."""
LEAST_BARS_SHARE = 0.25
"""The names and values should leave at least this much of the chart's width for the bars."""
LAYOUTS = ((1, True), (1, False), (0.85, False), (0.72, False))
"""The layouts to try, best first: the type's scale, and whether negative bars have their values on the left."""
NO_BAR = -1


@reports_errors
class _BarsItem(pg.GraphicsObject):
    """All bars, whiskers and values in one item, painted in pixels. Bar n is centred on y = n."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: tuple[Bar, ...] = ()
        self.selected_index = NO_BAR
        self.type_size = float(theme.TEXT_PX)
        self.area = QRectF()
        """What the item covers, in the units of the axes."""
        self.both_sides = True
        """Whether a negative bar has its value on its left. In a narrow chart, all values are on the right."""

    def has_value_on_left(self, bar: Bar) -> bool:
        return self.both_sides and bar.value < 0

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(self, painter: QPainter, *_: object) -> None:
        """Paint each row, then the line at zero. The axes' scale is taken off, since it would stretch the text."""
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setFont(theme.font(self.type_size, bold=True))
        whole = to_pixels.mapRect(self.area)
        row_height = whole.height() / max(len(self.bars), 1)
        is_waterfall = any(bar.start for bar in self.bars)
        for index, bar in enumerate(self.bars):
            row = _Row(painter, to_pixels, whole.top() + row_height * (index + 0.5), row_height)
            if self._is_selected(index):
                row.shade(whole.left(), whole.width())
            if math.isfinite(bar.value):
                row.draw_bar(bar)
                if is_waterfall and index + 1 < len(self.bars):
                    row.join_to_next(bar)
                row.draw_whiskers(bar)
            row.write_value(bar, self.has_value_on_left(bar))
        zero = to_pixels.map(QPointF(0, 0)).x()
        painter.setPen(QPen(theme.colour("baseline"), 1))
        painter.drawLine(QLineF(zero, whole.top(), zero, whole.bottom()))

    def _is_selected(self, index: int) -> bool:
        """Whether this is the selected bar, or has the same key as that one."""
        if self.selected_index == NO_BAR:
            return False
        key = self.bars[index].key
        shares_key = key is not None and key == self.bars[self.selected_index].key
        return index == self.selected_index or shares_key


class _Row:
    """Paints the parts of one bar's row. `y`, the row's middle, and `height` are in pixels."""

    def __init__(self, painter: QPainter, to_pixels: QTransform, y: float, height: float) -> None:
        self._painter = painter
        self._to_pixels = to_pixels
        self._y = y
        self._height = height
        self._half_bar = min(height * BAR_SHARE / 2, theme.px(THICKEST_BAR_PX / 2))
        self._ink = QPen(theme.colour("ink"), theme.thickness() * 0.75)

    def _x(self, value: float) -> float:
        """The pixel at which a value lies."""
        return self._to_pixels.map(QPointF(value, 0)).x()

    def shade(self, left: float, width: float) -> None:
        """Fill the row's background, to show that it is selected."""
        background = QRectF(left, self._y - self._height / 2, width, self._height)
        self._painter.fillRect(background, theme.colour("chosen"))

    def draw_bar(self, bar: Bar) -> None:
        """Fill the bar. A leaking one is also hatched, so that colour is not the only sign."""
        start = QPointF(self._x(bar.start), self._y - self._half_bar)
        end = QPointF(self._x(bar.end), self._y + self._half_bar)
        shape = QRectF(start, end).normalized()
        self._painter.fillRect(shape, theme.colour(bar.tone))
        if bar.tone == "leak":
            self._painter.fillRect(shape, QBrush(theme.colour("card"), Qt.BrushStyle.BDiagPattern))

    def join_to_next(self, bar: Bar) -> None:
        """Draw the thin line of a waterfall chart, from this bar's end down to where the next one starts."""
        end = self._x(bar.end)
        self._painter.setPen(QPen(theme.colour("baseline"), 1))
        self._painter.drawLine(
            QLineF(end, self._y - self._half_bar, end, self._y + self._height + self._half_bar)
        )

    def draw_whiskers(self, bar: Bar) -> None:
        """Draw the bar's interval, if it has one, with a cap at each end."""
        if not bar.whiskers:
            return
        low, high = map(self._x, bar.whiskers)
        cap = self._half_bar / 3
        self._painter.setPen(self._ink)
        self._painter.drawLine(QLineF(low, self._y, high, self._y))
        self._painter.drawLines([QLineF(x, self._y - cap, x, self._y + cap) for x in (low, high)])

    def write_value(self, bar: Bar, on_left: bool) -> None:
        """Write the bar's text beyond the bar and its whiskers."""
        low, high = map(self._x, bar.reach)
        width, height = 1000, 100  # more than any value needs: the box only aligns the text
        if on_left:
            left = low - theme.px(VALUE_GAP_PX) - width
            side = Qt.AlignmentFlag.AlignRight
        else:
            left = high + theme.px(VALUE_GAP_PX)
            side = Qt.AlignmentFlag.AlignLeft
        self._painter.setPen(self._ink)
        box = QRectF(left, self._y - height / 2, width, height)
        self._painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, bar.text)


def _selected_index(figure: Bars) -> int:
    """The index of the first bar that has the selected key, or NO_BAR."""
    keys = [bar.key for bar in figure.bars]
    if figure.selected is not None and figure.selected in keys:
        return keys.index(figure.selected)
    return NO_BAR


@reports_errors
class BarChart(Chart):
    """A horizontal bar chart. A click or the arrow keys choose a bar."""

    figure = Bars("", "", ())

    def __init__(self) -> None:
        super().__init__()
        self._item = _BarsItem()
        self._drawn: object = None
        self.box.addItem(self._item)
        self.box.invertY(True)
        self.left.setStyle(tickLength=0)

    def draw(self, figure: Bars) -> None:
        """Show the figure. Most key presses in a text give the same bars, and those are not painted again."""
        self.figure = figure
        content = (figure.bars, figure.axis, theme.current())
        selected_index = _selected_index(figure)
        if content == self._drawn and selected_index == self._item.selected_index:
            return
        self._drawn = content
        self._item.selected_index = selected_index
        self.setAccessibleDescription("; ".join(f"{bar.label}: {bar.text}" for bar in figure.bars))
        self.set_titles(figure.axis, "")
        self.left.setPen(theme.colour("card"))
        self._lay_out()

    def _lay_out(self) -> None:
        """Fit the names, the bars and their values to the chart's size."""
        bars = self.figure.bars
        # Values are written beside the bars, so a low chart can do without the numbers on its axis.
        self.show_bottom_numbers(self.height() > theme.px(52 + 22 * len(bars)))
        self._choose_type_size()
        low = min([0, *(bar.reach[0] for bar in bars)])
        high = max([0, *(bar.reach[1] for bar in bars)])
        self.bottom.tick_limits = (low, high)
        start, end = self._axis_range(low, high)
        self._item.prepareGeometryChange()
        self._item.bars = bars
        self._item.area = QRectF(start, -0.5, end - start, max(len(bars), 1))
        self.box.setRange(self._item.area, padding=0)
        self._item.update()

    def _choose_type_size(self) -> None:
        """Use the first of LAYOUTS that leaves enough room for the bars, or else the last."""
        bars = self.figure.bars
        row_height = (self.height() - self.bottom.fixedHeight - theme.px(TOP_MARGIN_PX)) / max(len(bars), 1)
        fitting_size = row_height * TYPE_SHARE / theme.scale()
        largest = max(SMALLEST_TYPE_PX, min(LARGEST_VALUE_PX, fitting_size))
        names = [(index, bar.label) for index, bar in enumerate(bars)]
        for scale, both_sides in LAYOUTS:
            self._item.both_sides = both_sides
            self._item.type_size = max(SMALLEST_TYPE_PX, largest * scale)
            self.name_rows(names, min(self._item.type_size, LARGEST_NAME_PX))
            if self._room_for_bars() >= LEAST_BARS_SHARE * self.width():
                return

    def _room_for_values(self, on_left: bool) -> int:
        """The pixels that the widest value on one side of the bars needs."""
        metrics = QFontMetrics(theme.font(self._item.type_size, bold=True))
        texts = [bar.text for bar in self.figure.bars if self._item.has_value_on_left(bar) == on_left]
        return max(
            (metrics.horizontalAdvance(text) + theme.px(2 * VALUE_GAP_PX) for text in texts), default=0
        )

    def _room_for_bars(self) -> float:
        """The pixels of width that the names, the values and the margin leave."""
        values = self._room_for_values(on_left=True) + self._room_for_values(on_left=False)
        return self.width() - self.left.fixedWidth - theme.px(RIGHT_MARGIN_PX) - values

    def _axis_range(self, low: float, high: float) -> tuple[float, float]:
        """The range from `low` to `high`, widened so that the values fit beside their bars."""
        gap = theme.px(14) if low < 0 else 0  # keeps a negative bar or whisker from touching its row's name
        units_per_pixel = ((high - low) or 1) / max(self._room_for_bars() - gap, 20)
        left_ends = [bar.reach[0] for bar in self.figure.bars if self._item.has_value_on_left(bar)]
        values_start = min(left_ends, default=high) - self._room_for_values(on_left=True) * units_per_pixel
        start = min(low - gap * units_per_pixel, values_start)
        bars_end = high if high > low else low + 1
        return start, bars_end + self._room_for_values(on_left=False) * units_per_pixel

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        """Lay the bars out again for the new size."""
        super().resizeEvent(event)
        if self.figure.bars:
            self._lay_out()

    def _bar_at(self, event: QMouseEvent) -> int | None:
        """The index of the bar in the mouse's row, if that bar has a key or evidence to hand over."""
        index = round(self.box.mapSceneToView(self.mapToScene(event.position().toPoint())).y())
        if not 0 <= index < len(self.figure.bars):
            return None
        bar = self.figure.bars[index]
        return index if bar.key is not None or bar.evidence else None

    def _choose(self, index: int, show_evidence: bool) -> None:
        """Select a bar, and hand over its key. A bar with no key hands over its evidence, if that is asked for."""
        bar = self.figure.bars[index]
        self._item.selected_index = index
        self._item.update()
        if bar.key is not None:
            self.chosen.emit(bar.key)
        elif show_evidence and bar.evidence:
            self.chosen.emit(bar.evidence)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Show a hand over a bar that can be clicked."""
        if self._bar_at(event) is None:
            self.viewport().setCursor(Qt.CursorShape.ArrowCursor)
        else:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Choose the bar that was clicked."""
        index = self._bar_at(event)
        if event.button() == Qt.MouseButton.LeftButton and index is not None:
            self._choose(index, show_evidence=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move the selection with Up and Down. Enter does what a click does."""
        if not self.figure.bars:
            event.ignore()
        elif event.key() == Qt.Key.Key_Up:
            self._choose(self._neighbour(-1), show_evidence=False)
        elif event.key() == Qt.Key.Key_Down:
            self._choose(self._neighbour(1), show_evidence=False)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(max(self._item.selected_index, 0), show_evidence=True)
        else:
            event.ignore()

    def _neighbour(self, step: int) -> int:
        """The index of the bar above (-1) or below (1) the selection, which is all bars with the selected key."""
        bars = self.figure.bars
        index = self._item.selected_index + step
        if self.figure.selected is not None:
            while 0 < index < len(bars) and bars[index].key == self.figure.selected:
                index += step
        return max(0, min(index, len(bars) - 1))
