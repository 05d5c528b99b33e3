"""A bank of model-written cases: real tables with related rows planted in them.

Each of five kinds of relation is planted in four tables, and six more cases have no plant. The cases were
written without sight of the method that they test. The tables are not part of the project: `cases` takes
the folder that holds them.

`family` records only what was planted. Texts that a table repeats (ignoring case and punctuation) are removed
first, but its own near-copies and regular writers remain, and each such row counts as a family of one.
"""

import csv
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator


@dataclass(frozen=True, eq=False)
class Case:
    """A table to split, and the truth about which of its rows were made to be related."""

    name: str
    kind: str  # "exact", "dropped", "swapped", "reworded", "person" or "none"
    table: pd.DataFrame  # columns "text" and "target"
    classes: bool
    family: np.ndarray  # an integer for each row; rows with the same integer are related


@dataclass(frozen=True)
class Source:
    """Where a real table keeps its texts and targets."""

    file: str
    text: str
    target: str
    classes: bool


@dataclass(frozen=True)
class Plant:
    """The recipe for one case. Each pair is a range, from least to most."""

    kind: str
    source: str
    rows: int  # the size of the sample, before any copies are added
    families: int = 0
    size: tuple[int, int] = (2, 2)  # rows in a family, the original included
    # The share of words dropped or swapped, the chance of each possible rewording,
    # or the chance that a person uses each of their habits in a text.
    strength: tuple[float, float] = (0.0, 0.0)
    style: str = ""
    discount: float = 0.0  # a copy's price is lower by up to this share


SOURCES = {
    "airlines": Source("airlines_cp1252.csv", "review", "rating", classes=False),
    "amazon": Source("amazon_reviews.csv.gz", "reviewText", "overall", classes=True),
    "bikes": Source("craigslist_bikes.csv.gz", "description", "price", classes=False),
    "clothing": Source("clothing_reviews.csv.gz", "Review Text", "Rating", classes=True),
    "finance": Source("financial_phrasebank.csv.gz", "sentence", "label", classes=True),
    "hotels": Source("hotel_reviews_boston.csv.gz", "text", "rating", classes=False),
    "news": Source("fake_news.csv.gz", "text", "label", classes=True),
    "reuters": Source("reuters_1987.csv.gz", "text", "earn", classes=True),
    "tweets": Source("vader_tweets.txt", "tweet", "score", classes=False),
    "wine": Source("wine_reviews.csv.gz", "description", "price", classes=False),
}

PLANTS = [
    Plant("exact", "bikes", 1000, families=90, size=(2, 6)),
    Plant("exact", "tweets", 1400, families=12, size=(5, 30)),
    Plant("exact", "news", 750, families=25, size=(2, 2)),
    Plant("exact", "finance", 900, families=450, size=(2, 3)),
    Plant("dropped", "clothing", 800, families=800, size=(3, 3), strength=(0.1, 0.1), style="scattered"),
    Plant("dropped", "tweets", 1200, families=250, size=(2, 4), strength=(0.15, 0.35), style="scattered"),
    Plant(
        "dropped", "bikes", 1100, families=130, size=(2, 4), strength=(0.1, 0.45), style="span", discount=0.1
    ),
    Plant("dropped", "reuters", 900, families=70, size=(2, 3), strength=(0.2, 0.6), style="ending"),
    Plant("swapped", "finance", 700, families=210, size=(5, 5), strength=(0.1, 0.2), style="anywhere"),
    Plant("swapped", "airlines", 850, families=120, size=(2, 3), strength=(0.2, 0.5), style="neighbours"),
    Plant("swapped", "wine", 1300, families=200, size=(2, 4), strength=(0.1, 0.35), style="other words"),
    Plant("swapped", "hotels", 1000, families=160, size=(2, 3), strength=(0.08, 0.25), style="other words"),
    Plant("reworded", "wine", 1000, families=300, size=(2, 3), strength=(0.7, 1.0)),
    Plant("reworded", "amazon", 1200, families=180, size=(2, 4), strength=(0.5, 0.9)),
    Plant("reworded", "bikes", 900, families=80, size=(2, 5), strength=(0.3, 0.8), discount=0.15),
    Plant("reworded", "news", 700, families=100, size=(2, 2), strength=(0.6, 1.0)),
    Plant("person", "bikes", 1200, families=25, size=(3, 14), strength=(0.7, 1.0), style="seller"),
    Plant("person", "hotels", 1300, families=90, size=(2, 5), strength=(0.5, 0.9), style="traveller"),
    Plant("person", "clothing", 1100, families=70, size=(3, 8), strength=(0.5, 0.9), style="customer"),
    Plant("person", "airlines", 950, families=40, size=(2, 9), strength=(0.8, 1.0), style="signature"),
    Plant("none", "wine", 1500),
    Plant("none", "clothing", 1200),
    Plant("none", "hotels", 1000),
    Plant("none", "tweets", 1400),
    Plant("none", "finance", 1100),
    Plant("none", "airlines", 700),
]

# Each word may stand for any other in its group, as carelessly as in an augmentation library.
SYNONYM_GROUPS = """
    good/fine/decent great/excellent/terrific/superb nice/pleasant/lovely bad/poor/awful perfect/ideal/flawless
    love/adore loved/adored loves/adores happy/pleased/glad very/really/extremely big/large/sizable
    small/little/compact buy/purchase bought/purchased got/received get/obtain gift/present easy/simple
    fast/quick/speedy cheap/inexpensive price/cost product/item works/functions worked/functioned
    use/employ used/utilized need/require needs/requires want/wish help/assist keep/retain start/begin
    started/began but/yet/though also/additionally because/since about/around/roughly almost/nearly
    just/only/merely maybe/perhaps often/frequently many/numerous some/several now/currently still/even
    and/plus while/whereas before/earlier after/following new/fresh old/aged enough/sufficient
    bike/bicycle/cycle bikes/bicycles selling/offering condition/shape tires/tyres seat/saddle
    wheels/rims gears/speeds call/phone text/message includes/features kids/children barely/hardly
    aromas/scents/notes aroma/scent flavors/tastes flavor/taste palate/mouth nose/bouquet finish/ending/close
    wine/bottling ripe/mature rich/opulent/lush crisp/zesty/brisk soft/gentle/mellow bright/vivid/lively
    shows/displays/reveals offers/delivers/provides hint/touch/trace hints/touches/traces blend/mix
    acidity/tartness firm/sturdy dense/concentrated light/delicate dark/deep full/ample drink/enjoy
    said/stated/remarked says/states told/informed asked/questioned people/folks country/nation
    government/administration officials/authorities election/ballot plan/proposal report/account
    statement/announcement meeting/gathering law/statute support/back think/believe make/create
    show/demonstrate problem/trouble important/crucial former/previous called/labelled group/organization
"""
SYNONYMS = {
    word: [other for other in group.split("/") if other != word]
    for group in SYNONYM_GROUPS.split()
    for word in group.split("/")
}

# Made-up streets, shops and screen names are put together from these parts.
NAME_STARTS = """Alder Ash Birch Bram Cinder Clover Copper Elm Fern Flint Gorse Hazel Heron Kestrel Lark
    Marl Nettle Otter Pebble Quarry Rook Sedge Teasel Thistle Wren Yarrow""".split()
NAME_ENDS = "bank brook combe croft dale field ford gate haven hollow hurst mere mont ridge wick wood".split()

# A style lists a person's habits, and a habit lists the ways of putting it.
HABITS = {
    "seller": [
        [
            "Come and see it at {shop} Cycles.",
            "{shop} Cycles has more in stock.",
            "Tuned up by {shop} Cycles.",
        ],
        [
            "Pick up on {street} Avenue.",
            "We are at {number} {street} Ave.",
            "Test rides off {street} Avenue.",
        ],
    ],
    "traveller": [
        ["Drove in from {town}.", "A long way from home in {town}.", "Back to {town} tomorrow."],
        ["Here for work with {shop} Labs.", "Booked through my office, {shop} Labs.", "Another {shop} trip."],
    ],
    "customer": [
        [
            "Tried it on at the {street} store.",
            "My local shop on {street} had it.",
            "Saw it at {street} mall.",
        ],
        ["Wore it to work at {shop}.", "Everyone at {shop} noticed it.", "I needed it for a {shop} event."],
        ["More photos at {handle}.", "I post as {handle}.", "xo {handle}"],
    ],
    "signature": [["- {handle}", "Posted by {handle}", "Regards, {handle}"]],
}

SHORTEST_EDITED = 6  # words; an edit to a shorter text leaves too little to call it a copy
CLOSE_TARGET = 0.15  # a person's number targets lie within this share of one of them


def read_source(folder: Path, source: Source) -> pd.DataFrame:
    """Read a table's texts and targets, without blanks and without the texts that it repeats."""
    path = folder / source.file
    if source.file == "vader_tweets.txt":
        raw = pd.read_csv(path, sep="\t", names=["id", "score", "tweet"], quoting=csv.QUOTE_NONE)
    elif source.file == "airlines_cp1252.csv":
        raw = pd.read_csv(path, encoding="cp1252")
    else:
        raw = pd.read_csv(path)

    table = pd.DataFrame({"text": raw[source.text], "target": raw[source.target]}).dropna()
    table["text"] = table["text"].str.replace(r"\r\n?", "\n", regex=True).str.strip()
    if not source.classes:
        table["target"] = table["target"].astype(float).round(2)

    letters = table["text"].str.lower().str.replace(r"[^a-z0-9]", "", regex=True)
    reads_as_blank = letters.isin(["", "na", "nan", "none", "null"])
    return table[~reads_as_blank & ~letters.duplicated()]


def drop_words(text: str, strength: float, style: str, rng: Generator) -> str:
    """Drop a share of the words: scattered ones, one span, or the ending."""
    words = text.split()
    count = max(1, round(strength * len(words)))
    if style == "scattered":
        dropped = set(rng.choice(len(words), count, replace=False))
    elif style == "span":
        start = rng.integers(len(words) - count + 1)
        dropped = set(range(start, start + count))
    else:
        dropped = set(range(len(words) - count, len(words)))
    return " ".join(word for place, word in enumerate(words) if place not in dropped)


def swap_words(text: str, strength: float, style: str, vocabulary: list[str], rng: Generator) -> str:
    """Swap a share of the words with their neighbours, with words anywhere in the text, or for other words."""
    words = text.split()
    count = max(1, round(strength * len(words)))
    for place in rng.choice(len(words) - 1, count, replace=False):
        if style == "other words":
            words[place] = pick(vocabulary, rng)
        else:
            partner = place + 1 if style == "neighbours" else rng.integers(len(words))
            words[place], words[partner] = words[partner], words[place]
    return " ".join(words)


def pick(options: list[str], rng: Generator) -> str:
    """Choose one of the options at random."""
    return options[rng.integers(len(options))]


def split_sentences(text: str) -> list[str]:
    """Split a text at line breaks and after full stops, question marks and exclamation marks."""
    return [part for part in re.split(r"(?<=[.!?])\s+|\s*\n\s*", text) if part]


def replace_synonyms(text: str, strength: float, rng: Generator) -> str:
    """Replace some of the words that have a synonym, keeping an opening capital."""
    pieces = re.split(r"([A-Za-z']+)", text)
    for place, piece in enumerate(pieces):
        if piece.lower() in SYNONYMS and rng.random() < strength:
            synonym = pick(SYNONYMS[piece.lower()], rng)
            pieces[place] = synonym.capitalize() if piece[0].isupper() else synonym
    return "".join(pieces)


def reorder_clauses(sentence: str, rng: Generator) -> str:
    """Exchange what comes before and after one comma or conjunction."""
    body = sentence.rstrip(".!?")
    joints = list(re.finditer(r", | and | but ", body))
    if not joints:
        return sentence
    joint = joints[rng.integers(len(joints))]
    before, after, stop = body[: joint.start()], body[joint.end() :], sentence[len(body) :]
    return after[:1].upper() + after[1:] + joint.group() + before[:1].lower() + before[1:] + stop


def reword(text: str, strength: float, rng: Generator) -> str:
    """Reorder clauses and sentences, then put in synonyms."""
    sentences = [
        reorder_clauses(sentence, rng) if rng.random() < strength else sentence
        for sentence in split_sentences(text)
    ]
    if rng.random() < strength:
        rng.shuffle(sentences)
    return replace_synonyms(" ".join(sentences), strength, rng)


def copy_text(text: str, plant: Plant, vocabulary: list[str], rng: Generator) -> str:
    """Make one copy of a text, of the plant's kind."""
    strength = rng.uniform(*plant.strength)
    if plant.kind == "dropped":
        return drop_words(text, strength, plant.style, rng)
    if plant.kind == "swapped":
        return swap_words(text, strength, plant.style, vocabulary, rng)
    if plant.kind == "reworded":
        return reword(text, strength, rng)
    return text


def plant_copies(sample: pd.DataFrame, plant: Plant, rng: Generator) -> pd.DataFrame:
    """Add copies of some rows. An edit that happens to change no word is left out."""
    words = sample["text"].str.split()
    vocabulary = words.explode().tolist()  # with repeats, so that common words are drawn more often
    candidates = sample if plant.kind == "exact" else sample[words.str.len() >= SHORTEST_EDITED]
    originals = candidates.sample(min(plant.families, len(candidates)), random_state=rng)

    copies = []
    for original in originals.to_dict("records"):
        size = rng.integers(*plant.size, endpoint=True)
        for _ in range(size - 1):
            text = copy_text(original["text"], plant, vocabulary, rng)
            if plant.kind != "exact" and text.split() == original["text"].split():
                continue
            target = original["target"]
            if plant.discount > 0:
                target = float(round(target * (1 - rng.uniform(0, plant.discount))))
            copies.append({"text": text, "target": target, "family": original["family"]})
    return pd.concat([sample, pd.DataFrame(copies)], ignore_index=True)


def rare_words(count: int, rng: Generator) -> list[dict[str, str]]:
    """Give each of `count` people a street, a shop, a town and a screen name that no other has."""
    names = [start + end for start in NAME_STARTS for end in NAME_ENDS]
    return [
        {
            "street": street,
            "shop": shop,
            "town": town,
            "handle": f"{handle.lower()}{rng.integers(10, 100)}",
            "number": str(rng.integers(10, 3000)),
        }
        for street, shop, town, handle in rng.choice(names, (count, 4), replace=False)
    ]


def add_habits(text: str, person: dict[str, str], plant: Plant, rng: Generator) -> str:
    """Work at least one of a person's habits into a text. Signatures and sellers' notes go at the end."""
    habits = HABITS[plant.style]
    chance = rng.uniform(*plant.strength)
    used = [habit for habit in habits if rng.random() < chance]
    if not used:
        used = [habits[0]]

    phrases = [pick(habit, rng).format(**person) for habit in used]
    if plant.style in ("seller", "signature"):
        return " ".join([text, *phrases])
    sentences = split_sentences(text)
    for phrase in phrases:
        sentences.insert(rng.integers(len(sentences) + 1), phrase)
    return " ".join(sentences)


def plant_people(sample: pd.DataFrame, plant: Plant, classes: bool, rng: Generator) -> pd.DataFrame:
    """Give groups of different texts, whose real targets are equal or close, one person's rare words."""
    table = sample.copy()
    free = sample
    for person in rare_words(plant.families, rng):
        size = rng.integers(*plant.size, endpoint=True)
        target = free.loc[rng.choice(free.index), "target"]
        if classes:
            rows = free[free["target"] == target].index[:size]
        else:
            distance = (free["target"] - target).abs()
            rows = distance[distance <= CLOSE_TARGET * target].nsmallest(size).index
        table.loc[rows, "text"] = [add_habits(text, person, plant, rng) for text in free.loc[rows, "text"]]
        table.loc[rows, "family"] = rows[0]
        free = free.drop(rows)
    return table


def build_case(folder: Path, plant: Plant) -> Case:
    """Sample a table, plant the related rows and shuffle. The case's name is its seed."""
    name = f"{plant.kind}-{plant.source}"
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    source = SOURCES[plant.source]

    table = read_source(folder, source).sample(plant.rows, random_state=rng, ignore_index=True)
    table["family"] = table.index
    if plant.kind == "person":
        table = plant_people(table, plant, source.classes, rng)
    elif plant.kind != "none":
        table = plant_copies(table, plant, rng)

    table = table.sample(frac=1, random_state=rng, ignore_index=True)
    return Case(name, plant.kind, table[["text", "target"]], source.classes, table["family"].to_numpy())


def cases(folder: Path) -> Iterator[Case]:
    """Yield every case, the same each time, from the real tables in `folder`."""
    for plant in PLANTS:
        yield build_case(folder, plant)
