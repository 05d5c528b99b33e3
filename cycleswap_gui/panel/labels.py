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
        """Make the label. As a string, it is `words`."""
        name = super().__new__(cls, words)
        name.id = id
        return name


@cache
def catalogue() -> dict[str, dict[str, str]]:
    """The words of every label, by section and then by id, from all files of `resources/labels/`."""
    sections: dict[str, dict[str, str]] = {}
    for file in assets.resource("labels").iterdir():
        for section, labels in tomllib.loads(file.read_text(encoding="utf-8")).items():
            sections.setdefault(section, {}).update(labels)
    return sections


def as_id(written: str) -> str:
    """The id that a text stands for. Letter case, spaces and punctuation do not count: "Try a text" is try_a_text."""
    return "_".join(re.findall(r"\w+|[+×]", written.lower()))


def tr(id: str, section: Section = "figures", **values: object) -> Name:
    """The label with this id. `values` fill the braces of both the id and the words."""
    if isinstance(id, Name):
        return id
    return Name(as_id(id.format(**values)), catalogue()[section][id].format(**values))


def trs(*ids: str) -> tuple[str, ...]:
    """The labels of the "figures" section with these ids, such as a table's headers."""
    return tuple(map(tr, ids))


def find(wanted: str, labels: Iterable[str]) -> int | None:
    """The index of the first label with exactly these words or, if there is none, with this id."""
    wanted_id = as_id(wanted)
    found_by_id = None
    for index, label in enumerate(labels):
        if label == wanted:
            return index
        if found_by_id is None and isinstance(label, Name) and label.id == wanted_id:
            found_by_id = index
    return found_by_id
