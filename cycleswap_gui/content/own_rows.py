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
"""For each student, of a table, if neither the assignment nor its step gives a number."""


def seed_of(assignment: str, student_id: str) -> int:
    """Return a student's seed, from the SHA-256 of the assignment's id and the student's ID.

    It is the same on every PC. Only the ID's letters and digits count, so "S 001" and "s-001" get the same rows.
    """
    digest = sha256(f"{assignment}\n{plain(student_id)}".encode()).digest()
    return int.from_bytes(digest) % limits.SEED


def count(source: Source, wanted: int) -> int:
    """Return how many rows each student gets. `wanted` is the assignment's number, or 0 if it gives none.

    Rules can write any number of rows. Of real data, a student never gets more than `LARGEST_SHARE`.
    """
    if isinstance(source, Generated):
        card = catalog.card(source.dataset)
        rows = wanted or source.rows
        assert isinstance(card.preset.source, Generated)
        return rows if card.generated else min(rows, round(LARGEST_SHARE * card.preset.source.rows))
    return min(wanted or source.sample or USUAL_ROWS, round(LARGEST_SHARE * len(source.cells.lines)))


def drawn(source: Source, wanted: int, seed: int) -> Source:
    """Return the source of one student's rows: other generated rows, or a sample of the table.

    Generated rows are new, so the numbers of single rows that were left out no longer mean anything.
    """
    if isinstance(source, Generated):
        return replace(replace_at(source, "cleaning.left_out", ()), rows=count(source, wanted), seed=seed)
    return replace(source, sample=count(source, wanted), seed=seed)
