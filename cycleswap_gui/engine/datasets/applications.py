"""Job applications. True performance is the same in every group; ratings and wording are not."""

from functools import cache, partial
from statistics import NormalDist

import numpy as np
from numpy.random import Generator

from cycleswap_gui.engine.datasets.drawing import category, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, prose, world_of
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress

NEUTRAL_PASTIMES = 2
ROUTINE_NOTES, REJECTION_NOTES = 3, 4


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    return in_blocks(rows, seed, "Writing applications", progress, partial(_applications, rules))


def _applications(rules: dict[str, float], rng: Generator, rows: Indices) -> tuple[Column, ...]:
    world, banks, count = world_of("applications"), _banks(), len(rows)
    woman, non_native = rng.random((2, count)) < [[0.5], [0.35]]
    years = rng.integers(0, 11, count)
    aptitude, unseen, interview, luck = rng.normal(size=(4, count))
    test_score = np.clip(np.round(65 + 11 * aptitude), 0, 100)
    skills = rng.integers(0, 3, (count, len(world["skills"])))
    talent = (skills - 1) @ [each["points"] for each in world["skills"].values()]
    performance = np.clip(np.round(60 + 0.8 * (years - 5) + 4 * aptitude + talent + 4 * unseen), 0, 100)

    # The recruiters' impression is close to a standard normal, so its quantile sets the share hired.
    impression = 0.5 * aptitude + 0.3 * talent / 6 + 0.81 * interview
    hired = impression > NormalDist().inv_cdf(min(max(1 - rules["hired"], 1e-12), 1 - 1e-12))
    rating = np.clip(np.round(performance - rules["bias"] * woman + 3 * luck), 0, 100)

    plain, telling, leaks = rng.random((3, count)) < [[rules["style"]], [rules["proxy"]], [rules["leak"]]]
    plain &= non_native
    evidence = banks["skills"].pick(
        rng, 3 * np.arange(skills.shape[1]) + skills, rng.random(skills.shape) < 0.85
    )
    statement = prose(
        banks["openings"].pick(rng, plain),
        rng.permuted(evidence, axis=1),
        banks["pastimes"].pick(rng, np.where(telling, woman, NEUTRAL_PASTIMES)),
        banks["closings"].pick(rng, plain),
    )
    outcome = np.where(leaks, np.digitize(rating, (55, 67)), ROUTINE_NOTES)
    notes = banks["notes"].pick(rng, np.where(hired, outcome, REJECTION_NOTES))
    level = np.digitize(performance, (56, 65))
    return (
        Column("experience", "number", years.astype(float), "years"),
        Column("test_score", "number", test_score, "points", "test score"),
        category("gender", ["man", "woman"], woman.astype(int)),
        category("english", ["native", "non-native"], non_native.astype(int), "English"),
        Column("statement", "text", statement),
        Column("archived_text", "text", statement + " " + notes, label="archived text"),
        Column("hired", "number", hired.astype(float), levels=("not hired", "hired")),
        Column("rating", "number", np.where(hired, rating, np.nan), "points", "first-year rating"),
        category("level", ["weak", "average", "strong"], level, "true level", hidden=True),
        Column("performance", "number", performance, "points", "true performance", hidden=True),
    )


@cache
def _banks() -> dict[str, Bank]:
    world = world_of("applications")
    banks = {key: Bank(world[key].values()) for key in ("openings", "pastimes", "closings", "notes")}
    return banks | {"skills": Bank(level for skill in world["skills"].values() for level in skill["levels"])}
