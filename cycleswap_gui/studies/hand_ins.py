"""Reads the workspaces that a class has handed in. A file that cannot be used is named, and stops nothing."""

import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from cycleswap_gui.errors import UserError
from cycleswap_gui.progress import Progress, part
from cycleswap_gui.storage import files, workspace_file
from cycleswap_gui.workspace import Workspace

MOST_FILES = 5_000


class HandIn(NamedTuple):
    """A workspace, or else a sentence that says why there is none."""

    name: str
    """Its path below the chosen folder."""
    workspace: Workspace | None
    problem: str = ""


def _found(chosen: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    """A folder stands for all the files in it and below it, but for those that the system hides."""
    for path in chosen:
        if not os.path.isdir(path):  # noqa: PTH112 (it never raises)
            yield path.name, path
            continue
        unread: list[OSError] = []
        for folder, folders, names in os.walk(path, onerror=unread.append):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for file in (Path(folder, name) for name in names if not name.startswith(".")):
                yield file.relative_to(path).as_posix(), file
        yield from ((Path(error.filename).name, Path(error.filename)) for error in unread)


def _members(path: Path) -> list[str]:
    """A learning platform may change a file's ending, so what is in it decides."""
    with suppress(*workspace_file.DAMAGE, OSError), zipfile.ZipFile(path) as archive:
        return archive.namelist()
    return []


def _read(name: str, path: Path, first: dict[bytes, str], progress: Progress) -> HandIn:
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return HandIn(name, None, "It could not be read.")
    if not workspace_file.is_one(path) and workspace_file.SETTINGS not in (members := _members(path)):
        if any(workspace_file.is_one(Path(member)) for member in members):
            return HandIn(name, None, "It is a zip file with a workspace in it. Extract it into the folder.")
        return HandIn(name, None, "It is not a CycleSwap workspace.")
    try:
        w = workspace_file.load(path, progress)
    except UserError as error:
        return HandIn(name, None, error.problem)
    if (digest := files.digest(path)) in first:
        return HandIn(name, None, f"It is a copy of “{first[digest]}”.")
    first[digest] = name
    return HandIn(name, w)


def read(chosen: Sequence[Path], progress: Progress) -> Iterator[HandIn]:
    """The chosen files and folders, by name, and one at a time, since each may hold a large table."""
    found = list(islice(_found(chosen), MOST_FILES + 1))
    if len(found) > MOST_FILES:
        raise UserError(
            f"There are more than {MOST_FILES:,} files here.",
            "Choose the folder that contains only the class's files.",
        )
    first: dict[bytes, str] = {}
    # Without its ending, "Li" comes before "Li (1)", so the second is called the copy.
    for n, (name, path) in enumerate(sorted(found, key=lambda each: each[0].casefold().rsplit(".", 1))):
        progress("Reading the files", n / len(found))
        shown = name.encode(errors="replace").decode()
        yield _read(shown, path, first, part(progress, "Reading the files", n, len(found)))
