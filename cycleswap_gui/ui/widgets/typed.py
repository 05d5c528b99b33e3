"""The box that a student types a description into."""

from collections.abc import Iterable

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from cycleswap_gui import limits
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.controls import Polite, show_text
from cycleswap_gui.ui.widgets.form import Form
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


@reports_errors
class TypedBox(QPlainTextEdit):
    pointed = Signal(int)
    """The user put the cursor at this character, by mouse or by arrow keys."""

    def __init__(self, form: Form) -> None:
        super().__init__()
        self._document = form.document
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
        self.setFixedHeight(theme.px(76))
        with QSignalBlocker(self):
            show_text(self, w.typed.text)

    def _edit(self) -> None:
        w, text = self._document.workspace, self.toPlainText()
        if len(text) > limits.TYPED_CHARACTERS:
            self._show(w)
            self.refusal.say(
                f"That would be {len(text):,} characters, and the limit is {limits.TYPED_CHARACTERS:,}. "
                "Your text is unchanged. Put longer texts in a table."
            )
        elif text != w.typed.text:
            self.refusal.say()
            self._document.edit(
                "typing", replace_at(replace_at(w, "typed.text", text), "looking.word", -1), merge="your_text"
            )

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
