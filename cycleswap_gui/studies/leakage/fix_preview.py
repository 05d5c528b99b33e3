"""What a fix will change, read from the table before and after it, so that it holds for any kind of fix."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np

from cycleswap_gui.engine.leakage.candidate import Candidate
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.panel import wording
from cycleswap_gui.progress import Progress
from cycleswap_gui.studies import fits, tables
from cycleswap_gui.studies.detection.leak_edits import check_usable, with_fix
from cycleswap_gui.workspace import Workspace

TOKEN = re.compile(r"[0-9A-Za-zÀ-ɏ]+|\s+|.", re.DOTALL)
"""A word of Latin letters or digits, a run of spaces, or any other single character."""
NOTABLE_LOSS = 0.05
"""If a fix removes this share of a column's text or more, the preview says how much."""
MOST_ALIGNED = 400
"""A change of more tokens is highlighted as one piece, since aligning it would be slow."""


@dataclass(frozen=True, eq=False)
class Preview:
    """What a fix will change."""

    sentence: str
    column: Column | None = None
    """The text column after the fix, if the fix changes texts."""
    rows: Indices | None = None
    """Where it changes them."""


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Return how many items the two have in common at the start."""
    for index, (item, other_item) in enumerate(zip(one, other, strict=False)):
        if item != other_item:
            return index
    return min(len(one), len(other))


def shared_ends(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """Return how many items the two have in common at the start and, of the rest, at the end."""
    start = _shared_start(one, other)
    return start, _shared_start(one[start:][::-1], other[start:][::-1])


def changed_spans(before: str, after: str) -> list[tuple[int, int]]:
    """Return the start and the end of each part of `before` that is removed or replaced, in characters."""
    old = TOKEN.findall(before)
    new = TOKEN.findall(after)
    same_at_start, same_at_end = shared_ends(old, new)
    old_middle = old[same_at_start : len(old) - same_at_end]
    new_middle = new[same_at_start : len(new) - same_at_end]
    changes = [(0, len(old_middle))]
    if max(len(old_middle), len(new_middle)) <= MOST_ALIGNED:
        opcodes = SequenceMatcher(str.isspace, old_middle, new_middle, autojunk=False).get_opcodes()
        changes = [(first, beyond) for tag, first, beyond, _, _ in opcodes if tag != "equal"]

    token_starts = np.cumsum([0, *map(len, old)]).tolist()[same_at_start:]
    spans = []
    for first, beyond in changes:
        if first < beyond:  # an insertion changes no part of `before`
            end = token_starts[beyond]
            changed = before[token_starts[first] : end]
            # Spaces in front are not highlighted, unless only spaces change.
            spans.append((end - len(changed.lstrip() or changed), end))
    return spans


def preview(w: Workspace, candidate: Candidate, progress: Progress) -> Preview:
    """Say what the candidate's fix does to the columns, the split, the rows or the texts.

    Raises UserError if the fix cannot be used.
    """
    assert candidate.fix
    check_usable(w, candidate, progress)
    fixed = with_fix(w, candidate)
    name = candidate.fix.column
    before = tables.table_of(w, progress)
    after = tables.table_of(fixed, progress)
    split = fits.split_text(fixed, progress)
    if len(after.columns) < len(before.columns):
        return Preview(f"The fix removes the column {wording.quoted(before[name].title)} from every tab.")
    if fixed.split != w.split or fixed.roles != w.roles:
        return Preview(f"The fix changes the split. {split}")
    if len(after) < len(before):
        return Preview(f"The fix removes {len(before) - len(after):,} of the {len(before):,} rows.")
    if before is after or before[name].values.dtype != object:
        return Preview("The fix changes no text.")
    return _text_changes(before[name], after[name])


def _text_changes(before: Column, after: Column) -> Preview:
    """Say how many texts change, how much of the text is lost, and how many texts become empty."""
    old = before.values
    new = after.values
    rows = np.flatnonzero(old != new)
    sentences = [f"The fix changes the highlighted words in {len(rows):,} of the {len(old):,} texts."]
    lost = 1 - sum(map(len, new)) / max(sum(map(len, old)), 1)
    if lost >= NOTABLE_LOSS:
        sentences.append(f"It removes {wording.percent(lost)} of the column's text.")
    emptied = sum(not text.strip() for text in new[rows])
    if emptied:
        sentences.append(f"It leaves {wording.counted(emptied, 'text')} empty.")
    return Preview(" ".join(sentences), after, rows)
