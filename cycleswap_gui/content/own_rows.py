"""In an assignment, each student has rows of their own."""

from hashlib import sha256

from msgspec.structs import replace

from cycleswap_gui import limits
from cycleswap_gui.content import catalog
from cycleswap_gui.workspace import Generated, Source, replace_at
from cycleswap_gui.workspace.student import plain

LARGEST_SHARE = 0.8
"""Of a table's rows. With nearly all of them, students would have nearly the same numbers."""
USUAL_ROWS = 2_000


def seed_of(assignment: str, student_id: str) -> int:
    return int.from_bytes(sha256(f"{assignment}\n{plain(student_id)}".encode()).digest()) % limits.SEED


def count(source: Source, wanted: int) -> int:
    """How many rows each student gets. `wanted` is 0 unless the assignment says."""
    if isinstance(source, Generated):
        card, rows = catalog.card(source.dataset), wanted or source.rows
        assert isinstance(card.preset.source, Generated)
        return rows if card.generated else min(rows, round(LARGEST_SHARE * card.preset.source.rows))
    return min(wanted or source.sample or USUAL_ROWS, round(LARGEST_SHARE * len(source.cells.lines)))


def drawn(source: Source, wanted: int, seed: int) -> Source:
    """Other generated rows, or a sample of a table. Single rows that were left out exist only in a table."""
    if isinstance(source, Generated):
        return replace(replace_at(source, "cleaning.left_out", ()), rows=count(source, wanted), seed=seed)
    return replace(source, sample=count(source, wanted), seed=seed)
