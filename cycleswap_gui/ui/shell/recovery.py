"""Keeps a copy of unsaved work while the app runs, and offers it after a crash.

Each run owns a locked folder, which a normal exit removes. A folder whose lock is free was left by a crash.
"""

import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.ui.core.document import Document, SaveState, work_in
from cycleswap_gui.ui.core.runner import BACKGROUND, Request, Runner
from cycleswap_gui.ui.shell.messages import Messages
from cycleswap_gui.workspace import Cells, Imported, Workspace

AFTER_MS = 1000
WHOLE, LATEST = "work.cycleswap", "latest.json"


def _cells(w: Workspace) -> Cells | None:
    return w.source.cells if isinstance(w.source, Imported) else None


def _lock(folder: Path) -> QLockFile | None:
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    return lock if lock.tryLock(0) else None


class Slot:
    """The copy of one piece of work. A table's rows are written once, and its settings on each change."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: Workspace | None = None

    def keep(self, w: Workspace, progress: Progress) -> None:
        if self._written and _cells(self._written) is _cells(w):
            if w != self._written:
                files.write(self.folder / LATEST, workspace_file.encode_settings(w))
        else:
            self._written = None
            self.folder.mkdir(exist_ok=True)
            (self.folder / LATEST).unlink(missing_ok=True)
            workspace_file.save(w, self.folder / WHOLE, progress)
        self._written = w

    def load(self, progress: Progress) -> Workspace:
        w = workspace_file.load(self.folder / WHOLE, progress)
        with suppress(OSError, ValueError):
            return workspace_file.decode_settings((self.folder / LATEST).read_bytes(), _cells(w))
        return w


class Store:
    """One run's copies, oldest first. Disk lane only."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._slots: list[Slot] = []

    def keep(self, pieces: list[Workspace], progress: Progress) -> None:
        self._slots += [Slot(self._folder / f"{n:05}") for n in range(len(self._slots), len(pieces))]
        for slot, w in zip(self._slots, pieces, strict=False):
            slot.keep(w, progress)
        while len(self._slots) > len(pieces):
            shutil.rmtree(self._slots.pop().folder, ignore_errors=True)


def _slots(folder: Path) -> list[Slot]:
    return [Slot(file.parent) for file in sorted(folder.glob(f"*/{WHOLE}"))]


class Recovery(QObject):
    def __init__(self, document: Document, runner: Runner, messages: Messages, root: Path) -> None:
        super().__init__(document)
        self._document, self._runner, self._messages, self._root = document, runner, messages, root
        self._locks: dict[Path, QLockFile] = {}
        self._own: Path | None = None
        self._store: Store | None = None
        self._timer = QTimer(self, singleShot=True, interval=AFTER_MS)
        self._timer.timeout.connect(self.keep)

    def start(self) -> None:
        try:
            self._root.mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=self._root))
        except OSError as error:
            self._switch_off(error)
            return
        if lock := _lock(folder):
            self._locks[folder] = lock
        self._own, self._store = folder, Store(folder)
        self._document.changed.connect(self._changed)
        self._offer()

    def _switch_off(self, error: Exception) -> None:
        self._store = None
        self._messages.banner.post(
            "Recovery after a crash is off, because CycleSwap cannot write to its folder. Save your work often."
        )
        if not isinstance(error, OSError | UserError):
            self._messages.report(error)

    def _changed(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def keep(self, then: Path | None = None) -> None:
        """Only once the work is safe in this run's folder is the folder `then` removed."""
        state, store = self._document.state, self._store
        if then is None and self._runner.working_for(self):
            self._timer.start()  # a large table must finish being written, however fast the edits come
        elif store:
            pieces = [work_in(w) for w in state.at_risk]
            self._runner.submit(
                Request(
                    then or self,
                    lambda p: store.keep(pieces, p),
                    lambda _: self._remove(then),
                    self._switch_off,
                    "disk",
                    BACKGROUND,
                )
            )

    def _offer(self) -> None:
        for folder in sorted(self._root.glob("run-*/")):
            if folder not in self._locks and (lock := _lock(folder)):
                self._locks[folder] = lock
                if _slots(folder):
                    self._messages.banner.post(
                        "CycleSwap did not close normally, and it kept the unsaved work.",
                        ("Restore it", partial(self._restore, folder)),
                        ("Delete it", partial(self._remove, folder)),
                    )
                else:
                    self._remove(folder)

    def _restore(self, folder: Path) -> None:
        def restored(pieces: list[Workspace]) -> None:
            for w in pieces:
                self._document.open("restoring the unsaved work", w, SaveState(None, None))
            if len(pieces) > 1:
                self._messages.tell(
                    "The latest work is on screen.", "Undo brings back the work from before it."
                )
            self.keep(then=folder)

        def load(progress: Progress) -> list[Workspace]:
            return [slot.load(progress) for slot in _slots(folder)]

        self._runner.submit(Request(folder, load, restored, self._messages.report, "disk"))

    def _remove(self, folder: Path | None) -> None:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
            if lock := self._locks.pop(folder, None):
                lock.unlock()

    def close(self) -> None:
        """After the runner has closed. Work from a crash that was neither restored nor deleted stays."""
        self._timer.stop()
        self._remove(self._own)
        while self._locks:
            self._locks.popitem()[1].unlock()
        with suppress(OSError):
            self._root.rmdir()
