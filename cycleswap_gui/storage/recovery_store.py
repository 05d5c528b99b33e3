"""Recovery copies of unsaved work, and who may open them. Each run of the app has a folder, with its one copy in it."""

import shutil
import time
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Literal, NamedTuple

import msgspec

from cycleswap_gui.content import catalog
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.progress import Progress
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.storage.migrations import Stored
from cycleswap_gui.storage.workspace_file import members_of
from cycleswap_gui.workspace import Workspace
from cycleswap_gui.workspace.student import plain

WHOLE, LATEST = "work.cycleswap", "latest.json"
"""A table's rows are written once, in the whole workspace. Later changes need only the settings."""
OF_FILE = "of-file"
"""The identity of the saved file that the copy continues, if there is one."""
RUNNING = "running"
"""A run touches this file while it has unsaved work, and removes it at log-off. So only a crash leaves it."""
JUST_NOW_SECONDS = 600
FEWEST_LETTERS = 12
"""Of a user's own words, to show that a copy is theirs."""
_UNREADABLE = (*workspace_file.DAMAGE, OSError, UserError)


Proof = Literal["", "file", "student ID", "words", "table"]
"""What a user must have or know to open a copy. A copy with nothing personal in it needs nothing."""


class Owner(NamedTuple):
    """What only a copy's owner has or knows. The texts are `plain`."""

    file: str = ""
    student_id: str = ""
    name: str = ""
    words: tuple[str, ...] = ()
    table: str = ""
    has_key: bool = False

    @property
    def proof(self) -> Proof:
        """Students know their lecturer's name and, once a lesson is handed out, its words. By then it has a file."""
        if self.file and (self.has_key or not self.student_id):
            return "file"
        if self.student_id and not self.has_key:
            return "student ID"
        if self.words or self.name:
            return "words"
        return "table" if self.table else ""

    def is_proved_by(self, typed: str) -> bool:
        given = plain(typed)
        if self.proof == "student ID":
            return given == self.student_id
        if self.proof == "table":
            return self.table in (given, plain(typed.rpartition(".")[0]))
        if self.proof == "words":
            enough = min(FEWEST_LETTERS, max(map(len, self.words), default=FEWEST_LETTERS))
            is_quoted = len(given) >= enough and any(given in each for each in self.words)
            return is_quoted or (bool(given) and given == self.name and not self.has_key)
        return self.proof == ""


def _owner_of(stored: Stored, file: str) -> Owner:
    lesson: Stored = msgspec.json.decode(stored["lesson"]) if stored.get("lesson") else {"handed_out": True}
    report, student = stored.get("report", {}), stored["student"]
    written = [
        stored.get("notes", ""),
        *(report.get(key, "") for key in ("title", "purpose", "conclusion")),
        *(section["comment"] for section in report.get("sections", ())),
        *(answer["answer"] for answer in stored.get("answers", ()) if not answer["choice"]),
        *(played["text"] for played in stored.get("game", {}).get("rounds", ())),
    ]
    if is_author := not lesson.get("handed_out"):
        keys = ("title", "text", "question", "explain", "notes")
        written += [lesson["title"], *(step.get(key, "") for step in lesson["step"] for key in keys)]
    table = plain(Path(stored["source"].get("name", "")).stem)
    words = tuple(filter(None, map(plain, written)))
    return Owner(file, plain(student["id"]), plain(student["name"]), words, table, is_author)


@dataclass(frozen=True)
class Copy:
    """Work that an earlier run left. A copy that cannot be read has no title."""

    folder: Path
    time: float
    title: str = ""
    """It tells nothing about the owner."""
    owner: Owner = field(default=Owner(), repr=False)
    settings: bytes = field(default=b"", repr=False)

    def load(self, progress: Progress) -> Workspace:
        w = workspace_file.load(self.folder / WHOLE, progress)
        with suppress(*workspace_file.DAMAGE):
            return workspace_file.decode_settings(self.settings, members_of(w))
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
            title = catalog.card(source["dataset"]).title if "dataset" in source else "an opened table"
            of_file = (folder / OF_FILE).read_text("ascii") if (folder / OF_FILE).exists() else ""
            return Copy(folder, file.stat().st_mtime, title, _owner_of(stored, of_file), settings)
    return Copy(folder, folder.stat().st_mtime)


def copies_in(run: Path) -> list[Copy]:
    """The oldest first. A run of 0.2.0 or earlier could leave several."""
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


class Unsaved(NamedTuple):
    document: Hashable
    """Tells it from the documents that were open before it."""
    workspace: Workspace
    file: str
    """The identity of its file; "" if it has none."""


class Store:
    """This run's copy."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._numbers, self._busy = count(), Lock()
        self._place = folder / "none"
        self._written: Unsaved | None = None

    def keep(self, unsaved: Unsaved | None, running: bool, progress: Progress) -> None:
        """Hold just this work, or nothing. The earlier copy goes only once the new one is whole."""
        with self._busy, file_errors("save", self.folder):
            progress("Keeping a copy", 0)
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if running:
                (self.folder / RUNNING).touch()
            else:
                (self.folder / RUNNING).unlink(missing_ok=True)
            if unsaved and self._continues(unsaved):
                if unsaved != self._written:
                    files.write(self._place / LATEST, workspace_file.encode_settings(unsaved.workspace))
            else:
                place = self.folder / f"{next(self._numbers):05}"
                if unsaved:
                    _write_whole(unsaved, place, progress)
                shutil.rmtree(self._place, ignore_errors=True)
                self._place = place
            self._written = unsaved

    def _continues(self, unsaved: Unsaved) -> bool:
        """Is its table written already?"""
        old = self._written
        if old is None or (old.document, old.file) != (unsaved.document, unsaved.file):
            return False
        return members_of(old.workspace) == members_of(unsaved.workspace) and (self._place / WHOLE).exists()


def _write_whole(unsaved: Unsaved, place: Path, progress: Progress) -> None:
    content = workspace_file.encode(unsaved.workspace, progress)
    place.mkdir(exist_ok=True)
    if unsaved.file:
        files.write(place / OF_FILE, unsaved.file.encode())
    files.write(place / WHOLE, content)
