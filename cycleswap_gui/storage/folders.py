"""The files in a folder or in a zip, without the hidden ones."""

import os
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from cycleswap_gui import limits
from cycleswap_gui.storage import workspace_file


class Entry(NamedTuple):
    """A file in a folder or in a zip."""

    name: str
    """Its path from the top, with / between the folders."""
    open: Callable[[], IO[bytes]]
    size: Callable[[], int]


def _is_hidden(name: str) -> bool:
    """Return whether a path has a part that starts with a dot, or is in the folder that macOS adds to a zip."""
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)


def on_disk(name: str, path: Path) -> Entry:
    """Return the entry for the file at `path`, under this `name`. The file is not touched until it is read."""

    def open_it() -> IO[bytes]:
        if not path.is_file():  # reading a pipe would never end
            raise OSError
        return path.open("rb")

    valid_name = name.encode(errors="replace").decode()  # a name on disk may have bytes that are not UTF-8
    return Entry(valid_name, open_it, lambda: path.stat().st_size)


def in_folder(top: Path) -> Iterator[Entry]:
    """Yield all files in a folder and below it. Links are followed, but no folder is read twice."""
    waiting = [(top, Path(os.path.realpath(top)))]  # each folder as it was reached, and where it really is
    seen: set[Path] = set()
    while waiting:
        folder, real = waiting.pop()
        if real in seen:
            continue
        seen.add(real)
        try:
            paths = sorted(path for path in folder.iterdir() if not _is_hidden(path.name))
        except OSError:
            yield on_disk(folder.name, folder)  # it is then named as something that could not be read
            continue
        for path in paths:
            if not os.path.isdir(path):  # noqa: PTH112 (unlike Path.is_dir, it never raises)
                yield on_disk(path.relative_to(top).as_posix(), path)
            elif path.is_symlink():
                waiting.append((path, Path(os.path.realpath(path))))
            else:
                waiting.append((path, real / path.name))


def in_zip(archive: zipfile.ZipFile, prefix: str = "") -> Iterator[Entry]:
    """Yield all files in a zip, with `prefix` before their names. They can be read while the zip is open."""
    for member in archive.infolist():
        is_folder = member.filename.endswith("/")
        if not is_folder and not _is_hidden(member.filename):
            yield _in_archive(prefix + member.filename, archive, member)


def _in_archive(name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Entry:
    """Return the entry for one `member` of a zip, under this `name`."""
    return Entry(
        name, lambda: workspace_file.open_member(archive, member, limits.BYTES), lambda: member.file_size
    )
