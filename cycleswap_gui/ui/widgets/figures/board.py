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
"""The pixels between two cards."""
SIDE_BY_SIDE_PX = 560
"""On a narrower board than this, each figure has a row of its own, and the page scrolls."""
STACKED_PX = 210
"""The least height of such a row."""


@reports_errors
class Veil(QWidget):
    """A half-transparent sheet over figures that are out of date. Clicks pass through it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Fill the sheet with the page's colour."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("page", 0.65))


@reports_errors
class Board(QWidget):
    """A card for each figure of a panel. Its signals pass on those of its cards.

    It places the cards itself, because a Qt layout lets a wrapped title overrule the panel's proportions.
    """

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
        """Stands in place of the cards while a lesson asks for a prediction."""
        self.curtain.setParent(self)
        self.curtain.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.curtain.hide()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def cards(self) -> list[Card]:
        """All cards, row by row."""
        return [card for row in self._rows for card in row]

    @property
    def _is_covered(self) -> bool:
        return not self.curtain.isHidden()

    def draw(self, panel: Panel) -> None:
        """Show a panel's figures. Cards are reused, so that focus and scrolling survive a new result."""
        spare = self.cards
        self._panel = panel
        self._rows = [[self._card_for(figure, spare) for figure in row] for row in panel.figures]
        for card in spare:
            card.hide()
            card.deleteLater()
        self._place()
        for card, figure in zip(self.cards, chain(*panel.figures), strict=True):
            card.setVisible(not self._is_covered)
            card.draw(figure)
        self.veil.raise_()

    def _card_for(self, figure: Figure, spare: list[Card]) -> Card:
        """Take the first card for this type of figure out of `spare`, or else make one."""
        for card in spare:
            if type(card.figure) is type(figure):
                spare.remove(card)
                return card
        card = Card(figure, self)
        card.chosen.connect(self.chosen)
        card.sorted.connect(self.sorted)
        card.dragged.connect(self.dragged)
        card.menu_wanted.connect(self.menu_wanted)
        return card

    def cover(self, covered: bool) -> bool:
        """Show the curtain or the cards. Return whether the curtain was shown before."""
        was_covered = self._is_covered
        if covered != was_covered:
            self.curtain.setVisible(covered)
            for card in self.cards:
                card.setVisible(not covered)
            self._place()
        return was_covered

    def _place(self) -> None:
        """Place the cards as the panel asks or, on a narrow board, one under another."""
        if self.width() < theme.px(SIDE_BY_SIDE_PX):
            self._require_height(STACKED_PX * len(self.cards))
            self._place_rows([[card] for card in self.cards], heights=(), widths=())
        else:
            self._require_height(60 + 100 * len(self._rows))
            self._place_rows(self._rows, self._panel.heights, self._panel.widths)

    def _require_height(self, height: int) -> None:
        """Set the least height, below which the page scrolls. The curtain needs none."""
        self.setMinimumSize(theme.px(240), 0 if self._is_covered else theme.px(height))

    def _place_rows(
        self, rows: list[list[Card]], heights: Sequence[int], widths: Sequence[Sequence[int]]
    ) -> None:
        """Divide the board between rows and cards by their weights. With no weights, all get the same."""
        row_weights = heights[: len(rows)] if heights else [1] * len(rows)
        row_spans = _divide(self.height(), row_weights)
        for index, cards in enumerate(rows):
            top, height = row_spans[index]
            card_weights = widths[index] if widths else [1] * len(cards)
            for card, (left, width) in zip(cards, _divide(self.width(), card_weights), strict=False):
                card.setGeometry(left, top, width, height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Fit the veil, the curtain and the cards to the new size."""
        self.veil.resize(event.size())
        self.curtain.resize(event.size())
        self._place()


def _divide(length: int, weights: Sequence[int]) -> list[tuple[int, int]]:
    """Divide a length by weights, with a gap between the parts. Return the start and length of each part."""
    total = sum(weights) or 1
    edges = [round((length + GAP) * so_far / total) for so_far in accumulate(weights, initial=0)]
    return [(start, end - start - GAP) for start, end in pairwise(edges)]
