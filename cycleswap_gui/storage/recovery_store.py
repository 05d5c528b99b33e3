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

WHOLE = "work.cycleswap"
LATEST = "latest.json"
"""A table's rows are written once, in the whole workspace. Later changes need only the settings."""
OF_FILE = "of-file"
"""The identity of the saved file that the copy continues, if there is one."""
RUNNING = "running"
"""A run touches this file while it has unsaved work, and removes it at log-off. So only a crash leaves it."""
JUST_NOW_SECONDS = 600
"""Work is offered at the start only this soon after a crash."""
FEWEST_LETTERS = 12
"""How many letters in a row of their own words a user must type, to show that a copy is theirs."""
_UNREADABLE = (*workspace_file.DAMAGE, OSError, UserError)


Proof = Literal["", "file", "student ID", "words", "table"]
"""What a user must have or know to open a copy. A copy with nothing personal in it needs nothing."""


class Owner(NamedTuple):
    """What only a copy's owner has or knows. The texts are `plain`: only their letters and digits count.

    This keeps the app from showing one person's work to another. The files themselves are not encrypted.
    """

    file: str = ""
    """The identity of the saved file that the copy continues."""
    student_id: str = ""
    name: str = ""
    words: tuple[str, ...] = ()
    """What the owner wrote: notes, a report, answers, bike listings or a lesson."""
    table: str = ""
    """The name of the opened table's file, without its ending."""
    has_key: bool = False
    """Whether the work has a lesson of the owner's own, and so perhaps an assignment's answers."""

    @property
    def proof(self) -> Proof:
        """What this copy needs before it is opened.

        A lecturer's copy needs its file if it has one. Students know the lecturer's name and, once a lesson is
        handed out, its words; but by then the lesson has been saved.
        """
        if self.file and (self.has_key or not self.student_id):
            return "file"
        if self.student_id and not self.has_key:
            return "student ID"
        if self.words or self.name:
            return "words"
        return "table" if self.table else ""

    def is_proved_by(self, typed: str) -> bool:
        """Return whether what the user `typed` is this copy's proof. Typing cannot stand in for a file."""
        given = plain(typed)
        if self.proof == "student ID":
            return given == self.student_id
        if self.proof == "table":
            without_ending, _, _ = typed.rpartition(".")
            return self.table in (given, plain(without_ending))
        if self.proof == "words":
            longest = max(map(len, self.words), default=FEWEST_LETTERS)
            is_long_enough = len(given) >= min(FEWEST_LETTERS, longest)
            is_quoted = is_long_enough and any(given in text for text in self.words)
            is_the_name = given != "" and given == self.name and not self.has_key
            return is_quoted or is_the_name
        return self.proof == ""


def _owner_of(stored: Stored, file: str) -> Owner:
    """Collect what identifies a copy's owner from its `stored` settings, and the identity of its saved `file`."""
    report = stored.get("report", {})
    student = stored["student"]
    written = [
        stored.get("notes", ""),
        *(report.get(key, "") for key in ("title", "purpose", "conclusion")),
        *(section["comment"] for section in report.get("sections", ())),
        *(answer["answer"] for answer in stored.get("answers", ()) if not answer["choice"]),
        *(played["text"] for played in stored.get("game", {}).get("rounds", ())),
    ]
    lesson: Stored = msgspec.json.decode(stored["lesson"]) if stored.get("lesson") else {}
    is_author = bool(lesson) and not lesson.get("handed_out")
    if is_author:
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
    """Which data the work is on. It tells nothing about the owner."""
    owner: Owner = field(default=Owner(), repr=False)
    settings: bytes = field(default=b"", repr=False)

    def load(self, progress: Progress) -> Workspace:
        """Return the work: its table with its latest settings, or with its first ones if those are damaged."""
        w = workspace_file.load(self.folder / WHOLE, progress)
        with suppress(*workspace_file.DAMAGE):
            return workspace_file.decode_settings(self.settings, members_of(w))
        return w

    def delete(self) -> None:
        """Remove this copy, and its run's folder if that has no other."""
        with file_errors("delete", self.folder):
            (self.folder / WHOLE).unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        tidy(self.folder.parent)


def _copy_in(folder: Path) -> Copy:
    """Describe the copy in a folder from its latest settings that can be read. Its table is not read."""
    for file, read in ((folder / LATEST, Path.read_bytes), (folder / WHOLE, workspace_file.read_settings)):
        with suppress(*_UNREADABLE):
            settings = read(file)
            stored = workspace_file.upgraded(settings, file.name)
            source = stored["source"]
            title = catalog.card(source["dataset"]).title if "dataset" in source else "an opened table"
            of_file = (folder / OF_FILE).read_text("ascii") if (folder / OF_FILE).exists() else ""
            return Copy(folder, file.stat().st_mtime, title, _owner_of(stored, of_file), settings)
    return Copy(folder, folder.stat().st_mtime)


def copies_in(run: Path) -> list[Copy]:
    """Return the copies in a run's folder, the oldest first. A run of 0.2.0 or earlier could leave several."""
    copies = [_copy_in(file.parent) for file in sorted(run.glob(f"*/{WHOLE}"))]
    return sorted(copies, key=lambda copy: copy.time)


def tidy(run: Path) -> None:
    """Remove an ended run's folder if it holds no copy."""
    if not any(run.glob(f"*/{WHOLE}")):
        shutil.rmtree(run, ignore_errors=True)


def crashed_just_now(run: Path) -> bool:
    """Return whether an ended run crashed in the last ten minutes. It says so only once, so work is offered once."""
    with suppress(OSError):
        age = time.time() - (run / RUNNING).stat().st_mtime
        (run / RUNNING).unlink()
        return abs(age) < JUST_NOW_SECONDS
    return False


class Unsaved(NamedTuple):
    """The work to keep a copy of."""

    document: Hashable
    """Tells it from the documents that were open before it."""
    workspace: Workspace
    file: str
    """The identity of its file; "" if it has none."""


class Store:
    """Writes this run's copy. Each document, and each new table, gets a new numbered folder in the run's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._numbers = count()
        self._busy = Lock()
        self._copy_folder = folder / "none"  # it never exists
        self._written: Unsaved | None = None

    def keep(self, unsaved: Unsaved | None, running: bool, progress: Progress) -> None:
        """Make the copy hold this `unsaved` work, or remove the copy if there is none.

        The earlier copy goes only once the new one is whole. `running` is False at log-off, so that the next
        start does not take the copy for a crash.
        """
        with self._busy, file_errors("save", self.folder):
            progress("Keeping a copy", 0)
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if running:
                (self.folder / RUNNING).touch()
            else:
                (self.folder / RUNNING).unlink(missing_ok=True)
            if unsaved and self._continues(unsaved):
                if unsaved != self._written:
                    files.write(self._copy_folder / LATEST, workspace_file.encode_settings(unsaved.workspace))
            else:
                new_folder = self.folder / f"{next(self._numbers):05}"
                if unsaved:
                    _write_whole(unsaved, new_folder, progress)
                shutil.rmtree(self._copy_folder, ignore_errors=True)
                self._copy_folder = new_folder
            self._written = unsaved

    def _continues(self, unsaved: Unsaved) -> bool:
        """Return whether the copy has this document and its tables already, so that only settings need writing."""
        old = self._written
        if old is None or (old.document, old.file) != (unsaved.document, unsaved.file):
            return False
        return (
            members_of(old.workspace) == members_of(unsaved.workspace)
            and (self._copy_folder / WHOLE).exists()
        )


def _write_whole(unsaved: Unsaved, new_folder: Path, progress: Progress) -> None:
    """Write a new copy with its tables into a folder. The workspace goes last, since a folder with one counts as a copy."""
    content = workspace_file.encode(unsaved.workspace, progress)
    new_folder.mkdir(exist_ok=True)
    if unsaved.file:
        files.write(new_folder / OF_FILE, unsaved.file.encode())
    files.write(new_folder / WHOLE, content)
