"""The lecture's bicycles, each in a description of its own, many of them with negation or contrast."""

import numpy as np

from cycleswap_gui.engine.datasets.cycleswap import draw_bikes, listings
from cycleswap_gui.engine.datasets.phrases import world_of
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.progress import Progress

CARE = ("serviced", "new_tyres")


def labelled() -> list[tuple[str, list[str], str]]:
    """Each text, after its condition and the care that it mentions. The sellers' sentences about a condition join them."""
    sentences, conditions = world_of("sellers")["sentences"], world_of("cycleswap")["conditions"]
    of_sellers = [(condition, list[str](), text) for condition in conditions for text in sentences[condition]]
    return [*map(tuple, world_of("descriptions")["descriptions"]), *of_sellers]


def generate(rows: int, seed: int, rules: dict[str, float], _progress: Progress) -> tuple[Column, ...]:
    """The text comes first, and the bicycle is made to fit it. A dishonest seller uses an excellent bicycle's text."""
    world, rng = world_of("cycleswap"), np.random.default_rng(seed)
    names, cares, texts = zip(*labelled(), strict=True)
    conditions = np.array([list(world["conditions"]).index(name) for name in names])
    own = np.resize(rng.permutation(len(texts)), rows)
    honest, leaks = rng.random((2, rows)) < [[rules["honesty"]], [rules["leak"]]]
    told = np.where(honest, own, rng.choice(np.flatnonzero(conditions == 0), rows))

    bikes, worth = (
        draw_bikes(rng, rows, rules),
        np.array([each["dollars"] for each in world["conditions"].values()]),
    )
    dollars = bikes.dollars | {"condition": worth[conditions[own]] * rules["condition"]}
    for care in CARE:
        dollars[care] = np.array([care in each for each in cares])[told] * world["dollars"][care]
    return listings(bikes._replace(condition=conditions[own], dollars=dollars), strings(texts)[told], leaks)
