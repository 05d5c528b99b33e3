"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class UserError(Exception):
    """What is wrong and what to do about it, each as whole sentences."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(f"{problem} {remedy}".strip())
        self.problem = problem
        self.remedy = remedy


@contextmanager
def file_errors(verb: str, path: Path) -> Iterator[None]:
    """Report the operating system's refusal to `verb` ("open" or "save") a file."""
    try:
        yield
    except OSError as error:
        remedy = "Choose another folder, or close the program that has the file open."
        raise UserError(
            f"Could not {verb} “{path.name or path}”: {error.strerror or error}.",
            remedy if verb == "save" else "Check the name and the folder.",
        ) from error
