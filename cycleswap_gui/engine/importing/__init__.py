"""From a user's file to a table: `read_file`, `read`, `build_table`, then `guess_roles`."""

from cycleswap_gui.engine.importing.columns import build_table
from cycleswap_gui.engine.importing.files import read_file
from cycleswap_gui.engine.importing.options import ENCODINGS, SEPARATORS, ReadOptions
from cycleswap_gui.engine.importing.reading import Reading, read
from cycleswap_gui.engine.importing.roles import guess_roles

__all__ = [
    "ENCODINGS",
    "SEPARATORS",
    "ReadOptions",
    "Reading",
    "build_table",
    "guess_roles",
    "read",
    "read_file",
]
