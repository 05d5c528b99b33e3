"""Labels, tooltips and messages that show text as text, never as markup."""

import html
from collections.abc import Callable
from itertools import accumulate

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget

from cycleswap_gui.content import glossary
from cycleswap_gui.panel.labels import Name, tr
from cycleswap_gui.panel.wording import JOINER, TIED_SIGN, unbroken
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors

MOST_TOOLTIP_CHARACTERS = 1500
MOST_NOTICE_CHARACTERS = 700
LAST_SINGLE_UNIT = 0xFFFF
"""UTF-16 needs two units for a character beyond this one, such as an emoji."""

Choice = tuple[str, Callable[[], object]]
"""A button's label, and what it does."""


def tip(text: str) -> str:
    """A tooltip that shows this text as it is. Qt guesses whether a tooltip is markup, so it gets escaped markup."""
    if not text:
        return ""
    escaped = html.escape(text[:MOST_TOOLTIP_CHARACTERS]).replace("\n", "<br>")
    return f"<qt>{escaped}</qt>"


def explanation(text: str, first: str = "") -> str:
    """A tooltip with the line `first`, and then a paragraph for each term of the glossary that `text` uses."""
    chinese = theme.current().chinese
    entries = list(glossary.used_in(text))
    paragraphs = []
    if first:
        paragraphs.append(html.escape(first[:MOST_TOOLTIP_CHARACTERS]))
    for entry in entries:
        lines = [
            f"<b>{html.escape(term)}</b>: {html.escape(meaning)}" for term, meaning in entry.shown(chinese)
        ]
        paragraphs.append("<br>".join(lines))
    if chinese and entries:
        paragraphs.append(glossary.TRANSLATED)
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)


class Tooltips:
    """Whether tooltips are put off at the start, since reading the glossary would delay the window's first picture."""

    wait = False
    """While this is true, `explain` only notes what to explain. `explain_again` ends that."""


def explain(widget: QWidget, text: str, first: str = "") -> None:
    """Give a widget the tooltip that `explanation` makes, and note its texts for `explain_again`."""
    widget.setProperty("explained", [text, first])
    if not Tooltips.wait:
        widget.setToolTip(explanation(text, first))


def explain_again() -> None:
    """Make every widget's tooltip anew: once the window is on screen, and when the glossary's language changes."""
    Tooltips.wait = False
    for widget in QApplication.allWidgets():
        explained = widget.property("explained")
        if explained:
            explain(widget, *explained)


def caption(text: str) -> str:
    """The text for a button, tab or menu, where a single & would mean a shortcut."""
    return text.replace("&", "&&")


def qt_places(text: str) -> Callable[[int], int]:
    """A function that turns an index into this text into Qt's position for it.

    Python counts characters and Qt counts UTF-16 units, so each emoji moves what follows by one.
    """
    unit_count = len(text.encode("utf-16-le", "surrogatepass")) // 2
    if unit_count == len(text):
        return lambda index: index
    units = (2 if ord(character) > LAST_SINGLE_UNIT else 1 for character in text)
    positions = list(accumulate(units, initial=0))
    return lambda index: positions[index]


@reports_errors
class Label(QLabel):
    """Plain text, whose tooltip explains the technical terms in it. `style` names a rule in style.qss."""

    def __init__(self, text: str = "", style: str = "", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self.setWordWrap(wrap)
        self.setText(text)

    def setText(self, text: str) -> None:
        """Show the text, with invisible joiners that keep a line from ending inside a number."""
        if text != self.text():
            super().setText(unbroken(text))
            explain(self, text)

    def text(self) -> str:
        """The text as it was given, without the joiners."""
        return super().text().replace(JOINER, "").replace(TIED_SIGN, " ± ")

    def minimumSizeHint(self) -> QSize:
        """The least size, with a limit on the width, so that one very long word cannot widen the window."""
        hint = super().minimumSizeHint()
        return QSize(min(hint.width(), 120), hint.height()) if self.wordWrap() else hint


@reports_errors
class OneLine(Label):
    """A label that takes the room that is left in its row, and ends in … if that is too little."""

    def __init__(self, style: str = "muted", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__("", style, wrap=False)
        self.setAlignment(align | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, _event: QPaintEvent) -> None:
        """Paint as much of the text as fits."""
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


def name_control(control: QWidget, id: str) -> str:
    """Give a control its label, for screen readers, and its id, for lessons. Return the label."""
    label = tr(id, "controls")
    control.setAccessibleName(label)
    control.setProperty("id", label.id)
    return label


def button(text: str, action: Callable[[], object], style: str = "") -> QPushButton:
    """A button that calls `action`. If the text is a `Name`, the button has its id."""
    made = QPushButton(caption(text))
    made.setObjectName(style)
    made.setAutoDefault(False)
    name_control(made, text if isinstance(text, Name) else Name("", text))
    made.clicked.connect(lambda: action())  # Qt would pass on whether the button is checked
    return made


class Notice(QFrame):
    """A message in place, with buttons for what can be done about it. Hidden while it has nothing to say."""

    def __init__(self, style: str = "notice", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setObjectName(style)
        self.label = Label()
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons: list[QPushButton] = []
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(12, 6, 8, 6)
        self._layout.addWidget(self.label, 1)
        self.hide()

    def restyle(self, style: str) -> None:
        """Change to the look that the style sheet gives this name."""
        self.setObjectName(style)
        self.style().polish(self)

    def say(self, text: str = "", *actions: Choice) -> None:
        """Show a message and its buttons, in place of the last. With no text, hide the notice."""
        if len(text) >= MOST_NOTICE_CHARACTERS:
            text = text[:MOST_NOTICE_CHARACTERS] + "…"
        self.label.setText(text)
        for old in self._buttons:
            old.hide()
            old.deleteLater()
        self._buttons = [button(*action) for action in actions]
        for new in self._buttons:
            self._layout.addWidget(new)
        self.setVisible(bool(text))
