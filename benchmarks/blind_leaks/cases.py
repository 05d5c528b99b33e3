"""What both banks share: the real tasks, the `Case`, and the measure of a leak's strength."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

LONGEST_TEXT = 1200
SAMPLE_SIZE = 1000
STATED_RATING = r"\bstars?\b|\d\s*/\s*(?:5|10)\b|out of (?:5|10|five|ten)\b"


@dataclass(frozen=True, eq=False)
class Case:
    """One table, with a planted leak or (when `where` is empty) without one."""

    name: str  # the mechanism and the table, in plain words
    table: pd.DataFrame  # with the leak
    honest: pd.DataFrame  # the same task and column names without the leak
    text: str  # the text column that models read
    target: str
    classes: bool
    others: tuple[str, ...]  # other columns that the models read
    where: str  # "text", "column", "rows", "labels", or "" for no leak
    columns: tuple[str, ...]  # the columns that carry the leak
    rows: np.ndarray  # boolean: the rows of `table` that carry the planted trait
    markers: tuple[str, ...]  # for "text": the fixed strings that were planted, if any


@dataclass(frozen=True)
class Recipe:
    """Which real table and columns make a task."""

    source: str
    text: str
    target: str
    classes: bool
    focus: str = ""  # the class that one-sided plants go to
    others: tuple[str, ...] = ()
    balanced: bool = False


RECIPES = {
    "bike prices": Recipe("bikes", "description", "price", False),
    "bike price bands": Recipe("bikes", "description", "band", True, "dear"),
    "wine prices": Recipe("wine", "description", "price", False, others=("varietal",)),
    "wine points": Recipe("wine", "description", "points", False),
    "wine grades": Recipe("wine", "description", "grade", True, "outstanding", ("varietal",)),
    "wine vintages": Recipe("wine", "description", "vintage", True, "older", balanced=True),
    "clothing ratings": Recipe("clothing", "Review Text", "Rating", False, others=("Division Name",)),
    "clothing advice": Recipe("clothing", "Review Text", "Recommended", True, "no", balanced=True),
    "clothing departments": Recipe("clothing", "Review Text", "Department Name", True, "Tops", balanced=True),
    "hotel ratings": Recipe("hotels", "text", "rating", False, others=("traveller_type",)),
    "hotel verdicts": Recipe("hotels", "text", "verdict", True, "unhappy", balanced=True),
    "hotel travellers": Recipe("hotels", "text", "traveller_type", True, "Family"),
    "amazon ratings": Recipe("amazon", "reviewText", "overall", False, others=("category",)),
    "amazon verdicts": Recipe("amazon", "reviewText", "verdict", True, "critical", balanced=True),
    "airline ratings": Recipe("airlines", "review", "rating", False, others=("cabin",)),
    "airline advice": Recipe("airlines", "review", "recommended", True, "NO", ("cabin",)),
    "financial tone": Recipe("finance", "sentence", "label", True, "positive"),
    "newswire topics": Recipe("newswire", "text", "topic", True, "trade", balanced=True),
    "tweet scores": Recipe("tweets", "tweet", "score", False),
    "tweet moods": Recipe("tweets", "tweet", "mood", True, "negative"),
}


def read_bikes(folder: Path) -> pd.DataFrame:
    """Bicycle adverts, with their own price and every sum in dollars taken out of the text."""
    table = pd.read_csv(folder / "craigslist_bikes.csv.gz").dropna(subset="description")
    table["description"] = [
        re.sub(rf"\$\s*\d[\d,.]*|\d[\d,.]*\s*\$|(?<!\d)(?:{price}|{price:,})(?!\d)", "", text)
        for text, price in zip(table["description"], table["price"], strict=True)
    ]
    return table.assign(band=pd.qcut(table["price"], 3, labels=["cheap", "middling", "dear"]).astype(str))


def read_wine(folder: Path) -> pd.DataFrame:
    """Wine reviews up to $150, without those that name a sum of money."""
    table = pd.read_csv(folder / "wine_reviews.csv.gz").dropna(subset=["description", "price", "year"])
    table = table[(table["price"] <= 150) & ~table["description"].str.contains("$", regex=False)]
    return table.assign(
        grade=np.where(table["points"] >= 90, "outstanding", "ordinary"),
        vintage=np.where(table["year"] <= 2011, "older", "younger"),
    )


def read_clothing(folder: Path) -> pd.DataFrame:
    """Clothing reviews from the four large departments."""
    table = pd.read_csv(folder / "clothing_reviews.csv.gz")
    table = table[table["Department Name"].isin(["Tops", "Dresses", "Bottoms", "Intimate"])]
    return table.assign(Recommended=np.where(table["Recommended IND"] == 1, "yes", "no"))


def read_hotels(folder: Path) -> pd.DataFrame:
    """Reviews of Boston hotels."""
    table = pd.read_csv(folder / "hotel_reviews_boston.csv.gz")
    return table.assign(verdict=np.where(table["rating"] < 8, "unhappy", "happy"))


def read_amazon(folder: Path) -> pd.DataFrame:
    """Reviews of magazines and gift cards."""
    table = pd.read_csv(folder / "amazon_reviews.csv.gz")
    return table.assign(verdict=np.where(table["overall"] < 5, "critical", "delighted"))


def read_airlines(folder: Path) -> pd.DataFrame:
    """Reviews of five airlines."""
    return pd.read_csv(folder / "airlines_cp1252.csv", encoding="cp1252")


def read_finance(folder: Path) -> pd.DataFrame:
    """Sentences from financial news."""
    return pd.read_csv(folder / "financial_phrasebank.csv.gz")


def read_newswire(folder: Path) -> pd.DataFrame:
    """Stories whose first topic is one of six, one story for each headline."""
    table = pd.read_csv(folder / "reuters_1987.csv.gz").drop_duplicates("title")
    table = table.assign(topic=table["topics"].str.split(";").str[0])
    return table[table["topic"].isin(["crude", "trade", "money-fx", "interest", "grain", "ship"])]


def read_tweets(folder: Path) -> pd.DataFrame:
    """Tweets with their raters' mean score."""
    table = pd.read_csv(folder / "vader_tweets.txt", sep="\t", names=["id", "score", "tweet"], quoting=3)
    mood = pd.cut(table["score"], [-5, -0.5, 0.5, 5], labels=["negative", "neutral", "positive"])
    return table.assign(score=table["score"].round(2), mood=mood.astype(str))


READERS = {
    "bikes": read_bikes,
    "wine": read_wine,
    "clothing": read_clothing,
    "hotels": read_hotels,
    "amazon": read_amazon,
    "airlines": read_airlines,
    "finance": read_finance,
    "newswire": read_newswire,
    "tweets": read_tweets,
}


@cache
def whole_table(folder: Path, name: str) -> pd.DataFrame:
    """Every usable row of a task: short enough, with no stated rating, and with no repeated text."""
    recipe = RECIPES[name]
    table = READERS[recipe.source](folder)[[recipe.text, *recipe.others, recipe.target]].dropna()
    texts = table[recipe.text].str.split().str.join(" ").str[:LONGEST_TEXT].str.strip()
    table = table.assign(**{recipe.text: texts})

    # A shared opening or ending also catches most reposts with small edits.
    letters = texts.str.lower().str.replace(r"[^a-z]", "", regex=True)
    repeated = letters.str[:50].duplicated() | letters.str[-80:].duplicated()
    states_rating = texts.str.contains(STATED_RATING, case=False)
    return table[~repeated & ~states_rating & (letters.str.len() >= 10)].reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class Task:
    """A seeded sample of a real table, with the steps that the plants have in common."""

    name: str
    recipe: Recipe
    table: pd.DataFrame
    spare: pd.DataFrame  # the usable rows that are not in the sample
    rng: np.random.Generator

    def __len__(self) -> int:
        return len(self.table)

    @property
    def texts(self) -> pd.Series:
        """The text column."""
        return self.table[self.recipe.text]

    @property
    def y(self) -> pd.Series:
        """The target column."""
        return self.table[self.recipe.target]

    def first(self, count: int) -> "Task":
        """The same task with fewer rows, which leaves room for copies."""
        return replace(self, table=self.table.head(count))

    def chance(self, share: float | np.ndarray) -> np.ndarray:
        """Choose each row with the given probability."""
        return self.rng.random(len(self)) < share

    def pick(self, options: Sequence[str]) -> str:
        """Choose one wording."""
        return options[self.rng.integers(len(options))]

    def focus(self) -> np.ndarray:
        """The rows of the focus class, or the rows in the lowest third of a number."""
        if self.recipe.classes:
            return (self.y == self.recipe.focus).to_numpy()
        return (self.y.rank(pct=True) <= 1 / 3).to_numpy()

    def most_of_focus(self, share: float, stray: float = 0.0) -> np.ndarray:
        """Choose a share of the focus rows, and a small share of the others."""
        return self.chance(np.where(self.focus(), share, stray))

    def recorded(self, accuracy: float) -> pd.Series:
        """The target as a second record gives it: at times it is some other row's value."""
        return self.y.where(self.chance(accuracy), self.rng.permutation(self.y.to_numpy()))

    def blurred(self, noise: float) -> np.ndarray:
        """A number target plus normal noise, measured in its own standard deviations."""
        return self.y.to_numpy() + self.rng.normal(0, noise * self.y.std(), len(self))

    def plain_case(self) -> Case:
        """The task as it is."""
        return Case(
            name=self.name,
            table=self.table,
            honest=self.table,
            text=self.recipe.text,
            target=self.recipe.target,
            classes=self.recipe.classes,
            others=self.recipe.others,
            where="",
            columns=(),
            rows=np.zeros(len(self), dtype=bool),
            markers=(),
        )

    def text_case(self, texts: Sequence[str], rows: np.ndarray, markers: Sequence[str] = ()) -> Case:
        """Use the changed texts in the chosen rows."""
        changed = self.texts.where(~rows, list(texts))
        return replace(
            self.plain_case(),
            table=self.table.assign(**{self.recipe.text: changed}),
            where="text",
            columns=(self.recipe.text,),
            rows=(changed != self.texts).to_numpy(),
            markers=tuple(marker for marker in markers if changed.str.contains(marker, regex=False).any()),
        )

    def column_case(self, columns: dict[str, np.ndarray], rows: np.ndarray | None = None) -> Case:
        """Add leaking columns. The honest table has them too, shuffled so that they say nothing."""
        if rows is None:
            rows = np.ones(len(self), dtype=bool)
        order = self.rng.permutation(len(self))
        return replace(
            self.plain_case(),
            table=self.table.assign(**columns),
            honest=self.table.assign(**{name: values[order] for name, values in columns.items()}),
            others=(*self.recipe.others, *columns),
            where="column",
            columns=tuple(columns),
            rows=rows,
        )

    def rows_case(self, table: pd.DataFrame, family: Sequence[int], id_column: str = "") -> Case:
        """Shuffle a table in which rows of one family are related. `id_column` shows the family."""
        members = pd.Series(np.asarray(family))
        honest = self.table
        columns = (self.recipe.text,)
        if id_column:
            numbers = 10_000 + self.rng.permutation(90_000)
            table = table.assign(**{id_column: numbers[members.to_numpy()]})
            honest = honest.assign(**{id_column: numbers[: len(honest)]})
            columns = (self.recipe.text, id_column)
        order = self.rng.permutation(len(table))
        return replace(
            self.plain_case(),
            table=table.iloc[order].reset_index(drop=True),
            honest=honest,
            where="rows",
            columns=columns,
            rows=members.duplicated(keep=False).to_numpy()[order],
        )

    def labels_case(self, labels: np.ndarray, inputs: dict[str, np.ndarray] | None = None) -> Case:
        """Replace the target by labels made from the text, or from the added `inputs`."""
        inputs = inputs or {}
        honest = self.table.assign(**inputs)
        return replace(
            self.plain_case(),
            table=honest.assign(**{self.recipe.target: labels}),
            honest=honest,
            others=(*self.recipe.others, *inputs),
            where="labels",
            columns=tuple(inputs) or (self.recipe.text,),
            rows=np.ones(len(self), dtype=bool),
        )

    def on_target_scale(self, scores: np.ndarray) -> np.ndarray:
        """Give scores the real target's values in rank order, so that both errors are comparable."""
        ranks = pd.Series(scores).rank(method="first").astype(int) - 1
        return np.sort(self.y.to_numpy())[ranks]


def load_task(folder: Path, name: str, seed: int, size: int = SAMPLE_SIZE) -> Task:
    """Draw a seeded sample of a task."""
    recipe = RECIPES[name]
    shuffled = whole_table(folder, name).sample(frac=1, random_state=seed)
    sample = shuffled.head(size)
    if recipe.balanced:
        each = size // shuffled[recipe.target].nunique()
        sample = shuffled.groupby(recipe.target).head(each).sample(frac=1, random_state=seed)
    spare = shuffled.drop(sample.index).reset_index(drop=True)
    return Task(name, recipe, sample.reset_index(drop=True), spare, np.random.default_rng(seed))


Plan = Sequence[tuple[str, Callable[[Task], Case], str, str]]


def planted_cases(folder: Path, plan: Plan, first_seed: int) -> Iterator[Case]:
    """Plant each mechanism of a plan in its two tasks, each time in a fresh sample."""
    seed = first_seed
    for mechanism, plant, *task_names in plan:
        for name in task_names:
            seed += 1
            yield replace(plant(load_task(folder, name, seed)), name=f"{mechanism} ({name})")


def honest_tables(folder: Path) -> Iterator[Case]:
    """Every task with nothing planted, and larger samples of six of them."""
    for seed, name in enumerate(RECIPES):
        yield load_task(folder, name, seed).plain_case()
    larger = (
        "wine prices",
        "wine grades",
        "clothing ratings",
        "hotel ratings",
        "financial tone",
        "tweet scores",
    )
    for seed, name in enumerate(larger, start=100):
        case = load_task(folder, name, seed, size=1500).plain_case()
        yield replace(case, name=f"{name}, a larger sample")


def validated_error(case: Case, table: pd.DataFrame) -> float:
    """The RMSE or the error rate of a plain linear model, over four shuffled folds."""
    inputs = table[[case.text, *case.others]].copy()
    steps = [("text", TfidfVectorizer(min_df=3), case.text)]
    for column in case.others:
        if pd.api.types.is_numeric_dtype(inputs[column]):
            inputs[column] = inputs[column].fillna(inputs[column].median())
            steps.append((column, StandardScaler(), [column]))
        else:
            inputs[column] = inputs[column].fillna("(blank)")
            steps.append((column, OneHotEncoder(handle_unknown="ignore"), [column]))

    model = LogisticRegression(C=10, max_iter=1000) if case.classes else Ridge()
    actual = table[case.target].to_numpy()
    folds = KFold(4, shuffle=True, random_state=0)
    predicted = cross_val_predict(make_pipeline(ColumnTransformer(steps), model), inputs, actual, cv=folds)
    if case.classes:
        return float(np.mean(predicted != actual))
    return float(np.sqrt(np.mean((predicted - actual) ** 2)))


def error_cut(case: Case) -> float:
    """The share of the honest error that the leak takes away."""
    return 1 - validated_error(case, case.table) / validated_error(case, case.honest)
