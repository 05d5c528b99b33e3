"""Guitar adverts whose words and price both come from one hidden grade.

Bag of words predicts the price almost perfectly. That is the trap: the score measures only the rule that made the data.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from cycleswap_gui.engine.datasets.cycleswap import as_price
from cycleswap_gui.engine.datasets.drawing import category, happens, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, prose, world_of
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress

OLDEST_YEARS = 20
ELECTRIC_SHARE = 0.5
DOLLARS_LOST_PER_YEAR = 8
DOLLARS_FOR_ELECTRIC = 120


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    """Return the columns of `rows` guitar adverts."""
    world = world_of("trap")
    banks = [Bank(grade[part] for grade in world["grades"].values()) for part in ("look", "sound")]
    extras = Bank([world["extras"]])
    return in_blocks(rows, seed, "Writing adverts", progress, partial(_adverts, rules, banks, extras))


def _adverts(
    rules: dict[str, float], banks: list[Bank], extras: Bank, rng: Generator, rows: Indices
) -> tuple[Column, ...]:
    """Draw one block of the table, with an advert for each of `rows`.

    `banks` have phrases for each grade, about the look and the sound. `extras` has phrases that say nothing about it.
    The rule `tie` is the share of adverts that describe the true grade. The others describe a random one.
    """
    grades = world_of("trap")["grades"]
    count = len(rows)
    grade, random_grade = rng.integers(len(grades), size=(2, count))
    age = rng.integers(1, OLDEST_YEARS + 1, count)
    electric = happens(rng, ELECTRIC_SHARE, count)
    dollars = np.array([facts["dollars"] for facts in grades.values()])
    worth = dollars[grade] - DOLLARS_LOST_PER_YEAR * age + np.where(electric, DOLLARS_FOR_ELECTRIC, 0)
    price = as_price(worth + rules["noise"] * rng.normal(size=count))
    described = np.where(happens(rng, rules["tie"], count), grade, random_grade)
    description = prose(*(bank.pick(rng, described) for bank in banks), extras.pick(rng, np.zeros(count)))
    return (
        Column("age", "number", age.astype(float), "years"),
        Column("electric", "number", electric.astype(float), label="type", levels=("acoustic", "electric")),
        Column("description", "text", description),
        Column("price", "number", price, "$"),
        category("grade", grades, grade, "true grade", hidden=True),
    )
