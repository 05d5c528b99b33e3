"""Reads the files that a class has handed in, from folders and zips. One that cannot be used stops nothing."""

import hashlib
import io
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from cycleswap_gui import limits
from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Cancelled, Progress, part
from cycleswap_gui.storage import folders, workspace_file
from cycleswap_gui.storage.folders import Entry
from cycleswap_gui.workspace.marking import HandIn

MOST_FILES = 5_000
MOST_LEVELS = 2
"""Of zips inside each other: a platform's zip in the folder, and a student's own zip in that."""
ZIP_START, ZIP_ENTRY = b"PK\x03\x04", b"PK\x01\x02"
DOING = "Reading the files"


def _in_choice(path: Path, still_open: ExitStack) -> Iterator[Entry]:
    """A chosen zip is read from the disk, since a whole class's may not fit the memory."""
    if os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return folders.in_folder(path)
    try:
        archive = still_open.enter_context(zipfile.ZipFile(path))
    except (*workspace_file.DAMAGE, OSError):
        return iter([folders.on_disk(path.name, path)])
    if workspace_file.SETTINGS in archive.namelist():
        return iter([folders.on_disk(path.name, path)])
    return folders.in_zip(archive)


def _hand_ins_in(source: Entry, levels: int, progress: Progress) -> list[HandIn]:
    """A platform may change a file's ending, so its content says what it is. Raises an error if it is damaged."""
    ending = PurePosixPath(source.name).suffix.lower()
    attachment = HandIn(source.name, problem="It is not a CycleSwap workspace.", is_attachment=True)
    with source.open() as file:
        start = file.read(len(ZIP_START))
        if start != ZIP_START and ending not in (workspace_file.SUFFIX, ".zip"):
            return [attachment]
        content = start + file.read(limits.BYTES)
    if len(content) > limits.BYTES or content.count(ZIP_ENTRY) > MOST_FILES:
        raise ValueError("it is larger than any workspace can be")

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if workspace_file.SETTINGS in archive.namelist() or ending == workspace_file.SUFFIX:
            hand_in = workspace_file.as_hand_in(archive, source.name)
            return [replace(hand_in, digest=hashlib.sha256(content).hexdigest())]
        inside = folders.in_zip(archive, f"{source.name}/") if levels and ending == ".zip" else ()
        found = [each for member in inside for each in _read(member, levels - 1, progress)]
    return [each for each in found if not each.is_attachment] or [attachment]


def _read(source: Entry, levels: int, progress: Progress) -> list[HandIn]:
    """Never fails, whatever is wrong with the file."""
    progress(DOING, 0)
    try:
        return _hand_ins_in(source, levels, progress)
    except Cancelled:
        raise
    except UserError as error:
        problem = error.problem
    except OSError:
        problem = "It could not be read."
    except Exception as error:
        problem = f"It {workspace_file.damage_text(error)}"
    return [HandIn(source.name, problem=problem)]


def read(chosen: Sequence[Path], progress: Progress) -> list[HandIn]:
    """Every file in the chosen folders and zips, and each chosen workspace, in the order of their names."""
    with ExitStack() as still_open:
        every = (source for path in chosen for source in _in_choice(path, still_open))
        sources = list(islice(every, MOST_FILES + 1))
        if len(sources) > MOST_FILES:
            raise UserError(
                f"There are more than {MOST_FILES:,} files here.",
                "Choose the folder that contains only the class's files.",
            )
        # Without its ending, "Li" comes before "Li (1)", so the second is called the copy.
        sources.sort(key=lambda source: source.name.casefold().rsplit(".", 1))
        return [
            hand_in
            for number, source in enumerate(sources)
            for hand_in in _read(source, MOST_LEVELS, part(progress, DOING, number, len(sources)))
        ]
