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
"""How many zips inside each other are opened: a platform's zip in the folder, and a student's own zip in that."""
ZIP_START = b"PK\x03\x04"
"""The first bytes of a zip."""
ZIP_ENTRY = b"PK\x01\x02"
"""These bytes stand once in a zip's index for each of its files, so they count the files before it is opened."""
DOING = "Reading the files"


def _in_choice(path: Path, still_open: ExitStack) -> Iterator[Entry]:
    """Return the files in one thing that the user chose: a folder, a zip, or a single file.

    A zip is read from the disk, since a whole class's may not fit in memory. `still_open` closes it afterwards.
    """
    if os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return folders.in_folder(path)
    try:
        archive = still_open.enter_context(zipfile.ZipFile(path))
    except (*workspace_file.DAMAGE, OSError):
        return iter([folders.on_disk(path.name, path)])
    if workspace_file.SETTINGS in archive.namelist():  # a workspace is a zip too
        return iter([folders.on_disk(path.name, path)])
    return folders.in_zip(archive)


def _hand_ins_in(source: Entry, levels: int, progress: Progress) -> list[HandIn]:
    """Return the workspace that this file is or, for a zip, those inside it. Raise an error if it is damaged.

    A learning platform may change a file's ending, so its content says what it is. A file with no workspace gives one
    hand-in that is called an attachment. `levels` is how many zips inside each other may still be opened.
    """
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
        inside: list[HandIn] = []
        if levels > 0 and ending == ".zip":
            for member in folders.in_zip(archive, f"{source.name}/"):
                inside += _read(member, levels - 1, progress)
    workspaces = [hand_in for hand_in in inside if not hand_in.is_attachment]
    return workspaces or [attachment]


def _read(source: Entry, levels: int, progress: Progress) -> list[HandIn]:
    """Return the hand-ins in one file. Whatever is wrong with it becomes a hand-in's `problem`, and never an error."""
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
    """Return every file in the chosen folders and zips, and each chosen workspace, in the order of their names."""
    with ExitStack() as still_open:
        all_sources = (source for path in chosen for source in _in_choice(path, still_open))
        sources = list(islice(all_sources, MOST_FILES + 1))
        if len(sources) > MOST_FILES:
            raise UserError(
                f"There are more than {MOST_FILES:,} files here.",
                "Choose the folder that contains only the class's files.",
            )
        # Without its ending, "Li" comes before "Li (1)", so the second is called the copy.
        sources.sort(key=lambda source: source.name.casefold().rsplit(".", 1))
        hand_ins = []
        for number, source in enumerate(sources):
            hand_ins += _read(source, MOST_LEVELS, part(progress, DOING, number, len(sources)))
        return hand_ins
