"""Lays out a panel's figures in rows, and dims them while they are out of date."""

from collections.abc import Sequence
from itertools import accumulate, chain, pairwise

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from cycleswap_gui.panel import Figure, Panel
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.figures.card import Card
from cycleswap_gui.ui.widgets.text import Label

GAP = 8
SIDE_BY_SIDE_PX, STACKED_PX = 560, 210
"""On a narrower board each figure has a row of its own, this high, and the page scrolls."""


@reports_errors
class Veil(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("page", 0.65))


@reports_errors
class Board(QWidget):
    chosen = Signal(object)
    sorted = Signal(str)
    dragged = Signal(float)
    menu_wanted = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._panel = Panel("")
        self._rows: list[list[Card]] = []
        self.veil = Veil(self)
        self.curtain = Label("?\nThe result is covered until you answer, or choose Reveal.", "curtain")
        self.curtain.setParent(self)
        self.curtain.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.curtain.hide()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def cards(self) -> list[Card]:
        return [card for cards in self._rows for card in cards]

    def draw(self, panel: Panel) -> None:
        """A card is reused wherever it can be, so that focus and scrolling survive a new result."""
        spare = self.cards

        def card_for(figure: Figure) -> Card:
            for card in spare:
                if type(card.figure) is type(figure):
                    spare.remove(card)
                    return card
            card = Card(figure, self)
            for name in ("chosen", "sorted", "dragged", "menu_wanted"):
                getattr(card, name).connect(getattr(self, name))
            return card

        self._panel, self._rows = panel, [[card_for(figure) for figure in row] for row in panel.figures]
        for card in spare:
            card.hide()
            card.deleteLater()
        self._place()
        for card, figure in zip(self.cards, chain(*panel.figures), strict=True):
            card.setVisible(self.curtain.isHidden())
            card.draw(figure)
        self.veil.raise_()

    def cover(self, covered: bool) -> bool:
        """Says whether it was covered before."""
        was = not self.curtain.isHidden()
        if was != covered:
            self.curtain.setVisible(covered)
            for card in self.cards:
                card.setVisible(not covered)
            self._place()
        return was

    def _place(self) -> None:
        """By hand, because a Qt layout lets a wrapped title overrule the panel's proportions."""
        stacked = self.width() < theme.px(SIDE_BY_SIDE_PX)
        rows = [[card] for card in self.cards] if stacked else self._rows
        least = STACKED_PX * len(rows) if stacked else 60 + 100 * len(rows)
        self.setMinimumSize(theme.px(240), theme.px(least) if self.curtain.isHidden() else 0)
        heights = self._panel.heights[: len(rows)] if self._panel.heights and not stacked else [1] * len(rows)
        for n, (cards, (top, height)) in enumerate(zip(rows, _shares(self.height(), heights), strict=True)):
            widths = self._panel.widths[n] if self._panel.widths and not stacked else [1] * len(cards)
            for card, (left, width) in zip(cards, _shares(self.width(), widths), strict=False):
                card.setGeometry(left, top, width, height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.resize(event.size())
        self.curtain.resize(event.size())
        self._place()


def _shares(room: int, weights: Sequence[int]) -> list[tuple[int, int]]:
    """The start and size of each part, with a gap between parts."""
    edges = [round((room + GAP) * total / (sum(weights) or 1)) for total in accumulate(weights, initial=0)]
    return [(start, end - start - GAP) for start, end in pairwise(edges)]
