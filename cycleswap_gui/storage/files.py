"""The one way that a file is written: whole, or not at all."""

import errno
import hashlib
import os
import secrets
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

from cycleswap_gui.errors import file_errors

WAITS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
"""Seconds between tries. On Windows an antivirus, the indexer or OneDrive holds a file for a moment."""
DEAD_DRAFT_SECONDS = 60
_DRAFTS = f".*.{'[0-9a-f]' * 8}.part"


def write(path: Path, content: bytes) -> None:
    """Write a draft beside the file, and swap it in once it is on the disk. So a draft lives only for a moment."""
    with file_errors("save", path):
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        start = f".{target.name[:40]}."
        _sweep(target.parent, start)
        draft = target.with_name(f"{start}{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as file:
                _copy_permissions(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            _swap(draft, target)
        finally:
            with suppress(OSError):
                draft.unlink()


def _sweep(folder: Path, start: str) -> None:
    """Remove what a killed save left: this file's drafts, and old drafts of any other."""
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if draft.name.startswith(start) or time.time() - draft.stat().st_mtime > DEAD_DRAFT_SECONDS:
                draft.unlink()


def _copy_permissions(target: Path, draft: Path) -> None:
    """A new file has none to copy, and a memory stick may not hold any."""
    with suppress(OSError):
        shutil.copymode(target, draft)
        if sys.platform != "win32":
            os.chown(draft, -1, target.stat().st_gid)


def _swap(draft: Path, target: Path) -> None:
    for seconds in WAITS:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def digest(source: Path | bytes) -> bytes:
    """Tells whether a file has changed, whatever the clocks say. Empty for a file that cannot be read."""
    if isinstance(source, bytes):
        return hashlib.sha256(source).digest()
    with suppress(OSError), source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
    return b""
