"""A table with two text columns, in which one word means opposite things."""

import random

from cycleswap_gui.content import catalog
from cycleswap_gui.workspace import Cells, Format, Imported, Roles

TITLES = {"New bike": 60, "Great racer": 30, "Old bike": -20, "Bike with rust": -40, "Nice blue tourer": 0}
SENTENCES = {
    "It needs new brakes.": -50,
    "The saddle is lovely.": 25,
    "A bad scratch on the frame.": -20,
    "Collect it on Monday.": 0,
    "The wheels are excellent and the gears are good.": 35,
    "Helmet included.": 5,
}


def two_texts(count=240):
    rng, rows = random.Random(1), []
    for n in range(count):
        title, parts = rng.choice(list(TITLES)), rng.sample(list(SENTENCES), rng.randint(1, 3))
        price = 300 + TITLES[title] + sum(map(SENTENCES.get, parts)) + rng.gauss(0, 10)
        rows.append((title, " ".join(parts), f"{price:.2f}", str(rng.randint(48, 60)), "", f"id{n}"))
    kinds = {"title": "text", "description": "text", "price": "number", "size": "number"}
    kinds |= {"blank": "text", "code": "text"}
    cells = Cells(kinds, list(zip(*rows, strict=True)), range(count))
    source = Imported("adverts", cells, tuple(Format(kind, ".") for kind in kinds.values()))
    return catalog.for_table(source, Roles("title", "price", more_texts=("description",)))
