"""The report on A4 pages, for the PDF and its preview. It uses only Qt classes that work away from the GUI thread."""

from bisect import bisect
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
TEXT_PX, CELL_PX = 13, 3
LAST_PAGE = 160
"""The last page holds at least this much."""
POOR, FAIR, GOOD, FORCED = range(4)
NOTE = 1
"""The state that the template gives to notes and warnings."""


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
        text.setTextWidth(BODY.width())
        self._edges = self._page_edges(text.size().height())
        self.count = len(self._edges) - 1
        self._charts = list(zip(filter(_is_chart, self._blocks()), svgs, strict=True))

    def _blocks(self) -> Iterator[QTextBlock]:
        block = self._text.begin()
        while block.isValid():
            yield block
            block = block.next()

    def _box(self, block: QTextBlock) -> QRectF:
        return self._text.documentLayout().blockBoundingRect(block)

    def _cuts(self) -> Iterator[tuple[float, int]]:
        """Each place where a page can start, and how good a place it is."""
        for block in self._blocks():
            top, lines, before = self._box(block).top(), block.layout(), block.previous()
            if table := QTextCursor(block).currentTable():
                cell = table.cellAt(block.position())
                if cell.column() == 0 and cell.firstPosition() == block.position():
                    yield top - CELL_PX, FAIR if 2 < cell.row() < table.rows() - 2 else POOR
                elif cell.firstPosition() != block.position():
                    yield top, POOR
            elif not block.text():  # Qt puts an empty block inside the foot of each table
                continue
            elif block.blockFormat().pageBreakPolicy().value:
                yield top, FORCED
            else:  # a heading stays with what follows, a comment with its figure, and a figure with its note
                joined = _level(before) or (_level(block) == 4 and _level(before.previous()) == 2)
                yield top - 2, POOR if joined or block.userState() == NOTE else GOOD
            for n in range(1, lines.lineCount()):
                yield top + lines.lineAt(n).y(), GOOD if not table and 1 < n < lines.lineCount() - 2 else POOR

    def _page_edges(self, height: float) -> list[float]:
        """The text is laid out once, as one strip. Each page shows a piece of it, and is half full if it can be."""
        edges, cuts, room = [0.0], [*self._cuts(), (height, FORCED)], BODY.height()
        while (top := edges[-1]) < height:
            near = [(rank, at) for at, rank in cuts if top < at <= top + room]
            best = max(
                ((rank * (top + room / 2 < at < height - LAST_PAGE), at) for rank, at in near),
                default=(POOR, top + room),
            )
            edges.append(min((at for rank, at in near if rank == FORCED), default=best[1]))
        return edges

    def place_of(self, heading: int) -> float:
        """Where one of the main headings is, counted in pages."""
        top = self._box([block for block in self._blocks() if _level(block) == 2][heading]).top()
        page = bisect(self._edges, top) - 1
        return page + (BODY.top() + top - self._edges[page] - 30) / PAPER.height()

    def paint(self, painter: QPainter, number: int) -> None:
        """One page, of the size `PAPER`."""
        context, ink = QAbstractTextDocumentLayout.PaintContext(), QPalette()
        ink.setColor(QPalette.ColorRole.Text, Qt.GlobalColor.black)  # paper is white in the dark theme too
        top, bottom = self._edges[number : number + 2]
        shown = QRectF(0, top, BODY.width(), bottom - top)
        context.palette, context.clip = ink, shown.adjusted(0, 1, 0, -1)  # type: ignore[attr-defined]
        painter.save()
        painter.setFont(self._text.defaultFont())
        painter.setPen(Qt.GlobalColor.darkGray)
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        painter.drawText(BODY.adjusted(0, 0, 0, 32), corner, f"{number + 1} of {self.count}")
        painter.translate(BODY.topLeft() - shown.topLeft())
        painter.setClipRect(shown)
        self._text.documentLayout().draw(painter, context)
        for block, svg in self._charts:
            if shown.contains((box := self._box(block)).center()):
                chart = QSvgRenderer(QByteArray(svg))
                chart.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
                chart.render(painter, box)
        painter.restore()


def _level(block: QTextBlock) -> int:
    return block.blockFormat().headingLevel() if block.isValid() else 0


def _is_chart(block: QTextBlock) -> bool:
    return block.text() == "\ufffc" and block.begin().fragment().charFormat().isImageFormat()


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
