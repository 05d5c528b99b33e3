"""The one banner above the views. Messages wait in a queue, and the most important is on show."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Flag, IntEnum, auto
from functools import partial

from PySide6.QtWidgets import QWidget

from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.document import Document, OpenFile, data_of
from cycleswap_gui.ui.widgets.text import Choice, Notice

WELCOME = "welcome"
"""The key of the welcome in the queue."""


class Rank(IntEnum):
    """The kinds of message, the most important first."""

    ERROR = auto()
    QUESTION = auto()
    WARNING = auto()
    NOTE = auto()
    WELCOME = auto()


class About(Flag):
    """What a message is about. It leaves the queue when that is replaced."""

    THE_APP = 0
    DOCUMENT = auto()
    TABLE = auto()
    WORK_ON_SCREEN = DOCUMENT | TABLE


@dataclass(frozen=True, eq=False)
class Message:
    """One entry of the queue. `file` and `table` are those that were open when it was posted, if it is about them."""

    text: str
    answers: tuple[Choice, ...]
    tools: tuple[Choice, ...]
    rank: Rank
    about: About
    file: OpenFile | None
    table: object


class Banner(Notice):
    """Shows one message at a time. One that a more important message has pushed aside comes back after it.

    The welcome waits in the same queue. It has a widget of its own, which shows in place of this one.
    """

    def __init__(self, document: Document, welcome: QWidget) -> None:
        super().__init__("banner")
        self._document = document
        self._welcome = welcome
        self._on_show: Message | None = None
        self.waiting: dict[Hashable, Message] = {}
        """Every message that has not been answered, by its key, with the newest last."""
        document.changed.connect(self._drop_outdated)

    def post(
        self,
        text: str,
        *answers: Choice,
        key: str = "",
        rank: Rank = Rank.QUESTION,
        about: About = About.DOCUMENT,
        tools: tuple[Choice, ...] = (),
    ) -> None:
        """Add a message to the queue.

        Each of `answers` is a button that ends the message. With none, there is an OK button. `tools` are buttons
        that leave it on show. A message replaces any other with the same `key` or, if it has none, the same text.
        """
        key = key or text
        answers = answers or (("OK", dialogs.nothing),)
        file = self._document.file if About.DOCUMENT in about else None
        table = data_of(self._document.workspace) if About.TABLE in about else None
        self.waiting.pop(key, None)
        self.waiting[key] = Message(text, answers, tools, rank, about, file, table)
        self._show_most_important()

    def post_welcome(self, rank: Rank = Rank.WELCOME) -> None:
        """Add the welcome to the queue. It goes when another table comes on screen."""
        self.post("", key=WELCOME, rank=rank, about=About.TABLE)

    def withdraw(self, *keys: Hashable) -> None:
        """Take the messages with these keys out of the queue, if they are in it."""
        for key in keys:
            self.waiting.pop(key, None)
        self._show_most_important()

    def withdraw_all(self) -> None:
        """Empty the queue."""
        self.withdraw(*self.waiting)

    def _is_outdated(self, message: Message) -> bool:
        """Whether the document or the table that a message is about has been replaced."""
        if About.DOCUMENT in message.about and message.file is not self._document.file:
            return True
        return About.TABLE in message.about and message.table != data_of(self._document.workspace)

    def _drop_outdated(self) -> None:
        """Withdraw the messages about a document or a table that is no longer open."""
        self.withdraw(*(key for key, message in self.waiting.items() if self._is_outdated(message)))

    def _show_most_important(self) -> None:
        """Show the newest message of the most important rank, or nothing if the queue is empty."""
        key = min(reversed(self.waiting), key=lambda key: self.waiting[key].rank, default=None)
        message = self.waiting.get(key)
        if message is self._on_show:
            return
        self._on_show = message
        self._welcome.setVisible(key == WELCOME)
        if message is None or key == WELCOME:
            self.say()
        else:
            self._set_style("notice" if message.rank is Rank.ERROR else "banner")
            answers = [(label, partial(self._answer, key, action)) for label, action in message.answers]
            self.say(message.text, *message.tools, *answers)

    def _set_style(self, name: str) -> None:
        """Change which rule of style.qss colours the banner. Qt applies a new name only when it is asked to."""
        self.setObjectName(name)
        self.style().unpolish(self)
        self.style().polish(self)

    def _answer(self, key: Hashable, action: dialogs.Action) -> None:
        """End a message, and do what the user chose."""
        self.withdraw(key)
        action()
