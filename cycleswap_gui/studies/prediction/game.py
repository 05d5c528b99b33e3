"""The game's bikes, each model's guesses at their prices, and a class's listings as a table.

The models learn from the lecture's market with its usual rules, whatever data is open.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cycleswap_gui.cache import cached
from cycleswap_gui.content import catalog
from cycleswap_gui.engine.datasets.cycleswap import draw_bikes
from cycleswap_gui.engine.datasets.phrases import world_of
from cycleswap_gui.engine.problem import Inputs
from cycleswap_gui.errors import UserError
from cycleswap_gui.panel import Tone, tr
from cycleswap_gui.progress import Progress, chunks
from cycleswap_gui.studies import hand_ins
from cycleswap_gui.studies.prediction import own_words, predicting
from cycleswap_gui.studies.prediction.predicting import Predictions, Predictor
from cycleswap_gui.workspace import Cells, Format, Imported, Roles, Split, TypedText, Workspace
from cycleswap_gui.workspace.game import TURNS, Pool, Round
from cycleswap_gui.workspace.marking import HandIn
from cycleswap_gui.workspace.models import MEANING

LECTURE_WORDS = 1
"""The place of the lecture's bag of words among the players."""
DRAWS = 500
"""So many bikes hold one of each kind, but for a chance of 1 in 10¹³."""
FEWEST_GROUPS = 8
"""With fewer students, a split by student would test on only one."""


class Bike(NamedTuple):
    shop: bool
    condition: str
    has: frozenset[str]
    guide: float
    dollars: dict[str, float]
    """What each fact adds to the guide price."""
    price: float
    """With no luck in it, so that a guess is judged only on what a listing could tell."""


def bike_of(number: int) -> Bike:
    rules = {rule.key: rule.default for rule in catalog.card(catalog.LECTURE).rules} | {"noise": 0}
    bikes, condition = draw_bikes(np.random.default_rng(number), DRAWS, rules), TURNS[number % len(TURNS)]
    fits = bikes.condition == list(world_of(catalog.LECTURE)["conditions"]).index(condition)
    if condition == "poor":  # a wreck that has just been serviced would puzzle a student
        fits &= ~(bikes.has["serviced"] | bikes.has["new_tyres"])
    n = np.argmax(fits)
    has = frozenset(fact for fact, each in bikes.has.items() if each[n])
    dollars = {fact: float(each[n]) for fact, each in bikes.dollars.items() if each[n]}
    return Bike(bool(bikes.shop[n]), condition, has, float(bikes.guide[n]), dollars, float(bikes.price[n]))


class Player(NamedTuple):
    place: int
    label: str
    tone: Tone
    predictor: Predictor


def players(progress: Progress) -> tuple[list[Player], str]:
    """The three models that guess. If the last one's files are missing, the other two and the reason."""
    lecture = catalog.lecture()
    recipes = {recipe.name: recipe for recipe in lecture.recipes}
    found = [
        Player(
            0,
            tr("guess_with_no_text"),
            "baseline",
            predicting.predictor(lecture, recipes["Baseline"], progress),
        ),
        Player(
            1, tr("lecture_words"), "sky", predicting.predictor(lecture, recipes["Bag of words"], progress)
        ),
    ]
    try:
        found.append(Player(2, own_words.LABEL, "honest", own_words.predictor(lecture, progress)))
    except UserError as error:
        return found, str(error)
    return found, ""


@cached
def dealt(rounds: tuple[Round, ...], progress: Progress) -> tuple[list[Bike], Inputs]:
    """Each round's bike, and all that a model is told of it: the text, the guide price and the seller."""
    bikes = [
        bike_of(each.bike)
        for some in chunks(len(rounds), 20, "Reading the listings", progress)
        for each in rounds[some]
    ]
    typed = [
        TypedText(each.text, (("book_value", bike.guide), ("shop", float(bike.shop))))
        for each, bike in zip(rounds, bikes, strict=True)
    ]
    return bikes, predicting.typed_inputs(catalog.lecture(), typed, progress)


@cached
def guesses(predictor: Predictor, rounds: tuple[Round, ...], progress: Progress) -> Predictions:
    return predictor.predict(dealt(rounds, progress)[1], np.arange(len(rounds)), progress)


def pooled(chosen: Sequence[Path], progress: Progress) -> Pool:
    return pool_of(hand_ins.read(chosen, progress))


def pool_of(found: Iterable[HandIn]) -> Pool:
    """A listing counts once. A file whose rounds are all in a longer game is an earlier save of it."""
    games, left_out = [], []
    for file in found:
        if file.rounds:
            games.append((file.name, file.rounds))
        elif not file.is_attachment:
            left_out.append((file.name, file.problem or "It has no finished round of the game."))
    students, first = [], dict[Round, str]()
    for name, played in sorted(games, key=lambda game: -len(game[1])):
        if new := tuple(each for each in dict.fromkeys(played) if each not in first):
            students.append(new)
            first |= dict.fromkeys(new, name)
        else:
            left_out.append((name, f"Its listings are already here, from “{first[played[-1]]}”."))
    # By the bikes' random numbers, so that a student's place does not follow the alphabet.
    return Pool(tuple(sorted(students, key=lambda rounds: rounds[0].bike)), tuple(sorted(left_out)))


def as_table(pool: Pool, progress: Progress) -> Workspace:
    """The listings with the lecture's columns, as a table that was opened."""
    listings = [(f"Student {n}", each) for n, rounds in enumerate(pool.shown, 1) for each in rounds]
    bikes = dealt(tuple(each for _, each in listings), progress)[0]
    rows = [
        (student, f"{bike.guide:g}", f"{bike.shop:d}", each.text, f"{bike.price:g}", bike.condition)
        for (student, each), bike in zip(listings, bikes, strict=True)
    ]
    number, category = Format("number", "."), Format("category")
    formats = {"student": category, "book_value": number, "shop": number, "description": Format("text")}
    formats |= {"price": number, "condition": category}
    cells = Cells(list(formats), list(zip(*rows, strict=True)), range(2, len(rows) + 2))
    roles = Roles("description", "price", ("book_value", "shop"), group="student", unit="$")
    w = catalog.for_table(Imported("The class's listings", cells, tuple(formats.values())), roles)
    split = Split("group" if len(pool.shown) >= FEWEST_GROUPS else "random", folds=5)
    return replace(w, recipes=(*w.recipes, MEANING), split=split, typed=TypedText(rows[0][3]))
