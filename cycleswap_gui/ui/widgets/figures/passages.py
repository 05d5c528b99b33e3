"""Draws Passages: texts with some of their words highlighted."""

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextBrowser

from cycleswap_gui.panel import Passage, Passages, wording
from cycleswap_gui.ui import theme

LARGER_PX = (19, 17)
"""Sizes of type for a few short passages, largest first."""
TALL_CARD_PX = 260
"""Only a card that is taller than this uses the larger type."""
SHORT_CAPTION = 24
"""A caption of up to this many characters shares a line with its text."""
UNDERLINES = {
    "down": QTextCharFormat.UnderlineStyle.WaveUnderline,
    "unseen": QTextCharFormat.UnderlineStyle.DashUnderline,
}
"""The tones whose underline is not a plain line."""
GAP = "   "
LINE_BREAK = "\u2028"
NARROW_NO_BREAK_SPACE = "\u202f"
WORD_JOINER = "\u2060"


def highlight_format(tone: str, strength: float = 0.3) -> QTextCharFormat:
    """The look of a highlighted word: a tint and an underline, so that it never depends on colour alone."""
    style = QTextCharFormat()
    style.setUnderlineStyle(UNDERLINES.get(tone, QTextCharFormat.UnderlineStyle.SingleUnderline))
    if tone == "unseen":
        style.setBackground(theme.colour(tone, strength / 2))
        style.setForeground(theme.colour("quiet"))
    else:
        style.setBackground(theme.colour(tone, strength))
    return style


class _PassageWriter:
    """Writes passages at a cursor, in type of one size. They are inserted as text, and never read as markup."""

    def __init__(self, cursor: QTextCursor, size: int) -> None:
        self._cursor = cursor
        self._plain = QTextCharFormat()
        self._plain.setFont(theme.font(size))
        self._caption = QTextCharFormat()
        self._caption.setForeground(theme.colour("muted"))
        self._caption.setFont(theme.font(size - 1, bold=True))
        self._note = QTextCharFormat()
        self._note.setFont(theme.font(size - 3, bold=True))
        self._link = QTextCharFormat(self._caption)
        self._link.setForeground(theme.colour("honest"))
        self._link.setFontUnderline(True)
        self._link.setAnchor(True)

    def write(self, passages: tuple[Passage, ...]) -> None:
        """Write a paragraph for each passage."""
        paragraph = QTextBlockFormat()
        paragraph.setBottomMargin(theme.px(8))
        self._cursor.beginEditBlock()
        self._cursor.setBlockFormat(paragraph)
        for index, passage in enumerate(passages):
            if index > 0:
                self._cursor.insertBlock(paragraph, self._plain)
            self._write_caption(passage, index)
            self._write_text(passage)
        self._cursor.endEditBlock()

    def _write_caption(self, passage: Passage, index: int) -> None:
        """Write the caption and the link. The link's address is the passage's index."""
        self._cursor.insertText(wording.unbroken(passage.caption), self._caption)
        if passage.link:
            label, _ = passage.link
            self._link.setAnchorHref(str(index))
            self._cursor.insertText(GAP, self._caption)
            self._cursor.insertText(label, self._link)
        if passage.link or len(passage.caption) > SHORT_CAPTION:
            self._cursor.insertText(LINE_BREAK, self._caption)
        elif passage.caption:
            self._cursor.insertText(GAP, self._caption)

    def _write_text(self, passage: Passage) -> None:
        """Write the text with its highlights and their notes. Where highlights overlap, the earlier one shows."""
        notes = dict(passage.notes)
        written = 0
        for start, end, tone in sorted(passage.highlights):
            self._cursor.insertText(passage.text[written:start], self._plain)
            highlighted = QTextCharFormat(self._plain)
            highlighted.merge(highlight_format(tone))
            self._cursor.insertText(passage.text[max(start, written) : end], highlighted)
            if end in notes:
                # The note's characters are joined, so that no line ends between a sign and its number.
                self._cursor.insertText(NARROW_NO_BREAK_SPACE + WORD_JOINER.join(notes[end]), self._note)
            written = max(written, end)
        self._cursor.insertText(passage.text[written:], self._plain)


class PassagesView(QTextBrowser):
    """A scrolling page of passages."""

    chosen = Signal(object)
    """What a passage's link hands over."""

    def __init__(self) -> None:
        super().__init__()
        self._figure = Passages("", ())
        self.setOpenLinks(False)
        self.anchorClicked.connect(self._follow_link)

    def _follow_link(self, address: QUrl) -> None:
        """Hand over what the clicked link carries."""
        link = self._figure.passages[int(address.path())].link
        if link:
            _, carried = link
            self.chosen.emit(carried)

    def draw(self, figure: Passages) -> None:
        """Show the figure. If it has the same texts as the last one, the page stays where it was scrolled to."""
        old_texts = [passage.text for passage in self._figure.passages]
        new_texts = [passage.text for passage in figure.passages]
        scrolled_to = self.verticalScrollBar().value() if new_texts == old_texts else 0
        self._figure = figure
        self.clear()
        _PassageWriter(QTextCursor(self.document()), self._type_size()).write(figure.passages)
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(scrolled_to)

    def _type_size(self) -> int:
        """The largest type at which the passages fit in the card.

        This is an estimate: each character gets a square of the type's size, and each passage 40 characters more.
        """
        card = self.parentWidget() or self
        if card.height() > theme.px(TALL_CARD_PX):
            characters = sum(len(passage.caption + passage.text) + 40 for passage in self._figure.passages)
            for size in LARGER_PX:
                if characters * theme.px(size) ** 2 < card.width() * card.height():
                    return size
        return theme.TEXT_PX
