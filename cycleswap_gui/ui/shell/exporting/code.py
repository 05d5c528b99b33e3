"""“Show the code”: the selected model's part of the notebook, to read and to copy."""

import keyword
import re
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCursor
from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QPlainTextEdit, QVBoxLayout, QWidget

from cycleswap_gui.ui import dialogs, theme
from cycleswap_gui.ui.guard import reports_errors
from cycleswap_gui.ui.widgets.text import Label, button, qt_places

_COMMENT = r'#.*|""".*"""'
_STRING = r'"[^"]*"' + r"|'(?:\\.|[^'\\])*'"
_KEYWORD = rf"\b(?:{'|'.join(keyword.kwlist)})\b"
_COLOURED = re.compile(f"(?P<muted>{_COMMENT})|(?P<alarm_ink>{_STRING})|(?P<honest>{_KEYWORD})")
"""Each group is named after its colour in the theme."""


@reports_errors
class _PythonHighlighter(QSyntaxHighlighter):
    """Colours comments, docstrings of one line, strings and keywords."""

    def highlightBlock(self, text: str) -> None:
        """Colour one line."""
        place = qt_places(text)
        for found in _COLOURED.finditer(text):
            start, end = map(place, found.span())
            self.setFormat(start, end - start, theme.colour(found.lastgroup or "ink"))


def _code_box(code: str) -> QPlainTextEdit:
    """A read-only box that shows the code in a fixed-width font."""
    box = QPlainTextEdit(code, readOnly=True, tabChangesFocus=True)
    box.setAccessibleName("Code")
    box.setTextInteractionFlags(
        Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
    )
    # The fonts are named, since Qt knows no fixed-width font when it ignores the desktop's settings.
    font = QFont(["Consolas", "DejaVu Sans Mono", "Courier New", "monospace"])
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPixelSize(theme.px(14))
    box.setFont(font)
    return box


class CodeDialog(QDialog):
    """Shows the code of the model that `label` names. `export` starts the export of the whole notebook."""

    def __init__(self, window: QWidget, label: str, code: str, export: Callable[[], object]) -> None:
        super().__init__(window)
        self.setWindowTitle("Show the code")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.heading = Label(f"The Python code for “{label}”.", "headline")
        self.text = _code_box(code)
        self._highlighter = _PythonHighlighter(self.text.document())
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
        buttons.addWidget(button("Copy", copy))
        buttons.addWidget(button("Export the notebook…", close_and_export))
        buttons.addWidget(button("Close", self.close))
        layout = QVBoxLayout(self)
        layout.addWidget(self.heading)
        layout.addWidget(self.text, 1)
        layout.addLayout(buttons)
        dialogs.resize_within(self, window, 900, 680)

    def present(self) -> None:
        """Open the dialog at the end of the code, since the model comes after what every model shares."""
        self.open()
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.text.setFocus()
