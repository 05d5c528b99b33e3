"""“Show the code”: the selected model's part of the notebook, to read and to copy."""

import keyword
import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCursor
from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QPlainTextEdit, QVBoxLayout, QWidget

from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import Label, button, qt_places

_COLOURED = re.compile(
    r"""(?P<muted>#.*|\"\"\".*\"\"\")|(?P<alarm_ink>"[^"]*"|'(?:\\.|[^'\\])*')"""
    rf"|(?P<honest>\b(?:{'|'.join(keyword.kwlist)})\b)"
)
"""Each group is named after its colour."""


@reports_errors
class _Colours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        place = qt_places(text)
        for found in _COLOURED.finditer(text):
            start, end = map(place, found.span())
            self.setFormat(start, end - start, theme.colour(found.lastgroup or "ink"))


class CodeDialog(QDialog):
    def __init__(self, window: QWidget, label: str, code: str, export: Callable[[], object]) -> None:
        super().__init__(window)
        self.setWindowTitle("Show the code")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.heading = Label(f"The Python code for “{label}”.", "headline")
        self.text = QPlainTextEdit(code, readOnly=True, tabChangesFocus=True)
        self.text.setAccessibleName("Code")
        self.text.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        # By name, since Qt knows no fixed-width font when it ignores the desktop's settings.
        font = QFont(["Consolas", "DejaVu Sans Mono", "Courier New", "monospace"])
        font.setStyleHint(QFont.StyleHint.Monospace)
        font.setPixelSize(theme.px(14))
        self.text.setFont(font)
        self._colours = _Colours(self.text.document())
        self.hint = Label(
            "To run it, export the notebook: that also writes the files that it reads.", "muted"
        )

        def copy() -> None:
            QApplication.clipboard().setText(code)
            self.hint.setText("Copied. To run it, export the notebook, which writes the files that it reads.")

        def close_and_export() -> None:
            self.close()
            export()

        buttons = QHBoxLayout()
        buttons.addWidget(self.hint, 1)
        for text, action in (
            ("Copy", copy),
            ("Export the notebook…", close_and_export),
            ("Close", self.close),
        ):
            buttons.addWidget(button(text, action))
        layout = QVBoxLayout(self)
        layout.addWidget(self.heading)
        layout.addWidget(self.text, 1)
        layout.addLayout(buttons)
        self.resize(min(theme.px(900), window.width() - 40), min(theme.px(680), window.height() - 40))

    def present(self) -> None:
        """The model comes last, after what every model shares, so that is where the reader starts."""
        self.open()
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.text.setFocus()
