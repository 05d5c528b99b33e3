"""Copying and saving a figure, as a picture or as its numbers."""

from functools import partial

from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QMenu

from cycleswap_gui.panel import Bars, Plot, spreadsheet
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.core.runner import URGENT, Request, Runner
from cycleswap_gui.ui.shell.documents.writer import Writer
from cycleswap_gui.ui.shell.exporting.add_to_report import AddToReport
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.widgets.figures.card import Card

SHARPNESS = 2
"""A picture has this many pixels across for each one on the screen."""


def as_image(card: Card) -> QImage:
    """A picture of the card, with its title and legend."""
    image = QImage(card.size() * SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SHARPNESS)
    image.fill(theme.colour("card"))
    card.render(image)
    return image


def as_png(card: Card) -> bytes:
    """The content of a PNG file that shows the card."""
    buffer = QBuffer()
    as_image(card).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def as_svg(card: Card) -> bytes:
    """The content of an SVG file that shows the card."""
    buffer = QBuffer()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setSize(card.size())
    generator.setViewBox(card.rect())
    generator.setResolution(card.logicalDpiX())
    with QPainter(generator) as painter:
        card.render(painter, QPoint())
    return bytes(buffer.data().data())


class FigureMenu:
    """The menu of a figure, which opens on a right click and is also in the File menu."""

    def __init__(
        self, runner: Runner, writer: Writer, messages: Messages, add_to_report: AddToReport
    ) -> None:
        self._runner = runner
        self._writer = writer
        self._messages = messages
        self._add_to_report = add_to_report

    def fill(self, menu: QMenu, card: Card) -> None:
        """Add the entries for a card. A picture is taken when its entry is chosen, before any file dialog opens."""
        figure = card.figure
        export = self._writer.export
        clipboard = QApplication.clipboard()

        def save_picture() -> None:
            pictures = {".png": as_png(card), ".svg": as_svg(card)}
            kinds = {".png": "PNG picture", ".svg": "SVG drawing"}
            export("Save the picture", "Chart", kinds, lambda path, _: pictures[path.suffix.lower()])

        def copy_table() -> None:
            work = partial(spreadsheet.as_clipboard_text, figure)
            self._runner.submit(
                Request(self, work, clipboard.setText, self._messages.report, priority=URGENT)
            )

        def save_table() -> None:
            export(
                "Save as CSV",
                "Table",
                {".csv": "CSV"},
                lambda _, progress: spreadsheet.as_csv(figure, progress),
            )

        if isinstance(figure, Bars | Plot):
            menu.addAction("Copy picture", lambda: clipboard.setImage(as_image(card)))
            menu.addAction("Save picture…", save_picture)
            menu.addAction("Copy numbers", copy_table)
            menu.addAction("Save numbers as CSV…", save_table)
        else:
            menu.addAction("Copy table", copy_table)
            menu.addAction("Save table as CSV…", save_table)
        self._add_to_report.offer(menu, card)

    def pop_up(self, card: Card, at: QPoint) -> None:
        """Open a card's menu at this point of the screen."""
        menu = QMenu(card)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill(menu, card)
        menu.popup(at)
