import numpy as np
import pytest
from msgspec.structs import replace

from cycleswap_gui.content import catalog
from cycleswap_gui.workspace import Cells, Format, Imported, Roles


def _workspace(columns, **roles):
    def kind(name, values):
        if np.asarray(values).dtype.kind in "fiu":
            return Format("number", ".")
        return Format(
            {"text": "text", "title": "text", "day": "date", "last_day": "date"}.get(name, "category")
        )

    cells = [["" if value != value else str(value) for value in values] for values in columns.values()]
    source = Imported(
        "table",
        Cells(list(columns), cells, range(len(cells[0]))),
        tuple(kind(*each) for each in columns.items()),
    )
    return catalog.for_table(source, replace(Roles("text", "y"), **roles))


@pytest.fixture(scope="session")
def workspace():
    """A workspace for columns by name. "text" is the text and "y" the target."""
    return _workspace


@pytest.fixture
def reviews(rng):
    """Free text in a made-up language, whose words explain about half of the target."""
    words = np.array(["".join(rng.choice(list("bdfgklmnprstaeiou"), 6)) for _ in range(400)])
    chosen = rng.integers(len(words), size=(1200, 18))
    y = 3 * (chosen < 20).sum(axis=1) + rng.normal(0, 3, len(chosen))
    texts = [
        " ".join(" ".join(part).capitalize() + "." for part in np.split(words[row], 3)) for row in chosen
    ]
    return {"text": texts, "y": (500 + 20 * y).round()}
