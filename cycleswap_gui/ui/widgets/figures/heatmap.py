"""Draws a Heatmap: a square of coloured cells, each with its count."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from cycleswap_gui.panel import Heatmap
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import tip

CENTRE = Qt.AlignmentFlag.AlignCenter
STEPS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
}


@reports_errors
class HeatmapChart(QWidget):
    chosen = Signal(object)
    """A cell's evidence."""
    figure = Heatmap("", (), ())

    def __init__(self) -> None:
        super().__init__()
        self._current = (0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumSize(80, 40)

    def draw(self, figure: Heatmap) -> None:
        self.figure = figure
        self._move(0, 0)
        self.setAccessibleDescription("; ".join(f"{name}: {', '.join(row)}" for name, *row in figure.rows))

    def _move(self, down: int, right: int) -> None:
        last, (row, column) = len(self.figure.rows) - 1, self._current
        self._current = min(max(row + down, 0), last), min(max(column + right, 0), last)
        self.update()

    def _names_width(self) -> float:
        width = QFontMetrics(theme.font(16)).horizontalAdvance
        return min(max(width(row[0]) for row in self.figure.rows) + theme.px(12), 0.25 * self.width())

    def cell(self, row: int, column: int) -> QRectF:
        """Cells are square, unless their names need them wider."""
        line, names, count = theme.px(24), self._names_width(), len(self.figure.rows)
        across, down = (self.width() - line - names) / count, (self.height() - 2 * line) / count
        width, height = min(across, max(down, names, theme.px(80))), min(across, down)
        left = line + names + (across - width) * count / 2
        return QRectF(left + column * width, 2 * line + row * height, width, height)

    def paintEvent(self, _event: QPaintEvent) -> None:
        figure, line, last = self.figure, theme.px(24), len(self.figure.rows) - 1
        if last < 0:
            return
        first, names = self.cell(0, 0), self._names_width()
        square, zoom = first.united(self.cell(last, last)), theme.px(100) / 100

        def write(
            box: QRectF,
            text: str,
            size: float,
            ink: str = "ink",
            bold: bool = False,
            align: Qt.AlignmentFlag = CENTRE,
        ) -> None:
            painter.setFont(theme.font(size, bold))
            painter.setPen(theme.colour(ink))
            painter.drawText(
                box,
                align,
                painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width())),
            )

        with QPainter(self) as painter:
            room = min(first.height() * 0.7, first.width() / 4.2) / zoom
            small = max(8, min(16, room * 1.3))
            for row, (name, *texts) in enumerate(figure.rows):
                beside = QRectF(
                    square.left() - names, self.cell(row, 0).top(), names - theme.px(8), first.height()
                )
                write(beside, name, small, align=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                write(QRectF(self.cell(0, row).left(), line, first.width(), line), name, small)
                for column, text in enumerate(texts):
                    box, (tone, strength) = (
                        self.cell(row, column).adjusted(1, 1, -1, -1),
                        figure.shades[row][column],
                    )
                    painter.fillRect(box, theme.colour(tone, strength) if strength else theme.colour("page"))
                    if room >= 7:
                        write(
                            box,
                            text,
                            min(room, 34),
                            "on_tone" if tone == "honest" and strength > 0.7 else "ink",
                            bold=True,
                        )
            write(QRectF(square.left(), 0, square.width(), line), figure.across, 15, "muted", bold=True)
            if self.hasFocus():
                painter.setPen(QPen(theme.colour("ink"), theme.thickness()))
                painter.drawRect(self.cell(*self._current).adjusted(1, 1, -1, -1))
            painter.translate(square.left() - names - line, square.bottom())
            painter.rotate(-90)
            write(QRectF(0, 0, square.height(), line), figure.headers[0], 15, "muted", bold=True)

    def _cell_at(self, at: QPointF) -> tuple[int, int] | None:
        first, count = self.cell(0, 0), len(self.figure.rows)
        if first.isEmpty():
            return None
        row, column = (
            int((at.y() - first.top()) // first.height()),
            int((at.x() - first.left()) // first.width()),
        )
        return (row, column) if 0 <= row < count and 0 <= column < count else None

    def _prove(self) -> None:
        row, column = self._current
        if evidence := self.figure.proofs[row][column]:
            self.chosen.emit(evidence)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cell = self._cell_at(event.position())
        evidence = cell and self.figure.proofs[cell[0]][cell[1]]
        self.setCursor(Qt.CursorShape.PointingHandCursor if evidence else Qt.CursorShape.ArrowCursor)
        self.setToolTip(tip(evidence.title) if evidence else "")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (cell := self._cell_at(event.position())):
            self._current = cell
            self.update()
            self._prove()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in STEPS:
            self._move(*STEPS[event.key()])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._prove()
        else:
            event.ignore()
