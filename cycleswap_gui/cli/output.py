"""What the commands print."""

import json
import re
import sys

import msgspec

from cycleswap_gui.panel import Grid
from cycleswap_gui.progress import TimeLeft

PROGRESS_WIDTH = 60
"""The line of progress is padded to this many characters, so that it covers the one before it."""


def printable(text: str) -> str:
    """Return a text with spaces for its control characters, so that a file's text cannot steer the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def show_time_left(doing: str, _share: float) -> None:
    """Show a slow step's time left, on one line of a terminal. Each call overwrites it, and any other step clears it."""
    if sys.stderr.isatty():
        line = doing if isinstance(doing, TimeLeft) else ""
        print(line.ljust(PROGRESS_WIDTH), end="\r", file=sys.stderr)


def print_json(result: object) -> None:
    """Print a result as JSON in ASCII, since Windows scripts decode a pipe in their own encoding.

    msgspec writes it, because it gives null for NaN where `json` does not. `json` then escapes what is not ASCII.
    """

    def escaped(match: re.Match[str]) -> str:
        return json.dumps(match[0]).strip('"')

    text = msgspec.json.encode(result).decode()
    print(re.sub(r"[^\x00-\x7f]+", escaped, text))


def print_grid(grid: Grid) -> None:
    """Print a table in aligned columns, with its numbers to the right."""
    rows = [[printable(cell) for cell in row] for row in (grid.headers, *grid.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            cell.rjust(widths[index]) if index in grid.numeric else cell.ljust(widths[index])
            for index, cell in enumerate(row)
        ]
        print("  ".join(cells).rstrip())
