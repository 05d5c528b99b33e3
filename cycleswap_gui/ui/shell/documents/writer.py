"""The one way that the window writes a user's file: on a worker, with a message about how it went."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from cycleswap_gui.progress import Cancelled, Progress
from cycleswap_gui.storage import files
from cycleswap_gui.ui import dialogs
from cycleswap_gui.ui.core.runner import LaneName, Request, Runner
from cycleswap_gui.ui.shell.messages import Messages


class Writer(QObject):
    """Writes files in the background, and knows which are still being written."""

    started = Signal()
    ended = Signal(int)
    """With 1 if the file was written, and 0 if not."""

    def __init__(self, runner: Runner, messages: Messages, parent: QWidget) -> None:
        super().__init__(parent)
        self._runner = runner
        self._messages = messages
        self._parent = parent
        self.pending: dict[object, Path] = {}
        """The path of each file that is being written, by the owner of its request."""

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
        then: dialogs.Action = dialogs.nothing,
        lane: LaneName = "disk",
        expected: Mapping[type, dialogs.Action] | None = None,
    ) -> None:
        """Run `work`, which writes `path` and may return a note for the user. `then` follows if it succeeds.

        Work that fits models belongs on the fit lane. `expected` says what to do about some types of error, in
        place of reporting them.
        """
        job = object()

        def done(note: str | None) -> None:
            del self.pending[job]
            self._messages.clear_error()
            self._messages.tell(f"Saved “{path.name}”.", note or "")
            then()
            self.ended.emit(1)

        def failed(error: Exception) -> None:
            del self.pending[job]
            if isinstance(error, Cancelled):
                self._messages.tell(f"“{path.name}” was not written.", "You stopped the work.")
            elif expected and type(error) in expected:
                expected[type(error)]()
            else:
                self._messages.report(error)
            self.ended.emit(0)

        self.pending[job] = path
        self._runner.submit(Request(job, work, done, failed, lane))
        self.started.emit()

    def stop(self) -> None:
        """Give up every file that is still being written."""
        for job in self.pending:
            self._runner.drop(job)
        self.pending.clear()
        self.ended.emit(0)
