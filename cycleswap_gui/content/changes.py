"""What a user has changed in a lesson's step, or in a built-in data set that is not on screen.

The document keeps one `Changes` for each such place, so that the changes are there when the user comes back.
"""

import msgspec
from msgspec.structs import replace

from cycleswap_gui.content import catalog, set_up
from cycleswap_gui.content.lessons import without_cells
from cycleswap_gui.errors import UserError
from cycleswap_gui.workspace import Generated, Workspace
from cycleswap_gui.workspace.student import Changes

Place = tuple[str, str]
"""A lesson's id and its step's id; or "" and a built-in data set's name."""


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
    current = set_up.saved_settings(now)
    changed = {*set_up.changed(set_up.saved_settings(start), current), *_settings_in(earlier)}
    settings = {name: value for name, value in current.items() if name in changed}
    if not settings:
        return changes
    new = Changes(*place, msgspec.json.encode(settings, enc_hook=without_cells).decode())
    if earlier is None:
        return (*changes, new)
    return tuple(new if record is earlier else record for record in changes)


def applied(start: Workspace, record: Changes | None) -> Workspace:
    """Return `start` with the recorded changes, or as it is if they no longer fit, as after an edit of the lesson."""
    try:
        changed = set_up.with_stored(start, _settings_in(record))
        catalog.check(changed.source)
    except (msgspec.MsgspecError, UserError):
        return start
    return changed


def on_dataset(w: Workspace, name: str) -> Workspace:
    """Return a document on built-in data, now on another such data set. Each data set keeps its own settings."""
    assert isinstance(w.source, Generated)
    old_place = ("", w.source.dataset)
    new_place = ("", name)
    changes = recorded(w.changes, old_place, catalog.card(w.source.dataset).preset, w)
    new = applied(catalog.card(name).preset, at(changes, new_place))
    return replace(with_fields_of(new, w, set_up.NOT_SETTINGS), changes=without(changes, new_place))
