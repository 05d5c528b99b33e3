"""Draws Bars across the page, with each value written beside its bar."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPen, QResizeEvent

from cycleswap_gui.panel import Bar, Bars
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.charts.base import Chart
from cycleswap_gui.ui.guard import reports_errors


@reports_errors
class _Painted(pg.GraphicsObject):
    """All bars, whiskers and values in one item, painted in pixels. Bar n is centred on y = n."""

    def __init__(self) -> None:
        super().__init__()
        self.bars: tuple[Bar, ...] = ()
        self.marked = -1
        self.size = float(theme.TEXT_PX)
        self.area = QRectF()
        self.both_sides = True
        """Whether a falling bar has its value on its left. In a narrow chart, all values share the right."""

    def goes_left(self, bar: Bar) -> bool:
        return self.both_sides and bar.value < 0

    def boundingRect(self) -> QRectF:
        return self.area

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setFont(theme.font(self.size, bold=True))
        whole = to_pixels.mapRect(self.area)
        row = whole.height() / max(len(self.bars), 1)
        half = min(row * 0.36, theme.px(36))
        ink = QPen(theme.colour("ink"), theme.thickness() * 0.75)
        marked_key = self.bars[self.marked].key if self.marked >= 0 else None
        stacked = any(bar.start for bar in self.bars)

        def x(value: float) -> float:
            return to_pixels.map(QPointF(value, 0)).x()

        for index, bar in enumerate(self.bars):
            y = whole.top() + row * (index + 0.5)
            if index == self.marked or (bar.key is not None and bar.key == marked_key):
                painter.fillRect(
                    QRectF(whole.left(), y - row / 2, whole.width(), row), theme.colour("chosen")
                )
            low, high = map(x, bar.reach)
            if math.isfinite(bar.value):
                end = x(bar.end)
                shape = QRectF(QPointF(x(bar.start), y - half), QPointF(end, y + half)).normalized()
                painter.fillRect(shape, theme.colour(bar.tone))
                if bar.tone == "leak":
                    painter.fillRect(shape, QBrush(theme.colour("card"), Qt.BrushStyle.BDiagPattern))
                if stacked and index + 1 < len(self.bars):
                    painter.setPen(QPen(theme.colour("baseline"), 1))
                    painter.drawLine(QLineF(end, y - half, end, y + row + half))
                if ends := list(map(x, bar.whiskers)):
                    painter.setPen(ink)
                    painter.drawLine(QLineF(ends[0], y, ends[1], y))
                    painter.drawLines([QLineF(at, y - half / 3, at, y + half / 3) for at in ends])
            painter.setPen(ink)
            left = self.goes_left(bar)
            box = QRectF(low - theme.px(6) - 1000 if left else high + theme.px(6), y - 50, 1000, 100)
            side = Qt.AlignmentFlag.AlignRight if left else Qt.AlignmentFlag.AlignLeft
            painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, bar.text)
        painter.setPen(QPen(theme.colour("baseline"), 1))
        painter.drawLine(QLineF(x(0), whole.top(), x(0), whole.bottom()))


@reports_errors
class BarChart(Chart):
    figure = Bars("", "", ())

    def __init__(self) -> None:
        super().__init__()
        self._painted = _Painted()
        self._drawn: object = None
        self.box.addItem(self._painted)
        self.box.invertY(True)
        self.left.setStyle(tickLength=0)

    def draw(self, figure: Bars) -> None:
        """The same bars are not painted again, which most key presses in a text would cause."""
        self.figure, keys = figure, [bar.key for bar in figure.bars]
        marked = (
            keys.index(figure.selected) if figure.selected is not None and figure.selected in keys else -1
        )
        drawn = (figure.bars, figure.axis, theme.current())
        if (drawn, marked) == (self._drawn, self._painted.marked):
            return
        self._drawn, self._painted.marked = drawn, marked
        self.setAccessibleDescription("; ".join(f"{bar.label}: {bar.text}" for bar in figure.bars))
        self.dress(figure.axis, "")
        self.left.setPen(theme.colour("card"))
        self._lay_out()

    def _lay_out(self) -> None:
        bars, painted = self.figure.bars, self._painted
        # Values are written on the bars, so where room is short the axis gives up its numbers.
        self.number_bottom(self.height() > theme.px(52 + 22 * len(bars)))
        row = (self.height() - self.bottom.fixedHeight - theme.px(6)) / max(len(bars), 1)
        largest = max(8, min(17, row * 0.78 * 100 / theme.px(100)))
        for shrunk, painted.both_sides in ((1, True), (1, False), (0.85, False), (0.72, False)):
            painted.size = max(8, largest * shrunk)
            self.name_rows([(n, bar.label) for n, bar in enumerate(bars)], min(painted.size, 16))
            metrics = QFontMetrics(theme.font(painted.size, bold=True))
            left, right = (
                max(
                    (
                        metrics.horizontalAdvance(b.text) + theme.px(12)
                        for b in bars
                        if painted.goes_left(b) == side
                    ),
                    default=0,
                )
                for side in (True, False)
            )
            room = self.width() - self.left.fixedWidth - theme.px(18)
            if room - left - right >= 0.25 * self.width():
                break
        low, high = min([0, *(bar.reach[0] for bar in bars)]), max([0, *(bar.reach[1] for bar in bars)])
        self.bottom.reach = (low, high)
        gap = theme.px(14) * (low < 0)  # or a bar or a whisker would touch its label
        per_pixel = (high - low or 1) / max(room - left - right - gap, 20)
        lowest_text = min((bar.reach[0] for bar in bars if painted.goes_left(bar)), default=high)
        start = min(low - gap * per_pixel, lowest_text - left * per_pixel)
        painted.prepareGeometryChange()
        painted.bars = bars
        painted.area = QRectF(
            start, -0.5, (high if high > low else low + 1) + right * per_pixel - start, max(len(bars), 1)
        )
        self.box.setRange(painted.area, padding=0)
        painted.update()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.figure.bars:
            self._lay_out()

    def _bar_at(self, event: QMouseEvent) -> int | None:
        index = round(self.box.mapSceneToView(self.mapToScene(event.position().toPoint())).y())
        bars = self.figure.bars
        return (
            index
            if 0 <= index < len(bars) and (bars[index].key is not None or bars[index].evidence)
            else None
        )

    def _choose(self, index: int, prove: bool) -> None:
        bar = self.figure.bars[index]
        self._painted.marked = index
        self._painted.update()
        if bar.key is not None:
            self.chosen.emit(bar.key)
        elif prove and bar.evidence:
            self.chosen.emit(bar.evidence)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        live = self._bar_at(event) is not None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if live else Qt.CursorShape.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (index := self._bar_at(event)) is not None:
            self._choose(index, prove=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {
            Qt.Key.Key_Up: -1,
            Qt.Key.Key_Down: 1,
            Qt.Key.Key_Return: 0,
            Qt.Key.Key_Enter: 0,
        }
        if event.key() in steps and self.figure.bars:
            step = steps[event.key()]
            bars, index = self.figure.bars, self._painted.marked + step
            while (
                step
                and 0 < index < len(bars)
                and bars[index].key is not None
                and bars[index].key == self.figure.selected
            ):
                index += step  # bars that share a key are selected together
            self._choose(max(0, min(index, len(bars) - 1)), prove=step == 0)
        else:
            event.ignore()
