"""Guitar adverts whose words and price both come from one hidden grade."""

from functools import partial

import numpy as np
from numpy.random import Generator

from cycleswap_gui.engine.datasets.drawing import category, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, prose, world_of
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    world = world_of("trap")
    banks = [Bank(grade[part] for grade in world["grades"].values()) for part in ("look", "sound")]
    extras = Bank([world["extras"]])
    return in_blocks(rows, seed, "Writing adverts", progress, partial(_adverts, rules, banks, extras))


def _adverts(
    rules: dict[str, float], banks: list[Bank], extras: Bank, rng: Generator, rows: Indices
) -> tuple[Column, ...]:
    grades, count = world_of("trap")["grades"], len(rows)
    grade, any_grade = rng.integers(len(grades), size=(2, count))
    age = rng.integers(1, 21, count)
    electric = rng.random(count) < 0.5
    dollars = np.array([each["dollars"] for each in grades.values()])
    price = dollars[grade] - 8 * age + 120 * electric + rules["noise"] * rng.normal(size=count)
    described = np.where(rng.random(count) < rules["tie"], grade, any_grade)
    description = prose(*(bank.pick(rng, described) for bank in banks), extras.pick(rng, np.zeros(count)))
    return (
        Column("age", "number", age.astype(float), "years"),
        Column("electric", "number", electric.astype(float), label="type", levels=("acoustic", "electric")),
        Column("description", "text", description),
        Column("price", "number", np.round(np.maximum(price, 25) / 5) * 5, "$"),
        category("grade", grades, grade, "true grade", hidden=True),
    )
