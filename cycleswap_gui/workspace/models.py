"""What a model is made of, and how it is tested."""

from typing import Annotated, Literal

from msgspec import Meta, structs

from cycleswap_gui.workspace.base import Frozen, Seed
from cycleswap_gui.workspace.lexicon import Scope, Scorer

Learner = Literal["auto", "mean", "least squares", "ridge", "logistic", "tree", "forest", "boosting"]


class Split(Frozen, frozen=True):
    """Which rows test a model: a held-out quarter, or each of `folds` parts in turn."""

    by: Literal["random", "stratified", "group", "time"] = "random"
    folds: Annotated[int, Meta(ge=1, le=20)] = 1
    seed: Seed = 3


class Flag(Frozen, frozen=True):
    """A yes-or-no column: does the text hold one of these comma-separated words, or this pattern?"""

    name: str
    words: str
    pattern: bool = False
    skip_negated: bool = False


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


class Costs(Frozen, frozen=True):
    """What each kind of mistake costs, and the threshold; None is the cheapest one."""

    miss: Annotated[float, Meta(ge=0)] = 1.0
    false_alarm: Annotated[float, Meta(ge=0)] = 1.0
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None


LADDER = (
    Recipe("Baseline"),
    Recipe("+ Sentiment", sentiment=True),
    Recipe("+ Keywords", keywords=True, picked=20),
    Recipe("Bag of words", counts=True),
    Recipe("TF-IDF", tfidf=True),
)
"""The comparison that an opened table starts with."""
