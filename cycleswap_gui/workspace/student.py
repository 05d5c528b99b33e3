"""Whose work it is, and what they answered and changed in lessons."""

import unicodedata

from cycleswap_gui.workspace.base import Frozen


def plain(typed: str) -> str:
    """Only the letters and digits of a name or ID, in lower case: "Ｓ 001" and "s-001" both give "s001"."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed).casefold()))


class Answer(Frozen, frozen=True):
    """What a student answered at one step of a lesson. `right` is None for an open question.

    `lesson`, `step` and `choice` are ids. The other texts are as the student saw them.
    """

    lesson: str
    step: str
    question: str
    answer: str
    right: bool | None = None
    choice: str = ""
    lesson_title: str = ""
    revealed: bool = False
    """The student saw the right answer first."""
    set_up: str = ""
    """In an assignment: what was on screen, as JSON with the keys of a lesson's step."""
    time: float = 0
    """In an assignment: when it was last changed, in seconds since 1970."""
    version: str = ""
    """In an assignment: the version of CycleSwap that showed the student their numbers."""


class Student(Frozen, frozen=True):
    """Whose work it is. Both may be empty."""

    name: str = ""
    id: str = ""
    corrected: tuple[tuple[str, str], ...] = ()
    """In an assignment: each name and ID that the student typed before, and then corrected."""


class Changes(Frozen, frozen=True):
    """What the user changed in one step of a lesson. With no lesson, `step` names a built-in data set."""

    lesson: str
    step: str
    settings: str
    """JSON with those keys of the workspace that were changed."""
