"""What Try a text shows for any scorer: highlights on the words, and how their values add up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from cycleswap_gui.panel import Bar, Bars, Panel, tr

MOST_BARS = 6
"""With more scored words than this, the weaker ones share one bar."""
Style = Literal["up", "down", "unrated", "hidden", "cause", "selected"]


@dataclass(frozen=True)
class Tint:
    """A highlight on the characters from `start` to `end` of the typed text. `strength` is from 0 to 1."""

    start: int
    end: int
    style: Style
    strength: float = 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class TryATextPanel(Panel):
    """The result, with the text that was scored and the highlights to draw on it."""

    text: str
    tints: tuple[Tint, ...]
    word: str
    """The selected word, as it would be entered in the lexicon."""


class ScoredWord(NamedTuple):
    """What one word adds to the sum. `start` is its place in the text, and None for a bar that is no single word."""

    label: str
    value: float
    start: int | None


def waterfall(
    words: Sequence[ScoredWord],
    selected: int | None,
    shown_as: Callable[[float], str],
    punctuation: float = 0,
) -> Bars:
    """Return the chart of how the words' values add up, in the text's order. `selected` is a word's start."""
    steps = list(words)
    if len(words) > MOST_BARS:
        ranked = sorted(words, key=lambda word: (word.start != selected, -abs(word.value)))
        own_bar = ranked[: MOST_BARS - 1]
        rest = [word for word in words if word not in own_bar]
        steps = [word for word in words if word in own_bar]
        steps.append(ScoredWord(f"{len(rest)} other words", sum(word.value for word in rest), None))
    if punctuation:
        steps.append(ScoredWord(tr("and_marks"), punctuation, None))

    bars = []
    total = 0.0
    for label, value, start in steps:
        bars.append(Bar(label, value, shown_as(value), "up" if value > 0 else "down", start=total, key=start))
        total += value
    bars.append(Bar(tr("sum"), total, shown_as(total), "honest"))
    return Bars("What each word adds to the sum", "", tuple(bars), selected, id="sum")
