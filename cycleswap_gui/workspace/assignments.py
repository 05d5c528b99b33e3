"""Who a student is, and the marks that a lecturer gives."""

import unicodedata
from typing import Annotated

from msgspec import Meta

from cycleswap_gui.workspace.base import Frozen


def plain(typed: str) -> str:
    """Only its letters and digits, however a keyboard wrote them: "Ｓ 001" and "s-001" are the same ID."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed).casefold()))


class Grade(Frozen, frozen=True):
    """The lecturer's mark for one answer. It does not pass to a later hand-in that answers otherwise."""

    answer: str
    """A checksum of the question's id, the student's ID and their words."""
    points: Annotated[float, Meta(ge=0)]
