"""Draws Passages: texts with some of their words marked."""

from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from cycleswap_gui.studies.figures import Passages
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
        self.clear()
        plain, small, spaced = QTextCharFormat(), QTextCharFormat(), QTextBlockFormat()
        small.setForeground(theme.colour("muted"))
        small.setFont(theme.font(14, bold=True))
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
                cursor.insertText(passage.text[max(start, done) : end], marking(tone))
                done = max(done, end)
            cursor.insertText(passage.text[done:], plain)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
