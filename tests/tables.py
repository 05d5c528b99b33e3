"""Small tables, as if a user had opened them."""

import csv
import io

import numpy as np

from cycleswap_gui import studies
from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.workspace import Cells, Format, Imported, Roles


def adverts(count=600, noise=0.5):
    """Texts in a made-up language, and a normal number that a few of their words decide."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("bdfgklmnprstaeiou"), 6)) for _ in range(200)])
    chosen = rng.integers(len(words), size=(count, 15))
    level = ((chosen < 10).sum(axis=1) - (chosen >= 190).sum(axis=1)) / 1.2
    return [" ".join(row) for row in words[chosen]], level + rng.normal(0, noise, count)


def table(texts, y, **others):
    """The other columns are numbers, and the models read them."""
    classes, columns = isinstance(y[0], str), {"text": texts, "y": y, **others}
    cells = Cells(columns, [list(map(str, each)) for each in columns.values()], range(len(texts)))
    kinds = ["text", "category" if classes else "number", *["number"] * len(others)]
    source = Imported("table", cells, tuple(Format(kind, ".") for kind in kinds))
    return catalog.for_table(
        source, Roles("text", "y", tuple(others), task="classes" if classes else "number")
    )


def listings_csv(count=200, width=12):
    """Flats to rent, with gaps, a few mistyped prices, columns of no use, and further columns up to `width`."""
    rng = np.random.default_rng(0)
    words = np.array(
        "garden quiet view bright roof tiny noisy old dark flat near the station with a bed".split()
    )
    chosen = rng.integers(len(words), size=(count, 60))
    rooms, row = rng.integers(1, 5, count), np.arange(count)
    price = np.round(200 + 40 * rooms + 25 * (chosen[:, :8] < 5).sum(axis=1) + rng.normal(0, 20, count))
    columns = {
        "id": row + 1,
        "url": [f"https://flats.example/{n}" for n in row],
        "city": ["Harbour"] * count,
        "title": [" ".join(each[:3]).title() for each in words[chosen]],
        "description": [" ".join(each[: 8 + n % 50]) for n, each in enumerate(words[chosen])],
        "area": [f"Zone{n}" if n else "" for n in rng.integers(20, size=count)],
        "listed": np.datetime64("2020-01-01") + rng.integers(900, size=count),
        "rooms": np.where(row % 10 == 3, "", rooms.astype(str)),
        "band": np.where(price > 420, "hi", np.where(price > 340, "mid", "lo")),
        "price": [
            f"${9999 if n % 50 == 7 else each:.0f}" * bool(n % 25 != 4) for n, each in enumerate(price)
        ],
    }
    for n in range(width - len(columns)):
        columns[f"extra_{n}"] = rng.integers(300, size=count) if n % 3 else rng.choice(["yes", "no"], count)
    cells = [np.asarray(each).astype(str).tolist() for each in columns.values()]
    return "\n".join(map(",".join, [columns, *zip(*cells, strict=True)])) + "\n"


def listings(count=200, width=12):
    return studies.data.opening.open_table(listings_csv(count, width).encode(), None, silent).workspace


def opened(columns, target="", text=""):
    """Columns by name, written as CSV and opened with the app's own guesses."""
    content = io.StringIO()
    csv.writer(content).writerows([list(columns), *zip(*columns.values(), strict=True)])
    source = studies.data.opening.read(content.getvalue().encode(), None, silent).source
    return studies.data.opening.guessed(source, silent, target, text)
