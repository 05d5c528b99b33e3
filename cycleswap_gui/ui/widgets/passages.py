"""Draws Passages: texts with some of their words marked."""

from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from cycleswap_gui.panel import Passages
from cycleswap_gui.ui import theme


def marking(tone: str, strength: float = 0.3) -> QTextCharFormat:
    """A tint and an underline, so that a mark never depends on colour alone."""
    style = QTextCharFormat()
    style.setBackground(theme.colour(tone, strength))
    style.setUnderlineStyle(
        QTextCharFormat.UnderlineStyle.WaveUnderline
        if tone == "down"
        else QTextCharFormat.UnderlineStyle.SingleUnderline
    )
    return style


class PassagesView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setOpenLinks(False)

    def draw(self, figure: Passages) -> None:
        """In a tall card, a few short passages are written larger."""
        characters = sum(len(passage.caption + passage.text) + 40 for passage in figure.passages)
        card = self.parentWidget() or self
        roomy = (
            card.height() > theme.px(260) and characters * theme.px(19) ** 2 < card.width() * card.height()
        )
        size = 19 if roomy else theme.TEXT_PX
        self.clear()
        plain, small, spaced = QTextCharFormat(), QTextCharFormat(), QTextBlockFormat()
        small.setForeground(theme.colour("muted"))
        small.setFont(theme.font(size - 1, bold=True))
        plain.setFont(theme.font(size))
        spaced.setBottomMargin(theme.px(8))
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.setBlockFormat(spaced)
        for index, passage in enumerate(figure.passages):
            if index:
                cursor.insertBlock(spaced, plain)
            if passage.caption:
                cursor.insertText(passage.caption + ("\u2028" if len(passage.caption) > 24 else "   "), small)
            done = 0
            for start, end, tone in sorted(passage.marks):
                cursor.insertText(passage.text[done:start], plain)
                marked = QTextCharFormat(plain)
                marked.merge(marking(tone))
                cursor.insertText(passage.text[max(start, done) : end], marked)
                done = max(done, end)
            cursor.insertText(passage.text[done:], plain)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
