"""Text that an earlier program has damaged. ftfy repairs it; this file decides which repair a cell needs."""

import re
from collections import deque
from collections.abc import Sequence

import ftfy
from ftfy.fixes import decode_escapes, fix_surrogates

from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress, chunks

MISREAD = re.compile(r"[\x80-\u04ff\u2000-\u25ff][\x80-\u04ff\u2000-\u25ff\ufffd]|[\x80-\x9f]|[ÂÃ] ")
"""Read in the wrong encoding, one character becomes several from the Latin, Greek or Cyrillic tables.

Looking for those first is many times as fast as asking ftfy about every cell with a curly quote.
"""
BYTES_LITERAL = re.compile(r"""b(['"])(?P<inside>(?:[ -\[\]-~]|\\[nrt'"\\]|\\x[0-9a-f]{2})*?)\1""")
"""Bytes as Python prints them."""
ESCAPE = re.compile(
    r"""\\(?:n(?!u\b|eq\b|abla)|[rt](?![a-z])|['"\\]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5})"""
)
r"""A character as Python and JSON spell it out. LaTeX's \nu and \times are not taken for one."""
WINDOWS_PATH = re.compile(r"\b[A-Za-z]:\\")
CELLS_PER_REPORT = 300
EXAMPLE_CELLS = 100
"""The note quotes the shortest change among this many first repairs."""


def repaired_column(
    name: str, cells: Sequence[str], doing: str, progress: Progress
) -> tuple[Sequence[str], str]:
    """Repair the damaged cells of a column, such as "donâ€™t". Damage can reverse a text's sentiment.

    Parameters
    ----------
    name : the column's name, for the note.
    cells : its cells.
    doing : the words that `progress` shows.
    progress : called every few milliseconds; it raises if the user cancels.

    Returns
    -------
    The cells, and a note with an example of a repair. The note is "" if no cell was damaged.
    """
    after: list[str] = []
    for batch in chunks(len(cells), CELLS_PER_REPORT, doing, progress):
        after += [repaired(cell) if _may_be_damaged(cell) else cell for cell in cells[batch]]
    changes = [(old, new) for old, new in zip(cells, after, strict=True) if old != new]
    if not changes:
        return cells, ""
    examples = [_changed_words(old, new) for old, new in changes[:EXAMPLE_CELLS]]
    damaged, mended = map(wording.quoted, min(examples, key=lambda example: len(example[0])))
    return after, f"In “{name}”, damaged text was repaired: for example, {damaged} is read as {mended}."


def repaired(cell: str) -> str:
    r"""Return a cell with three kinds of damage undone.

    - Bytes as Python prints them: b'Great' becomes Great.
    - Spelled-out characters: \n and \u2019 become a line break and ’. A cell with any other backslash, such as a
      path or a formula, keeps them all.
    - UTF-8 that was read in another encoding (mojibake): donâ€™t becomes don’t.
    """
    if literal := BYTES_LITERAL.fullmatch(cell.strip()):
        cell = decode_escapes(literal["inside"]).encode("latin-1", "replace").decode("utf-8", "replace")
    elif _is_escaped(cell):
        cell = fix_surrogates(decode_escapes(cell))
    return ftfy.fix_encoding(cell) if MISREAD.search(cell) else cell


def _may_be_damaged(cell: str) -> bool:
    """Return False for a cell that surely needs no repair. This quick test passes over most English text."""
    return "\\" in cell or cell[:2] in ("b'", 'b"') or not cell.isascii()


def _is_escaped(cell: str) -> bool:
    """Return whether a cell has backslashes, and all of them spell out a character. A path or a formula has others."""
    if "\\" not in cell:
        return False
    return "\\" not in ESCAPE.sub("", cell) and not WINDOWS_PATH.search(cell)


def _changed_words(before: str, after: str) -> tuple[str, str]:
    """Return both versions of a text without the words at their start and at their end that are the same."""
    old = deque(before.split(" "))
    new = deque(after.split(" "))
    while len(old) > 1 and len(new) > 1 and old[0] == new[0]:
        old.popleft()
        new.popleft()
    while len(old) > 1 and len(new) > 1 and old[-1] == new[-1]:
        old.pop()
        new.pop()
    return " ".join(old), " ".join(new)
