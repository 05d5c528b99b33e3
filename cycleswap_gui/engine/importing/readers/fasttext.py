"""fastText's format: each line has a label such as `__label__2`, and then its text."""

import re

from cycleswap_gui.engine.importing.readers.builder import CellsBuilder
from cycleswap_gui.engine.importing.readers.decoding import TextFile, lines_of

PREFIX = "__label__"
LINE = re.compile(rf"((?:{PREFIX}\S+\s*)+)(.*)", re.DOTALL)


def is_one(start: list[str]) -> bool:
    lines = [line for line in start if line.strip()]
    return sum(line.startswith(PREFIX) for line in lines) > len(lines) / 2


def read(text: TextFile, table: CellsBuilder) -> None:
    """Several labels on one line are joined with commas."""
    table.names, table.header_row, done = ["label", "text"], None, 0
    for lines in map(lines_of, text.blocks()):
        rows = {}
        for number, line in enumerate(map(str.strip, lines), done + 1):
            if found := LINE.fullmatch(line):
                rows[number] = [
                    ", ".join(label.removeprefix(PREFIX).rstrip(",") for label in found[1].split()),
                    found[2],
                ]
            elif line:
                table.skip(number, f"It does not start with {PREFIX}.", line)
        table.add(list(rows), list(rows.values()))
        done += len(lines)
