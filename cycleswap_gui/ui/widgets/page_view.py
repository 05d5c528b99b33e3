"""Shows pages one under another, as wide as there is room for."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.pages import PAPER, Pages

GAP, WIDEST_PX = 12, 900


@reports_errors
class PageView(QAbstractScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.pages: Pages | None = None
        self._painted: dict[int, QPixmap] = {}
        """Those on screen."""
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(30)

    @property
    def _scale(self) -> float:
        return max(100, min(self.viewport().width() - 2 * GAP, theme.px(WIDEST_PX))) / PAPER.width()

    @property
    def _step(self) -> int:
        return round(PAPER.height() * self._scale) + GAP

    def draw(self, pages: Pages | None) -> None:
        self.pages, self._painted, bar = pages, {}, self.verticalScrollBar()
        bar.setPageStep(self.viewport().height())
        bar.setMaximum(max(0, (pages.count if pages else 0) * self._step + GAP - bar.pageStep()))
        self.viewport().update()

    def turn_to(self, place: float) -> None:
        self.verticalScrollBar().setValue(round(place * self._step))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.draw(self.pages)

    def _picture(self, pages: Pages, number: int) -> QPixmap:
        sharpness = self.devicePixelRatioF()
        picture = QPixmap((PAPER * self._scale * sharpness).toSize())
        picture.setDevicePixelRatio(sharpness)
        picture.fill(Qt.GlobalColor.white)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self._scale, self._scale)
            pages.paint(painter, number)
        return picture

    def paintEvent(self, _event: QPaintEvent) -> None:
        top, room, pages = self.verticalScrollBar().value(), self.viewport().rect(), self.pages
        if pages:
            shown = range(top // self._step, min(pages.count, (top + room.height()) // self._step + 1))
            self._painted = {n: self._painted.get(n) or self._picture(pages, n) for n in shown}
        with QPainter(self.viewport()) as painter:
            painter.fillRect(QRectF(room), theme.colour("line"))
            left = round((room.width() - PAPER.width() * self._scale) / 2)
            for number, picture in self._painted.items():
                painter.drawPixmap(left, number * self._step + GAP - top, picture)
