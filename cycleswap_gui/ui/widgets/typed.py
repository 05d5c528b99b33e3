"""The box that a student types a description into."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from PySide6.QtCore import QPoint, QPointF, QRectF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import (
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
from cycleswap_gui.ui.widgets.controls import Polite, show_text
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
TYPED = Setting(
    lambda w: w.typed.text, lambda w, text: replace_at(replace_at(w, "typed.text", text), "looking.word", -1)
)


@reports_errors
class TypedBox(QPlainTextEdit):
    height_px, above_px = 76, 0
    """The box's height, and the room above each line."""
    pointed = Signal(int)
    """The user put the cursor at this character, by mouse or by arrow keys."""

    def __init__(self, form: Form, setting: Setting = TYPED) -> None:
        super().__init__()
        self._document, self._setting = form.document, setting
        self.setObjectName("typed")
        name_control(self, "your_text")
        self.setPlaceholderText("Type a description here")
        self.setUndoRedoEnabled(False)
        self.setTabChangesFocus(True)
        Polite(self, wheel=True)
        form.add(self, self._show)
        self.refusal = form.add(Notice())
        self.refusal.say()
        self.textChanged.connect(self._edit)

    def _show(self, w: Workspace) -> None:
        self.setFixedHeight(theme.px(self.height_px))
        with QSignalBlocker(self):
            show_text(self, self._setting.get(w))

    def _edit(self) -> None:
        w, text = self._document.workspace, self.toPlainText()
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
        """With the cursor after the text, so that typing adds to it."""
        if not self.hasFocus():
            self.moveCursor(QTextCursor.MoveOperation.End)
            self.setFocus()

    def paint_spans(self, text: str, spans: Iterable[tuple[int, int, QTextCharFormat]]) -> None:
        place, selections = qt_places(text), []
        for start, end, style in spans if text == self.toPlainText() else ():
            cursor = QTextCursor(self.document())
            cursor.setPosition(place(start))
            cursor.setPosition(place(end), QTextCursor.MoveMode.KeepAnchor)
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = cursor, style  # type: ignore[attr-defined]
            selections.append(selection)
        self.setExtraSelections(selections)

    def _point(self) -> None:
        before = self.toPlainText().encode("utf-16-le", "surrogatepass")[: 2 * self.textCursor().position()]
        self.pointed.emit(len(before.decode("utf-16-le", "replace")))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._point()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in MOVING_KEYS:
            self._point()


@reports_errors
class _Spaced(QPlainTextDocumentLayout):
    """Leaves room above each line. A plain text box has no setting for that."""

    def blockBoundingRect(self, block: QTextBlock) -> QRectF:
        before = super().blockBoundingRect(block)
        # Not `document().isEmpty()`: PySide would make the document this layout's child, and then collect both.
        if not block.isValid() or (block.position() + block.length() == 1 and not block.next().isValid()):
            return before
        layout, bottom = block.layout(), 0.0
        for line in map(layout.lineAt, range(layout.lineCount())):
            line.setPosition(QPointF(line.x(), bottom + theme.px(MarkedBox.above_px)))
            bottom = line.y() + line.height()
        return QRectF(0, 0, before.width(), bottom)


@reports_errors
class MarkedBox(TypedBox):
    """Writes each word's effect above it."""

    height_px, above_px = 112, EFFECT_PX + 3

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        spaced = QTextDocument(self, undoRedoEnabled=False)
        spaced.setDocumentLayout(_Spaced(spaced))
        with QSignalBlocker(self):
            self.setDocument(spaced)
        self.setStyleSheet("QPlainTextEdit { word-spacing: 6px; }")
        self.effects: list[tuple[QTextCursor, str]] = []
        """Each marked word in order, with its effect. A cursor follows its word while the text is edited."""

    def mark_words(self, text: str, words: Sequence[tuple[int, int, Tone, float, str]]) -> None:
        self.paint_spans(
            text, ((a, b, highlight_format(tone, 0.2 + 0.4 * strength)) for a, b, tone, strength, _ in words)
        )
        marked = zip(self.extraSelections(), words, strict=False)
        self.effects = [(QTextCursor(each.cursor), word[4]) for each, word in marked]  # type: ignore[attr-defined]
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        starts = []
        for cursor, effect in (each for each in self.effects if each[0].hasSelection()):
            start = QTextCursor(cursor)
            start.setPosition(cursor.selectionStart())
            starts.append((self.cursorRect(start).topLeft(), effect))
        fonts = [theme.font(EFFECT_PX * share, bold=True) for share in (1, 0.85, 0.72)]
        with QPainter(self.viewport()) as painter:
            painter.setPen(theme.colour("ink"))
            for (at, effect), (after, _) in pairwise([*starts, (QPoint(), "")]):
                # A number must end before the next marked word, or it would seem to be that word's.
                room = (after.x() if after.y() == at.y() else self.viewport().width()) - at.x()
                if font := next(
                    (each for each in fonts if QFontMetrics(each).horizontalAdvance(effect + " ") <= room),
                    None,
                ):
                    painter.setFont(font)
                    painter.drawText(at - QPoint(0, theme.px(3)), effect)
