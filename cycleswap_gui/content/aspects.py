"""The lists of aspects that ship with the app, from `data/aspects/NAME.json`."""

from functools import cache

import msgspec

from cycleswap_gui import assets
from cycleswap_gui.workspace import Frozen
from cycleswap_gui.workspace.explore import Aspect


class Preset(Frozen, frozen=True):
    title: str
    aspects: tuple[Aspect, ...]


@cache
def presets() -> tuple[Preset, ...]:
    files = sorted(assets.data("aspects").iterdir(), key=lambda file: file.name)
    return tuple(msgspec.json.decode(f.read_bytes(), type=Preset) for f in files if f.name.endswith(".json"))
