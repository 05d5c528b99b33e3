"""Draws a Heatmap, such as a confusion matrix: a square of coloured cells, each with its count."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from cycleswap_gui.panel import Evidence, Heatmap
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import tip

STEPS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}
"""How many rows down and columns to the right each arrow key moves."""
LINE_PX = 24
"""The thickness of a line of text beside the square: an axis title, or the names of the columns."""
SMALLEST_NAME_PX, LARGEST_NAME_PX = 8, 16
SMALLEST_COUNT_PX, LARGEST_COUNT_PX = 7, 34
"""A cell with no room for the smallest type shows only its colour."""
STRONG_SHADE = 0.7
"""On a blue cell that is stronger than this, the count is written in the contrasting colour."""


def _write(
    painter: QPainter,
    box: QRectF,
    text: str,
    size: float,
    colour: str = "ink",
    bold: bool = False,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignCenter,
) -> None:
    """Write text in a box, cut short if it is too wide."""
    painter.setFont(theme.font(size, bold))
    painter.setPen(theme.colour(colour))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, align, shown)


@reports_errors
class HeatmapChart(QWidget):
    """The square of cells, with names above and to the left. A click or Enter hands over a cell's evidence."""

    chosen = Signal(object)
    """A cell's evidence."""
    figure = Heatmap("", (), ())

    def __init__(self) -> None:
        super().__init__()
        self._current = (0, 0)
        """The row and column of the cell that has the keyboard."""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(80, 40)

    def draw(self, figure: Heatmap) -> None:
        """Show the figure in place of the last one."""
        self.figure = figure
        self._move_to(*self._current)
        self.setAccessibleDescription("; ".join(f"{name}: {', '.join(row)}" for name, *row in figure.rows))

    def _move_to(self, row: int, column: int) -> None:
        """Make this cell the current one or, if it is outside the square, the nearest."""
        last = len(self.figure.rows) - 1
        self._current = min(max(row, 0), last), min(max(column, 0), last)
        self.update()

    def _names_width(self) -> float:
        """The room for the rows' names: what the longest needs, up to a quarter of the chart."""
        metrics = QFontMetrics(theme.font(LARGEST_NAME_PX))
        longest = max(metrics.horizontalAdvance(row[0]) for row in self.figure.rows)
        return min(longest + theme.px(12), 0.25 * self.width())

    def cell(self, row: int, column: int) -> QRectF:
        """Where a cell is. Cells are square, unless the names above them need them wider."""
        line = theme.px(LINE_PX)
        names_width = self._names_width()
        count = len(self.figure.rows)
        most_width = (self.width() - line - names_width) / count
        most_height = (self.height() - 2 * line) / count
        width = min(most_width, max(most_height, names_width, theme.px(80)))
        height = min(most_width, most_height)
        spare_width = (most_width - width) * count
        left = line + names_width + spare_width / 2
        return QRectF(left + column * width, 2 * line + row * height, width, height)

    def _inside(self, row: int, column: int) -> QRectF:
        """The part of a cell that is coloured, which leaves a thin gap between cells."""
        return self.cell(row, column).adjusted(1, 1, -1, -1)

    def _count_size(self) -> float:
        """The size of type at which a count fills a cell."""
        cell = self.cell(0, 0)
        return min(cell.height() * 0.7, cell.width() / 4.2) / theme.scale()

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Paint the names, the cells, a frame around the current cell, and the titles."""
        if not self.figure.rows:
            return
        with QPainter(self) as painter:
            self._paint_names(painter)
            self._paint_cells(painter)
            if self.hasFocus():
                painter.setPen(QPen(theme.colour("ink"), theme.thickness()))
                painter.drawRect(self._inside(*self._current))
            self._paint_titles(painter)

    def _paint_names(self, painter: QPainter) -> None:
        """Write each name to the left of its row, and above its column."""
        size = max(SMALLEST_NAME_PX, min(LARGEST_NAME_PX, self._count_size() * 1.3))
        line = theme.px(LINE_PX)
        names_width = self._names_width()
        left = self.cell(0, 0).left() - names_width
        right_aligned = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        for index, (name, *_) in enumerate(self.figure.rows):
            diagonal = self.cell(index, index)
            beside = QRectF(left, diagonal.top(), names_width - theme.px(8), diagonal.height())
            _write(painter, beside, name, size, align=right_aligned)
            _write(painter, QRectF(diagonal.left(), line, diagonal.width(), line), name, size)

    def _paint_cells(self, painter: QPainter) -> None:
        """Colour each cell, and write its count if there is room."""
        size = min(self._count_size(), LARGEST_COUNT_PX)
        for row, (_, *counts) in enumerate(self.figure.rows):
            for column, count in enumerate(counts):
                box = self._inside(row, column)
                tone, strength = self.figure.shades[row][column]
                painter.fillRect(box, theme.colour(tone, strength) if strength else theme.colour("page"))
                if size >= SMALLEST_COUNT_PX:
                    colour = "on_tone" if tone == "honest" and strength > STRONG_SHADE else "ink"
                    _write(painter, box, count, size, colour, bold=True)

    def _paint_titles(self, painter: QPainter) -> None:
        """Write the columns' title at the top, and the rows' title up the left side. The painter stays rotated."""
        line = theme.px(LINE_PX)
        last = len(self.figure.rows) - 1
        square = self.cell(0, 0).united(self.cell(last, last))
        above = QRectF(square.left(), 0, square.width(), line)
        _write(painter, above, self.figure.across, theme.TEXT_PX, "muted", bold=True)
        painter.translate(square.left() - self._names_width() - line, square.bottom())
        painter.rotate(-90)
        beside = QRectF(0, 0, square.height(), line)
        _write(painter, beside, self.figure.headers[0], theme.TEXT_PX, "muted", bold=True)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        """The row and column of the cell at a point, or None outside the square."""
        first = self.cell(0, 0)
        if first.isEmpty():
            return None
        row = int((point.y() - first.top()) // first.height())
        column = int((point.x() - first.left()) // first.width())
        count = len(self.figure.rows)
        return (row, column) if 0 <= row < count and 0 <= column < count else None

    def _evidence(self, row: int, column: int) -> Evidence | None:
        """The texts that a cell counts."""
        return self.figure.cell_evidence[row][column]

    def _show_evidence(self) -> None:
        """Hand over the current cell's evidence, if it has any."""
        evidence = self._evidence(*self._current)
        if evidence:
            self.chosen.emit(evidence)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Show a hand and a tooltip over a cell that has evidence."""
        cell = self._cell_at(event.position())
        evidence = self._evidence(*cell) if cell else None
        if evidence:
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setToolTip(tip(evidence.title))
        else:
            self.setCursor(Qt.CursorShape.ArrowCursor)
            self.setToolTip("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Show the evidence of the cell that was clicked."""
        cell = self._cell_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton and cell:
            self._move_to(*cell)
            self._show_evidence()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move between cells with the arrow keys. Enter and Space do what a click does."""
        if event.key() in STEPS:
            row, column = self._current
            down, right = STEPS[event.key()]
            self._move_to(row + down, column + right)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._show_evidence()
        else:
            event.ignore()
