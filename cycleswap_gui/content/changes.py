"""What a user has changed in a lesson's step, or in a built-in data set that is not on screen. Their document keeps it."""

from contextlib import suppress

import msgspec
from msgspec.structs import fields, replace

from cycleswap_gui.content import catalog
from cycleswap_gui.content.lessons import NOT_SETTINGS
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Generated, Imported, Workspace
from cycleswap_gui.workspace.student import Changes

Place = tuple[str, str]
"""A lesson's id and its step's id; or "" and a built-in data set's name."""
_SETTINGS = {
    each.name: each.type for each in fields(Workspace) if each.name not in (*NOT_SETTINGS, "looking")
}


def with_fields_of(w: Workspace, other: Workspace, names: tuple[str, ...]) -> Workspace:
    return replace(w, **{name: getattr(other, name) for name in names})


def at(changes: tuple[Changes, ...], place: Place) -> Changes | None:
    return next((each for each in changes if (each.lesson, each.step) == place), None)


def without(changes: tuple[Changes, ...], place: Place) -> tuple[Changes, ...]:
    return tuple(each for each in changes if (each.lesson, each.step) != place)


def _stored(found: Changes | None) -> dict[str, object]:
    with suppress(msgspec.MsgspecError):
        return msgspec.json.decode(found.settings, type=dict) if found else {}
    return {}


def recorded(
    changes: tuple[Changes, ...], place: Place, start: Workspace, now: Workspace
) -> tuple[Changes, ...]:
    """With the settings in which `now` differs from `start`, and those that were changed there before."""
    earlier = at(changes, place)
    names = [
        name for name in _SETTINGS if name in _stored(earlier) or getattr(now, name) != getattr(start, name)
    ]
    if not names:
        return changes
    settings = {name: getattr(now, name) for name in names}
    # A table's cells are in the document already.
    encoded = msgspec.json.encode(
        settings, enc_hook=lambda each: str(each) if isinstance(each, str) else None
    )
    new = Changes(*place, encoded.decode())
    return tuple(new if each is earlier else each for each in changes) if earlier else (*changes, new)


def applied(start: Workspace, found: Changes | None) -> Workspace:
    """`start` with these changes. If they no longer fit it, as after an edit of the lesson, it is as it was."""

    def cells(_kind: type, _nothing: object) -> object:
        if not isinstance(start.source, Imported):
            raise ValueError("there is no table")
        return start.source.cells

    with suppress(msgspec.MsgspecError, KeyError, UserError):
        stored = _stored(found).items()
        changed = replace(
            start, **{name: msgspec.convert(value, _SETTINGS[name], dec_hook=cells) for name, value in stored}
        )
        catalog.check(changed.source)
        return changed
    return start


def on_dataset(w: Workspace, name: str) -> Workspace:
    """A document on built-in data, now on another such data set. Each of them keeps its own settings."""
    assert isinstance(w.source, Generated)
    here, there = ("", w.source.dataset), ("", name)
    changes = recorded(w.changes, here, catalog.card(w.source.dataset).preset, w)
    new = applied(catalog.card(name).preset, at(changes, there))
    return replace(with_fields_of(new, w, NOT_SETTINGS), changes=without(changes, there))
