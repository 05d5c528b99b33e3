"""A question's choices on a slide, each with its count of hands."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from cycleswap_gui.content.lessons import letter
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.slides.fitting import WRAPPED, font_of

FONT_PX = 30
"""At a scale of 1. Every other length here is a multiple of the size of the type."""
HANDS_SHARE = 0.27
"""The share of a row's width that is kept for its bar of hands."""
MOST_DIGITS = 3
NEXT_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down)
HOW_TO_COUNT = "Show of hands: type the number for each choice, and press Enter after it."


class Row(NamedTuple):
    """Where one choice is drawn."""

    box: QRect
    words: QRect


@reports_errors
class Tally(QWidget):
    """Digits give the number of hands for the selected choice, and Enter selects the next. A click adds one hand.

    A choice's letter is no key, because clickers send a B to blank the screen.
    """

    def __init__(self, count: Callable[[int, int], None], parent: QWidget) -> None:
        """`count` is given a choice's index and its new number of hands."""
        super().__init__(parent)
        self._count = count
        self._font_px = FONT_PX
        self.texts: Sequence[str] = ()
        self.hands: Sequence[int] = ()
        self.right: Sequence[bool] = ()
        """For each choice, whether it is correct. Empty until the answer is revealed."""
        self._selected: int | None = None
        """None until the counting starts, so that no choice stands out while the class decides."""
        self._digits = ""
        self.setAccessibleName("Show of hands")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    def offer(self, texts: Sequence[str]) -> None:
        """Show the choices of another question, with no hands."""
        self.texts = texts
        self.hands = [0] * len(texts)
        self._selected = None
        self._digits = ""

    def show_counts(self, hands: Sequence[int], right: Sequence[bool]) -> None:
        """Show each choice's hands and, if `right` is not empty, which choices are correct."""
        self.hands = hands
        self.right = right
        counts = (f"{text}: {count}" for text, count in zip(self.texts, hands, strict=True))
        self.setAccessibleDescription("; ".join(counts))
        self.update()

    def set_scale(self, scale: float) -> None:
        """Enlarge the type, and with it the rows, by this factor."""
        self._font_px = round(FONT_PX * scale)
        self.update()

    def rows(self) -> list[Row]:
        """Return where each choice is now."""
        return self._rows_for(self.width(), self._font_px)

    def _rows_for(self, width: int, size: int) -> list[Row]:
        """Return where each choice would be at this width, with type of this size in pixels."""
        metrics = QFontMetrics(font_of(size))
        letter_width = 2 * size
        words_width = round(width * (1 - HANDS_SHARE)) - letter_width
        padding = round(0.8 * size)
        rows = []
        top = 0
        for text in self.texts:
            height = metrics.boundingRect(QRect(0, 0, words_width, 0), WRAPPED, text).height() + padding
            rows.append(Row(QRect(0, top, width, height), QRect(letter_width, top, words_width, height)))
            top += height + size // 3
        return rows

    def height_needed(self, width: int, scale: float) -> int:
        """Return the height of all rows at this width and scale."""
        if self.isHidden() or not self.texts:
            return 0
        return self._rows_for(width, round(FONT_PX * scale))[-1].box.bottom() + 1

    def problems(self) -> list[str]:
        """Return a sentence for each choice with a word that is too wide for its row."""
        if not self.isVisible():
            return []
        metrics = QFontMetrics(font_of(self._font_px))
        return [
            f"The choice “{text}” is cut off."
            for text, row in zip(self.texts, self.rows(), strict=True)
            if metrics.boundingRect(row.words, WRAPPED, text).width() > row.words.width()
        ]

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Draw every choice."""
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, row in enumerate(self.rows()):
                is_right = index < len(self.right) and self.right[index]
                self._paint_choice(painter, index, row, is_right)
                if any(self.hands):
                    self._paint_hands(painter, index, row, is_right)

    def _paint_choice(self, painter: QPainter, index: int, row: Row, is_right: bool) -> None:
        """Draw a choice's frame, its letter or a tick, and its words."""
        size = self._font_px
        if is_right:
            painter.setPen(QPen(theme.colour("up"), 4))
        elif index == self._selected and not self.right:
            painter.setPen(QPen(theme.colour("honest"), 2))
        else:
            painter.setPen(QPen(theme.colour("line"), 2))
        painter.setBrush(theme.colour("card"))
        painter.drawRoundedRect(row.box.adjusted(2, 2, -2, -2), size / 4, size / 4)

        painter.setFont(font_of(size, bold=True))
        painter.setPen(theme.colour("up" if is_right else "honest"))
        before_words = QRect(0, row.box.top(), row.words.left(), row.box.height())
        painter.drawText(before_words, Qt.AlignmentFlag.AlignCenter, "✓" if is_right else letter(index))

        painter.setFont(font_of(size))
        painter.setPen(theme.colour("ink"))
        painter.drawText(row.words, WRAPPED | Qt.AlignmentFlag.AlignVCenter, self.texts[index])

    def _paint_hands(self, painter: QPainter, index: int, row: Row, is_right: bool) -> None:
        """Draw a choice's hands as a bar and a number. The choice with the most hands has the full length."""
        size = self._font_px
        full_length = row.box.right() - row.words.right() - 3 * size  # the rest is for the number
        length = full_length * self.hands[index] // max(self.hands)
        bar = QRect(row.words.right() + size // 2, row.box.center().y() - size // 3, length, 2 * size // 3)
        painter.fillRect(bar, theme.colour("up" if is_right else "honest"))
        painter.setFont(font_of(size, bold=True))
        painter.setPen(theme.colour("ink"))
        after_bar = row.box.adjusted(bar.right() + size // 4, 0, 0, 0)
        painter.drawText(after_bar, Qt.AlignmentFlag.AlignVCenter, str(self.hands[index]))

    def _select(self, index: int) -> None:
        """Make the next digits a new number for this choice. After the last choice comes the first again."""
        self._selected = index % len(self.texts)
        self._digits = ""
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Add a hand to the clicked choice. The other mouse button takes one away."""
        change = 1 if event.button() == Qt.MouseButton.LeftButton else -1
        for index, row in enumerate(self.rows()):
            if row.box.contains(event.position().toPoint()):
                self._select(index)
                self._count(index, self.hands[index] + change)

    def press(self, event: QKeyEvent) -> bool:
        """Use a key for counting, and return whether it was such a key. The counting starts at the first choice."""
        if self.isHidden() or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return False
        key = event.key()
        choice = self._selected or 0
        if Qt.Key.Key_0 <= key <= Qt.Key.Key_9:
            self._selected = choice
            self._digits = f"{self._digits}{key - Qt.Key.Key_0}"[-MOST_DIGITS:]
            self._count(choice, int(self._digits))
        elif key == Qt.Key.Key_Backspace:
            self._select(choice)
            self._count(choice, 0)
        elif key in NEXT_KEYS:
            self._select(choice + 1)
        elif key == Qt.Key.Key_Up:
            self._select(choice - 1)
        else:
            return False
        return True
