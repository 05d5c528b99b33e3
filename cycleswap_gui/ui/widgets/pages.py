"""The report on A4 pages, for the PDF and its preview. It uses only Qt classes that work away from the GUI thread."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, QRectF, QSizeF, Qt, QThreadPool, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer

from cycleswap_gui import __version__
from cycleswap_gui.progress import Progress
from cycleswap_gui.workspace.report import CHART_WIDTH, Chart

if TYPE_CHECKING:
    from cycleswap_gui.studies.report.paper import Paper

DOTS_PER_INCH, PAPER = 96, QSizeF(794, 1123)
BODY = QRectF((PAPER.width() - CHART_WIDTH) / 2, 60, CHART_WIDTH, 990)
TEXT_PX, AFTER_HEADING = 13, 70
"""A heading needs this much room under it, or that of its chart."""


class Pages:
    """`svgs` are the report's charts, in order."""

    def __init__(self, html: str, svgs: list[bytes], family: str) -> None:
        font, empty = QFont(family), QImage(1, 1, QImage.Format.Format_ARGB32)
        font.setPixelSize(TEXT_PX)
        font.setFeature(QFont.Tag("calt"), 0)  # Inter's variants of + and - cannot be copied or searched for
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        empty.fill(Qt.GlobalColor.transparent)
        text = self._text = QTextDocument()
        text.setDefaultFont(font)
        text.setUseDesignMetrics(True)
        text.setDocumentMargin(0)
        text.setIndentWidth(20)
        text.setHtml(html)
        text.addResource(QTextDocument.ResourceType.ImageResource, QUrl("chart"), empty)
        text.setPageSize(BODY.size())
        self._keep_headings_with_their_text()
        self.count = text.pageCount()
        self._charts = list(zip(filter(_chart_height, self._blocks()), svgs, strict=True))

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self._text.begin()
        while block.isValid():
            yield block
            block = block.next()

    def _top(self, block: QTextBlock) -> float:
        """Of its first line, which may have moved to the next page."""
        self._text.pageCount()  # finishes the layout, which Qt does lazily
        return self._text.documentLayout().blockBoundingRect(block).top() + block.layout().lineAt(0).y()

    def _keep_headings_with_their_text(self) -> None:
        broken = QTextBlockFormat()
        broken.setPageBreakPolicy(QTextBlockFormat.PageBreakFlag.PageBreak_AlwaysBefore)
        for block in self._blocks():
            if _level(block) and not _level(block.previous()):
                after, needed = block, 0.0
                while _level(after) or (_level(block) == 2 and _level(after.next()) == 4):
                    after, needed = after.next(), needed + after.layout().boundingRect().height() + 14
                needed += _chart_height(after) or AFTER_HEADING
                if self._top(block) % BODY.height() + needed > BODY.height() > needed:
                    QTextCursor(block).mergeBlockFormat(broken)
                    # Qt's own partial layout after a new page break drops paragraphs.
                    self._text.markContentsDirty(0, self._text.characterCount())

    def place_of(self, heading: int) -> float:
        """Where one of the main headings is, counted in pages."""
        page, down = divmod(self._top([b for b in self._blocks() if _level(b) == 2][heading]), BODY.height())
        return page + (BODY.top() + down - 30) / PAPER.height()

    def paint(self, painter: QPainter, number: int) -> None:
        """One page, of the size `PAPER`."""
        context, ink = QAbstractTextDocumentLayout.PaintContext(), QPalette()
        ink.setColor(QPalette.ColorRole.Text, Qt.GlobalColor.black)  # paper is white in the dark theme too
        shown = QRectF(0, number * BODY.height(), BODY.width(), BODY.height())
        context.palette, context.clip = ink, shown  # type: ignore[attr-defined]
        painter.save()
        painter.setFont(self._text.defaultFont())
        painter.setPen(Qt.GlobalColor.gray)
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        painter.drawText(BODY.adjusted(0, 0, 0, 32), corner, f"{number + 1} of {self.count}")
        painter.translate(BODY.topLeft() - shown.topLeft())
        painter.setClipRect(shown)
        self._text.documentLayout().draw(painter, context)
        for block, svg in self._charts:
            if shown.top() <= (top := self._top(block)) + 1 < shown.bottom():
                chart = QSvgRenderer(QByteArray(svg))
                chart.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
                chart.render(painter, QRectF(0, top, CHART_WIDTH, _chart_height(block)))
        painter.restore()


def _level(block: QTextBlock) -> int:
    return block.blockFormat().headingLevel() if block.isValid() else 0


def _chart_height(block: QTextBlock) -> float:
    """0 for a block of text."""
    style = block.begin().fragment().charFormat() if block.text() == "\ufffc" else None
    return style.toImageFormat().height() if style and style.isImageFormat() else 0


def prepared(report: "Paper", family: str) -> Callable[[], Pages]:
    """Fills the templates, on a worker. What it returns lays the pages out, on the thread that will paint them."""
    from cycleswap_gui.export import report as templates

    html, charts = templates.html(report, paged=True), (b for b in report.blocks if isinstance(b, Chart))
    svgs = [templates.svg(chart, family).encode("utf-8", "replace") for chart in charts]
    return lambda: Pages(html, svgs, family)


def as_pdf(report: "Paper", family: str, progress: Progress) -> bytes:
    """Qt's fonts need a thread that Qt started, so the calling worker waits for one."""
    made, lay_out = Future[bytes](), prepared(report, family)

    def run() -> None:
        try:
            made.set_result(_write(lay_out(), report.title, progress))
        except Exception as error:
            made.set_exception(error)

    pool = QThreadPool()
    pool.start(run)
    pool.waitForDone()
    return made.result()


def _write(pages: Pages, title: str, progress: Progress) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(title)
    writer.setCreator(f"CycleSwap {__version__}")
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        for number in range(pages.count):
            progress("Writing the pages", number / pages.count)
            if number:
                writer.newPage()
            pages.paint(painter, number)
    return bytes(buffer.data().data())
