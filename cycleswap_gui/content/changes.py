"""What a user has changed in a lesson's step, or in a built-in data set that is not on screen.

The document keeps one `Changes` for each such place, so that the changes are there when the user comes back.
"""

import msgspec
from msgspec.structs import fields, replace

from cycleswap_gui.content import catalog
from cycleswap_gui.content.lessons import NOT_SETTINGS, without_cells
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Generated, Imported, Workspace
from cycleswap_gui.workspace.student import Changes

Place = tuple[str, str]
"""A lesson's id and its step's id; or "" and a built-in data set's name."""
_SETTING_TYPES = {
    field.name: field.type for field in fields(Workspace) if field.name not in (*NOT_SETTINGS, "looking")
}
"""The fields of a workspace whose changes are recorded. What is only selected on screen is no change."""


def with_fields_of(w: Workspace, other: Workspace, names: tuple[str, ...]) -> Workspace:
    """Return `w` with the named fields taken from `other`."""
    return replace(w, **{name: getattr(other, name) for name in names})


def at(changes: tuple[Changes, ...], place: Place) -> Changes | None:
    """Return the record of the changes at this place, if there is one."""
    return next((record for record in changes if (record.lesson, record.step) == place), None)


def without(changes: tuple[Changes, ...], place: Place) -> tuple[Changes, ...]:
    """Return the records of all other places."""
    return tuple(record for record in changes if (record.lesson, record.step) != place)


def _settings_in(record: Changes | None) -> dict[str, object]:
    """Return a record's settings as plain data. A damaged record has none."""
    if record is None:
        return {}
    try:
        return msgspec.json.decode(record.settings, type=dict)
    except msgspec.MsgspecError:
        return {}


def recorded(
    changes: tuple[Changes, ...], place: Place, start: Workspace, now: Workspace
) -> tuple[Changes, ...]:
    """Return the records, with the one for this place brought up to date.

    It has the settings in which `now` differs from `start`, and those that were changed there before.
    """
    earlier = at(changes, place)
    changed_before = _settings_in(earlier)
    settings = {
        name: getattr(now, name)
        for name in _SETTING_TYPES
        if name in changed_before or getattr(now, name) != getattr(start, name)
    }
    if not settings:
        return changes
    new = Changes(*place, msgspec.json.encode(settings, enc_hook=without_cells).decode())
    if earlier is None:
        return (*changes, new)
    return tuple(new if record is earlier else record for record in changes)


def applied(start: Workspace, record: Changes | None) -> Workspace:
    """Return `start` with the recorded changes, or as it is if they no longer fit, as after an edit of the lesson."""

    def open_cells(_kind: type, _nothing: object) -> object:
        if not isinstance(start.source, Imported):
            raise ValueError("there is no table")
        return start.source.cells

    try:
        settings = {
            name: msgspec.convert(value, _SETTING_TYPES[name], dec_hook=open_cells)
            for name, value in _settings_in(record).items()
        }
        changed = replace(start, **settings)
        catalog.check(changed.source)
    except (msgspec.MsgspecError, KeyError, UserError):
        return start
    return changed


def on_dataset(w: Workspace, name: str) -> Workspace:
    """Return a document on built-in data, now on another such data set. Each data set keeps its own settings."""
    assert isinstance(w.source, Generated)
    old_place = ("", w.source.dataset)
    new_place = ("", name)
    changes = recorded(w.changes, old_place, catalog.card(w.source.dataset).preset, w)
    new = applied(catalog.card(name).preset, at(changes, new_place))
    return replace(with_fields_of(new, w, NOT_SETTINGS), changes=without(changes, new_place))
