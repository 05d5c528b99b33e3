"""The one error that users see."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class UserError(Exception):
    """What is wrong and what to do about it, each as whole sentences."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(f"{problem} {remedy}".strip())
        self.problem = problem
        self.remedy = remedy


_FULL = "The disk is full. Delete some files from it, or choose another disk."
_REMEDIES = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EROFS: "This disk is read-only. Choose another one.",
    errno.ENOENT: "The folder was not found. Connect its disk again, or choose another folder.",
    errno.EACCES: "Close any program that has the file open, or choose another name or folder.",
}


@contextmanager
def file_errors(verb: str, path: Path) -> Iterator[None]:
    """Report the operating system's refusal to `verb` ("open", "save" or "delete") a file."""
    try:
        yield
    except OSError as error:
        remedy = _REMEDIES.get(error.errno or 0, "Choose another name or folder.")
        raise UserError(
            f"Could not {verb} “{path.name or path}”: {error.strerror or error}.",
            remedy if verb == "save" else "Check the name and the folder.",
        ) from error
