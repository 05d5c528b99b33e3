"""The built-in data sets.

Each has a module here with `generate(rows, seed, rules, progress)`, which returns its columns. It also has a card,
`data/datasets/NAME.json`, with its rules (the numbers that a user can change) and its default settings, and an entry in
`catalog.NAMES`. A generated set keeps its phrases and fixed parameters in `NAME-world.json`.

The same rows, seed and rules must always give the same table, so never change the order of a generator's random draws.
*Hidden* columns hold the true values that the rules used, and no model may read them.
"""

from importlib import import_module

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.table import Table
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Generated


def generate(source: Generated, progress: Progress = silent) -> Table:
    """Return the table of a built-in data set, with the source's number of rows, seed and rules."""
    card = catalog.card(source.dataset)
    module = import_module(f"{__name__}.{source.dataset}")
    columns = module.generate(source.rows, source.seed, catalog.rules_of(source), progress)
    return Table.of(card.title, columns)
