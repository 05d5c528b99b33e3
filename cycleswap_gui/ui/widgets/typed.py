"""The box that a student types a description into."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QPlainTextDocumentLayout, QPlainTextEdit, QTextEdit

from cycleswap_gui import limits
from cycleswap_gui.panel import Tone
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.controls import LeaveToWindow, show_text
from cycleswap_gui.ui.widgets.figures.passages import highlight_format
from cycleswap_gui.ui.widgets.form import Form, Setting
from cycleswap_gui.ui.widgets.text import Notice, name_control, qt_places
from cycleswap_gui.workspace import Workspace, replace_at

MOVING_KEYS = (
    Qt.Key.Key_Left,
    Qt.Key.Key_Right,
    Qt.Key.Key_Up,
    Qt.Key.Key_Down,
    Qt.Key.Key_Home,
    Qt.Key.Key_End,
)
EFFECT_PX = 14
"""The size of the type in which a word's effect is written above it."""
EFFECT_SCALES = (1, 0.85, 0.72)
"""An effect is written at the first of these shares of that size at which it fits."""


def _with_typed_text(w: Workspace, text: str) -> Workspace:
    """The workspace with a new typed text, in which no word is selected."""
    return replace_at(replace_at(w, "typed.text", text), "looking.word", -1)


Span = tuple[int, int, QTextCharFormat]
"""The start, the end and the look of a highlight."""
TYPED = Setting(lambda w: w.typed.text, _with_typed_text)


@reports_errors
class TypedBox(QPlainTextEdit):
    """A text box that adds itself to a form, and edits one text of the workspace with each key."""

    height_px = 76
    above_px = 0
    """The room above each line."""
    pointed = Signal(int)
    """The user put the cursor at this character, by mouse or by arrow keys."""

    def __init__(self, form: Form, setting: Setting = TYPED) -> None:
        super().__init__()
        self._document = form.document
        self._setting = setting
        self._highlights: dict[str, list[Span]] = {}
        """The latest highlights, under the text that they are for."""
        self.setObjectName("typed")
        name_control(self, "your_text")
        self.setPlaceholderText("Type a description here")
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        LeaveToWindow(self, wheel=True)
        form.add(self, self._show)
        self.refusal = form.add(Notice())
        self.refusal.say()
        self.textChanged.connect(self._edit)
        # Replacing a text by the same one wipes its highlights, but brings no new result.
        self.textChanged.connect(self._paint_again)

    def _show(self, w: Workspace) -> None:
        """Show the workspace's text, without counting that as an edit."""
        self.setFixedHeight(theme.px(self.height_px))
        with QSignalBlocker(self):
            show_text(self, self._setting.get(w))

    def _edit(self) -> None:
        """Put the box's text in the workspace or, if it is too long, go back to the last text and say why."""
        w = self._document.workspace
        text = self.toPlainText()
        if len(text) > limits.TYPED_CHARACTERS:
            self._show(w)
            self.refusal.say(
                f"That would be {len(text):,} characters, and the limit is {limits.TYPED_CHARACTERS:,}. "
                "Your text is unchanged. Put longer texts in a table."
            )
        elif text != self._setting.get(w):
            self.refusal.say()
            self._document.edit("typing", self._setting.put(w, text), merge="your_text")

    def take_keyboard(self) -> None:
        """Take the focus, with the cursor after the text, so that typing adds to it."""
        if not self.hasFocus():
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.setFocus()

    def _paint_again(self) -> None:
        text = self.toPlainText()
        if text in self._highlights:
            self.paint_spans(text, self._highlights[text])

    def paint_spans(self, text: str, spans: list[Span]) -> None:
        """Highlight each span of `text`. If the box has another text by now, highlight nothing."""
        self._highlights = {text: spans}
        selections = []
        if text == self.toPlainText():
            qt_place = qt_places(text)
            for start, end, style in spans:
                cursor = QTextCursor(self.document())
                cursor.setPosition(qt_place(start))
                cursor.setPosition(qt_place(end), QTextCursor.MoveMode.KeepAnchor)
                selection = QTextEdit.ExtraSelection()
                selection.cursor = cursor  # type: ignore[attr-defined]
                selection.format = style  # type: ignore[attr-defined]
                selections.append(selection)
        self.setExtraSelections(selections)

    def _report_cursor(self) -> None:
        """Say at which character the cursor is. Qt counts UTF-16 units of two bytes, and an emoji has two of those."""
        before = self.toPlainText().encode("utf-16-le", "surrogatepass")[: 2 * self.textCursor().position()]
        self.pointed.emit(len(before.decode("utf-16-le", "replace")))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Report the cursor after a click."""
        super().mouseReleaseEvent(event)
        self._report_cursor()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Report the cursor after a key that only moves it."""
        super().keyPressEvent(event)
        if event.key() in MOVING_KEYS:
            self._report_cursor()


def _is_whole_of_empty_text(block: QTextBlock) -> bool:
    """Whether this paragraph is empty, and is the only one.

    `document().isEmpty()` cannot be used in a layout: PySide would make the document the layout's child, and
    then delete both.
    """
    return block.position() + block.length() == 1 and not block.next().isValid()


@reports_errors
class _SpacedLayout(QPlainTextDocumentLayout):
    """Leaves room above each line. A plain text box has no setting for that."""

    def blockBoundingRect(self, block: QTextBlock) -> QRectF:
        """Move a paragraph's lines apart, and return the area that it then takes."""
        unspaced = super().blockBoundingRect(block)
        if not block.isValid() or _is_whole_of_empty_text(block):
            return unspaced
        layout = block.layout()
        bottom = 0.0
        for index in range(layout.lineCount()):
            line = layout.lineAt(index)
            line.setPosition(QPointF(line.x(), bottom + theme.px(EffectsBox.above_px)))
            bottom = line.y() + line.height()
        return QRectF(0, 0, unspaced.width(), bottom)


def _font_that_fits(fonts: list[QFont], text: str, room: int) -> QFont | None:
    """The first font in which the text and a space are at most `room` pixels wide."""
    for font in fonts:
        if QFontMetrics(font).horizontalAdvance(text + " ") <= room:
            return font
    return None


@reports_errors
class EffectsBox(TypedBox):
    """A text box that highlights words, and writes above each one its effect on the prediction."""

    height_px = 112
    above_px = EFFECT_PX + 3

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        spaced = QTextDocument(self, undoRedoEnabled=False)
        spaced.setDocumentLayout(_SpacedLayout(spaced))
        with QSignalBlocker(self):
            self.setDocument(spaced)
        self.setStyleSheet("QPlainTextEdit { word-spacing: 6px; }")
        self.effects: list[tuple[QTextCursor, str]] = []
        """Each highlighted word in order, with its effect. A cursor follows its word while the text is edited."""

    def highlight_words(self, text: str, words: Sequence[tuple[int, int, Tone, float, str]]) -> None:
        """Show each word's (start, end, tone, strength, effect). A strength is from 0 to 1, and an effect is text."""
        spans = [
            (start, end, highlight_format(tone, 0.2 + 0.4 * strength))
            for start, end, tone, strength, _ in words
        ]
        self.paint_spans(text, spans)
        self.effects = [
            (QTextCursor(selection.cursor), effect)  # type: ignore[attr-defined]
            for selection, (*_, effect) in zip(self.extraSelections(), words, strict=False)
        ]
        self.viewport().update()

    def _placed_effects(self) -> list[tuple[QPoint, str]]:
        """The top left corner of each highlighted word that has not been deleted, with its effect."""
        placed = []
        for word, effect in self.effects:
            if word.hasSelection():
                start = QTextCursor(word)
                start.setPosition(word.selectionStart())
                placed.append((self.cursorRect(start).topLeft(), effect))
        return placed

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the text, and then each effect for which there is room."""
        super().paintEvent(event)
        placed = self._placed_effects()
        fonts = [theme.font(EFFECT_PX * scale, bold=True) for scale in EFFECT_SCALES]
        with QPainter(self.viewport()) as painter:
            painter.setPen(theme.colour("ink"))
            for index, (corner, effect) in enumerate(placed):
                # A number must end before the next highlighted word, or it would seem to be that word's.
                right_edge = self.viewport().width()
                if index + 1 < len(placed):
                    next_corner, _ = placed[index + 1]
                    if next_corner.y() == corner.y():
                        right_edge = next_corner.x()
                font = _font_that_fits(fonts, effect, right_edge - corner.x())
                if font is not None:
                    painter.setFont(font)
                    painter.drawText(corner - QPoint(0, theme.px(3)), effect)
