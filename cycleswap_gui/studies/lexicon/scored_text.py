"""What Try a text shows for any scorer: marks on the words, and how their values add up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from cycleswap_gui.panel import Bar, Bars, Panel, tr

MOST_BARS = 6
Style = Literal["up", "down", "unrated", "hidden", "cause", "selected"]


@dataclass(frozen=True)
class Tint:
    start: int
    end: int
    style: Style
    strength: float = 1.0


@dataclass(frozen=True, eq=False, kw_only=True)
class TryATextPanel(Panel):
    text: str
    tints: tuple[Tint, ...]
    word: str
    """The selected word, as it would be entered in the lexicon."""


def waterfall(
    words: Sequence[tuple[str, float, int]],
    selected: int | None,
    shown_as: Callable[[float], str],
    punctuation: float = 0,
) -> Bars:
    """`words` has each scored word, its value and its place in the text. `selected` is such a place."""
    shown = list(words)
    if len(words) > MOST_BARS:
        strongest = sorted(words, key=lambda word: (word[2] != selected, -abs(word[1])))[: MOST_BARS - 1]
        shown = [word for word in words if word in strongest]
    parts: list[tuple[str, float, int | None]] = list(shown)
    if rest := [word for word in words if word not in shown]:
        parts.append((f"{len(rest)} other words", sum(value for _, value, _ in rest), None))
    if punctuation:
        parts.append((tr("and_marks"), punctuation, None))

    bars, total = [], 0.0
    for label, value, key in parts:
        bars.append(Bar(label, value, shown_as(value), "up" if value > 0 else "down", start=total, key=key))
        total += value
    bars.append(Bar(tr("sum"), total, shown_as(total), "honest"))
    return Bars("What each word adds to the sum", "", tuple(bars), selected, id="sum")
