"""What a fix will change, read from the table before and after it, so that it holds for any kind of fix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

import numpy as np

from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.detection.leak_edits import check_usable, with_fix
from cycleswap_gui.workspace import Workspace

TOKEN = re.compile(r"[0-9A-Za-zÀ-ɏ]+|\s+|.", re.DOTALL)
MUCH = 0.05
MOST_ALIGNED = 400
"""A longer change is marked as one piece, since aligning it would be slow."""


@dataclass(frozen=True, eq=False)
class Preview:
    sentence: str
    column: Column | None = None
    """The text column after the fix, if the fix changes texts."""
    rows: Indices | None = None
    """Where it changes them."""


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(eq, one, other)))


def shared_ends(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """How many items the two have in common at the start and, of the rest, at the end."""
    start = _shared_start(one, other)
    return start, _shared_start(one[start:][::-1], other[start:][::-1])


def changed_spans(before: str, after: str) -> list[tuple[int, int]]:
    """The parts of `before` that are removed or replaced."""
    old, new = TOKEN.findall(before), TOKEN.findall(after)
    start, end = shared_ends(old, new)
    middles = old[start : len(old) - end], new[start : len(new) - end]
    pieces = [(0, len(middles[0]))]
    if max(map(len, middles)) <= MOST_ALIGNED:
        steps = SequenceMatcher(str.isspace, *middles, autojunk=False).get_opcodes()
        pieces = [(a, b) for tag, a, b, _, _ in steps if tag != "equal"]
    places = np.cumsum([0, *map(len, old)]).tolist()[start:]
    spans = [(places[a], places[b]) for a, b in pieces if a < b]
    return [(b - len(before[a:b].lstrip() or before[a:b]), b) for a, b in spans]


def preview(w: Workspace, candidate: Candidate, progress: Progress) -> Preview:
    """Raises UserError if the fix cannot be used."""
    assert candidate.fix
    check_usable(w, candidate, progress)
    clean, name = with_fix(w, candidate), candidate.fix.column
    before, after = tables.table_of(w, progress), tables.table_of(clean, progress)
    split = fits.split_text(clean, progress)
    if len(after.columns) < len(before.columns):
        return Preview(f"The fix removes the column {wording.quoted(before[name].title)} from every tab.")
    if clean.split != w.split or clean.roles != w.roles:
        return Preview(f"The fix changes the split. {split}")
    if len(after) < len(before):
        return Preview(f"The fix removes {len(before) - len(after):,} of the {len(before):,} rows.")
    if before is after or before[name].values.dtype != object:
        return Preview("The fix changes no text.")
    old, new = before[name].values, after[name].values
    rows = np.flatnonzero(old != new)
    emptied = sum(not text.strip() for text in new[rows])
    said = f"The fix changes the marked words in {len(rows):,} of the {len(old):,} texts."
    empty = f" It leaves {wording.counted(emptied, 'text')} empty." if emptied else ""
    lost = 1 - sum(map(len, new)) / max(sum(map(len, old)), 1)
    said += f" It removes {wording.percent(lost)} of the column's text." * (lost >= MUCH)
    return Preview(said + empty, after[name], rows)
