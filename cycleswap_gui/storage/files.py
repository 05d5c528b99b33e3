"""The one way that a file is written: whole, or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from cycleswap_gui.errors import file_errors


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside the file, and swap it in only once everything is on the disk."""
    with file_errors("save", path):
        target = path.resolve()
        draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                target.open("ab").close()  # a read-only file stays as it is
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
