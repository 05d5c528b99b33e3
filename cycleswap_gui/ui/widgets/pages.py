"""The report on A4 pages, for the PDF and its preview. It uses only Qt classes that work away from the GUI thread."""

from bisect import bisect
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from enum import IntEnum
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
    QTextTable,
)
from PySide6.QtSvg import QSvgRenderer

from cycleswap_gui import __version__
from cycleswap_gui.progress import Progress
from cycleswap_gui.ui.widgets.searchable_pdf import searchable
from cycleswap_gui.workspace.report import CHART_WIDTH, Chart

if TYPE_CHECKING:
    from cycleswap_gui.studies.report.paper import Paper

DOTS_PER_INCH = 96
PAPER = QSizeF(794, 1123)
"""A4, in pixels at that resolution."""
BODY = QRectF((PAPER.width() - CHART_WIDTH) / 2, 60, CHART_WIDTH, 990)
"""The part of a page that is inside its margins."""
TEXT_PX = 13
CELL_PADDING_PX = 3
"""Above and below the text of a table's cell, as the template sets it."""
LEAST_ON_LAST_PAGE_PX = 160
SECTION_HEADING = 2
FIGURE_TITLE = 4
"""The heading levels that the template gives to these two."""
NOTE = 1
"""The user state that the template gives to notes and warnings."""


class Break(IntEnum):
    """How good a place is for the start of a new page."""

    POOR = 0
    FAIR = 1
    GOOD = 2
    FORCED = 3


class Pages:
    """A report, laid out on pages.

    The text is laid out once, as one long strip, and each page shows a piece of it. A "height" is a distance from
    the top of that strip. Qt calls each paragraph, also inside a table's cell, a block.
    """

    def __init__(self, html: str, svgs: list[bytes], family: str) -> None:
        """`html` has an empty picture in the place of each chart, and `svgs` are those charts, in order."""
        self.source = html + b"".join(svgs).decode()
        """All that the pages say, with its markup."""
        self._text = _laid_out(html, family)
        self._edges = self._page_edges(self._text.size().height())
        """The height at which each page starts, and then the end of the last."""
        self.count = len(self._edges) - 1
        self._charts = list(zip(filter(_is_chart, self._blocks()), svgs, strict=True))

    def _blocks(self) -> Iterator[QTextBlock]:
        """Every block, in order."""
        block = self._text.begin()
        while block.isValid():
            yield block
            block = block.next()

    def _box(self, block: QTextBlock) -> QRectF:
        """Where a block is on the strip."""
        return self._text.documentLayout().blockBoundingRect(block)

    def _breaks(self) -> Iterator[tuple[float, Break]]:
        """Each height at which a page can start, and how good a place it is."""
        for block in self._blocks():
            if table := QTextCursor(block).currentTable():
                yield from self._breaks_in_table(block, table)
            elif block.text():  # Qt puts an empty block inside the foot of each table
                yield from self._breaks_in_text(block)

    def _breaks_in_table(self, block: QTextBlock, table: QTextTable) -> Iterator[tuple[float, Break]]:
        """A table is best cut between two rows, with at least three rows on each side."""
        top = self._box(block).top()
        cell = table.cellAt(block.position())
        if cell.firstPosition() != block.position():  # a later paragraph of the same cell
            yield top, Break.POOR
        elif cell.column() == 0:
            yield top - CELL_PADDING_PX, Break.FAIR if 2 < cell.row() < table.rows() - 2 else Break.POOR
        lines = block.layout()
        for line in range(1, lines.lineCount()):
            yield top + lines.lineAt(line).y(), Break.POOR

    def _breaks_in_text(self, block: QTextBlock) -> Iterator[tuple[float, Break]]:
        """A page can start above a paragraph, or inside it if that leaves no line nearly alone."""
        top = self._box(block).top()
        if block.blockFormat().pageBreakPolicy().value:
            yield top, Break.FORCED
        else:
            yield top - 2, Break.POOR if _stays_with_previous(block) else Break.GOOD
        lines = block.layout()
        for line in range(1, lines.lineCount()):
            yield top + lines.lineAt(line).y(), Break.GOOD if 1 < line < lines.lineCount() - 2 else Break.POOR

    def _page_edges(self, end: float) -> list[float]:
        """The height at which each page starts, followed by `end`, the height of the whole strip."""
        breaks = [*self._breaks(), (end, Break.FORCED)]
        edges = [0.0]
        while edges[-1] < end:
            edges.append(_end_of_page(edges[-1], breaks, end))
        return edges

    def place_of(self, heading: int) -> float:
        """Where to scroll, counted in pages, to see the main heading with this index a little below the top."""
        headings = [block for block in self._blocks() if _level(block) == SECTION_HEADING]
        top = self._box(headings[heading]).top()
        page = bisect(self._edges, top) - 1
        return page + (BODY.top() + top - self._edges[page] - 30) / PAPER.height()

    def _header_above(self, height: float) -> tuple[float, float] | None:
        """If a table goes on across this height: the top and the bottom of its header row."""
        for frame in self._text.rootFrame().childFrames():
            if isinstance(frame, QTextTable) and frame.format().headerRowCount() and frame.rows() > 1:
                header_top, body_top, last_row_top = (
                    self._box(frame.cellAt(row, 0).firstCursorPosition().block()).top() - CELL_PADDING_PX
                    for row in (0, 1, frame.rows() - 1)
                )
                if body_top <= height <= last_row_top:
                    return header_top, body_top
        return None

    def paint(self, painter: QPainter, number: int) -> None:
        """Paint the page with this index, at the size `PAPER`. A table that goes on has its header again."""
        top, bottom = self._edges[number : number + 2]
        painter.save()
        painter.setFont(self._text.defaultFont())
        painter.setPen(Qt.GlobalColor.darkGray)
        corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
        painter.drawText(BODY.adjusted(0, 0, 0, 32), corner, f"{number + 1} of {self.count}")
        painter.restore()
        start = BODY.top()
        if header := self._header_above(top):
            # It stands in the top margin. The page's text moves down only if the header is too tall for that.
            header_height = header[1] - header[0]
            start = max(start, BODY.top() / 2 + header_height)
            self._paint_strip(painter, *header, start - header_height)
        self._paint_strip(painter, top, bottom, start)

    def _paint_strip(self, painter: QPainter, top: float, bottom: float, start: float) -> None:
        """Paint the piece of the strip from `top` to `bottom`, with its charts, from `start` down the page."""
        shown = QRectF(0, top, BODY.width(), bottom - top)
        palette = QPalette()
        palette.setColor(
            QPalette.ColorRole.Text, Qt.GlobalColor.black
        )  # paper is white in the dark theme too
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette = palette  # type: ignore[attr-defined]
        context.clip = shown.adjusted(0, 1, 0, -1)  # type: ignore[attr-defined]
        painter.save()
        painter.translate(BODY.left(), start - top)
        painter.setClipRect(shown)
        self._text.documentLayout().draw(painter, context)
        for block, svg in self._charts:
            box = self._box(block)
            if shown.contains(box.center()):
                chart = QSvgRenderer(QByteArray(svg))
                chart.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
                chart.render(painter, box)
        painter.restore()


def _laid_out(html: str, family: str) -> QTextDocument:
    """The HTML as one strip of text, as wide as a page's body. Its layout is the same on screen and in the PDF."""
    font = QFont(family)
    font.setPixelSize(TEXT_PX)
    font.setFeature(QFont.Tag("calt"), 0)  # Inter's variants of + and - cannot be copied or searched for
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    empty = QImage(1, 1, QImage.Format.Format_ARGB32)
    empty.fill(Qt.GlobalColor.transparent)
    text = QTextDocument()
    text.setDefaultFont(font)
    text.setUseDesignMetrics(True)
    text.setDocumentMargin(0)
    text.setIndentWidth(20)
    text.setHtml(html)
    text.addResource(QTextDocument.ResourceType.ImageResource, QUrl("chart"), empty)
    text.setTextWidth(BODY.width())
    return text


def _end_of_page(top: float, breaks: list[tuple[float, Break]], end: float) -> float:
    """Where the page that starts at `top` ends: at the first forced break, or else at the last of the best breaks.

    A break counts as poor if it leaves this page less than half full, or the last page nearly empty.
    """
    bottom = top + BODY.height()
    on_page = [(height, quality) for height, quality in breaks if top < height <= bottom]
    if forced := [height for height, quality in on_page if quality == Break.FORCED]:
        return min(forced)
    middle = top + BODY.height() / 2
    ranked = [
        (quality if middle < height < end - LEAST_ON_LAST_PAGE_PX else Break.POOR, height)
        for height, quality in on_page
    ]
    return max(ranked)[1] if ranked else bottom


def _stays_with_previous(block: QTextBlock) -> bool:
    """Should no page start above this block?

    A heading stays with what follows it, a student's comment with its first figure, and a figure with its note.
    """
    previous = block.previous()
    follows_heading = _level(previous) > 0
    follows_comment = _level(block) == FIGURE_TITLE and _level(previous.previous()) == SECTION_HEADING
    return follows_heading or follows_comment or block.userState() == NOTE


def _level(block: QTextBlock) -> int:
    """A block's heading level, such as 2 for <h2>; 0 if it is no heading."""
    return block.blockFormat().headingLevel() if block.isValid() else 0


def _is_chart(block: QTextBlock) -> bool:
    """Is this block the empty picture that stands for a chart? Qt writes U+FFFC in the place of a picture."""
    return block.text() == "\ufffc" and block.begin().fragment().charFormat().isImageFormat()


def prepared(report: "Paper", family: str) -> Callable[[], Pages]:
    """Fill the templates, on a worker. Returns a function that lays the pages out, for the thread that paints them."""
    from cycleswap_gui.export import report as templates  # late: it loads Jinja and the studies

    html = templates.html(report, paged=True)
    charts = [block for block in report.blocks if isinstance(block, Chart)]
    svgs = [templates.svg(chart, family).encode("utf-8", "replace") for chart in charts]
    return lambda: Pages(html, svgs, family)


def as_pdf(report: "Paper", family: str, progress: Progress) -> bytes:
    """The report as the content of a PDF file.

    Qt's fonts need a thread that Qt started, so the calling worker starts one and waits for it.
    """
    lay_out = prepared(report, family)
    made = Future[bytes]()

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
    """Paint every page into a PDF, and return its bytes."""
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
    return searchable(bytes(buffer.data().data()), pages.source)
