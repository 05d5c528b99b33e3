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
    """A sentence that word lists find hard, with the polarity that its writer meant and the `kind` of difficulty."""

    text: str
    intended: Polarity
    kind: str = ""


Scorer = Literal["vader", "stock vader", "counting", "counting with negation"]
"""How a text gets its sentiment. "stock vader" is VADER without the user's edits."""
Scope = Literal["whole", "lowest", "highest", "mean"]
"""What is scored: the whole text, or each sentence, of which the lowest, highest or mean score is taken."""
