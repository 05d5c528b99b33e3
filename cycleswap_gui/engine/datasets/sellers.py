"""The lecture's bicycles, described in sellers' own words: model-written sentences with slang, errors and negation.

Each sentence belongs to one town. So a split by town tests a model on sentences that it has never read, as real use would.
"""

from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from cycleswap_gui.engine.datasets.cycleswap import CARE, EXCELLENT, FAULTS, draw_bikes, listings
from cycleswap_gui.engine.datasets.drawing import category, happens, in_blocks
from cycleswap_gui.engine.datasets.phrases import Bank, Texts, world_of
from cycleswap_gui.engine.table import Column, Indices, Mask, strings
from cycleswap_gui.progress import Progress

CONDITION_SENTENCES = (1, 0.8, 0.4)
"""The chances of a first, a second and a third sentence about the condition."""
OPENING_FACT = 0.4
CLOSING_FACT = 0.5
"""The chances of a neutral fact at the start, and near the end."""
MENTION = 0.6
"""The chance that an honest seller gives a fault a sentence of its own."""
DENIAL = (0.25, 0.25, 0.1, 0.0)
"""By condition, from the best: the chance that a seller says that a fault is absent."""


def generate(rows: int, seed: int, rules: dict[str, float], progress: Progress) -> tuple[Column, ...]:
    """Return the columns of `rows` listings: the lecture's, and the town."""
    world = world_of("sellers")
    towns = len(world["towns"])
    # Each subject's sentences are dealt out to the towns in turn. A group's number is subject · towns + town.
    bank = Bank(group[town::towns] for group in world["sentences"].values() for town in range(towns))
    return in_blocks(rows, seed, "Writing listings", progress, partial(_listings, rules, bank))


def _listings(rules: dict[str, float], bank: Bank, rng: Generator, rows: Indices) -> tuple[Column, ...]:
    """Draw a block of the table, with a listing for each of `rows`. `bank` has a group for each subject in each town.

    A listing has one to three sentences about the condition. It may also admit or deny each fault, mention a service or
    new tyres, and add neutral facts and advertising. A dishonest seller claims the best condition, and admits no fault.
    """
    world = world_of("sellers")
    count = len(rows)
    towns = len(world["towns"])
    subjects = list(world["sentences"])
    bikes = draw_bikes(rng, count, rules)
    town = rng.permutation(rows % towns)  # so that the towns are equal in size

    def chance(share: ArrayLike) -> Mask:
        return happens(rng, share, count)

    def say(subject: str | Indices, where: Mask) -> Texts:
        """Pick a sentence from each row's town on a subject: one name, or a number for each row."""
        number = subjects.index(subject) if isinstance(subject, str) else subject
        return bank.pick(rng, towns * number + town, where)

    honest = chance(rules["honesty"])
    leaks = chance(rules["leak"])
    claimed = np.where(honest, bikes.condition, EXCELLENT)
    sentences = [say("facts", chance(OPENING_FACT))]
    for share in CONDITION_SENTENCES:
        sentences.append(say(claimed, chance(share)))  # the first subjects are the conditions, in their order
    for fault in FAULTS:
        admitted = bikes.has[fault] & honest
        sentences.append(say(fault, admitted & chance(MENTION)))
        sentences.append(say(f"no {fault}", ~admitted & chance(np.take(DENIAL, claimed))))
    for care in CARE:
        sentences.append(say(care, bikes.has[care]))
    sentences.append(say("facts", chance(CLOSING_FACT)))
    sentences.append(say("hype", chance(bikes.hype)))
    sentences.append(say("shop", bikes.shop))

    without_repeats = (dict.fromkeys(filter(None, row)) for row in np.column_stack(sentences).tolist())
    description = strings([" ".join(row) for row in without_repeats])
    return (*listings(bikes, description, leaks), category("town", world["towns"], town))
