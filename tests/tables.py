"""Small tables, as if a user had opened them."""

import numpy as np

from cycleswap_gui.content import catalog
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
