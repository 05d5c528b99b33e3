"""Which fields of a workspace are its set-up, and the one way to tell whether that has changed.

A workspace has three kinds of field:

| kind | examples | a change |
|---|---|---|
| the document's own (`NOT_SETTINGS`) | the name, answers and report | stays with the user in every lesson and data set |
| a view's settings (`OF_VIEWS`) | the typed text, the selection | alters what one view shows |
| the set-up (all others) | the data, the split, the models | alters the scores, and so makes kept figures out of date |

A new field is part of the set-up until it is listed here.
"""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import fields, replace

from cycleswap_gui import __version__
from cycleswap_gui.cache import cached
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, chunks
from cycleswap_gui.workspace import Cells, Imported, Workspace
from cycleswap_gui.workspace.data import Cleaning

OF_THE_STUDENT = ("student", "answers", "notes", "report")
"""The fields that a student fills in. When a lecturer tries a lesson as a student, they are forgotten at its end."""
KEPT_IN_A_TRIAL = ("game", "grades", "marking", "new_rows", "changes")
"""The document's other own fields. Even such a trial keeps changes to them."""
PERSONAL = (*OF_THE_STUDENT, *KEPT_IN_A_TRIAL)
"""The document's own parts, which are on screen in every step of a lesson too."""
NOT_SETTINGS = (*PERSONAL, "lesson", "sentences")
"""The fields that belong to the whole document, and not to one step of a lesson."""
OF_VIEWS = ("looking", "draft", "typed", "pinned", "hard_cases", "costs", "explore", "reveal")
"""The settings that the comparison of models does not read."""

OF_THE_TABLE = {
    "source": "the data",
    "cleaning": "the cleaning",
    "roles": "the choice of columns",
    "leakage": "the leak fixes",
    "version": "the version of CycleSwap",
}
"""The parts of the set-up that the Data tab's figures depend on, with their words."""
_WORDS = OF_THE_TABLE | {
    "split": "the split",
    "metric": "the metric",
    "lexicon": "the lexicon",
    "rulings": "the answers about leaks",
}
"""Any other part is called "the models"."""
_SETTINGS = {field.name: field for field in fields(Workspace) if field.name not in NOT_SETTINGS}
_CELLS_PER_CHUNK = 2_000


def changed(before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    """The names whose values differ, between two results of `saved_settings`, of `parts` or of `fingerprints`."""
    return [name for name in {**after, **before} if before.get(name) != after.get(name)]


def in_words(names: Iterable[str]) -> str:
    """Some parts of the set-up, for a sentence: "the split and the models"."""
    words = (_WORDS.get(name, "the models") for name in names)
    return wording.joined(list(dict.fromkeys(words)))


def saved_settings(w: Workspace) -> dict[str, object]:
    """The set-up and the views' settings, by field. What is only selected on screen is left out."""
    return {name: getattr(w, name) for name in _SETTINGS if name != "looking"}


def with_stored(w: Workspace, stored: Mapping[str, object]) -> Workspace:
    """A copy of `w` with settings that were read from JSON. JSON has no cells, so a table gets those of `w`.

    Raises `msgspec.ValidationError` if the settings do not fit a workspace.
    """
    if unknown := set(stored) - set(_SETTINGS):
        raise msgspec.ValidationError(f"There is no setting {min(unknown)}.")

    def cells(_type: type, _stored: object) -> Cells:
        if not isinstance(w.source, Imported):
            raise ValueError("there is no table")
        return w.source.cells

    settings = {name: msgspec.convert(stored[name], _SETTINGS[name].type, dec_hook=cells) for name in stored}
    return replace(w, **settings)


def parts(w: Workspace) -> dict[str, object]:
    """The set-up, in the parts that a message can name. A part at its default is absent or None.

    Each field is one part, except that the cleaning is taken out of the source, and the answers about leaks out of
    the leak fixes. The record of the recipes that were tried changes no score, and is left out.
    """
    found: dict[str, object] = {"leakage": replace(w.leakage, rulings=(), tried=())}
    for name, field in _SETTINGS.items():
        if name not in OF_VIEWS and name not in found and getattr(w, name) != field.default:
            found[name] = getattr(w, name)
    found["source"] = replace(w.source, cleaning=Cleaning())
    found["cleaning"] = w.source.cleaning if w.source.cleaning != Cleaning() else None
    found["rulings"] = w.leakage.rulings or None
    found["version"] = __version__
    return found


def fingerprints(w: Workspace, progress: Progress) -> dict[str, int]:
    """A checksum of each of `parts`. These can be saved, and compared with those of a later day."""
    return {name: zlib.crc32(repr(_canonical(part, progress)).encode()) for name, part in parts(w).items()}


def _canonical(value: Any, progress: Progress) -> Any:
    """A value as plain data whose `repr` changes only if the user changes the value.

    Fields at their defaults are left out, so that a new setting changes nothing. Every number is a float, since
    saving and opening can turn 3 into 3.0. A table's cells are replaced by their checksum.
    """
    if isinstance(value, msgspec.Struct):
        return {
            field.name: _canonical(getattr(value, field.name), progress)
            for field in fields(value)
            if getattr(value, field.name) != field.default
        }
    if isinstance(value, tuple):
        return [_canonical(item, progress) for item in value]
    if isinstance(value, Cells):
        return _checksum(value, progress)
    return float(value) if isinstance(value, int | float) else value


@cached
def _checksum(cells: Cells, progress: Progress) -> int:
    """The CRC-32 of a table's column names and cells."""
    checksum = zlib.crc32(repr(cells.names).encode())
    for column in cells.columns:
        for chunk in chunks(len(column), _CELLS_PER_CHUNK, "Checking the report's figures", progress):
            checksum = zlib.crc32("\0".join(column[chunk]).encode("utf-8", "replace"), checksum)
    return checksum
