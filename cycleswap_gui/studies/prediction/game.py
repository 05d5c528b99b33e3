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
"""How many bikes are drawn to find one in the wanted condition. The chance that none has it is 1 in 10¹³."""
FEWEST_GROUPS = 8
"""With fewer students, a split by student would test on only one."""


class Bike(NamedTuple):
    """The facts about the bike of one round."""

    shop: bool
    """Whether a shop sells it."""
    condition: str
    has: frozenset[str]
    """Its faults, and the care that it has had."""
    guide: float
    """The guide price."""
    dollars: dict[str, float]
    """What each fact adds to the guide price."""
    price: float
    """The true price. It has no random noise, so that a guess is judged only on what a listing could tell."""


def bike_of(number: int) -> Bike:
    """Return the bike with this number, drawn by the lecture's rules. The number is its seed and sets its condition."""
    rules = {rule.key: rule.default for rule in catalog.card(catalog.LECTURE).rules} | {"noise": 0}
    bikes = draw_bikes(np.random.default_rng(number), DRAWS, rules)
    condition = TURNS[number % len(TURNS)]
    fits = bikes.condition == list(world_of(catalog.LECTURE)["conditions"]).index(condition)
    if condition == "poor":  # a wreck that has just been serviced would puzzle a student
        fits &= ~(bikes.has["serviced"] | bikes.has["new_tyres"])
    first = np.argmax(fits)
    return Bike(
        shop=bool(bikes.shop[first]),
        condition=condition,
        has=frozenset(fact for fact, is_true in bikes.has.items() if is_true[first]),
        guide=float(bikes.guide[first]),
        dollars={fact: float(amounts[first]) for fact, amounts in bikes.dollars.items() if amounts[first]},
        price=float(bikes.price[first]),
    )


class Player(NamedTuple):
    """A model that guesses. `place` is its place in the list, by which the user's selection is stored."""

    place: int
    label: str
    tone: Tone
    predictor: Predictor


def players(progress: Progress) -> tuple[list[Player], str]:
    """Return the three models that guess, and "". If Meaning's files are missing, return two, and the reason.

    They are the lecture's baseline, the lecture's bag of words, and the model for a student's own words.
    """
    lecture = catalog.lecture()
    recipes = {recipe.name: recipe for recipe in lecture.recipes}
    baseline = predicting.predictor(lecture, recipes["Baseline"], progress)
    bag_of_words = predicting.predictor(lecture, recipes["Bag of words"], progress)
    of_lecture = [
        Player(0, tr("guess_with_no_text"), "baseline", baseline),
        Player(LECTURE_WORDS, tr("lecture_words"), "sky", bag_of_words),
    ]
    try:
        any_words = own_words.predictor(lecture, progress)
    except UserError as error:
        return of_lecture, str(error)
    return [*of_lecture, Player(2, own_words.LABEL, "honest", any_words)], ""


@cached
def dealt(rounds: tuple[Round, ...], progress: Progress) -> tuple[list[Bike], Inputs]:
    """Return each round's bike, and all that a model is told of it: the text, the guide price and the seller."""
    bikes = [
        bike_of(played.bike)
        for part in chunks(len(rounds), 20, "Reading the listings", progress)
        for played in rounds[part]
    ]
    typed = [
        TypedText(played.text, (("book_value", bike.guide), ("shop", float(bike.shop))))
        for played, bike in zip(rounds, bikes, strict=True)
    ]
    return bikes, predicting.typed_inputs(catalog.lecture(), typed, progress)


@cached
def guesses(predictor: Predictor, rounds: tuple[Round, ...], progress: Progress) -> Predictions:
    """Return one model's price for each round."""
    _, inputs = dealt(rounds, progress)
    return predictor.predict(inputs, np.arange(len(rounds)), progress)


def pooled(chosen: Sequence[Path], progress: Progress) -> Pool:
    """Read the files and folders that students handed in, and collect their listings."""
    return pool_of(hand_ins.read(chosen, progress))


def pool_of(files: Iterable[HandIn]) -> Pool:
    """Collect the listings of these files, by student but with no name, and list the files that add none.

    A listing counts once. A file whose rounds are all in a longer game is a copy or an earlier save of that game.
    """
    games = []
    left_out = []
    for file in files:
        if file.rounds:
            games.append(file)
        elif not file.is_attachment:
            left_out.append((file.name, file.problem or "It has no finished round of the game."))

    students = []
    file_of_round: dict[Round, str] = {}
    for file in sorted(games, key=lambda file: len(file.rounds), reverse=True):
        new_rounds = tuple(played for played in dict.fromkeys(file.rounds) if played not in file_of_round)
        if new_rounds:
            students.append(new_rounds)
            file_of_round |= dict.fromkeys(new_rounds, file.name)
        else:
            left_out.append(
                (file.name, f"Its listings are already here, from “{file_of_round[file.rounds[-1]]}”.")
            )
    # Sorted by the bikes' random numbers, so that a student's place does not follow the alphabet.
    students.sort(key=lambda rounds: rounds[0].bike)
    return Pool(tuple(students), tuple(sorted(left_out)))


def as_table(pool: Pool, progress: Progress) -> Workspace:
    """Return the listings with the lecture's columns, as a table that was opened.

    No model reads `condition`, which is the answer. There are five folds, by student if there are enough students.
    """
    students = [f"Student {number}" for number, rounds in enumerate(pool.shown, 1) for _ in rounds]
    listings = tuple(played for rounds in pool.shown for played in rounds)
    bikes, _ = dealt(listings, progress)
    columns = {
        "student": (Format("category"), students),
        "book_value": (Format("number", "."), [f"{bike.guide:g}" for bike in bikes]),
        "shop": (Format("number", "."), [f"{bike.shop:d}" for bike in bikes]),
        "description": (Format("text"), [played.text for played in listings]),
        "price": (Format("number", "."), [f"{bike.price:g}" for bike in bikes]),
        "condition": (Format("category"), [bike.condition for bike in bikes]),
    }
    row_numbers = range(2, len(listings) + 2)  # as below a header row
    cells = Cells(list(columns), [values for _, values in columns.values()], row_numbers)
    source = Imported("The class's listings", cells, tuple(form for form, _ in columns.values()))
    w = catalog.for_table(
        source, Roles("description", "price", ("book_value", "shop"), group="student", unit="$")
    )
    split = Split("group" if len(pool.shown) >= FEWEST_GROUPS else "random", folds=5)
    return replace(w, recipes=(*w.recipes, MEANING), split=split, typed=TypedText(listings[0].text))
