"""The lists of aspects that ship with the app, from `data/aspects/NAME.json`."""

from functools import cache

import msgspec

from cycleswap_gui import assets
from cycleswap_gui.workspace import Frozen
from cycleswap_gui.workspace.explore import Aspect


class Preset(Frozen, frozen=True):
    """A list of aspects for one kind of text, such as hotel reviews."""

    title: str
    aspects: tuple[Aspect, ...]


@cache
def presets() -> tuple[Preset, ...]:
    """Return the built-in lists, in the order of their files' names."""
    files = sorted(assets.data("aspects").iterdir(), key=lambda file: file.name)
    return tuple(
        msgspec.json.decode(file.read_bytes(), type=Preset) for file in files if file.name.endswith(".json")
    )
