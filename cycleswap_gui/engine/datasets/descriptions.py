"""The lecture's bicycles, each in a description of its own, many of them with negation or contrast.

The descriptions are model-written and model-labelled. They train the model that prices a bicycle from a user's own words.
"""

import numpy as np

from cycleswap_gui.engine.datasets.cycleswap import CARE, EXCELLENT, draw_bikes, listings
from cycleswap_gui.engine.datasets.drawing import happens
from cycleswap_gui.engine.datasets.phrases import world_of
from cycleswap_gui.engine.table import Column, strings
from cycleswap_gui.progress import Progress


def labelled() -> list[tuple[str, list[str], str]]:
    """Return every description as (condition, the care that it mentions, text).

    The sentences about a condition from the `sellers` data set are included. They mention no care.
    """
    descriptions = [
        (condition, care, text) for condition, care, text in world_of("descriptions")["descriptions"]
    ]
    for condition in world_of("cycleswap")["conditions"]:
        descriptions += [(condition, [], text) for text in world_of("sellers")["sentences"][condition]]
    return descriptions


def generate(rows: int, seed: int, rules: dict[str, float], _progress: Progress) -> tuple[Column, ...]:
    """Return the columns of `rows` listings. Here the text is chosen first, and the bicycle is made to fit it.

    No description is given to a second bicycle until all have been used. A dishonest seller shows an excellent
    bicycle's description instead.
    """
    world = world_of("cycleswap")
    rng = np.random.default_rng(seed)
    condition_names, care_of_text, texts = zip(*labelled(), strict=True)
    condition_of_text = np.array([list(world["conditions"]).index(name) for name in condition_names])

    true_text = np.resize(rng.permutation(len(texts)), rows)
    honest = happens(rng, rules["honesty"], rows)
    leaks = happens(rng, rules["leak"], rows)
    excellent_text = rng.choice(np.flatnonzero(condition_of_text == EXCELLENT), rows)
    shown_text = np.where(honest, true_text, excellent_text)

    bikes = draw_bikes(rng, rows, rules)
    condition = condition_of_text[true_text]
    dollars_of_condition = np.array([facts["dollars"] for facts in world["conditions"].values()])
    dollars = bikes.dollars | {"condition": dollars_of_condition[condition] * rules["condition"]}
    for care in CARE:
        mentions_it = np.array([care in mentioned for mentioned in care_of_text])
        dollars[care] = np.where(mentions_it[shown_text], world["dollars"][care], 0)
    return listings(bikes._replace(condition=condition, dollars=dollars), strings(texts)[shown_text], leaks)
