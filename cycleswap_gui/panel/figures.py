"""What a study returns: a sentence and its figures. The window and the exports both draw these.

Everything here is frozen, and holds plain text, never markup.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, Self, TypeVar

from cycleswap_gui.workspace import Flag, Workspace

Tone = Literal["honest", "leak", "baseline", "up", "down", "accent", "sky", "purple", "unseen"]
"""A meaning, which the theme turns into a colour. "leak" is also hatched, and "unseen" has a dashed line."""

COLOURS: dict[Tone, str] = {
    "honest": "#0072b2",
    "leak": "#d55e00",
    "baseline": "#8a9099",
    "up": "#009e73",
    "down": "#cc79a7",
    "accent": "#e69f00",
    "sky": "#56b4e9",
    "purple": "#cc79a7",
    "unseen": "#8a9099",
}
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""

T = TypeVar("T")
Array = Any
"""A numpy array."""


class Lazy(Sequence[T], Generic[T]):
    """`make` of each item, worked out when it is asked for."""

    def __init__(self, items: Any, make: Callable[[Any], T]) -> None:
        self._items, self._make = items, make

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Lazy(self._items[index], self._make)
        return self._make(self._items[index])


@dataclass(frozen=True, eq=False)
class Evidence:
    """The texts behind a number: of `rows` (None is all), those with the word or the flag, if one is given."""

    title: str
    rows: Array | None = None
    word: str = ""
    tokeniser: Hashable | None = None
    flag: Flag | None = None
    column: str = ""
    """The text column, if it is not the one with the text role."""

    @classmethod
    def in_training(cls, word: str, train: Array, column: str, tokeniser: Hashable | None = None) -> Self:
        return cls(f"Training texts with “{word}”", train, word, tokeniser, column=column)


@dataclass(frozen=True, eq=False)
class Action:
    """A link that makes one undoable change, in any view. A Grid or a Passage can hand it over."""

    label: str
    change: Callable[[Workspace], Workspace]


@dataclass(frozen=True)
class Bar:
    """Runs from `start` to `start + value`, with whiskers of `margin` either side of its end."""

    label: str
    value: float
    text: str
    """If it shows a number, it is a `wording.Cell`, so that an assignment's key can take the number as shown."""
    tone: Tone = "honest"
    margin: float = 0.0
    start: float = 0.0
    evidence: Evidence | None = None
    key: Hashable | None = None
    """Handed to the view when the bar is chosen."""
    lean: float = 0.0
    """How far the middle of the whiskers is above the bar's end."""

    @property
    def end(self) -> float:
        return self.start + (self.value if math.isfinite(self.value) else 0)

    @property
    def whiskers(self) -> tuple[float, ...]:
        """Where the two end, if it has them."""
        shown = self.margin > 0 and math.isfinite(self.margin + self.value)
        return (self.end + self.lean - self.margin, self.end + self.lean + self.margin) if shown else ()

    @property
    def reach(self) -> tuple[float, float]:
        """The lowest and the highest value that it covers."""
        return min(self.start, self.end, *self.whiskers), max(self.start, self.end, *self.whiskers)


@dataclass(frozen=True, eq=False)
class _Titled:
    title: str
    id: str = field(default="", kw_only=True)
    """Tells it from the other figures of its view, whatever its title says."""
    caveat: str = field(default="", kw_only=True)
    """A sentence that goes wherever the figure is shown, copied or saved."""


@dataclass(frozen=True, eq=False)
class Bars(_Titled):
    axis: str
    bars: tuple[Bar, ...]
    selected: Hashable | None = None


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    x: Array
    y: Array
    tone: Tone = "honest"
    style: Literal["points", "line", "dashed", "line and points", "bars"] = "points"
    rows: Array | None = None
    """Each point's row in the table, so that a click can show its text."""
    evidence: Sequence[Evidence] = ()
    """Or each point's own evidence."""
    width: float = 0.0
    """Of each upright bar, which stands on 0 with its middle at x."""


@dataclass(frozen=True)
class Mark:
    x: float
    y: float
    text: str


@dataclass(frozen=True, eq=False)
class Plot(_Titled):
    x_axis: str
    y_axis: str
    series: tuple[Series, ...]
    marks: tuple[Mark, ...] = ()
    x_ticks: tuple[tuple[float, str], ...] = ()
    y_ticks: tuple[tuple[float, str], ...] = ()
    handle: float | None = None
    """The place of an upright line that the user can drag."""
    faint: bool = False
    """The lines matter most, so they are bold, and the points are faint."""


@dataclass(frozen=True, eq=False)
class Grid(_Titled):
    """A table of text. `rows` may be any sequence, so that a million rows are formatted only when shown.

    `evidence`, `keys` and `tones` are empty, or have an entry per row.
    """

    headers: tuple[str, ...]
    rows: Sequence[Sequence[str]]
    numeric: frozenset[int] = frozenset()
    wide: int | None = None
    """The column that takes the spare width."""
    wrap: bool = False
    evidence: Sequence[Evidence | None] = ()
    keys: Sequence[Hashable] = ()
    tones: Sequence[Tone | None] = ()
    selected: Hashable | None = None
    actions: Sequence[Hashable | None] = ()
    """Makes the last column a link: each row's entry is handed to the view when its link is clicked."""
    sort_keys: tuple[str, ...] = ()
    sorted_by: tuple[str, bool] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Heatmap(Grid):
    """A square Grid that is drawn as coloured cells. Its first column names the rows, and the columns too.

    `shades` and `proofs` have an entry for each of the other cells. A shade is a tone and its strength, from 0 to 1.
    """

    across: str = ""
    """What the columns are, as the first header says what the rows are."""
    shades: Sequence[Sequence[tuple[Tone, float]]] = ()
    proofs: Sequence[Sequence[Evidence | None]] = ()


@dataclass(frozen=True)
class Passage:
    """`marks` are (start, end, tone) in `text`."""

    caption: str
    text: str
    marks: tuple[tuple[int, int, Tone], ...] = ()
    notes: tuple[tuple[int, str], ...] = ()
    """A mark's end, and a short text that is written small after that mark, such as a word's effect."""
    link: tuple[str, Hashable] | None = None
    """Words after the caption, and what is handed to the view when they are clicked."""


@dataclass(frozen=True, eq=False)
class Passages(_Titled):
    passages: tuple[Passage, ...]


Figure = Bars | Plot | Grid | Passages


class Claim(str):
    """A headline that `engine/claims.py` has decided. With `effect`, it says that something goes with the target."""

    effect: bool

    def __new__(cls, text: str, effect: object) -> Self:
        claim = super().__new__(cls, text)
        claim.effect = bool(effect)
        return claim


@dataclass(frozen=True, eq=False)
class Panel:
    """One view's result. `figures` are rows of figures, whose heights follow `heights`."""

    headline: str
    figures: tuple[tuple[Figure, ...], ...] = ()
    note: str = ""
    heights: tuple[int, ...] = ()
    widths: tuple[tuple[int, ...], ...] = ()
    folded: tuple[str, ...] = ()
    """The ids of figures that the view shows only on request. Lessons and reports can use them all the same."""
    warning: str = ""
    """A problem with a part of the result, which leaves the rest true."""
    partial: bool = False
    """More is to come: the view draws this much, and asks again."""
    checking: bool = False
    """Its leak marks are not final: the view draws it, and asks again once the scan is done."""
    offer: str = ""
    """If the view does not apply to this data: a built-in data set that shows it."""
    hint: str = ""
    """What to do with the mouse. It follows the note on screen, and is left out on paper."""

    def brief(self) -> "Panel":
        """Without the folded figures."""
        if not self.folded:
            return self
        kept = [[n for n, each in enumerate(row) if each.id not in self.folded] for row in self.figures]

        def of(rows: Sequence[Sequence[T]]) -> tuple[tuple[T, ...], ...]:
            return tuple(tuple(row[n] for n in ns) for row, ns in zip(rows, kept, strict=False) if ns)

        heights = tuple(height for height, ns in zip(self.heights, kept, strict=False) if ns)
        return replace(self, figures=of(self.figures), widths=of(self.widths), heights=heights, folded=())


TONES: tuple[Tone, ...] = ("honest", "accent", "up", "purple", "sky", "baseline")
