"""The lecture's bicycles, described in sellers' own words.

Each sentence belongs to one town. So a split by town tests a model on sentences that it has never read, as real use would.
"""

from functools import partial

import numpy as np
from numpy.random import Generator

from cycleswap_gui.engine.datasets.cycleswap import FAULTS, draw_bikes, listings
from cycleswap_gui.engine.datasets.drawing import category, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, Texts, world_of
from cycleswap_gui.engine.table import Column, Indices, Mask, strings
from cycleswap_gui.progress import Progress

FURTHER_SENTENCES = (0.8, 0.4)
"""The chances of a second and a third sentence about the condition."""
MENTION = 0.6
"""The chance that an honest seller gives a fault a sentence of its own."""
DENIAL = (0.25, 0.25, 0.1, 0.0)
"""By condition, from the best: the chance that a seller says that a fault is absent."""


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    world = world_of("sellers")
    towns = len(world["towns"])
    bank = Bank(group[town::towns] for group in world["sentences"].values() for town in range(towns))
    return in_blocks(rows, seed, "Writing listings", progress, partial(_listings, rules, bank))


def _listings(rules: dict[str, float], bank: Bank, rng: Generator, rows: Indices) -> tuple[Column, ...]:
    world, count = world_of("sellers"), len(rows)
    towns, subjects = len(world["towns"]), list(world["sentences"])
    bikes, town = draw_bikes(rng, count, rules), rng.permutation(rows % towns)

    def chance(share: object) -> Mask:
        return np.less(rng.random(count), np.asarray(share))

    def say(subject: str | Indices, where: Mask) -> Texts:
        """The first subjects are the conditions, so a condition's number is its subject's."""
        return bank.pick(
            rng, towns * (subjects.index(subject) if isinstance(subject, str) else subject) + town, where
        )

    honest, leaks = chance(rules["honesty"]), chance(rules["leak"])
    told = np.where(honest, bikes.condition, 0)
    said = [say("facts", chance(0.4)), *(say(told, chance(share)) for share in (1, *FURTHER_SENTENCES))]
    for fault in FAULTS:
        admitted = bikes.has[fault] & honest
        said += [
            say(fault, admitted & chance(MENTION)),
            say(f"no {fault}", ~admitted & chance(np.take(DENIAL, told))),
        ]
    said += [say(care, bikes.has[care]) for care in ("serviced", "new_tyres")]
    said += [say("facts", chance(0.5)), say("hype", chance(bikes.hype)), say("shop", bikes.shop)]
    description = strings(
        [" ".join(dict.fromkeys(filter(None, row))) for row in np.column_stack(said).tolist()]
    )
    return (*listings(bikes, description, leaks), category("town", world["towns"], town))
