"""Everything a user can set, as frozen, hashable structs. Imports nothing heavy."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, structs

from cycleswap_gui import limits

Kind = Literal["number", "category", "text", "date"]
Scorer = Literal["vader", "stock vader", "counting", "counting with negation"]
Seed = Annotated[int, Meta(ge=0, le=limits.SEED)]
Polarity = Literal["negative", "neutral", "positive"]


class Frozen(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Generated(Frozen, frozen=True, tag="built-in"):
    """A built-in data set. `rules` holds the world's rules that differ from the data set's own."""

    dataset: str
    rows: Annotated[int, Meta(ge=1, le=limits.ROWS)]
    seed: Seed
    rules: tuple[tuple[str, float], ...] = ()


class Skipped(Frozen, frozen=True):
    """A row of a file that is not in the table."""

    line: int
    reason: str
    text: str


class Cells:
    """An opened table's cells, as the text that its file held ("" where empty). Never changed.

    It compares by identity, so a workspace with a million rows is still a cheap cache key.
    `lines` gives each row's place in the file, counted from 1.
    """

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[Sequence[str]],
        lines: Sequence[int],
        skipped: Sequence[Skipped] = (),
    ) -> None:
        self.names = tuple(names)
        self.columns = tuple(columns)
        self.lines = lines
        self.skipped = tuple(skipped)


class Format(Frozen, frozen=True):
    """How one column's cells are read. None is open: the cells must settle it."""

    kind: Kind
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None


class Imported(Frozen, frozen=True, tag="imported"):
    """A user's table, with one format per column. `sample` rows are drawn with `seed`; 0 is all."""

    name: str
    cells: Cells
    formats: tuple[Format, ...]
    sample: Annotated[int, Meta(ge=0)] = 0
    seed: Seed = 0


Source = Generated | Imported


class Roles(Frozen, frozen=True):
    """What each column is for, by name. "" means that no column has the role."""

    text: str
    target: str
    others: tuple[str, ...] = ()
    group: str = ""
    time: str = ""
    archived: str = ""
    """The same text as it was recorded after the outcome. A model that reads it leaks."""
    task: Literal["number", "classes"] = "number"
    cut: float | None = None
    """With classes and a number target: the smallest value of the upper of two classes."""
    unit: str = ""


class Split(Frozen, frozen=True):
    """Which rows test a model: a held-out quarter, or each of `folds` parts in turn."""

    by: Literal["random", "group", "time"] = "random"
    folds: Annotated[int, Meta(ge=1, le=20)] = 1
    seed: Seed = 3


class Flag(Frozen, frozen=True):
    """A yes-or-no column: does the text hold one of these comma-separated words, or this pattern?"""

    name: str
    words: str
    pattern: bool = False


class Recipe(Frozen, frozen=True):
    """A named model: the table's other columns, plus the text features that are switched on."""

    name: str = ""
    sentiment: bool = False
    scorer: Scorer = "vader"
    length: bool = False
    keywords: bool = False
    flags: tuple[Flag, ...] = ()
    picked: Annotated[int, Meta(ge=0, le=200)] = 0
    """With keywords: how many more are picked from the training rows."""
    counts: bool = False
    tfidf: bool = False
    pairs: bool = False
    min_df: Annotated[int, Meta(ge=1)] = 3
    alpha: Annotated[float, Meta(gt=0)] = 1.0
    without: tuple[str, ...] = ()
    """Other columns that this model leaves out."""
    archived: bool = False
    """Reads the archived text, and so leaks."""

    @property
    def has_words(self) -> bool:
        return self.counts or self.tfidf

    @property
    def has_text(self) -> bool:
        return self.sentiment or self.length or self.keywords or self.has_words


class Lexicon(Frozen, frozen=True):
    """Changes to VADER's ratings (None removes a word), and own lists for the counting scorers."""

    edits: tuple[tuple[str, float | None], ...] = ()
    own_lists: bool = False
    positive: str = ""
    negative: str = ""


class Typed(Frozen, frozen=True):
    """A description that the user typed, and the values that they chose for the other columns."""

    text: str = ""
    values: tuple[tuple[str, float | str], ...] = ()


class HardCase(Frozen, frozen=True):
    text: str
    intended: Polarity
    kind: str = ""


class Workspace(Frozen, frozen=True):
    source: Source
    roles: Roles
    recipes: Annotated[tuple[Recipe, ...], Meta(min_length=1)]
    """The comparison. The first is the baseline."""
    draft: Recipe = Recipe()
    split: Split = Split()
    scaling: Literal["standardise", "powers of ten"] = "standardise"
    metric: str = ""
    reveal: bool = False
    lexicon: Lexicon = Lexicon()
    typed: Typed = Typed()
    pinned: tuple[Typed, ...] = ()
    hard_cases: tuple[HardCase, ...] | None = None
    """None is the list that ships with the app."""


LADDER = (
    Recipe("Baseline"),
    Recipe("+ Sentiment", sentiment=True),
    Recipe("+ Keywords", keywords=True, picked=20),
    Recipe("Bag of words", counts=True),
    Recipe("TF-IDF", tfidf=True),
)
"""The comparison that an opened table starts with."""

S = TypeVar("S", bound=Struct)


def changed(struct: S, path: str, value: Any) -> S:
    """A copy with the field at a dotted path, such as "draft.length", set to `value`."""
    field, _, rest = path.partition(".")
    return structs.replace(struct, **{field: changed(getattr(struct, field), rest, value) if rest else value})
