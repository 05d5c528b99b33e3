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
from cycleswap_gui.ui.shell.exporting.add_to_report import Adder
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.ui.widgets.figures.card import Card

SHARPNESS = 2


def as_image(card: Card) -> QImage:
    image = QImage(card.size() * SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(SHARPNESS)
    image.fill(theme.colour("card"))
    card.render(image)
    return image


def as_png(card: Card) -> bytes:
    buffer = QBuffer()
    as_image(card).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def as_svg(card: Card) -> bytes:
    buffer, generator = QBuffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setSize(card.size())
    generator.setViewBox(card.rect())
    generator.setResolution(card.logicalDpiX())
    with QPainter(generator) as painter:
        card.render(painter, QPoint())
    return bytes(buffer.data().data())


class FigureMenu:
    def __init__(self, runner: Runner, writer: Writer, messages: Messages, adder: Adder) -> None:
        self._runner, self._writer, self._messages, self._adder = runner, writer, messages, adder

    def fill(self, menu: QMenu, card: Card) -> None:
        """What is copied or saved is the figure as it is when the item is chosen."""
        figure, export, clipboard = card.figure, self._writer.export, QApplication.clipboard()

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
            export("Save as CSV", "Table", {".csv": "CSV"}, lambda _, p: spreadsheet.as_csv(figure, p))

        chart = isinstance(figure, Bars | Plot)
        if chart:
            menu.addAction("Copy picture", lambda: clipboard.setImage(as_image(card)))
            menu.addAction("Save picture…", save_picture)
        what = "numbers" if chart else "table"
        menu.addAction(f"Copy {what}", copy_table)
        menu.addAction(f"Save {what} as CSV…", save_table)
        self._adder.offer(menu, card)

    def pop_up(self, card: Card, at: QPoint) -> None:
        menu = QMenu(card)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.fill(menu, card)
        menu.popup(at)
