"""The files in a folder or in a zip, without the hidden ones."""

import os
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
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
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)


def on_disk(name: str, path: Path) -> Entry:
    def open_it() -> IO[bytes]:
        if not path.is_file():  # reading a pipe would never end
            raise OSError
        return path.open("rb")

    return Entry(name.encode(errors="replace").decode(), open_it, lambda: path.stat().st_size)


def in_folder(top: Path) -> Iterator[Entry]:
    """All files in a folder and below it. Links are followed, but no folder is read twice."""
    waiting, seen = [(top, Path(os.path.realpath(top)))], set[Path]()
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
            if os.path.isdir(path):  # noqa: PTH112 (it never raises)
                waiting.append(
                    (path, Path(os.path.realpath(path)) if path.is_symlink() else real / path.name)
                )
            else:
                yield on_disk(path.relative_to(top).as_posix(), path)


def in_zip(archive: zipfile.ZipFile, prefix: str = "") -> Iterator[Entry]:
    for member in archive.infolist():
        if not (member.filename.endswith("/") or _is_hidden(member.filename)):
            open_it = partial(workspace_file.open_member, archive, member, limits.BYTES)
            yield Entry(prefix + member.filename, open_it, partial(int, member.file_size))
