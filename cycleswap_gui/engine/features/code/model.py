"""What both kinds of exported code know of the model that they write."""

from dataclasses import dataclass, field

import numpy as np
import regex

from cycleswap_gui.cache import cached
from cycleswap_gui.engine.features.block import Block, Plan
from cycleswap_gui.engine.language import text
from cycleswap_gui.engine.language.corpus import Corpus, corpus_of
from cycleswap_gui.engine.problem import Inputs, Problem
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
    new: Inputs = field(default_factory=dict, kw_only=True)
    """The new rows that the code predicts, if it predicts any."""

    @property
    def recipe(self) -> Recipe:
        return self.plan.recipe

    def _corpora(self, column: Column) -> list[tuple[Corpus, Indices]]:
        """The texts that the code will meet."""
        rows = [(column, self.problem.rows)]
        rows += [(new, np.arange(len(new.values))) for name, new in self.new.items() if name == column.name]
        return [(corpus_of(each, self.progress), some) for each, some in rows]

    def is_simple(self, column: Column) -> bool:
        """Do scikit-learn's own rules find the app's words in these texts? Then code can leave ours out."""
        return all(_is_simple(corpus, rows, self.progress) for corpus, rows in self._corpora(column))

    def cuts_chinese(self) -> None:
        self.needs += [name for name in CHINESE_PACKAGES if name not in self.needs]

    def has_chinese(self, column: Column) -> bool:
        return any(corpus.has_chinese() for corpus, _ in self._corpora(column))

    def recipe_for(self, column: Column) -> Recipe:
        """The recipe, for code that finds words in this column. Texts with no Chinese need no rules for it."""
        if cut := self.recipe.chinese_words and self.has_chinese(column):
            self.cuts_chinese()
        return replace_at(self.recipe, "chinese_words", cut)

    def is_plain(self, column: Column) -> bool:
        corpus = corpus_of(column, self.progress)
        return all(corpus.at(row) == column.values[row] for row in self.problem.rows)
