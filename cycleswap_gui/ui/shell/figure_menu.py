"""Copying and saving a figure, as a picture or as its numbers."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QPoint, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QMenu

from cycleswap_gui.panel import Bars, Plot, spreadsheet
from cycleswap_gui.storage import files
from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.core.runner import URGENT, Request
from cycleswap_gui.ui.widgets.card import Card

if TYPE_CHECKING:
    from cycleswap_gui.ui.shell.window import Window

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


def fill(menu: QMenu, window: "Window", card: Card) -> None:
    """What is copied or saved is the figure as it is when the item is chosen."""
    figure = card.figure

    def save_picture() -> None:
        pictures = {".png": as_png(card), ".svg": as_svg(card)}

        def write(path: Path) -> None:
            window.files.write(path, lambda _: files.write(path, pictures[path.suffix.lower()]))

        dialogs.ask_for_file(
            window, "Save the picture", "PNG picture (*.png);;SVG drawing (*.svg)", write, "Chart.png"
        )

    def copy_table() -> None:
        copy = QApplication.clipboard().setText
        window.runner.submit(
            Request(
                "copy",
                lambda p: spreadsheet.as_clipboard_text(figure, p),
                copy,
                window.report,
                priority=URGENT,
            )
        )

    def save_table(path: Path) -> None:
        window.files.write(path, lambda p: files.write(path, spreadsheet.as_csv(figure, p)))

    chart = isinstance(figure, Bars | Plot)
    if chart:
        menu.addAction("Copy picture", lambda: QApplication.clipboard().setImage(as_image(card)))
        menu.addAction("Save picture…", save_picture)
    what = "numbers" if chart else "table"
    menu.addAction(f"Copy {what}", copy_table)
    menu.addAction(
        f"Save {what} as CSV…",
        lambda: dialogs.ask_for_file(window, "Save as CSV", "CSV (*.csv)", save_table, "Table.csv"),
    )


def pop_up(window: "Window", card: Card, at: QPoint) -> None:
    menu = QMenu(card)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill(menu, window, card)
    menu.popup(at)
