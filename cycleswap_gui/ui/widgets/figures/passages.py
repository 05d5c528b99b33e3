"""Draws Passages: texts with some of their words marked."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from cycleswap_gui.panel import Passages, wording
from cycleswap_gui.ui import theme

LARGER_PX = (19, 17)
LINES = {
    "down": QTextCharFormat.UnderlineStyle.WaveUnderline,
    "unseen": QTextCharFormat.UnderlineStyle.DashUnderline,
}


def marking(tone: str, strength: float = 0.3) -> QTextCharFormat:
    """A tint and an underline, so that a mark never depends on colour alone."""
    style = QTextCharFormat()
    style.setBackground(theme.colour(tone, strength / 2 if tone == "unseen" else strength))
    style.setUnderlineStyle(LINES.get(tone, QTextCharFormat.UnderlineStyle.SingleUnderline))
    if tone == "unseen":
        style.setForeground(theme.colour("quiet"))
    return style


class PassagesView(QTextBrowser):
    chosen = Signal(object)
    """What a passage's link hands over."""

    def __init__(self) -> None:
        super().__init__()
        self._figure = Passages("", ())
        self.setOpenLinks(False)
        self.anchorClicked.connect(lambda url: self._follow(int(url.path())))

    def _follow(self, index: int) -> None:
        if link := self._figure.passages[index].link:
            self.chosen.emit(link[1])

    def draw(self, figure: Passages) -> None:
        """In a tall card, a few short passages are written larger."""
        characters = sum(len(passage.caption + passage.text) + 40 for passage in figure.passages)
        card = self.parentWidget() or self
        room = card.width() * card.height() * (card.height() > theme.px(260))
        size = next((each for each in LARGER_PX if characters * theme.px(each) ** 2 < room), theme.TEXT_PX)
        same = [each.text for each in self._figure.passages] == [each.text for each in figure.passages]
        self._figure, place = figure, self.verticalScrollBar().value() * same
        self.clear()
        plain, small, spaced = QTextCharFormat(), QTextCharFormat(), QTextBlockFormat()
        small.setForeground(theme.colour("muted"))
        small.setFont(theme.font(size - 1, bold=True))
        plain.setFont(theme.font(size))
        note, link = QTextCharFormat(), QTextCharFormat(small)
        note.setFont(theme.font(size - 3, bold=True))
        link.setForeground(theme.colour("honest"))
        link.setFontUnderline(True)
        link.setAnchor(True)
        spaced.setBottomMargin(theme.px(8))
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.setBlockFormat(spaced)
        for index, passage in enumerate(figure.passages):
            if index:
                cursor.insertBlock(spaced, plain)
            cursor.insertText(wording.unbroken(passage.caption), small)
            if passage.link:
                link.setAnchorHref(str(index))
                cursor.insertText("   ", small)
                cursor.insertText(passage.link[0], link)
            if passage.caption or passage.link:
                cursor.insertText("\u2028" if len(passage.caption) > 24 or passage.link else "   ", small)
            done, notes = 0, dict(passage.notes)
            for start, end, tone in sorted(passage.marks):
                cursor.insertText(passage.text[done:start], plain)
                marked = QTextCharFormat(plain)
                marked.merge(marking(tone))
                cursor.insertText(passage.text[max(start, done) : end], marked)
                if end in notes:  # joined, so that no line ends between a sign and its number
                    cursor.insertText("\u202f" + "\u2060".join(notes[end]), note)
                done = max(done, end)
            cursor.insertText(passage.text[done:], plain)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(place)
