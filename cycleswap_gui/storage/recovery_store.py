"""Copies of unsaved work. Each run of the app has a folder, with a folder in it for each piece of work."""

import shutil
import time
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from threading import Lock

from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.storage.workspace_file import cells_of
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.assignments import plain

WHOLE, LATEST = "work.cycleswap", "latest.json"
"""A table's rows are written once, in the whole workspace. Later changes need only the settings."""
RUNNING = "running"
"""A run touches this file while it has unsaved work, and removes it at log-off. So only a crash leaves it."""
JUST_NOW_SECONDS = 600
_UNREADABLE = (*workspace_file.DAMAGE, OSError, UserError)


@dataclass(frozen=True)
class Copy:
    """One piece of work that an earlier run left. A copy that cannot be read has no title."""

    folder: Path
    time: float
    title: str = ""
    student_id: str = field(default="", repr=False)
    settings: bytes = field(default=b"", repr=False)

    def opens_with(self, student_id: str) -> bool:
        return self.student_id in ("", plain(student_id))

    def load(self, progress: Progress) -> Workspace:
        w = workspace_file.load(self.folder / WHOLE, progress)
        with suppress(*workspace_file.DAMAGE):
            return workspace_file.decode_settings(self.settings, cells_of(w))
        return w

    def delete(self) -> None:
        with file_errors("delete", self.folder):
            (self.folder / WHOLE).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        tidy(self.folder.parent)


def _copy_in(folder: Path) -> Copy:
    for file, read in ((folder / LATEST, Path.read_bytes), (folder / WHOLE, workspace_file.read_settings)):
        with suppress(*_UNREADABLE):
            stored = workspace_file.upgraded(settings := read(file), file.name)
            source = stored["source"]
            title = catalog.card(source["dataset"]).title if "dataset" in source else source["name"]
            return Copy(folder, file.stat().st_mtime, title, plain(stored["student"]["id"]), settings)
    return Copy(folder, folder.stat().st_mtime)


def copies_in(run: Path) -> list[Copy]:
    """The oldest first."""
    return sorted(
        (_copy_in(file.parent) for file in sorted(run.glob(f"*/{WHOLE}"))), key=lambda copy: copy.time
    )


def tidy(run: Path) -> None:
    """Remove an ended run's folder if it holds no copy."""
    if not any(run.glob(f"*/{WHOLE}")):
        shutil.rmtree(run, ignore_errors=True)


def crashed_just_now(run: Path) -> bool:
    """Of an ended run. It is true only once, so that the work is never offered a second time."""
    with suppress(OSError):
        age = time.time() - (run / RUNNING).stat().st_mtime
        (run / RUNNING).unlink()
        return abs(age) < JUST_NOW_SECONDS
    return False


class Store:
    """This run's copies."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._numbers, self._busy = count(), Lock()
        self._written: dict[Hashable, tuple[Path, Workspace | None]] = {}

    def keep(self, pieces: Mapping[Hashable, Workspace], running: bool, progress: Progress) -> None:
        """Hold just these pieces. No copy goes until the others are written, since they may carry its notes."""
        with self._busy, file_errors("save", self.folder):
            progress("Keeping a copy", 0)
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if running:
                (self.folder / RUNNING).touch()
            else:
                (self.folder / RUNNING).unlink(missing_ok=True)
            for key, w in pieces.items():
                self._write(key, w, progress)
            for key in self._written.keys() - pieces.keys():
                shutil.rmtree(self._written.pop(key)[0], ignore_errors=True)

    def _write(self, key: Hashable, w: Workspace, progress: Progress) -> None:
        folder, old = self._written.setdefault(key, (self.folder / f"{next(self._numbers):05}", None))
        if old is None or cells_of(old) != cells_of(w) or not (folder / WHOLE).exists():
            folder.mkdir(exist_ok=True)
            workspace_file.save(w, folder / WHOLE, progress)
            (folder / LATEST).unlink(missing_ok=True)
        elif w != old:
            files.write(folder / LATEST, workspace_file.encode_settings(w))
        self._written[key] = folder, w
