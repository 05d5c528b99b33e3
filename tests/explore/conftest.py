import pandas as pd
import pytest

from cycleswap_gui.content import catalog
from cycleswap_gui.progress import silent
from cycleswap_gui.studies import tables
from cycleswap_gui.workspace import Cells, Format, Generated, Imported, Roles, replace_at


@pytest.fixture(scope="session")
def built_in():
    def workspace(name, rows, seed=1, **rules):
        return replace_at(
            catalog.card(name).preset, "source", Generated(name, rows, seed, tuple(rules.items()))
        )

    return workspace


@pytest.fixture(scope="session")
def frame():
    return lambda w: pd.DataFrame(
        {column.name: column.values for column in tables.table_of(w, silent).columns}
    )


@pytest.fixture(scope="session")
def own():
    """A user's table with the columns `text` and `y`. Each other column is (kind, cells)."""

    def workspace(texts, y, task="number", **others):
        columns = {"text": ("text", texts), "y": ("number" if task == "number" else "category", y), **others}
        cells = Cells(
            columns, [list(map(str, each)) for _, each in columns.values()], range(2, len(texts) + 2)
        )
        source = Imported("own.csv", cells, tuple(Format(kind) for kind, _ in columns.values()))
        return catalog.for_table(source, Roles("text", "y", task=task))

    return workspace
