"""What a model is made of, and how it is tested."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple, TypeVar

from msgspec import Meta, structs

from cycleswap_gui import screen_hints
from cycleswap_gui.workspace.base import Frozen, Seed
from cycleswap_gui.workspace.data import Roles
from cycleswap_gui.workspace.lexicon import Scope, Scorer

TargetScale = Literal["as it is", "log", "capped"]
Learner = Literal["auto", "mean", "least squares", "ridge", "logistic", "tree", "forest", "boosting"]
LEAST_TEST_SHARE = 0.01
MOST_TEST_SHARE = 0.9


class Split(Frozen, frozen=True):
    """Which rows test a model: a held-out share, or each of `folds` parts in turn."""

    by: Literal["random", "stratified", "group", "time"] = "random"
    folds: Annotated[int, Meta(ge=1, le=20)] = 1
    seed: Seed = 3
    new_groups: bool = False
    """A split by time also keeps each group on one side."""
    test_share: Annotated[float, Meta(ge=LEAST_TEST_SHARE, le=MOST_TEST_SHARE)] = 0.25
    copies_together: bool = False
    """Copies of a text, and one person's texts, stay on one side."""

    @property
    def apart(self) -> tuple[str, ...]:
        """The roles whose columns it keeps apart: group, time, both or neither."""
        if self.by == "time":
            return ("time", "group") if self.new_groups else ("time",)
        return ("group",) if self.by == "group" else ()

    def keeping(self, roles: Collection[str]) -> "Split":
        """The same split, with just these roles kept apart."""
        if "time" in roles:
            return structs.replace(self, by="time", new_groups="group" in roles)
        if "group" in roles:
            return structs.replace(self, by="group", new_groups=False)
        if self.apart:
            return structs.replace(self, by="random", new_groups=False)
        return structs.replace(self, new_groups=False)


class Flag(Frozen, frozen=True):
    """A yes-or-no column: does the text hold one of these comma-separated words, or this pattern?"""

    name: str
    words: str
    pattern: bool = False
    skip_negated: bool = False

    @property
    def title(self) -> str:
        return self.name or self.words


@dataclass(frozen=True)
class Feature:
    """What a kind of text feature declares about itself, on the field of `Recipe` that switches it on.

    Views ask a recipe about these traits, and never ask which kinds it has. `engine/features/FIELD.py` makes
    the kind's columns.
    """

    describe: Callable[["Recipe"], str]
    vocabulary: bool = False
    """It reads the word options."""
    wide: bool = False
    """It has so many columns that the usual learner is ridge."""
    reads_numbers: bool = True
    """Digits in a text can reach the model through it."""
    knows_new_words: bool = False
    """It can use a word that is in no training text."""
    slow: bool = False
    """It takes milliseconds to read a sentence, so a view shows its predictions first and their explanations later."""
    explained_by_sentence: bool = False
    """It reads words in their context, so views give the effects of sentences and clauses, and not of words."""
    method_note: str = ""
    """How it works, for a view in which the names of its columns do not show that."""
    coefficients_note: str = ""
    """What a table of coefficients says in place of its columns, if they have no names."""


SENTENCE_EMBEDDING = Feature(
    lambda _: "meaning",
    wide=True,
    knows_new_words=True,
    slow=True,
    explained_by_sentence=True,
    method_note="A pretrained model turns each sentence into 384 numbers, and a text gets the average of its sentences. "
    "Texts that mean similar things get similar numbers.",
    coefficients_note=f"Meaning's 384 columns have no names. {screen_hints.SEE_STRONGEST_SENTENCES}",
)


def _sentiment(recipe: "Recipe") -> str:
    """The sentiment feature in words, such as "sentiment" or "lowest sentence (stock VADER)"."""
    scored = "sentiment" if recipe.scope == "whole" else f"{recipe.scope} sentence"
    if recipe.scorer == "vader":
        return scored
    return f"{scored} ({recipe.scorer.replace('vader', 'VADER')})"


def _keywords(recipe: "Recipe") -> str:
    """The keyword features in words, such as "flags + 20 keywords"."""
    parts = []
    if recipe.flags:
        parts.append("flags")
    if recipe.picked:
        parts.append(f"{recipe.picked} keywords")
    return " + ".join(parts)


_SENTIMENT = Feature(_sentiment, reads_numbers=False)
_LENGTH = Feature(lambda _: "length", reads_numbers=False)
_KEYWORDS = Feature(_keywords)
_COUNTS = Feature(
    lambda recipe: "words and pairs" if recipe.pairs else "bag of words", vocabulary=True, wide=True
)
_TFIDF = Feature(lambda recipe: "TF-IDF of pairs" if recipe.pairs else "TF-IDF", vocabulary=True, wide=True)
_CHARACTERS = Feature(lambda _: "character n-grams", vocabulary=True, wide=True)
_COMPONENTS = Feature(lambda recipe: f"{recipe.components} components", vocabulary=True)
_TOPICS = Feature(lambda recipe: f"{recipe.topics} topics", vocabulary=True)


T = TypeVar("T")
TextOption = Annotated[T, "text"]
"""A setting that only text features read."""


class Recipe(Frozen, frozen=True):
    """A named model: the table's other columns, the text features that are switched on, and a learner."""

    name: str = ""
    archived: TextOption[bool] = False
    """Reads the archived text, and so leaks."""
    without: tuple[str, ...] = ()
    """Other columns that this model leaves out."""
    logged: tuple[str, ...] = ()
    """Other columns whose log this model reads."""
    without_texts: TextOption[tuple[str, ...]] = ()
    """Text columns that this model leaves out."""

    sentiment: Annotated[bool, _SENTIMENT] = False
    scorer: TextOption[Scorer] = "vader"
    scope: TextOption[Scope] = "whole"
    length: Annotated[bool, _LENGTH] = False
    keywords: Annotated[bool, _KEYWORDS] = False
    flags: TextOption[tuple[Flag, ...]] = ()
    picked: TextOption[Annotated[int, Meta(ge=0, le=200)]] = 0
    """With keywords: how many more are picked from the training rows."""
    counts: Annotated[bool, _COUNTS] = False
    tfidf: Annotated[bool, _TFIDF] = False
    characters: Annotated[bool, _CHARACTERS] = False
    meaning: Annotated[bool, SENTENCE_EMBEDDING] = False
    components: Annotated[int, Meta(ge=0, le=100), _COMPONENTS] = 0
    topics: Annotated[int, Meta(ge=0, le=30), _TOPICS] = 0

    pairs: TextOption[bool] = False
    within_sentences: TextOption[bool] = False
    min_df: TextOption[Annotated[float, Meta(gt=0)]] = 3
    """A number of training texts or, below 1, a share of them."""
    max_df: TextOption[Annotated[float, Meta(gt=0, le=1)]] = 1.0
    stop_words: TextOption[bool] = False
    own_stop_words: TextOption[str] = ""
    stem: TextOption[bool] = False
    sublinear: TextOption[bool] = False
    chinese_words: TextOption[bool] = True
    """Chinese is cut into words, and not into characters and their pairs."""

    learner: Learner = "auto"
    alpha: Annotated[float, Meta(gt=0)] = 1.0
    balanced: bool | None = False
    """True gives each class the same weight. None gives each row the same, and moves the decision if the metric is F1."""
    depth: Annotated[int, Meta(ge=0, le=30)] = 0
    """0 is the learner's usual depth."""
    trees: Annotated[int, Meta(ge=1, le=1000)] = 100
    rate: Annotated[float, Meta(gt=0, le=1)] = 0.1
    """The learning rate of gradient boosting."""
    log_target: bool = False
    """This model alone predicts the log, whatever the comparison's scale. Only files and lessons set it."""
    tuned: bool = False
    """Alpha is chosen by cross-validation on the training rows."""
    spare_others: TextOption[bool] = False
    """Alpha is for the text's columns. The other columns have alpha 1."""

    @property
    def features(self) -> dict[str, Feature]:
        """The kinds that are switched on, by their fields."""
        return {field: kind for field, kind in FEATURES.items() if getattr(self, field)}

    @property
    def has_vocabulary(self) -> bool:
        """Does any of its features read the word options, such as `min_df`?"""
        return any(kind.vocabulary for kind in self.features.values())

    @property
    def knows_new_words(self) -> bool:
        """Whether any of its features can use a word that is in no training text."""
        return any(kind.knows_new_words for kind in self.features.values())

    @property
    def is_slow(self) -> bool:
        """Whether any of its features is so slow to read a text that explanations should come after predictions."""
        return any(kind.slow for kind in self.features.values())

    @property
    def explained_by_sentence(self) -> bool:
        """Whether its predictions are explained by sentences and clauses, and not by single words."""
        return any(kind.explained_by_sentence for kind in self.features.values())

    @property
    def method_note(self) -> str:
        """How those of its features work that need an explanation. Empty if none does."""
        return " ".join(kind.method_note for kind in self.features.values() if kind.method_note)

    @property
    def coefficients_note(self) -> str:
        """What to say in place of the coefficients of its columns that have no names. Empty if all have names."""
        return " ".join(kind.coefficients_note for kind in self.features.values() if kind.coefficients_note)

    @property
    def used_flags(self) -> list[Flag]:
        """The flags that become columns: those with words, if keywords are switched on."""
        return [flag for flag in self.flags if flag.words.strip()] if self.keywords else []

    @property
    def has_text(self) -> bool:
        return bool(self.features)

    def texts(self, roles: Roles) -> list[str]:
        """The columns that its text features read: at least one. The archived text stands for the main one."""
        names = [name for name in roles.texts if name not in self.without_texts] or roles.texts
        return [roles.archived if self.archived and name == roles.text else name for name in names]


_ANNOTATIONS = {field: getattr(hint, "__metadata__", ()) for field, hint in Recipe.__annotations__.items()}
"""For each field of a recipe: what `Annotated` adds to its type."""
FEATURES = {
    field: extra for field, extras in _ANNOTATIONS.items() for extra in extras if isinstance(extra, Feature)
}
"""Every kind of text feature, by the field that switches it on."""
_TEXT_OPTIONS = [field for field, extras in _ANNOTATIONS.items() if "text" in extras]


def without_text(recipe: Recipe, classes: bool) -> Recipe:
    """The same learner on the other columns alone, with no name."""
    defaults = {field: getattr(Recipe(), field) for field in (*FEATURES, *_TEXT_OPTIONS)}
    if recipe.spare_others:  # its alpha was for the text's columns, and the other columns had alpha 1
        defaults |= {"alpha": 1.0, "tuned": False}
    return structs.replace(recipe, name="", learner=learner_of(recipe, classes), **defaults)


class LearnerCard(NamedTuple):
    """How a learner is named: by its `title` in a list, and by its `phrase` in a sentence."""

    title: str
    phrase: str
    settings: tuple[str, ...] = ()
    """The fields of a recipe that it reads."""


LEARNERS: dict[Learner, LearnerCard] = {
    "mean": LearnerCard("Always the mean", "the same prediction for every row"),
    "least squares": LearnerCard("Least squares", "least squares"),
    "ridge": LearnerCard("Ridge", "ridge regression", ("alpha",)),
    "logistic": LearnerCard("Logistic regression", "logistic regression", ("alpha",)),
    "tree": LearnerCard("Decision tree", "one decision tree", ("depth",)),
    "forest": LearnerCard("Random forest", "a random forest", ("trees", "depth")),
    "boosting": LearnerCard("Gradient boosting", "boosted trees", ("trees", "depth", "rate")),
}
USUAL_DEPTH: dict[Learner, int] = {"tree": 5, "forest": 12, "boosting": 3}
MEASURES = {
    "number": {"rmse": "RMSE", "mae": "MAE", "r2": "R²"},
    "classes": {"accuracy": "Accuracy", "f1": "F1", "auc": "AUC"},
}
"""For each task: the key and the title of each measure, the usual one first."""


def learner_of(recipe: Recipe, classes: bool) -> Learner:
    """The learner that really runs.

    Trees and the mean run as they are chosen. Any linear choice is logistic regression if the target has `classes`.
    For a number, "auto" is ridge if a feature has very many columns, and otherwise least squares.
    """
    if recipe.learner in ("mean", *USUAL_DEPTH):
        return recipe.learner
    if classes:
        return "logistic"
    if recipe.learner in ("auto", "logistic"):
        return "ridge" if any(kind.wide for kind in recipe.features.values()) else "least squares"
    return recipe.learner


def learner_settings(recipe: Recipe, classes: bool) -> dict[str, float]:
    """The settings that the learner really runs with."""
    learner = learner_of(recipe, classes)
    recipe = structs.replace(recipe, depth=recipe.depth or USUAL_DEPTH.get(learner, 0))
    return {field: getattr(recipe, field) for field in LEARNERS[learner].settings}


def spares_others(recipe: Recipe, classes: bool) -> bool:
    """Has the learner an alpha, which acts on the text's columns alone?"""
    return recipe.spare_others and "alpha" in learner_settings(recipe, classes)


class Costs(Frozen, frozen=True):
    """What each kind of mistake costs, and the threshold; None is the cheapest one."""

    miss: Annotated[float, Meta(ge=0)] = 1.0
    false_alarm: Annotated[float, Meta(ge=0)] = 1.0
    threshold: Annotated[float, Meta(ge=0, le=1)] | None = None


TUNED = Recipe(tuned=True, spare_others=True, balanced=None)
"""The learner's settings that every model of an opened table starts with."""
MEANING = structs.replace(TUNED, name="Meaning", meaning=True)
LADDER = (
    structs.replace(TUNED, name="Baseline"),
    structs.replace(TUNED, name="+ Sentiment", sentiment=True),
    structs.replace(TUNED, name="+ Keywords", keywords=True, picked=20, learner="ridge"),
    structs.replace(TUNED, name="Bag of words", counts=True),
    structs.replace(TUNED, name="TF-IDF", tfidf=True),
)
"""The comparison that an opened table starts with."""
