"""Keeps a recovery copy of the document while the app runs."""

import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock

from PySide6.QtCore import QLockFile, QObject, QTimer

from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.storage import recovery_store
from cycleswap_gui.storage.recovery_store import Copy, Unsaved
from cycleswap_gui.storage.workspace_file import TooLarge
from cycleswap_gui.ui.core.document import Document
from cycleswap_gui.ui.core.runner import BACKGROUND, Request, Runner
from cycleswap_gui.ui.shell.messages import Messages

AFTER_MS, RETRY_MS, ALIVE_MS = 1000, 5000, 60_000


def lock_of(run: Path) -> QLockFile:
    """A run holds its lock until it ends."""
    lock = QLockFile(str(run.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    return lock


class Keeper(QObject):
    def __init__(self, document: Document, runner: Runner, messages: Messages, root: Path) -> None:
        super().__init__(document)
        self._document, self._runner, self._messages = document, runner, messages
        # Not mkdtemp: on Windows it tries for ever in a folder that it may not write.
        self._store = recovery_store.Store(root / f"run-{secrets.token_hex(6)}")
        self._lock, self._failing = lock_of(self._store.folder), False
        # At log-off the GUI thread writes too, and must not find the lock file half made.
        self._locking = Lock()
        self._restored: tuple[object, Copy] | None = None
        """A document that came from an earlier run's copy, and that copy."""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.keep)
        document.changed.connect(self._changed)

    def _changed(self) -> None:
        if not self._timer.isActive() or self._timer.interval() > AFTER_MS:
            self._timer.start(AFTER_MS)

    def take_over(self, copy: Copy) -> None:
        """The open document was restored from this copy, which goes once this run has its own."""
        self._restored = self._document.file, copy
        self.keep()

    def _job(self, running: bool) -> Callable[[Progress], None]:
        """Reads the document now, so that the writing can be done on any thread."""
        document, restored = self._document, self._restored
        unsaved = (
            Unsaved(document.file, document.own, document.file.identity) if document.is_unsaved else None
        )
        earlier = restored[1] if restored and restored[0] is document.file else None

        def write(progress: Progress) -> None:
            with self._locking, file_errors("save", self._store.folder):
                self._store.folder.parent.mkdir(parents=True, exist_ok=True)
                if not (self._lock.isLocked() or self._lock.tryLock(0)):
                    raise OSError("it cannot be locked")
            self._store.keep(unsaved, running, progress)
            if earlier:
                with suppress(UserError):
                    earlier.delete()

        return write

    def keep(self) -> None:
        if self._runner.working_for(
            self
        ):  # a large table must finish being written, however fast the edits come
            self._timer.start(AFTER_MS)
        else:
            self._runner.submit(
                Request(self, self._job(running=True), self._ended, self._ended, "disk", BACKGROUND)
            )

    def _ended(self, error: Exception | None) -> None:
        if error is None:
            self._messages.banner.withdraw("recovery is off")
        elif not self._failing:
            off = "Recovery after a crash is off while CycleSwap cannot write to its folder. Save your work often."
            if isinstance(error, TooLarge):
                off = str(error)
            self._messages.banner.post(off, key="recovery is off")
            if not isinstance(error, UserError):
                self._messages.report(error)
        self._failing = error is not None
        if not self._timer.isActive():
            self._timer.start(RETRY_MS if error else ALIVE_MS)

    def keep_for_later(self) -> bool:
        """At log-off: write the copy at once, to wait under File > Recover. Says whether it could."""
        self._timer.stop()
        self._runner.drop(self)
        with suppress(UserError):
            self._job(running=False)(silent)
            return True
        return not self._document.is_unsaved

    def close(self, keep: bool = False) -> None:
        """After the runner has closed."""
        self._timer.stop()
        if not keep:
            shutil.rmtree(self._store.folder, ignore_errors=True)
        recovery_store.tidy(self._store.folder)
        self._lock.unlock()
        with suppress(OSError):
            self._store.folder.parent.rmdir()
