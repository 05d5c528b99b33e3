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
    """A sequence whose entry n is `make(items[n])`, calculated only when it is read."""

    def __init__(self, items: Any, make: Callable[[Any], T]) -> None:
        self._items = items
        self._make = make

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Any) -> Any:
        """One entry, or for a slice another lazy sequence."""
        if isinstance(index, slice):
            return Lazy(self._items[index], self._make)
        return self._make(self._items[index])


@dataclass(frozen=True, eq=False)
class Evidence:
    """Which texts to list when the user asks what is behind a number.

    They are the texts of `rows` (None means all rows). If `word` or `flag` is given, only the texts that have it
    are listed. `tokeniser` says how the texts are cut into words.
    """

    title: str
    rows: Array | None = None
    word: str = ""
    tokeniser: Hashable | None = None
    flag: Flag | None = None
    column: str = ""
    """The text column, if it is not the one with the text role."""
    by_test_error: bool = False
    """A model's errors on test rows chose these rows. Leaving one out would flatter it, so that is not offered."""

    @classmethod
    def in_training(cls, word: str, train: Array, column: str, tokeniser: Hashable | None = None) -> Self:
        """The training texts that contain `word`."""
        return cls(f"Training texts with “{word}”", train, word, tokeniser, column=column)


@dataclass(frozen=True, eq=False)
class Action:
    """A link that makes one undoable change, in any view. A Grid or a Passage can hand it over."""

    label: str
    change: Callable[[Workspace], Workspace]


@dataclass(frozen=True)
class Bar:
    """One horizontal bar, from `start` to `start + value`. Its whiskers reach `margin` to each side."""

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
    whisker_offset: float = 0.0
    """For an interval that is not symmetric: how far the middle of the whiskers is above the bar's end."""

    @property
    def end(self) -> float:
        """Where the bar ends. A bar with no value has no length."""
        return self.start + (self.value if math.isfinite(self.value) else 0)

    @property
    def whiskers(self) -> tuple[float, ...]:
        """The low and the high end of the whiskers, or () if the bar has none."""
        if self.margin <= 0 or not math.isfinite(self.margin + self.value):
            return ()
        middle = self.end + self.whisker_offset
        return middle - self.margin, middle + self.margin

    @property
    def reach(self) -> tuple[float, float]:
        """The lowest and the highest value that the bar and its whiskers cover."""
        return min(self.start, self.end, *self.whiskers), max(self.start, self.end, *self.whiskers)


@dataclass(frozen=True, eq=False)
class _Titled:
    """What every kind of figure has."""

    title: str
    id: str = field(default="", kw_only=True)
    """Tells it from the other figures of its view, whatever its title says."""
    caveat: str = field(default="", kw_only=True)
    """A sentence that goes wherever the figure is shown, copied or saved."""


@dataclass(frozen=True, eq=False)
class Bars(_Titled):
    """A chart of horizontal bars. `axis` is the title of its axis, and `selected` is the `key` of a bar."""

    axis: str
    bars: tuple[Bar, ...]
    selected: Hashable | None = None


@dataclass(frozen=True, eq=False)
class Series:
    """One set of points, one line or one set of upright bars in a Plot. `x` and `y` have shape (n_points,)."""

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
class Marker:
    """A ring that draws attention to one point of a Plot, with a text beside it."""

    x: float
    y: float
    text: str


@dataclass(frozen=True, eq=False)
class Plot(_Titled):
    """A chart with two axes. Without `x_ticks` or `y_ticks` (value, text), an axis is numbered automatically."""

    x_axis: str
    y_axis: str
    series: tuple[Series, ...]
    markers: tuple[Marker, ...] = ()
    x_ticks: tuple[tuple[float, str], ...] = ()
    y_ticks: tuple[tuple[float, str], ...] = ()
    handle: float | None = None
    """The place of an upright line that the user can drag."""
    faint: bool = False
    """Whether the points are faint and the lines bold, because the lines matter most."""


@dataclass(frozen=True, eq=False)
class Grid(_Titled):
    """A table of text. `rows` may be any sequence, so that a million rows are formatted only when shown.

    `evidence`, `keys` and `tones` are empty, or have an entry per row.
    """

    headers: tuple[str, ...]
    rows: Sequence[Sequence[str]]
    numeric: frozenset[int] = frozenset()
    """The indices of the columns that hold numbers, which are aligned to the right."""
    wide: int | None = None
    """The column that takes the spare width."""
    wrap: bool = False
    """Whether a long cell continues on further lines. Otherwise it is cut to one line."""
    evidence: Sequence[Evidence | None] = ()
    keys: Sequence[Hashable] = ()
    """What is handed to the view when a row is selected. `selected` is one of these."""
    tones: Sequence[Tone | None] = ()
    selected: Hashable | None = None
    actions: Sequence[Hashable | None] = ()
    """Makes the last column a link: each row's entry is handed to the view when its link is clicked."""
    sort_keys: tuple[str, ...] = ()
    """For a table that the user can sort: what is handed to the view when each header is clicked."""
    sorted_by: tuple[str, bool] | None = None
    """The sort key in use, and whether the order is descending."""
    on_paper: "Grid | None" = None
    """What a report or a handout prints in its place, if these rows are only for browsing on screen."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Heatmap(Grid):
    """A square Grid that is drawn as coloured cells. Its first column names the rows, and the columns too.

    `shades` and `cell_evidence` have an entry for each of the other cells. A shade is a tone and its strength, from 0 to 1.
    """

    across: str = ""
    """What the columns are, as the first header says what the rows are."""
    shades: Sequence[Sequence[tuple[Tone, float]]] = ()
    cell_evidence: Sequence[Sequence[Evidence | None]] = ()


@dataclass(frozen=True)
class Passage:
    """One quoted text, under a caption."""

    caption: str
    text: str
    highlights: tuple[tuple[int, int, Tone], ...] = ()
    """The start, end and tone of each highlighted part of `text`."""
    notes: tuple[tuple[int, str], ...] = ()
    """A highlight's end, and a short text that is written small after it, such as a word's effect."""
    link: tuple[str, Hashable] | None = None
    """Words after the caption, and what is handed to the view when they are clicked."""


@dataclass(frozen=True, eq=False)
class Passages(_Titled):
    """A list of quoted texts."""

    passages: tuple[Passage, ...]


Figure = Bars | Plot | Grid | Passages


class Claim(str):
    """A headline that `engine/claims.py` has decided. With `effect`, it says that something goes with the target."""

    effect: bool

    def __new__(cls, text: str, effect: object) -> Self:
        """Make the headline. `effect` may be any truth value, such as NumPy's."""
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
    """Its leak labels are not final: the view draws it, and asks again once the scan is done."""
    offer: str = ""
    """If the view does not apply to this data: a built-in data set that shows it."""
    hint: str = ""
    """What to do with the mouse. It follows the note on screen, and is left out on paper."""

    def brief(self) -> "Panel":
        """The same panel without its folded figures, and without the rows that are then empty."""
        if not self.folded:
            return self
        figures = []
        heights = []
        widths = []
        for index, row in enumerate(self.figures):
            kept = [place for place, figure in enumerate(row) if figure.id not in self.folded]
            if not kept:
                continue
            figures.append(tuple(row[place] for place in kept))
            if index < len(self.heights):
                heights.append(self.heights[index])
            if index < len(self.widths):
                widths.append(tuple(self.widths[index][place] for place in kept))
        return replace(self, figures=tuple(figures), heights=tuple(heights), widths=tuple(widths), folded=())


TONES: tuple[Tone, ...] = ("honest", "accent", "up", "purple", "sky", "baseline")
"""The tones, in order, for series that only need to differ from each other."""
