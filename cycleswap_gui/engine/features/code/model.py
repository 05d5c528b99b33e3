"""What both kinds of exported code know of the model that they write."""

from dataclasses import dataclass

import regex

from cycleswap_gui.cache import cached
from cycleswap_gui.engine import text
from cycleswap_gui.engine.corpus import Corpus, corpus_of
from cycleswap_gui.engine.features.block import Block, Plan
from cycleswap_gui.engine.problem import Problem
from cycleswap_gui.engine.table import Column, Indices
from cycleswap_gui.progress import Progress, paced
from cycleswap_gui.workspace import Recipe, replace_at

CHINESE_PACKAGES = ("regex", "rjieba", "opencc-py")
_NOT_SIMPLE = regex.compile(rf"[\p{{M}}\p{{No}}\u200c\u200dİ{text.UNSPACED}]")


@cached
def _is_simple(corpus: Corpus, rows: Indices, progress: Progress) -> bool:
    pieces = corpus.pieces(progress)
    odd = [bool(_NOT_SIMPLE.search(piece)) for piece in paced(pieces.names, "Reading texts", progress)]
    return not pieces.sums(odd)[corpus.of_row[rows]].any()


@dataclass
class ModelCode:
    problem: Problem
    plan: Plan
    blocks: list[Block]
    """As the app fitted them, in every fold."""
    progress: Progress
    needs: list[str]
    """Packages that the code needs beyond the usual ones, as pip names them."""

    @property
    def recipe(self) -> Recipe:
        return self.plan.recipe

    def is_simple(self, column: Column) -> bool:
        """Do scikit-learn's own rules find the app's words in these texts? Then code can leave ours out."""
        return _is_simple(corpus_of(column, self.progress), self.problem.rows, self.progress)

    def cuts_chinese(self) -> None:
        self.needs += [name for name in CHINESE_PACKAGES if name not in self.needs]

    def recipe_for(self, column: Column) -> Recipe:
        """The recipe, for code that finds words in this column. Texts with no Chinese need no rules for it."""
        if cut := self.recipe.chinese_words and corpus_of(column, self.progress).has_chinese():
            self.cuts_chinese()
        return replace_at(self.recipe, "chinese_words", cut)

    def is_plain(self, column: Column) -> bool:
        corpus = corpus_of(column, self.progress)
        return all(corpus.at(row) == column.values[row] for row in self.problem.rows)
