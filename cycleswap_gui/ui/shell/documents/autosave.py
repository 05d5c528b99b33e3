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
from cycleswap_gui.ui.shell.banner import About, Rank
from cycleswap_gui.ui.shell.messages import Messages

AFTER_MS = 1000
"""The copy is written this long after a change."""
RETRY_MS = 5000
"""After a failure, it is tried again this often."""
ALIVE_MS = 60_000
"""With no change, it is still touched this often, so that a later run can tell when this one crashed."""
RECOVERY_IS_OFF = "recovery is off"
"""The key of the warning in the banner."""


def lock_of(run: Path) -> QLockFile:
    """The lock file of a run's folder. The run holds it until it ends."""
    lock = QLockFile(str(run.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    return lock


class Autosave(QObject):
    """Writes the document, while it is unsaved, to a folder for this run under `root`."""

    def __init__(self, document: Document, runner: Runner, messages: Messages, root: Path) -> None:
        super().__init__(document)
        self._document = document
        self._runner = runner
        self._messages = messages
        # `mkdtemp` is not used, because on Windows it tries for ever in a folder that it may not write.
        self._store = recovery_store.Store(root / f"run-{secrets.token_hex(6)}")
        self._lock = lock_of(self._store.folder)
        self._failing = False
        # At log-off the GUI thread writes too, and must not find the lock file half made.
        self._locking = Lock()
        self._restored: tuple[object, Copy] | None = None
        """A document that came from an earlier run's copy, and that copy."""
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.keep)
        document.changed.connect(self._schedule)

    def _schedule(self) -> None:
        """Have the copy written soon. Further changes do not put that off."""
        if not self._timer.isActive() or self._timer.interval() > AFTER_MS:
            self._timer.start(AFTER_MS)

    def take_over(self, copy: Copy) -> None:
        """Note that the open document was restored from this copy, which is deleted once this run has its own."""
        self._restored = self._document.file, copy
        self.keep()

    def _job(self, running: bool) -> Callable[[Progress], None]:
        """The work that brings the copy up to date. It reads the document now, so it can run on any thread.

        `running` says that the app goes on. A copy that is still flagged so at a later start was left by a crash.
        """
        document = self._document
        unsaved = None
        if document.is_unsaved:
            unsaved = Unsaved(document.file, document.own, document.file.identity)
        earlier = None
        if self._restored:
            restored_file, copy = self._restored
            if restored_file is document.file:
                earlier = copy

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
        """Write the copy in the background, or remove it if nothing is unsaved."""
        if self._runner.working_for(self):
            # A new request would cancel that one, and a large table might then never be written.
            self._timer.start(AFTER_MS)
        else:
            job = self._job(running=True)
            self._runner.submit(Request(self, job, self._ended, self._ended, "disk", BACKGROUND))

    def _warn(self, error: Exception) -> None:
        """Tell the user that there is no recovery copy."""
        if isinstance(error, TooLarge):
            text = str(error)
        else:
            text = "Recovery after a crash is off while CycleSwap cannot write to its folder. Save your work often."
        self._messages.banner.post(text, key=RECOVERY_IS_OFF, rank=Rank.WARNING, about=About.THE_APP)
        if not isinstance(error, UserError):
            self._messages.report(error)

    def _ended(self, error: Exception | None) -> None:
        """After a try, warn if it is the first to fail, and set the time of the next."""
        if error is None:
            self._messages.banner.withdraw(RECOVERY_IS_OFF)
        elif not self._failing:
            self._warn(error)
        self._failing = error is not None
        if not self._timer.isActive():
            self._timer.start(RETRY_MS if error else ALIVE_MS)

    def keep_for_later(self) -> bool:
        """At log-off, write the copy at once, to wait under File > Recover. Return whether the work is safe."""
        self._timer.stop()
        self._runner.drop(self)
        with suppress(UserError):
            self._job(running=False)(silent)
            return True
        return not self._document.is_unsaved

    def close(self, keep: bool = False) -> None:
        """Release this run's folder, and remove it unless `keep` is true. The runner must have closed."""
        self._timer.stop()
        if not keep:
            shutil.rmtree(self._store.folder, ignore_errors=True)
        recovery_store.tidy(self._store.folder)
        self._lock.unlock()
        with suppress(OSError):
            self._store.folder.parent.rmdir()
