"""What both kinds of exported code know of the model that they write."""

from dataclasses import dataclass

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import text
from cycleswap_gui.engine.features.block import Block, Plan
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace import Recipe


@cached
def letters_of(column: Column, rows: Indices, progress: Progress) -> str:
    """Each character beyond ASCII that the texts hold, so that code can leave out rules that never apply."""
    found: set[str] = set()
    for each in paced(column.values[rows], "Reading texts", progress):
        if not each.isascii():
            found.update(each)
    return "".join(sorted(letter for letter in found if not letter.isascii()))


@dataclass
class ModelCode:
    problem: Problem
    plan: Plan
    blocks: list[Block]
    """As the app fitted them, in every fold."""
    progress: Progress

    @property
    def recipe(self) -> Recipe:
        return self.plan.recipe

    def chinese(self, column: Column) -> bool:
        return bool(text.HAS_HAN.search(letters_of(column, self.problem.rows, self.progress)))

    def plain_forms(self, column: Column) -> dict[str, str]:
        letters = letters_of(column, self.problem.rows, self.progress)
        return {letter: text.plain(letter) for letter in letters if text.plain(letter) != letter}
