"""The files that go with an export. They never replace a file that is already there."""

import os
import re
from itertools import count
from pathlib import Path

from cycleswap_gui.errors import file_errors
from cycleswap_gui.storage import files


class SidecarFiles:
    """The data files beside one export. Their names are settled first, since the export mentions them.

    Nothing is written until `write`.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        # Spark reads a name as a pattern, and skips one that starts with _ or a full stop.
        self._stem = re.sub(r"[\W_]+", "-", path.stem)[:50].strip("-") or "export"
        self._new: dict[Path, bytes] = {}
        self.names: list[str] = []

    def add(self, what: str, suffix: str, content: bytes) -> str:
        """Choose and return a name for this content: NAME-data.csv, or else NAME-data-2.csv and so on.

        It is the first name that is free, or that has exactly this content from an earlier export.
        """
        for number in count(1):
            label = what if number == 1 else f"{what}-{number}"
            path = self._path.parent / f"{self._stem}-{label}{suffix}"
            if not os.path.lexists(path):
                self._new[path] = content
                break
            with file_errors("open", path):
                if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
                    break
        self.names.append(path.name)
        return path.name

    def write(self, content: bytes) -> None:
        """Write the export itself with its files: all of them, or none."""
        written = []
        try:
            for path, attached in self._new.items():
                files.write(path, attached)
                written.append(path)
            files.write(self._path, content)
        except BaseException:
            for path in written:
                path.unlink(missing_ok=True)
            raise
