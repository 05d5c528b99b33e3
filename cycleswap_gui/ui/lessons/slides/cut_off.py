"""Measures whether any text on a slide is cut off. The self-test reports that to a lesson's author."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QAbstractButton, QAbstractScrollArea, QComboBox, QLabel, QPlainTextEdit, QWidget

from cycleswap_gui.panel import Bars, Grid, Plot
from cycleswap_gui.ui.lessons.slides.fitting import WRAPPED, cut_cells, scrolls
from cycleswap_gui.ui.widgets.figures.card import Card

ARROW_PX = 24
"""The part of a drop-down list's width that its arrow takes."""


def problems_in(slide: QWidget) -> list[str]:
    """Return a sentence for each widget on show that scrolls, and for each text that is larger than its widget."""
    scrolling = []
    cut = []
    for widget in slide.findChildren(QWidget):
        if not widget.isVisible():
            continue
        if isinstance(widget, QAbstractScrollArea) and scrolls(widget):
            scrolling.append(f"“{widget.accessibleName()}” scrolls.")
        else:
            cut += [f"“{text}” is cut off." for text in _cut_texts(widget)]
    return scrolling + cut


def _cut_texts(widget: QWidget) -> list[str]:
    """Return the texts of one widget that it has too little room for."""
    if isinstance(widget, Card):
        return _cut_in_figure(widget)
    if isinstance(widget, QLabel):
        text = widget.text()
        is_cut = _label_is_cut(widget)
    elif isinstance(widget, QAbstractButton):
        text = widget.text()
        is_cut = widget.width() < widget.sizeHint().width()
    elif isinstance(widget, QComboBox):
        text = widget.currentText()
        is_cut = widget.fontMetrics().horizontalAdvance(text) > widget.width() - ARROW_PX
    elif isinstance(widget, QPlainTextEdit):
        text = widget.toPlainText()
        end = widget.textCursor()
        end.movePosition(QTextCursor.MoveOperation.End)
        is_cut = widget.cursorRect(end).bottom() > widget.viewport().height()
    else:
        return []
    return [text] if text and is_cut else []


def _label_is_cut(label: QLabel) -> bool:
    """Return whether a label's text is more than a pixel larger than the part of the label that can be seen."""
    flags = WRAPPED if label.wordWrap() else 0
    needed = label.fontMetrics().boundingRect(QRect(0, 0, label.width(), 0), flags, label.text().rstrip())
    seen = label.visibleRegion().boundingRect()
    return needed.width() > seen.width() + 1 or needed.height() > seen.height() + 1


def _cut_in_figure(card: Card) -> list[str]:
    """Return a table's cells that are cut off, or the names on a chart's left axis that are shortened or overlap."""
    figure = card.figure
    if isinstance(figure, Grid):
        return cut_cells(card.drawer)
    names = []
    if isinstance(figure, Bars):
        names = [bar.label for bar in figure.bars]
    elif isinstance(figure, Plot):
        names = [name for _, name in figure.y_ticks]
    if not names:
        return []
    axis = card.drawer.left
    if axis.style["tickFont"].pixelSize() * len(names) > axis.height():
        return names
    shown = [text for _, text in axis._tickLevels[0]]
    return [name for name, text in zip(names, shown, strict=True) if text != " ".join(name.split())]
