"""From a user's file to a table: `read`, `build_table`, then `guess_roles`."""

from cycleswap_gui.engine.importing.cells.columns import build_table
from cycleswap_gui.engine.importing.readers.decoding import ENCODINGS
from cycleswap_gui.engine.importing.readers.delimited import SEPARATORS
from cycleswap_gui.engine.importing.reading import Origin, ParsedFile, ReadOptions, read
from cycleswap_gui.engine.importing.roles import guess_roles

__all__ = [
    "ENCODINGS",
    "SEPARATORS",
    "Origin",
    "ParsedFile",
    "ReadOptions",
    "build_table",
    "guess_roles",
    "read",
]
