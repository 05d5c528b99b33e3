"""Keeps a copy of unsaved work while the app runs, and offers it after a crash.

Each run owns a locked folder, which a normal exit removes. A folder whose lock is free was left by a crash.
"""

import shutil
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject, QTimer

from cycleswap_gui.engine.progress import Progress
from cycleswap_gui.errors import UserError
from cycleswap_gui.export import files, workspace_file
from cycleswap_gui.ui.document import Home
from cycleswap_gui.ui.runner import Request
from cycleswap_gui.workspace import Cells, Imported, Workspace

if TYPE_CHECKING:
    from cycleswap_gui.ui.window import Window

AFTER_MS = 1000
WHOLE, LATEST = "work.cycleswap", "latest.json"


def _cells(w: Workspace) -> Cells | None:
    return w.source.cells if isinstance(w.source, Imported) else None


def _lock(folder: Path) -> QLockFile | None:
    lock = QLockFile(str(folder.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone
    return lock if lock.tryLock(0) else None


class Store:
    """One run's copy; disk lane only. A table's rows are written once, and its settings on each change."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: list[Cells | None] = []

    def keep(self, w: Workspace | None, progress: Progress) -> None:
        if w and self._written == [_cells(w)]:
            files.write(self.folder / LATEST, workspace_file.encode_settings(w))
            return
        self._written = []
        (self.folder / LATEST).unlink(missing_ok=True)
        if w:
            workspace_file.save(w, self.folder / WHOLE, progress)
            self._written = [_cells(w)]
        else:
            (self.folder / WHOLE).unlink(missing_ok=True)

    def load(self, progress: Progress) -> Workspace:
        w = workspace_file.load(self.folder / WHOLE, progress)
        with suppress(OSError, ValueError):
            return workspace_file.decode_settings((self.folder / LATEST).read_bytes(), _cells(w))
        return w


class Recovery(QObject):
    def __init__(self, window: "Window", root: Path) -> None:
        super().__init__(window)
        self._window, self._root = window, root
        self._locks: dict[Path, QLockFile] = {}
        self._own: Path | None = None
        self._store: Store | None = None
        self._timer = QTimer(self, singleShot=True, interval=AFTER_MS)
        self._timer.timeout.connect(self._keep)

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
        self._window.document.changed.connect(self._changed)
        self._window.files.saved.connect(self._keep)
        self._offer()

    def _switch_off(self, error: Exception) -> None:
        self._store = None
        self._window.banner.post(
            "Recovery after a crash is off, because CycleSwap cannot write to its folder. Save your work often."
        )
        if not isinstance(error, OSError | UserError):
            self._window.report(error)

    def _changed(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _keep(self, then: Path | None = None) -> None:
        """Only once the work is safe in this run's folder is the folder `then` removed."""
        state, store = self._window.document.state, self._store
        if then is None and self._window.runner.working_for(self):
            self._timer.start()  # a large table must finish being written, however fast the edits come
        elif store:
            w = state.own if state.unsaved else None
            self._window.runner.submit(
                Request(
                    then or self,
                    lambda p: store.keep(w, p),
                    lambda _: self._remove(then),
                    self._switch_off,
                    "disk",
                    True,
                )
            )

    def _offer(self) -> None:
        for folder in sorted(self._root.glob("run-*/")):
            if folder not in self._locks and (lock := _lock(folder)):
                self._locks[folder] = lock
                if (folder / WHOLE).exists():
                    self._window.banner.post(
                        "CycleSwap did not close normally, and it kept the unsaved work.",
                        ("Restore it", partial(self._restore, folder)),
                        ("Delete it", partial(self._remove, folder)),
                    )
                else:
                    self._remove(folder)

    def _restore(self, folder: Path) -> None:
        def restored(w: Workspace) -> None:
            self._window.document.open("restoring the unsaved work", w, Home(None, None))
            self._keep(then=folder)

        self._window.runner.submit(Request(folder, Store(folder).load, restored, self._window.report, "disk"))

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
