"""The one way that the window writes a user's file: on a worker, with word of how it went."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.runner import LaneName, Request, Runner
from cycleswap_gui.ui.shell.messages import Messages


class Writer(QObject):
    def __init__(self, runner: Runner, messages: Messages, parent: QWidget) -> None:
        super().__init__(parent)
        self._runner, self._messages, self._parent = runner, messages, parent

    def export(
        self, title: str, stem: str, kinds: dialogs.Kinds, content: Callable[[Path, Progress], bytes]
    ) -> None:
        """Ask for a file's name, and write its content there."""

        def work(path: Path, progress: Progress) -> None:
            files.write(path, content(path, progress))

        dialogs.ask_where_to_save(
            self._parent, title, stem, kinds, lambda path: self.write(path, partial(work, path))
        )

    def write(
        self,
        path: Path,
        work: Callable[[Progress], str | None],
        then: dialogs.Action = lambda: None,
        lane: LaneName = "disk",
    ) -> None:
        """`work` may return a note for the user. If it fits models, it belongs on the fit lane."""

        def done(note: str | None) -> None:
            self._messages.alert.say()
            self._messages.tell(f"Saved “{path.name}”.", note or "")
            then()

        self._runner.submit(Request(object(), work, done, self._messages.report, lane))
