"""What a search proposes."""

from collections.abc import Sized
from dataclasses import dataclass

from cycleswap_gui.engine.leakage.sample import Sample
from cycleswap_gui.engine.table import Floats, Indices
from cycleswap_gui.workspace.leakage import Check, Fix


@dataclass(frozen=True, eq=False)
class Candidate:
    """Something that may give the target away."""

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
    """A code for each row of the sample: 0 where the row does not have it. Rows with one code look the same."""
    fix: Fix | None = None
    trait_names: tuple[str, ...] = ()
    """Words for the codes from 0 on, if they have any."""
    stands_apart: bool = True
    """False if it is like the rest of its column, so that it is at most a question and never a leak."""
    is_exact: bool = False
    """The search has checked that, in the rows that have it, the target can be read from it or calculated."""
    told_by_the_rest: Floats | None = None
    """For words in a text: what the other words predict of the sample's residuals."""
    sets: Indices | None = None
    """For each of the table's rows: its group, or its set of copies."""

    @property
    def rows(self) -> Indices:
        """The table's rows that have it, among those of the sample."""
        return self.sample.rows[self.trait > 0]

    @property
    def key(self) -> tuple[str, str, str]:
        """Tells it from the table's other candidates. A column can have several phrases."""
        return self.kind, self.column, self.evidence[0] if self.kind == "phrase" else ""


def none_of(phrases: Sized) -> str:
    """The name of trait 0, beside one for each of these phrases."""
    return "Does not have it" if len(phrases) == 1 else "Has none of these"
