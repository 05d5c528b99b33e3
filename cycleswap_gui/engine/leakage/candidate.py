"""What a search for leaks proposes."""

from collections.abc import Sequence
from dataclasses import dataclass

from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.panel import wording
from cycleswap_gui.workspace.leakage import Check, Fix


@dataclass(frozen=True, eq=False)
class Candidate:
    """Something in the data that may reveal the target, such as a phrase or a column. `measure.py` judges it."""

    kind: Check
    column: str
    evidence: tuple[str, ...]
    """Phrases or column names."""
    name: str
    """What a sentence calls it, such as: the column “source”."""
    sentence: str
    """What the search saw."""
    sample: Sample
    trait: Indices
    """The candidate as a categorical variable: a code for each row of the sample, such as which phrase the row has.

    It is 0 where the row does not have the candidate at all.
    """
    fix: Fix | None = None
    trait_names: tuple[str, ...] = ()
    """Words for the codes from 0 on, if they have any."""
    stands_apart: bool = True
    """False if it is like the rest of its column, so that it is at most a question and never a leak."""
    is_exact: bool = False
    """The search has checked that, in the rows that have it, the target can be read from it or calculated."""
    predicted_by_other_words: Floats | None = None
    """For words in a text: what the rest of the text predicts of the sample's residuals. It has their shape."""
    sets: Indices | None = None
    """For each of the table's rows: its group, or its set of copies."""

    @property
    def rows(self) -> Indices:
        """The table's rows that have it, among those of the sample."""
        return self.sample.rows[self.trait > 0]

    @property
    def key(self) -> tuple[str, str, str]:
        """What identifies it among the table's candidates: its kind, its column and, for a phrase, its words."""
        words = self.evidence[0] if self.kind == "phrase" else ""
        return self.kind, self.column, words


def phrase_trait_names(phrases: Sequence[str]) -> tuple[str, ...]:
    """Return the names for a trait that is 0 in a text with none of these phrases, and n in one with the nth."""
    without = "Does not have it" if len(phrases) == 1 else "Has none of these"
    return (without, *(f"Has {wording.quoted(phrase)}" for phrase in phrases))
