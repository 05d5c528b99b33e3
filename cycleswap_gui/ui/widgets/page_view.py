"""Shows pages one under another, as wide as there is room for."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.pages import PAPER, Pages

GAP = 12
"""Pixels around each page."""
NARROWEST_PX = 100
WIDEST_PX = 900
"""A page is drawn between these two widths."""


@reports_errors
class PageView(QAbstractScrollArea):
    """A scrolling preview of a report. Only the pages that are on screen are painted."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: Pages | None = None
        self._painted: dict[int, QPixmap] = {}
        """The picture of each page that is on screen, by its index."""
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(30)

    @property
    def _scale(self) -> float:
        """Pixels on screen for each pixel of the paper."""
        width = min(self.viewport().width() - 2 * GAP, theme.px(WIDEST_PX))
        return max(NARROWEST_PX, width) / PAPER.width()

    @property
    def _step(self) -> int:
        """The distance on screen from the top of one page to the top of the next."""
        return round(PAPER.height() * self._scale) + GAP

    def draw(self, pages: Pages | None) -> None:
        """Show these pages, or none. The scroll bar stays where it is, as far as it can."""
        self.pages = pages
        self._painted = {}
        count = pages.count if pages else 0
        bar = self.verticalScrollBar()
        bar.setPageStep(self.viewport().height())
        bar.setMaximum(max(0, count * self._step + GAP - bar.pageStep()))
        self.viewport().update()

    def turn_to(self, place: float) -> None:
        """Scroll to a place that is counted in pages: 1.5 is the middle of the second page."""
        self.verticalScrollBar().setValue(round(place * self._step))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        """Paint the pages again, at the new width."""
        self.draw(self.pages)

    def _picture(self, pages: Pages, number: int) -> QPixmap:
        """One page as a picture, with as many pixels as the screen has."""
        pixel_ratio = self.devicePixelRatioF()
        picture = QPixmap((PAPER * self._scale * pixel_ratio).toSize())
        picture.setDevicePixelRatio(pixel_ratio)
        picture.fill(Qt.GlobalColor.white)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(self._scale, self._scale)
            pages.paint(painter, number)
        return picture

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Draw the pages that are in view, and forget the pictures of the others."""
        top = self.verticalScrollBar().value()
        area = self.viewport().rect()
        if pages := self.pages:
            first = top // self._step
            last = min(pages.count - 1, (top + area.height()) // self._step)
            self._painted = {
                number: self._painted.get(number) or self._picture(pages, number)
                for number in range(first, last + 1)
            }
        with QPainter(self.viewport()) as painter:
            painter.fillRect(QRectF(area), theme.colour("line"))
            left = round((area.width() - PAPER.width() * self._scale) / 2)
            for number, picture in self._painted.items():
                painter.drawPixmap(left, number * self._step + GAP - top, picture)
