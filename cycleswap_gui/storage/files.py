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

RETRY_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.8, 1.5)
"""The waits between tries to rename. On Windows an antivirus, the indexer or OneDrive holds a file for a moment."""
DEAD_DRAFT_SECONDS = 60
"""A draft lives only for a moment, so one that is older than this was left by a save that was killed."""
DRAFT_NAME_CHARACTERS = 40
"""How much of a file's name is repeated in its draft's, so that a long name does not become too long."""
_DRAFT_PATTERN = f".*.{'[0-9a-f]' * 8}.part"


def write(path: Path, content: bytes) -> None:
    """Write a file so that a crash or a full disk leaves the old one whole. A failure raises a `UserError`.

    The content goes into a hidden draft beside the file, which is renamed once it is on the disk. The file keeps
    its mode and its group, and a link to it stays a link.
    """
    with file_errors("save", path):
        target = path.resolve()
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "it is read-only")
        prefix = f".{target.name[:DRAFT_NAME_CHARACTERS]}."
        _remove_dead_drafts(target.parent, prefix)
        draft = target.with_name(f"{prefix}{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as file:
                _copy_permissions(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            _rename(draft, target)
        finally:
            with suppress(OSError):
                draft.unlink()


def _remove_dead_drafts(folder: Path, own_prefix: str) -> None:
    """Remove what killed saves left in a folder: drafts whose names start with `own_prefix`, and any old ones."""
    for draft in folder.glob(_DRAFT_PATTERN):
        with suppress(OSError):
            if draft.name.startswith(own_prefix) or time.time() - draft.stat().st_mtime > DEAD_DRAFT_SECONDS:
                draft.unlink()


def _copy_permissions(target: Path, draft: Path) -> None:
    """Give the draft its target's mode and group, if possible. A new file has none, and nor may a memory stick."""
    with suppress(OSError):
        shutil.copymode(target, draft)
        if sys.platform != "win32":
            os.chown(draft, -1, target.stat().st_gid)


def _rename(draft: Path, target: Path) -> None:
    """Put the draft in the target's place. While another program holds the target, try again for 3 seconds."""
    for seconds in RETRY_SECONDS:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def digest(source: Path | bytes) -> bytes:
    """Return the SHA-256 of a file or of its content; empty if it cannot be read.

    Unlike a file's date, this shows whether it has changed even if two computers' clocks disagree.
    """
    if isinstance(source, bytes):
        return hashlib.sha256(source).digest()
    with suppress(OSError), source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
    return b""
