"""What the commands print."""

import json
import re
import sys

import msgspec

from cycleswap_gui.panel import Grid
from cycleswap_gui.progress import TimeLeft


def printable(text: str) -> str:
    """A file's text must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def show_time_left(doing: str, _share: float) -> None:
    """Progress for a person at a terminal: one line, which is written over and at last cleared."""
    if sys.stderr.isatty():
        print(f"{doing if isinstance(doing, TimeLeft) else '':60}", end="\r", file=sys.stderr)


def print_json(result: object) -> None:
    """A score that is undefined is null. It is ASCII, since Windows scripts decode a pipe in their own encoding."""
    text = msgspec.json.encode(result).decode()
    print(re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text))


def print_grid(grid: Grid) -> None:
    rows = [[printable(cell) for cell in row] for row in (grid.headers, *grid.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            cell.rjust(widths[n]) if n in grid.numeric else cell.ljust(widths[n])
            for n, cell in enumerate(row)
        ]
        print("  ".join(cells).rstrip())
