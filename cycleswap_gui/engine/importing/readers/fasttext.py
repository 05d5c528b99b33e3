"""fastText's format: each line has a label such as `__label__2`, and then its text."""

import re

from cycleswap_gui.engine.importing.readers.builder import CellsBuilder
from cycleswap_gui.engine.importing.readers.decoding import TextFile, lines_of

PREFIX = "__label__"
LINE = re.compile(rf"(?P<labels>(?:{PREFIX}\S+\s*)+)(?P<text>.*)", re.DOTALL)


def is_fasttext(start: list[str]) -> bool:
    """Return whether most of a file's first lines begin with a fastText label."""
    lines = [line for line in start if line.strip()]
    return sum(line.startswith(PREFIX) for line in lines) > len(lines) / 2


def read_fasttext(text: TextFile, table: CellsBuilder) -> None:
    """Read a file in fastText's format into the columns `label` and `text`.

    Several labels on one line are joined with commas. A line without a label is listed as skipped.

    Parameters
    ----------
    text : the file.
    table : receives the column names and the rows.
    """
    table.names = ["label", "text"]
    table.header_row = None
    lines_before = 0
    for block in text.blocks():
        lines = lines_of(block)
        rows = {}
        for number, line in enumerate(map(str.strip, lines), lines_before + 1):
            if match := LINE.fullmatch(line):
                labels = [label.removeprefix(PREFIX).rstrip(",") for label in match["labels"].split()]
                rows[number] = [", ".join(labels), match["text"]]
            elif line:
                table.skip(number, f"It does not start with {PREFIX}.", line)
        table.add(list(rows), list(rows.values()))
        lines_before += len(lines)
