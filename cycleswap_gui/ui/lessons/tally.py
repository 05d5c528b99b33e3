"""A question's choices on a slide, each with its count of hands."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from cycleswap_gui.content.lessons import letter
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.lessons.fitting import WRAPPED, font_of

SIZE = 30
HANDS_SHARE = 0.27
MOST_DIGITS = 3


@reports_errors
class Tally(QWidget):
    """A click or a choice's letter adds a hand, and digits after it give the whole number."""

    def __init__(self, count: Callable[[int, int], None], parent: QWidget) -> None:
        super().__init__(parent)
        self._count, self._size = count, SIZE
        self.texts: Sequence[str] = ()
        self.hands: Sequence[int] = ()
        self.right: Sequence[bool] = ()
        self._current, self._digits = -1, ""
        self.setAccessibleName("Show of hands")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    def offer(self, texts: Sequence[str]) -> None:
        self.texts, self.hands, self._current = texts, [0] * len(texts), -1

    def mark(self, hands: Sequence[int], right: Sequence[bool]) -> None:
        self.hands, self.right = hands, right
        self.setAccessibleDescription("; ".join(f"{t}: {n}" for t, n in zip(self.texts, hands, strict=True)))
        self.update()

    def set_scale(self, scale: float) -> None:
        self._size = round(SIZE * scale)
        self.update()

    def rows(self, width: int = 0, size: int = 0) -> list[tuple[QRect, QRect]]:
        """Each choice's box, and the place of its words."""
        width, size = width or self.width(), size or self._size
        metrics, top, found = QFontMetrics(font_of(size)), 0, []
        for text in self.texts:
            words = QRect(2 * size, top, round(width * (1 - HANDS_SHARE)) - 2 * size, 0)
            words.setHeight(metrics.boundingRect(words, WRAPPED, text).height() + round(0.8 * size))
            found.append((QRect(0, top, width, words.height()), words))
            top += words.height() + size // 3
        return found

    def height_needed(self, width: int, scale: float) -> int:
        return (
            0
            if self.isHidden() or not self.texts
            else self.rows(width, round(SIZE * scale))[-1][0].bottom() + 1
        )

    def problems(self) -> list[str]:
        metrics = QFontMetrics(font_of(self._size))
        return [
            f"The choice “{text}” is cut off."
            for text, (_, words) in zip(self.texts, self.rows(), strict=True)
            if self.isVisible() and metrics.boundingRect(words, WRAPPED, text).width() > words.width()
        ]

    def paintEvent(self, _event: QPaintEvent) -> None:
        size, middle = self._size, Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for n, (box, words) in enumerate(self.rows()):
                right = n < len(self.right) and self.right[n]
                edge = "up" if right else "honest" if n == self._current and not self.right else "line"
                painter.setPen(QPen(theme.colour(edge), 4 if right else 2))
                painter.setBrush(theme.colour("card"))
                painter.drawRoundedRect(box.adjusted(2, 2, -2, -2), size / 4, size / 4)
                painter.setFont(font_of(size, bold=True))
                painter.setPen(theme.colour("up" if right else "honest"))
                corner = QRect(0, box.top(), 2 * size, box.height())
                painter.drawText(corner, Qt.AlignmentFlag.AlignCenter, "✓" if right else letter(n))
                painter.setPen(theme.colour("ink"))
                if any(self.hands):
                    longest = box.right() - words.right() - 3 * size
                    bar = QRect(words.right() + size // 2, box.center().y() - size // 3, 0, 2 * size // 3)
                    bar.setWidth(longest * self.hands[n] // max(self.hands))
                    painter.fillRect(bar, theme.colour("up" if right else "honest"))
                    painter.drawText(
                        box.adjusted(bar.right() + size // 4, 0, 0, 0), middle, str(self.hands[n])
                    )
                painter.setFont(font_of(size))
                painter.drawText(words, WRAPPED | middle, self.texts[n])

    def _add(self, choice: int, hands: int) -> None:
        self._current, self._digits = choice, ""
        self._count(choice, self.hands[choice] + hands)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """The other button takes a hand away."""
        for n, (box, _) in enumerate(self.rows()):
            if box.contains(event.position().toPoint()):
                self._add(n, 1 if event.button() == Qt.MouseButton.LeftButton else -1)

    def press(self, event: QKeyEvent) -> bool:
        """Says whether the key was for the tally."""
        choice, digit = event.key() - Qt.Key.Key_A, event.key() - Qt.Key.Key_0
        if self.isHidden() or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            return False
        if 0 <= choice < min(len(self.texts), 26):
            self._add(choice, 1)
        elif self._current >= 0 and 0 <= digit <= 9:
            self._digits = (self._digits + str(digit))[-MOST_DIGITS:]
            self._count(self._current, int(self._digits))
        elif self._current >= 0 and event.key() == Qt.Key.Key_Backspace:
            self._add(self._current, -self.hands[self._current])
        else:
            return False
        return True
