"""The built-in data sets. Each has a module with `generate`, and a card in `data/datasets/`."""

from importlib import import_module

from cycleswap_gui.content import catalog
from cycleswap_gui.engine.table import Table
from cycleswap_gui.progress import Progress, silent
from cycleswap_gui.workspace import Generated


def generate(source: Generated, progress: Progress = silent) -> Table:
    card = catalog.card(source.dataset)
    module = import_module(f"{__name__}.{source.dataset}")
    return Table.of(card.title, module.generate(source.rows, source.seed, catalog.rules_of(source), progress))
