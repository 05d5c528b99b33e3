"""The Lexicon tab's settings."""

from typing import Literal

from cycleswap_gui.workspace.base import Frozen

Polarity = Literal["negative", "neutral", "positive"]


class Lexicon(Frozen, frozen=True):
    """Changes to VADER's ratings (None removes a word), and own lists for the counting scorers."""

    edits: tuple[tuple[str, float | None], ...] = ()
    own_lists: bool = False
    positive: str = ""
    negative: str = ""
    chinese_words: bool = True
    """Otherwise a Chinese entry counts wherever its characters stand, even inside another entry."""


class TypedText(Frozen, frozen=True):
    """A description that the user typed, and the values that they chose for the other columns."""

    text: str = ""
    values: tuple[tuple[str, float | str], ...] = ()


class HardCase(Frozen, frozen=True):
    text: str
    intended: Polarity
    kind: str = ""


Scorer = Literal["vader", "stock vader", "counting", "counting with negation"]
Scope = Literal["whole", "lowest", "highest", "mean"]
