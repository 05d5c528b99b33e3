"""Lays out a panel's figures in rows, and dims them while they are out of date."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from cycleswap_gui.studies.figures import Panel
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import guarded
from cycleswap_gui.ui.widgets.card import Card


@guarded
class Veil(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("page", 0.65))


@guarded
class Board(QWidget):
    chosen = Signal(object)
    sorted = Signal(str)
    dragged = Signal(float)
    menu_wanted = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[tuple[QHBoxLayout, list[Card]]] = []
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(8)
        self.veil = Veil(self)

    @property
    def cards(self) -> list[Card]:
        return [card for _, cards in self._rows for card in cards]

    def draw(self, panel: Panel) -> None:
        """A card is kept wherever the kind of figure stays the same, so focus and scrolling survive."""
        while len(self._rows) < len(panel.figures):
            self._rows.append((QHBoxLayout(), []))
            self._layout.addLayout(self._rows[-1][0])
        for n, (layout, cards) in enumerate(self._rows):
            figures = panel.figures[n] if n < len(panel.figures) else ()
            same = 0
            while same < min(len(cards), len(figures)) and type(cards[same].figure) is type(figures[same]):
                same += 1
            for old in cards[same:]:
                layout.removeWidget(old)
                old.hide()
                old.deleteLater()
            cards[same:] = [self._new_card(Card(figure), layout) for figure in figures[same:]]
            for place, (card, figure) in enumerate(zip(cards, figures, strict=True)):
                layout.setStretch(place, panel.widths[n][place] if panel.widths else 1)
                card.draw(figure)
            self._layout.setStretch(n, 0 if not figures else panel.heights[n] if panel.heights else 1)
        self.veil.raise_()

    def _new_card(self, card: Card, layout: QHBoxLayout) -> Card:
        for name in ("chosen", "sorted", "dragged", "menu_wanted"):
            getattr(card, name).connect(getattr(self, name))
        layout.addWidget(card)
        card.show()
        return card

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.veil.resize(event.size())
