"""Labels that a lesson can name. Each has an id that never changes, and words in `resources/labels/`."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from typing import Literal, Self

from cycleswap_gui import assets

Section = Literal["views", "details", "controls", "figures"]


class Name(str):
    """A label's words, with its id."""

    id: str

    def __new__(cls, id: str, words: str) -> Self:
        name = super().__new__(cls, words)
        name.id = id
        return name


@cache
def catalogue() -> dict[str, dict[str, str]]:
    sections: dict[str, dict[str, str]] = {}
    for file in assets.resource("labels").iterdir():
        for section, labels in tomllib.loads(file.read_text(encoding="utf-8")).items():
            sections.setdefault(section, {}).update(labels)
    return sections


def as_id(written: str) -> str:
    """In an id, letter case, spaces and punctuation do not count: "Try a text" is try_a_text."""
    return "_".join(re.findall(r"\w+|[+×]", written.lower()))


def tr(id: str, section: Section = "figures", **values: object) -> Name:
    """`values` fill the braces of both the id and the words."""
    if isinstance(id, Name):
        return id
    return Name(as_id(id.format(**values)), catalogue()[section][id].format(**values))


def trs(*ids: str) -> tuple[str, ...]:
    return tuple(map(tr, ids))


def find(wanted: str, labels: Iterable[str]) -> int | None:
    """The place of the first label with just these words or, failing that, with this id."""
    by_id, id = None, as_id(wanted)
    for place, label in enumerate(labels):
        if label == wanted:
            return place
        if by_id is None and isinstance(label, Name) and label.id == id:
            by_id = place
    return by_id
