"""Everything a user can set, as frozen, hashable structs. Imports nothing heavy."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct, structs

from cycleswap_gui import limits
from cycleswap_gui.workspace.base import Flag as Flag
from cycleswap_gui.workspace.base import Frozen as Frozen
from cycleswap_gui.workspace.base import Seed
from cycleswap_gui.workspace.explore import Explore, ExploreLooking
from cycleswap_gui.workspace.leakage import Leakage, LeakageLooking

Kind = Literal["number", "category", "text", "date"]
Scorer = Literal["vader", "stock vader", "counting", "counting with negation"]
Scope = Literal["whole", "lowest", "highest", "mean"]
Learner = Literal["auto", "mean", "least squares", "ridge", "logistic", "tree", "forest", "boosting"]
Polarity = Literal["negative", "neutral", "positive"]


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
    sought: str = ""
    """Of two classes, the one that F1 and the threshold are about. "" leaves it to the names and the shares."""


class Split(Frozen, frozen=True):
    """Which rows test a model: a held-out quarter, or each of `folds` parts in turn."""

    by: Literal["random", "stratified", "group", "time"] = "random"
    folds: Annotated[int, Meta(ge=1, le=20)] = 1
    seed: Seed = 3


class Recipe(Frozen, frozen=True):
    """A named model: the table's other columns, the text features that are switched on, and a learner."""

    name: str = ""
    archived: bool = False
    """Reads the archived text, and so leaks."""
    without: tuple[str, ...] = ()
    """Other columns that this model leaves out."""
    logged: tuple[str, ...] = ()

    sentiment: bool = False
    scorer: Scorer = "vader"
    scope: Scope = "whole"
    length: bool = False
    keywords: bool = False
    flags: tuple[Flag, ...] = ()
    picked: Annotated[int, Meta(ge=0, le=200)] = 0
    """With keywords: how many more are picked from the training rows."""
    counts: bool = False
    tfidf: bool = False
    components: Annotated[int, Meta(ge=0, le=100)] = 0
    topics: Annotated[int, Meta(ge=0, le=30)] = 0

    pairs: bool = False
    within_sentences: bool = False
    min_df: Annotated[float, Meta(gt=0)] = 3
    """A number of training texts or, below 1, a share of them."""
    max_df: Annotated[float, Meta(gt=0, le=1)] = 1.0
    stop_words: bool = False
    own_stop_words: str = ""
    stem: bool = False
    sublinear: bool = False

    learner: Learner = "auto"
    alpha: Annotated[float, Meta(gt=0)] = 1.0
    balanced: bool = False
    depth: Annotated[int, Meta(ge=0, le=30)] = 0
    """0 is the learner's usual depth."""
    trees: Annotated[int, Meta(ge=1, le=1000)] = 100
    rate: Annotated[float, Meta(gt=0, le=1)] = 0.1
    log_target: bool = False

    @property
    def has_words(self) -> bool:
        return self.counts or self.tfidf

    @property
    def has_vocabulary(self) -> bool:
        return self.has_words or self.components + self.topics > 0

    @property
    def has_text(self) -> bool:
        return self.sentiment or self.length or self.keywords or self.has_vocabulary


def without_text(recipe: Recipe, classes: bool) -> Recipe:
    """The same learner on the other columns alone."""
    off = dict.fromkeys(("sentiment", "length", "keywords", "counts", "tfidf", "archived"), False)
    return structs.replace(recipe, components=0, topics=0, learner=learner_of(recipe, classes), **off)


USUAL_DEPTH: dict[Learner, int] = {"tree": 5, "forest": 12, "boosting": 3}


def learner_of(recipe: Recipe, classes: bool) -> Learner:
    """The learner that really runs. A linear choice follows the task."""
    if recipe.learner in ("mean", *USUAL_DEPTH):
        return recipe.learner
    if classes:
        return "logistic"
    if recipe.learner in ("auto", "logistic"):
        return "ridge" if recipe.has_words else "least squares"
    return recipe.learner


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


class Answer(Frozen, frozen=True):
    """What a student answered at one step of a lesson. `right` is None for an open question."""

    lesson: str
    step: str
    question: str
    answer: str
    right: bool | None = None


class Costs(Frozen, frozen=True):
    """What each kind of mistake costs, and the threshold; None is the cheapest one."""

    miss: Annotated[float, Meta(ge=0)] = 1.0
    false_alarm: Annotated[float, Meta(ge=0)] = 1.0
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None


class Looking(Frozen, frozen=True):
    """What is selected on screen. Changing it is not work: it is neither undone nor saved."""

    search: str = ""
    sort: str = ""
    descending: bool = False
    column: int = 0
    word: int = -1
    """A place in the typed text."""
    lexicon_search: str = ""
    lexicon_word: str = ""
    edited_only: bool = False
    scorer: str = ""
    hard_case: int = 0
    flag: int = 0
    model: int = -1
    """An index into the recipes; -1 is the best honest model."""
    many_splits: bool = False
    detail: str = ""
    of_class: str = ""
    by_column: str = ""
    proxy: str = ""
    controls: tuple[str, ...] | None = None
    rewrite: bool = False
    leakage: LeakageLooking = LeakageLooking()
    explore: ExploreLooking = ExploreLooking()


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
    costs: Costs = Costs()
    leakage: Leakage = Leakage()
    explore: Explore = Explore()
    answers: tuple[Answer, ...] = ()
    notes: str = ""
    looking: Looking = Looking()


LADDER = (
    Recipe("Baseline"),
    Recipe("+ Sentiment", sentiment=True),
    Recipe("+ Keywords", keywords=True, picked=20),
    Recipe("Bag of words", counts=True),
    Recipe("TF-IDF", tfidf=True),
)
"""The comparison that an opened table starts with."""

S = TypeVar("S", bound=Struct)
T = TypeVar("T")


def changed(struct: S, path: str, value: Any) -> S:
    """A copy with the field at a dotted path, such as "draft.length", set to `value`."""
    field, _, rest = path.partition(".")
    return structs.replace(struct, **{field: changed(getattr(struct, field), rest, value) if rest else value})


def text_of(w: Workspace, recipe: Recipe) -> str:
    return w.roles.archived if recipe.archived else w.roles.text


def others_of(w: Workspace, recipe: Recipe) -> list[str]:
    return [name for name in w.roles.others if name not in recipe.without]


def with_format(w: Workspace, column: int, **fields: Any) -> Workspace:
    """A copy in which one column of an opened table is read another way."""
    assert isinstance(w.source, Imported)
    return changed(
        w,
        "source.formats",
        swapped(w.source.formats, column, structs.replace(w.source.formats[column], **fields)),
    )


def with_text_role(w: Workspace, name: str) -> Workspace:
    """A category that becomes the text is read as text, since a category merges "GREAT" with "great"."""
    if isinstance(w.source, Imported) and name in w.source.cells.names:
        column = w.source.cells.names.index(name)
        if w.source.formats[column].kind == "category":
            w = with_format(w, column, kind="text")
    others = tuple(other for other in w.roles.others if other != name)
    return changed(w, "roles", structs.replace(w.roles, text=name, others=others))


def swapped(items: tuple[T, ...], index: int, *new: T) -> tuple[T, ...]:
    """A copy with the item at `index` replaced by any number of others."""
    return (*items[:index], *new, *items[index + 1 :])
