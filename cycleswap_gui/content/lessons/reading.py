"""Reads a lesson from a TOML file, from the app's resources, or from the workspace that it was written in."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path

import msgspec

from cycleswap_gui import assets
from cycleswap_gui.content.lessons.checking import check, naming_mistakes
from cycleswap_gui.content.lessons.structure import Lesson
from cycleswap_gui.errors import UserError, file_errors
from cycleswap_gui.workspace import Workspace

SHIPPED = (
    *("core", "own_words", "extensions", "checklist", "applications", "exercises", "quiz"),
    *("property", "sentiment", "predictive", "economists"),
)
"""The lessons in `resources/lessons/`, in the menu's order."""
MOST_BYTES = 500_000
"""Of a lesson file."""


def parse(content: bytes, name: str, work: Workspace | None = None) -> Lesson:
    """Return the checked lesson in this TOML text.

    `name` is the lesson's name in an error's message. `work` is what a lesson on the user's own data starts from.
    """
    with naming_mistakes(name):
        lesson = msgspec.convert(tomllib.loads(content.decode("utf-8-sig")), Lesson)
    return check(lesson, name, work)


def read(path: Path, work: Workspace | None = None) -> Lesson:
    """Return the checked lesson in a file. `work` is what a lesson on the user's own data starts from."""
    with file_errors("open", path), path.open("rb") as file:
        content = file.read(MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise UserError(f"“{path.name}” is larger than the limit for a lesson, {MOST_BYTES // 1000} kB.")
    return parse(content, path.name, work)


@cache
def shipped(name: str) -> Lesson:
    """Return the built-in lesson with this name, such as "core"."""
    return parse(assets.resource(f"lessons/{name}.toml").read_bytes(), name)


def own(w: Workspace) -> Lesson | None:
    """Return the lesson that was written in this workspace, if there is one. It may still have mistakes."""
    return _decoded(w.lesson) if w.lesson else None


@lru_cache(maxsize=1)
def _decoded(lesson: str) -> Lesson:
    """Return the lesson in this JSON text. The last one is kept, since every control of the editor asks for it."""
    return msgspec.json.decode(lesson, type=Lesson)
