"""Labels, tooltips and messages that show text as text, never as markup."""

import html
from collections.abc import Callable, Hashable
from functools import partial
from itertools import accumulate

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QHBoxLayout, QLabel, QPushButton, QSizePolicy, QWidget

from cycleswap_gui.content import glossary
from cycleswap_gui.panel.labels import Name, tr
from cycleswap_gui.panel.wording import JOINER, TIED_SIGN, unbroken
from cycleswap_gui.ui import theme
from cycleswap_gui.ui.guard import reports_errors


def tip(text: str) -> str:
    """Tooltips guess whether they hold markup, so they are always given escaped markup."""
    return f"<qt>{html.escape(text[:1500]).replace(chr(10), '<br>')}</qt>" if text else ""


def explanation(text: str, first: str = "") -> str:
    """A tooltip with the line `first`, and a paragraph for each term in `text`."""
    chinese = theme.current().chinese
    entries = [
        "<br>".join("<b>{}</b>: {}".format(*map(html.escape, line)) for line in entry.shown(chinese))
        for entry in glossary.used_in(text)
    ]
    parts = [html.escape(first[:1500]), *entries, glossary.TRANSLATED * (chinese and bool(entries))]
    return "".join(f"<p>{part}</p>" for part in parts if part)


class Tooltips:
    wait = False
    """Until `explain_again`. Reading the glossary would delay the first picture of the window."""


def explain(widget: QWidget, text: str, first: str = "") -> None:
    widget.setProperty("explained", [text, first])
    if not Tooltips.wait:
        widget.setToolTip(explanation(text, first))


def explain_again() -> None:
    """Once the window is on screen, and after the glossary's language has changed."""
    Tooltips.wait = False
    for widget in QApplication.allWidgets():
        if explained := widget.property("explained"):
            explain(widget, *explained)


def caption(text: str) -> str:
    """For buttons, tabs and menus, where & would mark a shortcut."""
    return text.replace("&", "&&")


def qt_places(text: str) -> Callable[[int], int]:
    """Python counts characters and Qt counts UTF-16 units, so each emoji moves what follows by one."""
    if len(text.encode("utf-16-le", "surrogatepass")) == 2 * len(text):
        return lambda place: place
    return [0, *accumulate(2 if ord(char) > 0xFFFF else 1 for char in text)].__getitem__


@reports_errors
class Label(QLabel):
    """`style` names a rule in style.qss. The tooltip explains any term of art in the text."""

    def __init__(self, text: str = "", style: str = "", wrap: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self.setWordWrap(wrap)
        self.setText(text)

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(unbroken(text))
            explain(self, text)

    def text(self) -> str:
        return super().text().replace(JOINER, "").replace(TIED_SIGN, " ± ")

    def minimumSizeHint(self) -> QSize:
        """One very long word must not widen the window."""
        hint = super().minimumSizeHint()
        return QSize(min(hint.width(), 120), hint.height()) if self.wordWrap() else hint


@reports_errors
class OneLine(Label):
    """Takes the room that is left, and ends in … if that is too little."""

    def __init__(self, style: str = "muted", align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft) -> None:
        super().__init__("", style, wrap=False)
        self.setAlignment(align | Qt.AlignmentFlag.AlignVCenter)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, _event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


def name_control(control: QWidget, id: str) -> str:
    """Gives a control its label, for screen readers, and its id, for lessons."""
    label = tr(id, "controls")
    control.setAccessibleName(label)
    control.setProperty("id", label.id)
    return label


def button(text: str, action: Callable[[], object], style: str = "") -> QPushButton:
    made = QPushButton(caption(text))
    made.setObjectName(style)
    made.setAutoDefault(False)
    name_control(made, text if isinstance(text, Name) else Name("", text))
    made.clicked.connect(lambda: action())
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

    def say(self, text: str = "", *actions: tuple[str, Callable[[], object]]) -> None:
        self.label.setText(text if len(text) < 700 else text[:700] + "…")
        for old in self._buttons:
            old.hide()
            old.deleteLater()
        self._buttons = [button(*action) for action in actions]
        for new in self._buttons:
            self._layout.addWidget(new)
        self.setVisible(bool(text))


class Banner(Notice):
    """Offers that wait their turn. Any button answers the one on show."""

    def __init__(self) -> None:
        super().__init__("banner")
        self.waiting: dict[Hashable, tuple[str, tuple[tuple[str, Callable[[], object]], ...]]] = {}

    def post(self, text: str, *actions: tuple[str, Callable[[], object]], key: str = "") -> None:
        """An offer with a `key` can be withdrawn, and replaces any other with that key."""
        self.waiting[key or object()] = (text, actions or (("OK", lambda: None),))
        self._show_first()

    def withdraw(self, *keys: Hashable) -> None:
        if [self.waiting.pop(key) for key in keys if key in self.waiting]:
            self._show_first()

    def _show_first(self) -> None:
        key, (text, actions) = next(iter(self.waiting.items()), (None, ("", ())))
        self.say(text, *((label, partial(self._answer, key, action)) for label, action in actions))

    def _answer(self, key: Hashable, action: Callable[[], object]) -> None:
        self.withdraw(key)
        action()
