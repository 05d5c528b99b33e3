"""The report on A4 pages. It uses only Qt classes that may be used away from the GUI thread."""

from concurrent.futures import Future
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QByteArray, QMarginsF, QRectF, Qt, QThreadPool, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtSvg import QSvgRenderer

from cycleswap_gui import __version__
from cycleswap_gui.progress import Progress

if TYPE_CHECKING:
    from cycleswap_gui.export.report.drawing import Drawing
    from cycleswap_gui.export.report.sections import Report

DOTS_PER_INCH = 96
POINTS = 9.5
MARGIN_MM = 18
FOOTER = 28
LAST_HEADING = 110
"""A heading needs this much room under it."""
SHARPNESS = 2.5


def as_pdf(report: "Report", family: str, progress: Progress) -> bytes:
    """Qt's fonts need a thread that Qt started, so the calling worker waits for one."""
    made: Future[bytes] = Future()

    def run() -> None:
        try:
            made.set_result(_write(report, family, progress))
        except Exception as error:
            made.set_exception(error)

    pool = QThreadPool()
    pool.start(run)
    pool.waitForDone()
    return made.result()


def _write(report: "Report", family: str, progress: Progress) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(report.title)
    writer.setCreator(f"CycleSwap {__version__}")
    writer.setResolution(DOTS_PER_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(MARGIN_MM, MARGIN_MM, MARGIN_MM, MARGIN_MM), QPageLayout.Unit.Millimeter)
    page = QRectF(0, 0, writer.width(), writer.height() - FOOTER)
    document = _document(report, family, writer, page)
    _keep_headings_with_their_text(document, page.height())
    context = QAbstractTextDocumentLayout.PaintContext()
    ink = QPalette()
    ink.setColor(QPalette.ColorRole.Text, Qt.GlobalColor.black)  # paper is white in the dark theme too
    context.palette = ink  # type: ignore[attr-defined]
    with QPainter(writer) as painter:
        painter.setFont(document.defaultFont())
        for number in range(count := document.pageCount()):
            progress("Writing the pages", number / count)
            if number:
                writer.newPage()
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(page.adjusted(0, 0, 0, FOOTER), corner, f"{number + 1} of {count}")
            shown = context.clip = page.translated(0, number * page.height())  # type: ignore[attr-defined]
            painter.save()
            painter.translate(0, -shown.top())
            painter.setClipRect(shown)
            document.documentLayout().draw(painter, context)
            painter.restore()
    return bytes(buffer.data().data())


def _document(report: "Report", family: str, writer: QPdfWriter, page: QRectF) -> QTextDocument:
    images: dict[str, QImage] = {}

    def image(drawing: "Drawing") -> tuple[str, int]:
        size = round(drawing.width * SHARPNESS), round(drawing.height * SHARPNESS)
        made = images[name := f"chart-{len(images)}"] = QImage(*size, QImage.Format.Format_RGB32)
        made.fill(Qt.GlobalColor.white)
        with QPainter(made) as painter:
            QSvgRenderer(QByteArray(drawing.svg(family).encode("utf-8", "replace"))).render(painter)
        return name, int(min(page.width(), 0.9 * page.height() * drawing.width / drawing.height))

    document, font = QTextDocument(), QFont(family)
    font.setPointSizeF(POINTS)
    font.setFeature(QFont.Tag("calt"), 0)  # Inter's variants of + and - cannot be copied or searched for
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    document.setDefaultFont(font)
    document.setUseDesignMetrics(True)
    document.setDocumentMargin(0)
    document.setHtml(report.html(image))
    for name, made in images.items():
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), made)
    document.documentLayout().setPaintDevice(writer)
    document.setPageSize(page.size())
    return document


def _keep_headings_with_their_text(document: QTextDocument, height: float) -> None:
    layout, block = document.documentLayout(), document.begin()
    while (following := block.next()).isValid():
        if block.blockFormat().headingLevel():
            document.pageCount()  # finishes the layout, which Qt does lazily
            top = layout.blockBoundingRect(block).top()
            first_line = following.layout().lineAt(0).height() if following.layout().lineCount() else 0
            if top % height + LAST_HEADING + first_line > height:
                broken = QTextBlockFormat()
                broken.setPageBreakPolicy(QTextBlockFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).mergeBlockFormat(broken)
                # Qt's own partial layout after a new page break drops paragraphs.
                document.markContentsDirty(0, document.characterCount())
        block = following
